//! What to ask next, and what is known. No I/O, clock or process.
//!
//! The caller runs the probes, in whatever way it likes:
//!
//! ```
//! use firstbad_search::bisect::{Bisect, Finding, Options};
//! use firstbad_search::{Graph, Search, Verdict};
//!
//! let graph = Graph::line(64);
//! let mut search = Bisect::new(&graph, Options::default());
//! while let [build] = search.next(&[], 1)[..] {
//!     let verdict = if build < 41 { Verdict::Good } else { Verdict::Bad };
//!     search.record(&build, verdict.into());
//! }
//! assert_eq!(search.finding(), Finding::Found { culprit: 41, last_good: Some(40) });
//! ```

#![warn(missing_docs)]

pub mod audit;
pub mod bisect;
mod branches;
mod cuts;
mod graph;
mod math;
pub mod noise;
pub mod prior;
pub mod proof;
pub mod rows;
pub mod sets;
mod stretch;
mod sums;

use std::ops::Range;

pub use firstbad_verdict::Verdict;

pub use graph::{Graph, Roots};
pub use math::{halvings, middle_pair};
pub use stretch::Stretch;
pub use sums::AncestorSums;

/// What one probe showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    /// Good, bad or unknown.
    pub verdict: Verdict,
    /// The finite number that a metric took from the probe.
    pub value: Option<f64>,
}

impl From<Verdict> for Observation {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, value: None }
    }
}

/// A search: a state machine that is asked for probes and told their verdicts, in any order.
///
/// What it knows depends on the calls to [`record`](Self::record) and [`advance`](Self::advance),
/// never on those to [`next`](Self::next). That is why replaying a journal restores it.
pub trait Search {
    /// What is asked: a build's number, a fragment or a subset.
    type Probe: Clone + PartialEq;

    /// Up to `free` probes worth starting beside those `running`, the most urgent first.
    /// The search is over when there are none and nothing runs.
    fn next(&mut self, running: &[Self::Probe], free: usize) -> Vec<Self::Probe>;

    /// Takes in a verdict, even that of a probe which has ceased to matter.
    fn record(&mut self, probe: &Self::Probe, observation: Observation);

    /// The same, with how the run went. A search that proves its answer needs that.
    fn hear(&mut self, probe: &Self::Probe, observation: Observation, _account: &proof::Account) {
        self.record(probe, observation);
    }

    /// The [ticks](proof::Timing) whose runs a journal must forget, unless they passed. Each stretch
    /// is given once.
    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// Whether the last run of `probe` is bad, but not the failure that is looked for.
    fn fails_otherwise(&self, _probe: &Self::Probe) -> bool {
        false
    }

    /// Whether a verdict for `probe` is of use now. A running probe that is not gets cancelled,
    /// and a journal's entry that is not waits until the search asks for it.
    fn matters(&self, probe: &Self::Probe) -> bool;

    /// Begins the next stage, if there is one. It is called once the search wants no more and every
    /// probe has ended, so probes of different stages never overlap.
    fn advance(&mut self) -> bool {
        false
    }

    /// Whether one verdict settles a probe. Such a search must hear of a journal that holds a probe
    /// as good and as bad, since it would not ask twice.
    fn trusts_each_verdict(&self) -> bool {
        false
    }

    /// How many candidates remain.
    fn left(&self) -> usize;

    /// The oldest and the newest of them.
    fn span(&self) -> Option<[usize; 2]> {
        None
    }

    /// A guess at how many more probes one worker needs, for the progress display.
    fn probes_to_go(&self) -> usize {
        halvings(self.left())
    }
}
