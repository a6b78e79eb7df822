//! What to ask next, and what is known. No I/O, clock or process.

pub mod audit;
pub mod bisect;
mod graph;
pub mod noise;
mod sums;

pub use firstbad_verdict::Verdict;
pub use graph::{Graph, Roots};
pub use sums::AncestorSums;

/// What one probe showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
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
/// What it knows depends on the calls to [`record`](Self::record) alone, never on those to
/// [`next`](Self::next). That is why replaying a journal restores it.
pub trait Search {
    type Probe: Clone + PartialEq;

    /// Up to `free` probes worth starting beside those `running`, the most urgent first.
    /// The search is over when there are none and nothing runs.
    fn next(&mut self, running: &[Self::Probe], free: usize) -> Vec<Self::Probe>;

    /// Takes in a verdict, even that of a probe which has ceased to matter.
    fn record(&mut self, probe: &Self::Probe, observation: Observation);

    /// Whether a verdict for `probe` is of use now. A running probe that is not gets cancelled,
    /// and a journal's entry that is not waits until the search asks for it.
    fn matters(&self, probe: &Self::Probe) -> bool;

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

/// ⌈log₂ candidates⌉: the most probes that plain bisection needs.
pub fn halvings(candidates: usize) -> usize {
    candidates.next_power_of_two().trailing_zeros() as usize
}
