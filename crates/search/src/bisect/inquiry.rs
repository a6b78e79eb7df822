//! From the end of the halving to a conviction. It looks only at the runs, and is made anew after
//! each, so a replay comes to the same and a good run after a suspect moves it by itself.

use std::collections::BTreeSet;

use super::finding::{Doubt, Sides};
use super::probe::{Commits, Fit, Probe};
use super::reading::Reading;
use super::state::Bisect;
use super::view::View;
use crate::math::distinct;
use crate::proof::{Claim, Evidence, SpareTime, State};
use crate::{Graph, Verdict};

/// Why an inquiry goes no further.
pub(super) enum Halt<'g> {
    /// A run that only checks.
    Check(Probe),
    /// The runs that this search asks for, in this view.
    Search(Box<Bisect<'g>>, View<'g>),
    /// No experiment is left that could convict.
    Range(Sides, Option<Doubt>),
}

pub(super) type Step<'g, T> = Result<T, Halt<'g>>;

pub(super) struct Inquiry<'a, 'g> {
    pub graph: &'g Graph,
    /// The search of the builds as they are.
    pub first: &'a Bisect<'g>,
    pub reading: Reading<'a>,
    pub commits: Option<&'a dyn Commits>,
    pub read: &'a BTreeSet<String>,
    /// The builds that earlier searches ran, and the probes that this one has run only to check.
    pub remembered: BTreeSet<usize>,
    pub checked: &'a [Probe],
    pub spare_time: SpareTime,
    /// Whether to try patches on a stretch of unknown commits before all of it has been asked.
    pub is_hasty: bool,
    /// What is still suspected, should the search be stopped now.
    pub suspects: Sides,
    /// Whether a test is to be laid over older commits than the history has.
    pub lacks_history: bool,
}

/// A commit that is in the new state while its parents are in the old, with the same patches.
#[derive(Clone)]
pub(super) struct Suspect<'g> {
    pub build: usize,
    pub claim: Claim<Probe>,
    /// The view in which it was sought, without the patches that made some commits run.
    pub view: View<'g>,
    /// The first build that fails as the bad end does, if this one fails in other words.
    pub failure_changed_at: Option<usize>,
}

impl<'g> Suspect<'g> {
    /// With all the patches of its step.
    pub fn step_view(&self) -> View<'g> {
        let sides = self.claim.without.iter().chain([&self.claim.with]);
        sides.flat_map(|side| &side.patches).fold(self.view.clone(), |view, &patch| view.and(patch))
    }
}

impl<'g> Inquiry<'_, 'g> {
    pub fn state(&self, probe: &Probe) -> Step<'g, State> {
        self.reading.state(probe).ok_or_else(|| Halt::Check(probe.clone()))
    }

    pub fn fit(&self, probe: &Probe) -> Option<Fit> {
        self.commits?.fit(probe)
    }

    /// The search of `view`, once it is over.
    pub fn narrow(
        &self,
        view: &View<'g>,
        guess: impl Fn(&Probe, State) -> Verdict,
    ) -> Step<'g, Bisect<'g>> {
        let search = view.search(self.first, &self.reading, guess);
        match search.is_done() || self.is_hasty && search.has_unknown_stretch() {
            true => Ok(search),
            false => Err(Halt::Search(search.into(), view.clone())),
        }
    }

    /// What the runs in `view` leave open, up to the oldest build that is in the new state.
    pub fn in_doubt(&self, view: &View<'g>) -> Sides {
        let (known, cleared) = (view.known(&self.reading), view.cleared(&self.reading));
        let is_new = |&&(build, state): &&(usize, State)| state == State::New && !cleared[build];
        self.up_to(view, known.iter().find(is_new).map_or(view.top, |(build, _)| *build))
    }

    pub fn up_to(&self, view: &View<'g>, newest: usize) -> Sides {
        let (graph, cleared) = (self.graph, view.cleared(&self.reading));
        let before_it = graph.ancestors(newest);
        let inside = Vec::from_iter(graph.candidates().filter(|&it| before_it[it] && !cleared[it]));
        let mut edge = Vec::from_iter(inside.iter().flat_map(|&it| graph.parents(it)).copied());
        edge.retain(|&parent| cleared[parent] || parent < graph.candidates().start);
        let is = |build: &usize, state| self.reading.is(&view.probe(*build), state);
        let last_good = edge.iter().copied().find(|it| is(it, State::Old));
        let last_good = last_good.or(view.old_builds(&self.reading).pop());
        // A later good commit does not show that an unknown parent was good.
        edge.retain(|parent| !cleared[*parent] || is(parent, State::Unknown));
        let candidates = distinct(edge.into_iter().chain(inside));
        Sides { last_good, first_bad: Some(newest), candidates }
    }

    /// Only this one is left.
    pub fn alone(&self, build: usize) -> Sides {
        let last_good = self.graph.parents(build).first().copied();
        Sides { last_good, first_bad: Some(build), candidates: vec![build] }
    }
}

/// `sides`, widened to hold `suspects` too.
pub(super) fn with_those(mut sides: Sides, suspects: &[Suspect]) -> Sides {
    let those = suspects.iter().map(|suspect| suspect.build);
    sides.candidates = distinct(sides.candidates.into_iter().chain(those));
    let oldest = suspects.iter().min_by_key(|suspect| suspect.build);
    let before = oldest.and_then(|it| it.claim.without.first()).map(|probe| probe.build);
    Sides { last_good: before.into_iter().chain(sides.last_good).min(), ..sides }
}
