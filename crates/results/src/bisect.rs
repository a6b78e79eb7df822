//! The result of `bisect-run`.

use std::collections::BTreeMap;

use firstbad_verdict::Exit;
use serde::{Deserialize, Serialize};

use crate::{HistoryInfo, Origin, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BisectStatus {
    Found,
    NoBoundary,
    Unstable,
    Range,
    Undecided,
    Aborted,
}

impl BisectStatus {
    pub fn exit(self) -> Exit {
        match self {
            Self::Found => Exit::Yes,
            Self::NoBoundary | Self::Unstable => Exit::No,
            Self::Range | Self::Undecided => Exit::CannotTell,
            Self::Aborted => Exit::Abort,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BisectResult {
    #[serde(flatten)]
    pub origin: Origin,
    pub status: Option<BisectStatus>,
    pub reason: Option<String>,
    // `deserialize_with` makes a key that may be null a required one.
    #[serde(deserialize_with = "Option::deserialize")]
    pub first_bad: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub last_good: Option<String>,
    /// Under `--find-fix` the answer is in the next two keys, and the two above are null.
    #[serde(default)]
    pub find_fix: bool,
    pub first_good: Option<String>,
    pub last_bad: Option<String>,
    #[serde(default)]
    pub candidates: Vec<String>,
    pub probes: Vec<String>,
    pub probe_count: usize,
    pub end_checks: Option<usize>,
    #[serde(default)]
    pub reused: usize,
    pub undecided: Vec<String>,
    pub revisions: Option<usize>,
    pub history: Option<HistoryInfo>,
    pub commit: Option<Commit>,
    pub landed_by: Option<String>,
    /// Git only: the subjects of the commits asked and of the first candidates, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub subjects: BTreeMap<String, String>,
    /// Noisy searches only: the probability that `candidates` holds the culprit or, for
    /// `no_boundary`, that nothing changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rates: Option<Rates>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// Noisy searches only. What it lacks of 1 is the probability that nothing changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub posterior: Option<Vec<PosteriorBin>>,
    #[serde(default)]
    pub evidence: Evidence,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub runs: Vec<Run>,
}

/// The end of the output of a good build and of a bad one, on either side of the boundary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub good: Option<Excerpt>,
    pub bad: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub name: String,
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    pub author: String,
    pub date: String,
    pub parents: Vec<String>,
    pub files: Vec<String>,
}

/// The failure rates on the good and on the bad side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    pub good: f64,
    pub bad: f64,
}

/// The levels before the step and from it on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub good: Option<f64>,
    pub bad: Option<f64>,
    /// `bad / good`; null where that has no value.
    pub ratio: Option<f64>,
}

/// The probability that the culprit is one of `builds` builds, from `position` on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PosteriorBin {
    /// The first of those builds.
    pub name: String,
    pub position: usize,
    pub builds: usize,
    pub probability: f64,
}
