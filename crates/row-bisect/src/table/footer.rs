//! Whether a file's last rows look like a footer.

use std::io;

use super::sample::{Cell, Sample, Shape};
use super::{Dialect, Encoding, Source, Table};

const LONGEST_FOOTER: usize = 5;
const SAMPLE_BYTES: u64 = 1 << 20;
/// Fewer rows than this set no pattern.
const FEWEST_ROWS: usize = 3;
const LONGEST_LABEL: usize = 60;
const LABELS: &[&str] =
    &["total", "totals", "subtotal", "sum", "count", "average", "end", "eof", "footer", "trailer"];
const BESIDE_LABELS: &[&str] =
    &["grand", "of", "all", "file", "data", "report", "row", "rows", "record", "records"];

/// Whether the first cell with a word is such as `Grand total:`, and not such as `Count Basie`.
pub(super) fn has_label(record: &[u8], delimiter: u8) -> bool {
    let mut cells = record.split(|byte| *byte == delimiter);
    let first = cells.find(|cell| cell.iter().any(u8::is_ascii_alphanumeric));
    first.filter(|cell| cell.len() <= LONGEST_LABEL).is_some_and(|cell| {
        let cell = String::from_utf8_lossy(cell).to_lowercase();
        let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        words.clone().any(|word| LABELS.contains(&word))
            && words.all(|word| LABELS.contains(&word) || BESIDE_LABELS.contains(&word))
    })
}

impl<S: Source> Table<S> {
    /// How many of the last rows look like a footer.
    pub fn likely_footer(&self) -> io::Result<usize> {
        if self.layout.is_json_lines || self.rows < 2 {
            return Ok(0);
        }
        let mut length = 0;
        for row in (2..=self.rows).rev().take(LONGEST_FOOTER) {
            let Some(last) = self.sample(2 * row - 1, 2 * row)?.shapes.pop() else { break };
            if last.used() == 0 {
                continue;
            } else if !is_footer(&last, &self.sample(0, 2 * row - 2)?) {
                break;
            }
            length = self.rows + 1 - row;
        }
        Ok(length)
    }

    fn sample(&self, start: usize, end: usize) -> io::Result<Sample> {
        let (bytes, dialect) = (self.bytes_of(&(start..end))?, self.layout.dialect);
        let size = bytes.end - bytes.start;
        let text = self.source.bytes_at(bytes.start, size.min(SAMPLE_BYTES))?;
        let plain = Dialect { encoding: Encoding::Bytes, ..dialect };
        Sample::read(dialect.encoding.decode(&text).as_bytes(), size <= SAMPLE_BYTES, plain)
    }
}

fn is_footer(last: &Shape, above: &Sample) -> bool {
    let rows = above.filled_from(0).count();
    let nearly_all = |test: &dyn Fn(&Shape) -> bool| {
        above.filled_from(0).filter(|row| test(row)).count() * 5 >= rows * 4
    };
    if last.has_footer_label && nearly_all(&|row| !row.has_footer_label) {
        return true;
    }
    let lacks_number = |row: &Shape| row.cells[0] == Cell::Figure && last.cells[0] != Cell::Figure;
    rows >= FEWEST_ROWS
        && nearly_all(&|row| {
            row.cells.len() > last.cells.len() || lacks_number(row) && row.filled() > last.filled()
        })
}
