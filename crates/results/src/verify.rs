//! The result of `verify`.

use firstbad_verdict::Exit;
use serde::{Deserialize, Serialize};

use crate::{HistoryInfo, Origin, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerifyStatus {
    /// It is bad, its parents are good, and no build contradicts it.
    Holds,
    /// It is good, a parent is bad, or a build contradicts it.
    Refuted,
    /// Unknown builds leave it open.
    Undecided,
    Aborted,
}

impl VerifyStatus {
    pub fn exit(self) -> Exit {
        match self {
            Self::Holds => Exit::Yes,
            Self::Refuted => Exit::No,
            Self::Undecided => Exit::CannotTell,
            Self::Aborted => Exit::Abort,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VerifyResult {
    #[serde(flatten)]
    pub origin: Origin,
    pub status: Option<VerifyStatus>,
    pub reason: Option<String>,
    /// The build that was given or taken.
    pub boundary: Option<String>,
    pub boundary_bad: bool,
    /// Whether it has parents, and all were good.
    pub prev_good: bool,
    pub monotone: bool,
    /// The builds that are good after the boundary, or bad elsewhere.
    pub contradictions: Vec<String>,
    pub checked: usize,
    #[serde(default)]
    pub reused: usize,
    pub unknown: Option<usize>,
    #[serde(default)]
    pub unknown_builds: Vec<String>,
    #[serde(default)]
    pub transitions: Vec<Transition>,
    pub history: Option<HistoryInfo>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub runs: Vec<Run>,
}

/// A change of verdict, with only unknown builds between its two sides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub from: String,
    pub to: String,
    pub kind: TransitionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TransitionKind {
    Broke,
    Fixed,
}
