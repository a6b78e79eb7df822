//! The flag table: one definition feeds the parser, the help, the man page and the completions.

use std::fmt;

/// What follows a flag. The text is the value's name in the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Text(&'static str),
    Path(&'static str),
    Choice(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub long: &'static str,
    pub short: Option<char>,
    pub takes: Takes,
    pub help: &'static str,
}

impl Flag {
    pub const fn switch(long: &'static str, help: &'static str) -> Self {
        Self { long, short: None, takes: Takes::Nothing, help }
    }

    pub const fn text(long: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { takes: Takes::Text(value), ..Self::switch(long, help) }
    }

    pub const fn path(long: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { takes: Takes::Path(value), ..Self::switch(long, help) }
    }

    pub const fn choice(
        long: &'static str,
        words: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self { takes: Takes::Choice(words), ..Self::switch(long, help) }
    }

    /// The same flag, as another tool or a subcommand explains it.
    pub const fn meaning(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    /// The value as the help names it, such as `DIR` or `first|lazy`.
    pub fn value_name(&self) -> Option<String> {
        match self.takes {
            Takes::Nothing => None,
            Takes::Text(name) | Takes::Path(name) => Some(name.to_owned()),
            Takes::Choice(words) => Some(words.join("|")),
        }
    }

    /// `-q` and `--quiet`.
    pub(crate) fn spellings(&self) -> Vec<String> {
        let short = self.short.map(|letter| format!("-{letter}"));
        short.into_iter().chain([self.to_string()]).collect()
    }

    /// The help without its default, to fit in a menu.
    pub(crate) fn summary(&self) -> &'static str {
        self.help.split_once(" [default").map_or(self.help, |(summary, _)| summary)
    }

    /// The flag with its value's name, such as `--hist DIR`.
    pub fn synopsis(&self) -> String {
        self.value_name().map_or_else(|| self.to_string(), |value| format!("{self} {value}"))
    }
}

/// A subcommand or another tool may give the same flag another help.
impl PartialEq for Flag {
    fn eq(&self, other: &Self) -> bool {
        self.long == other.long
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.long)
    }
}

/// Flags under one heading.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub title: &'static str,
    pub flags: &'static [Flag],
}

/// All there is to say about one executable's command line.
#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    /// One line, without a full stop.
    pub about: &'static str,
    /// The forms of the command, without its name.
    pub usage: &'static [&'static str],
    /// Whether `-- COMMAND…` may end the arguments.
    pub takes_command: bool,
    pub groups: &'static [Group],
    /// What each exit means, other than an abort.
    pub exits: &'static [(firstbad_verdict::Exit, &'static str)],
    /// What each example does, and its command line.
    pub examples: &'static [(&'static str, &'static str)],
}

pub const QUIET: Flag =
    Flag::switch("quiet", "Print only errors, warnings and the one-line answer").short('q');
pub const VERBOSE: Flag =
    Flag::switch("verbose", "Show the probes' own output, if any are run").short('v');
pub const OUT: Flag = Flag::path(
    "out",
    "FILE",
    "Write the JSON result here; - is stdout [default: stdout, unless it is a terminal]",
);
pub const EXIT_ZERO: Flag = Flag::switch("exit-zero", "Exit 0 for every answer; an abort stays");
pub const HELP: Flag = Flag::switch("help", "Print this help").short('h');
pub const VERSION: Flag = Flag::switch("version", "Print the version").short('V');
pub const GENERATE: Flag = Flag::choice(
    "generate",
    &["man", "bash", "zsh", "fish"],
    "Print the man page, or the completions for a shell",
);

const GENERAL: Group =
    Group { title: "General", flags: &[QUIET, VERBOSE, HELP, VERSION, GENERATE] };

impl Spec {
    /// Whether git runs it, as an executable of its own.
    pub(crate) fn is_gits(&self) -> bool {
        self.name.starts_with("git ")
    }

    /// The tool's own groups, then the flags that every tool has.
    pub fn all_groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().chain([&GENERAL])
    }

    pub fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.all_groups().flat_map(|group| group.flags)
    }

    /// The tool's own exits, then the abort.
    pub fn all_exits(&self) -> impl Iterator<Item = (u8, &str)> {
        let abort =
            (firstbad_verdict::Exit::Abort, "abort: wrong flags or input, or a broken tool");
        self.exits.iter().copied().chain([abort]).map(|(exit, meaning)| (exit.code(), meaning))
    }
}
