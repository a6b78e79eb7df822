//! A fragment as its loader counts it, and the way back to the rows of the file.

use std::path::Path;

use firstbad_search::rows::pieces::{Pieces, end_of, piece_of, rows_before};
use firstbad_verdict::Result;

use crate::Source;
use crate::ascii::Ascii;
use crate::dataset::Dataset;
use crate::part::Part;
use crate::records::{Sort, least};

const LONGEST_LINE: u64 = 1000;

pub struct View<'a> {
    dataset: &'a Dataset,
    pieces: &'a [Pieces],
    /// The file whose lines the loader speaks of.
    part: Option<&'a Part>,
}

impl Dataset {
    /// The fragment of these pieces, as seen by a loader that `said` this of it.
    pub fn view<'a>(&'a self, pieces: &'a [Pieces], said: &str) -> View<'a> {
        // Of `1.csv` and `11.csv`, the longer name is meant. Of two names, the last is.
        let mention = |path: &Path| {
            let names = [path.as_os_str(), path.file_name()?].map(|it| it.to_string_lossy());
            names.iter().filter_map(|it| Some((said.rfind(&**it)? + it.len(), it.len()))).max()
        };
        let named = self.parts.iter().filter_map(|it| Some((mention(it.path.as_ref()?)?, it)));
        let part = match &self.parts[..] {
            [only] => Some(only),
            _ => named.max_by_key(|(mention, _)| *mention).map(|(_, part)| part),
        };
        View { dataset: self, pieces, part }
    }
}

impl View<'_> {
    /// What the loader may call the file whose lines it counts.
    pub fn file_name(&self) -> String {
        let name = self.part.and_then(|part| part.path.as_ref()?.file_name());
        name.unwrap_or(self.dataset.file_name()).to_string_lossy().into_owned()
    }

    /// The row that the loader names, if rows are files.
    pub fn named_file(&self) -> Option<usize> {
        self.part.filter(|it| it.about.sort == Sort::Files).map(Part::last_row)
    }

    pub fn line_in_file(&self, line: u64) -> Result<Option<u64>> {
        let Some(part) = self.part else { return Ok(None) };
        part.checked(|it| it.line_in_file(&part.share(self.pieces), line))
    }

    /// This `line` of the file with its text, if at least so many lines of its `row` lie `above` it.
    pub fn line_in_row(&self, row: usize, line: u64, above: u64) -> Result<Option<(u64, String)>> {
        let Some(part) = self.part.filter(|it| !it.about.is_rewritten) else { return Ok(None) };
        part.checked(|it| {
            let (start, text) =
                (it.place(piece_of(row - part.rows_before))?, Ascii::new(part.data.clone())?);
            let (mut at, end, mut breaks) =
                (text.unit(start.offset), text.size(), text.finder("\n"));
            if line < start.line + above {
                return Ok(None);
            }
            for _ in start.line..line {
                at = breaks.find(at..end)?.map_or(end, |it| it + 1);
            }
            let length = breaks.find(at..end)?.unwrap_or(end) - at;
            Ok(Some((line, text.text(at..at + length.min(LONGEST_LINE))?.trim().to_owned())))
        })
    }

    /// The last row that starts on a line of the fragment or before it, and whether no other row
    /// starts where that does. Blank lines go with the row after them.
    pub fn row_on(&self, line: u64) -> Result<Option<(usize, bool)>> {
        let (Some(part), Some(line)) = (self.part, self.line_in_file(line)?) else {
            return Ok(None);
        };
        part.checked(|it| {
            let line_of = |row: usize| it.place(end_of(row - 1)).map(|place| place.line);
            let row = least(it.rows(), |rows| Ok(line_of(rows + 1)? <= line))?;
            let is_alone = row > 0 && (row == 1 || line_of(row - 1)? < line_of(row)?);
            Ok((row > 0).then_some((part.rows_before + row, is_alone)))
        })
    }

    /// The fragment's row of this number, from 1: in the file, or in the statement that holds
    /// the row `near`.
    pub fn nth(&self, mut number: usize, near: Option<usize>) -> Result<Option<usize>> {
        if number == 0 {
            return Ok(None);
        }
        let mut skipped = self.part.map_or(0, |part| part.rows_before);
        if let (Some(part), Some(row)) = (self.part, near) {
            let own = row.saturating_sub(part.rows_before);
            skipped += part.checked(|it| it.counts_from(own))? - 1;
        }
        for run in self.pieces {
            let [before, last] = [run.start, run.end].map(|it| rows_before(it).max(skipped));
            if number <= last - before {
                return Ok(Some(before + number));
            }
            number -= last - before;
        }
        Ok(None)
    }

    /// The first `most` rows of `run` that hold this value.
    pub fn rows_with(&self, value: &str, run: &Pieces, most: usize) -> Result<Vec<usize>> {
        let mut rows = Vec::new();
        for part in self.dataset.parts.iter() {
            let Some(own) = part.share(std::slice::from_ref(run)).pop() else { continue };
            let found = part.checked(|it| {
                let text = Ascii::new(part.data.clone())?;
                let own = rows_before(own.start)..rows_before(own.end);
                it.rows_with(&text, &it.spelling(value)?, own, most - rows.len())
            })?;
            rows.extend(found.into_iter().map(|row| part.rows_before + row));
            if rows.len() == most {
                break;
            }
        }
        Ok(rows)
    }
}
