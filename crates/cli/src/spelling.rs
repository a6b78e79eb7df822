//! A request that is changed into the next one, and spelled as the user spelled theirs.

use std::ffi::OsString;
use std::fmt;

use firstbad_verdict::Direction;
use firstbad_verdict::secrets::Secrets;
use firstbad_verdict::text::shell_line;

use crate::flags::builds::{LOOK_BACK, SINCE};
use crate::flags::{BAD, FRESH, GIT, GOOD, LOCAL};
use crate::{Flag, Request, Takes};

impl Request {
    /// How to call the executable `name` the way that this one was: from `PATH`, or beside it.
    pub fn sibling(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }

    /// For a report: as anyone would type it who has the program on `PATH`, and none of our places.
    pub fn for_anyone(&self) -> Self {
        self.anywhere().without(&LOCAL)
    }

    /// As it may be shown or recorded.
    pub fn masked(&self, secrets: &Secrets) -> Self {
        let clean = |words: &[&OsString]| {
            secrets.clean_command(&Vec::from_iter(words.iter().map(|it| it.display().to_string())))
        };
        let given = self.given.iter().map(|(flag, value)| (*flag, clean(&[value]).concat().into()));
        let command = clean(&Vec::from_iter(&self.command)).into_iter().map(Into::into).collect();
        Self { given: given.collect(), command, ..self.clone() }
    }

    /// Without the folder of the program.
    pub fn anywhere(&self) -> Self {
        Self { folder: Default::default(), ..self.clone() }
    }

    /// For another `tool` or, where this is a subcommand, for the subcommand `word`.
    pub fn for_tool(&self, tool: &str, word: &str) -> Self {
        let name = if self.is_subcommand() { format!("firstbad {word}") } else { tool.to_owned() };
        let (given, (operands, implied)) =
            ([&self.implied[..], &self.given].concat(), Default::default());
        Self { name, operands, implied, given, ..self.clone() }
    }

    /// The subcommand `word`, with nothing after it.
    pub fn bare(&self, word: &str) -> Self {
        Self { folder: self.folder.clone(), name: format!("firstbad {word}"), ..Self::default() }
    }

    pub fn only(&self, flags: &[Flag]) -> Self {
        self.keeping(|flag| flags.contains(flag))
    }

    pub fn without(&self, flags: &[Flag]) -> Self {
        self.keeping(|flag| !flags.contains(flag))
    }

    fn keeping(&self, keeps: impl Fn(&Flag) -> bool) -> Self {
        let given = self.given.iter().filter(|it| keeps(&it.0)).cloned().collect();
        Self { given, ..self.clone() }
    }

    /// With one more value of `flag`.
    pub fn and(mut self, flag: Flag, value: impl Into<OsString>) -> Self {
        self.given.push((flag, value.into()));
        self
    }

    /// With `flag` once, and last. A switch has an empty value.
    pub fn with(&self, flag: Flag, value: impl Into<OsString>) -> Self {
        self.without(&[flag]).and(flag, value)
    }

    pub fn with_operand(self, operand: impl Into<OsString>) -> Self {
        Self { operands: vec![operand.into()], ..self }
    }

    /// The search between these ends. With no older one, it looks back.
    pub fn between(&self, older: &[String], newer: &str, direction: Direction) -> Self {
        let [older_flag, newer_flag] = direction.order([GOOD, BAD]);
        let (request, mut older) =
            (self.without(&[GOOD, BAD, LOOK_BACK, SINCE, FRESH]), older.iter());
        let range =
            self.implies(&GIT).then(|| format!("{}..{newer}", older.next().map_or("", |it| it)));
        let request = older.fold(request, |request, end| request.and(older_flag, end));
        match range {
            Some(range) => request.with_operand(range),
            None => request.and(newer_flag, newer),
        }
    }

    /// This one's flags and test, then the flags and operands of `own`, as if all had been typed.
    pub fn followed_by(mut self, own: Self) -> Self {
        self.operands.extend(own.operands);
        self.given.extend(own.given);
        self.folder = own.folder;
        Self { typed: self.words(), ..self }
    }

    pub fn words(&self) -> Vec<String> {
        let text = |word: &OsString| word.display().to_string();
        let mut words = Vec::from_iter(self.name.split(' ').map(str::to_owned));
        words[0] = self.sibling(&words[0]);
        words.extend(self.operands.iter().map(text));
        for (flag, value) in &self.given {
            match flag.takes {
                Takes::Nothing => words.push(flag.spellings().remove(0)),
                _ => words.extend([flag.to_string(), text(value)]),
            }
        }
        words.extend((!self.command.is_empty()).then(|| "--".to_owned()));
        words.extend(self.command.iter().map(text));
        words
    }
}

/// As a line to paste.
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell_line(self.words()))
    }
}
