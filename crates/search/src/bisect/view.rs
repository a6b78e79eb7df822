//! A history with the same patches on every commit, and the search for a boundary in it.

use std::cmp::Reverse;
use std::sync::Arc;

use super::probe::{Patch, Probe};
use super::reading::Reading;
use super::state::{Bisect, Options};
use crate::math::distinct;
use crate::proof::{Evidence, State};
use crate::{Graph, Search, Verdict};

#[derive(Clone)]
pub(super) struct View<'g> {
    graph: &'g Graph,
    /// Each with the builds that have its commit.
    patches: Vec<(Patch, Arc<[bool]>)>,
    /// The builds that are taken to be in the old state, and the one that is taken to be in the new.
    /// That only bounds the search, since each side of a step is run.
    pub floor: Vec<usize>,
    pub top: usize,
}

impl<'g> View<'g> {
    pub fn plain(graph: &'g Graph) -> Self {
        Self { graph, patches: Vec::new(), floor: Vec::new(), top: graph.bad_end() }
    }

    pub fn and(&self, patch: Patch) -> Self {
        let mut view = self.clone();
        if !self.has(patch) {
            view.patches.push((patch, self.graph.descendants(patch.commit()).into()));
        }
        // The newest commit is taken out first, and the oldest is laid over first.
        view.patches.sort_by_key(|&(patch, _)| match patch {
            Patch::Out(commit) => Ok(Reverse(commit)),
            _ => Err((patch.commit(), patch)),
        });
        view
    }

    pub fn patches(&self) -> impl Iterator<Item = Patch> {
        self.patches.iter().map(|(patch, _)| *patch)
    }

    pub fn has(&self, patch: Patch) -> bool {
        self.patches().any(|own| own == patch)
    }

    /// A commit is taken out only where it is, and laid over only where it is not.
    pub fn probe(&self, build: usize) -> Probe {
        let bears = |(patch, has_it): &&(Patch, Arc<[bool]>)| {
            has_it[build] == matches!(patch, Patch::Out(_))
        };
        Probe { build, patches: self.patches.iter().filter(bears).map(|it| it.0).collect() }
    }

    /// The builds that were run in this view, ascending.
    pub fn known(&self, reading: &Reading) -> Vec<(usize, State)> {
        let own = reading.states.keys().filter(|probe| **probe == self.probe(probe.build));
        let builds = distinct(own.map(|probe| probe.build)).into_iter();
        builds.filter_map(|build| Some((build, reading.state(&self.probe(build))?))).collect()
    }

    /// Those that are in the old state, or are taken to be, ascending.
    pub fn old_builds(&self, reading: &Reading) -> Vec<usize> {
        let seen = self.known(reading).into_iter().filter(|(_, state)| *state == State::Old);
        distinct(seen.map(|(build, _)| build).chain(self.floor.iter().copied()))
    }

    /// For each build, whether it or a descendant is among those.
    pub fn cleared(&self, reading: &Reading) -> Vec<bool> {
        let mut cleared = vec![false; self.graph.size()];
        self.old_builds(reading).iter().for_each(|&it| self.graph.mark_ancestors(it, &mut cleared));
        cleared
    }

    /// A search like `model` that has heard all it wants of the runs so far. `guess` gives a verdict
    /// to those that are not in the old state. Of several boundaries, it is led to the last.
    pub fn search(
        &self,
        model: &Bisect<'g>,
        reading: &Reading,
        guess: impl Fn(&Probe, State) -> Verdict,
    ) -> Bisect<'g> {
        let (graph, mut old) = (self.graph, self.old_builds(reading));
        let is_past_the_top = graph.descendants(self.top);
        old.retain(|&build| !is_past_the_top[build]);
        let (lazy_ends, suspects) = (!old.is_empty(), model.options.suspects.clone());
        let options =
            Options { lazy_ends, suspects, confirm: false, find_fix: false, ..model.options };
        let mut search = Bisect::new(graph, Options { spares_good_ends: false, ..options });
        search.prior = model.prior.clone();

        old.extend(graph.bases().filter(|_| !self.floor.is_empty()));
        old.iter().rev().for_each(|build| search.record(build, Verdict::Good.into()));
        [graph.bad_end(), self.top].iter().for_each(|it| search.record(it, Verdict::Bad.into()));
        let told = |(build, state)| (build, state, guess(&self.probe(build), state));
        let mut known = Vec::from_iter(self.known(reading).into_iter().map(told));
        // Another failure after the one in question only hides it.
        known.sort_by_key(|&(build, state, verdict)| match verdict {
            Verdict::Good => Err(Reverse(build)),
            _ => Ok((state != State::New, build)),
        });
        while let Some(&(build, state, verdict)) = known.iter().find(|it| search.matters(&it.0)) {
            let is_beside = state == State::Unknown && !search.is_open(build);
            search.record(&build, if is_beside { Verdict::Unknown } else { verdict }.into());
        }
        search
    }
}
