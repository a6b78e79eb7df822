//! The ends, the narrowing and the checks of its answer, as a [`Search`].

use std::ops::Range;

use firstbad_results::{Check, Checks, Role};

use super::lookahead::likely_probes;
use super::narrowing::Narrowing;
use super::outcomes::{Outcome, Outcomes};
use super::{Finding, Found, Guide, Subset};
use crate::proof::{Account, Due};
use crate::{Observation, Search, Verdict, halvings};

/// After so many runs with no failure, and each time that they have doubled, the smallest failing
/// set is run again. A search that has a failure to find hardly ever gets that far.
const BARREN_RUNS: usize = 12;
/// More workers would only guess further than is of use.
const MOST_JOBS: usize = 64;

/// The default asks one probe at a time, takes any failure, and trusts each verdict.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How many probes may run at once.
    pub jobs: usize,
    /// Whether a subset must fail as all the items do.
    pub compares_failures: bool,
    /// Whether to check that the test still works, and what the items do without the causes.
    pub prove: bool,
    /// Whether to repeat each run that the answer rests on.
    pub confirm: bool,
    /// Whether the runs of earlier sittings only steer. Those that the answer rests on are repeated,
    /// and the first that comes out otherwise ends the search.
    pub doubts_the_past: bool,
}

/// One run of the test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Probe {
    /// The items that it gets.
    pub subset: Subset,
    /// Why it is asked. That is no part of what it is.
    pub role: Role,
}

impl PartialEq for Probe {
    fn eq(&self, other: &Self) -> bool {
        self.subset == other.subset
    }
}

/// Finds a set of items that fails, and of which none is spare.
pub struct SetSearch<'a> {
    guide: &'a Guide,
    options: Options,
    outcomes: Outcomes<'a>,
    /// `None` until both ends have been run.
    narrowing: Option<Narrowing<'a>>,
    is_minimal: bool,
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
            guide,
            options,
            outcomes: Outcomes::new(guide, options.compares_failures),
            narrowing: None,
            is_minimal: false,
            barren_runs: 0,
            patience: BARREN_RUNS,
            wanted: Vec::new(),
        };
        search.wanted = search.plan();
        search
    }

    /// What is known, whether the search is over or not.
    pub fn finding(&self) -> Finding {
        if let Some(trouble) = self.outcomes.trouble.clone().or_else(|| self.fault_of_an_end()) {
            return trouble;
        }
        let Some(Narrowing { failing: culprits, .. }) = &self.narrowing else {
            return Finding::Unfinished;
        };
        let (is_done, mut checks) = (self.wanted.is_empty(), Checks::default());
        checks.before = if self.is_minimal { Check::Held } else { Check::Open };
        if self.options.prove {
            checks.good_run = if is_done { Check::Held } else { Check::Open };
            checks.same_failure =
                if self.options.compares_failures { Check::Held } else { Check::Needless };
        }
        Finding::Found(Found {
            culprits: culprits.clone(),
            is_minimal: self.is_minimal,
            rest: self.is_minimal.then(|| self.rest(culprits)),
            checks,
            is_about_others: self.outcomes.is_about_others(),
        })
    }

    fn fault_of_an_end(&self) -> Option<Finding> {
        let mut ends = self.outcomes.ends.iter().zip([Verdict::Good, Verdict::Bad]);
        ends.find_map(|(end, expected)| match self.outcomes.verdict(end)? {
            Verdict::Unknown => Some(Finding::UnknownEnd(end.clone())),
            verdict => (verdict != expected).then(|| Finding::WrongEnd(end.clone())),
        })
    }

    fn start(&self) -> Narrowing<'a> {
        let Outcomes { failure_words, read, .. } = &self.outcomes;
        Narrowing::new(self.guide, self.guide.weights(failure_words, read))
    }

    fn plan(&mut self) -> Vec<Probe> {
        let probe = |subset: &Subset, role| Probe { subset: subset.clone(), role };
        let Outcomes { ends, runs, trouble, .. } = &self.outcomes;
        let is_doubted = |end: &&Subset| self.options.prove && runs.due(end) == Due::Repeat;
        let jobs = self.options.jobs.clamp(1, MOST_JOBS);
        if trouble.is_some() {
            return Vec::new();
        } else if let Some(Finding::WrongEnd(end) | Finding::UnknownEnd(end)) =
            self.fault_of_an_end()
        {
            let is_failure = |end: &&Subset| self.outcomes.verdict(end) == Some(Verdict::Bad);
            let doubted = Some(&end).filter(is_doubted).filter(is_failure);
            return Vec::from_iter(doubted.map(|end| probe(end, Role::Confirm)));
        } else if !self.outcomes.has_both_ends() {
            // All the items come first, so that the run with none vouches for their failure.
            let is_new = |subset: &Subset| runs.of(subset).next().is_none();
            let known = |subset: &Subset| {
                let end = ends.iter().position(|end| end == subset)?;
                Some([Outcome::Passes, Outcome::Fails][end].clone())
            };
            let likely = (jobs > 1).then(|| likely_probes(&self.start(), &known, jobs));
            let likely = likely.into_iter().flatten().map(|it| probe(&it, Role::Search));
            let all = ends.iter().rev().map(|end| probe(end, Role::End)).chain(likely);
            return all.filter(|probe| is_new(&probe.subset)).collect();
        } else if is_doubted(&&ends[1]) && runs.of(&ends[1]).all(|run| !run.timing.is_past) {
            // It sounds like an outage. A journal's failure is doubted only if none like it comes.
            return vec![probe(&ends[1], Role::Confirm)];
        }

        let mut narrowing = self.narrowing.take().unwrap_or_else(|| self.start());
        let known = |subset: &Subset| self.outcomes.of(subset).cloned();
        let next = narrowing.advance(&known);
        self.is_minimal = next.is_none();
        let failing = &narrowing.failing;
        let wanted = match next {
            None => Vec::from_iter(self.next_check(failing).map(|it| probe(&it, Role::Confirm))),
            Some(_) if self.options.prove && self.barren_runs >= self.patience => {
                vec![probe(failing, Role::Confirm)]
            }
            Some(next) if jobs == 1 => vec![probe(&next.subset, Role::Search)],
            // A running probe need not be ended for one that is only a little likelier.
            Some(_) => Vec::from_iter(
                likely_probes(&narrowing, &known, 2 * jobs)
                    .iter()
                    .map(|it| probe(it, Role::Search)),
            ),
        };
        self.narrowing = Some(narrowing);
        wanted
    }

    /// All the items but the causes, or but all the culprits if none is a cause.
    fn rest(&self, culprits: &Subset) -> Subset {
        let is_cause =
            |item: &usize| self.outcomes.verdict(&culprits.without([*item])) == Some(Verdict::Good);
        let causes = Vec::from_iter(culprits.items().filter(is_cause));
        let all = &self.outcomes.ends[1];
        if causes.is_empty() { all.without(culprits.items()) } else { all.without(causes) }
    }

    fn next_check(&self, culprits: &Subset) -> Option<Subset> {
        let (outcomes, Options { prove, confirm, .. }) = (&self.outcomes, self.options);
        let grounds = || {
            [culprits.clone()].into_iter().chain(culprits.items().map(|it| culprits.without([it])))
        };
        let was_repeated = |subset: &Subset| outcomes.counted(subset).nth(1).is_some();
        let is_stale = |subset: &Subset| {
            self.options.doubts_the_past && outcomes.counted(subset).all(|run| run.timing.is_past)
        };
        if let Some(subset) = grounds().find(|it| confirm && !was_repeated(it) || is_stale(it)) {
            return Some(subset);
        } else if !prove {
            return None;
        }
        let rest = self.rest(culprits);
        match outcomes.of(&rest) {
            None => return Some(rest),
            // There is a second cause, or the culprits failed by chance.
            Some(Outcome::Fails) if !was_repeated(culprits) => return Some(culprits.clone()),
            Some(_) => {}
        }
        let failures = grounds().filter(|subset| outcomes.verdict(subset) != Some(Verdict::Good));
        let dues = Vec::from_iter(failures.map(|subset| (outcomes.runs.due(&subset), subset)));
        let repeat = dues.iter().find(|(due, _)| matches!(due, Due::Repeat | Due::Unanswered));
        let witness = dues.iter().any(|(due, _)| *due == Due::Witness).then(|| &outcomes.ends[0]);
        repeat.map(|(_, subset)| subset).or(witness).cloned()
    }
}

