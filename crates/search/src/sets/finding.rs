//! What the search of a set comes to.

use super::Subset;
use crate::proof::Ruling;

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// Both ends are what they must be.
    Found(Found),
    /// An end has yet to be run.
    Unfinished,
    /// This end, which is none of the items or all, has the other's verdict.
    WrongEnd(Subset),
    /// This end gave no verdict.
    UnknownEnd(Subset),
    /// This subset was run again, and did not do as before.
    Changed(Subset),
    /// This subset had a verdict, and now gives none.
    Lapsed(Subset),
    /// This subset ran out of disk space, and all the items did not.
    FullDisk(Subset),
}

/// The smallest set that was seen to fail as all the items do.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub culprits: Subset,
    /// Each was left out, and the failure went.
    pub is_minimal: bool,
    /// All the items but the causes, once the culprits are minimal.
    pub rest: Option<Subset>,
    /// Its check `before` is that no culprit is spare.
    pub ruling: Ruling,
    /// All the items fail without a complaint about the one that ends every probe, and with
    /// complaints about others.
    pub is_about_others: bool,
    /// The rest does not pass, and the culprits fail with other values than all the items do.
    pub has_other_values: bool,
}
