//! The result of `row-bisect`.

use firstbad_verdict::{Exit, RunVerdict};
use serde::{Deserialize, Serialize};

use crate::{Aside, Checks, Origin, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    Found,
    NoBadRow,
    /// Every fragment fails, or every one from some size on.
    NotARow,
    Unstable,
    /// No experiment convicts, or the rows for `--clean` were not all seen to load.
    Undecided,
    Aborted,
}

impl RowStatus {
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
    #[serde(flatten)]
    pub origin: Origin,
    pub status: Option<RowStatus>,
    pub reason: Option<String>,
    pub file: Option<String>,
    /// Where the file has several tables: the one within which rows count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The other tables that had no rows in its search, since they fail too or need it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub emptied: Vec<String>,
    /// With `--all`: the culprits of those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_tables: Vec<OtherTable>,
    /// A row is a file, which `part` names.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rows_are_files: bool,
    /// With `--good`: that file, and those differences from it that break the load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub good: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// The first row at which the load fails. The next four keys are as for a [`Culprit`].
    #[serde(deserialize_with = "Option::deserialize")]
    pub bad_row: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub line: Option<u64>,
    pub offset: Option<u64>,
    pub text: Option<String>,
    /// The end of the loader's output for that row, or for the failure that `reason` is about.
    pub error: Option<String>,
    /// With `--field`: the cells at fault in that row, as far as that could be told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<Field>>,
    /// With `--field`, if they differ: how many fields the row has, and how many a sound row has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_counts: Option<[usize; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proved: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Checks>,
    pub rows: usize,
    pub probe_count: usize,
    #[serde(default)]
    pub reused: usize,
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
    /// Each later row that was tried fails in the place of `bad_row` too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_here_on: bool,
    /// The rows that no experiment has convicted or cleared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<usize>,
    /// With `--all`: sound rows that load only with a culprit, and so are rejected too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependants: Vec<usize>,
    /// Where the number of rows is at fault: so many load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub runs: Vec<RowRun>,
}

impl RowResult {
    pub fn blamed(&self) -> Vec<usize> {
        let all = self.bad_rows.clone().filter(|rows| !rows.is_empty());
        all.unwrap_or_else(|| self.bad_row.into_iter().collect())
    }

    /// Those of the `differences`, each once.
    pub fn difference_names(&self) -> Vec<String> {
        let all = self.differences.iter().enumerate();
        let is_first = |(place, own): &(usize, &Difference)| {
            self.differences[..*place].iter().all(|it| it.name != own.name)
        };
        all.filter(is_first).map(|it| it.1.name.clone()).collect()
    }

    /// For each culprit whose text is known, whether it is a blank line.
    pub fn blanks(&self) -> Vec<bool> {
        match &self.culprits[..] {
            [] => self.text.iter().map(|text| is_blank_line(text)).collect(),
            all => all.iter().map(|culprit| is_blank_line(&culprit.text)).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherTable {
    pub table: String,
    pub culprits: Vec<Culprit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependants: Vec<usize>,
}

/// In what a file differs from one that loads. The last five are those of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Encoding,
    LineEnds,
    Delimiter,
    Quotes,
    Title,
    Header,
    /// How many a row has.
    Fields,
    Name,
    Place,
    Missing,
    Added,
    Values,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The column's, or else the aspect's.
    pub name: String,
    pub aspect: Aspect,
    /// What the file has, and what the good one has: a name, a column's number, or one of its values.
    pub here: String,
    pub good: String,
}

/// A blank line is no row: it is counted with the row after it.
pub fn is_blank_line(text: &str) -> bool {
    text.trim_matches(['\r', '\n']).is_empty()
}

/// A row that is blamed, or the blank line before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Culprit {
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
    pub error: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// From 1.
    pub column: usize,
    /// The header's name for it, or its key. Empty if there is none.
    pub name: String,
    /// Cut to a sane length. `None` for a key that the row lacks.
    pub value: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FailureKind {
    pub error: String,
    /// A line that the error names, and which line of the file that is, if another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_line: Option<[u64; 2]>,
    pub rows: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowRun {
    pub rows: usize,
    /// Its size, before compression.
    pub bytes: u64,
    pub verdict: RunVerdict,
    pub seconds: f64,
    pub left: usize,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub role: Role,
    /// Which rows it held, in words, such as `rows 1-2048 without row 17`.
    #[serde(default)]
    pub fragment: String,
    /// The row from which some of the culprit's cells were taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells_from: Option<usize>,
    /// The row that stood in the place of others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stand_in: Option<usize>,
    /// With `--count`: the number that the loader printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<u64>,
    /// The first and the last row still in doubt after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<[usize; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<Aside>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}
