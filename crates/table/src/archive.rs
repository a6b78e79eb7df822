//! A zip archive, of which we replace entries. Their names are never used as paths.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firstbad_verdict::{Error, Result};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::Source;
use crate::data::{Data, check_size};
use crate::error::{MOST_FILES, Unfit, damaged};
use crate::packing::{Effort, check_ratio};

/// An entry of this size may outgrow the 32 bits of a plain zip.
const LARGE: u64 = 3 << 30;

type Zip = ZipArchive<BufReader<File>>;

#[derive(Clone)]
pub(crate) struct Archive {
    pub packed: Data,
    /// What the user calls it.
    pub name: PathBuf,
    pub entries: Arc<[String]>,
    /// The first entry of each name, in lower case.
    numbers: Arc<HashMap<String, usize>>,
}

impl Archive {
    pub fn open(packed: Data, name: &Path) -> Result<Self> {
        let (entries, numbers) = Default::default();
        let mut archive = Self { packed, name: name.to_owned(), entries, numbers };
        let mut zip = archive.zip().map_err(|error| archive.unreadable(error))?;
        // Every fragment copies every entry, so each must be there, and only once.
        let mut room = archive.packed.size();
        for entry in 0..zip.len() {
            let file = zip.by_index_raw(entry).map_err(|error| archive.unreadable(error))?;
            let left = room.checked_sub(file.compressed_size());
            room = left.ok_or_else(|| damaged(name, "zip", "its entries do not fit in it"))?;
        }
        let names = zip.file_names().map(|name| name.unwrap_or_default().into_owned());
        archive.entries = names.collect();
        let numbered = archive.entries.iter().enumerate().rev();
        let numbers = numbered.map(|(n, name)| (name.to_ascii_lowercase(), n)).collect();
        archive.numbers = Arc::new(numbers);
        Ok(archive)
    }

    fn zip(&self) -> Result<Zip, ZipError> {
        ZipArchive::new(BufReader::new(File::open(&self.packed.path)?))
    }

    fn unreadable(&self, error: ZipError) -> Error {
        match error {
            ZipError::Io(_) | ZipError::InvalidArchive(_) => damaged(&self.name, "zip", error),
            _ => Unfit::UnsupportedZip(error.to_string()).of(&self.name),
        }
    }

    pub fn find(&self, entry: &str) -> Option<usize> {
        self.numbers.get(&entry.to_ascii_lowercase()).copied()
    }

    /// The entries that are files.
    pub fn files(&self) -> Result<Vec<usize>> {
        let files = (0..self.entries.len()).filter(|&it| !self.entries[it].ends_with('/'));
        match Vec::from_iter(files) {
            all if all.len() > MOST_FILES => Err(Unfit::TooManyFiles.of(&self.name)),
            all => Ok(all),
        }
    }

    /// The one file in it, apart from what macOS adds.
    pub fn only_file(&self) -> Result<Option<usize>> {
        let is_added = |name: &str| name.starts_with("__MACOSX/") || name.ends_with(".DS_Store");
        let mut files = self.files()?;
        files.retain(|&it| !is_added(&self.entries[it]));
        match files[..] {
            [only] => Ok(Some(only)),
            _ if self.find("content.xml").or(self.find("xl/workbook.bin")).is_some() => {
                Err(Unfit::OtherSpreadsheet.of(&self.name))
            }
            _ => Ok(None),
        }
    }

    /// These entries, which together are held to the limits.
    pub fn unpack_all(&self, entries: &[usize]) -> Result<Vec<Data>> {
        let (mut zip, mut size) = (self.zip().map_err(|error| self.unreadable(error))?, 0_u64);
        for &entry in entries {
            let file = zip.by_index_raw(entry).map_err(|error| self.unreadable(error))?;
            size = size.saturating_add(file.size());
        }
        check_size(size).and_then(|()| check_ratio(&self.name, size, self.packed.size()))?;
        entries.iter().map(|&entry| self.unpack_from(&mut zip, entry)).collect()
    }

    pub fn unpack(&self, entry: usize) -> Result<Data> {
        self.unpack_from(&mut self.zip().map_err(|error| self.unreadable(error))?, entry)
    }

    fn unpack_from(&self, zip: &mut Zip, entry: usize) -> Result<Data> {
        let file = zip.by_index(entry).map_err(|error| self.unreadable(error))?;
        let (plain, packed) = (file.size(), file.compressed_size());
        check_size(plain).and_then(|()| check_ratio(&self.name, plain, packed))?;
        let unreadable = |error| damaged(&self.name, "zip", error);
        let lie = || Err(damaged(&self.name, "zip", "an entry is larger than it says"));
        self.packed.store.spool(file, unreadable, |size| if size > plain { lie() } else { Ok(()) })
    }

    /// A small entry, if there is one by this name. One above `most` bytes is cut there.
    pub fn read(&self, entry: &str, most: u64) -> Result<Option<Vec<u8>>> {
        let Some(entry) = self.find(entry) else { return Ok(None) };
        let mut zip = self.zip().map_err(|error| self.unreadable(error))?;
        let file = zip.by_index(entry).map_err(|error| self.unreadable(error))?;
        let mut bytes = Vec::new();
        let read = file.take(most).read_to_end(&mut bytes);
        read.map(|_| Some(bytes)).map_err(|error| damaged(&self.name, "zip", error))
    }

    /// Writes the archive with each entry that is `New` from `fill`.
    pub fn repack(
        &self,
        effort: Effort,
        to: &mut dyn Write,
        fate: impl Fn(usize) -> Entry,
        mut fill: impl FnMut(usize, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        // In a stream, sizes would follow their entries, which Java refuses of stored ones.
        let (mut whole, ()) = self.packed.store.draft(|draft| {
            let (mut old, mut new) = (self.zip()?, ZipWriter::new(BufWriter::new(draft)));
            for number in 0..old.len() {
                self.packed.stop_at_signal()?;
                let file = old.by_index_raw(number)?;
                match fate(number) {
                    Entry::Gone => {}
                    Entry::Old => new.raw_copy_file(file)?,
                    Entry::New => {
                        let (method, level) = match file.compression() {
                            CompressionMethod::Stored => (CompressionMethod::Stored, None),
                            same @ (CompressionMethod::Bzip2 | CompressionMethod::Zstd) => {
                                (same, Some(effort as i64))
                            }
                            _ => (CompressionMethod::Deflated, Some(effort as i64)),
                        };
                        let options = SimpleFileOptions::default()
                            .compression_method(method)
                            .compression_level(level)
                            .unix_permissions(file.unix_mode().unwrap_or(0o644))
                            .last_modified_time(file.last_modified().unwrap_or_default())
                            .large_file(file.size() > LARGE);
                        new.start_file(&self.entries[number], options)?;
                        fill(number, &mut new)?;
                    }
                }
            }
            new.finish()?.flush()
        })?;
        io::copy(&mut whole, to).map(drop)
    }
}

/// What a written archive has of an entry.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Old,
    New,
    Gone,
}
