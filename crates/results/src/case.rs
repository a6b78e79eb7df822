//! A result of any kind, in the one shape that is put into words.

use std::ops::Range;

use firstbad_verdict::RunVerdict;

use crate::{
    Aside, BisectResult, BisectStatus as Status, Checks, Commit, Evidence, HistoryInfo,
    HistoryKind, Origin, Role, RowResult, SetResult, Settings, VerifyResult, short_id,
};

pub struct Case<'a> {
    pub kind: Kind<'a>,
    pub nouns: Nouns,
    /// A set that may have some to spare is a `Range`. A boundary of `verify` is `Found` if it
    /// holds, and `NoBoundary` if it is refuted.
    pub status: Status,
    /// Why, unless a culprit was found.
    pub reason: Option<&'a str>,
    /// How many rows or items there were, or how many builds with the older end.
    pub size: Option<usize>,
    /// The culprits if the status is `Found`, and else what is still suspected.
    pub suspects: Vec<String>,
    pub checks: Option<Checks>,
    pub probe_count: usize,
    /// How many of the probes came from the journal.
    pub reused: usize,
    /// In the order asked. A result need not list them.
    pub probes: Vec<Probe<'a>>,
    pub evidence: Option<&'a Evidence>,
    /// The commit that is blamed, or whose hunks were searched.
    pub commit: Option<&'a Commit>,
    pub history: Option<&'a HistoryInfo>,
    pub warnings: &'a [String],
    pub origin: &'a Origin,
    pub pinned_command: &'a [String],
}

/// With the stored result, for what only that kind has.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    History(&'a BisectResult),
    Verify(&'a VerifyResult),
    Rows(&'a RowResult),
    Set(&'a SetResult),
}

#[derive(Clone, Copy)]
pub struct Nouns {
    /// What may be blamed, such as `hunk`, and the same over a column.
    pub one: &'static str,
    pub column: &'static str,
    /// The whole search, over its part of a report.
    pub topic: &'static str,
}

#[derive(Default)]
pub struct Probe<'a> {
    pub number: usize,
    /// The build's name, or the rows or items in words.
    pub label: String,
    /// A result with only the fixed keys may leave it open.
    pub verdict: Option<RunVerdict>,
    pub reason: &'a str,
    pub role: Role,
    pub aside: Option<Aside>,
    pub left: Option<usize>,
    /// Where it lies among the builds or the rows, from 0.
    pub place: Option<usize>,
    /// The places that were in doubt after it.
    pub doubt: Option<Range<usize>>,
    pub value: Option<f64>,
    pub seconds: Option<f64>,
    pub reused: bool,
}

impl<'a> Case<'a> {
    pub fn culprit(&self) -> Option<&str> {
        self.suspects.first().filter(|_| self.status == Status::Found).map(String::as_str)
    }

    /// Whether it says that one of its suspects is at fault.
    pub fn has_answer(&self) -> bool {
        matches!(self.status, Status::Found | Status::Range)
    }

    pub fn is_proved(&self) -> bool {
        self.checks.is_some_and(Checks::prove)
    }

    /// How many could have been the culprit at the start.
    pub fn candidates(&self) -> Option<usize> {
        Some(self.size?.saturating_sub(self.history_result().is_some().into()))
    }

    pub fn history_result(&self) -> Option<&'a BisectResult> {
        if let Kind::History(result) = self.kind { Some(result) } else { None }
    }

    /// The verdicts without the culprit and with it. The search for a fix has them swapped.
    pub fn states(&self) -> [RunVerdict; 2] {
        self.history_result().map_or([RunVerdict::Good, RunVerdict::Bad], BisectResult::states)
    }

    pub fn is_noisy(&self) -> bool {
        self.history_result().is_some_and(BisectResult::is_noisy)
    }

    pub fn is_git(&self) -> bool {
        self.history.is_some_and(|history| history.kind == HistoryKind::Git)
    }

    /// Whether the settings are recorded, and pass this test.
    pub fn ran_with(&self, test: impl FnOnce(&Settings) -> bool) -> bool {
        self.origin.settings.as_ref().is_some_and(test)
    }

    pub fn is_by_hand(&self) -> bool {
        self.ran_with(|settings| settings.by_hand)
    }

    /// Whether a probe passed by not matching `--match`, which is less than working.
    pub fn has_pattern(&self) -> bool {
        self.ran_with(|settings| settings.judge.pattern.is_some())
    }

    pub fn short<'n>(&self, name: &'n str) -> &'n str {
        if self.is_git() { short_id(name) } else { name }
    }

    pub fn asked(&self, role: Role) -> impl Iterator<Item = &Probe<'a>> {
        self.probes.iter().filter(move |probe| probe.role == role)
    }
}
