//! What the plain search knows, at any moment.

use firstbad_results::Checks;

use super::probe::Probe;
use crate::Verdict;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The culprit was seen bad, and each of its parents is good: the first is `last_good`, if it can
    /// be. A root commit has none.
    Found { culprit: usize, last_good: Option<usize> },
    /// The culprit is one of several.
    Range(Sides),
    /// No build was seen good, or none bad.
    Undecided(Sides),
    /// There is no boundary between the ends.
    NoBoundary(Premise),
    /// The verdicts cannot all be true.
    Unstable(Unstable),
}

/// What is known of a boundary that is not pinned down.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sides {
    pub last_good: Option<usize>,
    pub first_bad: Option<usize>,
    /// Ascending. A root among them stands for its ancestors too.
    pub candidates: Vec<usize>,
}

/// The end that was not what it was taken to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Premise {
    /// The change is older, or the test is at fault.
    GoodEndIsBad(usize),
    /// The test does not show the change.
    BadEndIsGood(usize),
    /// It is the good end's own branch that changed.
    BaseIsBad(usize),
}

/// Why a range is one, if not for unknown builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// This commit has an older bug, and the change came in with its branch.
    OlderChange(usize),
    /// From this build on, the test fails in another way.
    OtherFailure(usize),
    /// This commit brings the test, which passes on no older one.
    BringsTheTest(usize),
    /// The search for a fix has ended at this commit, which runs no test.
    DropsTheTest(usize),
    /// The bad end fails with this commit taken out, and no later step shows.
    UndoFails(usize),
    /// A later commit has mended the suspect, or may have made the bug anew.
    Rewritten { suspect: usize, by: usize },
    /// The end that shows the failure gave no verdict, so there is nothing to compare with.
    UnknownEnd(usize),
    /// A repeat at this build, or at its parent, gave no verdict.
    NoRedo(usize),
    /// This commit has no parent.
    Root(usize),
}

/// Two verdicts that cannot both be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unstable {
    /// `bad` is an ancestor of `good`.
    Contradiction { bad: usize, good: usize },
    /// One build gave two verdicts.
    Changed { build: usize, was: Verdict, verdict: Verdict },
}

/// The experiments that convicted a build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conviction {
    /// The two sides of the step.
    pub with: Probe,
    pub without: Vec<Probe>,
    pub undo: Option<Probe>,
    pub checks: Checks,
    /// The later causes, which the undo takes out too.
    pub also: Vec<usize>,
    /// Where the failure changes its wording, if the step's is not that of the bad end.
    pub failure_changed_at: Option<usize>,
}
