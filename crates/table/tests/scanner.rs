//! Seeded properties of the scanner, however its input is cut into buffers.

use std::cell::{Cell, RefCell};
use std::io;

use fastrand::Rng;
use firstbad_table::{Overrides, Source, Table, Unfit, foreign_format};

/// Gives at most `most` bytes a read, and counts them.
struct Trickle {
    bytes: Vec<u8>,
    most: usize,
    rng: RefCell<Rng>,
    read: Cell<usize>,
}

impl Source for Trickle {
    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let length = self.rng.borrow_mut().usize(1..=self.most).min(buffer.len());
        let read = self.bytes.as_slice().read_at(&mut buffer[..length], offset)?;
        self.read.set(self.read.get() + read);
        Ok(read)
    }
}

fn table(bytes: &[u8], most: usize, overrides: Overrides) -> Result<Table<Trickle>, Unfit> {
    let rng = RefCell::new(Rng::with_seed(bytes.len() as u64));
    let source = Trickle { bytes: bytes.to_vec(), most, rng, read: Cell::new(0) };
    Table::read(source, "t.csv", overrides).unwrap()
}

/// The header, every piece and the footer.
fn parts(table: &Table<Trickle>) -> Vec<&[u8]> {
    let pieces: Vec<_> = (0..=2 * table.rows).map(|piece| piece..piece + 1).collect();
    let bytes =
        |part: std::ops::Range<u64>| &table.source.bytes[part.start as usize..part.end as usize];
    table.file_of(&pieces).unwrap().into_iter().map(bytes).collect()
}

