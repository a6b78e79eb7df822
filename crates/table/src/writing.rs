//! A table's fragments, for a probe or for the user, with all that stands beside it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use firstbad_process::{OutputFile, signals};
use firstbad_search::rows::Contents;
use firstbad_search::rows::pieces::{Pieces, piece_of, rows_in};
use firstbad_verdict::Result;

use crate::archive::Entry;
use crate::data::OrSignal;
use crate::dataset::Dataset;
use crate::draft::Draft;
use crate::packing::Effort;
use crate::part::Part;
use crate::records::Donor;
use crate::shares::Shares;
use crate::sink::{Patches, merged};
use crate::{Purpose, Sort, Source};

pub(crate) const WRITE_FRAGMENT: &str =
    "write a fragment in the scratch directory (see --work-dir) at";

/// What a fragment has of each file that is cut, by the file's number.
struct Plan<'a> {
    shares: HashMap<usize, Shares<'a>>,
    drops_empty_documents: bool,
}

impl Plan<'_> {
    /// `None` for a file that no table is cut from.
    fn fate(&self, member: usize) -> Option<Entry> {
        let shares = &self.shares.get(&member)?.0;
        let is_empty = shares.iter().all(|it| rows_in(&it.1) == 0);
        Some(match shares[0].0.about.sort {
            Sort::Files if is_empty => Entry::Gone,
            Sort::Inner if is_empty && self.drops_empty_documents => Entry::Gone,
            Sort::Files => Entry::Old,
            _ => Entry::New,
        })
    }
}

