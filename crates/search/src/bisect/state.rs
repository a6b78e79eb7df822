//! The state of the plain search, and how a verdict changes it.

use std::sync::Arc;

use super::{Finding, Premise, Sides, Unstable};
use crate::branches::Branches;
use crate::math::distinct;
use crate::prior::{Guided, Prior};
use crate::{Graph, Observation, Search, Verdict, halvings};

/// With the ends unknown too, this many unknown probes show that the judge can judge nothing.
const PATIENCE: usize = 8;
/// After more bad builds than this and no other, a good end that was spared is asked.
const BAD_RUN: usize = 3;
/// Fewer unknown builds than this may well be scattered.
const SHORTEST_STRETCH: usize = 3;

/// Where to ask when the best build is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detour {
    /// Where a verdict is likely and worth most, going by the unknowns seen so far.
    #[default]
    Adaptive,
    /// mid−1, mid+1, mid−2 and so on.
    Neighbours,
    /// The builds that split the candidates next best.
    NextBest,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub detour: Detour,
    /// Ask an end only if the answer rests on it.
    pub lazy_ends: bool,
    /// The same for the good ends, whose builds are the dearest, unless the first probes are not good.
    pub spares_good_ends: bool,
    /// Ask again at the culprit and its parents.
    pub confirm: bool,
    /// Look for the first good build. Findings then say "good" for the old state all the same.
    pub find_fix: bool,
    /// For each build, whether to suspect it first. A hint: it never clears the others.
    pub suspects: Option<Vec<bool>>,
    /// Experiments follow, so on a line too, bad before good is a mended bug and no contradiction.
    pub is_proving: bool,
}

/// Halves the candidates of a graph until one is left. Without a good end, it first
/// [looks back](Graph::looks_back) for one.
#[derive(Clone)]
pub struct Bisect<'g> {
    pub(super) graph: &'g Graph,
    pub(super) options: Options,
    pub(super) prior: Prior,
    /// For a look-back: the bad end and its first parents.
    pub(super) main_line: Arc<[usize]>,
    /// Whether the last of those is asked first, as a good end would be.
    pub(super) tries_oldest_first: bool,
    /// The good ends that are asked only if the answer rests on them.
    pub(super) trusted_ends: Vec<usize>,
    pub(super) verdicts: Vec<Option<Verdict>>,
    pub(super) asked: Vec<usize>,
    pub(super) seen_bad: Vec<usize>,
    pub(super) newest_good: Option<usize>,
    /// Seen good, or an ancestor of a build that was.
    pub(super) cleared: Vec<bool>,
    /// The oldest build seen bad, or until then the bad end.
    pub(super) tip: usize,
    /// The candidates, ascending: the tip and its ancestors, less the cleared ones and the roots.
    pub(super) open: Vec<usize>,
    /// Where an older bug makes a bad verdict say nothing. They stay candidates, but are not asked.
    pub(super) branches: Branches,
    /// What is still to be run at the edge of the candidates, once they can be narrowed no more.
    pub(super) due_parents: Vec<usize>,
    /// The builds whose last verdict was a confirmation.
    confirmed: Vec<usize>,
    pub(super) false_premise: Option<Premise>,
    pub(super) unstable: Option<Unstable>,
}

impl<'g> Bisect<'g> {
    pub fn new(graph: &'g Graph, options: Options) -> Self {
        let is_line = |build| graph.looks_back() && graph.candidates().contains(&build);
        Self {
            graph,
            options,
            prior: Prior::default(),
            main_line: graph.main_line().take_while(|&it| is_line(it)).collect(),
            tries_oldest_first: false,
            trusted_ends: Vec::new(),
            verdicts: vec![None; graph.size()],
            asked: Vec::new(),
            seen_bad: Vec::new(),
            newest_good: None,
            cleared: vec![false; graph.size()],
            tip: graph.bad_end(),
            open: graph.candidates().collect(),
            branches: Branches::default(),
            due_parents: Vec::new(),
            confirmed: Vec::new(),
            false_premise: None,
            unstable: None,
        }
    }

