//! Why we stop, and what we warn of.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum DepsError {
    #[error("git tracks no lock file here; search by date instead, as with --since '2 weeks ago'")]
    NoLock,
    #[error("no project here names any packages; go to its folder, or name its file with --lock")]
    NoProject,
    #[error("--lock {0} lies outside the work tree")]
    Outside(PathBuf),
    #[error("{0} have changed; pick one with --lock")]
    SeveralLocks(String),
    #[error("{file} is not there {when}; name another commit, or search by date with --since")]
    Missing { file: PathBuf, when: String },
    #[error(
        "{0} has the same versions on both sides; name an older commit, or a date with --since"
    )]
    SameVersions(String),
    #[error("the project would have got the same versions at {0:.0}; name an earlier date")]
    NothingReleased(jiff::Timestamp),
    #[error("the project has no private checkout: {0}")]
    NoCheckout(String),
    #[error(
        "{count} probes in a row did not install, so the registry may be gone; the last said:\n{output}"
    )]
    NothingInstalls { count: usize, output: String },
}

impl firstbad_verdict::Refusal for DepsError {}

#[derive(Debug, thiserror::Error)]
pub enum DepsWarning {
    #[error("--repro was not written, since no lock without the causes was seen to pass")]
    NoRepro,
    #[error(
        "{0} did not take the commands that hold it back, so the project's own ranges must change"
    )]
    NoHoldBack(&'static str),
    #[error(
        "the lock of --repro needs other ranges in {0}, as the command that holds back sets them"
    )]
    OtherManifests(String),
}

impl firstbad_verdict::Warning for DepsWarning {}
