//! One table saved in many ways, and files that are no table.

use std::io::Write;
use std::process::Stdio;

use firstbad_tests::{Runs, Sandbox, eventually, json};
use rustix::process::Signal;

use crate::kinds::gzip;
use crate::{assert_blames_nobody, marked, search, table};

#[test]
fn every_way_to_save_a_table_gives_the_same_row() {
    let sandbox = Sandbox::new();
    sandbox.script("load", "! tr -d '\\000' <\"$1\" | grep -aq BAD");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let delimiter = rng.choice([",", ";", "\t", "|"]).unwrap();
        let end = rng.choice(["\n", "\r\n", "\r", "\r\r\n"]).unwrap();
        let (quotes_all, gap) = (rng.bool(), rng.choice(["", end]).unwrap());
        let line = |cells: &[&str]| {
            let quote = |cell: &&str| match quotes_all
                || cell.contains(['"', '\n'])
                || cell.contains(delimiter)
            {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.to_string(),
            };
            Vec::from_iter(cells.iter().map(quote)).join(delimiter) + end
        };
        let titles = [
            String::new(),
            line(&["Stock, week 9"]) + end,
            line(&["Stock", "", ""]) + &line(&["", "", ""]),
        ];
        let mut text = rng.choice(titles).unwrap() + &line(&["item", "note", "price"]);
        let bad = rng.usize(1..=9);
        for row in 1..=9 {
            let note = if row == bad { "BAD" } else { ["a; b", "9\" wide", "two\nlines"][row % 3] };
            text += &(line(&["café", note, "2,50"]) + gap);
        }
        let text = if rng.bool() { text.trim_end_matches(['\r', '\n']) } else { &text };
        let bytes: Vec<u8> = match rng.u8(..4) {
            0 => format!("\u{feff}{text}").into(),
            1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            2 => text.chars().map(|c| c as u8).collect(),
            _ => text.into(),
        };
        sandbox.write("data.csv", bytes);
        let result = search(&sandbox, "-- ./load {}", 0);
        assert_eq!(json!([result["bad_row"], result["rows"]]), json!([bad, 9]), "{text:?}");
    }
}

#[test]
fn what_is_no_table_is_refused_by_name_before_any_probe() {
    let sandbox = marked(3, &[]);
    let packed = gzip(table(500, &[]));
    let bare_utf16: Vec<_> = table(3, &[]).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (&b"PK\x03\x04\x14\0"[..], "damaged zip"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", ".xls"),
        (b"PAR1\x15\x04", "duckdb -c"),
        (b"BZh91AY&SY..", "bzip2"),
        (&gzip(b"\xfd7zXZ\0"), "xz"),
        (&packed[..packed.len() / 2], "cut-off"),
        (&packed[..packed.len() - 1], "cut-off"),
        (&bare_utf16, "UTF-16 text without a BOM"),
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
    ] {
        sandbox.write("data.csv", bytes);
        sandbox.sh("row-bisect --csv data.csv -- ./load {}").aborts(cause).says("data.csv");
    }
    sandbox.sh("row-bisect --csv gone.csv -- ./load {}").aborts("gone.csv");
    sandbox.write("data.csv", table(3, &[]));
    sandbox.sh("row-bisect --csv data.csv --header-rows 5 -- ./load {}").aborts("--header-rows");
    sandbox.sh("row-bisect --csv data.csv --footer-rows 4 -- ./load {}").aborts("--footer-rows");
    std::fs::File::create(sandbox.path("data.csv")).unwrap().set_len(129 << 30).unwrap();
    sandbox.sh("row-bisect --csv data.csv -- ./load {}").aborts("128 GiB");
    assert_eq!(sandbox.read("runs"), "");
    sandbox.assert_no_scratch();
}

#[test]
fn what_shifts_the_row_number_is_named() {
    let sandbox = marked(0, &[]);
    for (text, cause) in [
        (table(9, &[5]).replace("\n2,", "\n,,\n \n2,"), "2 lines of only spaces or delimiters"),
        (table(9, &[5]).replace("qty\n", "qty\nno.,name,pieces\n"), "--header-rows 2"),
        (table(9, &[5]).replace("qty\n", "qty\n,,%\n"), "--header-rows 2"),
        (table(9, &[2]).replace("part 3", "\"x").replace("part 8", "y\""), "spans 6 lines"),
        (
            String::from_iter((1..=20).map(|n| format!("{n:06}part {n:<7}0003\n"))),
            "--header-rows 0",
        ),
    ] {
        sandbox.write("data.csv", text);
        sandbox.sh("row-bisect --csv data.csv --no-prove -- ./load {}").says(cause);
    }
}

