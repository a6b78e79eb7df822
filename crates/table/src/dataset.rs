//! One table of an input: its rows, which may lie in several files, and what stands beside it.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use firstbad_search::rows::pieces::{Pieces, end_of, is_row, rows_before, rows_in};
use firstbad_verdict::Result;
use firstbad_verdict::text::count;

use crate::ascii::Ascii;
use crate::cells::Cells;
use crate::package::Package;
use crate::packing::Codec;
use crate::part::{Packing, Part};
use crate::sink::Chunk;
use crate::{About, Cell, Comparison, Place, Sort, Source, TableWarning};

#[derive(Clone)]
pub struct Dataset {
    pub about: About,
    /// Its rows are files that have rows of their own, so the number of one would mislead.
    pub names_no_row: bool,
    /// A row that stands in for another takes over its cells in these columns, to which others refer.
    pub keys: Vec<usize>,
    /// A document that is left with no row is left out, with all else that it holds.
    pub drops_empty_documents: bool,
    pub(crate) package: Arc<Package>,
    /// At least one, and each in another file.
    pub(crate) parts: Arc<[Part]>,
    /// The tables of which every fragment has only these pieces. Any others stay whole.
    pub(crate) others: Vec<(Arc<[Part]>, Vec<Pieces>)>,
    pub(crate) tally: Tally,
}

/// The rows that a loader is taken to count, which must be the same ones whichever table is searched.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub skips_own: bool,
    /// Those of the other tables, and how many of them are left out.
    pub others: usize,
    pub left_out: usize,
}

/// Has a loader count the rows of the tables at these places.
pub(crate) fn count_only(tables: &mut [Dataset], is_counted: impl Fn(usize, &Dataset) -> bool) {
    let rows = Vec::from_iter(
        tables.iter().enumerate().map(|it| is_counted(it.0, it.1).then(|| it.1.rows())),
    );
    let all: usize = rows.iter().flatten().sum();
    for (table, own) in tables.iter_mut().zip(rows) {
        table.tally =
            Tally { skips_own: own.is_none(), others: all - own.unwrap_or(0), left_out: 0 };
    }
}

/// Whether `wanted` is this file's path or its name, with or without the extension.
pub(crate) fn is_name_of(wanted: &str, path: &Path) -> bool {
    let names = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
    names.into_iter().flatten().any(|it| it.eq_ignore_ascii_case(wanted))
}

impl Dataset {
    pub(crate) fn of_file(package: &Arc<Package>, part: Part) -> Self {
        let about = part.about.clone();
        Self::new(about, package, Arc::new([part]))
    }

    pub(crate) fn of_parts(package: &Arc<Package>, mut parts: Vec<Part>) -> Self {
        let (first, mut rows_before) = (&parts[0], 0);
        let names =
            [first.path.iter().map(|it| it.to_string_lossy()).collect(), first.about.name.clone()];
        let name =
            Vec::from_iter(names.into_iter().filter(|it: &String| !it.is_empty())).join(": ");
        let (rows_are, name) = match parts.len() - 1 {
            0 => (format!(" in {name}"), name),
            more => {
                (format!(" in {}", count(more + 1, "file")), format!("{name} and {more} like it"))
            }
        };
        let mut about = About { name, rows_are, sort: first.about.sort, ..About::default() };
        for part in &mut parts {
            let (own, name) = (&part.about, part.path.iter().map(|it| it.to_string_lossy()));
            // Parts are mostly alike, and so are their warnings.
            if about.warnings.is_empty() {
                let in_part = |it| TableWarning::InPart(name.clone().collect(), Box::new(it));
                about.warnings.extend(own.warnings.iter().cloned().map(in_part));
            }
            let after_blank = own.first_after_blank.map(|row| rows_before + row);
            about.first_after_blank = about.first_after_blank.or(after_blank);
            about.open_rows.extend(own.open_rows.iter().map(|row| rows_before + row));
            about.title_lines = about.title_lines.max(own.title_lines);
            about.is_dump |= own.is_dump;
            about.is_rewritten |= own.is_rewritten;
            about.flaw = about.flaw.or(own.flaw.clone());
            part.rows_before = rows_before;
            rows_before = part.last_row();
        }
        Self::new(about, package, parts.into())
    }

