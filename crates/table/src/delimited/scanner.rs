//! Where one record ends. Nothing is kept of its contents, so a record may have any size.

use std::io;

use crate::cursor::{Cursor, Encoding, Source};

pub(crate) const QUOTE: u8 = b'"';
const LONGEST_PADDING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub encoding: Encoding,
    pub delimiter: u8,
    pub escape: Option<u8>,
    pub quotes: bool,
    pub padded_quotes: bool,
    pub reopens_quotes: bool,
    /// Whether a CR ends a line with no LF after it.
    pub lone_cr: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    /// The offset after its line end.
    pub end: u64,
    pub line_breaks: u64,
    pub is_blank: bool,
    /// It is not blank, but none of its cells is filled.
    pub is_hollow: bool,
    /// How far the scanner had to look.
    pub reach: u64,
    /// It ends at a line end only because a quote did not close.
    pub is_unclosed: bool,
    /// A quote stands in the middle of a field.
    pub has_stray_quote: bool,
    /// It ends inside a quote, for a loader that skips the spaces at a field's start.
    pub ends_in_padded_quote: bool,
    /// Inside quotes, a quote follows a backslash.
    pub has_backslash: bool,
}

pub(crate) struct Scanner<'a, S> {
    cursor: Cursor<'a, S>,
    dialect: Dialect,
    marks: Vec<u8>,
}

impl<'a, S: Source> Scanner<'a, S> {
    pub fn new(source: &'a S, dialect: Dialect) -> Self {
        let optional = [dialect.quotes.then_some(QUOTE), dialect.lone_cr.then_some(b'\r')];
        let marks = optional.into_iter().chain([Some(b'\n'), dialect.escape]).flatten().collect();
        Self { cursor: Cursor::new(source, dialect.encoding), dialect, marks }
    }

    /// The record or blank line that begins at `start`.
    pub fn record(&mut self, start: u64) -> io::Result<Option<Record>> {
        if start >= self.cursor.size {
            return Ok(None);
        }
        let mut record = Record::default();
        if let Some(end) = self.line_end_at(start)? {
            return Ok(Some(Record { end, line_breaks: 1, is_blank: true, ..record }));
        }
        let hollow_end = self.hollow_line_end(start)?;
        let (mut at, mut after_escaped, mut after_padded) = (start, None, None);
        record.end = loop {
            let Some((found, mark)) = self.cursor.find(at, &self.marks)? else {
                break self.cursor.size;
            };
            at = found + self.cursor.width;
            if mark == QUOTE {
                if after_escaped != Some(found) && self.starts_field(start, found)? {
                    at = self.pass_quoted(at, &mut record)?;
                    if record.is_unclosed {
                        break at;
                    }
                } else {
                    record.has_stray_quote = true;
                    if std::mem::take(&mut record.ends_in_padded_quote) {
                        after_padded = Some(at);
                    } else {
                        let is_doubled = after_padded == Some(found);
                        record.ends_in_padded_quote =
                            is_doubled || self.follows_padding(start, found)?;
                    }
                }
            } else if Some(mark) == self.dialect.escape {
                at = self.pass_escaped(at, &mut record)?;
                after_escaped = Some(at);
            } else {
                record.line_breaks += 1;
                break self.line_end_at(found)?.unwrap_or(at);
            }
        };
        record.reach = record.reach.max(record.end);
        record.is_hollow = hollow_end == Some(record.end) && !record.is_unclosed;
        Ok(Some(record))
    }

    /// Where the line from `at` ends, if it holds nothing but spaces, delimiters and quotes.
    fn hollow_line_end(&mut self, mut at: u64) -> io::Result<Option<u64>> {
        let filler = [b' ', b'\t', QUOTE, self.dialect.delimiter];
        while self.cursor.at(at)?.is_some_and(|unit| filler.contains(&unit)) {
            at += self.cursor.width;
        }
        if at == self.cursor.size { Ok(Some(at)) } else { self.line_end_at(at) }
    }

