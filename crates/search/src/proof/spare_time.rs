//! The time that a search may spend on runs which no answer needs.

use firstbad_results::Check;

use super::claim::Ruling;
use super::runs::Runs;

/// Once the undo has passed, little doubt is left. So the time is then this share of the search's,
/// or these seconds if that is more and probes build nothing.
const SHARE_AFTER_UNDO: f64 = 0.1;
const SECONDS_AFTER_UNDO: f64 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
pub struct SpareTime {
    pub seconds: f64,
    /// How many probes the search runs at once.
    pub jobs: usize,
    /// Whether they run in a tree with compiled code.
    pub probes_build: bool,
}

impl SpareTime {
    /// Whether there is time left for a run that takes as long as the last one of `like` did. One
    /// that has not been made may have to build as much as any did.
    pub(crate) fn allows<K: PartialEq>(&self, runs: &Runs<K>, ruling: Ruling, like: &K) -> bool {
        let time = |is_spare: bool| -> f64 {
            runs.all.iter().filter(|run| run.is_spare == is_spare).map(|run| run.seconds).sum()
        };
        let mut limit = self.seconds;
        if ruling.checks().undo == Some(Check::Held) {
            let search = time(false) / self.jobs.max(1) as f64;
            let least = if self.probes_build { 0.0 } else { SECONDS_AFTER_UNDO };
            limit = limit.min(least.max(SHARE_AFTER_UNDO * search));
        }
        let builds = runs.all.iter().filter(|run| run.turn.is_some_and(|it| it.has_old_output));
        let longest = builds.map(|run| run.seconds).fold(0.0, f64::max);
        time(true) + runs.of(like).next_back().map_or(longest, |last| last.seconds) < limit
    }
}
