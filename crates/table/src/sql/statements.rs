//! Finds the statements that hold data, and their records.

use super::lexer::{Dialect, Kind, Lexer, Token};
use crate::index::Record;
use crate::records::ParseError;

/// What follows a record, as its `state`.
const STATEMENT: u64 = 0;
const TUPLE: u64 = 1;
const COPY_LINE: u64 = 2;
const COPY_CSV_LINE: u64 = 3;

type Found = Result<Option<Record>, ParseError>;

pub struct Statements<'a> {
    pub lexer: Lexer<'a>,
    /// The one table whose tuples are rows, in upper case.
    pub wanted: Option<Vec<u8>>,
}

impl Statements<'_> {
    pub fn record_after(&mut self, last: Option<Record>) -> Found {
        let mut found = match last.map_or(STATEMENT, |last| last.state) {
            STATEMENT => None,
            TUPLE => {
                let lead = self.lexer.at;
                self.lexer.next()?;
                let first = self.lexer.next()?;
                Some(self.tuple(lead, first, false)?)
            }
            state => self.copy_line(state, false)?,
        };
        while found.is_none() {
            let first = self.lexer.next()?;
            found = match (first.kind, &self.lexer.keyword(first)?[..]) {
                (Kind::End, _) => return Ok(None),
                // A command of `psql` or of `sqlite3`.
                (Kind::Mark(b'\\' | b'.'), _) => self.lexer.pass_line().map(|_| None)?,
                (_, b"DELIMITER") => self.pass_routines().map(|()| None)?,
                (_, b"INSERT" | b"REPLACE") => self.insert(first)?,
                (_, b"COPY") => self.copy()?,
                (_, b"CREATE" | b"ALTER") => self.pass_definition().map(|()| None)?,
                _ => self.pass_statement(first).map(|()| None)?,
            };
        }
        Ok(found)
    }

    /// Goes on from `token` to after the statement's semicolon.
    fn pass_statement(&mut self, mut token: Token) -> Result<(), ParseError> {
        while !matches!(token.kind, Kind::End | Kind::Go | Kind::Mark(b';')) {
            token = self.next_outside()?;
            if self.starts_insert(token)? {
                self.lexer.at = token.lead;
                break;
            }
        }
        Ok(())
    }

    /// Whether it does so although no semicolon has ended the last statement.
    fn starts_insert(&mut self, token: Token) -> Result<bool, ParseError> {
        Ok(self.lexer.dialect == Dialect::SqlServer
            && self.lexer.cursor.at(token.start.saturating_sub(1))? == Some(b'\n')
            && self.lexer.keyword(token)? == b"INSERT")
    }

    /// The next token, where a pair of brackets with all that it holds is one.
    fn next_outside(&mut self) -> Result<Token, ParseError> {
        let token = self.lexer.next()?;
        if token.kind == Kind::Mark(b'(') {
            self.pass_brackets(token.start)?;
        }
        Ok(token)
    }

    /// Says whether there was a semicolon in them.
    fn pass_brackets(&mut self, start: u64) -> Result<bool, ParseError> {
        let (mut depth, mut has_semicolon) = (1_u64, false);
        while depth > 0 {
            match self.lexer.next()?.kind {
                Kind::Mark(b'(') => depth += 1,
                Kind::Mark(b')') => depth -= 1,
                Kind::Mark(b';') => has_semicolon = true,
                Kind::End => return ParseError::at(start, "a bracket never closes"),
                _ => {}
            }
        }
        Ok(has_semicolon)
    }

    /// The statements in the body of a trigger or a function insert nothing now.
    fn pass_definition(&mut self) -> Result<(), ParseError> {
        // The first word that names a sort of thing decides, since a column may be `function`.
        let (mut is_routine, mut is_in_body, mut starts_statement) = (None, false, false);
        loop {
            let token = self.next_outside()?;
            let word = self.lexer.keyword(token)?;
            match (token.kind, &word[..]) {
                (Kind::End | Kind::Go, _) => return Ok(()),
                // There a routine runs to the end of its batch.
                _ if is_routine == Some(true) && self.lexer.dialect == Dialect::SqlServer => {}
                (Kind::Mark(b';'), _) if !is_in_body => return Ok(()),
                _ if self.starts_insert(token)? => {
                    self.lexer.at = token.lead;
                    return Ok(());
                }
                (_, b"TRIGGER" | b"FUNCTION" | b"PROCEDURE" | b"PROC") => {
                    is_routine = is_routine.or(Some(true))
                }
                (_, b"TABLE" | b"VIEW" | b"INDEX") => is_routine = is_routine.or(Some(false)),
                (_, b"BEGIN") => is_in_body |= is_routine == Some(true),
                (_, b"END") if starts_statement => is_in_body = false,
                _ => {}
            }
            starts_statement = token.kind == Kind::Mark(b';') || word == b"ATOMIC";
        }
    }

    /// MySQL's triggers and procedures lie between two lines that change the delimiter.
    fn pass_routines(&mut self) -> Result<(), ParseError> {
        let lexer = &mut self.lexer;
        let mut follows_keyword = true;
        while lexer.at < lexer.cursor.size {
            lexer.pass_spaces()?;
            let word = lexer.cursor.bytes(lexer.at..lexer.at + 9)?;
            if !follows_keyword && word.eq_ignore_ascii_case(b"delimiter") {
                (lexer.at, follows_keyword) = (lexer.at + 9, true);
            } else if (lexer.pass_line()? == b";") & std::mem::take(&mut follows_keyword) {
                break;
            }
        }
        Ok(())
    }

    /// Reads a statement's head, up to one of `ends` or to its own end. Gives that last token, and
    /// says whether the table is the one that is wanted.
    fn head(&mut self, ends: &[&[u8]]) -> Result<(Token, bool), ParseError> {
        // The table's name so far, with its schema.
        let (mut table, mut is_named) = (Vec::new(), self.wanted.is_none());
        let (mut is_name, mut follows_dot) = (false, false);
        loop {
            let token = self.next_outside()?;
            let word = self.lexer.keyword(token)?;
            if matches!(token.kind, Kind::End | Kind::Go | Kind::Mark(b';'))
                || !is_name && ends.contains(&&word[..])
            {
                return Ok((
                    token,
                    self.wanted.as_ref().is_none_or(|it| is_same_table(it, &table)),
                ));
            }
            is_named |= token.kind == Kind::Mark(b'(')
                || !is_name && matches!(&word[..], b"AS" | b"OVERRIDING" | b"PARTITION");
            if !is_named && matches!(token.kind, Kind::Word | Kind::Quoted) {
                if follows_dot {
                    table.push(b'.')
                } else {
                    table.clear()
                }
                table.extend(self.lexer.word(token)?);
            }
            follows_dot = token.kind == Kind::Mark(b'.');
            // A table may be called `value`.
            is_name = word == b"INTO" || follows_dot;
        }
    }

    fn insert(&mut self, first: Token) -> Found {
        let ends: [&[u8]; 6] = [b"VALUES", b"VALUE", b"SELECT", b"SET", b"DEFAULT", b"WITH"];
        let (mut token, is_wanted) = self.head(&ends)?;
        // `OVERRIDING SYSTEM VALUE VALUES` has both.
        while is_wanted && self.lexer.keyword(token)?.starts_with(b"VALUE") {
            token = self.lexer.next()?;
            if token.kind == Kind::Mark(b'(') || self.lexer.keyword(token)? == b"ROW" {
                return self.tuple(first.lead, token, true).map(Some);
            }
        }
        self.pass_statement(token).map(|()| None)
    }

    fn tuple(&mut self, lead: u64, first: Token, opens: bool) -> Result<Record, ParseError> {
        let has_keyword = self.lexer.keyword(first)? == b"ROW";
        let (start, bracket) = (first.start, if has_keyword { self.lexer.next()? } else { first });
        if bracket.kind != Kind::Mark(b'(') {
            return ParseError::at(start, "no tuple follows a comma");
        } else if self.pass_brackets(start)? {
            return ParseError::at(start, "a bracket never closes");
        }
        let (end, next) = (self.lexer.at, self.lexer.next()?);
        let mut state = STATEMENT;
        match (next.kind, &self.lexer.keyword(next)?[..]) {
            (Kind::Mark(b','), _) => (self.lexer.at, state) = (end, TUPLE),
            (Kind::End, _) => self.lexer.at = end,
            (Kind::Mark(b';'), _) | (_, b"ON" | b"RETURNING" | b"AS") => {
                self.pass_statement(next)?
            }
            (Kind::Go | Kind::Word, _) if self.lexer.dialect == Dialect::SqlServer => {
                self.lexer.at = end
            }
            _ => return ParseError::at(next.start, "no comma or semicolon follows a tuple"),
        }
        Ok(Record { lead, start, end, close: self.lexer.at, opens, state })
    }

    fn copy(&mut self) -> Found {
        let (mut token, is_wanted) = self.head(&[b"FROM", b"TO"])?;
        let mut words = Vec::new();
        while !matches!(token.kind, Kind::End | Kind::Mark(b';')) {
            words.extend(self.lexer.word(token).ok().filter(|_| words.len() < 64));
            token = self.lexer.next()?;
        }
        let says = |word: &[u8]| words.iter().position(|it| it == word);
        if (says(b"FROM"), says(b"STDIN")) != (Some(0), Some(1)) {
            return Ok(None);
        }
        let state = if says(b"CSV").is_some() { COPY_CSV_LINE } else { COPY_LINE };
        self.lexer.pass_line()?;
        let is_off = |at: usize| words.get(at + 1).is_some_and(|it| it == b"FALSE" || it == b"OFF");
        if says(b"HEADER").is_some_and(|at| !is_off(at)) && self.copy_line(state, true)?.is_none() {
            return Ok(None);
        }
        while !is_wanted && self.copy_line(state, false)?.is_some() {}
        if is_wanted { self.copy_line(state, true) } else { Ok(None) }
    }

    /// The next line of data. Without one, goes to after the line that ends the data.
    fn copy_line(&mut self, state: u64, opens: bool) -> Found {
        let start = self.lexer.at;
        if self.lexer.pass_line()? == b"\\." || self.lexer.at == start {
            return Ok(None);
        } else if state == COPY_CSV_LINE {
            let (cursor, mut at, mut is_quoted) = (&mut self.lexer.cursor, start, false);
            self.lexer.at = loop {
                match cursor.find(at, b"\"\n")? {
                    Some((found, b'\n')) if !is_quoted => break found + 1,
                    Some((found, mark)) => {
                        (at, is_quoted) = (found + 1, is_quoted ^ (mark == b'"'))
                    }
                    None if is_quoted => return ParseError::at(start, "a quote never closes"),
                    None => break cursor.size,
                }
            };
        }
        Ok(Some(Record { opens, state, ..Record::alone(start, start..self.lexer.at) }))
    }
}

/// Either name may lack the schema.
fn is_same_table(one: &[u8], other: &[u8]) -> bool {
    let steps = |name| <[u8]>::rsplit(name, |byte| *byte == b'.');
    steps(one).zip(steps(other)).all(|(one, other)| one == other)
}
