//! Why we stop, and what we warn of.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum RowError {
    #[error(
        "{flag} {path} must name a folder that does not exist yet, since the input is a folder"
    )]
    NoNewFolder { flag: &'static str, path: PathBuf },
    #[error("{0} is a folder, which cannot go on stdin; write {{}} for it in the command")]
    FolderOnStdin(PathBuf),
}

impl firstbad_verdict::Refusal for RowError {
    fn is_about_flags(&self) -> bool {
        matches!(self, Self::FolderOnStdin(..))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum RowWarning {
    #[error(
        "the search ended early, so --clean holds only the rows that are known to load, and none \
         after row {0}"
    )]
    PartlyClean(usize),
    #[error("{flag} {path} was not written")]
    NotWritten { flag: &'static str, path: PathBuf },
    #[error(
        "the file is read as lines, as it was for this journal; with a new journal, it is cut \
         into its records"
    )]
    ReadAsLines,
    #[error("{0} does not load either, so it cannot show what is wrong")]
    GoodFails(PathBuf),
    #[error("{0} loads, but no difference from it was shown to break the load")]
    NoDifference(PathBuf),
    #[error("the command names {0} itself; write {{}} for the fragment")]
    NamesTheFile(PathBuf),
    #[error(
        "{0} failed in windows, in the same way as others that prefixes confirmed. If a row can \
         need an earlier one, check them with --fragments prefix"
    )]
    OnlyInWindows(String),
    #[error(
        "no run of the loader passed, and the file has too few rows to try others: the loader \
         itself, or the header, may be at fault and not row 1; pin its error down with --match"
    )]
    NoPass,
    #[error(
        "row 1 is blamed because no prefix loads. If the error is that of a file cut short, such \
         as a reference to a later row, pin the real one down with --match"
    )]
    NoPrefixLoads,
    #[error("--minimize stopped at {0} (--max-bad): the culprit needs earlier ones too")]
    NotMinimal(String),
    #[error("the smallest failing file gives another error; pin yours down with --match")]
    OtherSmallestError,
    #[error("stopped at --max-bad {0}: the rest still fails to load")]
    MaxBad(usize),
    #[error("no row is left without the culprits, and the loader rejects that too")]
    NoRest,
    #[error(
        "rows {first}-{last} are all blamed. If each row builds on the last, as with a running \
         total, the later ones may fail only because the first is left out; --match tells errors \
         apart"
    )]
    Cascade { first: usize, last: usize },
    #[error("{name} failed in another way than --match asks for: {last_line}")]
    FailedOtherwise { name: &'static str, last_line: String },
    #[error(
        "the error for {0} was another one. The file may have several faults, or the loader may \
         have broken down since; --prove or --confirm tells which"
    )]
    ErrorChanged(String),
    #[error(
        "the rows before row {row} already take {time}, so the loader may be slow and not hung; \
         raise --timeout"
    )]
    MerelySlow { row: usize, time: String },
    #[error("--field finds no cells in that row; it is for delimited files, JSON and JSON Lines")]
    NoCells,
    #[error("--field could not pin the failure on a few cells")]
    NoFewCells,
}

impl firstbad_verdict::Warning for RowWarning {}
