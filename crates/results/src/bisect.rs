//! The result of `bisect-run`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use firstbad_verdict::{Direction, Exit, RunVerdict};
use serde::{Deserialize, Serialize};

use crate::{Checks, HistoryInfo, Origin, Patches, PriorInfo, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BisectStatus {
    Found,
    /// An end is not what it was taken for, or nothing changed.
    NoBoundary,
    Unstable,
    /// The culprit is one of several candidates.
    Range,
    Undecided,
    Aborted,
}

impl BisectStatus {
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
    #[serde(flatten)]
    pub origin: Origin,
    pub status: Option<BisectStatus>,
    pub reason: Option<String>,
    /// The nearest build seen bad. It is the culprit only if the status says so.
    // `deserialize_with` makes a key that may be null a required one.
    #[serde(deserialize_with = "Option::deserialize")]
    pub first_bad: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub last_good: Option<String>,
    /// Under `--find-fix` the answer is in the next two keys, and the two above are null.
    #[serde(default)]
    pub find_fix: bool,
    pub first_good: Option<String>,
    pub last_bad: Option<String>,
    /// Every build that may be the culprit, oldest first.
    #[serde(default)]
    pub candidates: Vec<String>,
    /// The same, unless one is the culprit. Missing in an older result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspects: Option<Vec<String>>,
    /// The later commits that must be taken out too before the bad end passes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// What the culprit and its parents were run with.
    #[serde(default, skip_serializing_if = "Patches::is_empty")]
    pub patched: Patches,
    /// The commit that brought the test, where that passes on no older one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test_brought_by: Option<String>,
    /// Whether an experiment convicted the culprit. Missing in an older result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proved: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
    /// The first build that fails as the bad end does, where the culprit fails in another way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_changed_at: Option<String>,
    pub probes: Vec<String>,
    pub probe_count: usize,
    pub end_checks: Option<usize>,
    #[serde(default)]
    pub reused: usize,
    /// The builds that were unknown, in the order asked.
    pub undecided: Vec<String>,
    /// The number of builds, with the older ends.
    pub revisions: Option<usize>,
    pub history: Option<HistoryInfo>,
    /// Whether the search stepped back from the newer end to find the older one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub looked_back: bool,
    /// The command with both ends by their full names, and without the places that it writes to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned_command: Vec<String>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rates: Option<Rates>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// Noisy searches only. What it lacks of 1 is the probability that nothing changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub posterior: Option<Vec<PosteriorBin>>,
    #[serde(default)]
    pub evidence: Evidence,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub runs: Vec<Run>,
}

impl BisectResult {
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

    /// The verdicts that belong to those sides.
    pub fn states(&self) -> [RunVerdict; 2] {
        self.direction().states().map(RunVerdict::from)
    }

    /// Its own status, or the one that its fixed keys imply.
    pub fn status(&self) -> BisectStatus {
        self.status.unwrap_or_else(|| match self.sides() {
            [Some(_), Some(_)] if self.suspects().len() > 1 => BisectStatus::Range,
            [Some(_), Some(_)] => BisectStatus::Found,
            [None, None] if self.undecided.is_empty() => BisectStatus::NoBoundary,
            _ => BisectStatus::Undecided,
        })
    }

    pub fn culprit(&self) -> Option<&str> {
        self.sides()[1].filter(|_| self.status() == BisectStatus::Found)
    }

    /// With only the fixed keys, these are the newer side and the unknown builds between the sides.
    pub(crate) fn suspects(&self) -> Vec<&str> {
        let (None, [Some(before), Some(after)]) = (self.status, self.sides()) else {
            return self.candidates.iter().map(String::as_str).collect();
        };
        let mut suspects = Vec::from_iter(self.undecided.iter().map(String::as_str));
        suspects.retain(|name| by_number(before, name).is_lt() && by_number(name, after).is_lt());
        suspects.sort_by(|a, b| by_number(a, b));
        [suspects, vec![after]].concat()
    }

    pub fn is_noisy(&self) -> bool {
        let Self { confidence, posterior, metric, rates, .. } = self;
        confidence.is_some() || posterior.is_some() || metric.is_some() || rates.is_some()
    }

    /// The value or the failure rate before the culprit, and from it on.
    pub fn levels(&self) -> Option<[f64; 2]> {
        match (self.metric, self.rates) {
            (Some(metric), _) => Some([metric.good?, metric.bad?]),
            (None, rates) => Some(self.direction().order([rates?.good, rates?.bad])),
        }
    }

    pub(crate) fn older_ends(&self) -> &[String] {
        self.history.as_ref().map_or(&[], |history| &history.older)
    }

    pub fn lacks_older_end(&self) -> bool {
        self.looked_back && self.older_ends().is_empty()
    }

    /// Whether there is no boundary because the newer end is still in the old state.
    pub fn has_old_newer_end(&self) -> bool {
        let newer = self.history.as_ref().map(|history| &history.newer);
        let is_it = |run: &Run| {
            Some(&run.name) == newer
                && run.patches.taken_out.is_empty()
                && run.verdict == self.states()[0]
        };
        self.status() == BisectStatus::NoBoundary && self.runs.iter().any(is_it)
    }
}

/// Orders names by the numbers in them, so that `r9` comes before `r10`.
pub(crate) fn by_number(a: &str, b: &str) -> Ordering {
    fn key(name: &str) -> Vec<(usize, &[u8])> {
        let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let weigh = |part: &[u8]| if part[0].is_ascii_digit() { part.len() } else { 0 };
        parts.map(|part| (weigh(part), part)).collect()
    }
    key(a).cmp(&key(b))
}

/// The end of the output of a good build and of a bad one, on either side of the boundary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub good: Option<Excerpt>,
    pub bad: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub name: String,
    /// The end of stdout and stderr together.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// Against the first parent, source files first. A line in square brackets marks each cut.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Whether it changes only files that a program wrote.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_generated: bool,
}

/// The failure rates on the good and on the bad side, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    pub good: f64,
    pub bad: f64,
}

/// The medians before the step and from it on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub good: Option<f64>,
    pub bad: Option<f64>,
    /// `bad / good`; null where that has no value.
    pub ratio: Option<f64>,
}

/// The probability that the culprit is one of `builds` builds, from `position` on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PosteriorBin {
    pub name: String,
    pub position: usize,
    pub builds: usize,
    pub probability: f64,
}
