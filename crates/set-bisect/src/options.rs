//! The items, the judge, and how to search.

use std::path::PathBuf;

use firstbad_engine::JudgeOptions;
use firstbad_history::GitOptions;

/// As an argument of its own, it becomes one argument for each item.
pub const ITEMS_MARK: &str = "{items}";
/// The most hunks, lines or names that one search takes.
pub const MOST_ITEMS: usize = 1_000_000;

#[derive(Clone, Debug)]
pub enum Source {
    /// The hunks of a commit or of `A..B`; with no `revision`, the uncommitted ones.
    Hunks { git: GitOptions, revision: Option<String> },
    /// The lines of a file; `-` is stdin. With `last`, those before that one, which ends each probe.
    Lines { file: PathBuf, last: Option<String> },
    /// The names whose lines differ in two files.
    Pins { old: PathBuf, new: PathBuf },
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub source: Option<Source>,
    pub judge: JudgeOptions,
    pub probes: firstbad_engine::RunOptions,

    /// Whether to repeat each run that the answer rests on.
    pub confirm: bool,
    /// The spare time, in which the experiments are repeated anyway.
    pub repeat_seconds: f64,
    /// Where to write the culprits: as a patch, a list, or the mixed file.
    pub repro: Option<PathBuf>,
}

impl Options {
    /// The files and folders that the search writes.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        let files = self.probes.out_file().into_iter().chain(&self.probes.journal);
        files.chain(&self.repro).chain(self.probes.folders().map(|(_, folder)| folder))
    }
}
