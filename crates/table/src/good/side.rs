//! One of two files that are compared, as text: its dialect, its columns and its rows.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use crate::cursor::Cursor;
use crate::data::Data;
use crate::records::Records;
use crate::{Encoding, Source, Table, json};

/// The keys of JSON Lines that come after so many others are not compared.
const MOST_KEYS: usize = 4096;
const FIRST_ROWS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub struct Charset {
    encoding: Encoding,
    /// It is no UTF-8, and is taken for the commonest of the others.
    is_latin: bool,
    has_bom: bool,
}

impl Charset {
    pub fn name(self) -> String {
        let name = match self.encoding {
            Encoding::Bytes if self.is_latin => "Latin-1 or the like",
            Encoding::Bytes => "UTF-8",
            Encoding::Utf16Le => "UTF-16",
            Encoding::Utf16Be => "UTF-16BE",
        };
        format!("{name}{}", if self.has_bom { " with a BOM" } else { "" })
    }

    fn decode(self, bytes: &[u8]) -> String {
        match self.is_latin {
            true => WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned(),
            false => self.encoding.decode(bytes),
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        if self.is_latin {
            WINDOWS_1252.encode(text).0.into_owned()
        } else {
            self.encoding.encode(text)
        }
    }

    pub fn bom(self) -> Vec<u8> {
        self.encoding.encode(if self.has_bom { "\u{feff}" } else { "" })
    }
}

/// A cell as the file spells it. In JSON, all up to its value is its `key`.
#[derive(Clone, Default)]
pub struct Spelled {
    pub column: usize,
    pub key: String,
    pub text: String,
}

impl Spelled {
    /// Those of a delimited line.
    pub fn in_order(texts: impl Iterator<Item = impl Into<String>>) -> Vec<Self> {
        let cell = |(text, column)| Self { column, key: String::new(), text };
        texts.map(Into::into).zip(0..).map(cell).collect()
    }
}

/// A line, and the line ends before it. One of JSON that is no object has only its `text`.
pub struct Row {
    pub gap: String,
    pub text: String,
    pub cells: Vec<Spelled>,
}

pub struct Side {
    pub table: Table<Data>,
    pub charset: Charset,
    /// How many rows are no UTF-8.
    pub latin_rows: usize,
    pub line_end: String,
    pub title: String,
    pub header: Vec<Spelled>,
    /// Those of the header, or the keys, or else numbers.
    pub names: Vec<String>,
    places: HashMap<String, usize>,
}

impl Side {
    pub fn new(table: Table<Data>) -> io::Result<Self> {
        let (encoding, bom, header) =
            (table.layout.dialect.encoding, table.layout.bom, table.header()?);
        let mut file = Cursor::new(&table.source, encoding);
        let mut is_latin =
            |bytes| Ok(encoding == Encoding::Bytes && str::from_utf8(&file.bytes(bytes)?).is_err());
        let mut latin_rows = if is_latin(0..header.end)? { table.rows } else { 0 };
        for span in table.spans(1..table.rows + 1)? {
            latin_rows += usize::from(span.and_then(&mut is_latin)?);
        }
        let charset = Charset { encoding, is_latin: latin_rows > 0, has_bom: bom > 0 };
        let title = charset.decode(&file.bytes(bom..header.start)?);
        let (line_end, names, places) = Default::default();
        let mut side =
            Self { table, charset, latin_rows, line_end, title, header: Vec::new(), names, places };
        let bytes = side.table.source.bytes_at(header.start, header.end - header.start)?;
        side.header = if bytes.is_empty() {
            Vec::new()
        } else {
            side.cells(charset.decode(&bytes).trim_end_matches(['\r', '\n']))?
        };
        let (mut names, mut line_end) =
            (Vec::from_iter(side.header.iter().map(|it| side.value(&it.text))), None);
        let mut keys = HashMap::new();
        let looked_at = if side.is_json() { side.table.rows } else { side.table.rows.min(2) };
        let end = side.rows(looked_at, |_, row| {
            line_end = line_end.take().or(first_line_end(&row.gap));
            for (place, cell) in row.cells.iter().enumerate().filter(|_| side.header.is_empty()) {
                let name =
                    if side.is_json() { name_of(&cell.key) } else { (place + 1).to_string() };
                if names.len() < MOST_KEYS && !keys.contains_key(&name) {
                    keys.insert(name.clone(), names.len());
                    names.push(name);
                }
            }
            Ok(())
        })?;
        side.line_end = line_end.or(first_line_end(&end)).unwrap_or("\n".into());
        Ok(Self { names, places: keys, ..side })
    }

