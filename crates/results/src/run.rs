//! The account of one probe.

use firstbad_verdict::RunVerdict;
use serde::{Deserialize, Serialize};

use crate::{Aside, Patches};

/// Why a probe was asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Search,
    /// Only in a case, like `Cells`. A result has it as `End` or `Search`, and that as `Minimize`.
    LookBack,
    /// A check of a good end, the bad end or a merge base.
    End,
    /// A check that the file fails, that some row loads, or that the loader forgets earlier runs.
    Premise,
    Blank,
    /// A check of the answer, or the whole file under `--prove`.
    Confirm,
    /// The file without the culprits found so far.
    Rest,
    Minimize,
    Cells,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub name: String,
    #[serde(flatten)]
    pub patches: Patches,
    /// Its place in the history, from 0, oldest first.
    pub position: usize,
    pub verdict: RunVerdict,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<Aside>,
    /// The verdict came from the journal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}
