//! The search of a history, seen the same way whether it looked for a break or a fix.

use std::cmp::Ordering;
use std::collections::HashSet;

use firstbad_results::{Aside, BisectResult, BisectStatus, Role, Run};
use firstbad_verdict::{Direction, RunVerdict};

use crate::Names;
use crate::numbers::Unit;

pub struct SearchView<'a> {
    pub result: &'a BisectResult,
    pub status: BisectStatus,
    pub names: Names<'a>,
    /// The number of builds, with the older end.
    pub builds: Option<usize>,
    /// The builds on the older and the newer side of the boundary.
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
    /// The verdicts that belong to those sides.
    pub old: RunVerdict,
    pub new: RunVerdict,
    /// Of the numbers that were measured.
    pub unit: Unit,
}

impl<'a> SearchView<'a> {
    pub fn new(result: &'a BisectResult) -> Self {
        let [before, after] = result.sides();
        let [old, new] = result.direction().states().map(RunVerdict::from);
        let names = Names::new(result.history.as_ref(), Some(&result.subjects));
        let status = BisectStatus::Undecided;
        let (builds, unit) = (result.revisions, Unit::of(result));
        let mut search = Self { result, status, names, builds, before, after, old, new, unit };
        search.status = match (result.status, before, after) {
            (Some(status), ..) => status,
            (None, Some(_), Some(_)) if search.suspects().len() > 1 => BisectStatus::Range,
            (None, Some(_), Some(_)) => BisectStatus::Found,
            (None, None, None) if result.undecided.is_empty() => BisectStatus::NoBoundary,
            (None, ..) => BisectStatus::Undecided,
        };
        search
    }

    /// The one build that is blamed, if there is one.
    pub fn culprit(&self) -> Option<&'a str> {
        self.after.filter(|_| self.status == BisectStatus::Found)
    }

    /// How many builds could have been the culprit at the start.
    pub fn candidates(&self) -> Option<usize> {
        self.builds.map(|builds| builds.saturating_sub(1))
    }

    /// The builds that may still be the culprit. With only the fixed keys, these are the newer
    /// side and the unknown builds between the two sides.
    pub fn suspects(&self) -> Vec<&'a str> {
        if self.result.status.is_some() {
            return self.result.candidates.iter().map(String::as_str).collect();
        }
        let Some((before, after)) = self.before.zip(self.after) else { return Vec::new() };
        let unknown = self.result.undecided.iter().map(String::as_str);
        let inside =
            |name: &&str| by_number(before, name).is_lt() && by_number(name, after).is_lt();
        let mut suspects: Vec<_> = unknown.filter(inside).chain([after]).collect();
        suspects.sort_by(|a, b| by_number(a, b));
        suspects
    }

    /// Each build asked, with the verdict that the answer implies: for a result without `runs`.
    pub fn implied_verdicts(&self) -> impl Iterator<Item = (&'a str, Option<RunVerdict>)> {
        let unknown: HashSet<_> = self.result.undecided.iter().collect();
        self.result.probes.iter().map(move |name| {
            let verdict = if unknown.contains(name) {
                Some(RunVerdict::Unknown)
            } else if self.before.is_some_and(|before| by_number(name, before).is_le()) {
                Some(self.old)
            } else {
                self.after.filter(|after| by_number(name, after).is_ge()).map(|_| self.new)
            };
            (name.as_str(), verdict)
        })
    }

    /// Whether there is no boundary because the newer end is still in the old state.
    pub fn has_old_newer_end(&self) -> bool {
        let newer = self.result.history.as_ref().map(|history| &history.newer);
        let is_it = |run: &Run| Some(&run.name) == newer && run.verdict == self.old;
        self.status == BisectStatus::NoBoundary && self.result.runs.iter().any(is_it)
    }

    pub fn is_noisy(&self) -> bool {
        let BisectResult { confidence, posterior, metric, rates, .. } = self.result;
        confidence.is_some() || posterior.is_some() || metric.is_some() || rates.is_some()
    }

    /// Whether the result says that there is a change, in one build or in a range. A noisy range
    /// has no sides while it is likelier that nothing changed.
    pub fn claims_change(&self) -> bool {
        match self.status {
            BisectStatus::Found => true,
            BisectStatus::Range => !self.is_noisy() || self.before.or(self.after).is_some(),
            _ => false,
        }
    }

    /// Whether a person gave the verdicts.
    pub fn is_by_hand(&self) -> bool {
        self.result.origin.settings.as_ref().is_some_and(|settings| settings.by_hand)
    }

    /// Whether the search looked back for an older end, and found none.
    pub fn lacks_older_end(&self) -> bool {
        self.result.looked_back && self.older_ends().is_empty()
    }

    fn older_ends(&self) -> &'a [String] {
        self.result.history.as_ref().map_or(&[], |history| &history.older)
    }

    /// Whether a look-back ran this build, which is older than the end that it settled on.
    pub fn is_beyond_ends(&self, run: &Run) -> bool {
        self.result.looked_back && run.position == 0 && !self.older_ends().contains(&run.name)
    }

    /// The runs that looked back for the older end, numbered as in [`Self::runs`].
    pub fn steps_back(&self) -> Vec<(usize, &'a Run)> {
        if !self.result.looked_back {
            return Vec::new();
        }
        let runs = &self.result.runs;
        let found = runs.iter().position(|run| self.older_ends().contains(&run.name));
        let looks_back = |&(number, run): &(usize, &Run)| {
            let is_early = found.is_none_or(|found| number <= found + 1);
            run.role != Some(Role::Confirm) && (is_early || run.aside == Some(Aside::SteppedOver))
        };
        (1..).zip(runs).filter(looks_back).collect()
    }

    pub fn has_merges(&self) -> bool {
        self.result.history.as_ref().is_some_and(|history| history.merges)
    }

    /// What was looked for.
    pub fn change(&self) -> &'static str {
        match (&self.result.metric, self.result.direction()) {
            (Some(_), _) => "step",
            (None, Direction::Fix) => "fix",
            (None, Direction::Break) => "break",
        }
    }

    /// The value or the failure rate before the culprit, and from it on.
    pub fn levels(&self) -> Option<[f64; 2]> {
        let levels = match (self.result.metric, self.result.rates) {
            (Some(metric), _) => return Some([metric.good?, metric.bad?]),
            (None, rates) => [rates?.good, rates?.bad],
        };
        Some(self.result.direction().order(levels))
    }

    /// The runs with this role, each with its number among all of them, from 1. Those that
    /// looked back are not among them.
    pub fn runs(&self, role: Role) -> impl Iterator<Item = (usize, &'a Run)> {
        let back: HashSet<_> = self.steps_back().into_iter().map(|(number, _)| number).collect();
        (1..).zip(&self.result.runs).filter(move |(number, run)| {
            run.role.unwrap_or_default() == role && !back.contains(number)
        })
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.result.runs.iter().find(|run| run.name == name).map(|run| run.position)
    }
}

/// Orders names by the numbers in them, so that `r9` comes before `r10`.
fn by_number(a: &str, b: &str) -> Ordering {
    fn key(name: &str) -> Vec<(usize, &[u8])> {
        let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let weigh = |part: &[u8]| if part[0].is_ascii_digit() { part.len() } else { 0 };
        parts.map(|part| (weigh(part), part)).collect()
    }
    key(a).cmp(&key(b))
}
