//! What a search of rows knows.

use std::ops::Range;

use firstbad_verdict::Error;

use super::Fragment;
use super::pieces::{Pieces, pieces_of};
use crate::proof::Ruling;

/// A row, or the blank lines before it, with the fragments that convict it.
#[derive(Clone, Debug)]
pub struct Blame {
    pub row: usize,
    pub is_blank: bool,
    /// What comes before it. This loads, if it holds any row.
    pub before: Fragment,
    /// The same, and the culprit.
    pub failing: Fragment,
}

impl Blame {
    /// What goes when the culprit is left out.
    pub fn pieces(&self) -> Pieces {
        let both = pieces_of(self.row);
        both.start..both.end - usize::from(self.is_blank)
    }
}

/// The earlier rows that the first culprit needs in order to fail.
#[derive(Clone, Debug)]
pub struct Minimized {
    /// Ascending.
    pub rows: Vec<usize>,
    pub failing: Fragment,
    /// False if `max_bad` cut the work short.
    pub is_minimal: bool,
}

/// The cells at fault in the first culprit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cells {
    /// From 1, ascending.
    pub columns: Vec<usize>,
    pub donor: usize,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// In the order of the file.
    pub culprits: Vec<Blame>,
    /// No prefix loaded, so only a row from the middle speaks for the loader.
    pub no_prefix_loaded: bool,
    /// What the first culprit needs, if that was asked for.
    pub minimized: Option<Minimized>,
    /// Which of its cells are at fault, if that was asked for and could be told.
    pub cells: Option<Cells>,
    /// The rows that are known to load: those before some culprit, without the earlier ones.
    pub cleared: Option<Fragment>,
    /// How many culprits were seen to fail only in a window, and not after all earlier rows.
    pub only_in_windows: usize,
    /// The file without the culprits, and whether it loads.
    pub rest: Option<(Fragment, bool)>,
    /// Why the search ended without the answer that was asked for.
    pub stop: Option<Stop>,
    /// On all the culprits, if there are any.
    pub ruling: Option<Ruling>,
    /// See [`Search::take_withdrawn`](crate::Search::take_withdrawn).
    pub withdrawn: Vec<Range<usize>>,
    /// The first of each kind.
    pub doubts: Vec<Doubt>,
}

/// What the checks of a culprit came across.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// This row loads when it comes last, and so the first prefix that fails is a longer one.
    Forgiven(usize),
    /// This row, the last, fails only with the one before it. That may be a forgiven one.
    LastTwo(usize),
    /// The `first` answer only needs the rows after it, so rows load in groups. The `row` that is
    /// blamed starts the first group that does not load.
    Grouped { first: usize, row: usize },
    /// In a dump, the rows before this one do not load without later ones. It is blamed because it
    /// brings the file's failure, although the file does not load without it either.
    LeftOut(usize),
    /// In a dump, this row fails for want of another, which may only come later.
    MayNeedLater(usize),
    /// This fragment should have shown what the failure is, but gave no verdict.
    NothingToCompare(Fragment),
    /// The first answer, `row`, fails in another way than the file. The last row of `later` is blamed.
    OtherFailure { row: usize, failing: Fragment, later: Fragment },
    /// The same, but the rows before `later_row` do not load, so the first answer stands.
    FailsOtherwise { row: usize, failing: Fragment, later_row: usize, later: Fragment },
}

/// Why no row, or no further row, is blamed.
#[derive(Debug)]
pub enum Stop {
    /// The whole file loads.
    NoBadRow(Fragment),
    /// The whole file fails, and so does every smaller one.
    NotARow(Fragment),
    /// In a folder, every row that was tried fails of the part that starts with `row`.
    NotARowOfPart { row: usize, failed: Fragment },
    /// `failed` holds nothing that `passed` does not.
    Unstable { passed: Fragment, failed: Fragment },
    /// Nothing loads, and this fragment fails in another way than it did at first.
    Changed(Fragment),
    /// This fragment gave no verdict.
    Undecided(Fragment),
    /// An error or a signal stopped the search.
    Aborted(Error),
}
