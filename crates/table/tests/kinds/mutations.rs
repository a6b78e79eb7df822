//! Damaged and random files. `FUZZ_SEEDS=1000..900000` tries more of them.

use fastrand::Rng;
use firstbad_table::{Kind, Reading};

use crate::common::*;
use crate::sql::Writer;
use crate::{json, multiline, packages, packing, sheet, sql, xml};

const TOKENS: &str = "[|]|{|}|\"|'|\\|,|:|;|(|)|\n|\r|\0|<|>|</|/>|<!--|<![CDATA[|<!DOCTYPE a [|<?|\
    <r>|$$|$a$|/*|--|`|E'|INSERT INTO t VALUES |ROW|COPY t FROM stdin;\n|\\.\n|DELIMITER |\
    CREATE TRIGGER BEGIN |END|é|\u{feff}|0|4294967295|99999999999999999999|<row>|</row>|<row/>|\
    <c><v>1</v></c>| r='3'| t='s'|<mergeCells>|</mergeCells>|<comment ref='A2'>|<sheetData>";

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let tokens = Vec::from_iter(TOKENS.split('|'));
    let is_random = rng.u8(..12) == 0;
    if is_random {
        bytes.clear();
    }
    for _ in 0..rng.usize(1..if is_random { 40 } else { 4 }) {
        let at = rng.usize(..=bytes.len());
        let end = bytes.len().min(at + rng.usize(..30));
        let (old, new) = match rng.u8(..12) {
            0 if !is_random => (at..bytes.len(), Vec::new()),
            1 | 2 if !is_random => (at..end, Vec::new()),
            3 | 4 => (at..end.min(at + 1), vec![rng.u8(..)]),
            5 | 6 => {
                let to = rng.usize(..=bytes.len());
                (to..to, bytes[at..end].to_vec())
            }
            _ => (at..at, pick(rng, &tokens).into()),
        };
        bytes.splice(old, new);
    }
}

/// A file, how to read it, and whether it is packed.
fn mutant(rng: &mut Rng) -> (&'static str, Vec<u8>, Reading, bool) {
    let mut reading = recognising();
    if rng.u8(..6) == 0 {
        reading.overrides.header_rows = Some(rng.usize(..3));
        reading.overrides.footer_rows = rng.usize(..3);
    }
    let (name, kind, text) = match rng.u8(..14) {
        0 | 1 => ("a.json", Kind::Json, json::document(rng, 3).0.text),
        2 | 3 => ("a.xml", Kind::Xml, xml::document(rng, 3).text),
        sort @ 4..=6 => {
            let writer = [Writer::Sqlite, Writer::Mysql, Writer::Postgres][usize::from(sort) - 4];
            ("a.sql", Kind::Sql, sql::dump(rng, writer, 6).document.text)
        }
        7 => ("a.jsonl", Kind::Csv, "{\"a\":[1],\"b\":\"\\\"é\"}\n[1, {}]\r\n\n".repeat(2)),
        8 => {
            reading.overrides.escape = rng.bool().then_some(b'\\');
            ("a.csv", Kind::Csv, format!("a,b\n1,\"x\"\"\n\"\r\n\n2,{}\n,é", awkward(rng)))
        }
        11 | 12 => {
            let (name, text) = multiline::file(rng, 3);
            let mut bytes = Code::any(rng).encode(&text);
            mutate(rng, &mut bytes);
            return (name, bytes, recognising(), false);
        }
        13 => {
            let mut bytes = packages::tarred(&[("a.csv", "a,b\n1,2\n"), ("b.csv", "a,b\n3,4\n")]);
            mutate(rng, &mut bytes);
            return ("a.tar", bytes, reading, true);
        }
        _ => {
            let entries = sheet::book(rng, 3).entries.into_iter();
            let mut entries = Vec::from_iter(entries.map(|(name, text)| (name, text.into_bytes())));
            let entry = if rng.bool() { 2 } else { rng.usize(..entries.len()) };
            mutate(rng, &mut entries[entry].1);
            return ("a.xlsx", zipped(&entries), reading, true);
        }
    };
    reading.kind = Some(kind).filter(|_| rng.bool());
    reading.table = (rng.u8(..10) == 0).then(|| pick(rng, &["t", "r", "rows", "é", ""]).into());
    let (mut bytes, is_packed) = (Code::any(rng).encode(&text), rng.u8(..30) == 0);
    if is_packed {
        bytes = packing::packed(pick(rng, &packing::ENDS), name, &bytes);
    }
    mutate(rng, &mut bytes);
    (name, bytes, reading, is_packed)
}

/// Says whether the file was read.
fn survives(rng: &mut Rng) -> bool {
    let (name, bytes, reading, is_packed) = mutant(rng);
    let Ok(file) = Opened::new(name, &bytes, &reading) else { return false };
    assert!(file.fragment(&[file.whole()]) == bytes || is_packed);
    let pieces = file.selections(rng).pop().unwrap();
    file.fragment(&pieces);
    let view = file.view(&pieces, "");
    for piece in file.whole().take(7).chain([file.whole().end - 1]) {
        assert!(file.place(piece).unwrap().0.offset <= file.size());
        file.text(piece).unwrap();
        file.has_blank_before(piece / 2 + 1).unwrap();
    }
    for row in (1..=file.rows()).take(3) {
        file.cells(row).unwrap();
        file.compare(row, file.rows()).unwrap();
    }
    for line in [0, 1, rng.u64(..40), u64::MAX] {
        let row = view.row_on(line).unwrap().map(|it| it.0);
        view.nth(line as usize, row).unwrap();
    }
    let value = pick(rng, &["id1x", "é", "", "\"", "1"]);
    assert!(view.rows_with(value, &file.whole(), 9).unwrap().is_sorted_by(|a, b| a < b));
    file.holds(value).unwrap();
    file.doubts(file.whole().end - 1, false);
    true
}

#[test]
fn no_file_causes_a_panic_or_loses_a_byte() {
    let seeds = std::env::var("FUZZ_SEEDS").unwrap_or("0..600".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let (seeds, mut read) = (first.parse().unwrap()..end.parse::<u64>().unwrap(), 0);
    for seed in seeds.clone() {
        let outcome = std::panic::catch_unwind(|| survives(&mut Rng::with_seed(seed)));
        read += u64::from(outcome.unwrap_or_else(|_| panic!("with the seed {seed}")));
    }
    println!("{read} of {seeds:?} were read");
    assert!(read > (seeds.end - seeds.start) / 3);
}
