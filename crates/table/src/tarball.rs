//! A tar archive, of which we leave out or replace files. Their names are never used as paths.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use firstbad_verdict::{IoContext, Result};

use crate::Source;
use crate::archive::Entry;
use crate::ascii::RangeReader;
use crate::data::Data;
use crate::error::{MOST_FILES, Unfit, damaged};
use crate::packing::{Codec, Effort};

const BLOCK: u64 = 512;

pub(crate) struct Tarball {
    pub plain: Data,
    codec: Option<Codec>,
    files: Vec<Stored>,
}

struct Stored {
    /// With all its headers and its padding.
    bytes: Range<u64>,
    /// Where its last header is.
    header: u64,
}

pub(crate) fn is_tar(start: &[u8]) -> bool {
    // The oldest have no mark, but every header has a checksum.
    start.get(..BLOCK as usize).map(tar::Header::from_byte_slice).is_some_and(|old| {
        let mut new = old.clone();
        new.set_cksum();
        old.cksum().is_ok_and(|sum| new.cksum().ok() == Some(sum))
    })
}

impl Tarball {
    /// It, and each of its plain files with its name. `name` is the user's for it.
    pub fn open(
        plain: Data,
        codec: Option<Codec>,
        name: &Path,
    ) -> Result<(Self, Vec<(PathBuf, Data)>)> {
        let unreadable = |error| damaged(name, "tar", error);
        let mut archive = tar::Archive::new(File::open(&plain.path).cannot("read", name)?);
        let (mut files, mut named, mut start) = (Vec::new(), Vec::new(), 0);
        for (count, entry) in archive.entries_with_seek().map_err(unreadable)?.enumerate() {
            let mut entry = entry.map_err(unreadable)?;
            if count == MOST_FILES {
                return Err(Unfit::TooManyFiles.of(name));
            }
            // The size of a sparse file is not what it takes here.
            let (kind, stated) = (entry.header().entry_type(), entry.header().entry_size());
            let size =
                if kind.is_gnu_sparse() { stated.map_err(unreadable)? } else { entry.size() };
            let end = entry.raw_file_position().saturating_add(size);
            if end > plain.size() {
                return Err(damaged(name, "tar", "it ends within a file"));
            }
            let end = end.next_multiple_of(BLOCK).min(plain.size());
            let bytes = std::mem::replace(&mut start, end)..end;
            if kind.is_file() {
                files.push(Stored { bytes, header: entry.raw_header_position() });
                let path = entry.path().map_err(unreadable)?;
                let path = path.strip_prefix(".").unwrap_or(&path).to_owned();
                named.push((path, plain.store.spool(&mut entry, unreadable, |_| Ok(()))?));
            }
        }
        Ok((Self { plain, codec, files }, named))
    }

    /// Writes the archive with each file that is `New` from `fill`. Links and folders stay.
    pub fn repack(
        &self,
        effort: Effort,
        to: &mut dyn Write,
        fate: impl Fn(usize) -> Entry,
        mut fill: impl FnMut(usize, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut write = |to: &mut dyn Write| {
            let copy = |bytes, to: &mut dyn Write| {
                io::copy(&mut RangeReader::reader(&self.plain, bytes), to)
            };
            let mut done = 0;
            for (number, Stored { bytes, header }) in self.files.iter().enumerate() {
                let fate = fate(number);
                if fate == Entry::Old {
                    continue;
                }
                copy(std::mem::replace(&mut done, bytes.end)..bytes.start, to)?;
                if fate == Entry::New {
                    let (mut file, ()) = self.plain.store.draft(|file| fill(number, file))?;
                    let size = file.metadata()?.len();
                    to.write_all(&self.headers(bytes.start..*header + BLOCK, size)?)?;
                    io::copy(&mut file, to)?;
                    io::copy(&mut io::repeat(0).take(size.next_multiple_of(BLOCK) - size), to)?;
                }
            }
            copy(done..self.plain.size(), to).map(drop)
        };
        match self.codec {
            Some(codec) => codec.pack(effort, &self.plain.store, to, write),
            None => write(to),
        }
    }

    /// The headers in these `bytes`, for a file of another `size`.
    fn headers(&self, bytes: Range<u64>, size: u64) -> io::Result<Vec<u8>> {
        let mut all = self.plain.bytes_at(bytes.start, bytes.end - bytes.start)?;
        let extended = all.len() - BLOCK as usize;
        let (earlier, last) = all.split_at_mut(extended);
        // An extended header may state the size too. Zeros in front keep its length.
        if let Some(at) = memchr::memmem::find(earlier, b" size=").map(|at| at + " size=".len()) {
            let width = earlier[at..].iter().take_while(|it| it.is_ascii_digit()).count();
            (&mut earlier[at..at + width]).write_all(format!("{size:0width$}").as_bytes())?;
        }
        let mut header = tar::Header::from_byte_slice(last).clone();
        header.set_size(size);
        header.set_cksum();
        last.copy_from_slice(header.as_bytes());
        Ok(all)
    }
}