impl Search for SetSearch<'_> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        self.wanted.iter().filter(|probe| !running.contains(probe)).take(free).cloned().collect()
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        self.hear(probe, observation, &Account::default());
    }

    fn hear(&mut self, probe: &Probe, observation: Observation, account: &Account) {
        let was_awaited = self.wanted.first() == Some(probe);
        let is_repeat = self.outcomes.of(&probe.subset).is_some();
        let was_past = self.outcomes.counted(&probe.subset).any(|run| run.timing.is_past);
        if self.outcomes.hear(&probe.subset, observation.verdict, account) {
            let is_refuted = was_past && self.options.doubts_the_past;
            self.outcomes.trouble = is_refuted
                .then(|| Finding::Changed(probe.subset.clone()))
                .or(self.outcomes.trouble.take());
            (self.narrowing, self.is_minimal) = (None, false);
        }
        let is_verdict = observation.verdict != Verdict::Unknown;
        match self.outcomes.of(&probe.subset) {
            Some(Outcome::Fails)
                if is_verdict && is_repeat && self.barren_runs >= self.patience =>
            {
                self.patience *= 2;
            }
            Some(Outcome::Fails) if is_verdict && was_awaited => self.barren_runs = 0,
            Some(_) if was_awaited && probe.role == Role::Search => self.barren_runs += 1,
            _ => {}
        }
        self.wanted = self.plan();
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.outcomes.runs.take_withdrawn()
    }

    fn fails_otherwise(&self, probe: &Probe) -> bool {
        self.outcomes.verdict(&probe.subset) == Some(Verdict::Bad)
            && self.outcomes.of(&probe.subset).is_some_and(|it| !matches!(it, Outcome::Fails))
    }

    fn matters(&self, probe: &Probe) -> bool {
        self.wanted.contains(probe)
    }

    fn left(&self) -> usize {
        self.narrowing.as_ref().map_or(self.guide.count, Narrowing::left)
    }

    fn probes_to_go(&self) -> usize {
        if self.is_minimal { 1 } else { halvings(self.left()) + 2 }
    }
}
