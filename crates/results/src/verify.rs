//! The result of `verify`.

use firstbad_verdict::Exit;
use serde::{Deserialize, Serialize};

use crate::{HistoryInfo, Origin, Run};

/// What the check of a boundary came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerifyStatus {
    /// It is bad, its parents are good, and no build contradicts it.
    Holds,
    /// It is good, a parent is bad, or a build contradicts it.
    Refuted,
    /// Unknown builds leave it open.
    Undecided,
    /// An error or a signal stopped the check.
    Aborted,
}

impl VerifyStatus {
    /// How the tool ends with this status.
    pub fn exit(self) -> Exit {
        match self {
            Self::Holds => Exit::Yes,
            Self::Refuted => Exit::No,
            Self::Undecided => Exit::CannotTell,
            Self::Aborted => Exit::Abort,
        }
    }
}

/// A run of every build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VerifyResult {
    /// What made it.
    #[serde(flatten)]
    pub origin: Origin,
    /// What it came to.
    pub status: Option<VerifyStatus>,
    /// Why, unless the boundary holds.
    pub reason: Option<String>,
    /// The build that was given or taken.
    pub boundary: Option<String>,
    /// Whether it was bad.
    pub boundary_bad: bool,
    /// Whether it has parents, and all were good.
    pub prev_good: bool,
    /// Whether there are no contradictions.
    pub monotone: bool,
    /// The builds that are good after the boundary, or bad elsewhere.
    pub contradictions: Vec<String>,
    /// How many builds were run.
    pub checked: usize,
    /// How many verdicts came from the journal.
    #[serde(default)]
    pub reused: usize,
    /// How many builds were unknown.
    pub unknown: Option<usize>,
    /// Their names, oldest first.
    #[serde(default)]
    pub unknown_builds: Vec<String>,
    /// Every change of verdict.
    #[serde(default)]
    pub transitions: Vec<Transition>,
    /// What was checked.
    pub history: Option<HistoryInfo>,
    /// Reasons for doubt, each once.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Each probe, in the order asked.
    #[serde(default)]
    pub runs: Vec<Run>,
}

/// A change of verdict, with only unknown builds between its two sides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    /// The older build.
    pub from: String,
    /// The newer build.
    pub to: String,
    /// Which way it went.
    pub kind: TransitionKind,
}

/// Which way a verdict changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TransitionKind {
    /// From good to bad.
    Broke,
    /// From bad to good.
    Fixed,
}
