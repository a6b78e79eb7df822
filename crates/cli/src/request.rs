//! What a command line asks for: checked against the flag table, with typed access to its values.

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use firstbad_verdict::{Error, Exit, Result};
use jiff::{Timestamp, Zoned};
use lexopt::Arg;

use crate::flags::{FRESH, builds, rows, sets, upgrades};
use crate::messages::Misuse;
use crate::{EXIT_ZERO, Flag, OUT, QUIET, Spec, Subcommand, Takes, VERBOSE, date};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The folder from which the program was called; empty if it was found on `PATH`.
    pub(crate) folder: PathBuf,
    /// The program and, if it has one, the subcommand.
    pub name: String,
    pub(crate) operands: Vec<OsString>,
    /// The flags that a subcommand and its operands stand for.
    pub(crate) implied: Vec<(Flag, OsString)>,
    pub(crate) given: Vec<(Flag, OsString)>,
    /// What follows `--`.
    pub command: Vec<OsString>,
    /// The whole command line as it was typed, the program included.
    pub typed: Vec<String>,
}

impl Request {
    pub(crate) fn parse(spec: &'static Spec) -> Result<Self> {
        Self::read_line(spec, None, &Vec::from_iter(std::env::args_os()))
    }

    /// `line` begins with the program and, unless git runs that, the subcommand's word.
    pub fn of_subcommand(
        subcommand: &Subcommand,
        line: impl IntoIterator<Item = OsString>,
    ) -> Result<Self> {
        Self::read_line(subcommand.spec, Some(*subcommand), &Vec::from_iter(line))
    }

    /// The `command` of a result, of whichever search.
    pub fn of_stored(command: &[String]) -> Result<Self> {
        let line = Vec::from_iter(command.iter().map(OsString::from));
        let (program, words) = line.split_first().ok_or(Misuse::NoProgram)?;
        let name = Path::new(program).file_name().unwrap_or(program).display().to_string();
        let groups =
            [builds::GROUPS, builds::CHECK_GROUPS, rows::GROUPS, sets::GROUPS, upgrades::GROUPS];
        let flags =
            groups.into_iter().flatten().flat_map(|it| it.flags).chain(&[FRESH, QUIET, VERBOSE]);
        Self { name, ..Self::default() }.with_words(words, &Vec::from_iter(flags), [true; 2])
    }

    fn read_line(
        spec: &'static Spec,
        subcommand: Option<Subcommand>,
        line: &[OsString],
    ) -> Result<Self> {
        // Git calls its commands by their whole paths, which the user never typed.
        let program = line.first().filter(|_| !spec.is_gits());
        let request = Self {
            folder: program.map(|it| Path::new(it).with_file_name("")).unwrap_or_default(),
            name: spec.name.to_owned(),
            typed: line.iter().map(|word| word.display().to_string()).collect(),
            ..Self::default()
        };
        let words = line.get(1 + usize::from(subcommand.is_some() && !spec.is_gits())..);
        let takes_operands = subcommand.is_some_and(|it| it.operands != Takes::Nothing);
        // A subcommand takes the flags in its own help, and all those of its tool.
        let flags =
            Vec::from_iter(spec.flags().chain(subcommand.iter().flat_map(|it| it.tool.flags())));
        request.with_words(words.unwrap_or_default(), &flags, [takes_operands, spec.takes_command])
    }

    fn with_words(
        mut self,
        words: &[OsString],
        flags: &[&Flag],
        [takes_operands, takes_command]: [bool; 2],
    ) -> Result<Self> {
        let mut parser = lexopt::Parser::from_args(words);
        loop {
            if takes_command
                && let Some(mut raw) = parser.try_raw_args()
                && raw.next_if(|word| word == "--").is_some()
            {
                self.command.extend(raw);
                if self.command.is_empty() {
                    return Err(Misuse::NothingAfterDashes.into());
                }
            }
            let flag = match parser.next().map_err(Misuse::Syntax)? {
                None => return Ok(self),
                Some(Arg::Value(word)) if takes_operands => {
                    self.operands.push(word);
                    continue;
                }
                Some(arg) => look_up(flags, &arg, takes_command)?,
            };
            let value = (flag.takes != Takes::Nothing).then(|| parser.value());
            let value = value.transpose().map_err(Misuse::Syntax)?.unwrap_or_default();
            if value == "--" {
                return Err(Misuse::NoValue(flag).into());
            }
            self.given.push((flag, value));
        }
    }

    pub fn is_subcommand(&self) -> bool {
        self.name.contains(' ')
    }

    /// A subcommand's words that belong to no flag.
    pub fn operands(&self) -> &[OsString] {
        &self.operands
    }

    /// Goes on as if `flag` had been given before all others.
    pub fn imply(&mut self, flag: &Flag, value: impl Into<OsString>) {
        self.implied.push((*flag, value.into()));
    }

    /// Whether the subcommand stands for `flag`.
    pub fn implies(&self, flag: &Flag) -> bool {
        self.implied.iter().any(|(implied, _)| implied == flag)
    }

    /// Every value of a flag that is a list.
    pub fn all(&self, flag: &Flag) -> impl Iterator<Item = &OsStr> {
        let flag = *flag;
        self.implied.iter().chain(&self.given).filter(move |it| it.0 == flag).map(|it| &*it.1)
    }

    pub fn has(&self, flag: &Flag) -> bool {
        self.value(flag).is_some()
    }

    /// Which of `flags` was given last.
    pub fn last_of(&self, flags: &[Flag]) -> Option<&Flag> {
        self.given.iter().map(|(flag, _)| flag).rfind(|flag| flags.contains(flag))
    }

