//! The result of `bisect-run`.

use std::collections::BTreeMap;

use firstbad_verdict::{Direction, Exit};
use serde::{Deserialize, Serialize};

use crate::{Checks, HistoryInfo, Origin, PriorInfo, Run};

/// What the search of a history came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BisectStatus {
    /// One build is to blame.
    Found,
    /// An end is not what it was taken for, or nothing changed.
    NoBoundary,
    /// The verdicts contradict each other.
    Unstable,
    /// The culprit is one of several candidates.
    Range,
    /// Too little could be judged.
    Undecided,
    /// An error or a signal stopped the search.
    Aborted,
}

impl BisectStatus {
    /// How the tool ends with this status.
    pub fn exit(self) -> Exit {
        match self {
            Self::Found => Exit::Yes,
            Self::NoBoundary | Self::Unstable => Exit::No,
            Self::Range | Self::Undecided => Exit::CannotTell,
            Self::Aborted => Exit::Abort,
        }
    }
}

/// The search of a history. Builds go by their names, and commits by their full ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BisectResult {
    /// What made it.
    #[serde(flatten)]
    pub origin: Origin,
    /// What it came to.
    pub status: Option<BisectStatus>,
    /// Why, unless a culprit was found.
    pub reason: Option<String>,
    /// The nearest build seen bad. It is the culprit only if the status says so.
    // `deserialize_with` makes a key that may be null a required one.
    #[serde(deserialize_with = "Option::deserialize")]
    pub first_bad: Option<String>,
    /// The nearest build seen good.
    #[serde(deserialize_with = "Option::deserialize")]
    pub last_good: Option<String>,
    /// Under `--find-fix` the answer is in the next two keys, and the two above are null.
    #[serde(default)]
    pub find_fix: bool,
    /// The newer side of a fix.
    pub first_good: Option<String>,
    /// The older side of a fix.
    pub last_bad: Option<String>,
    /// Every build that may be the culprit, oldest first.
    #[serde(default)]
    pub candidates: Vec<String>,
    /// Whether every check of the culprit was made and held. Missing in an older result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proved: Option<bool>,
    /// How each of them went, if there is a culprit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
    /// The first build that fails as the bad end does, where the culprit fails in another way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_changed_at: Option<String>,
    /// Each probe's build, in the order asked.
    pub probes: Vec<String>,
    /// How many probes there were.
    pub probe_count: usize,
    /// How many of them went to the ends.
    pub end_checks: Option<usize>,
    /// How many came from the journal.
    #[serde(default)]
    pub reused: usize,
    /// The builds that were unknown, in the order asked.
    pub undecided: Vec<String>,
    /// The number of builds, with the older ends.
    pub revisions: Option<usize>,
    /// What was searched.
    pub history: Option<HistoryInfo>,
    /// Whether the search stepped back from the newer end to find the older one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub looked_back: bool,
    /// The command with both ends by their full names, and without the places that it writes to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned_command: Vec<String>,
    /// Git only: the culprit.
    pub commit: Option<Commit>,
    /// Git only: the merge that brought it to the main line.
    pub landed_by: Option<String>,
    /// Git only: what chose the order of the probes, unless that was plain halving.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prior: Option<PriorInfo>,
    /// Git only: the subjects of the commits asked and of the first candidates, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub subjects: BTreeMap<String, String>,
    /// Noisy searches only: the probability that `candidates` holds the culprit or, for
    /// `no_boundary`, that nothing changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// Only for a flaky test.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rates: Option<Rates>,
    /// Only for a search for a step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// Noisy searches only. What it lacks of 1 is the probability that nothing changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub posterior: Option<Vec<PosteriorBin>>,
    /// What the two sides printed.
    #[serde(default)]
    pub evidence: Evidence,
    /// Reasons for doubt, each once.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Each probe, in the order asked.
    #[serde(default)]
    pub runs: Vec<Run>,
}

impl BisectResult {
    /// The change that was looked for.
    pub fn direction(&self) -> Direction {
        if self.find_fix { Direction::Fix } else { Direction::Break }
    }

    /// The builds on the older and on the newer side of the boundary.
    pub fn sides(&self) -> [Option<&str>; 2] {
        let sides = match self.direction() {
            Direction::Break => [&self.last_good, &self.first_bad],
            Direction::Fix => [&self.last_bad, &self.first_good],
        };
        sides.map(Option::as_deref)
    }
}

/// The end of the output of a good build and of a bad one, on either side of the boundary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The good side's.
    pub good: Option<Excerpt>,
    /// The bad side's.
    pub bad: Option<Excerpt>,
}

/// What one probe printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// Its build.
    pub name: String,
    /// The end of stdout and stderr together.
    pub output: String,
}

/// A commit that is blamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    /// Its full id.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// The name, and the address in angle brackets.
    pub author: String,
    /// The author's date, in ISO 8601.
    pub date: String,
    /// Their ids, the first parent first.
    pub parents: Vec<String>,
    /// Those that differ from the first parent's.
    pub files: Vec<String>,
    /// Its message, with the subject, cut to a sane length.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Its page on GitHub, GitLab or Codeberg. Show only what [`Commit::link`] gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The first tag that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// Against the first parent, source files first. A line in square brackets marks each cut.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// The failure rates on the good and on the bad side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    /// From 0 to 1.
    pub good: f64,
    /// From 0 to 1.
    pub bad: f64,
}

/// The levels before the step and from it on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// The median on the good side.
    pub good: Option<f64>,
    /// The median on the bad side.
    pub bad: Option<f64>,
    /// `bad / good`; null where that has no value.
    pub ratio: Option<f64>,
}

/// The probability that the culprit is one of `builds` builds, from `position` on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PosteriorBin {
    /// The first of those builds.
    pub name: String,
    /// Its place in the history.
    pub position: usize,
    /// How many the bin holds.
    pub builds: usize,
    /// From 0 to 1.
    pub probability: f64,
}

/// The start of a commit's id, as people are shown it.
pub fn short_id(id: &str) -> &str {
    id.get(..12).unwrap_or(id)
}
