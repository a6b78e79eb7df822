//! JSON: a row is an element of an array. `serde_json` says whether a file is well-formed.

use std::io;
use std::ops::Range;

use firstbad_verdict::text::inline;
use serde::de::IgnoredAny;

use crate::ascii::{Ascii, RangeReader};
use crate::cells::{Cells, RowText};
use crate::cursor::Cursor;
use crate::error::DEEPEST;
use crate::groups::{Chooser, Group, larger};
use crate::index::{Index, Record, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, ParseError};
use crate::{Encoding, Source, TableWarning};

const LONGEST_KEY: u64 = 256;

pub(crate) fn read(text: Text, table: Option<&str>) -> Result<Outline, ParseError> {
    let mut scanner = Scanner::new(&text);
    let top = scanner.pass_blanks(0)?;
    // This finds too deep a nest at once, where the parser would remember all of it.
    let end = match scanner.pass_value(top) {
        Err(ParseError::TooDeep) => scanner.reach,
        Err(ParseError::Io(error)) => return Err(error.into()),
        _ => text.size(),
    };
    let parsed = serde_json::from_reader(RangeReader::reader(&text, 0..end));
    match parsed
        .or_else(|_| serde_json::from_reader(RangeReader::reader(&WithoutNan(&text), 0..end)))
    {
        Ok(IgnoredAny) => {}
        Err(error) if error.is_eof() && end < text.size() => return Err(ParseError::TooDeep),
        Err(error) if error.is_io() => return Err(ParseError::Io(error.into())),
        Err(error) => return Err(malformed(&text, &error)?),
    }
    let mut about = About { rows_are: ": the elements of its array".into(), ..About::default() };
    let mut first = top + 1;
    if table.is_some() || scanner.cursor.at(top)? != Some(b'[') {
        let mut chooser = Chooser::new(&text, table);
        let best = scanner.best_array(top, &mut chooser)?;
        if let Some(best) = &best {
            about.warnings.extend(chooser.as_long_as(best)?.map(TableWarning::PairedArray));
        }
        let (array, name, others) = chooser.conclude(best)?;
        about.rows_are = format!(": the elements of the array \"{}\"", inline(&name));
        (first, about.other_tables) = (array.span.start, others);
    }
    let index = Index::new(text, move |text, after| elements(text, first, after))?;
    Ok(Outline { split: cells, ..Outline::new(index, about) })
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

/// Those of the array whose bracket ends at `first`.
fn elements(text: &Text, first: u64, mut last: Option<Record>) -> Walk<'_> {
    let mut scanner = Scanner::new(text);
    Box::new(move || {
        let lead = last.map_or(first, |last| last.end);
        let Some(start) = scanner.next_item(lead)? else { return Ok(None) };
        let record = Record::alone(lead, start..scanner.pass_value(start)?);
        last = Some(Record { opens: last.is_none(), ..record });
        Ok(last)
    })
}

/// The members of the object, or the elements of the array, in these `bytes`.
pub(crate) fn cells(
    source: &impl Source,
    encoding: Encoding,
    bytes: Range<u64>,
) -> io::Result<Option<Cells>> {
    let Some(row) = RowText::read(source, encoding, bytes)? else { return Ok(None) };
    let split = || -> Result<_, ParseError> {
        let text = Ascii::within(&row.bytes[..], encoding);
        let mut scanner = Scanner::new(&text);
        let top = scanner.pass_blanks(0)?;
        let Some(bracket @ (b'[' | b'{')) = scanner.cursor.at(top)? else { return Ok(None) };
        let (mut cells, mut at) = (row.cells(top + 1, b',', bracket == b'{'), top + 1);
        let plain = |units| {
            let spelled = row.text(units);
            serde_json::from_str(&spelled).unwrap_or(spelled)
        };
        while let Some(start) = scanner.next_item(at)? {
            let (key, value) = scanner.member(start, bracket)?;
            at = scanner.pass_value(value)?;
            cells.push(&row, start..at, plain(key), plain(value..at));
        }
        Ok(Some(cells))
    };
    // A line of JSON Lines may be anything.
    Ok(split().ok().flatten())
}

/// Finds where values end. It ends on any text, and is right on all that is well-formed.
struct Scanner<'a, S> {
    cursor: Cursor<'a, S>,
    /// Where the nest became too deep.
    reach: u64,
}

impl<'a, S: Source> Scanner<'a, S> {
    fn new(text: &'a S) -> Self {
        Self { cursor: Cursor::new(text, Encoding::Bytes), reach: 0 }
    }

