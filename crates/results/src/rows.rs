//! The result of `row-bisect`.

use firstbad_verdict::Exit;
use serde::{Deserialize, Serialize};

use crate::{Origin, RunVerdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    Found,
    NoBadRow,
    NotARow,
    Unstable,
    Undecided,
    Aborted,
}

impl RowStatus {
    pub fn exit(self) -> Exit {
        match self {
            Self::Found => Exit::Yes,
            Self::NoBadRow | Self::NotARow | Self::Unstable => Exit::No,
            Self::Undecided => Exit::CannotTell,
            Self::Aborted => Exit::Abort,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowResult {
    #[serde(flatten)]
    pub origin: Origin,
    pub status: Option<RowStatus>,
    pub reason: Option<String>,
    /// The file, as it was given.
    pub file: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub bad_row: Option<usize>,
    pub line: Option<u64>,
    pub offset: Option<u64>,
    pub text: Option<String>,
    pub error: Option<String>,
    pub rows: usize,
    pub probe_count: usize,
    #[serde(default)]
    pub reused: usize,
    /// With `--all`: the culprits, ascending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bad_rows: Option<Vec<usize>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
    /// With `--all`: where each of `bad_rows` is, and what the loader said.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub culprits: Vec<Culprit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub together_with: Option<Vec<usize>>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub runs: Vec<RowRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Culprit {
    pub row: usize,
    pub line: u64,
    pub offset: u64,
    pub text: String,
    pub error: String,
}

/// Why a fragment was loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RowRole {
    #[default]
    Search,
    /// A check that the file fails, that some row loads, or that the loader forgets earlier runs.
    Premise,
    /// Tells a blank line from the row that it travels with.
    Blank,
    Confirm,
    /// The file without the culprits found so far.
    Rest,
    Minimize,
}

/// One run of the loader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowRun {
    /// How many rows the fragment held.
    pub rows: usize,
    pub bytes: u64,
    pub verdict: RunVerdict,
    pub seconds: f64,
    pub left: usize,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub role: RowRole,
    /// Which rows it held, in words, such as `rows 1-2048 without row 17`.
    #[serde(default)]
    pub fragment: String,
    /// The first and the last row still in doubt after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<[usize; 2]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}
