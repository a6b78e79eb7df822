//! What is run: a build or, in git, a commit with changes laid over it or taken out of it.

use std::collections::BTreeSet;

use crate::prior::{Guided, Prior};
use crate::{Observation, Search};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Probe {
    pub build: usize,
    /// In the order in which they are applied.
    pub patches: Vec<Patch>,
}

impl From<usize> for Probe {
    fn from(build: usize) -> Self {
        Self { build, patches: Vec::new() }
    }
}

impl Probe {
    /// The build, if it is run as it is.
    pub fn plain(&self) -> Option<usize> {
        self.patches.is_empty().then_some(self.build)
    }
}

/// A commit's change is the one against its first parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Patch {
    Out(usize),
    /// All that this commit has, and the probe lacks.
    Merge(usize),
    Over(usize),
    /// What a commit changes in the tests of this parent. With the two swapped, that is taken out.
    Tests {
        commit: usize,
        parent: usize,
    },
}

impl Patch {
    pub fn commit(self) -> usize {
        let (Self::Out(commit)
        | Self::Merge(commit)
        | Self::Over(commit)
        | Self::Tests { commit, .. }) = self;
        commit
    }
}

/// How the patches of a probe went in. In a conflict, the patch has its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fit {
    pub conflicts: usize,
    pub changes_nothing: bool,
}

/// A later commit that changed what a suspect did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Writer {
    pub commit: usize,
    /// The share of its lines there that repeat those of the suspect, or that revert them.
    pub likeness: f64,
}

/// How much of a commit is about tests that may have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tests {
    None,
    Some,
    All,
}

/// What the proof asks of a history that can be patched. An answer never changes. `read` holds the
/// files that the test was seen to read, if that is known.
pub trait Commits {
    /// `None` if the probe cannot be made.
    fn fit(&self, probe: &Probe) -> Option<Fit>;

    /// Those that wrote what the undo of `suspect` takes back, the newest first. `None` if that
    /// cannot be told.
    fn writers(&self, suspect: usize, read: &BTreeSet<String>) -> Option<Vec<Writer>>;

    /// Those that took back some of what `suspect` did.
    fn reverters(&self, suspect: usize, read: &BTreeSet<String>) -> Vec<Writer>;

    fn tests(&self, commit: usize, parent: usize, read: &BTreeSet<String>) -> Tests;
}

/// A search that asks only for builds as they are.
pub struct Unpatched<'a, S>(pub &'a mut S);

impl<S: Guided<Probe = usize>> Guided for Unpatched<'_, S> {
    fn follow(&mut self, prior: Prior) {
        self.0.follow(prior);
    }
}

impl<S: Search<Probe = usize>> Search for Unpatched<'_, S> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        let running = Vec::from_iter(running.iter().map(|probe| probe.build));
        self.0.next(&running, free).into_iter().map(Probe::from).collect()
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        probe.plain().into_iter().for_each(|build| self.0.record(&build, observation));
    }

    fn matters(&self, probe: &Probe) -> bool {
        probe.plain().is_some_and(|build| self.0.matters(&build))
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
