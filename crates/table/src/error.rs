//! Why an input cannot be cut into rows.

use std::path::{Path, PathBuf};

use firstbad_verdict::text::{count, inline, some_of};
use firstbad_verdict::{Error, Refusal};

use crate::reading::Kind;

pub(crate) const MOST_GIB: u64 = 128;
pub(crate) const MOST_FILES: usize = 100_000;
/// Of the tables in one file, no more are told apart.
pub(crate) const MOST_TABLES: usize = 256;
/// So many records are a table, even if one of them holds a longer list.
pub(crate) const FEWEST_ROWS: usize = 10;
pub(crate) const HIGHEST_RATIO: u64 = 1000;
/// How deep arrays, objects and elements may be nested.
pub(crate) const DEEPEST: usize = 1000;

#[derive(Clone, Debug, thiserror::Error)]
pub enum TableError {
    #[error("{0} {1}")]
    Unfit(PathBuf, Unfit),
    #[error("the file is over the limit of {MOST_GIB} GiB; search a part of it")]
    TooLarge,
    #[error("the sheet \"{}\" of {path} has too few rows; {}", inline(sheet), match other {
        Some(other) => format!("--table picks another, such as {}", inline(other)),
        None => "check the file, and any --header-rows or --footer-rows".to_owned(),
    })]
    ShortSheet { path: PathBuf, sheet: String, other: Option<String> },
}

impl Refusal for TableError {}

/// What is wrong with one file. Each completes "the file …".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("is empty; check the path, and the program that wrote it")]
    Empty,
    #[error("holds no file with rows; check the path")]
    EmptyFolder,
    #[error(
        "holds more than {MOST_FILES} files or folders, which is the limit; search a part of it"
    )]
    TooManyFiles,
    #[error("cannot be read: {0}")]
    BrokenPipe(String),
    #[error("was changed or removed during the search; search a copy of it")]
    Changed,
    #[error("is {what}, which cannot be cut into rows; {advice}")]
    Foreign { what: &'static str, advice: &'static str },
    #[error("is a cut-off or damaged {format} file ({why}); get a whole copy")]
    Damaged { format: &'static str, why: String },
    #[error("is a cut-off or damaged xlsx file ({} is no XML); get a whole copy", inline(.0))]
    EntryNotXml(String),
    #[error(
        "unpacks to over 1 GiB and over {HIGHEST_RATIO} times its size, which is the limit; if it \
         really is a table, unpack it yourself"
    )]
    Bomb,
    #[error("is a zip archive that cannot be read ({0}); unpack it first")]
    UnsupportedZip(String),
    #[error("is an archive of several files inside another, or in a folder; unpack it first")]
    InnerArchive,
    #[error("is a spreadsheet such as .ods or .xlsb; save it as .xlsx or CSV")]
    OtherSpreadsheet,
    #[error("has no sheet called {}; --table takes one of {}", inline(wanted), some_of(names, 20))]
    NoSuchSheet { wanted: String, names: Vec<String> },
    #[error("has no table called {}; --table takes one of {}", inline(wanted), some_of(names, 20))]
    NoSuchFile { wanted: String, names: Vec<String> },
    #[error("has no line that --record matches")]
    NoFirstLine,
    #[error("is no delimited file or JSON Lines with rows, and --good compares only those")]
    NotComparable,
    #[error("is not of the kind of the file that fails: one is delimited, and one is JSON Lines")]
    OfAnotherKind,
    #[error("is read as lines, which have no --table to pick")]
    TableOfLines,
    #[error("has only {}; lower --header-rows", count(*.0, "record"))]
    ShorterThanHeader(usize),
    #[error("has only {}; lower --footer-rows", count(*.0, "row"))]
    ShorterThanFooter(usize),
    #[error("has too few records; lower --header-rows or --footer-rows")]
    ShorterThanMargins,
    #[error("is nested more than {DEEPEST} deep, which is the limit; --lines reads it as lines")]
    TooDeep,
    #[error("does not parse as {} at line {line}, column {column} ({})", kind.name(), inline(why))]
    Malformed { kind: Kind, line: u64, column: u64, why: String },
    #[error("has no {}", .0.records())]
    NoRecords(Kind),
    #[error("has no {} for --table {}{}", kind.records(), inline(wanted),
        if names.is_empty() { String::new() } else { format!(" (it has {})", some_of(names, 5)) })]
    NoSuchTable { kind: Kind, wanted: String, names: Vec<String> },
}

impl Unfit {
    pub(crate) fn of(self, path: &Path) -> Error {
        TableError::Unfit(path.to_owned(), self).into()
    }
}

/// `why` is a parser's or a decoder's own account.
pub(crate) fn damaged(path: &Path, format: &'static str, why: impl ToString) -> Error {
    Unfit::Damaged { format, why: why.to_string() }.of(path)
}

/// Why an input has no rows to search.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub enum Unread {
    Refused(#[from] Error),
    /// It is not of the kind that was asked for, which is an answer.
    Malformed(TableError),
}

/// Whether it is about what one file holds, and not about a limit or the machine.
pub(crate) fn is_about_contents(error: &Error) -> bool {
    let Error::Refused(refusal) = error else { return false };
    match (&**refusal as &dyn std::error::Error).downcast_ref() {
        Some(TableError::Unfit(_, why)) => !matches!(why, Unfit::Bomb | Unfit::Changed),
        other => matches!(other, Some(TableError::ShortSheet { .. })),
    }
}
