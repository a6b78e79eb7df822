//! The ends, the narrowing and the checks of its answer, as a [`Search`].

use std::ops::Range;

use firstbad_results::{Check, Checks, Role};

use super::culprits::Culprits;
use super::effects::{Effect, Effects};
use super::lookahead::likely_probes;
use super::narrowing::Narrowing;
use super::{Finding, Found, Guide, Options, Subset};
use crate::failure::Failure;
use crate::proof::{Due, Evidence, MOST_REPEATS, Ruling, SpareTime, State};
use crate::{Observation, Search, Verdict, halvings};

/// After so many runs with no failure, and each time that they have doubled, the smallest failing
/// set is run again. One that breaks counts twice. A search that has a failure to find hardly ever
/// gets that far.
const BARREN_RUNS: usize = 24;
/// So many sets of culprits are tried for one that all the items pass without.
const MOST_ROUNDS: usize = 4;
/// More workers would only guess further than is of use.
const MOST_JOBS: usize = 64;

#[derive(Clone, Debug)]
pub struct Probe {
    pub subset: Subset,
    /// Why it is asked. That is no part of what it is.
    pub role: Role,
}

impl PartialEq for Probe {
    fn eq(&self, other: &Self) -> bool {
        self.subset == other.subset
    }
}

/// How far the search for a failure with the same values has got.
#[derive(Clone, Copy, PartialEq)]
enum Exactness {
    Untried,
    /// Where the rest fails too, the value may be a count, to which every cause adds.
    Trying {
        may_add_up: bool,
    },
    GivenUp,
}

/// The search among the other items, once those have failed without the first culprits.
struct Further<'a> {
    /// It stands unless the undo of later culprits passes.
    first: Narrowing<'a>,
    /// All the items but the causes so far.
    among: Subset,
    rounds_left: usize,
}

/// Finds a set of items that fails, and of which none is spare.
pub struct SetSearch<'a> {
    options: Options,
    effects: Effects<'a>,
    /// `None` until both ends have been run.
    narrowing: Option<Narrowing<'a>>,
    is_minimal: bool,
    /// Once there is one, whatever is still wanted is run in spare time.
    ruling: Option<Ruling>,
    exactness: Exactness,
    further: Option<Further<'a>>,
    /// The runs that the narrowing has waited for since a set last failed, and how many are borne.
    barren_runs: usize,
    patience: usize,
    /// The most urgent first.
    wanted: Vec<Probe>,
}

impl<'a> SetSearch<'a> {
    /// A search that has asked nothing. The guide has at least one item.
    pub fn new(guide: &'a Guide, options: Options) -> Self {
        let mut search = Self {
            options,
            effects: Effects::new(guide, options.compares_failures),
            narrowing: None,
            is_minimal: false,
            ruling: None,
            exactness: Exactness::Untried,
            further: None,
            barren_runs: 0,
            patience: BARREN_RUNS,
            wanted: Vec::new(),
        };
        search.wanted = search.plan();
        search
    }

    pub fn finding(&self) -> Finding {
        if let Some(trouble) = self.effects.trouble.clone().or_else(|| self.fault_of_an_end()) {
            return trouble;
        }
        let Some(culprits) = self.culprits() else { return Finding::Unfinished };
        let (failing, rest) = (culprits.failing.clone(), self.is_minimal.then(|| culprits.rest()));
        let found = Found {
            culprits: failing.without(self.effects.guide.fixed.items()),
            failing,
            is_minimal: self.is_minimal,
            rest,
            ruling: self.ruling.unwrap_or_else(|| Ruling::of(self.checks_so_far())),
            is_cut_short: self.ruling.is_none(),
        };
        let is_answer = found.ruling.is_convicted() || !self.options.prove;
        if is_answer { Finding::Found(found) } else { Finding::Suspected(found) }
    }

    /// The items that fail without the last one.
    pub fn dropped(&self) -> impl Iterator<Item = usize> {
        (0..self.effects.guide.count).filter(|&item| !self.effects.ends[1].has(item))
    }

