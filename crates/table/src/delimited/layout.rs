//! What kind of table a file is, judged from its start and the user's overrides.

use std::io;

use firstbad_verdict::text::count;
use serde_json::{Map, Value};

use super::header;
use super::sample::{Sample, Shape};
use super::scanner::{Dialect, Scanner};
use crate::cursor::{Encoding, Source};
use crate::{About, Overrides, TableWarning};

const HEAD_BYTES: u64 = 1 << 20;
/// Of two that suit a file equally, the later wins: it is the rarer one in text.
const DELIMITERS: &[u8] = b",|;\t";
/// Only ever rivals.
const RARE_DELIMITERS: &[u8] = b" :~^\x01\x1f";
const TABLES: &[&str] = &[".csv", ".tsv", ".tab", ".psv", ".log"];
const JSON_LINES: &[&str] = &[".jsonl", ".ndjson", ".jsonlines"];

#[derive(Clone, Debug)]
pub struct Layout {
    pub dialect: Dialect,
    pub bom: u64,
    /// The records before row 1, titles and blank lines included.
    pub header_records: usize,
    /// How many of them were taken for a title.
    pub title_records: usize,
    pub is_json_lines: bool,
    /// By its name or its even columns, and so no mere text.
    pub is_table: bool,
    pub is_log: bool,
    pub overrides: Overrides,
    /// Those that make a row of the header. It looks like one if it has a figure or an address, or the rows have no figures.
    pub headless: Option<Overrides>,
    pub header_has_data: bool,
    pub is_all_words: bool,
    /// Signs that the file needs an override, each naming its flag.
    pub warnings: Vec<TableWarning>,
}

impl Layout {
    pub fn detect(source: &impl Source, name: &str, overrides: Overrides) -> io::Result<Self> {
        let start = source.bytes_at(0, HEAD_BYTES)?;
        let is_whole = source.size() <= HEAD_BYTES;
        let (encoding, bom) = Encoding::of(&start);
        let head = encoding.decode(&start[bom..]);
        let is_json_lines = is_json_lines(name, &head);
        let read = |delimiter| {
            let mut dialect = Dialect {
                encoding: Encoding::Bytes,
                delimiter,
                escape: overrides.escape,
                quotes: !overrides.lines && !is_json_lines,
                padded_quotes: overrides.padded_quotes,
                reopens_quotes: overrides.reopens_quotes,
                lone_cr: true,
            };
            dialect.lone_cr = starts_with_lone_cr(head.as_bytes(), dialect)?;
            Sample::read(head.as_bytes(), is_whole, dialect)
        };
        let best_of = |delimiters: &[u8]| -> io::Result<Sample> {
            let mut best = read(delimiters[0])?;
            for &delimiter in delimiters[1..].iter().filter(|&&d| head.contains(char::from(d))) {
                let other = read(delimiter)?;
                if other.merit() >= best.merit() {
                    best = other;
                }
            }
            Ok(best)
        };
        let sample = overrides.delimiter.map_or_else(|| best_of(DELIMITERS), read)?;

        let mut layout = Self {
            dialect: Dialect { encoding, ..sample.dialect },
            bom: bom as u64,
            header_records: overrides.header_rows.unwrap_or(0),
            title_records: 0,
            is_json_lines,
            is_table: is_json_lines
                || TABLES.iter().any(|it| name.ends_with(it))
                || sample.has_columns() && sample.is_even(),
            is_log: name.ends_with(".log"),
            overrides,
            headless: None,
            header_has_data: false,
            is_all_words: false,
            warnings: Vec::new(),
        };
        if overrides.header_rows.is_none() && !is_json_lines {
            layout.title_records = sample.title();
            layout.header_records = layout.title_records + 1;
            layout.warnings.extend(header::doubt(&head, &sample, layout.title_records));
            let at = layout.title_records;
            layout.headless = Some(Overrides { header_rows: Some(at), ..overrides });
            layout.header_has_data =
                sample.shapes.get(at).is_some_and(|it| it.has_figure() || it.has_address);
            layout.is_all_words = !sample.most_from(at + 1, Shape::has_figure);
        }
        if overrides.delimiter.is_none() && !sample.has_columns() && sample.stray_quotes() > 0 {
            let rare = best_of(RARE_DELIMITERS)?;
            if rare.has_columns() && rare.stray_quotes() < sample.stray_quotes() {
                layout.warnings.push(TableWarning::RareDelimiter(rare.dialect.delimiter));
            }
        }
        Ok(layout)
    }

    /// What it says of a table's header.
    pub(crate) fn about(&self) -> About {
        About {
            notes: Vec::from_iter(self.title_note()),
            warnings: self.warnings.clone(),
            title_lines: Some(self.title_records),
            rivals: Vec::from_iter(self.headless.filter(|_| self.header_has_data)),
            headless: self.headless,
            is_all_words: self.is_all_words,
            ..About::default()
        }
    }

    fn title_note(&self) -> Option<String> {
        (self.title_records > 0).then(|| {
            format!(
                "The header has a title of {} above it, which stays in every fragment \
                 (--header-rows overrides this).",
                count(self.title_records, "line")
            )
        })
    }
}

pub(crate) fn has_json_lines_name(name: &str) -> bool {
    let name = name.to_lowercase();
    JSON_LINES.iter().any(|extension| name.trim_end_matches(".gz").ends_with(extension))
}

pub(crate) fn is_json_lines(name: &str, head: &str) -> bool {
    let is_object = |line: &str| serde_json::from_str::<Map<String, Value>>(line).is_ok();
    let mut lines = head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next());
    has_json_lines_name(name)
        || is_object(first)
        // The first line may be the broken one, or longer than the head.
        || first.starts_with('{') && second.map_or(first.starts_with("{\""), is_object)
}

fn starts_with_lone_cr(head: &[u8], dialect: Dialect) -> io::Result<bool> {
    let end = Scanner::new(&head, dialect).record(0)?.map_or(0, |record| record.end as usize);
    let (first, rest) = head.split_at(end);
    Ok(first.ends_with(b"\r") && rest.iter().find(|byte| **byte != b'\r') != Some(&b'\n'))
}
