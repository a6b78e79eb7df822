//! What the user says about how to read a file.

#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub delimiter: Option<u8>,
    pub escape: Option<u8>,
    pub lines: bool,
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
    /// Whether JSON, XML and SQL are read as such without `kind`. Otherwise they draw a warning.
    pub recognises: bool,
    /// A file that is one object on one line is JSON, and not one row of JSON Lines.
    pub opens_lone_object: bool,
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
            _ => "tuples of INSERT or COPY",
        }
    }
}
