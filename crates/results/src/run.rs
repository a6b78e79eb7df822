//! The account of one probe.

use std::fmt;

use firstbad_verdict::Verdict;
use serde::{Deserialize, Serialize};

use crate::Aside;

/// How a probe ended: with a verdict, or cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunVerdict {
    /// See [`Verdict::Good`].
    Good,
    /// See [`Verdict::Bad`].
    Bad,
    /// See [`Verdict::Unknown`].
    Unknown,
    /// Ended by us: it could no longer matter, or the search was stopped.
    Cancelled,
    /// The judge itself failed, which stopped the search.
    Aborted,
}

impl RunVerdict {
    /// The verdict, unless the probe was cut short.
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
    /// A step of the search itself.
    #[default]
    Search,
    /// A check of the answer.
    Confirm,
}

/// One probe of a build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The build.
    pub name: String,
    /// Its place in the history, from 0, oldest first.
    pub position: usize,
    /// How the probe ended.
    pub verdict: RunVerdict,
    /// Why.
    #[serde(default)]
    pub reason: String,
    /// Its time, with checkout and setup.
    #[serde(default)]
    pub seconds: f64,
    /// The candidates left after it; not in `verify`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left: Option<usize>,
    /// The positions of the oldest and the newest of those candidates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<[usize; 2]>,
    /// Why it was asked; not in `verify`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The number that a metric took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// Why its verdict says nothing about the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<Aside>,
    /// The verdict came from the journal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}
