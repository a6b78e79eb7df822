//! What every kind of file provides: where its records lie, and how to write a selection of them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use firstbad_search::rows::pieces::{Pieces, end_of, piece_of};

use crate::ascii::Ascii;
use crate::cells::Cells;
use crate::data::Data;
use crate::error::TableError;
use crate::reading::Overrides;
use crate::sink::{Patches, Sink};
use crate::warning::TableWarning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub offset: u64,
    /// The physical line, from 1.
    pub line: u64,
}

/// What a file for the user is. A folder's files without rows are in only one of the first two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Clean,
    Rejects,
    /// It is made to be passed on, so it gets no comments, and no hidden file that holds anything.
    Repro,
}

/// How sure it is that the rows are a table, and not the details of a document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Table,
    /// Records inside a document.
    Inner,
    /// Plain values, or the lines of a text.
    Text,
    /// A row is a whole file.
    Files,
}

/// How a table was read.
#[derive(Clone, Debug, Default)]
pub struct About {
    /// It may be empty, if no other table is beside it.
    pub name: String,
    pub sort: Sort,
    /// What follows `has 12 rows`.
    pub rows_are: String,
    pub notes: Vec<String>,
    pub warnings: Vec<TableWarning>,
    /// If it has a header, how many lines above that were taken for a title.
    pub title_lines: Option<usize>,
    /// The first row that has blank lines before it.
    pub first_after_blank: Option<usize>,
    /// Rows that leave a quote open, so that a loader may read on into the next ones.
    pub open_rows: Vec<usize>,
    /// Its loader counts lines within a statement.
    pub is_dump: bool,
    /// A file for the user differs from a fragment of the same rows in what a loader may read.
    pub is_rewritten: bool,
    /// Why it is read as lines, if it is a document that does not parse.
    pub flaw: Option<TableError>,
    /// All that decides what a row is. Journals hold its digest, so it can never change.
    pub(crate) identity: String,
    /// The parts of a folder that have the same one are one table.
    pub(crate) signature: Option<String>,
    /// With these, it is read as it was.
    pub(crate) overrides: Overrides,
    /// And with these, in the other ways that its warnings would name.
    pub(crate) rivals: Vec<Overrides>,
    /// Those that make a row of its header, and whether the rows lack figures as a header does.
    pub(crate) headless: Option<Overrides>,
    pub(crate) is_all_words: bool,
}

/// The ways to cut a file into tables that do not overlap, the likeliest first.
pub(crate) type Readings = Vec<Vec<Arc<dyn Records>>>;

/// A row that takes the place of others.
pub(crate) struct Donor {
    /// In its own file.
    pub row: usize,
    pub line: u64,
    pub bytes: Vec<u8>,
}

/// The new contents of some entries of an archive, by their numbers.
pub(crate) type Companions = BTreeMap<usize, Vec<u8>>;

pub(crate) type Spans<'a> = Box<dyn Iterator<Item = io::Result<Range<u64>>> + 'a>;

pub(crate) type EachCells<'a> = Box<dyn Iterator<Item = io::Result<Option<Cells>>> + 'a>;

/// The rows of one file, as [pieces](firstbad_search::rows::pieces).
pub(crate) trait Records: Send + Sync {
    fn rows(&self) -> usize;

    fn about(&self) -> About;

    /// Where a piece begins.
    fn place(&self, piece: usize) -> io::Result<Place>;

    /// A piece's text, cut to a sane length.
    fn text(&self, piece: usize) -> io::Result<String>;

    /// Writes a file that holds these pieces, and all that every fragment keeps.
    fn select(&self, pieces: &[Pieces], to: Sink) -> io::Result<()>;

    /// The bytes of each of these rows, which count from 1, without what divides them.
    fn spans(&self, rows: Range<usize>) -> io::Result<Spans<'_>>;

