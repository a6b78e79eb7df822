//! What made a result: the command, its settings, the judge and the history.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// 0 in a result that has only the fixed keys.
    pub format: u32,
    /// The program and its arguments; nothing if a library's caller named none.
    pub command: Vec<String>,
    pub directory: String,
    /// Missing in a result from before they were recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub jobs: usize,
    pub journal: bool,
    pub stdin: bool,
    /// Whether an end was asked only if the answer rested on it.
    pub lazy_ends: bool,
    pub judge: JudgeInfo,
    /// Whether a person gave them instead, after that judge's command had run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
    /// The folder of the checkout in which probes ran, unless that was the top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subdirectory: Option<String>,
    /// The caller's own small scripts that the command names, by the names that were typed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scripts: BTreeMap<String, String>,
    /// The uncommitted tests that the command or the failure names, as a patch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_tests: Option<String>,
}

/// A test, a pipeline's judge or a loader.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JudgeInfo {
    /// SHA-256 of the judge as a journal knows it, with the contents of the caller's files.
    pub digest: Option<String>,
    /// The command; nothing for a pipeline.
    pub test: Vec<String>,
    pub setup: Option<String>,
    #[serde(rename = "match")]
    pub pattern: Option<String>,
    pub timeout_is_bad: bool,
    /// The pipelines' input.
    pub input: Option<String>,
    pub expect: Option<String>,
    /// The pattern that took a number from the output.
    pub metric: Option<String>,
    pub wall_time: bool,
    /// The least and the greatest number that was good.
    pub thresholds: [Option<f64>; 2],
    /// What was laid into every checkout.
    pub copy: Vec<String>,
    /// What `--with` laid over every commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    pub no_checkout: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HistoryKind {
    /// A directory's entries.
    Hist,
    List,
    Git,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryInfo {
    pub kind: HistoryKind,
    /// The directory, list or repository, as it was given.
    pub source: String,
    /// The older ends: the good ones, or the bad ones under `--find-fix`.
    pub older: Vec<String>,
    pub newer: String,
    /// Git only: that end as it was typed, or `HEAD`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newer_as_typed: Option<String>,
    /// With merges, the candidates need not fill a span of positions.
    pub merges: bool,
    pub first_parent: bool,
    /// The place of the submodule whose commits the builds are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submodule: Option<String>,
}
