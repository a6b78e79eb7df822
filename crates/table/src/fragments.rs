//! Files that hold the header, some pieces and the footer of the user's.

use std::fs::File;
use std::io;
use std::path::Path;

use firstbad_cli::{OutputFile, Result, signals};
use firstbad_search::rows::pieces::Pieces;
use flate2::Compression;

use crate::input::OrSignal;
use crate::{Data, Table};

impl Table<Data> {
    /// Reads from the file, which must not have changed since it was indexed.
    pub fn checked<T>(&self, read: impl FnOnce(&Self) -> io::Result<T>) -> Result<T> {
        let value = read(self);
        self.source.check_unchanged()?;
        value.or_signal("read", &self.source.path)
    }

    /// The size of such a file, before compression.
    pub fn size_of(&self, pieces: &[Pieces]) -> Result<u64> {
        let parts = self.checked(|table| table.file_of(pieces))?;
        Ok(parts.iter().map(|part| part.end - part.start).sum())
    }

    /// Writes one for the user.
    pub fn save(&self, pieces: &[Pieces], to: &OutputFile) -> Result<()> {
        let parts = self.checked(|table| table.file_of(pieces))?;
        let written = to.write(|out| self.source.write(&parts, Compression::default(), out));
        signals::check().and(self.source.check_unchanged()).and(written)
    }

    /// Writes one for a probe.
    pub fn write_fragment(&self, pieces: &[Pieces], path: &Path) -> Result<()> {
        let parts = self.checked(|table| table.file_of(pieces))?;
        let written = File::create(path)
            .and_then(|mut file| self.source.write(&parts, Compression::fast(), &mut file));
        self.source.check_unchanged()?;
        written.or_signal("write a fragment in the scratch directory (see --work-dir) at", path)
    }
}
