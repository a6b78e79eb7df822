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
        "the search was stopped, so --clean holds only the rows that are known to load, and none \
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
    #[error("the command names {0} itself; write {{}} for the fragment")]
    NamesTheFile(PathBuf),
    #[error("parts of the file fail although the whole does not: its rows may need each other")]
    PartsFail,
    #[error(
        "{0} failed in windows, in the same way as others that prefixes confirmed. If a row can \
         need an earlier one, check them with --fragments prefix"
    )]
    OnlyInWindows(String),
    #[error("no later run passed, so nothing shows that the loader still worked")]
    NoLaterPass,
    #[error(
        "no run of the loader passed, and the file has too few rows to try others: the loader \
         itself, or the header, may be at fault and not row 1. Read its error, try it on a file \
         that should load, or pin the error down with --match"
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
    #[error("stopped at --max-bad {most}: the rest still fails to load{more}")]
    MaxBad { most: usize, more: &'static str },
    #[error("the rest still fails, but rows may need a culprit; mend it, and search again")]
    RestNeedsCulprit,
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
    #[error(
        "row {row} loads while it comes last, but not with any row after it. Those rows load \
         without it, so it is the one that is blamed"
    )]
    Forgiven { row: usize },
    #[error("row {row} fails only after row {before}. If the loader forgives whatever comes last, row \
         {before} is the one at fault", before = .row - 1)]
    LastTwo { row: usize },
    #[error(
        "rows load only in groups: the file fails if it ends at row {first}, and loads with a \
         few more. Row {row} starts a group that did not load, but the fault may be in a later \
         row; pin the error down with --match"
    )]
    Grouped { first: usize, row: usize },
    #[error(
        "the rows before row {row} do not load without later ones. It is blamed because the \
         load fails as the file does once it is in; without it, the file still fails. --table \
         searches one table, and keeps the others whole"
    )]
    LeftOut { row: usize },
    #[error(
        "row {row} may only need a row that comes later in the dump. --table searches one \
         table, and keeps the others whole"
    )]
    MayNeedLater { row: usize },
    #[error(
        "the loader gave no verdict on {0}, so the culprit's error may not be the one that you \
         are after; --match pins that down"
    )]
    NothingToCompare(String),
    #[error(
        "the load also fails if it ends at row {row}, but in another way ({own}). That \
         row may need a later one, and is not blamed"
    )]
    OtherFailure { row: usize, own: String },
    #[error(
        "row {row} fails in another way ({own}) than the file, which fails so from row \
         {later_row} on ({wanted}). Row {row} may only need a later row; pin the error \
         down with --match"
    )]
    FailsOtherwise { row: usize, own: String, later_row: usize, wanted: String },
}

impl firstbad_verdict::Warning for RowWarning {}
