//! JSON that is stored by columns. A row is one item of each.

use std::io;
use std::ops::Range;

use firstbad_search::rows::pieces::{Pieces, is_row, rows_before};
use firstbad_verdict::text::clipped;

use super::cells::plain;
use crate::Source;
use crate::cells::{Cells, RowText};
use crate::cursor::LONGEST_TEXT;
use crate::index::Text;
use crate::outline::Outline;
use crate::records::{About, Donor, Place, Records, Spans};
use crate::sink::{Patches, Sink, holes, merged, patched};

/// Each with its name, in the order of the file. There are at least two.
pub struct Columns(pub Vec<(String, Outline)>);

impl Columns {
    fn first(&self) -> &Outline {
        &self.0[0].1
    }

    /// Each column's name, and the text of its value in this row.
    fn values(&self, row: usize) -> io::Result<Option<Vec<(&str, RowText)>>> {
        let value = |column: &Outline| {
            let text = &column.index.text;
            RowText::read(&text.source, text.encoding, column.span(row)?)
        };
        self.0.iter().map(|(name, it)| Ok(value(it)?.map(|it| (&**name, it)))).collect()
    }
}

impl Records for Columns {
    fn rows(&self) -> usize {
        self.first().rows()
    }

    fn about(&self) -> About {
        About { signature: None, ..self.first().about() }
    }

    fn place(&self, piece: usize) -> io::Result<Place> {
        self.first().place(piece)
    }

    fn text(&self, piece: usize) -> io::Result<String> {
        if !is_row(piece) {
            return Ok(String::new());
        }
        let values = self.values(rows_before(piece) + 1)?.unwrap_or_default();
        let members = values.iter().map(|(name, it)| format!("\"{name}\": {}", it.text(it.all())));
        Ok(clipped(&format!("{{{}}}", Vec::from_iter(members).join(", ")), LONGEST_TEXT))
    }

    fn select(&self, pieces: &[Pieces], to: Sink) -> io::Result<()> {
        let size = self.first().index.text.source.size();
        let others = self.0[1..].iter().map(|it| holes(size, |to| it.1.select(pieces, to)));
        let others = merged(others.collect::<io::Result<_>>()?);
        patched(others, to, |to| self.first().select(pieces, to))
    }

    fn spans(&self, rows: Range<usize>) -> io::Result<Spans<'_>> {
        self.first().spans(rows)
    }

    fn stand_in(
        &self,
        all: &[Pieces],
        rows: Range<usize>,
        donor: Donor,
    ) -> io::Result<Patches<'_>> {
        let values = self.values(donor.row)?.unwrap_or_default();
        let patches = self.0.iter().zip(values).map(|((_, column), (_, value))| {
            column.stand_in(all, rows.clone(), Donor { bytes: value.bytes, ..donor })
        });
        patches.collect::<io::Result<_>>().map(merged)
    }

    fn line_in_file(&self, _: &[Pieces], _: u64) -> io::Result<Option<u64>> {
        Ok(None)
    }

    fn rows_with(
        &self,
        text: &Text,
        words: &str,
        rows: Range<usize>,
        most: usize,
    ) -> io::Result<Vec<usize>> {
        let each = self.0.iter().map(|it| it.1.rows_with(text, words, rows.clone(), most));
        let mut all = each.collect::<io::Result<Vec<_>>>()?.concat();
        all.sort_unstable();
        all.dedup();
        all.truncate(most);
        Ok(all)
    }

    fn cells(&self, row: usize) -> io::Result<Option<Cells>> {
        Ok(self.values(row)?.map(|values| {
            let mut cells = Cells::apart();
            for (name, value) in values {
                cells.push(&value, value.all(), name.to_owned(), plain(value.text(value.all())));
            }
            cells
        }))
    }
}
