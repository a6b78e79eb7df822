//! Why we stop, and what we warn of.

use std::io;
use std::path::PathBuf;

use firstbad_verdict::Error;

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("cannot start a probe: {0}; try a lower --jobs")]
    NoPipe(io::Error),
    #[error("{0}")]
    Pattern(regex::Error),
    #[error("cannot follow a probe: {0}")]
    LostProbe(io::Error),
    #[error("cannot find the launcher `{0}`; check --launcher")]
    NoLauncher(String),
    #[error("the launcher `{line}` {ending} and left no outcome:\n{output}\n{advice}")]
    NoOutcome { line: String, ending: String, output: String, advice: String },
    #[error("the job got {0}")]
    JobSignalled(String),
    #[error(
        "the node cannot see the work directory {folder}: {error}; name a shared one with \
         --work-dir, and run the job as the same user"
    )]
    HiddenFromNode { folder: PathBuf, error: io::Error },
    #[error("{what} {path} would change {input}, which this run uses; name another place")]
    WouldChangeInput { what: String, path: PathBuf, input: PathBuf },
    #[error("cannot catch signals: {0}")]
    NoSignals(io::Error),
    /// In the node's own words.
    #[error("{0}")]
    OnNode(String),
}

impl firstbad_verdict::Refusal for ProcessError {
    fn is_about_flags(&self) -> bool {
        matches!(self, Self::Pattern(..))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ProcessWarning {
    #[error("the job for {0} may still be running; end it")]
    JobMayRun(String),
    #[error("{0}")]
    ScratchStays(Error),
}

impl firstbad_verdict::Warning for ProcessWarning {}