fn rows(text: &str, overrides: Overrides) -> Vec<String> {
    let table = table(text.as_bytes(), usize::MAX, overrides).unwrap();
    (1..=table.rows).map(|row| table.text(2 * row - 1).unwrap()).collect()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

#[test]
fn the_parts_of_any_bytes_put_together_are_the_file() {
    let mut rng = Rng::with_seed(1);
    let mut tables = 0;
    for _ in 0..4000 {
        let mut bytes = rng
            .choice([&b""[..], b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"])
            .unwrap()
            .to_vec();
        for _ in 0..rng.usize(..80) {
            let any = rng.u8(..);
            bytes
                .push(*rng.choice(b"\"\"\",,;\n\n\r\\\0\0a{").filter(|_| any > 20).unwrap_or(&any));
        }
        let overrides = Overrides {
            delimiter: rng.choice([None, None, Some(b';')]).unwrap(),
            escape: rng.choice([None, None, Some(b'\\')]).unwrap(),
            lines: rng.u8(..8) == 0,
            padded_quotes: bytes.len().is_multiple_of(4),
            reopens_quotes: bytes.len().is_multiple_of(3),
            header_rows: rng.choice([None, None, Some(0), Some(2)]).unwrap(),
            footer_rows: rng.usize(..4) / 3,
        };
        foreign_format(&bytes);
        match (table(&bytes, usize::MAX, overrides), table(&bytes, 3, overrides)) {
            (Ok(whole), Ok(trickled)) => {
                tables += 1;
                assert_eq!(parts(&whole).concat(), bytes);
                assert_eq!(parts(&whole), parts(&trickled), "{bytes:?}");
                assert!(
                    parts(&whole)[2..]
                        .iter()
                        .step_by(2)
                        .take(whole.rows)
                        .all(|row| !row.is_empty())
                );
            }
            (Err(one), Err(other)) => assert_eq!(one, other),
            _ => panic!("{bytes:?}"),
        }
    }
    assert!(tables > 3000, "{tables}");
}

#[test]
fn records_of_well_formed_tables_are_those_of_the_csv_crate() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..600 {
        let delimiter = *rng.choice(b",;\t|").unwrap();
        let escape = (rng.u8(..4) == 0).then_some(b'\\');
        let ends =
            [csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')];
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .double_quote(escape.is_none())
            .terminator(rng.choice(ends).unwrap())
            .quote_style(rng.choice([csv::QuoteStyle::Always, csv::QuoteStyle::Necessary]).unwrap())
            .from_writer(Vec::new());
        let columns = rng.usize(2..6);
        writer.write_record((0..columns).map(|n| format!("name{n}"))).unwrap();
        for _ in 0..rng.usize(1..20) {
            let mut cell = |_| -> String {
                let letters =
                    ['a', '7', ' ', '"', ',', ';', '\t', '|', '\n', '\r', '上', '≢', '😀'];
                (0..rng.usize(..6)).map(|_| rng.choice(letters).unwrap()).collect()
            };
            writer.write_record((0..columns).map(&mut cell)).unwrap();
        }
        let mut text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        if rng.bool() {
            text.truncate(text.trim_end_matches(['\r', '\n']).len());
        }
        let parse = |text: &str| -> Vec<csv::StringRecord> {
            let mut reader = csv::ReaderBuilder::new();
            reader.delimiter(delimiter).escape(escape).has_headers(false);
            reader.from_reader(text.as_bytes()).records().map(Result::unwrap).collect()
        };
        let bytes = match rng.u8(..4) {
            0 => utf16(&text, u16::to_le_bytes),
            1 => utf16(&text, u16::to_be_bytes),
            _ => text.clone().into_bytes(),
        };
        let most = rng.choice([1, 2, 7, usize::MAX]).unwrap();
        let table = table(&bytes, most, Overrides { escape, ..Overrides::default() }).unwrap();
        let parts = parts(&table);
        let records = parts.iter().step_by(2).take(table.rows + 1);
        let decode = |bytes: &&[u8]| table.layout.dialect.encoding.decode(bytes);
        let ours: Vec<_> = records.map(|record| parse(&decode(record))).collect();
        let theirs: Vec<_> = parse(&text).into_iter().map(|record| vec![record]).collect();
        assert_eq!(ours, theirs, "{text:?}");
    }
}

#[test]
fn a_quote_that_does_not_close_ends_its_row_with_its_line() {
    let plain = Overrides::default();
    assert_eq!(rows("a,b\n1,\"x\n2,y\n", plain), ["1,\"x", "2,y"]);
    assert_eq!(rows("a,b\n1,\"x\n2,\"y\"\n", plain), ["1,\"x", "2,\"y\""]);
    assert_eq!(rows("a,b\n1,\"x\n2,\"\"\n", plain), ["1,\"x", "2,\"\""]);
    assert_eq!(rows("a,b\n\"1\n1\",\"x\n2,y", plain), ["\"1\n1\",\"x", "2,y"]);
    assert_eq!(rows("a,b\n1,9\" x\n2,7\"\n", plain), ["1,9\" x", "2,7\""]);
    assert_eq!(rows("a,b\n\"1\"x,\"y\nz\"\n", plain), ["\"1\"x,\"y\nz\""]);
    assert_eq!(rows("a,b\n1,\"x\n2,y\"\n", Overrides { lines: true, ..plain }).len(), 2);
}

#[test]
fn only_a_short_run_at_the_top_of_a_table_is_a_title() {
    let plain = Overrides::default();
    for title in ["Report\n", "Report,,\n,,\n", "\n\n", "sep=,\n", "\"Two\nlines\",\"\"\n"] {
        assert_eq!(
            rows(&format!("{title}a,b,c\nx\n1,2,3\n4,5,6\n"), plain),
            ["x", "1,2,3", "4,5,6"]
        );
    }
    assert_eq!(rows("name\nAda\n\n \nBo\nLee, Cy\n", plain), ["Ada", " ", "Bo", "Lee, Cy"]);
    assert_eq!(rows(",a\n0,x\n,\n1,y\n", plain), ["0,x", ",", "1,y"]);
    assert_eq!(rows("id;price\n1;2,5\n2,5\n3,5\n4;2,5\n5;2,5\n6;2,5\n", plain).len(), 6);
    assert_eq!(rows("Stock, week 9\nid;price\n1;2,5\n2;3,5\n", plain), ["1;2,5", "2;3,5"]);
}

#[test]
fn rows_far_from_the_start_are_found_again_with_their_lines() {
    let mut text = "id,note\n".to_owned();
    let mut starts = Vec::new();
    for row in 1..=30_000 {
        text += if row % 7 == 0 { "\n" } else { "" };
        starts.push(text.len());
        text += &if row % 5 == 0 {
            format!("{row},\"two\nlines\"\n")
        } else {
            format!("{row},plain text\n")
        };
    }
    let table = table(text.as_bytes(), usize::MAX, Overrides::default()).unwrap();
    assert_eq!(table.rows, starts.len());
    for row in (1..=table.rows).rev().step_by(997) {
        let (place, start) = (table.place(2 * row - 1).unwrap(), starts[row - 1]);
        let line = text[..start].matches('\n').count() + 1;
        assert_eq!((place.offset, place.line), (start as u64, line as u64));
    }
}

#[test]
fn no_arrangement_of_quotes_makes_the_scan_read_the_file_again_and_again() {
    let filler = "2,\"\"\n".repeat(40_000);
    for (top, repeated) in
        [("1,\"open\n", "2,x\n"), ("", "1,\"open\n"), ("", &format!("1,\"a\n{filler}"))]
    {
        let text = format!("a,b\n{top}{}", repeated.repeat(2_000_000 / repeated.len()));
        let overrides = Overrides { delimiter: Some(b','), ..Overrides::default() };
        let table = table(text.as_bytes(), usize::MAX, overrides).unwrap();
        assert_eq!(table.rows, text.lines().count() - 1);
        let scanned = table.source.read.replace(0);
        assert!(scanned < 4 * text.len(), "{scanned}");
        table.place(4).unwrap();
        assert!(table.source.read.get() < text.len() / 4);
    }
}
