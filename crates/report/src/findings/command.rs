//! What can be learnt from the command line that a result records.

use std::path::{Path, PathBuf};

use firstbad_results::Origin;

/// The flags that decide a verdict, besides `--input` and the command after `--`.
const JUDGE_FLAGS: [&str; 7] =
    ["--expect", "--setup", "--match", "--on-timeout", "--metric", "--bad-above", "--bad-below"];

#[derive(Clone, Copy)]
pub struct CommandLine<'a> {
    directory: &'a Path,
    flags: &'a [String],
    /// What follows `--`.
    judge: &'a [String],
}

impl<'a> CommandLine<'a> {
    pub fn of(origin: &'a Origin) -> Self {
        let words = &origin.command[..];
        let (flags, judge) = match words.iter().position(|word| word == "--") {
            Some(at) => (&words[..at], &words[at + 1..]),
            None => (words, &[][..]),
        };
        Self { directory: Path::new(&origin.directory), flags, judge }
    }

    /// The last value of `flag`, given as `--flag value`, `--flag=value` or `-fvalue`.
    pub fn value(&self, flag: &str) -> Option<&'a str> {
        self.flags.iter().enumerate().rev().find_map(|(at, word)| {
            match word.strip_prefix(flag)? {
                "" => self.flags.get(at + 1).map(String::as_str),
                rest => rest.strip_prefix('=').or((flag.len() == 2).then_some(rest)),
            }
        })
    }

    pub fn is_parallel(&self) -> bool {
        ["-j", "--jobs"].iter().filter_map(|flag| self.value(flag)).any(|jobs| jobs != "1")
    }

    /// A path that the command gave, in a form that can be compared with another command's.
    pub fn place(&self, path: &str) -> PathBuf {
        let path = self.directory.join(path);
        path.canonicalize().unwrap_or(path)
    }

    /// Whether both commands are known, and ask different questions of a build.
    pub fn judges_otherwise(&self, other: &Self) -> bool {
        let judge = |line: &Self| {
            let input = line.value("--input").map(|input| line.place(input));
            (line.judge, input, JUDGE_FLAGS.map(|flag| line.value(flag)))
        };
        !self.flags.is_empty() && !other.flags.is_empty() && judge(self) != judge(other)
    }
}