    fn new(about: About, package: &Arc<Package>, parts: Arc<[Part]>) -> Self {
        let (names_no_row, keys, drops_empty_documents, others, tally) = Default::default();
        Self {
            about,
            names_no_row,
            keys,
            drops_empty_documents,
            package: Arc::clone(package),
            parts,
            others,
            tally,
        }
    }

    /// The same with only these pieces of some other tables of its reading.
    pub fn beside<'a>(&self, others: impl IntoIterator<Item = (&'a Self, Vec<Pieces>)>) -> Self {
        let mut new =
            Self { others: Vec::new(), tally: Tally { left_out: 0, ..self.tally }, ..self.clone() };
        for (other, pieces) in others {
            new.tally.left_out +=
                if other.tally.skips_own { 0 } else { other.rows() - rows_in(&pieces) };
            new.others.push((Arc::clone(&other.parts), pieces));
        }
        new
    }

    /// How many rows a loader should count in a fragment that has so many `rows` of this table.
    pub fn counted(&self, rows: usize) -> usize {
        let Tally { skips_own, others, left_out } = self.tally;
        others.saturating_sub(left_out) + if skips_own { 0 } else { rows }
    }

    pub(crate) fn is_called(&self, wanted: &str) -> bool {
        let is_it = |it: &Part| {
            it.about.name.eq_ignore_ascii_case(wanted)
                || it.about.is_dump
                || it.path.iter().any(|path| is_name_of(wanted, path))
        };
        self.about.sort != Sort::Files && self.parts.iter().any(is_it)
    }

    /// The names by which a loader may speak of it.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let of_part = |it: &Part| {
            let file = it.path.as_deref().and_then(Path::file_name).unwrap_or_default();
            [file.to_string_lossy().into_owned(), it.about.name.clone()]
        };
        self.parts.iter().flat_map(of_part).filter(|it| !it.is_empty())
    }

    /// Whether its rows lie inside several documents.
    pub fn is_in_documents(&self) -> bool {
        self.parts.len() > 1 && self.about.sort == Sort::Inner
    }

    /// What fragments are called.
    pub fn file_name(&self) -> &OsStr {
        &self.package.name
    }

    pub fn rows(&self) -> usize {
        self.parts.last().map_or(0, Part::last_row)
    }

    /// All its pieces.
    pub fn whole(&self) -> Pieces {
        0..end_of(self.rows()) + 1
    }

    /// After decompression.
    pub fn size(&self) -> u64 {
        self.parts.iter().map(|part| part.data.size()).sum()
    }

    /// What the name of another file of this kind would end in, with its dot.
    pub fn extension(&self) -> String {
        let name = self.package.name.to_string_lossy();
        let plain = Codec::plain_name(&name);
        let dot = plain.unwrap_or(&name).rfind('.').or(plain.map(str::len));
        dot.filter(|_| !self.package.is_folder()).map_or("", |dot| &name[dot..]).to_owned()
    }

    /// For each file of these tables, in order: where its bytes are, and its packing.
    pub fn files_of(tables: &[Self]) -> Vec<(&Path, u8)> {
        let mut parts = Vec::from_iter(tables.iter().flat_map(|it| it.parts.iter()));
        parts.sort_by_key(|it| it.member);
        parts.dedup_by_key(|it| it.member);
        let packing = |part: &Part| match &part.packing {
            Packing::None => 0,
            Packing::Stream(codec) => codec.number(),
            Packing::Zip(..) => b'z',
        };
        Vec::from_iter(parts.into_iter().map(|it| (&*it.file().path, packing(it))))
    }

    /// What the rows of each part are.
    pub fn identity(&self) -> impl Iterator<Item = String> {
        self.parts.iter().map(Part::identity)
    }

    /// All that sets its fragments apart from those of another table of the same input.
    pub fn description(&self) -> String {
        let of = |parts: &[Part]| {
            Vec::from_iter(parts.iter().map(|it| (it.identity(), it.about.signature.clone())))
        };
        let others = Vec::from_iter(self.others.iter().map(|(parts, pieces)| (of(parts), pieces)));
        let files =
            Vec::from_iter(self.package.members.iter().map(|it| (&it.within, it.data.size())));
        format!(
            "{:?} {:?} {} {others:?} {files:?}",
            of(&self.parts),
            self.keys,
            self.drops_empty_documents
        )
    }

    /// From now on, only a second signal stops a read or a write.
    pub fn finish(&self) {
        self.package.store.finish();
    }

    /// The parts that hold some of the blank lines before `row`; the last holds the row.
    fn around(&self, row: usize) -> &[Part] {
        let last = self.part_of(row);
        &self.parts[self.parts[..last].partition_point(|it| it.last_row() < row - 1)..=last]
    }

    fn part_of(&self, row: usize) -> usize {
        self.parts.partition_point(|it| it.rows_before < row).saturating_sub(1)
    }

    pub(crate) fn holder(&self, row: usize) -> &Part {
        &self.parts[self.part_of(row)]
    }

    fn first_blank_before(&self, row: usize) -> Result<Option<&Part>> {
        for part in self.around(row) {
            if part.checked(|it| it.has_blank_before(row - part.rows_before))? {
                return Ok(Some(part));
            }
        }
        Ok(None)
    }

    pub fn has_blank_before(&self, row: usize) -> Result<bool> {
        Ok(self.first_blank_before(row)?.is_some())
    }

    /// The part that holds a piece, and which of its own that is.
    fn locate(&self, piece: usize) -> Result<(&Part, usize)> {
        let row = rows_before(piece) + 1;
        let blank = if is_row(piece) { None } else { self.first_blank_before(row)? };
        let part = blank.unwrap_or(self.holder(row));
        Ok((part, piece - end_of(part.rows_before)))
    }

    /// Where a piece begins, and in a folder, in which part.
    pub fn place(&self, piece: usize) -> Result<(Place, Option<&Path>)> {
        let (part, piece) = self.locate(piece)?;
        Ok((part.checked(|it| it.place(piece))?, part.path.as_deref()))
    }

    pub fn text(&self, piece: usize) -> Result<String> {
        self.locate(piece).and_then(|(part, piece)| part.checked(|it| it.text(piece)))
    }

    /// Why the loader may see other rows than we do, up to this piece.
    pub fn doubts(&self, piece: usize, knows_footer: bool) -> Vec<TableWarning> {
        let part = self.locate(piece).ok().filter(|_| !knows_footer);
        let rows = part.map_or(0, |(it, _)| it.records.footer_rows());
        let mut doubts = Vec::from_iter((rows > 0).then_some(TableWarning::Footer { rows }));
        let row = rows_before(piece) + 1;
        if row > 1
            && self.end_of_part(row).is_some()
            && self.compare(row, row - 1).is_ok_and(|it| it == Comparison::Unlike)
            && self.cells_of(row).is_ok_and(|cells| cells.is_some())
        {
            doubts.push(TableWarning::OtherHeader(row));
        }
        doubts
    }

    /// If `row` is the first in a part of a folder, the last one there.
    pub fn end_of_part(&self, row: usize) -> Option<usize> {
        let part = self.holder(row);
        (self.parts.len() > 1 && part.rows_before + 1 == row && self.about.sort != Sort::Files)
            .then(|| part.last_row())
    }

    /// Whether these words occur anywhere.
    pub fn holds(&self, words: &str) -> Result<bool> {
        for part in self.parts.iter() {
            let holds = |spelled: &str| Ascii::new(part.data.clone())?.holds(spelled);
            let spelled = part.checked(|it| it.spelling(words))?;
            if part.checked(|_| Ok(holds(words)? || spelled != words && holds(&spelled)?))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn cells_of(&self, row: usize) -> Result<Option<Cells>> {
        let part = self.holder(row);
        part.checked(|it| it.cells(row - part.rows_before))
    }

    /// A row's cells, if it has any that can be told apart.
    pub fn cells(&self, row: usize) -> Result<Option<Vec<Cell>>> {
        Ok(self.cells_of(row)?.map(|cells| cells.all.into_iter().map(|it| it.cell).collect()))
    }

    pub fn compare(&self, row: usize, other: usize) -> Result<Comparison> {
        let both = self.cells_of(row)?.zip(self.cells_of(other)?);
        Ok(both.map_or(Comparison::Unlike, |(own, other)| own.compare(&other)))
    }

    /// The size of a fragment, before compression.
    pub fn size_of(&self, pieces: &[Pieces]) -> Result<u64> {
        let mut size = 0;
        for part in self.parts.iter() {
            let mut add = |chunk: Chunk| {
                size += chunk.size();
                Ok(())
            };
            part.checked(|it| it.select(&part.share(pieces), &mut add))?;
        }
        Ok(size)
    }
}
