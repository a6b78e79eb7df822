//! `tests/rows/formats.rs` has the real parsers read these kinds.

use fastrand::Rng;

use crate::common::*;

/// A name, what comes first, a record with `§` for its label, and what comes last.
pub const FORMATS: [[&str; 4]; 9] = [
    [
        "a.ics",
        "BEGIN:VCALENDAR\nBEGIN:VTIMEZONE\nEND:VTIMEZONE\n",
        "BEGIN:VTODO\nUID:§\n BEGIN:VTODO\nBEGIN:VALARM\nEND:VALARM\nEND:VTODO\n",
        "END:VCALENDAR\n",
    ],
    ["a.vcf", "", "begin:vcard\nFN:§ café\nend:vcard\n\n", ""],
    [
        "a.po",
        "# x\nmsgid \"\"\nmsgstr \"\"\n\"a: b\"\n\n",
        "#, fuzzy\nmsgctxt \"\"\n\"c\"\nmsgid \"§\"\nmsgid_plural \"\"\nmsgstr[0] \"\"\n\"b\"\n",
        "",
    ],
    ["a.bib", "% x\n@String{a = {b}}\n", "@book{§,\n  note = {a@b{c}}\n}\n\n", "@comment{end}\n"],
    ["a", "", ">§\nACGTACGTACGT\nAC\n", ""],
    ["a.fq", "", "@§\nACGT\n+\n@III\n", ""],
    ["a.fq", "", "@§\nACGT\nAC\n+\n@III\n+I\n", ""],
    [
        "a.yaml",
        "# x\nnote: |\n  a:\n  - b\nrows: !list\n",
        "  - id: §\n# a\n    b:\n    - c\n\n",
        "last: 1\n",
    ],
    ["a.yaml", "# x\n", "---\n- §\n- |\n  ---\n", ""],
];

fn text([_, head, record, tail]: [&str; 4], rows: impl IntoIterator<Item = usize>) -> String {
    let record = |row| record.replace('§', &label(row));
    [head.to_owned(), rows.into_iter().map(record).collect(), tail.to_owned()].concat()
}

pub fn file(rng: &mut Rng, rows: usize) -> (&'static str, String) {
    let format = FORMATS[rng.usize(..FORMATS.len())];
    (format[0], text(format, 0..rows))
}

#[test]
fn a_fragment_is_the_file_of_its_records() {
    for format in FORMATS {
        for (mut rng, rows) in sizes(4, 1) {
            let (code, end) = (Code::any(&mut rng), pick(&mut rng, &["\n", "\r\n"]));
            let saved = |rows: Vec<usize>| code.encode(&text(format, rows).replace('\n', end));
            let file = Opened::new(format[0], &saved((0..rows).collect()), &recognising()).unwrap();
            assert_eq!(file.rows(), rows, "{format:?}");
            for pieces in file.selections(&mut rng).iter().filter(|it| !rows_of(it).is_empty()) {
                assert!(file.fragment(pieces) == saved(rows_of(pieces)), "{format:?} {pieces:?}");
            }
        }
    }
}

#[test]
fn a_record_that_lacks_a_line_is_still_one_of_its_own() {
    for format in [0, 1, 5].map(|it| FORMATS[it]) {
        let lines = Vec::from_iter(format[2].trim_end().lines());
        for gone in 0..lines.len() {
            let broken = [&lines[..gone], &lines[gone + 1..]].concat().join("\n") + "\n";
            let text =
                [format[1], &format[2].replace("@I", "II"), &broken, format[2], format[3]].concat();
            let file = Opened::new(format[0], text.as_bytes(), &recognising()).unwrap();
            assert_eq!(
                (file.rows(), file.text(3).unwrap()),
                (3, broken.trim_end().to_owned()),
                "{text}"
            );
        }
    }
}

fn rows(text: &str) -> Vec<String> {
    let file = Opened::new("a.yaml", text.as_bytes(), &recognising()).unwrap();
    (1..=file.rows()).map(|row| file.text(2 * row - 1).unwrap()).collect()
}

#[test]
fn an_item_of_yaml_that_has_slipped_is_no_part_of_its_neighbour() {
    let sound = "  - a: \"x: y\n      - z\"\n    b:\n    - - 1\n      - 2\n    - c: 3\n      d: e\n        - f";
    for slipped in [
        "   - a: 1\n     b: 2",
        "    - a: 1",
        " - a: 1\n    b: 2",
        "\t- a: 1",
        "  -a: 1",
        "  - a: 1\nb: 2",
    ] {
        for place in 0..3 {
            let mut all = ["  - a: 0\n    b: 1", "  - a: 0\n    b: 1", sound];
            all[place] = slipped;
            let text = format!("rows:\n{}\n{sound}\n", all.join("\n"));
            if place > 0 || slipped != "  -a: 1" {
                assert_eq!(rows(&text), [&all[..], &[sound]].concat(), "{text}");
            }
        }
    }
}

#[test]
fn the_records_of_a_map_are_rows_and_a_comment_goes_with_the_row_below() {
    let text = "version: 3\nservices:\n  a:\n    port: 1\n  b:\n    port: 2\n  c:\n    x: 3\nvolumes:\n  d: {}\n";
    assert_eq!(rows(text), ["  a:\n    port: 1", "  b:\n    port: 2", "  c:\n    x: 3"]);
    let file =
        Opened::new("a.yaml", b"# all\n- a\n# on b\n- b\n\n# on c\n- c\n# end\n", &recognising());
    assert_eq!(file.unwrap().fragment(&[0..0, 4..6]), b"# all\n# on c\n- c\n# end\n");
}
