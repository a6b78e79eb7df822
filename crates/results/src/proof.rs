//! What was checked before anyone was blamed.

use serde::{Deserialize, Serialize};

/// How one check went. The later, the graver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// It does not apply, or `--match` stands in for it.
    Needless,
    Held,
    #[default]
    Off,
    /// It was cut short, or its runs gave no answer.
    Open,
    Failed,
}

/// The step, which is the first two, and the experiments that follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checks {
    /// Each parent was run and is good. For a row: the same fragment loads without it.
    pub before: Check,
    /// The culprit fails as the bad end does, or as the whole file.
    pub same_failure: Check,
    /// A good run began after the bad one had ended.
    pub good_run: Check,
    /// The whole passes with the culprit taken out. Missing where that was not tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<Check>,
    /// It failed again, after a run that passed. Missing where that was not tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redo: Option<Check>,
}

impl Checks {
    pub fn prove(self) -> bool {
        self.gravest() <= Check::Held
    }

    pub fn gravest(self) -> Check {
        let last = self.redo.or(self.undo).unwrap_or(Check::Needless);
        self.before.max(self.same_failure).max(self.good_run).max(last)
    }
}

/// Why a verdict says nothing about the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aside {
    /// It is another failure than the one that is looked for.
    OtherFailure,
    /// The commit carries an older change, which was since undone.
    OlderChange,
    /// Something around the test was broken at the time, or may have been.
    Withdrawn,
    /// It failed while the search looked back, and is older than the good build that was found.
    SteppedOver,
    /// It ran among old build output, which turned out to decide verdicts.
    OldOutput,
    /// It ran from scratch, only to see whether old build output decides verdicts.
    Trial,
    /// It ran with the packages of its own lock, only to see whether the user's decide verdicts.
    OwnPackages,
}
