//! Where the values of JSON start and end.

use std::io;
use std::ops::Range;

use crate::cursor::Cursor;
use crate::error::DEEPEST;
use crate::records::ParseError;
use crate::{Encoding, Source};

/// Finds where values end. It ends on any text, and is right on all that is well-formed.
pub struct Scanner<'a, S> {
    pub cursor: Cursor<'a, S>,
    /// Where the nest became too deep.
    pub reach: u64,
}

impl<'a, S: Source> Scanner<'a, S> {
    pub fn new(text: &'a S) -> Self {
        Self { cursor: Cursor::new(text, Encoding::Bytes), reach: 0 }
    }

    pub fn pass_blanks(&mut self, at: u64) -> io::Result<u64> {
        self.cursor.until(at, |byte| !byte.is_ascii_whitespace())
    }

    /// Where the next item starts, after a bracket or an item that ends `at`.
    pub fn next_item(&mut self, at: u64) -> Result<Option<u64>, ParseError> {
        let at = self.pass_blanks(at)?;
        match self.cursor.at(at)? {
            Some(b',') => Ok(Some(self.pass_blanks(at + 1)?)),
            Some(b']' | b'}') => Ok(None),
            Some(_) => Ok(Some(at)),
            None => ParseError::at(at, "it ends early"),
        }
    }

    /// An item's key, which in an array is empty, and where its value starts.
    pub fn member(&mut self, start: u64, is_keyed: bool) -> Result<(Range<u64>, u64), ParseError> {
        if !is_keyed {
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

    pub fn pass_value(&mut self, mut at: u64) -> Result<u64, ParseError> {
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
}
