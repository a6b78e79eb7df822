//! JSON: a row is an element of an array. `serde_json` says whether a file is well-formed.

use std::io;
use std::ops::Range;

use firstbad_cli::text::inline;
use serde::de::IgnoredAny;

use crate::ascii::Ascii;
use crate::cells::{Cells, RowText};
use crate::cursor::Cursor;
use crate::groups::{Group, Survey, larger};
use crate::index::{Index, Record, Syntax, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, DEEPEST, Misread};
use crate::{Encoding, Source};

const LONGEST_KEY: u64 = 256;

pub(crate) fn read(text: Text, table: Option<&str>) -> Result<Outline, Misread> {
    let mut scanner = Scanner::new(&text);
    let top = scanner.pass_blanks(0)?;
    // This finds too deep a nest at once, where the parser would remember all of it.
    let end = match scanner.pass_value(top) {
        Err(Misread::TooDeep) => scanner.reach,
        Err(Misread::Io(error)) => return Err(error.into()),
        _ => text.size(),
    };
    match serde_json::from_reader(text.reader(0..end)) {
        Ok(IgnoredAny) => {}
        Err(error) if error.is_eof() && end < text.size() => return Err(Misread::TooDeep),
        Err(error) if error.is_io() => return Err(Misread::Io(error.into())),
        Err(error) => return Err(malformed(&text, &error)?),
    }
    let mut about = About { rows_are: ": the elements of its array".into(), ..About::default() };
    let mut first = top + 1;
    if table.is_some() || scanner.cursor.at(top)? != Some(b'[') {
        let mut survey = Survey::new(&text, table);
        let (_, best) = scanner.survey(top, (0..0, &[]), &mut survey)?;
        let (array, name, others) = survey.conclude(best)?;
        about.rows_are = format!(": the elements of the array \"{}\"", inline(&name));
        (first, about.other_tables) = (array.span.start, others);
    }
    let index = Index::new(text, Array { first })?;
    let mut outline = Outline::new(index, about);
    outline.split = cells;
    Ok(outline)
}

fn malformed(text: &Text, error: &serde_json::Error) -> io::Result<Misread> {
    let (mut cursor, mut at) = (Cursor::new(text, Encoding::Bytes), 0);
    for _ in 1..error.line() {
        at = cursor.find(at, b"\n")?.map_or(at, |(end, _)| end + 1);
    }
    let words = error.to_string();
    let why = words.rsplit_once(" at line ").map_or(&*words, |it| it.0);
    Ok(Misread::Malformed(at + (error.column() as u64).saturating_sub(1), why.to_owned()))
}

struct Array {
    /// The unit after its bracket.
    first: u64,
}

impl Syntax for Array {
    fn walk<'a>(&'a self, text: &'a Text, mut last: Option<Record>) -> Walk<'a> {
        let mut scanner = Scanner::new(text);
        Box::new(move || {
            let lead = last.map_or(self.first, |last| last.end);
            let Some(start) = scanner.next_item(lead)? else { return Ok(None) };
            let record = Record::alone(lead, start..scanner.pass_value(start)?);
            last = Some(Record { opens: last.is_none(), ..record });
            Ok(last)
        })
    }
}

/// The members of the object, or the elements of the array, in these `bytes`.
pub(crate) fn cells(
    source: &impl Source,
    encoding: Encoding,
    bytes: Range<u64>,
) -> io::Result<Option<Cells>> {
    let Some(row) = RowText::read(source, encoding, bytes)? else { return Ok(None) };
    let split = || -> Result<_, Misread> {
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
    fn next_item(&mut self, at: u64) -> Result<Option<u64>, Misread> {
        let at = self.pass_blanks(at)?;
        match self.cursor.at(at)? {
            Some(b',') => Ok(Some(self.pass_blanks(at + 1)?)),
            Some(b']' | b'}') => Ok(None),
            Some(_) => Ok(Some(at)),
            None => Misread::at(at, "it ends early"),
        }
    }

    /// An item's key, which in an array is empty, and where its value starts.
    fn member(&mut self, start: u64, bracket: u8) -> Result<(Range<u64>, u64), Misread> {
        if bracket == b'[' {
            return Ok((start..start, start));
        }
        let end = self.pass_value(start)?;
        let colon = self.pass_blanks(end)?;
        if self.cursor.at(colon)? != Some(b':') {
            return Misread::at(colon, "a colon is missing");
        }
        Ok((start..end, self.pass_blanks(colon + 1)?))
    }

    fn pass_string(&mut self, mut at: u64) -> Result<u64, Misread> {
        loop {
            match self.cursor.find(at, b"\"\\")? {
                Some((found, b'"')) => return Ok(found + 1),
                Some((found, _)) => at = found + 2,
                None => return Misread::at(at, "a string never closes"),
            }
        }
    }

    fn pass_value(&mut self, mut at: u64) -> Result<u64, Misread> {
        let mut depth = 0;
        loop {
            match self.cursor.at(at)? {
                Some(b'"') => at = self.pass_string(at + 1)?,
                Some(b'[' | b'{') if depth == DEEPEST => {
                    self.reach = at;
                    return Err(Misread::TooDeep);
                }
                Some(b'[' | b'{') => (at, depth) = (at + 1, depth + 1),
                Some(b']' | b'}') if depth > 0 => (at, depth) = (at + 1, depth - 1),
                Some(_) => {
                    let ends = |byte: u8| b",]}".contains(&byte) || byte.is_ascii_whitespace();
                    return Ok(self.cursor.until(at + 1, ends)?);
                }
                None => return Misread::at(at, "it ends early"),
            }
            if depth == 0 {
                return Ok(at);
            }
            at = self.cursor.until(at, |byte| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}'))?;
        }
    }

    /// The end of the value `at`, and the best array in it. `key` is the nearest above it.
    fn survey(
        &mut self,
        start: u64,
        key: (Range<u64>, &[u8]),
        survey: &mut Survey,
    ) -> Result<(u64, Option<Group>), Misread> {
        let Some(bracket @ (b'[' | b'{')) = self.cursor.at(start)? else {
            return Ok((self.pass_value(start)?, None));
        };
        let (mut at, mut count, mut best) = (start + 1, 0, None);
        while let Some(item) = self.next_item(at)? {
            let (own, value) = self.member(item, bracket)?;
            let inside;
            (at, inside) = if own.is_empty() || !matches!(self.cursor.at(value)?, Some(b'[' | b'{'))
            {
                self.survey(value, key.clone(), survey)?
            } else {
                let own = own.start + 1..own.end - 1;
                let name = self.cursor.bytes(own.start..own.end.min(own.start + LONGEST_KEY))?;
                self.survey(value, (own, &name), survey)?
            };
            (count, best) = (count + 1, larger(best, inside));
        }
        if bracket == b'[' {
            best = survey.weigh(key.1, Group { name: key.0, span: start + 1..at, count }, best);
        }
        Ok((self.pass_blanks(at)? + 1, best))
    }
}