    pub(super) fn afresh(&self) -> Self {
        Self {
            prior: self.prior.clone(),
            tries_oldest_first: self.tries_oldest_first,
            trusted_ends: self.trusted_ends.clone(),
            ..Self::new(self.graph, self.options.clone())
        }
    }

    /// What is known now, whether the search is over or not.
    pub fn finding(&self) -> Finding {
        if let Some(premise) = self.false_premise {
            return Finding::NoBoundary(premise);
        } else if let Some(unstable) = self.unstable {
            return Finding::Unstable(unstable);
        } else if let Some(&oldest) = self.seen_bad.iter().min()
            && self.is_looking_back()
            && self.is_done()
        {
            return Finding::NoBoundary(Premise::GoodEndIsBad(oldest));
        }
        let candidates = [self.doubtful_roots(), self.open.clone()].concat();
        let first_bad = Some(self.tip).filter(|&tip| self.verdicts[tip] == Some(Verdict::Bad));
        if first_bad.is_none() || self.newest_good.is_none() {
            let last_good = self.newest_good;
            return Finding::Undecided(Sides { last_good, first_bad, candidates });
        }
        let last_good = self.last_good();
        let is_bad = |&parent: &usize| self.verdicts[parent] == Some(Verdict::Bad);
        match candidates[..] {
            [culprit] if !self.graph.parents(culprit).iter().any(is_bad) => {
                Finding::Found { culprit, last_good }
            }
            _ => Finding::Range(Sides { last_good, first_bad, candidates }),
        }
    }

    pub(super) fn last_good(&self) -> Option<usize> {
        self.open.iter().find_map(|&oldest| self.good_parent(oldest))
    }

    /// The first parent that is cleared; one that was itself unknown only if there is no other.
    fn good_parent(&self, build: usize) -> Option<usize> {
        let cleared = self.graph.parents(build).iter().copied().filter(|&p| self.cleared[p]);
        let cleared = cleared.filter(|&parent| self.verdicts[parent] != Some(Verdict::Bad));
        cleared.min_by_key(|&parent| self.verdicts[parent] == Some(Verdict::Unknown))
    }

    pub(super) fn is_open(&self, build: usize) -> bool {
        self.open.binary_search(&build).is_ok()
    }

    pub(super) fn is_askable(&self, build: usize) -> bool {
        self.verdicts[build].is_none() && build != self.tip && !self.branches.hold(build)
    }

    pub(super) fn is_over(&self) -> bool {
        self.false_premise.is_some() || self.unstable.is_some()
    }

    pub(super) fn is_done(&self) -> bool {
        self.is_over()
            || !self.is_narrowing()
                && self.due_parents.is_empty()
                && self.due_ends().is_empty()
                && self.due_confirmations().is_empty()
    }

    fn nothing_is_judgeable(&self) -> bool {
        self.newest_good.is_none()
            && self.seen_bad.is_empty()
            && self.asked.iter().filter(|&&build| !self.graph.is_end(build)).count() >= PATIENCE
    }

    pub(super) fn is_narrowing(&self) -> bool {
        match self.is_looking_back() {
            _ if self.nothing_is_judgeable() => false,
            true => !self.look_back().is_empty(),
            false => self.open.iter().any(|&build| self.is_askable(build)),
        }
    }

    /// Whether unknown builds begin right after a good one, and end right before a bad one.
    pub(super) fn has_unknown_stretch(&self) -> bool {
        let is_unknown =
            |&it: &usize| self.verdicts[it] == Some(Verdict::Unknown) && self.is_open(it);
        let begins =
            |&it: &usize| self.graph.parents(it).iter().all(|&parent| self.cleared[parent]);
        let unknown = Vec::from_iter(self.asked.iter().copied().filter(is_unknown));
        unknown.len() >= SHORTEST_STRETCH
            && unknown.iter().any(begins)
            && self.graph.parents(self.tip).iter().any(is_unknown)
            && self.verdicts[self.tip] == Some(Verdict::Bad)
            && self.due_ends().is_empty()
    }

