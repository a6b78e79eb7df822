//! What the user says about how to read a file.

use regex::bytes::Regex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    pub delimiter: Option<u8>,
    pub escape: Option<u8>,
    pub lines: bool,
    /// Whether a quote opens after spaces too. No flag says so; it is only ever a rival.
    pub padded_quotes: bool,
    /// Whether a quote that seems to close a field of several lines may open a later row's field
    /// instead. That too is only ever a rival.
    pub reopens_quotes: bool,
    pub header_rows: Option<usize>,
    pub footer_rows: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Delimited text, or JSON Lines.
    Csv,
    Json,
    Xml,
    Sql,
}

/// How to read a file.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub overrides: Overrides,
    /// By default it is told by the name and the first bytes.
    pub kind: Option<Kind>,
    /// The array, the element, the sheet or the table of a dump.
    pub table: Option<String>,
    /// What the first line of a record matches.
    pub record: Option<Regex>,
    /// Whether every kind and every way to read it is tried. Otherwise they draw warnings.
    pub recognises: bool,
}

impl Overrides {
    /// The records at the start and at the end that are no rows, where there is no header.
    pub(crate) fn margins(self) -> [usize; 2] {
        [self.header_rows.unwrap_or(0), self.footer_rows]
    }
}

impl Reading {
    /// Whether nothing was said about it.
    pub fn is_default(&self) -> bool {
        let Self { overrides, kind, table, record, .. } = self;
        *overrides == Overrides::default() && kind.is_none() && table.is_none() && record.is_none()
    }
}

impl Kind {
    /// Its word after `--records`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Xml => "xml",
            Self::Sql => "sql",
        }
    }

    pub(crate) fn name(self) -> String {
        self.word().to_uppercase()
    }

    /// What its records are called.
    pub(crate) fn records(self) -> &'static str {
        match self {
            Self::Json => "elements in an array",
            Self::Xml => "elements",
            Self::Csv => "records",
            Self::Sql => "tuples of INSERT or COPY",
        }
    }
}
