//! The result of `row-bisect`.

use firstbad_verdict::{Exit, RunVerdict};
use serde::{Deserialize, Serialize};

use crate::{Aside, Checks, Origin};

/// What the search of a file came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    /// A row is to blame.
    Found,
    /// The whole file loads.
    NoBadRow,
    /// Every fragment fails.
    NotARow,
    /// The loader gave different verdicts for the same rows.
    Unstable,
    /// The loader timed out or was killed.
    Undecided,
    /// An error or a signal stopped the search.
    Aborted,
}

impl RowStatus {
    /// How the tool ends with this status.
    pub fn exit(self) -> Exit {
        match self {
            Self::Found => Exit::Yes,
            Self::NoBadRow | Self::NotARow | Self::Unstable => Exit::No,
            Self::Undecided => Exit::CannotTell,
            Self::Aborted => Exit::Abort,
        }
    }
}

/// The search of a file. Rows count from 1, without the header.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowResult {
    /// What made it.
    #[serde(flatten)]
    pub origin: Origin,
    /// What it came to.
    pub status: Option<RowStatus>,
    /// Why, unless a culprit was found.
    pub reason: Option<String>,
    /// The file, as it was given.
    pub file: Option<String>,
    /// The first row at which the load fails.
    #[serde(deserialize_with = "Option::deserialize")]
    pub bad_row: Option<usize>,
    /// As for a [`Culprit`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// As for a [`Culprit`].
    pub line: Option<u64>,
    /// As for a [`Culprit`].
    pub offset: Option<u64>,
    /// As for a [`Culprit`].
    pub text: Option<String>,
    /// The end of the loader's output for that row, or for the failure that `reason` is about.
    pub error: Option<String>,
    /// With `--field`: the cells at fault in that row, as far as that could be told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<Field>>,
    /// With `--field`, if they differ: how many fields the row has, and how many a sound row has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_counts: Option<[usize; 2]>,
    /// Whether every check of the culprit was made and held. Missing in an older result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proved: Option<bool>,
    /// How each of them went, if there is a culprit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
    /// How many the file has.
    pub rows: usize,
    /// How often the loader ran.
    pub probe_count: usize,
    /// How many of those runs came from the journal.
    #[serde(default)]
    pub reused: usize,
    /// With `--all`: the culprits, ascending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bad_rows: Option<Vec<usize>>,
    /// With `--all`: whether the rest loads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
    /// With `--all`: where each of `bad_rows` is, and what the loader said.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub culprits: Vec<Culprit>,
    /// With `--all`: the culprits by their failure, in the order of each kind's first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<FailureKind>>,
    /// With `--minimize`: the earlier rows that the culprit needs in order to fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub together_with: Option<Vec<usize>>,
    /// Reasons for doubt, each once.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Each probe, in the order asked.
    #[serde(default)]
    pub runs: Vec<RowRun>,
}

/// A row that is blamed, or the blank line before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Culprit {
    /// The row's number.
    pub row: usize,
    /// In a folder, the file that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// Its first physical line, from 1.
    pub line: u64,
    /// Its byte offset, after decompression.
    pub offset: u64,
    /// Its text, cut to a sane length; empty for a blank line.
    pub text: String,
    /// The end of the loader's output for it.
    pub error: String,
}

/// A cell at fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// From 1.
    pub column: usize,
    /// The header's name for it, or its key. Empty if there is none.
    pub name: String,
    /// Cut to a sane length. `None` for a key that the row lacks.
    pub value: Option<String>,
}

/// The culprits that fail in one way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FailureKind {
    /// What the loader said of the first.
    pub error: String,
    /// A line that the error names, and which line of the file that is, if another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_line: Option<[u64; 2]>,
    /// Ascending.
    pub rows: Vec<usize>,
}

/// Why a fragment was loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RowRole {
    /// A step of the search itself.
    #[default]
    Search,
    /// A check that the file fails, that some row loads, or that the loader forgets earlier runs.
    Premise,
    /// Tells a blank line from the row that it travels with.
    Blank,
    /// A check of the answer, or the whole file under `--prove`.
    Confirm,
    /// The file without the culprits found so far.
    Rest,
    /// A step towards the smallest failing file, or towards the cells at fault.
    Minimize,
}

/// One run of the loader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowRun {
    /// How many rows the fragment held.
    pub rows: usize,
    /// Its size, before compression.
    pub bytes: u64,
    /// How the probe ended.
    pub verdict: RunVerdict,
    /// Its time, with the setup.
    pub seconds: f64,
    /// How many rows were in doubt after it.
    pub left: usize,
    /// Why it got its verdict.
    #[serde(default)]
    pub reason: String,
    /// Why it was asked.
    #[serde(default)]
    pub role: RowRole,
    /// Which rows it held, in words, such as `rows 1-2048 without row 17`.
    #[serde(default)]
    pub fragment: String,
    /// The row from which some of the culprit's cells were taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells_from: Option<usize>,
    /// With `--count`: the number that the loader printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<u64>,
    /// The first and the last row still in doubt after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<[usize; 2]>,
    /// Why its verdict says nothing about the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<Aside>,
    /// The verdict came from the journal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}
