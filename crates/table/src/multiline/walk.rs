//! Finds records of several lines, by the patterns of their first and last ones.

use std::io;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use firstbad_verdict::text::inline;
use regex::bytes::Regex;

use crate::Encoding;
use crate::cursor::Cursor;
use crate::data::Data;
use crate::index::{Index, Record, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, ParseError, Sort};

/// Of a longer line, our patterns see the start and the end, and the user's sees so much.
const CLIP: u64 = 160;
const LONGEST_LINE: u64 = 64 << 10;
/// A pattern sees a line and the two after it.
const AHEAD: usize = 3;

/// Without a space, such as `#cloud-config`, it may be meant for the loader.
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m-u)^( *[#%] .*\n?)").expect("it is ours"));

/// Each is tried at the start of a line.
#[derive(Clone)]
pub struct Patterns {
    pub first: Regex,
    /// `first` is the user's. It sees one line, as that is in the file.
    pub is_typed: bool,
    /// No other record starts until one has had such a line.
    pub needs: Option<Regex>,
    /// Tried on the line before: the record ends here. Any text that follows is one too.
    pub last: Option<Regex>,
    /// It ends a record, and all up to the next one is in every fragment.
    pub outside: Option<Regex>,
    /// The first record needs no `first` line.
    pub starts_at_top: bool,
    /// A comment, which goes with the record below it.
    pub remark: Option<Regex>,
    /// Where the lines start on which `first` is wrong, ascending.
    pub exceptions: Vec<u64>,
}

impl Patterns {
    pub fn new(first: Regex) -> Self {
        let (is_typed, needs, last, outside, starts_at_top, remark, exceptions) =
            Default::default();
        Self { first, is_typed, needs, last, outside, starts_at_top, remark, exceptions }
    }
}

/// Moves through the lines of a text.
pub struct Window<'a> {
    cursor: Cursor<'a, Text>,
    line_end: u8,
    end: u64,
    /// The last line, this one and those ahead, each with an LF.
    bytes: Vec<u8>,
    /// For each: where it starts, where its text ends, and its length among those bytes.
    lines: [(u64, u64, usize); AHEAD + 1],
    next: u64,
}

impl<'a> Window<'a> {
    pub fn new(text: &'a Text, Range { start, end }: Range<u64>) -> io::Result<Self> {
        let mut cursor = Cursor::new(text, Encoding::Bytes);
        let first = cursor.find(start, b"\r\n")?;
        let is_cr = first.map_or(Ok(false), |(at, mark)| {
            cursor.at(at + 1).map(|next| mark == b'\r' && !matches!(next, Some(b'\n' | b'\r')))
        })?;
        let (line_end, lines) = (if is_cr { b'\r' } else { b'\n' }, [(start, start, 0); AHEAD + 1]);
        let mut window = Self { cursor, line_end, end, bytes: Vec::new(), lines, next: start };
        (0..AHEAD).try_for_each(|_| window.advance())?;
        Ok(window)
    }

    pub fn advance(&mut self) -> io::Result<()> {
        self.bytes.drain(..self.lines[0].2);
        self.lines.rotate_left(1);
        let (start, known) = (self.next, self.bytes.len());
        let mut end = start;
        if start < self.end {
            end = self.cursor.find(start, &[self.line_end])?.map_or(self.end, |it| it.0);
            self.next = self.end.min(end + 1);
            while end > start && self.cursor.at(end - 1)? == Some(b'\r') {
                end -= 1;
            }
            let middle = end.min(start + CLIP);
            self.bytes.extend(self.cursor.bytes(start..middle)?);
            self.bytes.extend(self.cursor.bytes(middle.max(end.saturating_sub(CLIP))..end)?);
            self.bytes.push(b'\n');
        }
        self.lines[AHEAD] = (start, end, self.bytes.len() - known);
        Ok(())
    }

    /// The present line's units, without its line end.
    pub fn units(&self) -> Range<u64> {
        self.lines[1].0..self.lines[1].1
    }

    /// The present line. There is none at the end.
    pub fn line(&self) -> Option<&[u8]> {
        self.ahead()[..self.lines[1].2].split_last().map(|it| it.1)
    }

    fn ahead(&self) -> &[u8] {
        &self.bytes[self.lines[0].2..]
    }

    fn has(&self, pattern: Option<&Regex>) -> bool {
        pattern.is_some_and(|it| it.is_match(self.ahead()))
    }
}

struct Walker<'a> {
    text: &'a Text,
    file: Cursor<'a, Data>,
    patterns: Arc<Patterns>,
    window: Window<'a>,
    is_outside: bool,
    /// Where the comments above the next record start. Those above the first may be the file's.
    remarks: Option<u64>,
}

