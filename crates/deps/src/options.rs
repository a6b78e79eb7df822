//! The two sides, the judge, and how to search.

use std::path::PathBuf;

use firstbad_engine::{JudgeOptions, RunOptions};
use firstbad_history::GitOptions;
use jiff::Timestamp;

#[derive(Clone, Debug)]
pub enum Source {
    /// The lock file at two commits. The newer one is by default the work tree, and the older one the
    /// last that has another lock.
    Commits { older: Option<String>, newer: Option<String> },
    /// What the registry held at two times, the later of which is by default now.
    Times { since: Timestamp, until: Option<Timestamp> },
}

#[derive(Clone, Debug)]
pub struct Options {
    pub source: Source,
    pub lock: Option<PathBuf>,
    pub git: GitOptions,
    pub judge: JudgeOptions,
    pub probes: RunOptions,

    /// Whether to repeat each run that the answer rests on.
    pub confirm: bool,
    /// Where to write the lock that has every upgrade but the causes.
    pub repro: Option<PathBuf>,
    /// A package, and the folder with the source that is to take its place.
    pub tried: Option<(String, PathBuf)>,
}

impl Options {
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.probes.out_file().into_iter().chain(&self.probes.journal).chain(&self.repro)
    }
}
