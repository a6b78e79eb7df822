//! The ends, the narrowing and the checks of its answer, as a [`Search`].

use std::ops::Range;

use firstbad_results::{Check, Checks, Role};

use super::culprits::Culprits;
use super::effects::{Effect, Effects};
use super::lookahead::likely_probes;
use super::narrowing::Narrowing;
use super::{Finding, Found, Guide, Options, Subset};
use crate::proof::{Due, Ruling};
use crate::{Observation, Search, Verdict, halvings};

/// After so many runs with no failure, and each time that they have doubled, the smallest failing
/// set is run again. A search that has a failure to find hardly ever gets that far.
const BARREN_RUNS: usize = 12;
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

/// Finds a set of items that fails, and of which none is spare.
pub struct SetSearch<'a> {
    options: Options,
    effects: Effects<'a>,
    /// `None` until both ends have been run.
    narrowing: Option<Narrowing<'a>>,
    is_minimal: bool,
    exactness: Exactness,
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
            exactness: Exactness::Untried,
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
        let Some(Narrowing { failing: culprits, .. }) = &self.narrowing else {
            return Finding::Unfinished;
        };
        let answer = Culprits { effects: &self.effects, culprits };
        Finding::Found(Found {
            culprits: culprits.clone(),
            is_minimal: self.is_minimal,
            rest: self.is_minimal.then(|| answer.rest()),
            ruling: Ruling::of(self.checks(culprits)),
            is_about_others: self.effects.is_about_others(),
            has_other_values: self.is_minimal && answer.is_in_doubt(),
        })
    }

    fn fault_of_an_end(&self) -> Option<Finding> {
        let mut ends = self.effects.ends.iter().zip([Verdict::Good, Verdict::Bad]);
        ends.find_map(|(end, expected)| match self.effects.verdict(end)? {
            Verdict::Unknown => Some(Finding::UnknownEnd(end.clone())),
            verdict => (verdict != expected).then(|| Finding::WrongEnd(end.clone())),
        })
    }

    fn start(&self) -> Narrowing<'a> {
        let Effects { guide, failure_words, read, .. } = &self.effects;
        Narrowing::new(guide, guide.weights(failure_words, read))
    }

    fn plan(&mut self) -> Vec<Probe> {
        let probe = |subset: &Subset, role| Probe { subset: subset.clone(), role };
        let Effects { ends, runs, trouble, .. } = &self.effects;
        let is_doubted = |end: &&Subset| self.options.prove && runs.due(end) == Due::Repeat;
        let jobs = self.options.jobs.clamp(1, MOST_JOBS);
        if trouble.is_some() {
            return Vec::new();
        } else if let Some(Finding::WrongEnd(end) | Finding::UnknownEnd(end)) =
            self.fault_of_an_end()
        {
            let is_failure = |end: &&Subset| self.effects.verdict(end) == Some(Verdict::Bad);
            let doubted = Some(&end).filter(is_doubted).filter(is_failure);
            return Vec::from_iter(doubted.map(|end| probe(end, Role::Confirm)));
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
            return all.filter(|probe| is_new(&probe.subset)).collect();
        }

        let mut narrowing = self.narrowing.take().unwrap_or_else(|| self.start());
        let known = |subset: &Subset| self.effects.of(subset).cloned();
        let next = narrowing.advance(&known);
        self.is_minimal = next.is_none();
        let failing = &narrowing.failing;
        let wanted = match next {
            None => {
                let answer = Culprits { effects: &self.effects, culprits: failing };
                Vec::from_iter(answer.next_check(self.options).map(|it| probe(&it, Role::Confirm)))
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

    /// An answer that may be inexact is sought again, with the very values. The first one stands if
    /// that leads nowhere. Says whether the narrowing starts anew.
    fn reconsiders(&mut self, is_barren: bool) -> bool {
        let Some(Narrowing { failing: culprits, .. }) = &self.narrowing else { return false };
        let answer = Culprits { effects: &self.effects, culprits };
        let is_over = self.is_minimal && self.wanted.is_empty();
        let is_stuck = is_barren || self.is_minimal && answer.causes().is_empty();
        self.exactness = match self.exactness {
            Exactness::Untried if is_over && answer.may_be_inexact() => {
                let rest = self.effects.of(&answer.rest());
                Exactness::Trying { may_add_up: matches!(rest, Some(Effect::Fails)) }
            }
            Exactness::Trying { may_add_up }
                if is_stuck && (may_add_up || *culprits == self.effects.ends[1]) =>
            {
                Exactness::GivenUp
            }
            _ => return false,
        };
        self.effects.sort_anew(self.exactness != Exactness::GivenUp);
        (self.narrowing, self.is_minimal, self.barren_runs) = (None, false, 0);
        true
    }

    fn checks(&self, culprits: &Subset) -> Checks {
        let held_if = |holds: bool| if holds { Check::Held } else { Check::Open };
        let mut checks = Checks { before: held_if(self.is_minimal), ..Checks::default() };
        if self.options.prove {
            let answer = Culprits { effects: &self.effects, culprits };
            let is_in_doubt =
                self.effects.is_about_others() || self.is_minimal && answer.is_in_doubt();
            checks.good_run = held_if(self.wanted.is_empty());
            checks.same_failure = if self.options.compares_failures {
                held_if(!is_in_doubt)
            } else {
                Check::Needless
            };
        }
        checks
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
        if self.effects.hear(&probe.subset, observation) {
            if was_past && self.options.doubts_the_past {
                self.effects.trouble = Some(Finding::Changed(probe.subset.clone()));
            }
            (self.narrowing, self.is_minimal) = (None, false);
        }
        let is_verdict = observation.verdict != Verdict::Unknown;
        match self.effects.of(&probe.subset) {
            Some(Effect::Fails) if is_verdict && is_repeat && self.barren_runs >= self.patience => {
                self.patience *= 2;
            }
            Some(Effect::Fails) if is_verdict && was_awaited => self.barren_runs = 0,
            Some(_) if was_awaited && probe.role == Role::Search => self.barren_runs += 1,
            _ => {}
        }
        self.wanted = self.plan();
        while self.effects.trouble.is_none() && self.reconsiders(self.barren_runs >= self.patience)
        {
            self.wanted = self.plan();
        }
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.effects.runs.take_withdrawn()
    }

    fn fails_otherwise(&self, probe: &Probe) -> bool {
        self.effects.verdict(&probe.subset) == Some(Verdict::Bad)
            && self.effects.of(&probe.subset).is_some_and(|it| !matches!(it, Effect::Fails))
    }

    fn matters(&self, probe: &Probe) -> bool {
        self.wanted.contains(probe)
    }

    fn left(&self) -> usize {
        self.narrowing.as_ref().map_or(self.effects.guide.count, Narrowing::left)
    }

    fn probes_to_go(&self) -> usize {
        if self.is_minimal { 1 } else { halvings(self.left()) + 2 }
    }
}