impl Walker<'_> {
    fn is_first(&mut self) -> io::Result<bool> {
        if !self.patterns.is_typed {
            let is_exception = self.patterns.exceptions.binary_search(&self.window.units().start);
            return Ok(self.window.has(Some(&self.patterns.first)) != is_exception.is_ok());
        }
        let Range { start, end } = self.window.units();
        let line = self.file.bytes(self.text.bytes(start..end.min(start + LONGEST_LINE)))?;
        Ok(self.patterns.first.is_match(self.text.encoding.decode(&line).as_bytes()))
    }

    fn record(&mut self) -> io::Result<Option<Record>> {
        let patterns = Arc::clone(&self.patterns);
        let Patterns { needs, last, outside, remark, .. } = &*patterns;
        loop {
            let Some(line) = self.window.line().map(<[u8]>::trim_ascii) else { return Ok(None) };
            let is_stray =
                !self.is_outside && patterns.starts_at_top && !matches!(line, [] | [b'#', ..]);
            if self.window.has(outside.as_ref()) {
                (self.is_outside, self.remarks) = (true, None);
            } else if self.is_first()? || is_stray {
                break;
            }
            self.window.advance()?;
        }
        let mut record = Record::alone(
            self.remarks.take().unwrap_or(self.window.units().start),
            self.window.units(),
        );
        let (mut may_end, mut is_over) = (needs.is_none(), false);
        loop {
            may_end |= self.window.has(needs.as_ref());
            self.window.advance()?;
            let Some(is_blank) = self.window.line().map(|it| it.trim_ascii().is_empty()) else {
                break;
            };
            let ends = is_over && !is_blank || self.window.has(outside.as_ref());
            if ends || may_end && self.is_first()? {
                break;
            }
            if self.window.has(remark.as_ref()) {
                self.remarks.get_or_insert(self.window.units().start);
            } else if !is_blank {
                (record.end, self.remarks) = (self.window.units().end, None);
            }
            is_over |= last.as_ref().is_some_and(|it| it.is_match(&self.window.bytes));
        }
        self.is_outside = false;
        Ok(Some(Record { close: self.remarks.unwrap_or(self.window.units().start), ..record }))
    }
}

/// The records in `units` that follow the `last` one.
fn walk(text: &Text, patterns: Arc<Patterns>, units: Range<u64>, last: Option<Record>) -> Walk<'_> {
    let is_outside = last.is_none() && !patterns.starts_at_top;
    let window = Window::new(text, last.map_or(units.start, |it| it.close)..units.end);
    let file = Cursor::new(&text.source, text.encoding);
    let remarks = last.map(|it| it.close);
    let mut walker =
        window.map(|window| Walker { text, file, patterns, window, is_outside, remarks });
    Box::new(move || match &mut walker {
        Ok(walker) => Ok(walker.record()?),
        Err(error) => Err(io::Error::new(error.kind(), error.to_string()).into()),
    })
}

/// One of ours. An empty one matches nothing.
pub fn pattern(source: &str) -> Option<Regex> {
    (!source.is_empty()).then(|| Regex::new(&format!("(?-u)^(?:{source})")).expect("it is ours"))
}

/// The table of the `records` in these `units`.
pub fn outline(
    text: Text,
    patterns: Patterns,
    units: Range<u64>,
    records: &str,
    margins: [usize; 2],
) -> Result<Outline, ParseError> {
    let (comment, patterns) = (patterns.remark.as_ref().map(|_| &COMMENT), Arc::new(patterns));
    let index =
        Index::new(text, move |text, last| walk(text, Arc::clone(&patterns), units.clone(), last));
    let rows_are = format!(": its {}", inline(records));
    let signature = Some(rows_are.clone());
    let about = About { rows_are, signature, sort: Sort::Inner, ..About::default() };
    Ok(Outline { comment, ..Outline::new(index?.within(margins)?, about) })
}
