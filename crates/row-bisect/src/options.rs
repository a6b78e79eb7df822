//! The file, the loader, and what to find.

use std::path::PathBuf;

use firstbad_engine::JudgeOptions;
use firstbad_search::rows;
use firstbad_table::Reading;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-` is stdin.
    pub file: PathBuf,
    /// A file that loads, to compare it with.
    pub good: Option<PathBuf>,
    /// Whether every kind of file is recognised follows from the proof.
    pub reading: Reading,
    /// The caller has said how long the footer is, even if it is none, so no warning guesses one.
    pub says_footer: bool,
    pub loader: JudgeOptions,

    /// What it says of the file and of the proof is filled in.
    pub search: rows::Options,
    /// Use windows if the input has more bytes than this, after decompression.
    pub windows_above: Option<u64>,
    pub probes: firstbad_engine::RunOptions,
    /// Where to write the rows that load. It implies `search.all`, and so does the next.
    pub clean: Option<PathBuf>,
    pub rejects: Option<PathBuf>,
    /// Where to write the smallest failing file. It implies `search.minimize`.
    pub repro: Option<PathBuf>,
}

impl Options {
    /// The search, with all that the other options imply.
    pub(crate) fn implied_search(&self) -> rows::Options {
        let mut search = self.search;
        search.all |= self.clean.is_some() || self.rejects.is_some();
        search.minimize |= self.repro.is_some();
        // Loaders that run side by side may fail each other, as over a lock or a shared table.
        search.confirm |= self.probes.jobs() > 1;
        search.prove = self.loader.proves();
        search.has_pattern = !self.loader.takes_any_failure();
        search
    }

    pub(crate) fn implied_reading(&self) -> Reading {
        let mut reading = self.reading.clone();
        reading.recognises |= self.loader.proves();
        reading
    }
}
