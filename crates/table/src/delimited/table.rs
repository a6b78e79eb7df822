//! Where the rows are. One pass leaves sparse landmarks; a row is found again from the last.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use firstbad_search::rows::pieces::{Pieces, end_of, is_row, piece_of, pieces_of, rows_before};
use firstbad_verdict::text::count;

use super::scanner::{Record, Scanner};
use super::{Dialect, Layout, Overrides};
use crate::Source;
use crate::cursor::text_of;
use crate::records::{EMPTY, Place};

/// The bytes of scanning between two landmarks.
const STRIDE: u64 = 128 << 10;
/// How far apart a backslash and a stray quote may be to look like one field.
const LONGEST_FIELD_LINES: u64 = 50;
/// A row of so many lines stands out where hardly any other takes two.
const MANY_LINES: u64 = 4;

impl Place {
    fn pass(&mut self, record: &Record) {
        *self = Self { offset: record.end, line: self.line + record.line_breaks };
    }
}

/// Why a file cannot be cut into rows.
#[derive(Debug)]
pub enum Unfit {
    Io(io::Error),
    /// Completes "the file …".
    Because(String),
}

impl From<io::Error> for Unfit {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub struct Table<S> {
    pub source: S,
    pub layout: Layout,
    pub rows: usize,
    /// The rows that hold only spaces and delimiters.
    pub hollow_rows: usize,
    /// The first row that has blank lines before it.
    pub first_after_blank: Option<usize>,
    /// The first line of the first row that ends inside a quote which opened after a space.
    pub first_padded_quote: Option<u64>,
    /// How many rows come before a place.
    landmarks: Vec<(usize, Place)>,
    footer_start: u64,
    /// The places of the pieces that were asked for.
    known: Mutex<HashMap<usize, Place>>,
}

impl<S: Source> Table<S> {
    pub fn read(source: S, name: &str, overrides: Overrides) -> Result<Self, Unfit> {
        let layout = Layout::detect(&source, name, overrides)?;
        Self::index(source, layout, overrides.footer_rows)
    }

    pub fn index(source: S, mut layout: Layout, footer_rows: usize) -> Result<Self, Unfit> {
        let mut scanner = Scanner::new(&source, layout.dialect);
        let mut place = Place { offset: layout.bom, line: 1 };
        let mut flaws = Flaws::default();
        let (mut records, mut rows, mut hollow_rows, mut is_empty) = (0, 0, 0, true);
        let mut first_after_blank = None;
        let mut landmarks = vec![(0, place)];
        let mut landmark_due = place.offset + STRIDE;
        while let Some(record) = scanner.record(place.offset)? {
            flaws.note(&record, place.line);
            place.pass(&record);
            records += 1;
            is_empty &= record.is_blank;
            if records <= layout.header_records {
                landmarks[0] = (0, place);
            } else if record.is_blank {
                first_after_blank.get_or_insert(rows + 1);
            } else {
                rows += 1;
                hollow_rows += usize::from(record.is_hollow);
                if record.reach >= landmark_due {
                    landmarks.push((rows, place));
                    landmark_due = place.offset + STRIDE;
                }
            }
        }
        let unfit = |why: String| Err(Unfit::Because(why));
        if is_empty {
            return unfit(EMPTY.to_owned());
        } else if records < layout.header_records {
            return unfit(format!("has only {}; lower --header-rows", count(records, "record")));
        } else if rows < footer_rows {
            return unfit(format!("has only {}; lower --footer-rows", count(rows, "row")));
        }
        layout.warnings.extend(flaws.warnings(layout.dialect, rows));
        let (rows, footer_start) = (rows - footer_rows, source.size());
        let mut table = Self {
            source,
            layout,
            rows,
            hollow_rows,
            first_after_blank,
            first_padded_quote: flaws.first_padded,
            landmarks,
            footer_start,
            known: Mutex::default(),
        };
        if footer_rows > 0 {
            table.footer_start = table.place(end_of(rows))?.offset;
        }
        Ok(table)
    }

    /// Where a piece begins (see [`Pieces`]). The one after the last begins at the footer.
    pub fn place(&self, piece: usize) -> io::Result<Place> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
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
            place.pass(&record);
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

    pub fn has_blank_before(&self, row: usize) -> io::Result<bool> {
        Ok(!self.bytes_of(&(pieces_of(row).start..piece_of(row)))?.is_empty())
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

/// The lines whose quotes are in disorder.
#[derive(Default)]
struct Flaws {
    unclosed: usize,
    first_unclosed: Option<u64>,
    first_padded: Option<u64>,
    last_backslash: Option<u64>,
    /// The first that put the quotes after it in disorder.
    first_backslash: Option<u64>,
    /// How many records span lines, and the line ends and the first line of the longest.
    spanning: usize,
    longest: (u64, u64),
}

impl Flaws {
    fn note(&mut self, record: &Record, line: u64) {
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

    fn warnings(&self, dialect: Dialect, rows: usize) -> impl Iterator<Item = String> {
        let backslash = self.first_backslash.filter(|_| dialect.escape.is_none()).map(|line| {
            format!(
                "line {line} has a backslash before a quote; if that is how the file escapes \
                 quotes, use --escape '\\'"
            )
        });
        let unclosed = self.first_unclosed.map(|line| {
            let others = match self.unclosed - 1 {
                0 => String::new(),
                others => format!(" (and in {})", count(others, "later row")),
            };
            format!(
                "a quote never closes in the row at line {line}{others}. The row is taken to end \
                 with that quote's line, but a loader may read on and fail at a later row. If \
                 quotes mean nothing in this file, use --lines"
            )
        });
        let (lines, line) = self.longest;
        let stands_out = lines >= MANY_LINES && rows > 3 && self.spanning <= 1 + rows / 100;
        let long = stands_out.then(|| {
            format!(
                "the row at line {line} spans {lines} lines, where nearly every other takes one. A \
                 stray quote may have joined several rows; if quotes mean nothing in this file, use \
                 --lines"
            )
        });
        backslash.into_iter().chain(unclosed).chain(long)
    }
}
