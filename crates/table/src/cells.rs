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
    /// What a swap knows it by. That is its column, unless it lies within another cell.
    pub id: usize,
    /// Empty where the file has no header. One within another has its path.
    pub name: String,
    /// `None` for a key that the row lacks. Bytes that are no UTF-8 are spelled `\xe9`.
    pub value: Option<String>,
}

/// The ids of the cells within others start here.
pub const FIRST_INNER_CELL: usize = 1 << 30;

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

    pub fn all(&self) -> Range<u64> {
        0..self.bytes.len() as u64 / self.encoding.width()
    }

    pub fn slice(&self, units: Range<u64>) -> &[u8] {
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

pub(crate) struct Entry {
    pub cell: Cell,
    /// In an object, they include the key.
    pub bytes: Vec<u8>,
    /// Where its value starts among them.
    pub value_start: usize,
    offset: u64,
    pub inner: Option<Cells>,
}

#[derive(Default)]
pub(crate) struct Cells {
    pub all: Vec<Entry>,
    /// The bytes of the file from the first to the last.
    span: Range<u64>,
    /// Empty for cells that lie apart.
    separator: Vec<u8>,
    are_keyed: bool,
}

/// Goes through the cells in which two rows differ, and says of each whether to take the other's.
struct Mixer<'a> {
    takes: &'a mut dyn FnMut(Cell) -> bool,
    next_inner: usize,
}

impl Cells {
    /// None yet, of a row that is in several places.
    pub fn apart() -> Self {
        Self::default()
    }

    pub fn push(
        &mut self,
        row: &RowText,
        units: Range<u64>,
        name: String,
        value: String,
    ) -> &mut Entry {
        let (column, offset) = (self.all.len() + 1, row.offset(units.start));
        self.span.end = row.offset(units.end);
        let cell = Cell { column, id: column, name, value: Some(value) };
        self.all.push(Entry {
            cell,
            bytes: row.slice(units).to_vec(),
            value_start: 0,
            offset,
            inner: None,
        });
        &mut self.all[column - 1]
    }

    /// Each column's entry here and in `other`. Keys that only that one has come last.
    fn beside<'a>(&'a self, other: &'a Self) -> Vec<[Option<&'a Entry>; 2]> {
        let key = |it: &'a Entry| (&*it.cell.name, if self.are_keyed { 0 } else { it.cell.column });
        let mut others: HashMap<_, _> = other.all.iter().map(|it| (key(it), it)).collect();
        let mut columns =
            Vec::from_iter(self.all.iter().map(|it| [Some(it), others.remove(&key(it))]));
        columns.extend(
            other.all.iter().filter_map(|it| others.remove(&key(it))).map(|it| [None, Some(it)]),
        );
        columns
    }

    fn fits(&self, other: &Self) -> bool {
        self.are_keyed == other.are_keyed && (self.are_keyed || self.all.len() == other.all.len())
    }

    /// The bytes of each cell of the mixed row. They lie within an `outer` cell, if there is one.
    fn mixed(&self, other: &Self, outer: Option<&Cell>, mixer: &mut Mixer) -> Vec<Vec<u8>> {
        let mut all = Vec::new();
        for (place, both) in self.beside(other).into_iter().enumerate() {
            let [own, others] = both.map(|it| it.map(|it| &it.bytes));
            let Some(entry) = both[0].or(both[1]).filter(|_| own != others) else {
                all.extend(own.cloned());
                continue;
            };
            let (value, name) = (own.and(entry.cell.value.clone()), entry.cell.name.clone());
            let mut cell = Cell { column: place + 1, id: place + 1, name, value };
            if let Some(Cell { column, name, .. }) = outer {
                let step =
                    if self.are_keyed { format!(".{}", cell.name) } else { format!("[{place}]") };
                (cell.column, cell.id, cell.name) =
                    (*column, mixer.next_inner, format!("{name}{step}"));
                mixer.next_inner += 1;
            }
            match both.map(|it| it?.inner.as_ref()) {
                [Some(inner), Some(donor)] if inner.fits(donor) => {
                    let [start, end] =
                        [inner.span.start, inner.span.end].map(|it| (it - entry.offset) as usize);
                    let within = inner.mixed(donor, Some(&cell), mixer).join(&inner.separator[..]);
                    all.push([&entry.bytes[..start], &within, &entry.bytes[end..]].concat());
                }
                _ => all.extend(if (mixer.takes)(cell) { others } else { own }.cloned()),
            }
        }
        all
    }

    fn mix(&self, other: &Self, takes: &mut dyn FnMut(Cell) -> bool) -> Vec<Vec<u8>> {
        self.mixed(other, None, &mut Mixer { takes, next_inner: FIRST_INNER_CELL })
    }

    pub fn compare(&self, other: &Self) -> Comparison {
        let have_the_same_names =
            self.all.iter().zip(&other.all).all(|(a, b)| a.cell.name == b.cell.name);
        if (self.are_keyed, &self.separator) != (other.are_keyed, &other.separator)
            || !self.are_keyed && !have_the_same_names
        {
            return Comparison::Unlike;
        } else if !self.fits(other) {
            return Comparison::Widths([self.all.len(), other.all.len()]);
        }
        let mut differing = Vec::new();
        self.mix(other, &mut |cell| {
            differing.push(cell);
            false
        });
        differing.sort_by_key(|it| it.id);
        Comparison::Cells(differing)
    }

    /// Makes the cells of these `ids`, which ascend, those of `other`.
    pub fn with(&self, other: &Self, ids: &[usize]) -> Vec<Patch> {
        self.patches(self.mix(other, &mut |cell| ids.binary_search(&cell.id).is_ok()))
    }

    /// The same for all the cells outside these `columns`.
    pub fn with_all_but(&self, other: &Self, columns: &[usize]) -> Vec<Patch> {
        self.patches(self.mix(other, &mut |cell| !columns.contains(&cell.column)))
    }

    fn patches(&self, cells: Vec<Vec<u8>>) -> Vec<Patch> {
        if self.separator.is_empty() {
            let places = self.all.iter().map(|it| it.offset..it.offset + it.bytes.len() as u64);
            return places.zip(cells).collect();
        }
        vec![(self.span.clone(), cells.join(&self.separator[..]))]
    }
}