    /// The roots that are parents of candidates, and that no good build vouches for.
    pub(super) fn doubtful_roots(&self) -> Vec<usize> {
        let first_candidate = self.graph.candidates().start;
        if self.cleared[..first_candidate].iter().all(|&cleared| cleared) {
            return Vec::new();
        }
        let parents = self.open.iter().flat_map(|&build| self.graph.parents(build)).copied();
        distinct(parents.filter(|&parent| parent < first_candidate && !self.cleared[parent]))
    }

    /// The ends to ask now, in order.
    pub(super) fn due_ends(&self) -> Vec<usize> {
        let (good_ends, bad_end) = (self.graph.good_ends(), self.graph.bad_end());
        let mut ends: Vec<_> = self.graph.bases().collect();
        ends.extend(self.tried_first().filter(|&oldest| oldest != bad_end));
        let is_spared = self.options.spares_good_ends
            && (self.newest_good.is_some()
                || self.seen_bad.len() == self.asked.len() && self.asked.len() <= BAD_RUN);
        let is_eager = |end: &usize| {
            !(self.options.lazy_ends
                || self.trusted_ends.contains(end)
                || is_spared && *end != bad_end)
        };
        ends.extend(good_ends.clone().chain([bad_end]).filter(is_eager));
        if (self.options.lazy_ends || is_spared || !self.trusted_ends.is_empty())
            && !self.is_narrowing()
        {
            let doubtful = self.doubtful_roots();
            ends.extend(good_ends.filter(|end| !is_eager(end)).filter(|&end| {
                let vouches_for = self.graph.parents(end).iter().chain([&end]);
                self.newest_good.is_none() || vouches_for.into_iter().any(|r| doubtful.contains(r))
            }));
            ends.extend((self.tip == bad_end && !is_eager(&bad_end)).then_some(bad_end));
        }
        ends.retain(|&end| self.verdicts[end].is_none());
        ends
    }

    /// A good descendant does not show that a parent is good: a bug of its may have been fixed since.
    fn unrun_parents(&self) -> Vec<usize> {
        let has_sides = self.newest_good.is_some() && self.verdicts[self.tip] == Some(Verdict::Bad);
        if !has_sides || self.is_narrowing() || !self.due_ends().is_empty() {
            return Vec::new();
        }
        let mut edge = self.branches.edge_of(self.graph, &self.open);
        edge.retain(|&build| self.verdicts[build].is_none());
        edge
    }

    /// The builds that `--confirm` has yet to ask, once there is a culprit.
    pub(super) fn due_confirmations(&self) -> Vec<usize> {
        if !self.options.confirm
            || self.is_looking_back()
            || self.open.len() > 1
            || !self.due_ends().is_empty()
            || !self.due_parents.is_empty()
            || !matches!(self.finding(), Finding::Found { .. })
        {
            return Vec::new();
        }
        let mut both_sides = [&[self.tip], self.graph.parents(self.tip)].concat();
        // The proof wants a pass first, and then the failure again.
        both_sides.rotate_left(usize::from(self.options.is_proving && !self.options.find_fix));
        both_sides.retain(|build| !self.confirmed.contains(build));
        both_sides
    }

    fn take_first_verdict(&mut self, build: usize, verdict: Verdict) {
        self.verdicts[build] = Some(verdict);
        self.asked.push(build);
        match verdict {
            Verdict::Good => self.take_good(build),
            Verdict::Bad => self.take_bad(build),
            Verdict::Unknown => return,
        }
        if let Some(&bad) = self.seen_bad.iter().find(|&&bad| self.cleared[bad]) {
            self.take_healing(bad);
        }
    }

    /// `bad` has a good descendant.
    fn take_healing(&mut self, bad: usize) {
        let (graph, verdicts) = (self.graph, &self.verdicts);
        let is_good = |build: usize| verdicts[build] == Some(Verdict::Good);
        if !Branches::can_be_in(graph) && !self.options.is_proving {
            let good = self.asked.iter().copied().find(|&build| build > bad && is_good(build));
            self.unstable.get_or_insert(Unstable::Contradiction { bad, good: good.unwrap_or(bad) });
            return;
        }
        let (carriers, mut telling): (Vec<usize>, Vec<usize>) =
            self.seen_bad.iter().partition(|&&bad| self.cleared[bad]);
        self.branches = Branches::new(graph, &carriers, is_good);
        telling.retain(|&bad| graph.candidates().contains(&bad) && !self.branches.hold(bad));
        let start = if telling.contains(&self.tip) { self.tip } else { graph.bad_end() };
        let before_it = graph.ancestors(start);
        self.tip = telling.into_iter().filter(|&bad| before_it[bad]).min().unwrap_or(start);
        let ancestors = graph.ancestors(self.tip);
        self.open = graph.candidates().filter(|&it| ancestors[it] && !self.cleared[it]).collect();
    }

