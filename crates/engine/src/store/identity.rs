//! What a journal's verdicts are about: digests of the history or file, and of the judge.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use firstbad_process::signals;
use firstbad_verdict::{IoContext, Result};
use sha2::{Digest, Sha256};

/// Named parts, so that a refusal can say which one differs. Journals store the names.
#[derive(Clone, Default)]
pub struct Identity {
    parts: BTreeMap<&'static str, Sha256>,
    pub(crate) excused: Option<&'static str>,
}

impl Identity {
    /// Lets a journal differ in this part. Its subject must then keep its own probes apart.
    pub fn excuse(&mut self, part: &'static str) {
        self.excused = Some(part);
    }

    pub fn add(&mut self, part: &'static str, bytes: impl AsRef<[u8]>) {
        let digest = self.parts.entry(part).or_default();
        digest.update((bytes.as_ref().len() as u64).to_le_bytes());
        digest.update(bytes);
    }

    /// Adds the contents of a file, or the names and contents of all that a folder holds.
    pub fn add_contents(&mut self, part: &'static str, path: &Path) -> Result<()> {
        if !path.is_dir() {
            return self.add_start_of(part, path, u64::MAX);
        }
        let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = entries.cannot("read", path)?;
        entries.sort_by_key(fs::DirEntry::file_name);
        self.add(part, entries.len().to_string());
        for entry in entries {
            self.add(part, entry.file_name().as_encoded_bytes());
            match entry.path().read_link() {
                Ok(target) => self.add(part, target.as_os_str().as_encoded_bytes()),
                Err(_) => self.add_contents(part, &entry.path())?,
            }
        }
        Ok(())
    }

    /// Adds a file's size and its first `most` bytes.
    pub fn add_start_of(&mut self, part: &'static str, path: &Path, most: u64) -> Result<()> {
        let file = File::open(path).cannot("read", path)?;
        self.add(part, file.metadata().cannot("read", path)?.len().to_string());
        let digest = self.parts.entry(part).or_default();
        let mut reader = BufReader::with_capacity(1 << 16, file.take(most));
        while let chunk @ [_, ..] = reader.fill_buf().cannot("read", path)? {
            signals::check()?;
            digest.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(())
    }

    /// One digest of all the parts.
    pub fn digest(self) -> String {
        let parts = self.digests().into_iter().map(|(part, digest)| format!("{part}={digest}\n"));
        hex(Sha256::new_with_prefix(parts.collect::<String>()))
    }

    pub(crate) fn digests(self) -> BTreeMap<String, String> {
        self.parts.into_iter().map(|(part, digest)| (part.to_owned(), hex(digest))).collect()
    }
}

fn hex(digest: Sha256) -> String {
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
