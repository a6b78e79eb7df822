//! JSON: a row is an element of an array, a record by its key, or one of a stream of values.
//! `serde_json` says whether a file is well-formed.

mod cells;
mod columns;
mod scanner;
mod tables;

use std::io::{self, Read};
use std::sync::Arc;

use firstbad_verdict::text::inline;
use serde::de::IgnoredAny;

pub(crate) use self::cells::cells;
use self::columns::Columns;
use self::scanner::Scanner;
use self::tables::{Found, Shape};
use crate::ascii::RangeReader;
use crate::cursor::Cursor;
use crate::index::{Index, Record, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, ParseError, Readings, Records, Sort};
use crate::{Encoding, Source};

/// One line that holds an object without tables `may_be_a_row` of JSON Lines, and is not cut.
pub(crate) fn read(
    text: Text,
    wanted: Option<&str>,
    may_be_a_row: bool,
    margins: [usize; 2],
) -> Result<Readings, ParseError> {
    let mut scanner = Scanner::new(&text);
    let top = scanner.pass_blanks(0)?;
    // This finds too deep a nest at once, where the parser would remember all of it.
    let end = match scanner.pass_value(top) {
        Err(ParseError::TooDeep) => scanner.reach,
        Err(ParseError::Io(error)) => return Err(error.into()),
        _ => text.size(),
    };
    let values = count_values(RangeReader::reader(&text, 0..end))
        .or_else(|_| count_values(RangeReader::reader(&WithoutNan(&text), 0..end)));
    let values = match values {
        Ok(values) => values,
        Err(error) if error.is_eof() && end < text.size() => return Err(ParseError::TooDeep),
        Err(error) if error.is_io() => return Err(ParseError::Io(error.into())),
        Err(error) => return Err(malformed(&text, &error)?),
    };
    if values > 1 && wanted.is_none() {
        let about = About { rows_are: ": the values of its stream".into(), ..About::default() };
        let outline = Outline::new(Index::new(text, stream)?.within(margins)?, about);
        return Ok(vec![vec![Arc::new(Outline { split: cells, ..outline })]]);
    }
    let readings = match wanted {
        Some(name) => vec![vec![tables::named(&text, top, name)?]],
        None => tables::readings(&text, top, !may_be_a_row)?,
    };
    let indexed = |all: Vec<Found>| all.into_iter().map(|it| table(&text, it, margins)).collect();
    readings.into_iter().map(indexed).collect()
}

fn count_values(reader: impl Read) -> serde_json::Result<usize> {
    let mut values = serde_json::Deserializer::from_reader(reader).into_iter::<IgnoredAny>();
    values.try_fold(0, |count, value| value.and(Ok(count + 1)))
}

fn table(text: &Text, found: Found, margins: [usize; 2]) -> Result<Arc<dyn Records>, ParseError> {
    let Found { name, path, shape, is_keyed, has_records, note, .. } = found;
    let outline = |groups: Vec<u64>, about| {
        let groups = Arc::<[u64]>::from(groups);
        let index =
            Index::new(text.clone(), move |text, last| items(text, groups.clone(), is_keyed, last));
        let outline = Outline::new(index?.within(margins)?, about);
        Ok::<_, ParseError>(Outline { split: cells, is_keyed, ..outline })
    };
    let quoted = format!("\"{}\"", inline(&name));
    let rows_are = match (&shape, is_keyed, name.is_empty()) {
        (Shape::Columns(_), ..) => ", stored by columns".to_owned(),
        (_, false, true) => ": the elements of its array".to_owned(),
        (_, false, false) => format!(": the elements of the array {quoted}"),
        (_, true, true) => ": the members of its object".to_owned(),
        (_, true, false) => format!(": the members of the object {quoted}"),
    };
    let sort = match has_records {
        _ if path.is_empty() && !is_keyed => Sort::Table,
        true => Sort::Inner,
        false => Sort::Text,
    };
    let (signature, notes) = (Some(path), Vec::from_iter(note));
    let about = About { name, rows_are, sort, signature, notes, ..About::default() };
    Ok(match shape {
        Shape::Items(groups) => Arc::new(outline(groups, about)?),
        Shape::Columns(all) => {
            let column = |(name, first)| Ok((name, outline(vec![first], about.clone())?));
            Arc::new(Columns(all.into_iter().map(column).collect::<Result<_, ParseError>>()?))
        }
    })
}

/// A text with digits for `NaN` and `Infinity`. Python writes those, and a row with one may well be
/// the culprit.
struct WithoutNan<'a>(&'a Text);

impl Source for WithoutNan<'_> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, buffer: &mut [u8], unit: u64) -> io::Result<usize> {
        let before = unit.min("Infinity".len() as u64) as usize;
        let around = self.0.bytes_at(unit - before as u64, buffer.len() as u64 + 16)?;
        let around = String::from_utf8_lossy(&around);
        let digits = around.replace("NaN", "111").replace("Infinity", "11111111");
        io::Read::read(&mut digits.as_bytes().get(before..).unwrap_or_default(), buffer)
    }
}

fn malformed(text: &Text, error: &serde_json::Error) -> io::Result<ParseError> {
    let (mut cursor, mut at) = (Cursor::new(text, Encoding::Bytes), 0);
    for _ in 1..error.line() {
        at = cursor.find(at, b"\n")?.map_or(at, |(end, _)| end + 1);
    }
    let words = error.to_string();
    let why = words.rsplit_once(" at line ").map_or(&*words, |it| it.0);
    Ok(ParseError::Malformed(at + (error.column() as u64).saturating_sub(1), why.to_owned()))
}

/// Those of the arrays or objects whose brackets end at `groups`. A record's `state` is the
/// length of its key.
fn items(text: &Text, groups: Arc<[u64]>, is_keyed: bool, last: Option<Record>) -> Walk<'_> {
    let (mut scanner, mut after) = (Scanner::new(text), last.map(|it| it.end));
    let mut group = after.map_or(0, |end| groups.partition_point(|first| *first < end) - 1);
    Box::new(move || {
        while let Some(&first) = groups.get(group) {
            let (lead, opens) = (after.unwrap_or(first), after.is_none());
            if let Some(start) = scanner.next_item(lead)? {
                let (_, value) = scanner.member(start, is_keyed)?;
                let record = Record::alone(lead, start..scanner.pass_value(value)?);
                after = Some(record.end);
                return Ok(Some(Record { opens, state: value - start, ..record }));
            }
            (group, after) = (group + 1, None);
        }
        Ok(None)
    })
}

fn stream(text: &Text, last: Option<Record>) -> Walk<'_> {
    let (mut scanner, mut lead) = (Scanner::new(text), last.map_or(0, |it| it.close));
    Box::new(move || {
        let start = scanner.pass_blanks(lead)?;
        if start == text.size() {
            return Ok(None);
        }
        let record = Record::alone(lead, start..scanner.pass_value(start)?);
        lead = scanner.pass_blanks(record.end)?;
        Ok(Some(Record { close: lead, ..record }))
    })
}