    fn take_good(&mut self, build: usize) {
        self.newest_good = self.newest_good.max(Some(build));
        if build == self.graph.bad_end() {
            self.false_premise.get_or_insert(Premise::BadEndIsGood(build));
        }
        if !self.cleared[build] {
            self.graph.mark_ancestors(build, &mut self.cleared);
            self.open.retain(|&candidate| !self.cleared[candidate]);
        }
    }

    fn take_bad(&mut self, build: usize) {
        self.seen_bad.push(build);
        if self.graph.good_ends().contains(&build) {
            self.false_premise.get_or_insert(Premise::GoodEndIsBad(build));
        } else if self.graph.bases().contains(&build) {
            self.false_premise.get_or_insert(Premise::BaseIsBad(build));
        } else if build != self.tip
            && self.is_open(build)
            && !self.branches.hold(build)
            && Some(build) != self.tried_first()
        {
            self.tip = build;
            let ancestors = self.graph.ancestors(build);
            self.open.retain(|&candidate| ancestors[candidate]);
        }
    }
}

impl Guided for Bisect<'_> {
    fn follow(&mut self, prior: Prior) {
        self.prior = prior;
    }
}

impl Search for Bisect<'_> {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        if self.is_over() {
            return Vec::new();
        }
        let mut probes = self.due_ends();
        probes.extend(self.due_parents.iter().copied().chain(self.due_confirmations()));
        probes.retain(|build| !running.contains(build));
        probes.truncate(free);
        if probes.len() < free && self.is_narrowing() && self.is_looking_back() {
            let mut steps = self.look_back();
            steps.retain(|build| !running.contains(build) && !probes.contains(build));
            probes.extend(steps.into_iter().take(free - probes.len()));
        } else if probes.len() < free && self.is_narrowing() {
            probes.extend(self.choose(running, free - probes.len()));
        }
        probes
    }

    fn record(&mut self, &build: &usize, observation: Observation) {
        let verdict = observation.verdict;
        let verdict = if self.options.find_fix { verdict.flipped() } else { verdict };
        if self.due_parents.contains(&build) || self.due_confirmations().contains(&build) {
            self.confirmed.push(build);
        }
        match self.verdicts[build] {
            None | Some(Verdict::Unknown) => self.take_first_verdict(build, verdict),
            Some(was) if was == verdict => {}
            Some(was) => {
                self.unstable.get_or_insert(Unstable::Changed { build, was, verdict });
            }
        }
        self.due_parents = self.unrun_parents();
    }

    fn matters(&self, &build: &usize) -> bool {
        !self.is_over()
            && (self.is_askable(build) && self.is_open(build) && !self.nothing_is_judgeable()
                || self.graph.is_end(build) && self.due_ends().contains(&build)
                || self.due_confirmations().contains(&build)
                || self.due_parents.contains(&build))
    }

    fn trusts_each_verdict(&self) -> bool {
        true
    }

    fn left(&self) -> usize {
        if self.false_premise.is_some() {
            return 0;
        }
        let is_unknown = |root: &usize| self.verdicts[*root] == Some(Verdict::Unknown);
        let in_doubt = self.graph.good_ends().any(|end| is_unknown(&end) && !self.cleared[end]);
        self.open.len() + if in_doubt { self.doubtful_roots().len() } else { 0 }
    }

    fn span(&self) -> Option<[usize; 2]> {
        Some([*self.open.first()?, *self.open.last()?]).filter(|_| !self.is_over())
    }

    fn probes_to_go(&self) -> usize {
        let checks =
            self.due_ends().len() + self.due_parents.len() + self.due_confirmations().len();
        halvings(self.open.len()) + checks
    }
}
