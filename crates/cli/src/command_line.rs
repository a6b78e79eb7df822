//! The command as it was typed, for suggesting the next one.

use std::path::PathBuf;

use firstbad_verdict::Exit;

use crate::text::shell_line;
use crate::{EXIT_ZERO, Flag};

#[derive(Clone, Debug)]
pub struct CommandLine {
    pub(crate) program: PathBuf,
    pub(crate) given: Vec<(&'static Flag, String)>,
    /// What follows `--`.
    pub(crate) test: Vec<String>,
}

impl CommandLine {
    /// How to call the tool `name` the way that this one was called: from `PATH`, or beside it.
    pub fn sibling(&self, name: &str) -> String {
        self.program.with_file_name(name).to_string_lossy().into_owned()
    }

    /// A line to paste: `tool` with the flags that `keeps` takes, `more`, and the same test.
    pub fn again(&self, tool: &str, keeps: impl Fn(&Flag) -> bool, more: &[&str]) -> String {
        let mut words = vec![self.sibling(tool)];
        words.extend(self.flags(keeps));
        words.extend(more.iter().map(|&word| word.to_owned()));
        words.extend((!self.test.is_empty()).then(|| "--".to_owned()));
        shell_line(words.iter().chain(&self.test))
    }

    pub(crate) fn flags(&self, keeps: impl Fn(&Flag) -> bool) -> impl Iterator<Item = String> {
        self.given.iter().filter(move |(flag, _)| keeps(flag)).flat_map(|(flag, value)| {
            [flag.to_string()].into_iter().chain(flag.value_name().map(|_| value.clone()))
        })
    }

    /// The exit for an answer, after `--exit-zero`.
    pub fn exit(&self, exit: Exit) -> Exit {
        if self.given.iter().any(|(flag, _)| **flag == EXIT_ZERO) { exit.zeroed() } else { exit }
    }
}
