//! What a search gives back.

use std::path::PathBuf;

use firstbad_results::BisectResult;
use firstbad_search::bisect::Doubt;

pub type Outcome = firstbad_engine::Outcome<BisectResult, Hints>;

/// What bears on the next command, beside the result.
#[derive(Default)]
pub struct Hints {
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    pub doubt: Option<Doubt>,
    /// A merge base that fails in another way than the bad end.
    pub broken_base: Option<String>,
    /// The caller's files that the test names, and that some checkout lacked or had otherwise.
    pub files_to_copy: Vec<PathBuf>,
}
