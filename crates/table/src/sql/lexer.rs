//! The tokens of SQL, as far as they decide where a statement or a tuple ends.

use std::io;

use crate::Encoding;
use crate::cursor::Cursor;
use crate::index::Text;
use crate::records::ParseError;

/// No keyword, table name or dollar tag that we compare is longer.
const LONGEST_WORD: u64 = 130;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Comments nest.
    Postgres,
    /// A backslash escapes in every string, and `#` starts a comment.
    Mysql,
    /// A name may stand in square brackets.
    Sqlite,
    /// It may here too. A line of `GO` ends a batch, and a statement needs no semicolon.
    SqlServer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A string, or a name in quotes.
    Quoted,
    Mark(u8),
    /// A line that holds only `GO`.
    Go,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Where the blank space before it starts, after any comment.
    pub lead: u64,
    pub start: u64,
    pub end: u64,
}

pub struct Lexer<'a> {
    pub cursor: Cursor<'a, Text>,
    pub at: u64,
    pub dialect: Dialect,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a Text, at: u64, dialect: Dialect) -> Self {
        Self { cursor: Cursor::new(text, Encoding::Bytes), at, dialect }
    }

    fn is_mysql(&self) -> bool {
        self.dialect == Dialect::Mysql
    }

    /// A word in upper case, or a name without its quotes.
    pub fn word(&mut self, token: Token) -> io::Result<Vec<u8>> {
        let quote = u64::from(token.kind == Kind::Quoted);
        let end = (token.end - quote).min(token.start + LONGEST_WORD);
        let mut word = self.cursor.bytes(token.start + quote..end)?;
        word.make_ascii_uppercase();
        Ok(word)
    }

    /// The same, but nothing for a token that cannot be a keyword.
    pub fn keyword(&mut self, token: Token) -> io::Result<Vec<u8>> {
        if token.kind == Kind::Word { self.word(token) } else { Ok(Vec::new()) }
    }

    /// Goes to the start of the next line, and gives the start of the one that it passed.
    pub fn pass_line(&mut self) -> io::Result<Vec<u8>> {
        let start = self.at;
        let line = self.cursor.bytes(start..start + 16)?;
        self.at = self.cursor.find(start, b"\n")?.map_or(self.cursor.size, |(end, _)| end + 1);
        Ok(line[..line.len().min((self.at - start) as usize)].trim_ascii_end().to_vec())
    }

    pub fn next(&mut self) -> Result<Token, ParseError> {
        loop {
            let (lead, start) = (self.at, self.pass_blanks()?);
            let kind = match (self.cursor.at(start)?, self.cursor.at(start + 1)?) {
                (None, _) => Kind::End,
                (Some(b'-'), Some(b'-')) if self.is_comment(start)? => {
                    self.pass_line()?;
                    continue;
                }
                (Some(b'#'), _) if self.is_mysql() => {
                    self.pass_line()?;
                    continue;
                }
                (Some(b'/'), Some(b'*')) => {
                    self.pass_comment()?;
                    continue;
                }
                (Some(b'['), _) if matches!(self.dialect, Dialect::Sqlite | Dialect::SqlServer) => {
                    self.pass(start + 1, b"]", "a bracket never closes")?;
                    Kind::Quoted
                }
                (Some(quote @ (b'\'' | b'"' | b'`')), _) => {
                    self.pass_quoted(quote, self.is_mysql() && quote != b'`')?
                }
                (Some(b'E' | b'e'), Some(b'\'')) => {
                    self.at += 1;
                    self.pass_quoted(b'\'', true)?
                }
                (Some(b'$'), _) if !self.is_mysql() => self.pass_dollars()?,
                (Some(byte), _) if is_in_word(byte) => {
                    self.at = self.cursor.until(start, |byte| !is_in_word(byte))?;
                    if self.is_go(start)? {
                        self.pass_line().map(|_| Kind::Go)?
                    } else {
                        Kind::Word
                    }
                }
                (Some(byte), _) => {
                    self.at += 1;
                    Kind::Mark(byte)
                }
            };
            return Ok(Token { kind, lead, start, end: self.at });
        }
    }

    /// MySQL runs what stands between `/*!40101` and `*/`, so those two count as blank space.
    fn pass_blanks(&mut self) -> io::Result<u64> {
        loop {
            let at = self.cursor.until(self.at, |it| !it.is_ascii_whitespace())?;
            self.at = at;
            if !self.is_mysql() || !matches!(self.cursor.at(at)?, Some(b'/' | b'*')) {
                return Ok(at);
            }
            self.at = match &self.cursor.bytes(at..at + 10)?[..] {
                // No server has this version.
                b"/*M!999999" | [b'*', b'/', b'*', ..] => return Ok(at),
                [b'*', b'/', ..] => at + 2,
                [b'/', b'*', b'!', ..] => self.cursor.until(at + 3, |it| !it.is_ascii_digit())?,
                [b'/', b'*', b'M', b'!', ..] => {
                    self.cursor.until(at + 4, |it| !it.is_ascii_digit())?
                }
                _ => return Ok(at),
            };
        }
    }

    /// Whether the word from `start` that was just passed is `GO`, alone on its line or with a count.
    fn is_go(&mut self, start: u64) -> io::Result<bool> {
        if self.dialect != Dialect::SqlServer || self.at != start + 2 {
            return Ok(false);
        }
        let rest = self.cursor.until(self.at, |it| !b" \t0123456789".contains(&it))?;
        let around = self.cursor.bytes(start.saturating_sub(1)..self.at)?.to_ascii_uppercase();
        Ok(matches!(&around[..], b"\nGO" | b"GO")
            && self.cursor.at(rest)?.is_none_or(|it| b"\r\n".contains(&it)))
    }

    /// For MySQL, `5--3` is a sum.
    fn is_comment(&mut self, start: u64) -> io::Result<bool> {
        Ok(!self.is_mysql() || self.cursor.at(start + 2)?.is_none_or(|it| !is_in_word(it)))
    }

    /// Goes to after the next `end`.
    fn pass(&mut self, mut from: u64, end: &[u8], why: &str) -> Result<(), ParseError> {
        while let Some((found, _)) = self.cursor.find(from, &end[..1])? {
            if self.cursor.has(found, end)? {
                self.at = found + end.len() as u64;
                return Ok(());
            }
            from = found + 1;
        }
        ParseError::at(self.at, why)
    }

    fn pass_comment(&mut self) -> Result<(), ParseError> {
        let (mut from, mut depth) = (self.at + 2, 1_u64);
        while depth > 0 {
            let Some((found, mark)) = self.cursor.find(from, b"*/")? else {
                return ParseError::at(self.at, "a comment never closes");
            };
            (from, depth) = match (mark, self.cursor.at(found + 1)?) {
                (b'*', Some(b'/')) => (found + 2, depth - 1),
                (b'/', Some(b'*'))
                    if matches!(self.dialect, Dialect::Postgres | Dialect::SqlServer) =>
                {
                    (found + 2, depth + 1)
                }
                _ => (found + 1, depth),
            };
        }
        self.at = from;
        Ok(())
    }

    /// Passes the blank space before the next word of this line.
    pub fn pass_spaces(&mut self) -> io::Result<()> {
        self.at = self.cursor.until(self.at, |byte| !b" \t".contains(&byte))?;
        Ok(())
    }

    fn pass_quoted(&mut self, quote: u8, has_escapes: bool) -> Result<Kind, ParseError> {
        let (marks, mut from) = ([quote, if has_escapes { b'\\' } else { quote }], self.at + 1);
        while let Some((found, mark)) = self.cursor.find(from, &marks)? {
            match self.cursor.at(found + 1)? {
                next if mark != quote || next == Some(quote) => from = found + 2,
                // As in `'O'Brien'`, after which strings and code have changed places.
                Some(next) if quote == b'\'' && next.is_ascii_alphanumeric() => {
                    return ParseError::at(found, "a string ends in the middle of a word");
                }
                _ => {
                    self.at = found + 1;
                    return Ok(Kind::Quoted);
                }
            }
        }
        ParseError::at(self.at, "a quote never closes")
    }

    /// Passes `$tag$ … $tag$`, or only a `$` that starts no such string.
    fn pass_dollars(&mut self) -> Result<Kind, ParseError> {
        let end = self.cursor.until(self.at + 1, |byte| byte == b'$' || !is_in_word(byte))?;
        if self.cursor.at(end)? != Some(b'$') || end - self.at > LONGEST_WORD {
            self.at = end;
            return Ok(Kind::Word);
        }
        let tag = self.cursor.bytes(self.at..end + 1)?;
        self.pass(end + 1, &tag, "a quote never closes").map(|()| Kind::Quoted)
    }
}
