use std::fs;

use firstbad_table::Kind;

use crate::common::*;
use crate::sheet::{links, workbook};

#[test]
fn a_nest_may_be_1000_deep_and_no_more() {
    for (name, open, close) in
        [("a.json", "{\"a\":", "}"), ("a.json", "[", "]"), ("a.xml", "<a>", "</a>")]
    {
        let inner = if name == "a.xml" { "<r/><r/>" } else { "[1,2]" };
        let nest =
            |depth: usize| format!("{}{inner}{}", open.repeat(depth - 1), close.repeat(depth - 1));
        let reading = reading_as(if name == "a.xml" { Kind::Xml } else { Kind::Json }, None);
        assert!(Opened::new(name, nest(1000).as_bytes(), &reading).is_ok());
        for text in [nest(1001), open.repeat(100_000)] {
            assert!(refusal(name, text.as_bytes(), &reading).contains("more than 1000 deep"));
        }
    }
}

#[test]
fn brackets_in_sql_take_no_stack() {
    let text = format!("INSERT INTO t VALUES {}1{};", "(".repeat(50_000), ")".repeat(50_000));
    assert_eq!(Opened::new("a.sql", text.as_bytes(), &recognising()).unwrap().rows(), 1);
}

#[test]
fn no_entity_is_expanded() {
    let entity = |n: usize| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10));
    let entities = String::from_iter((0..12).map(entity));
    let declared = format!("<!DOCTYPE a [<!ENTITY e0 'x'>{entities}<!ENTITY f SYSTEM 'other'>]>");
    let text = format!("{declared}<a><r>&e12;</r><r>&f;</r></a>");
    let files = [("a.xml", text.as_bytes()), ("other", b"<r/>")];
    let file = Opened::among("a.xml", &files, &recognising()).unwrap();
    assert_eq!([1, 3].map(|it| file.text(it).unwrap()), ["<r>&e12;</r>", "<r>&f;</r>"]);
    assert_eq!(file.fragment(&[file.whole()]), text.as_bytes());

    let sheet = format!(
        "{declared}<a><sheetData>{}</sheetData></a>",
        "<row><c><v>&e12;</v></c></row>".repeat(2)
    );
    let book = Opened::new("a.xlsx", &zipped(&workbook(&sheet, "", "")), &recognising()).unwrap();
    assert_eq!(book.text(1).unwrap(), "&e12;");
}

#[test]
fn the_name_of_an_entry_is_never_a_path() {
    let outside = tempfile::tempdir().unwrap();
    for name in ["../x.csv", "a/../../x.csv", &format!("{}/x.csv", outside.path().display())] {
        let file = Opened::new("a.zip", &zipped(&[(name, "a\n1\n")]), &recognising()).unwrap();
        assert_eq!(unzipped(&file.fragment(&[])), [(name.into(), "a\n".into())]);
        let files_in = |path: &std::path::Path| fs::read_dir(path).unwrap().count();
        let home = file.home.path();
        assert_eq!([home, &home.join("scratch"), outside.path()].map(files_in), [2, 1, 0]);
    }
}

#[test]
fn a_zip_is_held_to_the_size_that_it_states() {
    for (size, words) in [(2_u32 << 30, "over 1 GiB"), (5, "damaged")] {
        let mut bytes = zipped(&[("a.csv", "a\n1\n".repeat(99))]);
        let listed = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
        for at in [22, listed + 24] {
            bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
        }
        let why = refusal("a.zip", &bytes, &recognising());
        assert!(why.contains(words), "{why}");
    }
}

#[test]
#[ignore = "writes 1 GiB"]
fn a_stream_is_stopped_at_the_limit() {
    let frame = zstd::encode_all(&vec![b'a'; 16 << 20][..], 1).unwrap();
    assert!(refusal("a.zst", &frame.repeat(200), &recognising()).contains("over 1 GiB"));
}

/// The bytes that this thread reads for `work`. Files are not held in memory, so whatever goes over
/// one again shows here.
fn bytes_read(work: impl FnOnce()) -> u64 {
    let so_far = || -> u64 {
        let counts = fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
    };
    let before = so_far();
    work();
    so_far() - before
}

/// Four times the input may cost five times as much. Quadratic work would cost sixteen times.
#[track_caller]
fn assert_linear(cost: impl Fn(usize) -> u64) {
    let (small, large) = (cost(1), cost(4));
    assert!(small > 10_000, "the work was not measured: {small} bytes");
    assert!(large <= 5 * small, "{small} bytes, and then {large}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_workbook_may_have_many_links() {
    assert_linear(|scale| {
        let sheet =
            format!("<a><sheetData>{}</sheetData></a>", "<row><c><v>1</v></c></row>".repeat(2));
        // Random, so that they take room in the archive.
        let mut rng = fastrand::Rng::with_seed(1);
        let comments = String::from_iter((0..scale * 20_000).map(|_| rng.alphanumeric()));
        let mut entries = workbook(&sheet, "", &comments);
        entries[4].1 = links(&vec![("a", "comments", "../comments1.xml"); scale * 50]);
        let bytes = zipped(&entries);
        bytes_read(|| drop(Opened::new("a.xlsx", &bytes, &recognising()).unwrap().fragment(&[])))
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn lines_are_counted_once_however_many_stretches_are_kept() {
    assert_linear(|scale| {
        let rows = scale * 7_500;
        let text = format!("<a>{}</a>", "<r/>\n<!---->".repeat(rows));
        let file = Opened::new("a.xml", &Code::Little.encode(&text), &recognising()).unwrap();
        let line = rows as u64;
        let read =
            bytes_read(|| assert_eq!(file.view(&[], "").line_in_file(line).unwrap(), Some(line)));
        // Nor is a block read again for each.
        assert!(read < 20 * text.len() as u64, "{read} bytes");
        read
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn many_cells_may_show_one_long_string() {
    let cost = |row: String, runs: usize| {
        let sheet =
            format!("<a><sheetData>{}</sheetData></a>", format!("<row>{row}</row>").repeat(9));
        let string = format!("<si>{}</si>", "<r><t>ab</t></r>".repeat(runs));
        let bytes = zipped(&workbook(&sheet, &string, ""));
        bytes_read(|| assert!(Opened::new("a.xlsx", &bytes, &recognising()).unwrap().rows() >= 8))
    };
    // Even the shorter string is longer than a buffer.
    assert_linear(|n| cost("<c t='s'><v>0</v></c>".repeat(n * 2), n * 10_000));
    let cell = |values| cost(format!("<c t='s'>{}</c>", "<v>0</v>".repeat(values)), 20_000);
    assert!(cell(500) < 2 * cell(1), "the string is read again for each value of a cell");
}

#[test]
fn a_flaw_in_an_entry_that_is_only_copied_shows_at_once() {
    // Its size, and its offset.
    for field in [20, 42] {
        let mut bytes = zipped(&[("a.csv", "a\n1\n"), ("__MACOSX/._a", "x")]);
        let listed = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
        bytes[listed + field + 1] = 9;
        assert!(refusal("a.zip", &bytes, &recognising()).contains("damaged zip"));
    }
}
