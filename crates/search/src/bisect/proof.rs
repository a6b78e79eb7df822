//! The plain search, and the checks that it makes before it blames anyone.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use firstbad_results::Check;

use super::{Bisect, Finding, Options, Unstable};
use crate::failure::{Failure, Likeness};
use crate::prior::{Guided, Prior};
use crate::proof::{Due, Run, Runs};
use crate::{Graph, Observation, Search, Verdict};

/// Where more branches than this were merged under another failure, a probe each costs too much.
const MOST_SIDES: usize = 4;

/// Which checks to make, beyond running the culprit's parents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rigour {
    #[default]
    Trusting,
    /// End on a good run, and stop at a full disk. The judge itself says what the failure is.
    AnyFailure,
    /// The same, and the culprit must fail as the bad end does.
    SameFailure,
}

/// A [`Bisect`] that proves its answer.
pub struct Proof<'g> {
    pub(super) rigour: Rigour,
    pub(super) runs: Runs<usize>,
    /// The search for the first bad build.
    pub(super) first: Bisect<'g>,
    /// Once that has ended at another failure, the search for the first build with the right one.
    pub(super) later: Option<Bisect<'g>>,
    /// Builds whose other failure cannot be where the right one began.
    pub(super) aside: Vec<usize>,
    /// The failures that a look-back takes for unknown.
    pub(super) stepped_over: Vec<usize>,
    /// What earlier searches saw, and the build whose run has shown it to be out of date.
    pub(super) remembered: BTreeMap<usize, (Verdict, Option<Arc<Failure>>)>,
    pub(super) refuted_at: Option<usize>,
    pub(super) repeat_seconds: f64,
    pub(super) good_run: Check,
    pub(super) full_disk: Option<usize>,
    /// Each run that only checked: its build, and how many verdicts of that came before it.
    pub(super) checks: Vec<(usize, usize)>,
    heard: Vec<usize>,
    due: Option<usize>,
    /// The good build to end on. A journal may hold that run before one of `due`.
    witness: Option<usize>,
}

impl<'g> Proof<'g> {
    pub fn new(graph: &'g Graph, options: Options, rigour: Rigour) -> Self {
        let compares = rigour == Rigour::SameFailure;
        Self {
            rigour: if compares && options.find_fix { Rigour::AnyFailure } else { rigour },
            runs: Runs::default(),
            first: Bisect::new(graph, options),
            later: None,
            aside: Vec::new(),
            stepped_over: Vec::new(),
            remembered: BTreeMap::new(),
            refuted_at: None,
            repeat_seconds: 0.0,
            good_run: Check::Open,
            full_disk: None,
            checks: Vec::new(),
            heard: Vec::new(),
            due: None,
            witness: None,
        }
    }

    /// Has a look-back ask the oldest build first, and begin only if that is not good.
    pub fn try_oldest_first(&mut self) {
        self.first.tries_oldest_first = true;
    }

    pub fn is_looking_back(&self) -> bool {
        self.first.is_looking_back()
    }

    pub(super) fn old_state(&self) -> Verdict {
        if self.first.options.find_fix { Verdict::Bad } else { Verdict::Good }
    }

    pub(super) fn compares_failures(&self) -> bool {
        self.rigour == Rigour::SameFailure
    }

    /// The place of the run that ended a look-back.
    pub(super) fn end_of_look_back(&self) -> Option<usize> {
        let mut runs = self.runs.all.iter().take_while(|_| self.first.graph.looks_back());
        runs.position(|run| run.verdict == self.old_state())
    }

    /// A look-back passes over other failures. Once it has found a good build, those after that
    /// build count again, and no failure that it saw before that build does.
    fn step_over(&mut self) {
        let (graph, runs) = (self.first.graph, &self.runs.all);
        let end = self.end_of_look_back().map(|at| (at, graph.ancestors(runs[at].key)));
        let is_passed = |(place, run): &(usize, &Run<usize>)| match &end {
            _ if run.verdict != self.old_state().flipped() || run.key == graph.bad_end() => false,
            Some((at, is_older)) => {
                (place < at || run.is_late) && is_older[run.key] && run.key != runs[*at].key
            }
            None => graph.looks_back() && self.fails_otherwise(run.key),
        };
        let passed: Vec<_> = runs.iter().enumerate().filter(is_passed).map(|it| it.1.key).collect();
        if passed != self.stepped_over {
            self.stepped_over = passed;
            self.rebuild();
        }
    }

