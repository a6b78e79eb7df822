//! The result of `set-bisect`, and of a search of upgrades.

use firstbad_verdict::RunVerdict;
use serde::{Deserialize, Serialize};

use crate::{Aside, BisectStatus, Checks, Commit, Evidence, Origin, Role};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SetResult {
    #[serde(flatten)]
    pub origin: Origin,
    /// What it came to. It is never a range.
    pub status: Option<BisectStatus>,
    pub reason: Option<String>,
    /// A set that was seen to fail as all the items do. After an abort, the smallest so far.
    pub culprits: Vec<SetCulprit>,
    /// The names in the smallest set that has failed, unless that was found to be at fault.
    #[serde(default)]
    pub suspects: Vec<String>,
    /// The items that fail without the last one, and were left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<String>,
    /// Whether each of them was left out once, and the failure went.
    pub minimal: bool,
    #[serde(default)]
    pub proved: bool,
    /// How each check went, if there are culprits or suspects. `before` is that none of them is spare.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
    /// The number of the run, from 1, in which the culprits failed together.
    pub culprits_run: Option<usize>,
    /// The number of the run that had all the items but the causes.
    pub rest_run: Option<usize>,
    /// The line for a shell that undoes the causes among upgrades.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold_back: Option<String>,
    pub items: usize,
    #[serde(default)]
    pub source: SetSource,
    pub probe_count: usize,
    #[serde(default)]
    pub reused: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned_command: Vec<String>,
    /// What the culprits printed, and what the nearest set that passed did.
    #[serde(default)]
    pub evidence: Evidence,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub runs: Vec<SetRun>,
}

impl SetResult {
    /// The run with this number, from 1.
    pub fn run(&self, number: Option<usize>) -> Option<&SetRun> {
        self.runs.get(number?.checked_sub(1)?)
    }

    /// Whether it blames packages.
    pub fn has_releases(&self) -> bool {
        self.culprits.iter().any(|culprit| culprit.upgrade.is_some())
    }

    pub fn causes_first(&self) -> Vec<&SetCulprit> {
        let mut culprits = Vec::from_iter(&self.culprits);
        culprits.sort_by_key(|culprit| culprit.role != CulpritRole::Cause);
        culprits
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SetKind {
    Hunks,
    /// The hunks between `HEAD` and the work tree.
    Uncommitted,
    #[default]
    Items,
    /// The names whose lines differ in two files.
    Pins,
    /// The packages in which two locks differ.
    Upgrades,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SetSource {
    pub kind: SetKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// The older commit's id, or the old file. A root commit and a list have none.
    pub older: Option<String>,
    /// The newer commit's id, the new file or the list. The work tree has none.
    pub newer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<String>,
    /// The lock file of upgrades, whose sides are commits or else times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<String>,
    /// How many hunks only bring tests, and so are no items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_hunks: Option<usize>,
    /// The newer commit, without its diff, if the hunks are its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CulpritRole {
    /// Without it, the other culprits pass.
    Cause,
    /// They were not seen to pass without it.
    #[default]
    Needed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    #[default]
    Line,
    Hunk,
    Added,
    Deleted,
    /// A file under another name, with all its edits.
    Renamed,
    /// A name with another line, or a file that cannot be split: a binary one, or a link.
    Replaced,
    Mode,
    Submodule,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SetCulprit {
    /// `path:line` in the newer file, the path of a whole file, the line, or the name.
    pub name: String,
    /// The hunk, the line, or the name's new line, or its old one if it is gone; cut if long.
    pub text: String,
    pub role: CulpritRole,
    pub change: Change,
    /// The name's old line, or the file's old path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    /// The number of the run, from 1, that had the other culprits without this one.
    pub run_without: Option<usize>,
    /// How that run ended, with its most telling line, unless it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_without: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upgrade: Option<Upgrade>,
}

/// What is known of the releases of a package that is at fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Upgrade {
    /// Its versions in the two locks. One that comes or goes has only one.
    pub old: Option<String>,
    pub new: Option<String>,
    /// The release that was seen to pass, and the nearest later one that was seen to fail.
    pub last_good: Option<String>,
    pub first_bad: Option<String>,
    /// The releases between those, which gave no verdict. `None` if that is not known.
    pub between: Option<Vec<String>>,
    /// The packages by way of which the project needs it, from the project's own choice on.
    pub through: Vec<String>,
    /// The other releases that the bad one comes with.
    pub brings: Vec<String>,
    /// Where it is developed.
    pub repository: Option<String>,
}

impl Upgrade {
    /// Whether `first_bad` is the very release that broke it.
    pub fn is_exact(&self) -> bool {
        self.between.as_ref().is_some_and(Vec::is_empty)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetRun {
    pub name: String,
    pub items: usize,
    pub verdict: RunVerdict,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub seconds: f64,
    /// How many items were kept or in doubt after it.
    #[serde(default)]
    pub left: usize,
    #[serde(default)]
    pub role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<Aside>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}