    /// The last value given.
    pub fn value(&self, flag: &Flag) -> Option<&OsStr> {
        self.all(flag).last()
    }

    pub fn required(&self, flag: &Flag) -> Result<&OsStr> {
        self.value(flag).ok_or_else(|| Error::from(Misuse::Missing(*flag)))
    }

    pub fn path(&self, flag: &Flag) -> Option<PathBuf> {
        self.value(flag).map(PathBuf::from)
    }

    /// The value as `read` understands it. `wanted` completes "--flag takes …".
    pub fn read<T>(
        &self,
        flag: &Flag,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let read = |value: &OsStr| {
            value.to_str().and_then(&read).ok_or_else(|| wrong_value(flag, wanted, value))
        };
        self.value(flag).map(read).transpose()
    }

    pub fn text(&self, flag: &Flag) -> Result<Option<String>> {
        self.read(flag, "UTF-8 text", |text| Some(text.to_owned()))
    }

    /// One of the words of a [`Flag::choice`].
    pub fn choice(&self, flag: &Flag) -> Result<Option<&'static str>> {
        let words = if let Takes::Choice(words) = flag.takes { words } else { &[] };
        self.read(flag, &words.join(" or "), |text| words.iter().copied().find(|w| *w == text))
    }

    /// A whole number within `range`.
    pub fn count(
        &self,
        flag: &Flag,
        range: std::ops::RangeInclusive<usize>,
    ) -> Result<Option<usize>> {
        let wanted = match *range.end() {
            usize::MAX => format!("a whole number from {} up", range.start()),
            most => format!("a whole number from {} to {most}", range.start()),
        };
        self.read(flag, &wanted, |text| text.trim().parse().ok().filter(|n| range.contains(n)))
    }

    /// A list of numbers, given with commas, by repeating the flag, or both. `none` adds nothing.
    pub fn numbers<T: FromStr>(&self, flag: &Flag) -> Result<Vec<T>> {
        let mut numbers = Vec::new();
        for value in self.all(flag).filter(|value| *value != "none") {
            for item in value.to_string_lossy().split(',').map(str::trim).filter(|i| !i.is_empty())
            {
                let wrong = |_| wrong_value(flag, "numbers separated by commas", value);
                numbers.push(item.parse().map_err(wrong)?);
            }
        }
        Ok(numbers)
    }

    pub fn duration(&self, flag: &Flag) -> Result<Option<Duration>> {
        self.read(flag, "a time above zero, such as 90s, 10m or 0.5", |text| {
            let duration = match text.parse() {
                Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
                Err(_) => humantime::parse_duration(text).ok(),
            };
            duration.filter(|duration| !duration.is_zero())
        })
    }

    /// A time that has passed.
    pub fn date(&self, flag: &Flag) -> Result<Option<Timestamp>> {
        let (now, wanted) = (Zoned::now(), "a date in the past, as 2025-03-01 or '2 weeks ago'");
        self.read(flag, wanted, |text| date::read(text, &now).filter(|it| *it <= now.timestamp()))
    }

    /// Refuses the first of `flags` that was given. `why` completes "--flag …".
    pub fn forbid(&self, flags: &[Flag], why: &str) -> Result<()> {
        match flags.iter().find(|flag| self.has(flag)) {
            Some(flag) => Err(Misuse::Forbidden { flag: *flag, why: why.into() }.into()),
            None => Ok(()),
        }
    }

    /// Refuses more than one of `flags`.
    pub fn at_most_one(&self, flags: &[Flag]) -> Result<()> {
        match flags.iter().position(|flag| self.has(flag)) {
            Some(at) => self.forbid(&flags[at + 1..], &format!("cannot go with {}", flags[at])),
            None => Ok(()),
        }
    }

    /// The exit for an answer, after `--exit-zero`.
    pub fn exit(&self, exit: Exit) -> Exit {
        if self.has(&EXIT_ZERO) { exit.zeroed() } else { exit }
    }

    /// Where a searcher's result goes: `--out`, or else stdout, unless that is a terminal or a
    /// subcommand's, which holds only what was found.
    pub fn out(&self) -> Option<PathBuf> {
        let is_free = !self.is_subcommand() && !std::io::stdout().is_terminal();
        self.path(&OUT).or_else(|| is_free.then(|| "-".into()))
    }
}

fn wrong_value(flag: &Flag, wanted: &str, value: &OsStr) -> Error {
    let (wanted, value) = (wanted.into(), value.display().to_string());
    Misuse::WrongValue { flag: *flag, wanted, value }.into()
}

fn look_up(flags: &[&Flag], arg: &Arg, takes_command: bool) -> Result<Flag, Misuse> {
    let flags = || flags.iter().map(|flag| **flag);
    match arg {
        &Arg::Short(c) => flags().find(|it| it.short == Some(c)).ok_or(Misuse::NoSuchLetter(c)),
        Arg::Long(name) => flags().find(|flag| flag.long == *name).ok_or_else(|| {
            let guess = closest(name, flags().map(|flag| flag.long));
            let guess = guess.map(|name| format!("; did you mean --{name}?"));
            Misuse::NoSuchFlag { name: name.to_string(), guess: guess.unwrap_or_default() }
        }),
        Arg::Value(word) => {
            let hint = if takes_command { "; put `--` before a command to run" } else { "" };
            Err(Misuse::StrayWord { word: word.display().to_string(), hint })
        }
    }
}

pub(crate) fn closest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    names
        .map(|name| (strsim::jaro_winkler(typed, name), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
