//! Which fragments to feed the loader, and what their verdicts mean. No I/O.

mod bisect;
mod fragment;
mod minimize;
mod procedure;

use firstbad_cli::{Error, Result};
use firstbad_search::Search;
pub use fragment::{Fragment, Pieces, Probe, Sets, in_words, pieces_of, rows_in};
pub use procedure::investigate;

/// The loader and the file, as far as a search needs them.
pub trait Bench {
    /// Runs probes until `search` wants no more.
    fn drive(&mut self, search: &mut impl Search<Probe = Probe>) -> Result<()>;

    /// Whether blank lines come before `row`, or at the end for the row after the last.
    fn has_blank_before(&self, row: usize) -> Result<bool>;

    /// The first row that has blank lines before it.
    fn first_after_blank(&self) -> Option<usize>;

    /// Whether the loader's complaint about a fragment quotes `row`.
    fn quotes_row(&self, failed: &Fragment, row: usize) -> Result<bool>;
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub rows: usize,
    pub windows: bool,
    pub confirm: bool,
    pub all: bool,
    pub minimize: bool,
    pub max_bad: usize,
}

/// A row, or the blank lines before it, with the fragments that convict it.
#[derive(Clone, Debug)]
pub struct Blame {
    pub row: usize,
    pub is_blank: bool,
    /// What comes before it. This loads, if it holds any row.
    pub before: Fragment,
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
    /// The smallest fragment that was seen to fail.
    pub failing: Fragment,
    /// False if `max_bad` cut the work short.
    pub is_minimal: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub culprits: Vec<Blame>,
    /// No prefix loaded, so only a row from the middle speaks for the loader.
    pub no_prefix_loaded: bool,
    pub minimized: Option<Minimized>,
    /// The file without the culprits, and whether it loads.
    pub rest: Option<(Fragment, bool)>,
    /// Why the search ended without the answer that was asked for.
    pub stop: Option<Stop>,
}

#[derive(Debug)]
pub enum Stop {
    /// The whole file loads.
    NoBadRow(Fragment),
    /// The whole file fails, and so does every smaller one.
    NotARow(Fragment),
    /// `failed` holds nothing that `passed` does not.
    Unstable {
        passed: Fragment,
        failed: Fragment,
    },
    Undecided(Fragment),
    Aborted(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Aborted(error)
    }
}
