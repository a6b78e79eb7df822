//! What the search of a set comes to.

use firstbad_results::{BisectStatus, Check, Checks};

use super::Subset;
use crate::proof::Ruling;

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// They are convicted, or no proof was asked for.
    Found(Found),
    /// An experiment is missing.
    Suspected(Found),
    /// An end has yet to be run.
    Unfinished,
    /// This subset has none of the items, and fails.
    FailsWithNone(Subset),
    /// This one has all that were not dropped, and passes.
    PassesWithAll(Subset),
    /// This end gave no verdict.
    UnknownEnd(Subset),
    /// This subset was run again, and did not do as before.
    Changed(Subset),
    /// This subset had a verdict, and now gives none.
    Lapsed(Subset),
    /// This subset ran out of disk space, and all the items did not.
    FullDisk(Subset),
}

impl Finding {
    /// The one whose run says most about it.
    pub fn subset(&self) -> Option<&Subset> {
        match self {
            Self::Found(found) | Self::Suspected(found) => Some(&found.failing),
            Self::Unfinished => None,
            Self::FailsWithNone(it)
            | Self::PassesWithAll(it)
            | Self::UnknownEnd(it)
            | Self::Changed(it)
            | Self::Lapsed(it)
            | Self::FullDisk(it) => Some(it),
        }
    }

    pub fn status(&self) -> BisectStatus {
        match self {
            Self::Found(_) => BisectStatus::Found,
            Self::FailsWithNone(_) | Self::PassesWithAll(_) => BisectStatus::NoBoundary,
            Self::Changed(_) => BisectStatus::Unstable,
            Self::FullDisk(_) => BisectStatus::Aborted,
            _ => BisectStatus::Undecided,
        }
    }
}

/// The smallest set that was seen to fail as all the items do.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub culprits: Subset,
    /// Their probe, which also has what is no item.
    pub failing: Subset,
    /// Each was left out, and the failure went.
    pub is_minimal: bool,
    /// All the items but the causes, once the culprits are minimal.
    pub rest: Option<Subset>,
    /// Its check `before` is that no culprit is spare.
    pub ruling: Ruling,
    /// The search was stopped before the ruling.
    pub is_cut_short: bool,
}

impl Found {
    /// The same, where its failure turns out to be no evidence.
    pub fn acquitted(self) -> Self {
        let checks = Checks { same_failure: Check::Open, ..self.ruling.checks() };
        Self { ruling: Ruling::of(checks), ..self }
    }
}
