//! What a search gives back.

use std::path::PathBuf;

use firstbad_cli::{Error, ResultFile};
use firstbad_results::{BisectResult, Run};
use firstbad_words::Stop;

#[non_exhaustive]
pub struct Outcome {
    pub result: BisectResult,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: ResultFile,
    /// Why the status is `aborted`.
    pub abort: Option<Error>,
    /// What else ended the search early.
    pub stop: Option<Stop>,
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    /// The run that says most about the result, and the end of its output.
    pub witness: Option<(Run, String)>,
    /// The caller's files that the test names, and that some checkout lacked or had otherwise.
    pub files_to_copy: Vec<PathBuf>,
}
