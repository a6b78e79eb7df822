//! A file with records inside a frame that every fragment keeps, such as JSON, XML or a SQL dump.

use std::io;
use std::ops::Range;
use std::sync::LazyLock;

use firstbad_search::rows::pieces::{Pieces, is_row, joined, rows_before};
use regex::bytes::Regex;

use crate::cells::Cells;
use crate::data::Data;
use crate::index::{Index, Record, Text};
use crate::lines::Lines;
use crate::records::{About, EachCells, Place, Records, Spans};
use crate::sink::{Chunk, Sink};
use crate::{Encoding, Source};

/// A longer stretch between two records is other data, and is not read for comments.
const LONGEST_GAP: u64 = 16 << 20;

/// Gives the cells of the record in these bytes.
type Split = fn(&Data, Encoding, Range<u64>) -> io::Result<Option<Cells>>;

pub(crate) struct Outline {
    pub index: Index,
    pub about: About,
    pub split: Split,
    pub lines: Lines,
    /// Its first group is a comment.
    pub comment: Option<&'static LazyLock<Regex>>,
    /// A record's `state` is the length of a key, which stays when another row takes its place.
    pub is_keyed: bool,
    /// What stands in the place of the records if none is left.
    pub when_empty: String,
}

impl Outline {
    pub fn new(index: Index, about: About) -> Self {
        let (lines, comment, is_keyed, when_empty) = Default::default();
        Self { index, about, split: |_, _, _| Ok(None), lines, comment, is_keyed, when_empty }
    }

    /// The bytes of a row, without its key.
    pub fn span(&self, row: usize) -> io::Result<Range<u64>> {
        self.index.after_row(row).map(|it| self.value(it.last))
    }

    fn value(&self, Record { start, end, state, .. }: Record) -> Range<u64> {
        self.index.text.bytes(start + if self.is_keyed { state } else { 0 }..end)
    }

    fn units(&self, piece: usize) -> io::Result<Range<u64>> {
        let row = rows_before(piece) + 1;
        let record = self.index.after_row(row.min(self.rows()))?.last;
        Ok(match is_row(piece) {
            _ if row > self.rows() => record.close..record.close,
            true => record.start..record.end,
            false => record.start..record.start,
        })
    }

    /// The records to keep, counted from 0, in runs that do not touch.
    fn kept(&self, pieces: &[Pieces]) -> Vec<Range<usize>> {
        let (header, count) = (self.index.margins[0], self.index.count());
        let rows =
            pieces.iter().map(|it| header + rows_before(it.start)..header + rows_before(it.end));
        joined(rows.chain([0..header, header + self.rows()..count]).collect())
    }

    /// Tells `keep` the units of the file that has only these records, in order, and whether they
    /// hold one.
    fn cut(
        &self,
        kept: &[Range<usize>],
        keep: &mut dyn FnMut(Range<u64>, bool) -> io::Result<()>,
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
                keep(from.last.close..to.last.close, true)?;
                continue;
            } else if to.count <= run.start && from.fixed == to.fixed && (!is_open || is_one_group)
            {
                continue;
            }
            let (mut mark, mut next) = (from.clone(), self.index.walk(from));
            while mark.count < to.count {
                let (record, is_kept) = (next()?, run_from(mark.count).start <= mark.count);
                keep(mark.last.close..record.lead, false)?;
                mark.pass(record);
                is_open &= !record.opens;
                if is_kept {
                    let head = if is_open { record.lead..record.start } else { mark.head.clone() };
                    keep(head, false)?;
                    keep(record.start..record.end, true)?;
                    is_open = true;
                }
                if is_open {
                    keep(record.end..record.close, false)?;
                }
            }
        }
        keep(self.index.after(usize::MAX)?.last.close..self.index.text.size(), false)
    }
}

impl Records for Outline {
    fn rows(&self) -> usize {
        self.index.rows()
    }

    fn about(&self) -> About {
        let identity = format!("{} {:?} {}", self.about.rows_are, self.index.margins, self.rows());
        About { identity, ..self.about.clone() }
    }

    fn place(&self, piece: usize) -> io::Result<Place> {
        let (text, unit) = (&self.index.text, self.units(piece)?.start);
        Ok(Place { offset: text.offset(unit), line: self.lines.at(text, unit)? })
    }

