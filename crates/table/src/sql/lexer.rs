//! The tokens of SQL, as far as they decide where a statement or a tuple ends.

use std::io;

use crate::Encoding;
use crate::cursor::Cursor;
use crate::index::Text;
use crate::records::Misread;

/// No keyword, table name or dollar tag that we compare is longer.
const LONGEST_WORD: u64 = 130;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Word,
    /// A string, or a name in quotes.
    Quoted,
    Mark(u8),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub sort: Sort,
    /// Where the blank space before it starts, after any comment.
    pub lead: u64,
    pub start: u64,
    pub end: u64,
}

pub struct Lexer<'a> {
    pub cursor: Cursor<'a, Text>,
    pub at: u64,
    /// A backslash escapes in every string, and `#` starts a comment.
    is_mysql: bool,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a Text, at: u64, is_mysql: bool) -> Self {
        Self { cursor: Cursor::new(text, Encoding::Bytes), at, is_mysql }
    }

    /// A word in upper case, or a name without its quotes.
    pub fn word(&mut self, token: Token) -> io::Result<Vec<u8>> {
        let quote = u64::from(token.sort == Sort::Quoted);
        let end = (token.end - quote).min(token.start + LONGEST_WORD);
        let mut word = self.cursor.bytes(token.start + quote..end)?;
        word.make_ascii_uppercase();
        Ok(word)
    }

    /// The same, but nothing for a token that cannot be a keyword.
    pub fn keyword(&mut self, token: Token) -> io::Result<Vec<u8>> {
        if token.sort == Sort::Word { self.word(token) } else { Ok(Vec::new()) }
    }

    /// Goes to the start of the next line, and gives the start of the one that it passed.
    pub fn pass_line(&mut self) -> io::Result<Vec<u8>> {
        let start = self.at;
        let line = self.cursor.bytes(start..start + 16)?;
        self.at = self.cursor.find(start, b"\n")?.map_or(self.cursor.size, |(end, _)| end + 1);
        Ok(line[..line.len().min((self.at - start) as usize)].trim_ascii_end().to_vec())
    }

    pub fn next(&mut self) -> Result<Token, Misread> {
        loop {
            let (lead, start) =
                (self.at, self.cursor.until(self.at, |it| !it.is_ascii_whitespace())?);
            self.at = start;
            let sort = match (self.cursor.at(start)?, self.cursor.at(start + 1)?) {
                (None, _) => Sort::End,
                (Some(b'-'), Some(b'-')) if self.is_comment(start)? => {
                    self.pass_line()?;
                    continue;
                }
                (Some(b'#'), _) if self.is_mysql => {
                    self.pass_line()?;
                    continue;
                }
                (Some(b'/'), Some(b'*')) => {
                    self.pass(start + 2, b"*/", "a comment never closes")?;
                    continue;
                }
                (Some(quote @ (b'\'' | b'"' | b'`')), _) => {
                    self.pass_quoted(quote, self.is_mysql && quote != b'`')?
                }
                (Some(b'E' | b'e'), Some(b'\'')) => {
                    self.at += 1;
                    self.pass_quoted(b'\'', true)?
                }
                (Some(b'$'), _) if !self.is_mysql => self.pass_dollars()?,
                (Some(byte), _) if is_in_word(byte) => {
                    self.at = self.cursor.until(start, |byte| !is_in_word(byte))?;
                    Sort::Word
                }
                (Some(byte), _) => {
                    self.at += 1;
                    Sort::Mark(byte)
                }
            };
            return Ok(Token { sort, lead, start, end: self.at });
        }
    }

    /// For MySQL, `5--3` is a sum.
    fn is_comment(&mut self, start: u64) -> io::Result<bool> {
        Ok(!self.is_mysql || self.cursor.at(start + 2)?.is_none_or(|it| !is_in_word(it)))
    }

    /// Goes to after the next `end`.
    fn pass(&mut self, mut from: u64, end: &[u8], why: &str) -> Result<(), Misread> {
        while let Some((found, _)) = self.cursor.find(from, &end[..1])? {
            if self.cursor.bytes(found..found + end.len() as u64)? == end {
                self.at = found + end.len() as u64;
                return Ok(());
            }
            from = found + 1;
        }
        Misread::at(self.at, why)
    }

    fn pass_quoted(&mut self, quote: u8, has_escapes: bool) -> Result<Sort, Misread> {
        let (marks, mut from) = ([quote, if has_escapes { b'\\' } else { quote }], self.at + 1);
        while let Some((found, mark)) = self.cursor.find(from, &marks)? {
            match self.cursor.at(found + 1)? {
                next if mark != quote || next == Some(quote) => from = found + 2,
                // As in `'O'Brien'`, after which strings and code have changed places.
                Some(next) if quote == b'\'' && next.is_ascii_alphanumeric() => {
                    return Misread::at(found, "a string ends in the middle of a word");
                }
                _ => {
                    self.at = found + 1;
                    return Ok(Sort::Quoted);
                }
            }
        }
        Misread::at(self.at, "a quote never closes")
    }

    /// Passes `$tag$ … $tag$`, or only a `$` that starts no such string.
    fn pass_dollars(&mut self) -> Result<Sort, Misread> {
        let end = self.cursor.until(self.at + 1, |byte| byte == b'$' || !is_in_word(byte))?;
        if self.cursor.at(end)? != Some(b'$') || end - self.at > LONGEST_WORD {
            self.at = end;
            return Ok(Sort::Word);
        }
        let tag = self.cursor.bytes(self.at..end + 1)?;
        self.pass(end + 1, &tag, "a quote never closes").map(|()| Sort::Quoted)
    }
}
