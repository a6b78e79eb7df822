//! A file with records inside a frame that every fragment keeps: JSON, XML or a SQL dump.

use std::io;
use std::ops::Range;

use firstbad_search::rows::pieces::{Pieces, is_row, joined, rows_before};

use crate::cells::Cells;
use crate::data::Data;
use crate::index::{Index, Mark};
use crate::lines::Lines;
use crate::records::{About, Place, Records};
use crate::sink::Sink;
use crate::{Encoding, Source};

/// Gives the cells of the record in these bytes.
type Split = fn(&Data, Encoding, Range<u64>) -> io::Result<Option<Cells>>;

pub(crate) struct Outline {
    pub index: Index,
    pub about: About,
    /// How many records at the start, and at the end, are no rows.
    pub margins: [usize; 2],
    pub split: Split,
    lines: Lines,
}

impl Outline {
    pub fn new(index: Index, about: About) -> Self {
        Self { index, about, margins: [0, 0], split: |_, _, _| Ok(None), lines: Lines::default() }
    }

    fn after(&self, row: usize) -> io::Result<Mark> {
        self.index.after(self.margins[0] + row)
    }

    fn units(&self, piece: usize) -> io::Result<Range<u64>> {
        let row = rows_before(piece) + 1;
        let record = self.after(row.min(self.rows()))?.last;
        Ok(match is_row(piece) {
            _ if row > self.rows() => record.close..record.close,
            true => record.start..record.end,
            false => record.start..record.start,
        })
    }

    /// The records to keep, counted from 0, in runs that do not touch.
    fn kept(&self, pieces: &[Pieces]) -> Vec<Range<usize>> {
        let (header, count) = (self.margins[0], self.index.count());
        let rows =
            pieces.iter().map(|it| header + rows_before(it.start)..header + rows_before(it.end));
        joined(rows.chain([0..header, header + self.rows()..count]).collect())
    }

    /// Tells `keep` the units of the file that has only these records, in order.
    fn cut(
        &self,
        kept: &[Range<usize>],
        keep: &mut dyn FnMut(Range<u64>) -> io::Result<()>,
    ) -> io::Result<()> {
        // The first record from `count` on that is kept, and the first after it that is not.
        let run_from = |count| {
            let run = kept.get(kept.partition_point(|run| run.end <= count));
            run.cloned().unwrap_or(usize::MAX..usize::MAX)
        };
        // Whether the head of the present group has been written.
        let mut is_open = false;
        for stride in self.index.marks.windows(2) {
            let (from, to, run) = (&stride[0], &stride[1], run_from(stride[0].count));
            let is_one_group = from.first == to.first && to.last.end == to.last.close;
            if run.start < from.count && to.count <= run.end {
                keep(from.last.close..to.last.close)?;
                continue;
            } else if to.count <= run.start && from.fixed == to.fixed && (!is_open || is_one_group)
            {
                continue;
            }
            let (mut mark, mut next) = (from.clone(), self.index.walk(from));
            while mark.count < to.count {
                let (record, is_kept) = (next()?, run_from(mark.count).start <= mark.count);
                keep(mark.last.close..record.lead)?;
                mark.pass(record);
                is_open &= !record.opens;
                if is_kept {
                    keep(if is_open { record.lead..record.start } else { mark.head.clone() })?;
                    keep(record.start..record.end)?;
                    is_open = true;
                }
                if is_open {
                    keep(record.end..record.close)?;
                }
            }
        }
        keep(self.index.after(usize::MAX)?.last.close..self.index.text.size())
    }
}

impl Records for Outline {
    fn rows(&self) -> usize {
        self.index.count() - self.margins[0] - self.margins[1]
    }

    fn about(&self) -> About {
        let identity = format!("{} {:?} {}", self.about.rows_are, self.margins, self.rows());
        About { identity, ..self.about.clone() }
    }

    fn place(&self, piece: usize) -> io::Result<Place> {
        let (text, unit) = (&self.index.text, self.units(piece)?.start);
        Ok(Place { offset: text.offset(unit), line: self.lines.at(text, unit)? })
    }

    fn text(&self, piece: usize) -> io::Result<String> {
        self.index.text.text(self.units(piece)?)
    }

    fn select(&self, pieces: &[Pieces], to: &mut dyn Sink) -> io::Result<()> {
        let text = &self.index.text;
        to.copy(0..text.offset(0))?;
        self.cut(&self.kept(pieces), &mut |units| to.copy(text.bytes(units)))?;
        to.copy(text.offset(text.size())..text.source.size())
    }

    fn line_in_file(&self, pieces: &[Pieces], line: u64) -> io::Result<Option<u64>> {
        let (mut pending, mut next, mut found) = (0..0, 1, None);
        let mut pass = |units: Range<u64>| -> io::Result<()> {
            if found.is_none() {
                let at = |unit| self.lines.at(&self.index.text, unit);
                let (first, last) = (at(units.start)?, at(units.end)?);
                // A line that two stretches share is the later one's.
                let is_last = units.end == self.index.text.size();
                found =
                    (line < next + last - first + u64::from(is_last)).then(|| first + line - next);
                next += last - first;
            }
            Ok(())
        };
        self.cut(&self.kept(pieces), &mut |units| {
            if units.start == pending.end {
                pending.end = units.end;
            } else if !units.is_empty() {
                pass(std::mem::replace(&mut pending, units))?;
            }
            Ok(())
        })?;
        pass(pending).map(|()| found)
    }

    fn counts_from(&self, row: usize) -> io::Result<usize> {
        let first = self.after(row)?.first.saturating_sub(self.margins[0]).max(1);
        Ok(if self.about.checks_keys_last { first } else { 1 })
    }

    fn cells(&self, row: usize) -> io::Result<Option<Cells>> {
        let (text, record) = (&self.index.text, self.after(row)?.last);
        (self.split)(&text.source, text.encoding, text.bytes(record.start..record.end))
    }
}
