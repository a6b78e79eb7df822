//! What a search has proved, and what it has not.

use firstbad_results::{Aside, Check, Checks};

use super::Unstable::Changed;
use super::{Finding, Proof, Rigour, Sides};
use crate::Verdict;
use crate::failure::Likeness;
use crate::proof::Ruling;

/// What a [`Proof`] knows, whether it is over or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proven {
    pub finding: Finding,
    /// On the culprit, if there is one.
    pub ruling: Ruling,
    /// Why a range is one, if not for unknown builds.
    pub hidden_by: Option<HiddenBy>,
    /// The first build that fails as the bad end does, where the answer is an earlier one.
    pub failure_changed_at: Option<usize>,
    /// The builds whose verdicts say nothing about the answer, ascending.
    pub aside: Vec<(usize, Aside)>,
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    pub full_disk: Option<usize>,
    /// Each run that only checked: its build, and how many verdicts of that came before it.
    pub check_runs: Vec<(usize, usize)>,
    /// The build in the old state that ended a look-back.
    pub found_end: Option<usize>,
    /// The build whose run disagreed with what was [recalled](Proof::recall).
    pub refuted_at: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HiddenBy {
    /// This commit has an older bug, and the change came in with its branch.
    OlderChange(usize),
    /// From this build on, the test fails in another way.
    OtherFailure(usize),
}

impl Proof<'_> {
    pub fn proven(&self) -> Proven {
        let (first, graph) = (&self.first, self.first.graph);
        let (mut finding, mut hidden_by) =
            (first.finding(), first.carrier().map(HiddenBy::OlderChange));
        let later = self.later.as_ref().filter(|later| later.is_done());
        let mut failure_changed_at = later.map(|later| later.tip);
        // A first commit has no good parent to show that it broke anything.
        let is_hidden = self.likeness(first.tip) == Some(Likeness::Other)
            || graph.parents(first.tip).is_empty();
        if let Some(newest) = failure_changed_at.take_if(|_| is_hidden) {
            let before_it = graph.ancestors(newest);
            let inside = graph.candidates().filter(|&it| before_it[it] && !first.cleared[it]);
            let candidates = first.doubtful_roots().into_iter().chain(inside).collect();
            let last_good = first.last_good();
            finding = Finding::Range(Sides { last_good, first_bad: Some(newest), candidates });
            hidden_by = Some(HiddenBy::OtherFailure(first.tip));
        }
        let has_broken_down = match finding {
            Finding::Unstable(Changed { build, was: Verdict::Good, .. }) => {
                self.fails_otherwise(build)
            }
            _ => false,
        };
        Proven {
            ruling: Ruling::of(self.checks()),
            hidden_by: hidden_by.filter(|_| matches!(finding, Finding::Range(_))),
            has_broken_down,
            finding,
            failure_changed_at,
            aside: self.builds_aside(),
            full_disk: self.full_disk,
            check_runs: self.checks.clone(),
            found_end: self.end_of_look_back().map(|place| self.runs.all[place].key),
            refuted_at: self.refuted_at,
        }
    }

    fn builds_aside(&self) -> Vec<(usize, Aside)> {
        let first = &self.first;
        let aside = |&build: &usize| match first.branches.hold(build) {
            _ if self.fails_otherwise(build) => Some((build, Aside::OtherFailure)),
            is_old => is_old.then_some((build, Aside::OlderChange)),
        };
        // Where the first answer stands, the builds that fail as it does are what led to it.
        let stands = self.fails_otherwise(first.tip);
        let led_to_it = first.graph.descendants(first.tip);
        let failed = first.seen_bad.iter().chain(&self.aside);
        let mut builds: Vec<_> = failed
            .filter(|&&it| !(led_to_it[it] && (stands || !self.aside.contains(&it))))
            .filter_map(aside)
            .collect();
        let why = if first.is_looking_back() { Aside::OtherFailure } else { Aside::SteppedOver };
        builds.extend(self.stepped_over.iter().map(|&build| (build, why)));
        builds.sort_unstable_by_key(|(build, _)| *build);
        builds.dedup();
        builds
    }

    fn checks(&self) -> Checks {
        let (first, mut checks) = (&self.first, Checks::default());
        let is_good = |&parent: &usize| first.verdicts[parent] == Some(Verdict::Good);
        let were_run = first.graph.parents(first.tip).iter().all(is_good);
        checks.before = if were_run { Check::Held } else { Check::Open };
        if self.rigour != Rigour::Trusting {
            checks.good_run = self.good_run;
            checks.same_failure = match self.likeness(first.tip) {
                _ if self.rigour == Rigour::AnyFailure => Check::Needless,
                Some(Likeness::Same) => Check::Held,
                Some(_) => Check::Failed,
                None => Check::Open,
            };
        }
        checks
    }
}
