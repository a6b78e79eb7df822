//! The history, the judge, and how to search.

use std::path::PathBuf;

use firstbad_engine::Test;
use firstbad_history::git::Files;
use firstbad_history::{Builds, GitOptions};
use firstbad_search::bisect::Detour;
use firstbad_search::noise::Model;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub testbed: firstbad_engine::Testbed,

    /// Like the next three, only for a plain search.
    pub detour: Detour,
    pub lazy_ends: bool,
    /// Whether to ask the good end at the start, even in a tree that is built.
    pub ends_first: bool,
    pub confirm: bool,

    /// Take all commits to be equally likely, whatever the test reads and prints.
    pub no_prior: bool,
    /// The test fails by chance.
    pub flaky: bool,
    /// Its failure rates on the good and on the bad side, if known. They imply `flaky`.
    pub rates: Option<[f64; 2]>,
    /// How sure a noisy search must be: from 0.5 to below 1, by default 0.95.
    pub confidence: Option<f64>,
    /// The Unix time at which the older end was the newest commit.
    pub since: Option<i64>,
    /// Has a look-back begin only if the oldest build is not good.
    pub tries_oldest_first: bool,
    /// The time that a search which proves its answer may spend on runs that it does not need.
    pub repeat_seconds: f64,
    /// Where to write the undo, as a patch.
    pub repro: Option<PathBuf>,
}

impl Options {
    /// The same search of commits, with a `change` to its checkouts. A journal is for one way of
    /// judging, so it keeps none.
    pub(crate) fn judging_otherwise(&self, change: impl FnOnce(&mut GitOptions)) -> Self {
        let mut options = self.clone();
        if let Some(Builds::Git(git)) = &mut options.testbed.history.builds {
            change(git);
        }
        (options.testbed.probes.journal, options.testbed.probes.retry_unknown) = (None, false);
        options
    }

    pub(crate) fn confidence(&self) -> f64 {
        self.confidence.unwrap_or(0.95)
    }

    /// Whether a person is the judge.
    pub fn is_by_hand(&self) -> bool {
        self.testbed.judge.by_hand
    }

    /// Whether it is the search for a flaky test or for a step in a number.
    pub fn is_noisy(&self) -> bool {
        self.noise().is_some()
    }

    /// Whether the likely commits are to be asked first.
    pub(crate) fn has_prior(&self) -> bool {
        let Some(Builds::Git(git)) = &self.testbed.history.builds else { return false };
        matches!(self.testbed.judge.test, Some(Test::Command(_)))
            && git.files != Files::None
            && git.paths.is_empty()
            && git.submodule.is_none()
            && self.detour != Detour::Neighbours
            && !self.no_prior
            && !self.is_by_hand()
    }

    /// `None` for a plain search.
    pub(crate) fn noise(&self) -> Option<Model> {
        match self.rates {
            _ if self.testbed.judge.only_measures() => Some(Model::Metric),
            Some([good, bad]) => Some(Model::KnownRates { good, bad }),
            None => self.flaky.then_some(Model::Flaky),
        }
    }
}
