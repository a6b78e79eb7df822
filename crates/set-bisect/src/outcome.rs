//! What a search gives back.

use std::path::PathBuf;

use firstbad_cli::{Error, ResultFile};
use firstbad_results::SetResult;

#[non_exhaustive]
pub struct Outcome {
    pub result: SetResult,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: ResultFile,
    /// Why the status is `aborted`.
    pub abort: Option<Error>,
    /// Whether `max_probes` ended the search.
    pub ran_out_of_probes: bool,
    /// The place of the run that says most about the result, and the end of its output.
    pub witness: Option<(usize, String)>,
    /// Where the culprits were written.
    pub repro: Option<PathBuf>,
}
