//! The journal: a header line, then one line for each verdict, synced as it arrives.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use firstbad_verdict::{Error, IoContext, Result};
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::identity::Identity;
use crate::messages::{EngineError, JournalFault};

const FORMAT: u32 = 1;
/// How every journal starts, whatever its format.
const MAGIC: &[u8] = br#"{"journal":"firstbad","#;
const LONGEST_LINE: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    journal: String,
    format: u32,
    #[serde(default)]
    about: BTreeMap<String, String>,
}

pub struct Journal {
    file: File,
    pub path: PathBuf,
    /// The end of the last whole line.
    end: u64,
}

impl Journal {
    /// Whether there is one at `path` that was made for `identity`.
    pub fn fits(path: &Path, identity: Identity) -> bool {
        let first_line =
            || BufReader::new(File::open(path).ok()?.take(LONGEST_LINE)).lines().next()?.ok();
        let header = first_line().and_then(|line| serde_json::from_str::<Header>(&line).ok());
        header.is_some_and(|header| header.about == identity.digests())
    }

    /// Opens or creates the journal, locks it, and gives its entries. A refused one is not changed.
    pub fn open(path: &Path, identity: Identity) -> Result<(Self, Vec<Entry>)> {
        let refuse = |why| Error::from(EngineError::Journal { path: path.into(), why });
        if path.exists() && !path.is_file() {
            return Err(refuse(JournalFault::NoFile));
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.cannot("open the journal", path)?;
        let mut journal = Self { file, path: path.into(), end: 0 };
        match flock(&journal.file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::WOULDBLOCK) => return Err(refuse(JournalFault::InUse)),
            result => result.cannot("lock the journal", path)?,
        }

        let excused = identity.excused;
        let header =
            Header { journal: "firstbad".into(), format: FORMAT, about: identity.digests() };
        let mut reader = BufReader::new(&journal.file);
        let mut entries = Vec::new();
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            let read = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            read.cannot("read the journal", path)?;
            if number == 1 && !line.starts_with(MAGIC) && !MAGIC.starts_with(&line) {
                return Err(refuse(JournalFault::Foreign));
            }
            let is_last = reader.fill_buf().cannot("read the journal", path)?.is_empty();
            if is_last && !line.ends_with(b"\n") {
                break;
            }
            let bytes = journal.end..journal.end + line.len() as u64;
            let damaged = || refuse(JournalFault::Damaged(number));
            if number == 1 {
                let found = serde_json::from_slice(&line).map_err(|_| damaged())?;
                header.check(&found, excused).map_err(refuse)?;
            } else if !line.trim_ascii().is_empty() {
                let tick = entries.len() + 1;
                match Entry::parse(&line) {
                    Ok(entry) => entries.push(Entry { line: bytes.clone(), tick, ..entry }),
                    Err(_) if is_last => break,
                    Err(_) => return Err(damaged()),
                }
            }
            journal.end = bytes.end;
        }

        journal.file.set_len(journal.end).cannot("write the journal", path)?;
        if journal.end == 0 {
            journal.append(&header)?;
            // The file's name must outlast a power cut too. Not every file system can sync a folder.
            let folder = std::path::absolute(path).map(|path| path.with_file_name(""));
            let _ = folder.and_then(File::open).and_then(|folder| folder.sync_all());
        }
        Ok((journal, entries))
    }

    /// Adds a line, and gives its bytes.
    pub fn append(&mut self, value: &impl Serialize) -> Result<Range<u64>> {
        let mut line = serde_json::to_vec(value).cannot("write the journal", &self.path)?;
        line.push(b'\n');
        self.write_at(self.end, &line)?;
        let start = self.end;
        self.end += line.len() as u64;
        Ok(start..self.end)
    }

    /// Blanks a line out. Every reader of format 1 passes over blank lines.
    pub fn withdraw(&self, line: &Range<u64>) -> Result<()> {
        self.write_at(line.start, &vec![b' '; (line.end - line.start - 1) as usize])
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let written = self.file.write_all_at(bytes, offset).and_then(|()| self.file.sync_data());
        written.cannot("write the journal", &self.path)
    }
}

impl Header {
    fn check(&self, found: &Self, excused: Option<&str>) -> Result<(), JournalFault> {
        if found.format != FORMAT {
            return Err(JournalFault::TooNew(found.format));
        }
        // Release 00cb229 had parts for search paths, such as `PYTHONPATH`, which set no judge apart.
        let stored = found.about.keys().filter(|part| **part != part.to_uppercase());
        let mut parts =
            self.about.keys().chain(stored).filter(|part| Some(part.as_str()) != excused);
        match parts.find(|part| self.about.get(*part) != found.about.get(*part)) {
            Some(part) => Err(JournalFault::Differs(part.clone())),
            None => Ok(()),
        }
    }
}