    /// How `build` failed, beside the bad end.
    pub(super) fn likeness(&self, build: usize) -> Option<Likeness> {
        let likeness = || self.runs.likeness(&build, &self.first.graph.bad_end());
        self.compares_failures().then(likeness).flatten()
    }

    pub(super) fn fails_otherwise(&self, build: usize) -> bool {
        self.compares_failures() && self.runs.differs(&build, &self.first.graph.bad_end())
    }

    /// Decides what is due. It looks only at the runs, so a replay comes to the same.
    fn plan(&mut self) {
        (self.later, self.due, self.witness, self.good_run) = (None, None, None, Check::Open);
        let bad_end = self.first.graph.bad_end();
        if self.check_the_disk() || !self.first.is_done() {
            return;
        }
        let finding = self.first.finding();
        let suspect = match finding {
            Finding::Found { .. } | Finding::Range(_) => Some(self.first.tip),
            Finding::Unstable(Unstable::Contradiction { bad, .. }) => Some(bad),
            _ => None,
        };
        let compares = suspect.is_some() && self.compares_failures();
        if compares && self.runs.verdict(&bad_end).is_none() {
            self.due = Some(bad_end);
            return;
        }
        let other = suspect.filter(|&suspect| self.fails_otherwise(suspect));
        match (finding, other) {
            // It was mended, so the failure in question came later.
            (Finding::Unstable(_), Some(other)) => self.set_aside(vec![other]),
            (Finding::Unstable(_), None) => self.runs.withdraw_latest(),
            (_, None) => drop(self.vouch_for(&self.first.grounds())),
            (_, Some(_)) => {
                if self.vouch_for(&[self.first.grounds(), vec![bad_end]].concat()) {
                    self.look_further();
                }
            }
        }
    }

    /// Bisects on for the first build that fails as the bad end does.
    fn look_further(&mut self) {
        let graph = self.first.graph;
        let (others, alike): (Vec<usize>, Vec<usize>) =
            self.first.seen_bad.iter().partition(|&&build| self.fails_otherwise(build));
        let mut later = self.first.afresh();
        later.options.confirm = false;
        let follows_alike = |build: usize| {
            let before_it = graph.ancestors(build);
            alike.iter().any(|&it| before_it[it])
        };
        for &build in &self.first.asked {
            let verdict = match self.first.verdicts[build] {
                // After the right failure, another one only hides it.
                _ if others.contains(&build) && follows_alike(build) => Verdict::Unknown,
                _ if others.contains(&build) => Verdict::Good,
                verdict => verdict.unwrap_or(Verdict::Unknown),
            };
            later.record(&build, verdict.into());
        }
        if later.is_done() {
            let before_it = graph.ancestors(later.tip);
            if !before_it[self.first.tip] {
                return self.set_aside(others.into_iter().filter(|&it| !before_it[it]).collect());
            }
            let edge = later.branches.edge_of(graph, &later.open);
            if self.vouch_for(&[edge, vec![later.tip]].concat()) {
                self.due = self.unasked_side(&before_it);
            }
        } else {
            self.good_run = Check::Held;
        }
        self.later = Some(later);
    }

    /// The newest commit of a branch that lacks the other failure, and was merged while that hid all
    /// else. The right one may have come in with it.
    fn unasked_side(&self, before_it: &[bool]) -> Option<usize> {
        let (first, graph) = (&self.first, self.first.graph);
        let hidden = graph.descendants(first.tip);
        let (mut is_covered, mut sides) = (first.cleared.clone(), Vec::new());
        for build in graph.candidates().rev().filter(|&it| before_it[it] && !hidden[it]) {
            if !is_covered[build] {
                sides.push(build);
                graph.mark_ancestors(build, &mut is_covered);
            }
            if sides.len() > MOST_SIDES {
                return None;
            }
        }
        sides.into_iter().find(|&side| first.is_askable(side))
    }

    fn set_aside(&mut self, builds: Vec<usize>) {
        self.aside.extend(builds);
        self.rebuild();
        self.plan();
    }

    fn rebuild(&mut self) {
        self.first = self.first.afresh();
        (0..self.runs.all.len()).for_each(|place| self.feed(place));
    }

