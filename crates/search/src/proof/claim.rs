//! A search ends in a claim, and only experiments convict: the step, then the undo or the redo.

use firstbad_results::{Check, Checks};

use super::runs::{Due, Run, Runs};
use crate::Verdict;

/// A test that fails one time in ten by chance then fools one search in a thousand, at the most.
pub const MOST_REPEATS: usize = 3;

/// What a probe shows of the change that is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// It passes or, in the search for a fix, fails as the older end does.
    Old,
    New,
    /// It fails, but not as the user's whole does.
    Other,
    Unknown,
}

/// The runs of a search, and what it makes of them.
pub(crate) trait Evidence {
    type Probe: Clone + PartialEq;

    fn runs(&self) -> &Runs<Self::Probe>;

    /// `None` if it has yet to be run.
    fn state(&self, probe: &Self::Probe) -> Option<State>;
}

/// One probe is in the new state and others are in the old, so the difference is to blame.
#[derive(Clone, Debug)]
pub(crate) struct Claim<Probe> {
    pub with: Probe,
    /// All else being the same: a commit's parents, or the culprits less their causes.
    pub without: Vec<Probe>,
    /// The user's whole with the difference taken out, if that can be made.
    pub undo: Option<Probe>,
    /// Whether the redo is due even where the undo passes.
    pub needs_redo: bool,
}

/// What the experiments make of a claim, with how each went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Convicted(Checks),
    /// One failed, or was not made.
    Suspected(Checks),
}

impl Ruling {
    pub(crate) fn of(checks: Checks) -> Self {
        if checks.prove() { Self::Convicted(checks) } else { Self::Suspected(checks) }
    }

    /// Whether a result may say `proved`.
    pub fn is_convicted(self) -> bool {
        matches!(self, Self::Convicted(_))
    }

    pub fn checks(self) -> Checks {
        let (Self::Convicted(checks) | Self::Suspected(checks)) = self;
        checks
    }
}

impl<Probe: Clone + PartialEq> Claim<Probe> {
    /// The ruling, or else the experiment to make first.
    pub fn rule(&self, evidence: &impl Evidence<Probe = Probe>) -> Result<Ruling, Probe> {
        let check = |probe: &Probe, expected: State| match evidence.state(probe) {
            None => Err(probe.clone()),
            Some(state) if state == expected => Ok(Check::Held),
            Some(State::Other | State::Unknown) => Ok(Check::Open),
            Some(_) => Ok(Check::Failed),
        };
        let mut checks = Checks {
            same_failure: check(&self.with, State::New)?,
            good_run: Check::Open,
            ..Checks::default()
        };
        checks.before = if self.without.is_empty() { Check::Open } else { Check::Held };
        for probe in &self.without {
            checks.before = checks.before.max(check(probe, State::Old)?);
        }
        if checks.before.max(checks.same_failure) > Check::Held {
            return Ok(Ruling::Suspected(checks));
        }
        checks.undo = self.undo.as_ref().map(|undo| check(undo, State::Old)).transpose()?;
        let undo = self.undo.as_ref().filter(|_| checks.undo == Some(Check::Held));
        let needs_redo = self.needs_redo || undo.is_none();
        for probe in self.without.iter().filter(|_| needs_redo).chain(undo) {
            checks.before = checks.before.max(turns(evidence, probe, &self.with)?);
        }
        checks.same_failure = self.turns_the_verdict(evidence)?;
        if needs_redo {
            checks.redo = Some(self.settle(evidence.runs(), Runs::due_for_redo)?);
        }
        checks.good_run = self.settle(evidence.runs(), Runs::due)?;
        Ok(Ruling::of(checks))
    }

    /// Whether its new side is so by itself, and not by old output. Or else the run to make first.
    pub fn turns_the_verdict(
        &self,
        evidence: &impl Evidence<Probe = Probe>,
    ) -> Result<Check, Probe> {
        self.without.first().map_or(Ok(Check::Open), |old| turns(evidence, &self.with, old))
    }

    fn sides(&self) -> impl Iterator<Item = &Probe> {
        [&self.with].into_iter().chain(&self.without)
    }

    /// Asks for all that is `due` to the failures of the step.
    fn settle(
        &self,
        runs: &Runs<Probe>,
        due: fn(&Runs<Probe>, &Probe) -> Due,
    ) -> Result<Check, Probe> {
        for side in self.sides() {
            let others = || self.sides().filter(|it| *it != side && !runs.has_lapsed(it));
            let with = |verdict| others().find(|it| runs.verdict(it) == Some(verdict));
            // Under a pattern, a failure that does not match is good, and a match speaks for it.
            let matching = with(Verdict::Bad).filter(|_| runs.verdict(side) == Some(Verdict::Good));
            match (due(runs, side), with(Verdict::Good).or(matching)) {
                (Due::Nothing, _) => {}
                (Due::Repeat, _) => return Err(side.clone()),
                (Due::Witness, Some(witness)) => return Err(witness.clone()),
                _ => return Ok(Check::Open),
            }
        }
        Ok(Check::Held)
    }

    /// The experiments that have yet to be repeated so many `times`, the least repeated first.
    pub fn repeats(&self, evidence: &impl Evidence<Probe = Probe>, times: usize) -> Vec<Probe> {
        let undo = self.undo.iter().filter(|undo| evidence.state(undo) == Some(State::Old));
        let mut probes = Vec::from_iter(self.sides().chain(undo).cloned());
        let runs = |probe: &Probe| evidence.runs().of(probe).count();
        probes.retain(|probe| runs(probe) <= times.min(MOST_REPEATS));
        probes.sort_by_key(runs);
        probes
    }
}

/// Old output can keep a verdict as it was, but cannot change it. So where there is any, `probe`
/// counts only once it has run right after one in the state of `opposite`, in the same tree.
fn turns<P: Clone + PartialEq>(
    evidence: &impl Evidence<Probe = P>,
    probe: &P,
    opposite: &P,
) -> Result<Check, P> {
    let runs = evidence.runs();
    let is_opposite = |run: &Run<P>| {
        run.verdict != Verdict::Unknown && evidence.state(&run.key) == evidence.state(opposite)
    };
    let counts = |run: &Run<P>| {
        run.turn.is_none_or(|turn| !turn.has_old_output)
            || runs.before(run).is_some_and(is_opposite)
    };
    let tries = |key: &P| runs.of(key).filter(|run| !run.timing.is_past).count();
    match runs.last_to_follow().is_some_and(is_opposite) {
        _ if runs.of(probe).any(|run| run.verdict != Verdict::Unknown && counts(run)) => {
            Ok(Check::Held)
        }
        true if tries(probe) <= 2 * MOST_REPEATS => Err(probe.clone()),
        false if !runs.has_lapsed(opposite) && tries(probe) <= 2 * MOST_REPEATS => {
            Err(opposite.clone())
        }
        _ => Ok(Check::Open),
    }
}
