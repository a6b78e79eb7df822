//! The JSON results: written by the searchers, read by `report`.
//!
//! A key without a `default` is one that the Python scripts wrote too. Every other key may be
//! missing, so that their results, and those of earlier releases, still open.

mod bisect;
mod rows;
mod verify;

use std::fmt;

use firstbad_verdict::Verdict;
use serde::{Deserialize, Serialize};

pub use bisect::*;
pub use rows::*;
pub use verify::*;

/// The version of the results' layout.
pub const FORMAT: u32 = 1;

/// The keys that open every result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// 0 in a result that has only the fixed keys.
    pub format: u32,
    pub command: Vec<String>,
    /// Where the command ran.
    pub directory: String,
}

impl Origin {
    pub fn new(command: Vec<String>, directory: String) -> Self {
        Self { format: FORMAT, command, directory }
    }
}

/// How a probe ended: with a verdict, or cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunVerdict {
    Good,
    Bad,
    Unknown,
    /// Ended by us: it could no longer matter, or the search was stopped.
    Cancelled,
    /// The judge itself failed, which stopped the search.
    Aborted,
}

impl RunVerdict {
    pub fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Good => Some(Verdict::Good),
            Self::Bad => Some(Verdict::Bad),
            Self::Unknown => Some(Verdict::Unknown),
            Self::Cancelled | Self::Aborted => None,
        }
    }
}

impl From<Verdict> for RunVerdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Good => Self::Good,
            Verdict::Bad => Self::Bad,
            Verdict::Unknown => Self::Unknown,
        }
    }
}

impl fmt::Display for RunVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.verdict() {
            Some(verdict) => verdict.fmt(f),
            None if *self == Self::Cancelled => f.pad("cancelled"),
            None => f.pad("aborted"),
        }
    }
}

/// Why a build was asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A check of a good end, the bad end or a merge base.
    End,
    #[default]
    Search,
    /// A repeat under `--confirm`.
    Confirm,
}

/// One probe of a build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub name: String,
    pub position: usize,
    pub verdict: RunVerdict,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub seconds: f64,
    /// The candidates left after it; not in `verify`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left: Option<usize>,
    /// The positions of the oldest and the newest of those candidates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<[usize; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The verdict came from the journal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HistoryKind {
    Hist,
    List,
    Git,
}

/// The history that was searched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryInfo {
    pub kind: HistoryKind,
    /// The directory, list or repository, as it was given.
    pub source: String,
    /// The older ends: the good ones, or the bad ones under `--find-fix`.
    pub older: Vec<String>,
    pub newer: String,
    /// With merges, the candidates need not fill a span of positions.
    pub merges: bool,
    pub first_parent: bool,
}