    fn feed(&mut self, place: usize) {
        let (search, run) = (&mut self.first, &self.runs.all[place]);
        let is_aside = self.aside.contains(&run.key) || self.stepped_over.contains(&run.key);
        let verdict = if is_aside { Verdict::Unknown } else { run.verdict };
        // A check without a verdict contradicts nothing, but `--confirm` wants the same answer twice.
        if verdict != Verdict::Unknown
            || search.verdicts[run.key].is_none()
            || search.due_confirmations().contains(&run.key)
        {
            search.record(&run.key, verdict.into());
        }
    }

    /// Asks for what it takes to trust the failures of `builds`. False while that is to be run.
    fn vouch_for(&mut self, builds: &[usize]) -> bool {
        let dues: Vec<_> = builds.iter().map(|build| (*build, self.runs.due(build))).collect();
        let with = |wanted| dues.iter().find(|(_, due)| *due == wanted).map(|(build, _)| *build);
        let is_settled = dues.iter().all(|(_, due)| *due == Due::Nothing);
        self.good_run = if is_settled { Check::Held } else { Check::Open };
        self.witness = self.first.witness().filter(|it| !is_settled && !self.runs.has_lapsed(it));
        self.due = with(Due::Repeat).or(with(Due::Witness).and(self.witness));
        self.due.is_none()
    }

    /// Whether a run that ran out of space holds the search up. That is no verdict, unless it is the
    /// very failure in question.
    fn check_the_disk(&mut self) -> bool {
        let is_full = |run: &&Run<usize>| {
            run.failure.as_ref().is_some_and(|it| it.is_out_of_space(&self.runs.passes))
        };
        let graph = self.first.graph;
        let bad_end =
            if self.first.options.find_fix { graph.good_ends().start } else { graph.bad_end() };
        let Some(full) = self.runs.all.iter().find(is_full) else { return false };
        let (build, timing) = (full.key, full.timing);
        let is_the_bug = |run| is_full(&run) && run.verdict == Verdict::Bad;
        let at_the_end = self.runs.of(&bad_end).next().map(is_the_bug);
        match at_the_end {
            Some(true) => return false,
            None if !self.first.is_over() => self.due = Some(bad_end),
            _ => {
                self.runs.forget(timing.ended..timing.ended + 1);
                self.full_disk = self.full_disk.or((!timing.is_past).then_some(build));
                self.rebuild();
                self.plan();
            }
        }
        true
    }

    pub(super) fn active(&self) -> &Bisect<'g> {
        self.later.as_ref().filter(|later| !later.is_done()).unwrap_or(&self.first)
    }
}

impl Guided for Proof<'_> {
    fn follow(&mut self, prior: Prior) {
        self.later.iter_mut().for_each(|later| later.follow(prior.clone()));
        self.first.follow(prior);
    }
}

impl Search for Proof<'_> {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        match self.due {
            _ if self.full_disk.is_some() => Vec::new(),
            Some(due) => Vec::from_iter((free > 0 && !running.contains(&due)).then_some(due)),
            None => self.steered(running, free).unwrap_or_else(|| {
                self.later.as_mut().unwrap_or(&mut self.first).next(running, free)
            }),
        }
    }

    fn record(&mut self, &build: &usize, observation: Observation) {
        let is_late = !self.matters(&build);
        let is_repeat = !is_late && self.runs.verdict(&build).is_some();
        if is_repeat || self.active().due_parents.contains(&build) {
            self.checks.push((build, self.heard.iter().filter(|&&it| it == build).count()));
        }
        self.heard.push(build);
        self.check_remembered(build, observation.verdict);
        if self.rigour == Rigour::Trusting {
            // Nothing that was printed is looked at, and no sitting is doubted.
            self.runs.hear(build, observation.verdict.into(), is_late);
            self.first.record(&build, observation);
            return self.step_over();
        }
        if self.runs.hear(build, observation, is_late) {
            self.aside.clear();
            self.rebuild();
        } else {
            self.feed(self.runs.all.len() - 1);
        }
        self.step_over();
        self.plan();
        if self.due.is_none() && self.active().is_done() {
            self.due = self.due_repeat();
        }
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.runs.take_withdrawn()
    }

    fn matters(&self, build: &usize) -> bool {
        self.full_disk.is_none()
            && ([self.due, self.witness].contains(&Some(*build)) || self.active().matters(build))
    }

    fn trusts_each_verdict(&self) -> bool {
        true
    }

    fn left(&self) -> usize {
        self.active().left()
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.active().span()
    }

    fn probes_to_go(&self) -> usize {
        self.active().probes_to_go() + usize::from(self.due.is_some())
    }
}
