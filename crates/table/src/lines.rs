//! Which line an offset is on, from a count of the line ends in each block.

use std::io;
use std::sync::Mutex;

use firstbad_verdict::lock;

use crate::Source;
use crate::records::least;

/// An offset within one fits in 16 bits.
const BLOCK: u64 = 64 << 10;

#[derive(Default)]
pub(crate) struct Lines(Mutex<Counted>);

#[derive(Default)]
struct Counted {
    /// LF, or CR in a file whose first block has none.
    line_end: u8,
    /// The line ends up to the end of each block, as far as that was needed.
    blocks: Vec<u64>,
    /// The block that was last asked for, and where its line ends are.
    recent: Option<(usize, Vec<u16>)>,
}

impl Lines {
    /// The line of `offset`, from 1. `text` is the same in every call.
    pub fn at(&self, text: &impl Source, offset: u64) -> io::Result<u64> {
        let mut counted = lock(&self.0);
        if counted.line_end == 0 {
            let start = text.bytes_at(0, BLOCK)?;
            let is_cr = !start.contains(&b'\n') && start.contains(&b'\r');
            counted.line_end = if is_cr { b'\r' } else { b'\n' };
        }
        let Counted { line_end, blocks, recent } = &mut *counted;
        let bytes_of = |block: usize| text.bytes_at(block as u64 * BLOCK, BLOCK);
        let block = (offset / BLOCK) as usize;
        while blocks.len() < block {
            let ends = memchr::memchr_iter(*line_end, &bytes_of(blocks.len())?).count() as u64;
            blocks.push(blocks.last().unwrap_or(&0) + ends);
        }
        let ends = match recent {
            Some((known, ends)) if *known == block => ends,
            _ => {
                let bytes = bytes_of(block)?;
                let ends = memchr::memchr_iter(*line_end, &bytes).map(|at| at as u16);
                &recent.insert((block, ends.collect())).1
            }
        };
        let within = ends.partition_point(|end| u64::from(*end) < offset % BLOCK) as u64;
        Ok(1 + blocks[..block].last().unwrap_or(&0) + within)
    }

    /// Where a line starts, or the end of the text.
    pub fn start(&self, text: &impl Source, line: u64) -> io::Result<u64> {
        least(text.size() as usize, |at| Ok(self.at(text, at as u64)? < line)).map(|at| at as u64)
    }
}
