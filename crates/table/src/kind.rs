//! Which kind of file a text is, and its records as that kind.

use std::io;
use std::sync::Arc;

use crate::delimited::{has_json_lines_name, is_json_lines};
use crate::index::Text;
use crate::lines::Lines;
use crate::records::{ParseError, Readings};
use crate::{Kind, Reading, Source, Unfit, json, sql, xml};

const HEAD_BYTES: u64 = 1 << 20;
/// How dumps begin, in lower case.
const SQL_STARTS: [&str; 14] = [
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
    "use [",
];

impl Kind {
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

    /// One line that holds an object `may_be_a_row` of JSON Lines.
    pub(crate) fn read(
        self,
        text: Text,
        reading: &Reading,
        may_be_a_row: bool,
    ) -> Result<Readings, ParseError> {
        let (table, margins) = (reading.table.as_deref(), reading.overrides.margins());
        match self {
            Self::Json => json::read(text, table, may_be_a_row, margins),
            Self::Xml => xml::read(text, table, margins),
            Self::Sql | Self::Csv => Ok(vec![vec![Arc::new(sql::read(text, table, margins)?)]]),
        }
    }

    /// The flaw at `unit`, by its line and its column.
    pub(crate) fn malformed(self, text: &Text, unit: u64, why: String) -> io::Result<Unfit> {
        let (lines, unit) = (Lines::default(), unit.min(text.size()));
        let line = lines.at(text, unit)?;
        let start = lines.start(text, line)?;
        let column = match unit - start {
            ..HEAD_BYTES => text.encoding.decode(&text.real(start..unit)?).chars().count() as u64,
            units => units,
        };
        Ok(Unfit::Malformed { kind: self, line, column: column + 1, why })
    }
}

fn is_array(head: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(head).map_or_else(|it| it.is_eof(), |_| true)
}

fn has_statement(head: &str) -> bool {
    head.lines().any(|line| line.trim_end().ends_with(';') || line.trim_end() == "GO")
}