    /// Puts another row in the place of these `rows` of a selection.
    fn stand_in(&self, _: &[Pieces], rows: Range<usize>, donor: Donor) -> io::Result<Patches<'_>> {
        Ok(Box::new(self.spans(rows)?.map(move |own| Ok((own?, donor.bytes.clone())))))
    }

    /// Writes a selection for the user, packed, if that takes more care than one for a probe.
    fn save(&self, _: &[Pieces], _: Purpose, _: &mut dyn Write) -> Option<io::Result<()>> {
        None
    }

    /// The bytes of the comments around the rows of a selection. They may speak of any row.
    fn comments(&self, _: &[Pieces]) -> io::Result<Vec<Range<u64>>> {
        Ok(Vec::new())
    }

    /// Changes the other entries of an archive that must change with it.
    fn adapt(&self, _: &[Pieces], _: &mut Companions) -> io::Result<()> {
        Ok(())
    }

    fn has_blank_before(&self, _row: usize) -> io::Result<bool> {
        Ok(false)
    }

    /// Which line of the file a `line` of such a selection is.
    fn line_in_file(&self, pieces: &[Pieces], line: u64) -> io::Result<Option<u64>> {
        let mut next = self.place(0)?.line;
        if line < next {
            return Ok(Some(line));
        }
        for run in pieces {
            let [start, end] = [self.place(run.start)?.line, self.place(run.end)?.line];
            // The file's last line may have no end.
            let end = end + u64::from(run.end >= 2 * self.rows());
            if line - next < end - start {
                return Ok(Some(start + line - next));
            }
            next += end - start;
        }
        Ok(None)
    }

    /// The row from which a loader counts, when it complains of the statement that holds `row`.
    fn counts_from(&self, _row: usize) -> io::Result<usize> {
        Ok(1)
    }

    /// How the file spells a cell that a loader quotes as `value`.
    fn spelling(&self, value: &str) -> io::Result<String> {
        Ok(value.to_owned())
    }

    /// The first `most` of these rows, which are counted from 0, in whose `text` the `words` stand.
    fn rows_with(
        &self,
        text: &Ascii<Data>,
        words: &str,
        rows: Range<usize>,
        most: usize,
    ) -> io::Result<Vec<usize>> {
        let unit_of = |piece| self.place(piece).map(|place| text.unit(place.offset));
        let (mut finder, mut found) = (text.finder(words), Vec::new());
        let (mut from, end) = (unit_of(piece_of(rows.start + 1))?, unit_of(end_of(rows.end))?);
        while found.len() < most
            && let Some(at) = finder.find(from..end)?
        {
            let row = least(rows.end, |rows| Ok(unit_of(piece_of(rows + 1))? <= at))?;
            if at < unit_of(end_of(row))? {
                found.push(row);
            }
            from = unit_of(piece_of(row + 1))?.max(at + 1);
        }
        Ok(found)
    }

    /// A row's cells, if they can be swapped with another row's.
    fn cells(&self, _row: usize) -> io::Result<Option<Cells>> {
        Ok(None)
    }

    /// The same for each of these rows.
    fn all_cells(&self, rows: Range<usize>) -> io::Result<EachCells<'_>> {
        Ok(Box::new(rows.map(|row| self.cells(row))))
    }

    /// How many of its last rows look like a footer.
    fn footer_rows(&self) -> usize {
        0
    }
}

/// The least number up to `most` that is not `too_low`.
pub(crate) fn least(
    most: usize,
    mut too_low: impl FnMut(usize) -> io::Result<bool>,
) -> io::Result<usize> {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = low.midpoint(high);
        if too_low(middle)? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

/// Why a file cannot be cut into records of its kind.
#[derive(Debug)]
pub(crate) enum ParseError {
    Io(io::Error),
    /// At this unit of its text, and why.
    Malformed(u64, String),
    TooDeep,
    /// For the margins that were asked for.
    TooShort,
    /// It has no records, or none by the name that was asked for; with the names that it has.
    NoRecords(Vec<String>),
}

impl ParseError {
    pub fn at<T>(unit: u64, why: &str) -> Result<T, Self> {
        Err(Self::Malformed(unit, why.to_owned()))
    }
}

impl From<io::Error> for ParseError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// A file that was read once fails a second reading only if it has changed.
impl From<ParseError> for io::Error {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::Io(error) => error,
            _ => io::ErrorKind::InvalidData.into(),
        }
    }
}
