//! All the rows of an input, which is one file or the parts in a folder, and its fragments.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use firstbad_process::{OutputFile, signals};
use firstbad_search::rows::Contents;
use firstbad_search::rows::pieces::{Pieces, end_of, is_row, piece_of, rows_before};
use firstbad_verdict::Result;

use crate::ascii::Ascii;
use crate::cells::Cells;
use crate::data::{OrSignal, Store};
use crate::draft::Draft;
use crate::packing::{Codec, Effort};
use crate::part::{Packing, Part};
use crate::sink::{Chunk, Patches};
use crate::{About, Cell, Comparison, Place, Purpose, Reading, Source, TableWarning};

pub struct Dataset {
    /// What fragments are called.
    pub name: OsString,
    pub about: About,
    pub(crate) path: PathBuf,
    /// At least one.
    pub(crate) parts: Vec<Part>,
    /// A folder's files without rows: those that every fragment holds, and those that none does.
    pub(crate) kept_whole: Vec<PathBuf>,
    pub(crate) aside: Vec<PathBuf>,
    pub(crate) store: Store,
}

impl Dataset {
    pub(crate) fn of_file(name: OsString, path: PathBuf, part: Part, store: Store) -> Self {
        Self {
            name,
            about: part.about.clone(),
            path,
            parts: vec![part],
            kept_whole: Vec::new(),
            aside: Vec::new(),
            store,
        }
    }

    pub fn rows(&self) -> usize {
        self.parts.last().map_or(0, Part::last_row)
    }

    /// After decompression.
    pub fn size(&self) -> u64 {
        self.parts.iter().map(|part| part.data.size()).sum()
    }

    pub fn is_folder(&self) -> bool {
        self.parts[0].path.is_some()
    }

    /// What the name of another file of this kind would end in, with its dot.
    pub fn extension(&self) -> String {
        let name = self.name.to_string_lossy();
        let plain = Codec::plain_name(&name);
        let dot = plain.unwrap_or(&name).rfind('.').or(plain.map(str::len));
        dot.filter(|_| !self.is_folder()).map_or("", |dot| &name[dot..]).to_owned()
    }

    /// For each part: the file that holds it, its packing, and what its rows are.
    pub fn identity(&self) -> impl Iterator<Item = (&Path, u8, String)> {
        self.parts.iter().map(|part| {
            let (file, packing) = match &part.packing {
                Packing::None => (&part.data, 0),
                Packing::Stream(codec) => (&part.data, 1 + *codec as u8),
                Packing::Zip(archive, _) => (&archive.packed, b'z'),
            };
            let name = part.path.as_ref().map(|path| format!(" {}", path.display()));
            (&*file.path, packing, part.about.identity.clone() + &name.unwrap_or_default())
        })
    }

    /// The same file read as lines, if it was only recognised as something else.
    pub fn as_lines(&self, reading: &Reading) -> Option<Self> {
        let [part @ Part { path: None, .. }] = &self.parts[..] else { return None };
        let part = part.as_lines(&self.path, reading)?;
        Some(Self::of_file(self.name.clone(), self.path.clone(), part, self.store.clone()))
    }

    /// From now on, only a second signal stops a read or a write.
    pub fn finish(&self) {
        self.store.finish();
    }

    /// The parts that hold some of the blank lines before `row`; the last holds the row.
    fn around(&self, row: usize) -> &[Part] {
        let last = self.part_of(row);
        &self.parts[self.parts[..last].partition_point(|it| it.last_row() < row - 1)..=last]
    }

    fn part_of(&self, row: usize) -> usize {
        self.parts.partition_point(|it| it.rows_before < row).saturating_sub(1)
    }

    fn holder(&self, row: usize) -> &Part {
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
        let found = self.locate(piece).ok();
        let mut doubts =
            found.map_or(Vec::new(), |(it, piece)| it.records.doubts(piece, knows_footer));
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
        (self.parts.len() > 1 && part.rows_before + 1 == row).then(|| part.last_row())
    }

