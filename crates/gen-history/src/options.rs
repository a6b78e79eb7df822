//! Which lab to write, and where.

use std::collections::BTreeSet;
use std::path::PathBuf;

pub const USUAL_BUILDS: usize = 64;
pub const USUAL_ROWS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub dir: PathBuf,
    /// Write the git lab, in which this commit, from 1 to 8, is the first bad one.
    pub git: Option<usize>,
    /// Otherwise, what the builds and the rows hold.
    pub puzzle: Puzzle,
    /// Replace files that are not an unchanged lab.
    pub force: bool,
}

/// What is left open is drawn from the seed, or else is the same every time.
#[derive(Clone, Debug, Default)]
pub struct Puzzle {
    pub seed: Option<u64>,
    /// At least two.
    pub builds: Option<usize>,
    /// At least one.
    pub rows: Option<usize>,
    pub first_bad: Option<usize>,
    pub bad_row: Option<usize>,
    pub unknown: Option<BTreeSet<usize>>,
    pub healed: BTreeSet<usize>,
}

impl Puzzle {
    /// How many builds, and how many rows.
    pub fn size(&self) -> (usize, usize) {
        (self.builds.unwrap_or(USUAL_BUILDS).max(2), self.rows.unwrap_or(USUAL_ROWS).max(1))
    }
}