    fn culprits(&self) -> Option<Culprits<'_>> {
        Some(Culprits { effects: &self.effects, failing: &self.narrowing.as_ref()?.failing })
    }

    fn checks_so_far(&self) -> Checks {
        let before = if self.is_minimal { Check::Held } else { Check::Open };
        let checks = Checks { before, ..Checks::default() };
        let (same_failure, good_run) = (Check::Held, Check::Open);
        if self.options.prove { Checks { same_failure, good_run, ..checks } } else { checks }
    }

    fn fault_of_an_end(&self) -> Option<Finding> {
        let (effects, [none, all]) = (&self.effects, &self.effects.ends);
        // With tests that broke, the narrowing may come to a failure that needs no item.
        let smallest = self.culprits().filter(|it| it.items().next().is_none());
        let none = smallest.map_or(none, |it| it.failing);
        // Tests may break by themselves, as long as that is not the failure.
        let is_telling = !effects.guide.has_tests() || effects.state(none) == Some(State::New);
        match [effects.verdict(none).filter(|_| is_telling), effects.verdict(all)] {
            [Some(Verdict::Bad), _] => Some(Finding::FailsWithNone(none.clone())),
            [Some(Verdict::Unknown), _] => Some(Finding::UnknownEnd(none.clone())),
            [_, Some(Verdict::Good)] => Some(Finding::PassesWithAll(all.clone())),
            [_, Some(Verdict::Unknown)] => Some(Finding::UnknownEnd(all.clone())),
            _ => None,
        }
    }

    fn start(&self) -> Narrowing<'a> {
        let (Effects { guide, read, .. }, mut ends) = (&self.effects, self.effects.ends.clone());
        if self.effects.have_tests_broken() {
            ends[0] = Subset::none_of(guide.count);
        }
        if let Some(further) = &self.further {
            ends[1] = further.among.clone();
        }
        let words = self.effects.sought().map(Failure::words).unwrap_or_default();
        Narrowing::new(guide, ends, guide.weights(&words, read), self.options.prove)
    }

    fn plan(&mut self) -> Vec<Probe> {
        self.ruling = None;
        let probe = |subset: &Subset, role| Probe { subset: subset.clone(), role };
        let Effects { ends, runs, trouble, .. } = &self.effects;
        let jobs = self.options.jobs.clamp(1, MOST_JOBS);
        if trouble.is_some() {
            return Vec::new();
        } else if let Some(fault) = self.fault_of_an_end() {
            let Finding::FailsWithNone(end) = fault else { return Vec::new() };
            let is_past = self.effects.counted(&end).all(|run| run.timing.is_past);
            let is_doubted = self.options.prove && is_past && runs.due(&end) == Due::Repeat;
            return Vec::from_iter(is_doubted.then(|| probe(&end, Role::Confirm)));
        } else if !self.effects.has_both_ends() {
            // All the items come first, so that the run with none vouches for their failure.
            let is_new = |subset: &Subset| runs.of(subset).next().is_none();
            let known = |subset: &Subset| {
                let end = ends.iter().position(|end| end == subset)?;
                Some([Effect::Passes, Effect::Fails][end].clone())
            };
            let likely = (jobs > 1).then(|| likely_probes(&self.start(), &known, jobs));
            let likely = likely.into_iter().flatten().map(|it| probe(&it, Role::Search));
            let all = ends.iter().rev().map(|end| probe(end, Role::End)).chain(likely);
            let mut wanted = Vec::from_iter(all.filter(|probe| is_new(&probe.subset)));
            // Where every hunk is a test's, the two ends are one.
            wanted.dedup();
            return wanted;
        }

        let mut narrowing = self.narrowing.take().unwrap_or_else(|| self.start());
        let known = |subset: &Subset| self.effects.of(subset).cloned();
        let next = narrowing.advance(&known);
        self.is_minimal = next.is_none();
        let failing = &narrowing.failing;
        let wanted = match next {
            None => {
                let culprits = Culprits { effects: &self.effects, failing };
                let ruling = culprits.rule(self.options);
                self.ruling = ruling.as_ref().ok().copied();
                let next = ruling.map_or_else(Some, |ruling| self.spare_run(&culprits, ruling));
                Vec::from_iter(next.map(|it| probe(&it, Role::Confirm)))
            }
            Some(_) if self.options.prove && self.barren_runs >= self.patience => {
                vec![probe(failing, Role::Confirm)]
            }
            Some(next) if jobs == 1 => vec![probe(&next.subset, Role::Search)],
            // A running probe need not be ended for one that is only a little likelier.
            Some(_) => {
                let likely = likely_probes(&narrowing, &known, 2 * jobs);
                likely.iter().map(|it| probe(it, Role::Search)).collect()
            }
        };
        self.narrowing = Some(narrowing);
        wanted
    }

    /// A failure that comes, or stays away, by chance makes causes of innocent items.
    fn spare_run(&self, culprits: &Culprits, ruling: Ruling) -> Option<Subset> {
        let time = SpareTime {
            seconds: self.options.repeat_seconds,
            jobs: self.options.jobs,
            probes_build: false,
        };
        let repeats = culprits.claim().repeats(&self.effects, MOST_REPEATS);
        let fits = |it: &Subset| time.allows(&self.effects.runs, ruling, it);
        repeats.into_iter().find(fits).filter(|_| ruling.is_convicted())
    }

    /// Culprits that fail without the last item are about something else. Their own last one is what
    /// fails; any before it may be the polluter of both. Says whether that one is dropped.
    fn drops_an_item(&mut self) -> bool {
        let ruled = self.culprits().filter(|_| self.options.prove && self.ruling.is_some());
        let fails = |it: &Subset| self.effects.state(it) == Some(State::New);
        let stray = ruled.and_then(|it| it.without_last()).filter(fails);
        let Some(item) = stray.and_then(|it| it.items().last()) else { return false };
        self.effects.drop_item(item);
        self.exactness = Exactness::Untried;
        true
    }

    /// An answer that may be inexact is sought again, with the very values. The first one stands if
    /// that leads nowhere. Says whether the narrowing starts anew.
    fn reconsiders(&mut self) -> bool {
        let Some(answer) = self.culprits() else { return false };
        let is_barren = self.barren_runs >= self.patience;
        let is_stuck = is_barren || self.is_minimal && answer.causes().is_empty();
        let is_lost = self.ruling.is_some_and(|ruling| !ruling.is_convicted());
        self.exactness = match self.exactness {
            Exactness::Untried if self.ruling.is_some() && answer.may_be_inexact() => {
                let rest = self.effects.of(&answer.rest());
                Exactness::Trying { may_add_up: matches!(rest, Some(Effect::Fails)) }
            }
            Exactness::Trying { may_add_up }
                if is_lost
                    || is_stuck && (may_add_up || *answer.failing == self.effects.ends[1]) =>
            {
                Exactness::GivenUp
            }
            _ => return false,
        };
        self.effects.sort_anew(self.exactness != Exactness::GivenUp);
        true
    }

    /// Half of a harmless pair fails by itself, and so do the others without it. Culprits whose undo
    /// passes are better, so they are sought among those others. Says whether the narrowing changes.
    fn looks_further(&mut self) -> bool {
        let ruled = self.culprits().filter(|_| self.options.prove && self.ruling.is_some());
        let Some((answer, narrowing)) = ruled.zip(self.narrowing.as_ref()) else { return false };
        let (among, rounds_left) = match (&self.further, self.effects.state(&answer.rest())) {
            (None, Some(State::New)) => (answer.rest(), MOST_ROUNDS),
            (None, _) | (_, Some(State::Old)) => return false,
            (Some(it), _) if it.rounds_left == 0 => return false,
            (Some(it), _) => (it.among.without(it.among.beyond(&answer.rest())), it.rounds_left),
        };
        let Some(state) = self.effects.state(&among) else {
            (self.wanted, self.ruling) = (vec![Probe { subset: among, role: Role::Search }], None);
            return false;
        };
        let first = self.further.as_ref().map_or(narrowing, |it| &it.first).clone();
        let rounds_left = if state == State::New { rounds_left - 1 } else { 0 };
        self.narrowing = (rounds_left == 0).then(|| first.clone());
        self.further = Some(Further { first, among, rounds_left });
        true
    }
}

