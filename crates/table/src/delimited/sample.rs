//! The shapes of a file's first records, as one dialect would read them.

use std::collections::BTreeMap;
use std::io;

use super::scanner::{Dialect, QUOTE, Scanner};

const MOST_RECORDS: usize = 500;
/// A longer run of lines with one cell is no title.
pub(crate) const LONGEST_TITLE: usize = 30;
const LONGEST_LABEL: usize = 60;
const LABELS: &[&str] =
    &["total", "totals", "subtotal", "sum", "count", "average", "end", "eof", "footer", "trailer"];
const BESIDE_LABELS: &[&str] =
    &["grand", "of", "all", "file", "data", "report", "row", "rows", "record", "records"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cell {
    #[default]
    Empty,
    /// Such as `$` or `-`.
    Signs,
    /// A number, an amount or a date: digits, and no letter.
    Figure,
    Words,
}

#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub cells: Vec<Cell>,
    pub is_blank: bool,
    /// Quotes that neither open nor close a cell.
    pub stray_quotes: usize,
    pub has_capital: bool,
    /// A digit, or a sign of an address or a path, which column names seldom have.
    pub has_data_mark: bool,
    /// An address of mail or of the web, which they never are.
    pub has_address: bool,
    /// Its bytes, and how many runs of digits are among them.
    pub length: usize,
    pub numbers: usize,
    /// It starts with a word such as `Total`.
    pub has_footer_label: bool,
}

impl Shape {
    fn of(record: &[u8], dialect: Dialect, is_blank: bool) -> Self {
        let mut shape = Self {
            is_blank,
            length: record.len(),
            numbers: record.split(|it| !it.is_ascii_digit()).filter(|it| !it.is_empty()).count(),
            has_capital: record.iter().any(u8::is_ascii_uppercase),
            has_data_mark: record.iter().any(|byte| byte.is_ascii_digit() || b"@./".contains(byte)),
            has_address: record
                .windows(3)
                .any(|it| it == b"://" || it[1] == b'@' && it[0].is_ascii_alphanumeric()),
            has_footer_label: has_footer_label(record, dialect.delimiter),
            ..Self::default()
        };
        let (mut cell, mut is_quoted, mut is_fresh) = (Cell::Empty, false, true);
        let mut bytes = record.iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            let starts_cell = std::mem::take(&mut is_fresh);
            if Some(byte) == dialect.escape {
                bytes.next();
                cell = Cell::Words;
            } else if byte == dialect.delimiter && !is_quoted {
                shape.cells.push(std::mem::take(&mut cell));
                is_fresh = true;
            } else if byte == QUOTE && dialect.quotes {
                if starts_cell {
                    is_quoted = true;
                } else if !is_quoted || bytes.next_if_eq(&QUOTE).is_none() {
                    let ends = |next: &u8| [dialect.delimiter, b'\r', b'\n'].contains(next);
                    shape.stray_quotes += usize::from(!is_quoted || !bytes.peek().is_none_or(ends));
                    is_quoted = false;
                }
            } else if byte.is_ascii_alphabetic() || !byte.is_ascii() {
                cell = Cell::Words;
            } else if !byte.is_ascii_whitespace() {
                cell = cell.max(if byte.is_ascii_digit() { Cell::Figure } else { Cell::Signs });
            }
        }
        shape.cells.push(cell);
        shape
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| **cell != Cell::Empty).count()
    }

    /// The cells up to the last filled one.
    pub fn used(&self) -> usize {
        self.cells.iter().rposition(|cell| *cell != Cell::Empty).map_or(0, |last| last + 1)
    }

    pub fn has_figure(&self) -> bool {
        self.cells.contains(&Cell::Figure)
    }
}

pub(crate) struct Sample {
    pub dialect: Dialect,
    pub shapes: Vec<Shape>,
}

impl Sample {
    /// `head` is the start of the file as UTF-8, and `is_whole` says that nothing follows it.
    pub fn read(head: &[u8], is_whole: bool, dialect: Dialect) -> io::Result<Self> {
        let mut scanner = Scanner::new(&head, dialect);
        let (mut shapes, mut start) = (Vec::new(), 0);
        while shapes.len() < MOST_RECORDS
            && let Some(record) = scanner.record(start as u64)?
            && (is_whole || record.end < head.len() as u64)
        {
            shapes.push(Shape::of(&head[start..record.end as usize], dialect, record.is_blank));
            start = record.end as usize;
        }
        Ok(Self { dialect, shapes })
    }

