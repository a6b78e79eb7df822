//! One file, written with what a fragment has of each of its tables.

use std::io::{self, Write};

use firstbad_search::rows::pieces::Pieces;

use crate::archive::{Archive, Entry};
use crate::packing::Effort;
use crate::part::{Packing, Part};
use crate::reader::sheet_in;
use crate::records::Companions;
use crate::sink::{Copier, Patches, holes, merged, patched};
use crate::{Purpose, Source};

/// At least one. The table that is searched comes first.
#[derive(Default)]
pub(crate) struct Shares<'a>(pub Vec<(&'a Part, Vec<Pieces>)>);

impl Shares<'_> {
    /// Writes it packed as the file is, with `patches` in the first table. Gives the size of that
    /// table's file before compression.
    pub fn write(&self, patches: Patches, effort: Effort, to: &mut dyn Write) -> io::Result<u64> {
        let (first, pieces) = &self.0[0];
        // The sheets of a workbook are files of their own.
        let (beside, sheets): (Vec<_>, Vec<_>) =
            self.0[1..].iter().partition(|it| it.0.data.path == first.data.path);
        let mut all = vec![patches];
        for (part, pieces) in beside {
            all.push(holes(first.data.size(), |to| part.records.select(pieces, to))?);
        }
        let select = |to: &mut dyn Write| {
            Copier::write(&first.data, to, |to| {
                patched(merged(all), to, |to| first.records.select(pieces, to))
            })
        };
        let (archive, own) = match &first.packing {
            Packing::None => return select(to),
            Packing::Stream(codec) => return codec.pack(effort, &first.data.store, to, select),
            Packing::Zip(archive, own) => (archive, *own),
        };
        let (mut companions, mut select, mut size) = (Companions::new(), Some(select), 0);
        self.0.iter().try_for_each(|(part, pieces)| part.records.adapt(pieces, &mut companions))?;
        let sheet = |entry| {
            sheets.iter().find(|it| matches!(it.0.packing, Packing::Zip(_, own) if own == entry))
        };
        let is_new = |it| it == own || companions.contains_key(&it) || sheet(it).is_some();
        let fate = |it| if is_new(it) { Entry::New } else { Entry::Old };
        archive.repack(effort, to, fate, |entry, to| {
            match (select.take_if(|_| entry == own), sheet(entry)) {
                (Some(select), _) => select(to).map(|it| size = it),
                (_, Some((part, pieces))) => {
                    Copier::write(&part.data, to, |to| part.records.select(pieces, to)).map(drop)
                }
                _ => to.write_all(companions.get(&entry).map_or(&[], |it| it)),
            }
        })?;
        Ok(size)
    }

    /// Writes it for the user.
    pub fn save(&self, purpose: Purpose, to: &mut dyn Write) -> io::Result<()> {
        let (first, pieces) = &self.0[0];
        if let (Packing::Zip(archive, _), true) = (&first.packing, first.about.is_rewritten) {
            return self.save_workbook(archive, purpose, to);
        }
        let gone =
            (purpose == Purpose::Repro).then(|| first.records.comments(pieces)).transpose()?;
        let patches = gone.into_iter().flatten().map(|it| Ok((it, Vec::new())));
        self.write(Box::new(patches), Effort::ForUser, to).map(drop)
    }

    /// One sheet after another, since the formulas of each follow the rows of all.
    fn save_workbook(
        &self,
        original: &Archive,
        purpose: Purpose,
        to: &mut dyn Write,
    ) -> io::Result<()> {
        let mut archive = original.clone();
        for (old, pieces) in &self.0 {
            let is_first = archive.packed.path == original.packed.path;
            let reread = (!is_first).then(|| sheet_in(&archive, old, old.about.overrides));
            let reread = reread.transpose().map_err(io::Error::other)?;
            let part = reread.as_ref().unwrap_or(old);
            if !pieces.is_empty() && part.records.rows() != old.records.rows() {
                return Err(io::Error::other(
                    "a sheet loses rows with the formulas that read another",
                ));
            }
            let mut is_changed = false;
            let new = old.data.store.keep(|mut file| {
                let saved = part.records.save(pieces, purpose, &mut file).transpose()?;
                is_changed = saved.is_some();
                Ok(0)
            })?;
            if is_changed {
                archive = Archive::open(new, &original.name).map_err(io::Error::other)?;
            }
        }
        io::copy(&mut std::fs::File::open(&archive.packed.path)?, to).map(drop)
    }
}
