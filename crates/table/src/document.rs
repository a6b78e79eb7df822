//! A file that is one row, such as an image among others.

use std::io;
use std::ops::Range;

use firstbad_search::rows::pieces::{Pieces, is_row, piece_of};

use crate::records::{About, Place, Records, Sort, Spans};
use crate::sink::{Chunk, Sink};

pub(crate) struct Document {
    pub name: String,
    pub size: u64,
}

impl Records for Document {
    fn rows(&self) -> usize {
        1
    }

    fn about(&self) -> About {
        About { sort: Sort::Files, identity: self.size.to_string(), ..About::default() }
    }

    fn place(&self, piece: usize) -> io::Result<Place> {
        Ok(Place { offset: if piece > piece_of(1) { self.size } else { 0 }, line: 1 })
    }

    fn text(&self, piece: usize) -> io::Result<String> {
        Ok(if is_row(piece) { self.name.clone() } else { String::new() })
    }

    fn select(&self, pieces: &[Pieces], to: Sink) -> io::Result<()> {
        let is_kept = pieces.iter().any(|run| run.contains(&piece_of(1)));
        to(Chunk::Old(0..if is_kept { self.size } else { 0 }))
    }

    fn spans(&self, rows: Range<usize>) -> io::Result<Spans<'_>> {
        Ok(Box::new(rows.map(|_| Ok(0..self.size))))
    }

    fn line_in_file(&self, _: &[Pieces], line: u64) -> io::Result<Option<u64>> {
        Ok(Some(line))
    }
}