impl Dataset {
    fn plan(&self, pieces: &[Pieces]) -> Plan<'_> {
        let mut plan = HashMap::<_, Shares>::new();
        let others = self.others.iter().map(|(parts, pieces)| (parts, &pieces[..]));
        for (parts, pieces) in [(&self.parts, pieces)].into_iter().chain(others) {
            for part in parts.iter() {
                plan.entry(part.member).or_default().0.push((part, part.share(pieces)));
            }
        }
        Plan { shares: plan, drops_empty_documents: self.drops_empty_documents }
    }

    /// Writes one for a probe, and gives the size of its table before compression.
    pub fn write_fragment(&self, contents: &Contents, to: &Path) -> Result<u64> {
        let (package, plan, mut size) = (&*self.package, self.plan(&contents.pieces), 0);
        let own = |member| self.parts.binary_search_by_key(&member, |it| it.member).ok();
        // The file whose bytes a document has, where another stands in for it.
        let donor = |member| {
            let row = own(member).filter(|_| self.about.sort == Sort::Files)? + 1;
            let stand_in = contents.stand_ins.iter().find(|it| it.rows.contains(&row))?;
            Some(&package.members[self.holder(stand_in.donor).member])
        };
        let fate = |member: usize| match plan.fate(member) {
            _ if donor(member).is_some() => Entry::New,
            None if package.members[member].is_aside => Entry::Gone,
            fate => fate.unwrap_or(Entry::Old),
        };
        let mut fill = |member, to: &mut dyn Write| {
            let shares = &plan.shares[&member];
            if let Some(donor) = donor(member) {
                donor.copy(to)?;
            } else if contents.is_as_written {
                shares.save(Purpose::Clean, to)?;
            } else if own(member).is_some() {
                let (part, pieces) = &shares.0[0];
                size +=
                    shares.write(self.patches(part, pieces, contents)?, Effort::ForProbe, to)?;
            } else {
                shares.write(merged(Vec::new()), Effort::ForProbe, to)?;
            }
            Ok(())
        };
        let written = if package.is_folder() {
            let create = |within: &Path| {
                let path = to.join(within);
                path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path))
            };
            fs::create_dir_all(to).and_then(|()| package.write_files(create, fate, &mut fill))
        } else {
            File::create(to).and_then(|mut it| package.write(Effort::ForProbe, &mut it, fate, fill))
        };
        self.check_unchanged()?;
        written.or_signal(WRITE_FRAGMENT, to)?;
        let is_counted = self.about.sort != Sort::Files && !contents.is_as_written;
        if is_counted { Ok(size) } else { self.size_of(&contents.pieces) }
    }

    /// What `contents` change in these `pieces` of a part.
    fn patches<'a>(
        &'a self,
        part: &'a Part,
        pieces: &[Pieces],
        contents: &Contents,
    ) -> io::Result<Patches<'a>> {
        let own =
            |row: usize| row.clamp(part.rows_before + 1, part.last_row() + 1) - part.rows_before;
        let mut stand_ins = Vec::new();
        for it in contents.stand_ins.iter().filter(|it| own(it.rows.start) < own(it.rows.end)) {
            let rows = own(it.rows.start)..own(it.rows.end);
            if !self.keys.is_empty() {
                stand_ins.push(self.keeping_keys(part, rows, it.donor)?);
                continue;
            }
            let holder = self.holder(it.donor);
            let row = it.donor - holder.rows_before;
            let span = holder.records.spans(row..row + 1)?.next().unwrap_or(Ok(0..0))?;
            let bytes = holder.data.bytes_at(span.start, span.end - span.start)?;
            let donor = Donor { row, bytes, line: holder.records.place(piece_of(row))?.line };
            stand_ins.push(part.records.stand_in(pieces, rows, donor)?);
        }
        if let Some(swap) = contents.swap.as_ref().filter(|it| own(it.row) < own(it.row + 1)) {
            let [own, other] =
                [swap.row, swap.donor].map(|it| self.cells_of(it).map_err(io::Error::other));
            let patches = own?.zip(other?).map(|(own, other)| own.with(&other, &swap.columns));
            stand_ins.push(Box::new(patches.into_iter().flatten().map(Ok)));
        }
        Ok(merged(stand_ins))
    }

    /// Gives these `rows` of a part all the cells of the `donor`, but for their keys.
    fn keeping_keys<'a>(
        &'a self,
        part: &'a Part,
        rows: Range<usize>,
        donor: usize,
    ) -> io::Result<Patches<'a>> {
        let donor = self.cells_of(donor).map_err(io::Error::other)?.unwrap_or_default();
        Ok(Box::new(part.records.all_cells(rows)?.flat_map(move |own| match own {
            Ok(own) => {
                own.iter().flat_map(|it| it.with_all_but(&donor, &self.keys)).map(Ok).collect()
            }
            Err(error) => vec![Err(error)],
        })))
    }

    /// Writes one for the user. A folder is written only where there is nothing yet.
    pub fn save(
        &self,
        pieces: &[Pieces],
        purpose: Purpose,
        source: &Path,
        to: &OutputFile,
    ) -> Result<()> {
        let (package, plan) = (&*self.package, self.plan(pieces));
        let fate = |number: usize| {
            let member = &package.members[number];
            let is_in = match purpose {
                Purpose::Clean => !member.is_aside,
                Purpose::Rejects => member.is_aside,
                Purpose::Repro => !member.is_aside && !member.is_private(),
            };
            plan.fate(number).unwrap_or(if is_in { Entry::Old } else { Entry::Gone })
        };
        let mut fill = |member, to: &mut dyn Write| plan.shares[&member].save(purpose, to);
        let written = match to {
            OutputFile::Regular(path) if package.is_folder() => {
                let write = |draft: Draft| {
                    package.write_files(|it| draft.create(it), fate, &mut fill)?;
                    draft.finish()
                };
                Draft::new(&package.path, path).and_then(write).or_signal("write", path)
            }
            _ => to.write_from(&[source.into()], |out| {
                package.write(Effort::ForUser, out, fate, fill)
            }),
        };
        self.check_unchanged().and(written.or_else(|error| signals::check().and(Err(error))))
    }

    fn check_unchanged(&self) -> Result<()> {
        self.package.check_unchanged().and(self.parts[0].file().check_unchanged())
    }
}
