//! Which kind of file a text is, and its records as that kind.

use std::io;

use firstbad_verdict::text::{inline, some_of};

use crate::ascii::Ascii;
use crate::data::Data;
use crate::delimited::{has_json_lines_name, is_json_lines};
use crate::index::Text;
use crate::lines::Lines;
use crate::outline::Outline;
use crate::records::Misread;
use crate::{Overrides, Source, json, sql, xml};

const HEAD_BYTES: u64 = 1 << 20;
/// How dumps begin, in lower case.
const SQL_STARTS: [&str; 13] = [
    "-- ",
    "--\n",
    "--\r",
    "/*",
    "pragma ",
    "begin;",
    "begin transaction",
    "start transaction",
    "create table ",
    "create database ",
    "drop table ",
    "insert into ",
    "set ",
];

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

    /// What a file seems to be, and whether it also passes for JSON Lines.
    pub(crate) fn of(name: &str, text: &Text) -> io::Result<(Self, bool)> {
        let head = String::from_utf8_lossy(&text.bytes_at(0, HEAD_BYTES)?).into_owned();
        if is_json_lines(name, &head) {
            let is_lone = !has_json_lines_name(name) && !head.trim().contains(['\n', '\r']);
            return Ok((if is_lone { Self::Json } else { Self::Csv }, true));
        }
        let start = head.trim_start().chars().take(20).collect::<String>().to_lowercase();
        let mut marks = head.chars().filter(|c| !c.is_whitespace());
        let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        let kind = match (extension.as_deref(), [marks.next(), marks.next()]) {
            (Some("json" | "geojson"), _) => Self::Json,
            (Some("xml"), _) => Self::Xml,
            (Some("sql"), _) => Self::Sql,
            (_, [Some('['), Some('{' | '[' | '"')] | [Some('{'), Some('"')]) => Self::Json,
            _ if start.starts_with("<?xml") => Self::Xml,
            // A header may well be `<id>,<name>`, and a log starts with `[2024-`.
            (_, [Some('['), _]) if is_array(&head) => Self::Json,
            (_, [Some('<'), _]) if head.contains("</") || head.contains("/>") => Self::Xml,
            _ if SQL_STARTS.iter().any(|it| start.starts_with(it)) && has_statement(&head) => {
                Self::Sql
            }
            _ => Self::Csv,
        };
        Ok((kind, false))
    }

    pub(crate) fn read(self, text: Text, table: Option<&str>) -> Result<Outline, Misread> {
        let outline = match self {
            Self::Json => json::read(text, table)?,
            Self::Xml => xml::read(text, table)?,
            Self::Sql | Self::Csv => sql::read(text, table)?,
        };
        if outline.index.count() == 0 { Err(Misread::NoRecords(Vec::new())) } else { Ok(outline) }
    }

    /// Completes "the file …".
    pub(crate) fn malformed(self, text: &Ascii<Data>, unit: u64, why: &str) -> io::Result<String> {
        let (lines, unit) = (Lines::default(), unit.min(text.size()));
        let line = lines.at(text, unit)?;
        let start = lines.start(text, line)?;
        let column = match unit - start {
            units @ ..HEAD_BYTES => {
                let bytes =
                    text.source.bytes_at(text.offset(start), units * text.encoding.width())?;
                text.encoding.decode(&bytes).chars().count() as u64
            }
            units => units,
        };
        let (kind, column, why) = (self.name(), column + 1, inline(why));
        Ok(format!("does not parse as {kind} at line {line}, column {column} ({why})"))
    }

    /// The same.
    pub(crate) fn without_records(self, table: Option<&str>, others: &[String]) -> String {
        let what = match self {
            Self::Json => "elements in an array",
            Self::Xml => "elements",
            _ => "tuples of INSERT or COPY",
        };
        let called = table.map(|name| format!(" for --table {}", inline(name)));
        let others = (!others.is_empty()).then(|| format!(" (it has {})", some_of(others, 5)));
        format!("has no {what}{}{}", called.unwrap_or_default(), others.unwrap_or_default())
    }
}

fn is_array(head: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(head).map_or_else(|it| it.is_eof(), |_| true)
}

fn has_statement(head: &str) -> bool {
    head.lines().any(|line| line.trim_end().ends_with(';'))
}
