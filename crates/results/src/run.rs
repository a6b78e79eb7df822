//! The account of one probe.

use firstbad_verdict::RunVerdict;
use serde::{Deserialize, Serialize};

use crate::Aside;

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
