//! A search with someone looking on, who may have a clock and files.

use std::ops::Range;

use crate::{Observation, Search};

/// Sees the probes and the runs of a search go by.
pub trait Watcher<S: Search + ?Sized> {
    /// Calls [`Search::next`].
    fn next(&mut self, search: &mut S, running: &[S::Probe], free: usize) -> Vec<S::Probe>;

    /// Hears of a run after `search` has.
    fn heard(&mut self, search: &S, probe: &S::Probe, observation: Observation);
}

pub struct Watched<'a, S: ?Sized, W>(pub &'a mut S, pub &'a mut W);

impl<S: Search + ?Sized, W: Watcher<S>> Search for Watched<'_, S, W> {
    type Probe = S::Probe;

    fn next(&mut self, running: &[S::Probe], free: usize) -> Vec<S::Probe> {
        self.1.next(self.0, running, free)
    }

    fn record(&mut self, probe: &S::Probe, observation: Observation) {
        self.0.record(probe, observation);
        self.1.heard(self.0, probe, observation);
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.0.take_withdrawn()
    }

    fn fails_otherwise(&self, probe: &S::Probe) -> bool {
        self.0.fails_otherwise(probe)
    }

    fn matters(&self, probe: &S::Probe) -> bool {
        self.0.matters(probe)
    }

    fn follows_the_last(&self, probe: &S::Probe) -> bool {
        self.0.follows_the_last(probe)
    }

    fn trusts_each_verdict(&self) -> bool {
        self.0.trusts_each_verdict()
    }

    fn left(&self) -> usize {
        self.0.left()
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.0.span()
    }

    fn probes_to_go(&self) -> usize {
        self.0.probes_to_go()
    }
}
