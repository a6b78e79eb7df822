//! Where the rows are. One pass leaves sparse landmarks; a row is found again from the last.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use firstbad_search::rows::pieces::{Pieces, end_of, is_row, rows_before};
use firstbad_verdict::lock;

use super::scanner::{Record, Scanner};
use super::{Dialect, Layout};
use crate::cursor::text_of;
use crate::records::Place;
use crate::{Overrides, Source, TableWarning, Unfit};

/// The bytes of scanning between two landmarks.
const STRIDE: u64 = 128 << 10;
/// How far apart a backslash and a stray quote may be to look like one field.
const LONGEST_FIELD_LINES: u64 = 50;
/// A row of so many lines stands out where hardly any other takes two.
const MANY_LINES: u64 = 4;
const MOST_OPEN_ROWS: usize = 1000;

pub struct Table<S> {
    pub source: S,
    pub layout: Layout,
    pub rows: usize,
    pub(super) findings: Findings,
    /// How many rows come before a place.
    landmarks: Vec<(usize, Place)>,
    footer_start: u64,
    /// The places of the pieces that were asked for.
    known: Mutex<HashMap<usize, Place>>,
}

impl<S: Source> Table<S> {
    pub fn read(source: S, name: &str, overrides: Overrides) -> io::Result<Result<Self, Unfit>> {
        let (mut layout, footer_rows) =
            (Layout::detect(&source, name, overrides)?, overrides.footer_rows);
        let mut scanner = Scanner::new(&source, layout.dialect);
        let mut place = Place { offset: layout.bom, line: 1 };
        let mut findings = Findings::default();
        let (mut records, mut rows, mut is_empty) = (0, 0, true);
        let mut landmarks = vec![(0, place)];
        let mut landmark_due = place.offset + STRIDE;
        while let Some(record) = scanner.record(place.offset)? {
            findings.note(&record, place.line);
            place = Place { offset: record.end, line: place.line + record.line_breaks };
            records += 1;
            is_empty &= record.is_blank;
            if records <= layout.header_records {
                landmarks[0] = (0, place);
            } else if record.is_blank {
                findings.first_after_blank.get_or_insert(rows + 1);
            } else {
                rows += 1;
                let is_open = record.is_unclosed || record.ends_in_padded_quote;
                findings
                    .open_rows
                    .extend((is_open && findings.open_rows.len() < MOST_OPEN_ROWS).then_some(rows));
                findings.hollow_rows += usize::from(record.is_hollow);
                if record.reach >= landmark_due {
                    landmarks.push((rows, place));
                    landmark_due = place.offset + STRIDE;
                }
            }
        }
        if is_empty {
            return Ok(Err(Unfit::Empty));
        } else if records < layout.header_records {
            return Ok(Err(Unfit::ShorterThanHeader(records)));
        } else if rows < footer_rows {
            return Ok(Err(Unfit::ShorterThanFooter(rows)));
        }
        layout.warnings.extend(findings.warnings(layout.dialect, rows));
        let (rows, footer_start, known) = (rows - footer_rows, source.size(), Mutex::default());
        let mut table = Self { source, layout, rows, findings, landmarks, footer_start, known };
        if footer_rows > 0 {
            table.footer_start = table.place(end_of(rows))?.offset;
        }
        Ok(Ok(table))
    }

    /// Where a piece begins (see [`Pieces`]). The one after the last begins at the footer.
    pub fn place(&self, piece: usize) -> io::Result<Place> {
        let mut known = lock(&self.known);
        if let Some(place) = known.get(&piece) {
            return Ok(*place);
        }
        let before = rows_before(piece);
        let nearest = self.landmarks.partition_point(|(rows, _)| *rows <= before) - 1;
        let (mut rows, mut place) = self.landmarks[nearest];
        let mut scanner = Scanner::new(&self.source, self.layout.dialect);
        while rows < before
            && let Some(record) = scanner.record(place.offset)?
        {
            place = Place { offset: record.end, line: place.line + record.line_breaks };
            rows += usize::from(!record.is_blank);
        }
        while is_row(piece)
            && place.offset < self.footer_start
            && let Some(offset) = scanner.line_end_at(place.offset)?
        {
            place = Place { offset, line: place.line + 1 };
        }
        known.insert(piece, place);
        Ok(place)
    }

    pub fn bytes_of(&self, pieces: &Pieces) -> io::Result<Range<u64>> {
        Ok(self.place(pieces.start)?.offset..self.place(pieces.end)?.offset)
    }

    /// The bytes of a file that has the header, these pieces and the footer.
    pub fn file_of(&self, pieces: &[Pieces]) -> io::Result<Vec<Range<u64>>> {
        let header = Ok(0..self.landmarks[0].1.offset);
        let footer = Ok(self.footer_start..self.source.size());
        let body = pieces.iter().map(|pieces| self.bytes_of(pieces));
        [header].into_iter().chain(body).chain([footer]).collect()
    }

    /// A piece's text without its line end, cut to a sane length.
    pub fn text(&self, piece: usize) -> io::Result<String> {
        text_of(&self.source, self.layout.dialect.encoding, self.bytes_of(&(piece..piece + 1))?)
    }
}

/// What the one pass has noticed.
#[derive(Default)]
pub(super) struct Findings {
    /// The rows that hold only spaces and delimiters.
    pub hollow_rows: usize,
    /// The first few rows that leave a quote open.
    pub open_rows: Vec<usize>,
    /// A quote is stray after a record of several lines, whose own may be the one left open.
    pub may_reopen_quote: bool,
    /// The first row that has blank lines before it.
    pub first_after_blank: Option<usize>,
    /// The first line of the first row that ends inside a quote which opened after a space.
    first_padded: Option<u64>,
    unclosed: usize,
    first_unclosed: Option<u64>,
    last_backslash: Option<u64>,
    /// The first that put the quotes after it in disorder.
    first_backslash: Option<u64>,
    /// How many records span lines, and the line ends and the first line of the longest.
    spanning: usize,
    longest: (u64, u64),
}

impl Findings {
    fn note(&mut self, record: &Record, line: u64) {
        self.may_reopen_quote |= self.spanning > 0 && record.has_stray_quote;
        if record.line_breaks > 1 {
            self.spanning += 1;
            if record.line_breaks > self.longest.0 {
                self.longest = (record.line_breaks, line);
            }
        }
        if record.is_unclosed {
            self.unclosed += 1;
            self.first_unclosed.get_or_insert(line);
        }
        if record.ends_in_padded_quote {
            self.first_padded.get_or_insert(line);
        }
        if record.has_backslash {
            self.last_backslash = Some(line);
        }
        // An escaped quote that passed for a closing one leaves the real one stray, further on.
        if record.has_stray_quote && self.first_backslash.is_none() {
            self.first_backslash =
                self.last_backslash.filter(|last| line - last < LONGEST_FIELD_LINES);
        }
    }

    fn warnings(&self, dialect: Dialect, rows: usize) -> impl Iterator<Item = TableWarning> {
        let backslash =
            self.first_backslash.filter(|_| dialect.escape.is_none()).map(TableWarning::Backslash);
        let others = self.unclosed.saturating_sub(1);
        let unclosed = self.first_unclosed.map(|line| TableWarning::UnclosedQuote { line, others });
        let (lines, line) = self.longest;
        let stands_out = lines >= MANY_LINES && rows > 3 && self.spanning <= 1 + rows / 100;
        let long = stands_out.then_some(TableWarning::LongRow { line, lines });
        let padded = self.first_padded.map(TableWarning::PaddedQuote);
        [backslash, padded, unclosed, long].into_iter().flatten()
    }
}