    /// The records from `start` on that hold anything.
    pub fn filled_from(&self, start: usize) -> impl Iterator<Item = &Shape> + Clone {
        self.shapes.iter().skip(start).filter(|shape| shape.used() > 0)
    }

    /// Whether more than half of those pass `test`.
    pub fn most_from(&self, start: usize, test: impl Fn(&Shape) -> bool) -> bool {
        let shapes = self.filled_from(start);
        shapes.clone().filter(|shape| test(shape)).count() * 2 > shapes.count()
    }

    /// The commonest `measure` among those, and how many have it.
    pub fn usual_from(&self, start: usize, measure: fn(&Shape) -> usize) -> (usize, usize) {
        let mut counts = BTreeMap::new();
        self.filled_from(start).for_each(|shape| *counts.entry(measure(shape)).or_default() += 1);
        counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
    }

    /// How many records stand above the header, blank lines included.
    pub fn title(&self) -> usize {
        let run = self.shapes.iter().take_while(|shape| shape.used() <= 1).count();
        let worded = self.shapes[..run].iter().filter(|shape| shape.used() > 0).count();
        let wide = self.filled_from(run).filter(|shape| shape.filled() > 1).count();
        // A file of one column has no title, even if its last few lines hold a delimiter.
        let is_table = worded == 0 || wide > 1 && wide * 2 >= worded;
        if run <= LONGEST_TITLE && is_table && self.most_from(run, |shape| shape.filled() > 1) {
            run
        } else {
            self.shapes.iter().take_while(|shape| shape.is_blank).count()
        }
    }

    /// Whether a record has figures, and in the same cells as most of those below it.
    pub fn is_like_the_rows(&self, at: usize) -> bool {
        self.shapes.get(at).is_some_and(|shape| {
            shape.has_figure() && self.most_from(at + 1, |row| row.cells == shape.cells)
        })
    }

    /// The same for one whose numbers lie among words, as in a record of fixed width or a log.
    pub fn has_the_numbers_of_a_row(&self, at: usize) -> bool {
        self.shapes.get(at).filter(|shape| shape.numbers > 0).is_some_and(|shape| {
            let is_alike = |row: &Shape| row.numbers == shape.numbers || row.length == shape.length;
            self.most_from(at + 1, |row| {
                row.numbers > 0 && row.cells == shape.cells && is_alike(row)
            })
        })
    }

    pub fn has_columns(&self) -> bool {
        self.most_from(self.title(), |shape| shape.cells.len() > 1)
    }

    /// Whether it has several records, nearly all of one width.
    pub fn is_even(&self) -> bool {
        let (all, (_, usual)) =
            (self.filled_from(0).count(), self.usual_from(0, |it| it.cells.len()));
        all > 1 && usual * 5 >= all * 4
    }

    pub fn stray_quotes(&self) -> usize {
        self.shapes.iter().map(|shape| shape.stray_quotes).sum()
    }

    /// Greater for a dialect that suits the file better.
    pub fn merit(&self) -> impl Ord + use<> {
        // Decimal commas split the rows of a semicolon file as evenly as its own delimiter does,
        // but not its header.
        let top = self.filled_from(0).take(LONGEST_TITLE);
        let split_at_top = top.filter(|shape| shape.cells.len() > 1).count();
        let (_, even) = self.usual_from(0, |shape| shape.cells.len());
        let has_header = !self.is_like_the_rows(self.title());
        (self.has_columns(), std::cmp::Reverse(self.stray_quotes()), has_header, split_at_top, even)
    }
}

/// Whether the first cell with a word is such as `Grand total:`, and not such as `Count Basie`.
fn has_footer_label(record: &[u8], delimiter: u8) -> bool {
    let mut cells = record.split(|byte| *byte == delimiter);
    let first = cells.find(|cell| cell.iter().any(u8::is_ascii_alphanumeric));
    first.filter(|cell| cell.len() <= LONGEST_LABEL).is_some_and(|cell| {
        let cell = String::from_utf8_lossy(cell).to_lowercase();
        let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        words.clone().any(|word| LABELS.contains(&word))
            && words.all(|word| LABELS.contains(&word) || BESIDE_LABELS.contains(&word))
    })
}
