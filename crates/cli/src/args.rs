//! The command line, checked against the flag table, with typed access to its values.

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use lexopt::Arg;

use crate::{CommandLine, Error, Flag, OUT, Result, Spec, Subcommand, Takes};

#[derive(Debug)]
pub struct Args {
    given: Vec<(&'static Flag, OsString)>,
    /// The flags that a subcommand and its operands stand for.
    implied: Vec<(&'static Flag, OsString)>,
    operands: Vec<OsString>,
    spec: &'static Spec,
    subcommand: Option<Subcommand>,
    /// What follows `--`.
    pub command: Vec<OsString>,
    /// The whole command line, the program included.
    pub line: Vec<OsString>,
}

impl Args {
    pub fn parse(spec: &'static Spec, line: impl IntoIterator<Item = OsString>) -> Result<Self> {
        Self::read_line(spec, None, Vec::from_iter(line))
    }

    /// `line` begins with the program and, unless git runs that, the subcommand's word.
    pub fn of_subcommand(
        subcommand: &Subcommand,
        line: impl IntoIterator<Item = OsString>,
    ) -> Result<Self> {
        Self::read_line(subcommand.spec, Some(*subcommand), Vec::from_iter(line))
    }

    fn read_line(
        spec: &'static Spec,
        subcommand: Option<Subcommand>,
        line: Vec<OsString>,
    ) -> Result<Self> {
        let names = 1 + usize::from(subcommand.is_some() && !spec.is_gits());
        let mut parser = lexopt::Parser::from_args(line.iter().skip(names).cloned());
        let (given, implied, operands, command) = Default::default();
        let mut args = Self { given, implied, operands, spec, subcommand, command, line };
        let takes_operands = subcommand.is_some_and(|it| it.operands != Takes::Nothing);
        loop {
            if spec.takes_command
                && let Some(mut raw) = parser.try_raw_args()
                && raw.next_if(|word| word == "--").is_some()
            {
                args.command.extend(raw);
                if args.command.is_empty() {
                    return Err(Error::Usage("a command must follow `--`".to_owned()));
                }
            }
            let flag = match parser.next()? {
                None => return Ok(args),
                Some(Arg::Value(word)) if takes_operands => {
                    args.operands.push(word);
                    continue;
                }
                Some(arg) => args.look_up(&arg)?,
            };
            let value =
                if flag.takes == Takes::Nothing { OsString::new() } else { parser.value()? };
            if value == "--" {
                return Err(Error::Usage(format!("{flag} needs a value: {}", flag.synopsis())));
            }
            args.given.push((flag, value));
        }
    }

    /// The tool's own flag where there is one, since a subcommand may only give it another help.
    fn look_up(&self, arg: &Arg) -> Result<&'static Flag> {
        let tools = self.subcommand.map(|subcommand| look_up(subcommand.tool, arg));
        match (look_up(self.spec, arg), tools) {
            (Ok(own), Some(Ok(tools))) if own.takes != tools.takes => Ok(own),
            (_, Some(Ok(tools))) => Ok(tools),
            (own, _) => own,
        }
    }

    /// A subcommand's words that belong to no flag.
    pub fn operands(&self) -> &[OsString] {
        &self.operands
    }

    /// Goes on as if `flag` had been given before all others.
    pub fn imply(&mut self, flag: &'static Flag, value: impl Into<OsString>) {
        self.implied.push((flag, value.into()));
    }

    /// Every value of a flag that is a list.
    pub fn all(&self, flag: &Flag) -> impl Iterator<Item = &OsStr> {
        let name = flag.long;
        let all = self.implied.iter().chain(&self.given);
        all.filter(move |(flag, _)| flag.long == name).map(|(_, value)| &**value)
    }

    pub fn has(&self, flag: &Flag) -> bool {
        self.value(flag).is_some()
    }

    /// Which of `flags` was given last.
    pub fn last_of(&self, flags: &[Flag]) -> Option<&Flag> {
        self.given.iter().map(|(flag, _)| *flag).rfind(|flag| flags.contains(flag))
    }

    /// The last value given.
    pub fn value(&self, flag: &Flag) -> Option<&OsStr> {
        self.all(flag).last()
    }

    pub fn required(&self, flag: &Flag) -> Result<&OsStr> {
        self.value(flag).ok_or_else(|| Error::Usage(format!("{} is missing", flag.synopsis())))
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

    /// Refuses the first of `flags` that was given. `why` completes "--flag …".
    pub fn forbid(&self, flags: &[Flag], why: &str) -> Result<()> {
        match flags.iter().find(|flag| self.has(flag)) {
            Some(flag) => Err(Error::Usage(format!("{flag} {why}"))),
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

    /// The command line as text, for a result's `command`.
    pub fn words(&self) -> Vec<String> {
        self.line.iter().map(|word| word.to_string_lossy().into_owned()).collect()
    }

    pub fn command_line(&self) -> CommandLine {
        let text = |word: &OsString| word.to_string_lossy().into_owned();
        let texts = |flags: &[(&'static Flag, OsString)]| {
            flags.iter().map(|(flag, value)| (*flag, text(value))).collect()
        };
        CommandLine {
            program: self.line.first().map(PathBuf::from).unwrap_or_default(),
            name: self.spec.name,
            subcommand: self.subcommand,
            operands: self.operands.iter().map(text).collect(),
            implied: texts(&self.implied),
            given: texts(&self.given),
            test: self.command.iter().map(text).collect(),
        }
    }

    /// Where a searcher's result goes: `--out`, or else stdout, unless that is a terminal or a
    /// subcommand's, which holds only what was found.
    pub fn out(&self) -> Option<PathBuf> {
        let is_free = self.subcommand.is_none() && !std::io::stdout().is_terminal();
        self.path(&OUT).or_else(|| is_free.then(|| "-".into()))
    }
}

fn wrong_value(flag: &Flag, wanted: &str, value: &OsStr) -> Error {
    Error::Usage(format!("{flag} takes {wanted}, not `{}`", value.display()))
}

fn look_up(spec: &'static Spec, arg: &Arg) -> Result<&'static Flag> {
    match arg {
        Arg::Short(letter) => spec
            .flags()
            .find(|flag| flag.short == Some(*letter))
            .ok_or_else(|| Error::Usage(format!("there is no flag -{letter}"))),
        Arg::Long(name) => spec.flags().find(|flag| flag.long == *name).ok_or_else(|| {
            let guess = closest(name, spec.flags().map(|flag| flag.long));
            let guess = guess.map(|name| format!("; did you mean --{name}?"));
            Error::Usage(format!("there is no flag --{name}{}", guess.unwrap_or_default()))
        }),
        Arg::Value(word) => {
            let hint = if spec.takes_command { "; put `--` before a command to run" } else { "" };
            Err(Error::Usage(format!("`{}` belongs to no flag{hint}", word.display())))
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
