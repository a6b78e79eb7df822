//! What a search has proved, and what it has not.

use firstbad_results::{Aside, Check, Checks};

use super::Unstable::Changed;
use super::finding::{Conviction, Doubt};
use super::probe::Probe;
use super::proof::Standing;
use super::{Finding, Proof, Rigour};
use crate::Verdict;
use crate::proof::State;

/// What a [`Proof`] knows, whether it is over or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proven {
    /// Unless the search is trusting, a culprit is found only with a conviction.
    pub finding: Finding,
    pub conviction: Option<Conviction>,
    pub checks: Checks,
    pub doubt: Option<Doubt>,
    /// The builds whose verdicts say nothing about the answer, ascending.
    pub aside: Vec<(usize, Aside)>,
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    pub full_disk: Option<Probe>,
    /// Each run that only checked, with how many verdicts of that probe came before it.
    pub check_runs: Vec<(Probe, usize)>,
    /// The build in the old state that ended a look-back.
    pub found_end: Option<usize>,
    /// The build whose run disagreed with what was [recalled](Proof::recall).
    pub refuted_at: Option<usize>,
    /// Whether the test that a commit brought fails at a good end, so that older commits are needed.
    pub lacks_history: bool,
}

impl Proof<'_> {
    pub fn proven(&self) -> Proven {
        let (first, reading) = (&self.first, self.reading());
        let carrier = first.carrier().map(Doubt::OlderChange);
        let (finding, doubt, conviction) = match (&self.standing, first.finding()) {
            (Some(Standing::Convicted(it)), _) => {
                let (culprit, last_good) = (it.with.build, it.without.first().map(|it| it.build));
                (Finding::Found { culprit, last_good }, None, Some(it.clone()))
            }
            (Some(Standing::Suspected(sides, doubt)), _) => {
                (Finding::Range(sides.clone()), *doubt, None)
            }
            (Some(Standing::Unstable(unstable)), _) => (Finding::Unstable(*unstable), None, None),
            (None, Finding::Found { .. } | Finding::Range(_))
                if self.rigour != Rigour::Trusting =>
            {
                (Finding::Range(self.inquiry(&[], false).suspects), carrier, None)
            }
            (None, finding @ Finding::Range(_)) => (finding, carrier, None),
            (None, finding) => (finding, None, None),
        };
        let is_good = |&parent: &usize| first.verdicts[parent] == Some(Verdict::Good);
        let were_run = first.graph.parents(first.tip).iter().all(is_good);
        let before = if were_run { Check::Held } else { Check::Open };
        let mut checks =
            conviction.as_ref().map_or(Checks { before, ..Checks::default() }, |it| it.checks);
        let is_reworded = conviction.as_ref().is_some_and(|it| it.failure_changed_at.is_some());
        if self.rigour == Rigour::AnyFailure || is_reworded {
            checks.same_failure = Check::Needless;
        }
        let has_broken_down = matches!(finding, Finding::Unstable(Changed { build, was: Verdict::Good, .. }) if reading.is(&build.into(), State::Other));
        let mut found_end = self.end_of_look_back().map(|place| self.runs.all[place].key.build);
        // A commit that lacked the test was no good end.
        if let Some(Conviction { with, without, .. }) = &conviction {
            let has_it = first.graph.descendants(with.build);
            found_end = found_end.map(|end| if has_it[end] { without[0].build } else { end });
        }
        Proven {
            aside: self.builds_aside(conviction.as_ref()),
            found_end,
            finding,
            conviction,
            checks,
            doubt,
            has_broken_down,
            full_disk: self.full_disk.clone(),
            check_runs: self.checks.clone(),
            refuted_at: self.refuted_at,
            lacks_history: self.lacks_history,
        }
    }

    fn builds_aside(&self, conviction: Option<&Conviction>) -> Vec<(usize, Aside)> {
        let (first, reading) = (&self.first, self.reading());
        let culprit = conviction.map_or(first.tip, |it| it.with.build);
        let has_it = first.graph.descendants(culprit);
        // Where a bug changed its wording, the builds that fail as it first did are what led to it.
        let is_reworded = conviction.is_some_and(|it| it.failure_changed_at.is_some());
        let why = |(probe, state): (&Probe, &State)| {
            let build = probe.plain()?;
            let is_older = first.branches.hold(build) || conviction.is_some();
            Some(match state {
                _ if self.stepped_over.contains(&build) && !first.is_looking_back() => {
                    (build, Aside::SteppedOver)
                }
                State::Other if !(is_reworded && has_it[build]) => (build, Aside::OtherFailure),
                State::New if is_older && !has_it[build] => (build, Aside::OlderChange),
                _ => return None,
            })
        };
        let mut builds = Vec::from_iter(reading.states.iter().filter_map(why));
        builds.sort_unstable_by_key(|(build, _)| *build);
        builds
    }
}