    fn text(&self, piece: usize) -> io::Result<String> {
        self.index.text.text(self.units(piece)?)
    }

    fn select(&self, pieces: &[Pieces], to: Sink) -> io::Result<()> {
        let (text, kept) = (&self.index.text, self.kept(pieces));
        to(Chunk::Old(0..text.offset(0)))?;
        let needs_filler = kept.is_empty() && !self.when_empty.is_empty();
        let mut gap = needs_filler.then(|| self.index.after(1)).transpose()?.map(|it| it.last.lead);
        self.cut(&kept, &mut |units, _| {
            if gap.take_if(|gap| units.start > *gap).is_some() {
                to(Chunk::New(&text.encoding.encode(&self.when_empty)))?;
            }
            to(Chunk::Old(text.bytes(units)))
        })?;
        to(Chunk::Old(text.offset(text.size())..text.source.size()))
    }

    fn comments(&self, pieces: &[Pieces]) -> io::Result<Vec<Range<u64>>> {
        let (text, mut all) = (&self.index.text, Vec::new());
        let Some(comment) = self.comment else { return Ok(all) };
        self.cut(&self.kept(pieces), &mut |Range { start, end }, has_record| {
            if !has_record && start < end && end - start <= LONGEST_GAP {
                let gap = text.bytes_at(start, end - start)?;
                let found = comment.captures_iter(&gap).filter_map(|it| it.get(1));
                all.extend(
                    found.map(|it| text.bytes(start + it.start() as u64..start + it.end() as u64)),
                );
            }
            Ok(())
        })?;
        Ok(all)
    }

    fn line_in_file(&self, pieces: &[Pieces], line: u64) -> io::Result<Option<u64>> {
        let (text, mut next, mut found) = (&self.index.text, 1, None);
        self.cut(&self.kept(pieces), &mut |units, has_record| {
            if next <= line && !units.is_empty() {
                let at = |unit| self.lines.at(text, unit);
                let (first, last) = (at(units.start)?, at(units.end - 1)?);
                // A comma or a bracket from elsewhere may share a record's line.
                if line - next <= last - first && (has_record || found.is_none()) {
                    found = Some(first + line - next);
                }
                next += at(units.end)? - first;
            }
            Ok(())
        })?;
        match found {
            None if next == line => self.lines.at(text, text.size()).map(Some),
            _ => Ok(found),
        }
    }

    /// A table's name may stand between any two rows, so this walks where the default would seek.
    fn rows_with(
        &self,
        text: &Text,
        words: &str,
        rows: Range<usize>,
        most: usize,
    ) -> io::Result<Vec<usize>> {
        let (marks, end) = (&self.index.marks, self.index.after_row(rows.end)?.last.end);
        let (mut finder, mut found) = (text.finder(words), Vec::new());
        let mut mark = self.index.after_row(rows.start)?;
        let (mut next, mut from) = (self.index.walk(&mark), mark.last.end);
        while found.len() < most
            && let Some(at) = finder.find(from..end)?
        {
            let nearer = &marks[marks.partition_point(|it| it.last.end <= at) - 1];
            if nearer.count > mark.count {
                (mark, next) = (nearer.clone(), self.index.walk(nearer));
            }
            while mark.last.end <= at {
                mark.pass(next()?);
            }
            from = mark.last.start;
            if from <= at {
                found.push(mark.count - self.index.margins[0]);
                from = mark.last.end;
            }
        }
        Ok(found)
    }

    fn spans(&self, rows: Range<usize>) -> io::Result<Spans<'_>> {
        Ok(Box::new(self.index.records(rows)?.map(|it| it.map(|record| self.value(record)))))
    }

    fn counts_from(&self, row: usize) -> io::Result<usize> {
        let first = self.index.after_row(row)?.first.saturating_sub(self.index.margins[0]).max(1);
        Ok(if self.about.is_dump { first } else { 1 })
    }

    fn all_cells(&self, rows: Range<usize>) -> io::Result<EachCells<'_>> {
        let text = &self.index.text;
        Ok(Box::new(self.spans(rows)?.map(|span| (self.split)(&text.source, text.encoding, span?))))
    }

    fn cells(&self, row: usize) -> io::Result<Option<Cells>> {
        (self.split)(&self.index.text.source, self.index.text.encoding, self.span(row)?)
    }
}
