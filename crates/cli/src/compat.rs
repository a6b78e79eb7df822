//! Released items that the tools no longer use.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::LazyLock;

use firstbad_verdict::Exit;
use serde::Serialize;

use crate::console::events;
use crate::{Args, CommandLine, Events, Flag, Result, ResultFile};

/// The events of the released constructors, which print and keep one list of warnings.
#[doc(hidden)]
pub fn shared_events() -> &'static Events {
    static SHARED: LazyLock<Events> = LazyLock::new(events);
    &SHARED
}

/// Prints a warning, once however often it is raised, and keeps it for [`warnings`].
pub fn warn(text: impl Display) {
    shared_events().warn(text);
}

/// The warnings so far, for a result.
pub fn warnings() -> Vec<String> {
    shared_events().warnings()
}

impl Args {
    /// The words that give those of `flags` that were given, for a suggested command.
    pub fn repeat(&self, flags: &[Flag]) -> Vec<String> {
        self.command_line().flags(|flag| flags.iter().any(|kept| kept.long == flag.long)).collect()
    }

    /// See [`CommandLine::sibling`].
    pub fn sibling(&self, name: &str) -> String {
        self.command_line().sibling(name)
    }
}

/// Where a searcher's result goes, and how its exit code is given.
#[derive(Debug)]
pub struct Answer {
    file: ResultFile,
    line: CommandLine,
}

impl Answer {
    /// Reads `--out` and `--exit-zero`.
    pub fn from_args(args: &Args, inputs: &[PathBuf]) -> Result<Self> {
        let file = ResultFile::check(args.out().as_deref(), inputs)?;
        Ok(Self { file, line: args.command_line() })
    }

    /// Writes the result, and gives the code to exit with.
    pub fn give(&self, result: &impl Serialize, exit: Exit) -> Result<Exit> {
        self.file.write(result).map(|()| self.line.exit(exit))
    }
}
