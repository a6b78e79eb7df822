//! The command as it was typed, for suggesting the next one.

use std::path::PathBuf;

use firstbad_verdict::Exit;

use crate::text::shell_line;
use crate::{EXIT_ZERO, Flag, Subcommand};

#[derive(Clone, Debug)]
pub struct CommandLine {
    pub(crate) program: PathBuf,
    pub(crate) name: &'static str,
    pub(crate) subcommand: Option<Subcommand>,
    pub(crate) operands: Vec<String>,
    /// The flags that the subcommand and its operands stand for.
    pub(crate) implied: Vec<(&'static Flag, String)>,
    pub(crate) given: Vec<(&'static Flag, String)>,
    /// What follows `--`.
    pub(crate) test: Vec<String>,
}

impl CommandLine {
    /// How to call the executable `name` the way that this one was: from `PATH`, or beside it.
    pub fn sibling(&self, name: &str) -> String {
        // Git calls its commands by their whole paths, which the user never typed.
        if self.subcommand.is_some_and(|it| it.spec.is_gits()) {
            return name.to_owned();
        }
        self.program.with_file_name(name).to_string_lossy().into_owned()
    }

    pub fn is_subcommand(&self) -> bool {
        self.subcommand.is_some()
    }

    /// Whether the subcommand stands for `flag`.
    pub fn implies(&self, flag: &Flag) -> bool {
        self.implied.iter().any(|(implied, _)| *implied == flag)
    }

    /// The same command with another operand.
    pub fn with_operand(&self, operand: String) -> Self {
        Self { operands: vec![operand], ..self.clone() }
    }

    /// The same command as anyone who has it on `PATH` would type it.
    pub fn anywhere(&self) -> Self {
        Self { program: self.name.into(), ..self.clone() }
    }

    /// This command with the flags that `keeps` takes, and `more`.
    pub fn words(&self, keeps: impl Fn(&Flag) -> bool, more: &[&str]) -> Vec<String> {
        let mut names = self.name.split(' ');
        let mut words = vec![self.sibling(names.next().unwrap_or_default())];
        words.extend(names.map(str::to_owned).chain(self.operands.iter().cloned()));
        self.completed(words, keeps, more)
    }

    /// The same as a line to paste.
    pub fn again(&self, keeps: impl Fn(&Flag) -> bool, more: &[&str]) -> String {
        shell_line(self.words(keeps, more))
    }

    /// The same for another `tool`, or for the subcommand of that name.
    pub fn for_tool(&self, tool: &str, keeps: impl Fn(&Flag) -> bool, more: &[&str]) -> String {
        shell_line(self.words_for_tool(tool, keeps, more))
    }

    pub fn words_for_tool(
        &self,
        tool: &str,
        keeps: impl Fn(&Flag) -> bool,
        more: &[&str],
    ) -> Vec<String> {
        let mut words = match self.is_subcommand() {
            true => vec![self.sibling("firstbad"), tool.to_owned()],
            false => vec![self.sibling(tool)],
        };
        words.extend(spelled(&self.implied, &keeps));
        self.completed(words, keeps, more)
    }

    fn completed(
        &self,
        mut words: Vec<String>,
        keeps: impl Fn(&Flag) -> bool,
        more: &[&str],
    ) -> Vec<String> {
        words.extend(self.flags(keeps));
        words.extend(more.iter().map(|&word| word.to_owned()));
        words.extend((!self.test.is_empty()).then(|| "--".to_owned()));
        words.extend_from_slice(&self.test);
        words
    }

    pub(crate) fn flags(&self, keeps: impl Fn(&Flag) -> bool) -> impl Iterator<Item = String> {
        spelled(&self.given, keeps)
    }

    /// The exit for an answer, after `--exit-zero`.
    pub fn exit(&self, exit: Exit) -> Exit {
        if self.given.iter().any(|(flag, _)| **flag == EXIT_ZERO) { exit.zeroed() } else { exit }
    }
}

fn spelled(
    flags: &[(&'static Flag, String)],
    keeps: impl Fn(&Flag) -> bool,
) -> impl Iterator<Item = String> {
    flags.iter().filter(move |(flag, _)| keeps(flag)).flat_map(|(flag, value)| {
        [flag.to_string()].into_iter().chain(flag.value_name().map(|_| value.clone()))
    })
}
