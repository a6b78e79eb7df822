//! Why there is no report, and what is amiss with one.

use std::path::PathBuf;

use firstbad_results::FORMAT;
use firstbad_verdict::{Refusal, Warning};

/// `advice` names the flag that chose the file, if one did.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(
        "there is no bisect_result.json, row_result.json, set_result.json or verify_result.json in \
         {0}; run a search with --out first, or say where its result is with --dir"
    )]
    NoResultIn(PathBuf),
    #[error("there is no result to report on; run a search first")]
    NoResult,
    #[error("{path} is past the limit of {mebibytes} MiB for a result{advice}")]
    TooLarge { path: PathBuf, mebibytes: u64, advice: String },
    #[error("{path} is empty or cut short ({cause}); run the search again, with --out")]
    CutShort { path: PathBuf, cause: String },
    #[error("{path} is no result ({cause}); name a file that --out wrote")]
    NoKind { path: PathBuf, cause: String },
    #[error("{path} is not a result of {tool} ({cause}){advice}")]
    OtherKind { path: PathBuf, tool: &'static str, cause: String, advice: String },
    #[error(
        "{path} has format {format}, and this report reads up to format {FORMAT}; use the report \
         that came with that {tool}"
    )]
    LaterFormat { path: PathBuf, tool: &'static str, format: u64 },
    #[error("{path} contradicts itself: {fault}; run {tool} again, with --out")]
    Contradictory { path: PathBuf, tool: &'static str, fault: &'static str },
    #[error("{path} and {earlier} are both results of {tool}; name only one")]
    Twice { path: PathBuf, tool: &'static str, earlier: PathBuf },
}

impl Refusal for ReportError {}

#[derive(Debug, thiserror::Error)]
pub enum ReportWarning {
    #[error("the result of verify does not confirm the search: it {0}")]
    Unconfirmed(&'static str),
    #[error("{0} is from an earlier run; --html writes it anew")]
    StalePage(&'static str),
}

impl Warning for ReportWarning {}