#[test]
fn a_file_without_rows_blames_none() {
    let sandbox = marked(0, &[]);
    assert_blames_nobody(&search(&sandbox, "-- true", 1), "no_bad_row", "loads");
    assert_blames_nobody(&search(&sandbox, "-- false", 1), "not_a_row", "no rows");
}

#[test]
fn a_full_disk_is_an_abort_and_no_rows_fault() {
    let sandbox = marked(4096, &[4000]);
    let outcome = sandbox.sh("ulimit -f 40; row-bisect --csv data.csv -- ./load {}");
    let result = outcome.aborts("free some space").says("--work-dir").json();
    assert_blames_nobody(&result, "aborted", "scratch");
    sandbox
        .sh("cat data.csv | (ulimit -f 40; row-bisect --csv - -- ./load {})")
        .aborts("free some space");

    sandbox
        .script("fill", "[ $(wc -l <\"$1\") -lt 3000 ] || ! echo 'write: No space left on device'");
    assert_blames_nobody(&search(&sandbox, "-- ./fill {}", 128), "aborted", "disk space");
    // In a table of log messages, those words are only a row's.
    sandbox.write("data.csv", table(20, &[7]).replace("BAD", "BAD: No space left on device"));
    assert_eq!(search(&sandbox, "-- ./load {}", 0)["bad_row"], 7);
}

#[test]
fn a_huge_line_is_one_row_and_its_text_is_cut() {
    let sandbox = marked(9, &[]);
    sandbox.write(
        "data.csv",
        table(9, &[5]).replace("BAD", &("BAD".to_owned() + &"é".repeat(2 << 20))),
    );
    let result = search(&sandbox, "-- ./load {}", 0);
    assert_eq!([&result["bad_row"], &result["rows"]], [5, 9]);
    let text = result["text"].as_str().unwrap();
    assert!(text.starts_with("5,part 5,BADé") && text.ends_with("é…") && text.len() < 4000);
}

#[test]
fn fragments_are_the_files_own_bytes_under_its_own_name() {
    let sandbox = marked(0, &[]);
    let text = table(40, &[27]).replace("part 3,", "\"part\" 3 ,").replace("\n9", "\r\n9");
    sandbox.write("재고 목록.csv", &text);
    sandbox.script(
        "keep",
        "cp \"$1\" \"kept/$(wc -l <\"$1\" | tr -d ' ') ${1##*/}\"; mv \"$1\" moved; ./load moved",
    );
    sandbox.ok("mkdir kept; row-bisect --csv '재고 목록.csv' --no-prove -- ./keep {}");
    assert_eq!(sandbox.read("kept/28 재고 목록.csv"), text[..text.find("28,").unwrap()]);
    assert_eq!(sandbox.read("재고 목록.csv"), text);

    sandbox.write("data.gz", gzip(&text));
    let piped = sandbox
        .sh("cat data.gz | row-bisect --csv - -- sh -c 'echo {name}; ! gzip -dc {} | grep BAD'");
    assert_eq!(piped.exits(0).json()["error"], "stdin.csv\n27,part 27,BAD");
}

#[test]
fn a_file_that_changes_during_the_search_is_an_abort() {
    let sandbox = marked(40, &[27]);
    let result = search(&sandbox, "-- sh -c 'echo 41,x,3 >>data.csv; ./load {}'", 128);
    assert_blames_nobody(&result, "aborted", "was changed");
}

#[test]
fn ctrl_c_ends_a_blocked_read_of_a_pipe() {
    let sandbox = marked(0, &[]);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"id,qty\n1,").unwrap();
    let mut command = sandbox.command("row-bisect");
    command.args("--csv - --work-dir spool -- true".split(' ')).stdin(Stdio::from(reader));
    let running = command.start();
    eventually("the copy", || sandbox.sh("grep -rq qty spool").status.success());
    running.signal(Signal::INT);
    assert_blames_nobody(&running.finish().dies_of(Signal::INT).json(), "aborted", "interrupted");
    assert_eq!(sandbox.ok("ls -A spool"), "");
}
