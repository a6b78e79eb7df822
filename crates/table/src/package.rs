//! What holds the files of an input. A folder, a zip and a tar differ only in how they are written.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use firstbad_verdict::Result;

use crate::Source;
use crate::archive::{Archive, Entry};
use crate::data::{Data, Store};
use crate::folder::is_hidden;
use crate::packing::Effort;
use crate::tarball::Tarball;

pub(crate) struct Package {
    /// What fragments are called.
    pub name: OsString,
    pub path: PathBuf,
    /// Its own bytes, or those of all the files of a folder.
    pub size: u64,
    pub holder: Holder,
    pub members: Vec<Member>,
    pub store: Store,
}

pub(crate) enum Holder {
    /// There is one file, and nothing around it.
    None,
    Folder,
    /// With the entry of each member, ascending.
    Zip(Archive, Vec<usize>),
    Tar(Tarball),
}

pub(crate) struct Member {
    /// Its path in the package.
    pub within: PathBuf,
    /// As the package has it, which may be packed.
    pub data: Data,
    /// It would be wrong for a fragment, as the checksum of a part is, so none has it.
    pub is_aside: bool,
}

impl Package {
    pub fn is_folder(&self) -> bool {
        matches!(self.holder, Holder::Folder)
    }

    /// Writes one that is a single file.
    pub fn write(
        &self,
        effort: Effort,
        to: &mut dyn Write,
        fate: impl Fn(usize) -> Entry,
        mut fill: impl FnMut(usize, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match &self.holder {
            Holder::None | Holder::Folder => fill(0, to),
            Holder::Tar(tarball) => tarball.repack(effort, to, fate, fill),
            Holder::Zip(archive, entries) => {
                let member = |entry| entries.binary_search(&entry).ok();
                let fill =
                    |entry, to: &mut dyn Write| member(entry).map_or(Ok(()), |it| fill(it, to));
                archive.repack(effort, to, |entry| member(entry).map_or(Entry::Old, &fate), fill)
            }
        }
    }

    /// Writes each member to a file of its own, which `create` makes for its path.
    pub fn write_files(
        &self,
        create: impl Fn(&Path) -> io::Result<File>,
        fate: impl Fn(usize) -> Entry,
        mut fill: impl FnMut(usize, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.members.iter().enumerate().try_for_each(|(number, it)| match fate(number) {
            Entry::Gone => Ok(()),
            Entry::Old => it.copy(&mut create(&it.within)?).map(drop),
            Entry::New => fill(number, &mut create(&it.within)?),
        })
    }

    pub fn check_unchanged(&self) -> Result<()> {
        match &self.holder {
            Holder::Zip(archive, _) => archive.packed.check_unchanged(),
            Holder::Tar(tarball) => tarball.plain.check_unchanged(),
            Holder::None => Ok(()),
            Holder::Folder => {
                let mut held = self.members.iter().filter(|it| !it.is_aside);
                held.try_for_each(|it| it.data.check_unchanged())
            }
        }
    }
}

impl Member {
    /// Whether it is hidden and holds something, which an empty marker does not.
    pub fn is_private(&self) -> bool {
        is_hidden(&self.within) && self.data.size() > 0
    }

    pub fn copy(&self, mut to: impl Write) -> io::Result<u64> {
        self.data.stop_at_signal()?;
        io::copy(&mut File::open(&self.data.path)?, &mut to)
    }
}