    fn pass_blanks(&mut self, at: u64) -> io::Result<u64> {
        self.cursor.until(at, |byte| !byte.is_ascii_whitespace())
    }

    /// Where the next item starts, after a bracket or an item that ends `at`.
    fn next_item(&mut self, at: u64) -> Result<Option<u64>, ParseError> {
        let at = self.pass_blanks(at)?;
        match self.cursor.at(at)? {
            Some(b',') => Ok(Some(self.pass_blanks(at + 1)?)),
            Some(b']' | b'}') => Ok(None),
            Some(_) => Ok(Some(at)),
            None => ParseError::at(at, "it ends early"),
        }
    }

    /// An item's key, which in an array is empty, and where its value starts.
    fn member(&mut self, start: u64, bracket: u8) -> Result<(Range<u64>, u64), ParseError> {
        if bracket == b'[' {
            return Ok((start..start, start));
        }
        let end = self.pass_value(start)?;
        let colon = self.pass_blanks(end)?;
        if self.cursor.at(colon)? != Some(b':') {
            return ParseError::at(colon, "a colon is missing");
        }
        Ok((start..end, self.pass_blanks(colon + 1)?))
    }

    fn pass_string(&mut self, mut at: u64) -> Result<u64, ParseError> {
        loop {
            match self.cursor.find(at, b"\"\\")? {
                Some((found, b'"')) => return Ok(found + 1),
                Some((found, _)) => at = found + 2,
                None => return ParseError::at(at, "a string never closes"),
            }
        }
    }

    fn pass_value(&mut self, mut at: u64) -> Result<u64, ParseError> {
        let mut depth = 0;
        loop {
            match self.cursor.at(at)? {
                Some(b'"') => at = self.pass_string(at + 1)?,
                Some(b'[' | b'{') if depth == DEEPEST => {
                    self.reach = at;
                    return Err(ParseError::TooDeep);
                }
                Some(b'[' | b'{') => (at, depth) = (at + 1, depth + 1),
                Some(b']' | b'}') if depth > 0 => (at, depth) = (at + 1, depth - 1),
                Some(_) => {
                    let ends = |byte: u8| b",]}".contains(&byte) || byte.is_ascii_whitespace();
                    return Ok(self.cursor.until(at + 1, ends)?);
                }
                None => return ParseError::at(at, "it ends early"),
            }
            if depth == 0 {
                return Ok(at);
            }
            at = self.cursor.until(at, |byte| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}'))?;
        }
    }

    /// The best array in the value `at`. It does not recurse, since a thread's stack may be small.
    fn best_array(
        &mut self,
        mut at: u64,
        chooser: &mut Chooser,
    ) -> Result<Option<Group>, ParseError> {
        let (mut open, mut key) = (Vec::<Open>::new(), 0..0);
        loop {
            if let Some(bracket @ (b'[' | b'{')) = self.cursor.at(at)? {
                let (key, name) = match open.last() {
                    Some(outer) if key.is_empty() => (outer.group.name.clone(), outer.name.clone()),
                    _ if key.is_empty() => (0..0, Vec::new()),
                    _ => {
                        let Range { start, end } = key.start + 1..key.end - 1;
                        (start..end, self.cursor.bytes(start..end.min(start + LONGEST_KEY))?)
                    }
                };
                at += 1;
                let group = Group { name: key, span: at..at, count: 0 };
                open.push(Open { bracket, name, group, inside: None });
            } else {
                at = self.pass_value(at)?;
            }
            loop {
                let Some(last) = open.last_mut() else { return Ok(None) };
                if let Some(item) = self.next_item(at)? {
                    last.group.count += 1;
                    (key, at) = self.member(item, last.bracket)?;
                    break;
                }
                let (mut best, group) = (last.inside.take(), &mut last.group);
                group.span.end = at;
                if last.bracket == b'[' {
                    best = chooser.weigh(&last.name, group.clone(), best);
                }
                open.pop();
                let Some(outer) = open.last_mut() else { return Ok(best) };
                outer.inside = larger(outer.inside.take(), best);
                at = self.pass_blanks(at)? + 1;
            }
        }
    }
}

/// An array or an object whose end is still to come.
struct Open {
    bracket: u8,
    /// The nearest key above it.
    name: Vec<u8>,
    group: Group,
    /// The best array in its items so far.
    inside: Option<Group>,
}
