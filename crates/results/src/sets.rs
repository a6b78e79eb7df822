//! The result of `set-bisect`.

use firstbad_verdict::RunVerdict;
use serde::{Deserialize, Serialize};

use crate::{Aside, BisectStatus, Checks, Commit, Evidence, Origin, Role};

/// The search of a set of changes for the few that make a test fail.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SetResult {
    /// What made it.
    #[serde(flatten)]
    pub origin: Origin,
    /// What it came to. It is never a range.
    pub status: Option<BisectStatus>,
    /// Why, unless culprits were found.
    pub reason: Option<String>,
    /// A set that was seen to fail as all the items do. After an abort, the smallest so far.
    pub culprits: Vec<SetCulprit>,
    /// Whether each of them was left out once, and the failure went.
    pub minimal: bool,
    /// Whether every check of the culprits was made and held.
    #[serde(default)]
    pub proved: bool,
    /// How each check went, if culprits were found. `before` is that none of them is spare.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
    /// The number of the run, from 1, in which the culprits failed together.
    #[serde(default)]
    pub culprits_run: Option<usize>,
    /// The number of the run that had all the items but the causes.
    #[serde(default)]
    pub rest_run: Option<usize>,
    /// How many items there were.
    pub items: usize,
    /// What they are.
    #[serde(default)]
    pub source: SetSource,
    /// How many probes there were.
    pub probe_count: usize,
    /// How many of them came from the journal.
    #[serde(default)]
    pub reused: usize,
    /// The command with commits by their full ids, and without the places that it writes to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned_command: Vec<String>,
    /// What the culprits printed, and what the nearest set that passed did.
    #[serde(default)]
    pub evidence: Evidence,
    /// Reasons for doubt, each once.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Each probe, in the order asked.
    #[serde(default)]
    pub runs: Vec<SetRun>,
}

impl SetResult {
    /// The run with this number, from 1.
    pub fn run(&self, number: Option<usize>) -> Option<&SetRun> {
        self.runs.get(number?.checked_sub(1)?)
    }
}

/// What the items of a search are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SetKind {
    /// The hunks between two commits.
    Hunks,
    /// The hunks between `HEAD` and the work tree.
    Uncommitted,
    /// The lines of a file.
    #[default]
    Items,
    /// The names whose lines differ in two files.
    Pins,
}

/// Where the items came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SetSource {
    /// What they are.
    pub kind: SetKind,
    /// The repository, as it was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// The older commit's id, or the old file. A root commit and a list have none.
    pub older: Option<String>,
    /// The newer commit's id, the new file or the list. The work tree has none.
    pub newer: Option<String>,
    /// The item that ended every probe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<String>,
    /// The newer commit, without its diff, if the hunks are its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
}

/// What a culprit does to the test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CulpritRole {
    /// Without it, the other culprits pass.
    Cause,
    /// They were not seen to pass without it.
    #[default]
    Needed,
}

/// The kind of one item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// A line of a list.
    #[default]
    Line,
    /// Some lines of a file.
    Hunk,
    /// A new file or name.
    Added,
    /// A file or a name that is gone.
    Deleted,
    /// A file under another name, with all its edits.
    Renamed,
    /// A name with another line, or a file that cannot be split: a binary one, or a link.
    Replaced,
    /// A file that is, or is no longer, executable.
    Mode,
    /// A submodule at another commit.
    Submodule,
}

/// One item of the set that fails.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SetCulprit {
    /// `path:line` in the newer file, the path of a whole file, the line, or the name.
    pub name: String,
    /// The hunk, the line, or the name's new line, or its old one if it is gone. It is cut to a
    /// sane length.
    pub text: String,
    /// What it does to the test.
    pub role: CulpritRole,
    /// Its kind.
    pub change: Change,
    /// The name's old line, or the file's old path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    /// The number of the run, from 1, that had the other culprits without this one.
    pub run_without: Option<usize>,
    /// How that run ended, with its most telling line, unless it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_without: Option<String>,
}

/// One probe of a subset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetRun {
    /// Which items it had, in words.
    pub name: String,
    /// How many.
    pub items: usize,
    /// How the probe ended.
    pub verdict: RunVerdict,
    /// Why.
    #[serde(default)]
    pub reason: String,
    /// Its time, with checkout and setup.
    #[serde(default)]
    pub seconds: f64,
    /// How many items were kept or in doubt after it.
    #[serde(default)]
    pub left: usize,
    /// Why it was asked.
    #[serde(default)]
    pub role: Role,
    /// Why its verdict is not the failure that was looked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<Aside>,
    /// The verdict came from the journal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}
