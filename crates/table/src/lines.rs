//! Which line an offset is on, from a count of the line ends in each block.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use crate::Source;
use crate::records::least;

const BLOCK: u64 = 64 << 10;

#[derive(Default)]
pub(crate) struct Lines(Mutex<Counted>);

#[derive(Default)]
struct Counted {
    /// LF, or CR in a file whose first block has none.
    line_end: u8,
    /// The line ends up to the end of each block, as far as that was needed.
    blocks: Vec<u64>,
    known: HashMap<u64, u64>,
}

impl Lines {
    /// The line of `offset`, from 1. `text` is the same in every call.
    pub fn at(&self, text: &impl Source, offset: u64) -> io::Result<u64> {
        let mut counted = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = counted.known.get(&offset) {
            return Ok(*line);
        } else if counted.line_end == 0 {
            let start = text.bytes_at(0, BLOCK)?;
            let is_cr = !start.contains(&b'\n') && start.contains(&b'\r');
            counted.line_end = if is_cr { b'\r' } else { b'\n' };
        }
        let Counted { line_end, blocks, known } = &mut *counted;
        let ends = |start, length| {
            text.bytes_at(start, length)
                .map(|it| memchr::memchr_iter(*line_end, &it).count() as u64)
        };
        let block = (offset / BLOCK) as usize;
        while blocks.len() < block {
            blocks.push(blocks.last().unwrap_or(&0) + ends(blocks.len() as u64 * BLOCK, BLOCK)?);
        }
        let before = blocks[..block].last().unwrap_or(&0);
        let line = 1 + before + ends(offset - offset % BLOCK, offset % BLOCK)?;
        known.insert(offset, line);
        Ok(line)
    }

    /// Where a line starts, or the end of the text.
    pub fn start(&self, text: &impl Source, line: u64) -> io::Result<u64> {
        least(text.size() as usize, |at| Ok(self.at(text, at as u64)? < line)).map(|at| at as u64)
    }
}
