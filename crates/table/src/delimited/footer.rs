//! Whether a file's last rows look like a footer.

use std::io;

use firstbad_search::rows::pieces::{end_of, piece_of};

use super::sample::{Cell, Sample, Shape};
use super::{Dialect, Table};
use crate::{Encoding, Source};

const LONGEST_FOOTER: usize = 5;
const SAMPLE_BYTES: u64 = 1 << 20;
/// Fewer rows than this set no pattern.
const FEWEST_ROWS: usize = 3;

impl<S: Source> Table<S> {
    /// How many of the last rows look like a footer.
    pub fn likely_footer(&self) -> io::Result<usize> {
        if self.layout.is_json_lines || self.rows < 2 {
            return Ok(0);
        }
        let mut length = 0;
        for row in (2..=self.rows).rev().take(LONGEST_FOOTER) {
            let Some(last) = self.sample(piece_of(row), end_of(row))?.shapes.pop() else { break };
            if last.used() == 0 {
                continue;
            } else if !is_footer(&last, &self.sample(0, end_of(row - 1))?) {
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
