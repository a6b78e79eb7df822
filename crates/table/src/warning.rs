//! Signs that a loader may see other rows than we do. Under the proof, the reading that one
//! points to is tried instead.

use firstbad_verdict::Warning;
use firstbad_verdict::text::{count, inline, shell_line};

use crate::error::Unfit;
use crate::reading::{Kind, Overrides};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TableWarning {
    #[error("in {}, {}", inline(.0), .1)]
    InPart(String, Box<Self>),
    #[error("the file looks like {}, but is read as {}; --records {} cuts it into its records",
        kind.name(), if *is_one_row { "one row of JSON Lines" } else { "lines" }, kind.word())]
    LooksLike { kind: Kind, is_one_row: bool },
    #[error("the file {0}, so it is read as lines")]
    ReadAsLines(Unfit),
    #[error(
        "line 1 only names the separator, but is taken for the header; if line 2 is the header, \
         use --header-rows 2"
    )]
    SeparatorLine,
    #[error("line {} is taken for the header, below a title of {}, but {}; if line {first} is the \
        header, use --header-rows {first} (or --header-rows {title} for none)",
        title + 1, count(*title, "line"),
        if *is_like_row { "that header looks like a row" } else { "that title looks like data" })]
    FalseTitle { title: usize, first: usize, is_like_row: bool },
    #[error(
        "line {0} may be the real header, below a title, but counts as a row; if it is, use \
         --header-rows {0}"
    )]
    TitleOfOneColumn(usize),
    #[error("the header has {}, and most rows have {usual}; if the real header comes later, say \
        how many lines come before row 1 with --header-rows {}",
        count(*cells, "cell"), better.map_or("N".to_owned(), |line| line.to_string()))]
    NarrowHeader { cells: usize, usual: usize, better: Option<usize> },
    #[error("line {0} looks like the real header, below a title; if it is, use --header-rows {0}")]
    LaterHeader(usize),
    #[error(
        "row 1 has no figures, unlike the rows after it; if it is part of the header, use \
         --header-rows {0}"
    )]
    LongerHeader(usize),
    #[error("the header looks like a row; if the file has none, use --header-rows {0}")]
    NoHeader(usize),
    #[error("the cells seem to be divided by another character than a comma, semicolon, tab or \
        bar; try --delimiter {}", shell_line([.0.escape_ascii().to_string()]))]
    RareDelimiter(u8),
    #[error(
        "line {0} has a backslash before a quote; if that is how the file escapes quotes, use \
         --escape '\\'"
    )]
    Backslash(u64),
    #[error("a quote never closes in the row at line {line}{}, so a loader may read on and fail at \
        a later row. If quotes mean nothing in this file, use --lines",
        if *others > 0 { format!(" (and in {})", count(*others, "later row")) } else { "".into() })]
    UnclosedQuote { line: u64, others: usize },
    #[error(
        "the row at line {line} spans {lines} lines, where nearly every other takes one. A stray \
         quote may have joined several rows; if quotes mean nothing in this file, use --lines"
    )]
    LongRow { line: u64, lines: u64 },
    #[error(
        "in the row at line {0}, a quote opens after a space and does not close on its line; \
         --prove finds out whether the loader takes it for a quote"
    )]
    PaddedQuote(u64),
    #[error("the last {} like a footer; if the loader skips or checks one, use --footer-rows {rows}",
        if *rows == 1 { "row looks".to_owned() } else { format!("{rows} rows look") })]
    Footer { rows: usize },
    #[error(
        "row {0} is the first of a file whose header is not that of the file before; the fault may \
         be in the header"
    )]
    OtherHeader(usize),
}

impl TableWarning {
    /// The other ways to read a file that was read with `own`, if it points to any.
    pub(crate) fn rivals(&self, own: Overrides) -> Option<Vec<Overrides>> {
        let header = |rows: usize| Overrides { header_rows: Some(rows), ..own };
        Some(match *self {
            Self::SeparatorLine => vec![header(2)],
            Self::FalseTitle { title, first, .. } => [first - 1, first, title].map(header).into(),
            Self::NarrowHeader { better, .. } => Vec::from_iter(better.map(header)),
            Self::TitleOfOneColumn(rows)
            | Self::LaterHeader(rows)
            | Self::LongerHeader(rows)
            | Self::NoHeader(rows) => vec![header(rows)],
            Self::RareDelimiter(it) => vec![Overrides { delimiter: Some(it), ..own }],
            Self::Backslash(_) => vec![Overrides { escape: Some(b'\\'), ..own }],
            Self::UnclosedQuote { .. } | Self::LongRow { .. } => {
                vec![Overrides { lines: true, ..own }]
            }
            Self::PaddedQuote(_) => {
                let padded = Overrides { padded_quotes: true, ..own };
                vec![padded, Overrides { reopens_quotes: true, ..padded }]
            }
            _ => return None,
        })
    }
}

impl Warning for TableWarning {}
impl Warning for &TableWarning {}
