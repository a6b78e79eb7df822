//! What a search of rows knows.

use std::ops::Range;

use firstbad_verdict::Error;

use super::Fragment;
use super::pieces::{Pieces, pieces_of};
use crate::proof::Ruling;

/// What speaks against a row so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grounds {
    /// It turns a pass into a failure, as a row that needs a later one does too.
    #[default]
    Step,
    /// That cannot be why, so the step need only be repeated.
    Redo,
    /// Its `rest` loads.
    Undo,
}

/// A row, or the blank lines before it, with the fragments that speak against it.
#[derive(Clone, Debug, Default)]
pub struct Blame {
    pub row: usize,
    pub is_blank: bool,
    pub failing: Fragment,
    /// The same without it: mostly the rows before it.
    pub before: Fragment,
    /// All that was searched, without it.
    pub rest: Fragment,
    pub grounds: Grounds,
    pub ruling: Option<Ruling>,
    /// Every later row that was tried fails in its place too.
    pub is_from_here_on: bool,
    /// Each row builds on the last, so the search cannot go on without it.
    pub is_irremovable: bool,
}

impl Blame {
    pub(super) fn new(row: usize, [failing, before, rest]: [Fragment; 3]) -> Self {
        Self { row, failing, before, rest, ..Self::default() }
    }

    pub(super) fn on(&self, grounds: Grounds) -> Self {
        Self { grounds, ..self.clone() }
    }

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
    pub row: usize,
    /// From 1, ascending.
    pub columns: Vec<usize>,
    pub donor: usize,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// In the order of the file.
    pub culprits: Vec<Blame>,
    /// Sound rows that load only with a culprit, and so are left out too.
    pub dependants: Vec<Blame>,
    /// The rows that no experiment has convicted or cleared.
    pub suspects: Vec<usize>,
    /// No prefix loaded, so only a row from the middle speaks for the loader.
    pub no_prefix_loaded: bool,
    /// What the first culprit needs, if that was asked for.
    pub minimized: Option<Minimized>,
    /// Which of its cells are at fault, if that was asked for and could be told.
    pub cells: Option<Cells>,
    /// The most rows that were seen to load, none of which is a culprit.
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
}

/// Why no experiment convicts the suspects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The load fails with other rows in their place too, or not in another place.
    Replaceable,
    /// Rows load only in groups, and these hold the first that does not.
    Group,
    /// Too many rows fail to put each back into a rest that loads.
    MayNeedOthers,
    /// None of them fails as the file does.
    OtherFailure,
    /// They may only need the rows of a table that was emptied.
    MayNeedTable,
    /// They refer to a row of another table that may be what fails.
    LeadsElsewhere,
    /// An experiment gave no verdict.
    Unanswered,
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
    /// The file of this `row` is at fault as a whole, and has rows of its own.
    NotARowButFile { row: usize, failed: Fragment },
    /// The number of rows is at fault. Two stretches of the file began to fail at these `counts`.
    TooMany { counts: [usize; 2], failed: Fragment },
    /// Without rows, the suspects are those that were found so far.
    Suspects(Vec<usize>, Doubt),
    /// The other rows were asked for, and were not seen to load together.
    Incomplete,
    /// They load, but not in the form in which they are written.
    NotAsWritten(Fragment),
    /// `failed` holds nothing that `passed` does not.
    Unstable { passed: Fragment, failed: Fragment },
    /// Nothing loads, and this fragment fails in another way than it did at first.
    Changed(Fragment),
    /// This fragment gave no verdict.
    Undecided(Fragment),
    /// An error or a signal stopped the search.
    Aborted(Error),
}

impl Findings {
    /// Takes back its culprits, for this reason.
    pub fn retract(&mut self, stop: Stop) {
        let suspects = if let Stop::Suspects(rows, _) = &stop { rows.clone() } else { Vec::new() };
        *self = Self { stop: Some(stop), suspects, ..Self::default() };
    }

    /// Makes suspects of the culprits that no experiment has convicted.
    pub(super) fn keep_the_convicted(&mut self) {
        let is_convicted = |it: &Blame| it.ruling.is_some_and(Ruling::is_convicted);
        // What was found before a signal stays on record, with the status that says so.
        let is_cut_short = matches!(self.stop, Some(Stop::Aborted(_) | Stop::Undecided(_)));
        let stays = is_cut_short && self.culprits.first().is_some_and(is_convicted);
        let open = self.culprits.extract_if(.., |it| !stays && !is_convicted(it));
        self.suspects.extend(open.map(|it| it.row));
        match &self.stop {
            Some(Stop::Suspects(rows, _)) if !rows.is_empty() => self.suspects.clone_from(rows),
            Some(Stop::TooMany { .. } | Stop::NotARow(_)) => self.suspects.clear(),
            None if !self.suspects.is_empty() => {
                self.stop = Some(Stop::Suspects(Vec::new(), Doubt::Unanswered));
            }
            _ => {}
        }
        self.suspects.retain(|row| self.culprits.iter().all(|it| it.row != *row));
        self.suspects.sort_unstable();
        self.culprits.sort_by_key(|it| it.row);
    }
}
