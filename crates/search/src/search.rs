//! What every search is.

use std::ops::Range;

use crate::{Observation, halvings};

/// A search: a state machine that is asked for probes and told their verdicts, in any order.
///
/// What it knows depends on the calls to [`record`](Self::record), never on those to
/// [`next`](Self::next). That is why replaying a journal restores it.
pub trait Search {
    /// What is asked: a build's number, a fragment or a subset.
    type Probe: Clone + PartialEq;

    /// Up to `free` probes worth starting beside those `running`, the most urgent first.
    /// The search is over when there are none and nothing runs.
    fn next(&mut self, running: &[Self::Probe], free: usize) -> Vec<Self::Probe>;

    /// Takes in a verdict, even that of a probe which has ceased to matter.
    fn record(&mut self, probe: &Self::Probe, observation: Observation);

    /// The [ticks](crate::Timing) whose runs a journal must forget, unless they passed. Each stretch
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

    /// Whether `probe` must run in the tree of the last run, to show that it changes the verdict.
    fn follows_the_last(&self, _probe: &Self::Probe) -> bool {
        false
    }

    /// Whether one verdict settles a probe. Such a search must hear of a journal that holds a probe
    /// as good and as bad, since it would not ask twice.
    fn trusts_each_verdict(&self) -> bool {
        false
    }

    /// How many candidates are still in doubt.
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
