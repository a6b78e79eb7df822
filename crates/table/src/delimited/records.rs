//! A [`Table`] as one kind of file among the others.

use std::io;
use std::ops::Range;

use firstbad_search::rows::pieces::{Pieces, end_of, piece_of, pieces_of};
use firstbad_verdict::text::count;

use super::scanner::{QUOTE, Scanner};
use super::{Dialect, Layout, Table};
use crate::ascii::Ascii;
use crate::cells::{Cells, RowText};
use crate::cursor::Cursor;
use crate::data::Data;
use crate::records::{About, EachCells, Place, Records, Sort, Spans};
use crate::sink::{Chunk, Sink};
use crate::{Overrides, Source, json};

impl Records for Table<Data> {
    fn rows(&self) -> usize {
        self.rows
    }

    fn about(&self) -> About {
        let (layout, mut about) = (&self.layout, self.layout.about());
        if self.findings.hollow_rows > 0 {
            let lines = count(self.findings.hollow_rows, "line");
            about.notes.insert(0, format!("That includes {lines} of only spaces or delimiters."));
        }
        let Dialect { delimiter, escape, quotes, padded_quotes, reopens_quotes, .. } =
            layout.dialect;
        let quotes = u8::from(quotes) + 2 * u8::from(padded_quotes) + 4 * u8::from(reopens_quotes);
        let (escape, header) = (escape.unwrap_or(0), layout.header_records);
        let overrides = Overrides { header_rows: Some(header), ..layout.overrides };
        let reopening = Overrides { reopens_quotes: true, ..overrides };
        about.rivals.extend(self.findings.may_reopen_quote.then_some(reopening));
        About {
            rows_are: if layout.is_json_lines { " of JSON Lines" } else { "" }.to_owned(),
            open_rows: self.findings.open_rows.clone(),
            first_after_blank: self.findings.first_after_blank,
            identity: format!("[{delimiter}, {escape}, {quotes}] {header} {}", self.rows),
            sort: if layout.is_table { Sort::Table } else { Sort::Text },
            signature: Some(self.signature()),
            overrides,
            ..about
        }
    }

    fn place(&self, piece: usize) -> io::Result<Place> {
        self.place(piece)
    }

    fn text(&self, piece: usize) -> io::Result<String> {
        self.text(piece)
    }

    fn select(&self, pieces: &[Pieces], to: Sink) -> io::Result<()> {
        self.file_of(pieces)?.into_iter().try_for_each(|bytes| to(Chunk::Old(bytes)))
    }

    fn spans(&self, rows: Range<usize>) -> io::Result<Spans<'_>> {
        let (dialect, mut start) = (self.layout.dialect, self.place(piece_of(rows.start))?.offset);
        let (mut scanner, mut text) =
            (Scanner::new(&self.source, dialect), Cursor::new(&self.source, dialect.encoding));
        let mut next = move || loop {
            let record = scanner.record(start)?.ok_or(io::ErrorKind::UnexpectedEof)?;
            let (mut own, width) =
                (std::mem::replace(&mut start, record.end)..record.end, dialect.encoding.width());
            for end in *b"\n\r" {
                own.end -=
                    width * u64::from(!own.is_empty() && text.at(own.end - width)? == Some(end));
            }
            if !record.is_blank {
                return Ok(own);
            }
        };
        Ok(Box::new(rows.map(move |_| next())))
    }

    fn has_blank_before(&self, row: usize) -> io::Result<bool> {
        Ok(!self.bytes_of(&(pieces_of(row).start..piece_of(row)))?.is_empty())
    }

    fn cells(&self, row: usize) -> io::Result<Option<Cells>> {
        self.layout.split(
            &self.source,
            self.bytes_of(&(piece_of(row)..end_of(row)))?,
            &self.names()?,
        )
    }

    fn all_cells(&self, rows: Range<usize>) -> io::Result<EachCells<'_>> {
        let names = self.names()?;
        Ok(Box::new(
            self.spans(rows)?.map(move |span| self.layout.split(&self.source, span?, &names)),
        ))
    }

    fn footer_rows(&self) -> usize {
        // A file that can no longer be read is reported with the culprits.
        self.likely_footer().unwrap_or(0)
    }
}

