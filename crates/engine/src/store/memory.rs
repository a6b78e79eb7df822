//! What is kept from one search to the next, though the user named no journal.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use firstbad_verdict::{IoContext, Result};
use rustix::fs::{FlockOperation, flock};

use super::entry::Entry;
use super::identity::Identity;
use super::journal::Journal;

/// About two thousand failures with all of their output. A longer file of verdicts starts anew.
const MOST_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug)]
pub struct Memory {
    /// It exists, and only the user can read it.
    pub folder: PathBuf,
    /// Whether to begin without what it holds.
    pub is_fresh: bool,
}

fn open_private(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).mode(0o600).open(path)
}

impl Memory {
    /// The file of all that `judge` has said, and its entries. A damaged line is passed over.
    pub(super) fn verdicts_of(&self, judge: Identity) -> Result<(File, Vec<Entry>)> {
        let path = self.folder.join(judge.digest()).with_extension("verdicts");
        let file = open_private(&path).cannot("open", &path)?;
        if self.is_fresh || file.metadata().cannot("open", &path)?.len() > MOST_BYTES {
            file.set_len(0).cannot("open", &path)?;
        }
        let bytes = fs::read(&path).cannot("open", &path)?;
        Ok((file, bytes.split(|&byte| byte == b'\n').flat_map(Entry::parse).collect()))
    }

    /// The journal of one unfinished search.
    pub(super) fn journal_of(&self, search: Identity) -> Result<(Journal, Vec<Entry>)> {
        let path = self.folder.join(search.clone().digest()).with_extension("journal");
        let open = |is_fresh: bool| {
            let file = open_private(&path).cannot("open", &path)?;
            // One that is in use stays as it is, and is then refused.
            if is_fresh && flock(&file, FlockOperation::NonBlockingLockExclusive).is_ok() {
                file.set_len(0).cannot("open", &path)?;
            }
            drop(file);
            Journal::open(&path, search.clone())
        };
        open(self.is_fresh).or_else(|_| open(true))
    }
}

/// In one write, and after a line feed, so that neither another search nor a torn line spoils it.
pub fn append(mut verdicts: &File, mut entry: Entry) -> io::Result<()> {
    (entry.judged.read, entry.judged.turn, entry.overlaps) = (None, None, 0);
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, &entry)?;
    verdicts.write_all(&line)
}
