//! A row's cells, and rows that are made of the cells of two.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use crate::sink::Patch;
use crate::{Encoding, Source};

/// The cells of a longer row are not looked at.
const LONGEST_ROW: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// From 1.
    pub column: usize,
    /// Empty where the file has no header.
    pub name: String,
    /// `None` for a key that the row lacks. Bytes that are no UTF-8 are spelled `\xe9`.
    pub value: Option<String>,
}

/// How a row differs from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// They have no cells, or not the same columns.
    Unlike,
    /// How many fields it has, and how many the other has.
    Widths([usize; 2]),
    /// In these cells.
    Cells(Vec<Cell>),
}

/// The bytes of one row. Its units count from its start.
pub(crate) struct RowText {
    pub bytes: Vec<u8>,
    offset: u64,
    encoding: Encoding,
}

impl RowText {
    pub fn read(
        source: &impl Source,
        encoding: Encoding,
        Range { start, end }: Range<u64>,
    ) -> io::Result<Option<Self>> {
        let bytes = (end - start <= LONGEST_ROW).then(|| source.bytes_at(start, end - start));
        Ok(bytes.transpose()?.map(|bytes| Self { bytes, offset: start, encoding }))
    }

    fn slice(&self, units: Range<u64>) -> &[u8] {
        let width = self.encoding.width();
        &self.bytes[(units.start * width) as usize..(units.end * width) as usize]
    }

    fn offset(&self, unit: u64) -> u64 {
        self.offset + unit * self.encoding.width()
    }

    pub fn text(&self, units: Range<u64>) -> String {
        let spelled =
            |it: std::str::Utf8Chunk| format!("{}{}", it.valid(), it.invalid().escape_ascii());
        match self.encoding {
            Encoding::Bytes => self.slice(units).utf8_chunks().map(spelled).collect(),
            wide => wide.decode(self.slice(units)),
        }
    }

    /// No cells yet. They start at the unit `first`, and go by their names if they `are_keyed`.
    pub fn cells(&self, first: u64, separator: u8, are_keyed: bool) -> Cells {
        let separator = self.encoding.encode(&char::from(separator).to_string());
        let span = self.offset(first)..self.offset(first);
        Cells { all: Vec::new(), span, separator, are_keyed }
    }
}

pub(crate) struct Cells {
    /// Each with its bytes, which in an object include the key.
    pub all: Vec<(Cell, Vec<u8>)>,
    /// The bytes of the file from the first to the last.
    span: Range<u64>,
    separator: Vec<u8>,
    are_keyed: bool,
}

/// One column: our cell, its bytes, and those of the other row.
type Column<'a> = (Cell, Option<&'a [u8]>, Option<&'a [u8]>);

impl Cells {
    pub fn push(&mut self, row: &RowText, units: Range<u64>, name: String, value: String) {
        self.span.end = row.offset(units.end);
        let cell = Cell { column: self.all.len() + 1, name, value: Some(value) };
        self.all.push((cell, row.slice(units).to_vec()));
    }

    /// Keys that only `other` has come last.
    fn beside<'a>(&'a self, other: &'a Self) -> Vec<Column<'a>> {
        let key = |cell: &'a Cell| (&*cell.name, if self.are_keyed { 0 } else { cell.column });
        let mut others: HashMap<_, _> = other.all.iter().map(|it| (key(&it.0), &*it.1)).collect();
        let mut columns: Vec<Column> = Vec::new();
        for (cell, bytes) in &self.all {
            columns.push((cell.clone(), Some(bytes), others.remove(&key(cell))));
        }
        for (cell, _) in &other.all {
            if let Some(bytes) = others.remove(&key(cell)) {
                let lacking = Cell { column: columns.len() + 1, value: None, ..cell.clone() };
                columns.push((lacking, None, Some(bytes)));
            }
        }
        columns
    }

    pub fn compare(&self, other: &Self) -> Comparison {
        let have_the_same_names =
            self.all.iter().zip(&other.all).all(|(a, b)| a.0.name == b.0.name);
        if (self.are_keyed, &self.separator) != (other.are_keyed, &other.separator)
            || !self.are_keyed && !have_the_same_names
        {
            Comparison::Unlike
        } else if !self.are_keyed && self.all.len() != other.all.len() {
            Comparison::Widths([self.all.len(), other.all.len()])
        } else {
            let differing = self.beside(other).into_iter().filter(|(_, own, other)| own != other);
            Comparison::Cells(differing.map(|(cell, ..)| cell).collect())
        }
    }

    /// Makes these `columns`, which ascend, those of `other`.
    pub fn with(&self, other: &Self, columns: &[usize]) -> Patch {
        let cells = self.beside(other).into_iter().filter_map(|(cell, own, other)| {
            if columns.binary_search(&cell.column).is_ok() { other } else { own }
        });
        (self.span.clone(), Vec::from_iter(cells).join(&self.separator[..]))
    }
}