    pub fn is_json(&self) -> bool {
        self.table.layout.is_json_lines
    }

    pub fn delimiter(&self) -> char {
        if self.is_json() { ',' } else { self.table.layout.dialect.delimiter.into() }
    }

    pub fn quotes_all(&self) -> bool {
        !self.header.is_empty() && self.header.iter().all(|it| it.text.starts_with('"'))
    }

    /// What a cell says. In JSON, the quotes are a part of that.
    pub fn value(&self, text: &str) -> String {
        let has_quotes = self.table.layout.dialect.quotes;
        let inner =
            text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| has_quotes);
        inner.map_or(text.to_owned(), |it| it.replace("\"\"", "\""))
    }

    /// For each column, one of its first that is not empty, if there is one.
    pub fn first_values(&self) -> io::Result<Vec<String>> {
        let mut values = vec![String::new(); self.names.len()];
        self.rows(self.table.rows.min(FIRST_ROWS), |_, row| {
            for cell in row.cells {
                let open = values.get_mut(cell.column).filter(|it| it.is_empty());
                open.into_iter().for_each(|it| *it = self.value(&cell.text));
            }
            Ok(())
        })?;
        Ok(values)
    }

    fn cells(&self, line: &str) -> io::Result<Vec<Spelled>> {
        if !self.is_json() {
            return Ok(Spelled::in_order(self.table.layout.spelled(line)));
        }
        let all = json::cells(&line.as_bytes(), Encoding::Bytes, 0..line.len() as u64)?
            .unwrap_or_default()
            .all;
        let spelled = all.iter().filter(|it| it.value_start > 0).map(|it| {
            let (key, text) = it.bytes.split_at(it.value_start);
            let [key, text] = [key, text].map(|it| Encoding::Bytes.decode(it));
            Spelled {
                column: self.places.get(&it.cell.name).copied().unwrap_or(usize::MAX),
                key,
                text,
            }
        });
        Ok(spelled.collect())
    }

    /// Shows its first `count` rows to `visit`, each with its number from 0. Gives what ends the file.
    pub fn rows(
        &self,
        count: usize,
        mut visit: impl FnMut(usize, Row) -> io::Result<()>,
    ) -> io::Result<String> {
        let (source, encoding) = (&self.table.source, self.charset.encoding);
        let (mut file, Range { start, end: mut done }) =
            (Cursor::new(source, encoding), self.table.header()?);
        while done > start && matches!(file.at(done - file.width)?, Some(b'\r' | b'\n')) {
            done -= file.width;
        }
        for (number, span) in self.table.spans(1..count + 1)?.enumerate() {
            let span = span?;
            let gap = self
                .charset
                .decode(&file.bytes(std::mem::replace(&mut done, span.end)..span.start)?);
            let text = self.charset.decode(&file.bytes(span)?);
            visit(number, Row { gap, cells: self.cells(&text)?, text })?;
        }
        match count < self.table.rows {
            true => Ok(self.line_end.clone()),
            false => Ok(self.charset.decode(&file.bytes(done..source.size())?)),
        }
    }
}

fn name_of(key: &str) -> String {
    let key = key.trim_end().trim_end_matches(':');
    serde_json::from_str(key).unwrap_or(key.to_owned())
}

fn first_line_end(gap: &str) -> Option<String> {
    gap.split_inclusive('\n').next().map(|it| if it.ends_with('\n') { it } else { "\r" }.to_owned())
}