    /// Whether these words occur anywhere.
    pub fn holds(&self, words: &str) -> Result<bool> {
        for part in &self.parts {
            let holds = |spelled: &str| Ascii::new(part.data.clone())?.holds(spelled);
            let spelled = part.checked(|it| it.spelling(words))?;
            if part.checked(|_| Ok(holds(words)? || spelled != words && holds(&spelled)?))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn cells_of(&self, row: usize) -> Result<Option<Cells>> {
        let part = self.holder(row);
        part.checked(|it| it.cells(row - part.rows_before))
    }

    /// A row's cells, if it has any that can be told apart.
    pub fn cells(&self, row: usize) -> Result<Option<Vec<Cell>>> {
        Ok(self.cells_of(row)?.map(|cells| cells.all.into_iter().map(|it| it.0).collect()))
    }

    pub fn compare(&self, row: usize, other: usize) -> Result<Comparison> {
        let both = self.cells_of(row)?.zip(self.cells_of(other)?);
        Ok(both.map_or(Comparison::Unlike, |(own, other)| own.compare(&other)))
    }

    /// The size of a fragment, before compression.
    pub fn size_of(&self, pieces: &[Pieces]) -> Result<u64> {
        let mut size = 0;
        for part in &self.parts {
            let mut add = |chunk: Chunk| {
                size += chunk.size();
                Ok(())
            };
            part.checked(|it| it.select(&part.share(pieces), &mut add))?;
        }
        Ok(size)
    }

    /// Writes one for a probe, and gives that size.
    pub fn write_fragment(&self, contents: &Contents, to: &Path) -> Result<u64> {
        let create = |within: &Path| {
            let path = if self.is_folder() { &to.join(within) } else { to };
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path))
        };
        let write = || {
            let mut size = 0;
            for part in &self.parts {
                let (pieces, file) = (part.share(&contents.pieces), create(part.within())?);
                if contents.is_as_written {
                    part.save(&pieces, Purpose::Clean, &file)?;
                    size += file.metadata()?.len();
                    continue;
                }
                size += part.write(
                    &pieces,
                    self.patches(part, &pieces, contents)?,
                    Effort::ForProbe,
                    file,
                )?;
            }
            self.copy(self.kept_whole.iter(), create).and(Ok(size))
        };
        let written = write();
        self.check_unchanged()?;
        written.or_signal("write a fragment in the scratch directory (see --work-dir) at", to)
    }

    /// What `contents` change in these `pieces` of a part.
    fn patches<'a>(
        &self,
        part: &'a Part,
        pieces: &[Pieces],
        contents: &Contents,
    ) -> io::Result<Patches<'a>> {
        let (mut all, own) = (Vec::new(), |row: usize| {
            row.clamp(part.rows_before + 1, part.last_row() + 1) - part.rows_before
        });
        for it in contents.stand_ins.iter().filter(|it| own(it.rows.start) < own(it.rows.end)) {
            let holder = self.holder(it.donor);
            let donor = it.donor - holder.rows_before;
            let span = holder.records.spans(donor..donor + 1)?.next().unwrap_or(Ok(0..0))?;
            let donor = (
                holder.data.bytes_at(span.start, span.end - span.start)?,
                holder.records.place(piece_of(donor))?.line,
            );
            all.push((
                it.rows.start,
                part.records.stand_in(pieces, own(it.rows.start)..own(it.rows.end), donor)?,
            ));
        }
        if let Some(swap) = contents.swap.as_ref().filter(|it| own(it.row) < own(it.row + 1)) {
            let [own, other] =
                [swap.row, swap.donor].map(|it| self.cells_of(it).map_err(io::Error::other));
            let patch = own?.zip(other?).map(|(own, other)| Ok(own.with(&other, &swap.columns)));
            all.push((swap.row, Box::new(patch.into_iter())));
        }
        all.sort_by_key(|it| it.0);
        Ok(Box::new(all.into_iter().flat_map(|it| it.1)))
    }

    /// Writes one for the user. A folder is written only where there is nothing yet.
    pub fn save(
        &self,
        pieces: &[Pieces],
        purpose: Purpose,
        source: &Path,
        to: &OutputFile,
    ) -> Result<()> {
        let written = match (to, &self.parts[0]) {
            (OutputFile::Regular(path), _) if self.is_folder() => {
                self.save_folder(pieces, purpose, path).or_signal("write", path)
            }
            (_, part) => to.write_from(&[source.into()], |out| part.save(pieces, purpose, out)),
        };
        self.check_unchanged().and(written.or_else(|error| signals::check().and(Err(error))))
    }

    fn save_folder(&self, pieces: &[Pieces], purpose: Purpose, path: &Path) -> io::Result<()> {
        let draft = Draft::new(&self.path, path)?;
        for part in
            self.parts.iter().filter(|it| purpose != Purpose::Rejects || it.records.rows() > 0)
        {
            let file = draft.create(part.within())?;
            part.save(&part.share(pieces), purpose, file)?;
        }
        let others = if purpose == Purpose::Rejects { &self.aside } else { &self.kept_whole };
        let is_empty = |it: &PathBuf| self.path.join(it).metadata().is_ok_and(|it| it.len() == 0);
        let others = others.iter().filter(|it| purpose != Purpose::Repro || is_empty(it));
        self.copy(others, |within| draft.create(within))?;
        draft.finish()
    }

    /// `create` is given each file's path within the folder.
    fn copy<'a>(
        &self,
        mut files: impl Iterator<Item = &'a PathBuf>,
        create: impl Fn(&Path) -> io::Result<File>,
    ) -> io::Result<()> {
        files.try_for_each(|it| {
            io::copy(&mut File::open(self.path.join(it))?, &mut create(it)?).map(drop)
        })
    }

    fn check_unchanged(&self) -> Result<()> {
        self.parts.iter().try_for_each(Part::check_unchanged)
    }
}
