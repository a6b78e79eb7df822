//! One judge's verdicts from all its searches, a line each. Several searches may write at once.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::journal::Entry;

/// About two thousand failures with all of their output. A longer notebook starts anew.
const MOST_BYTES: u64 = 8 << 20;

pub struct Notebook(File);

impl Notebook {
    /// Opens or makes it, and gives its entries in their order. A damaged line is passed over.
    pub fn open(path: &Path) -> io::Result<(Self, Vec<Entry>)> {
        let notebook = Self(File::options().append(true).create(true).mode(0o600).open(path)?);
        if notebook.0.metadata()?.len() > MOST_BYTES {
            notebook.clear()?;
        }
        let bytes = fs::read(path)?;
        let lines = bytes.split(|&byte| byte == b'\n');
        Ok((notebook, lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()))
    }

    /// In one write, and after a line feed, so that neither another writer nor a torn line spoils it.
    pub fn add(&self, entry: &Entry) -> io::Result<()> {
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, entry)?;
        (&self.0).write_all(&line)
    }

    pub fn clear(&self) -> io::Result<()> {
        self.0.set_len(0)
    }
}