impl Search for SetSearch<'_> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        self.wanted.iter().filter(|probe| !running.contains(probe)).take(free).cloned().collect()
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        let was_awaited = self.wanted.first() == Some(probe);
        let is_repeat = self.effects.of(&probe.subset).is_some();
        let was_past = self.effects.counted(&probe.subset).any(|run| run.timing.is_past);
        let has_changed = self.effects.hear(&probe.subset, observation);
        if was_awaited && self.ruling.is_some() {
            self.effects.runs.charge_to_spare_time();
        }
        if has_changed {
            if was_past && self.options.doubts_the_past {
                self.effects.trouble = Some(Finding::Changed(probe.subset.clone()));
            }
            (self.narrowing, self.further, self.is_minimal) = (None, None, false);
        }
        let is_verdict = observation.verdict != Verdict::Unknown;
        match self.effects.of(&probe.subset) {
            Some(Effect::Fails) if is_verdict && is_repeat && self.barren_runs >= self.patience => {
                self.patience *= 2;
            }
            Some(Effect::Fails) if is_verdict && was_awaited => self.barren_runs = 0,
            Some(effect) if was_awaited && probe.role == Role::Search => {
                self.barren_runs += if matches!(effect, Effect::Passes) { 1 } else { 2 };
            }
            _ => {}
        }
        self.wanted = self.plan();
        while self.effects.trouble.is_none() {
            if self.drops_an_item() || self.reconsiders() {
                (self.narrowing, self.further) = (None, None);
            } else if !self.looks_further() {
                break;
            }
            (self.is_minimal, self.barren_runs) = (false, 0);
            self.wanted = self.plan();
        }
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.effects.runs.take_withdrawn()
    }

    fn fails_otherwise(&self, probe: &Probe) -> bool {
        self.effects.state(&probe.subset) == Some(State::Other)
    }

    fn matters(&self, probe: &Probe) -> bool {
        self.wanted.contains(probe)
    }

    fn follows_the_last(&self, probe: &Probe) -> bool {
        probe.role == Role::Confirm
    }

    fn left(&self) -> usize {
        let [none, all] = &self.effects.ends;
        self.narrowing.as_ref().map_or_else(|| all.beyond(none).count(), Narrowing::left)
    }

    fn probes_to_go(&self) -> usize {
        if self.is_minimal { 1 } else { halvings(self.left()) + 2 }
    }
}
