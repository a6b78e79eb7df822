//! A file between its header and its footer, as numbered pieces.
//!
//! Each row is two: the blank lines before it, which are mostly none, and the row itself. The last
//! piece is the blank lines at the end.

use std::ops::Range;

pub type Pieces = Range<usize>;

/// A row, from 1, with the blank lines that travel with it.
pub fn pieces_of(row: usize) -> Pieces {
    end_of(row - 1)..end_of(row)
}

pub fn piece_of(row: usize) -> usize {
    end_of(row) - 1
}

/// The piece after the row's own; for row 0, the first.
pub fn end_of(row: usize) -> usize {
    2 * row
}

pub fn rows_before(piece: usize) -> usize {
    piece / 2
}

pub fn is_row(piece: usize) -> bool {
    piece % 2 == 1
}

pub fn rows_in(pieces: &[Pieces]) -> usize {
    pieces.iter().map(|run| rows_before(run.end) - rows_before(run.start)).sum()
}

/// The same runs in order, none empty and none touching the next.
pub fn joined(mut runs: Vec<Range<usize>>) -> Vec<Range<usize>> {
    runs.retain(|run| !run.is_empty());
    runs.sort_by_key(|run| run.start);
    runs.dedup_by(|next, run| {
        let touches = run.end >= next.start;
        run.end = if touches { next.end.max(run.end) } else { run.end };
        touches
    });
    runs
}