impl Table<Data> {
    /// The bytes of the header's last line.
    pub(crate) fn header(&self) -> io::Result<Range<u64>> {
        let mut scanner = Scanner::new(&self.source, self.layout.dialect);
        let (mut start, mut header) = (self.layout.bom, self.layout.bom..self.layout.bom);
        for _ in 0..self.layout.header_records {
            let Some(record) = scanner.record(start)? else { break };
            header = if record.is_blank { header } else { start..record.end };
            start = record.end;
        }
        Ok(header)
    }

    pub(crate) fn names(&self) -> io::Result<Vec<String>> {
        let header = Some(self.header()?).filter(|it| !it.is_empty());
        let cells = header
            .map(|it| self.layout.split(&self.source, it, &[]))
            .transpose()?
            .flatten()
            .unwrap_or_default();
        Ok(cells.all.into_iter().flat_map(|it| it.cell.value).collect())
    }

    /// The first line of a log is no header, whatever it looks like.
    fn signature(&self) -> String {
        let names = self.names().ok().filter(|_| !self.layout.is_log);
        format!("{} {:?}", self.layout.is_json_lines, names.unwrap_or_default())
    }
}

impl Layout {
    /// The cells of a delimited line as they are spelled.
    pub(crate) fn spelled<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> {
        let (dialect, mut rest) = (self.dialect, Some(line));
        std::iter::from_fn(move || {
            let (cell, after) = rest?.split_at_checked(cell_at(rest?.as_bytes(), dialect).0)?;
            rest = after.get(1..);
            Some(cell)
        })
    }

    /// The cells of the record in these `bytes`.
    pub(crate) fn split(
        &self,
        source: &impl Source,
        bytes: Range<u64>,
        names: &[String],
    ) -> io::Result<Option<Cells>> {
        let dialect = self.dialect;
        if self.is_json_lines {
            return json::cells(source, dialect.encoding, bytes);
        }
        let Some(row) = RowText::read(source, dialect.encoding, bytes)? else {
            return Ok(None);
        };
        let mut units = Ascii::within(&row.bytes[..], dialect.encoding).bytes_at(0, u64::MAX)?;
        units.truncate(units.iter().rposition(|it| !b"\r\n".contains(it)).map_or(0, |it| it + 1));
        let (mut cells, mut names) =
            (row.cells(0, dialect.delimiter, false), names.iter().cloned());
        let mut start = 0;
        while start <= units.len() {
            let (length, is_quoted) = cell_at(&units[start..], dialect);
            let own = start as u64..(start + length) as u64;
            let value = match is_quoted {
                true => row.text(own.start + 1..own.end - 1).replace("\"\"", "\""),
                false => row.text(own.clone()),
            };
            cells.push(&row, own, names.next().unwrap_or_default(), value);
            start += length + 1;
        }
        Ok(Some(cells))
    }
}

/// The length of the first cell, and whether all of it is in quotes. One that never closes is text.
fn cell_at(units: &[u8], dialect: Dialect) -> (usize, bool) {
    let find = |mut at: usize, mark: u8| {
        while let Some(&unit) = units.get(at) {
            let is_doubled = unit == QUOTE && mark == QUOTE && units.get(at + 1) == Some(&QUOTE);
            if unit == mark && !is_doubled {
                return Some(at);
            }
            at += 1 + usize::from(is_doubled || Some(unit) == dialect.escape);
        }
        None
    };
    let padding = units.iter().take_while(|it| dialect.padded_quotes && **it == b' ').count();
    let is_quoted = dialect.quotes && units.get(padding) == Some(&QUOTE);
    let closed = is_quoted.then(|| find(padding + 1, QUOTE)).flatten().map(|quote| quote + 1);
    let length = find(closed.unwrap_or(0), dialect.delimiter).unwrap_or(units.len());
    (length, padding == 0 && closed == Some(length))
}
