//! Released items that the tools no longer use. They print, as they always did.

use std::ffi::OsStr;

use firstbad_cli::console::shared_events;
use firstbad_cli::{Args, Flag, Result};
use firstbad_probe::Chores;
use firstbad_results::HistoryInfo;
use firstbad_verdict::Direction;

use crate::git::{Checkout, Files, Git};
use crate::{History, flags};

/// See [`firstbad_results::short_id`].
pub fn short(id: &str) -> &str {
    firstbad_results::short_id(id)
}

impl History {
    /// Reads the history that the flags name. With `find_fix`, the older end is the bad one.
    pub fn from_args(args: &Args, find_fix: bool) -> Result<Self> {
        let direction = if find_fix { Direction::Fix } else { Direction::Break };
        Self::read(&flags::options(args, direction)?, shared_events())
    }

    /// See [`History::build_named`].
    pub fn look_up(&self, flag: &Flag, typed: &str) -> Result<usize> {
        self.build_named(&flag.to_string(), typed)
    }

    /// See [`History::description`].
    pub fn info(&self, _args: &Args) -> HistoryInfo {
        self.description()
    }
}

impl Git {
    /// See [`Git::run`].
    pub fn bytes<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        Ok(self.run(args)?)
    }

    /// See [`Git::read`].
    pub fn text<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        Ok(self.read(args)?)
    }
}

impl Checkout {
    /// See [`Checkout::check_out`].
    pub fn switch(&mut self, commit: &str, files: Files) -> Result<()> {
        Ok(self.check_out(commit, files, &Chores::default())?)
    }
}
