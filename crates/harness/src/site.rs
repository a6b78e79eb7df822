//! Where a judge runs, if not in the caller's directory.

use std::path::Path;

use firstbad_history::git::GitHistory;

/// The repository whose checkouts a judge runs in.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub git: &'a GitHistory,
    /// The folder of a checkout in which it runs; empty for the top.
    pub subdirectory: &'a Path,
}