    /// The offset after the line end at `at`, if one is there.
    #[inline]
    pub fn line_end_at(&mut self, mut at: u64) -> io::Result<Option<u64>> {
        // Text mode on Windows turns CRLF into CR CR LF, which is still one line end.
        let mut returns = 0;
        loop {
            match self.cursor.at(at)? {
                Some(b'\n') => return Ok(Some(at + self.cursor.width)),
                Some(b'\r') if returns == 0 || !self.dialect.lone_cr => returns += 1,
                _ if returns > 0 && (self.dialect.lone_cr || at == self.cursor.size) => {
                    return Ok(Some(at));
                }
                _ => return Ok(None),
            }
            at += self.cursor.width;
        }
    }

    /// Whether a quote at `at` would open a field, on a line that begins at `start`.
    fn starts_field(&mut self, start: u64, at: u64) -> io::Result<bool> {
        Ok(at == start
            || self.follows_delimiter(at)?
            || self.dialect.padded_quotes && self.follows_padding(start, at)?)
    }

    /// Whether the quote at `at` may open a field, and the next one looks like the end of that.
    fn reopens(&mut self, start: u64, at: u64, record: &mut Record) -> io::Result<bool> {
        if !self.dialect.reopens_quotes || !self.starts_field(start, at)? {
            return Ok(false);
        }
        let Some((next, _)) = self.cursor.find(at + self.cursor.width, &[QUOTE])? else {
            record.reach = self.cursor.size;
            return Ok(false);
        };
        record.reach = next;
        match self.line_end_at(next - self.cursor.width)? {
            Some(_) => self.ends_field(next + self.cursor.width),
            None => Ok(!self.starts_field(start, next)?),
        }
    }

    fn follows_delimiter(&mut self, at: u64) -> io::Result<bool> {
        Ok(self.cursor.at(at - self.cursor.width)? == Some(self.dialect.delimiter))
    }

    /// Whether only spaces lie between `at` and the start of its field.
    fn follows_padding(&mut self, start: u64, mut at: u64) -> io::Result<bool> {
        for _ in 0..LONGEST_PADDING {
            at -= self.cursor.width;
            if !matches!(self.cursor.at(at)?, Some(b' ' | b'\t')) {
                break;
            } else if at == start || self.follows_delimiter(at)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn ends_field(&mut self, at: u64) -> io::Result<bool> {
        Ok(at == self.cursor.size
            || self.cursor.at(at)? == Some(self.dialect.delimiter)
            || self.line_end_at(at)?.is_some())
    }

    fn pass_escaped(&mut self, at: u64, record: &mut Record) -> io::Result<u64> {
        let after = (at + self.cursor.width).min(self.cursor.size);
        let is_break = match self.cursor.at(at)? {
            Some(b'\r') => self.dialect.lone_cr && self.cursor.at(after)? != Some(b'\n'),
            escaped => escaped == Some(b'\n'),
        };
        record.line_breaks += u64::from(is_break);
        Ok(after)
    }

    /// Goes from after an opening quote to after its closing one, or else to the end of its line.
    ///
    /// Going back keeps the scan linear: all the quotes that were passed are doubled or escaped,
    /// so none of them opens a second long field.
    fn pass_quoted(&mut self, mut at: u64, record: &mut Record) -> io::Result<u64> {
        let width = self.cursor.width;
        let (mut first_line, mut line_start, mut is_closed) = (None, at, false);
        while !is_closed && let Some((found, mark)) = self.cursor.find(at, &self.marks)? {
            at = found + width;
            if mark == QUOTE {
                record.has_backslash |= self.cursor.at(found - width)? == Some(b'\\');
                is_closed = self.cursor.at(at)? != Some(QUOTE);
                at += if is_closed { 0 } else { width };
            } else if Some(mark) == self.dialect.escape {
                at = self.pass_escaped(at, record)?;
            } else {
                at = self.line_end_at(found)?.unwrap_or(at);
                record.line_breaks += 1;
                first_line.get_or_insert((at, record.line_breaks));
                line_start = at;
            }
        }
        if is_closed
            && self.ends_field(at)?
            && !(first_line.is_some() && self.reopens(line_start, at - width, record)?)
        {
            return Ok(at);
        }
        record.has_stray_quote = true;
        if is_closed && first_line.is_none() {
            return Ok(at);
        }
        record.is_unclosed = true;
        record.reach = record.reach.max(if is_closed { at } else { self.cursor.size });
        (at, record.line_breaks) = first_line.unwrap_or((self.cursor.size, record.line_breaks));
        Ok(at)
    }
}
