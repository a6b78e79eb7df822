//! What a journal's verdicts are about: digests of the history or file, and of the judge.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use firstbad_cli::{IoContext, Result, signals};
use sha2::{Digest, Sha256};

/// Named parts, so that a refusal can say which one differs.
#[derive(Default)]
pub struct Identity(BTreeMap<&'static str, Sha256>);

impl Identity {
    pub fn add(&mut self, part: &'static str, bytes: impl AsRef<[u8]>) {
        let digest = self.0.entry(part).or_default();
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
        let digest = self.0.entry(part).or_default();
        let mut reader = BufReader::with_capacity(1 << 16, file.take(most));
        while let chunk @ [_, ..] = reader.fill_buf().cannot("read", path)? {
            signals::check()?;
            digest.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(())
    }

    pub(crate) fn digests(self) -> BTreeMap<String, String> {
        let hex = |digest: Sha256| digest.finalize().iter().map(|b| format!("{b:02x}")).collect();
        self.0.into_iter().map(|(part, digest)| (part.to_owned(), hex(digest))).collect()
    }
}

/// The words of a command and of its setup that name scripts of the caller's.
///
/// Other files among them do not count: they may be logs or databases, which probes change.
pub fn scripts_among(command: &[OsString], setup: Option<&OsString>) -> Vec<PathBuf> {
    const INTERPRETERS: &[&str] =
        &["sh", "bash", "dash", "zsh", "python", "node", "perl", "ruby", "php", "Rscript"];
    let words_of = |line: &OsString| shlex::split(&line.to_string_lossy()).unwrap_or_default();
    let mut words = command.to_vec();
    // A script may be named inside a line for the shell, as after `sh -c`.
    let lines = command.iter().filter(|word| word.as_encoded_bytes().contains(&b' ')).chain(setup);
    words.extend(lines.flat_map(words_of).map(|word| word.trim_end_matches(';').into()));

    let mut scripts = Vec::new();
    let mut follows_interpreter = false;
    for (at, word) in words.iter().enumerate() {
        let path = Path::new(word);
        let is_program = at == 0 && word.as_encoded_bytes().contains(&b'/');
        if path.is_file() && (is_program || follows_interpreter || looks_like_script(path)) {
            scripts.push(path.to_owned());
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        follows_interpreter = INTERPRETERS.contains(&unversioned);
    }
    scripts
}

fn looks_like_script(path: &Path) -> bool {
    const EXTENSIONS: &[&str] = &["sh", "bash", "py", "js", "mjs", "ts", "pl", "rb", "sql", "awk"];
    let mut start = [0; 2];
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && &start == b"#!"
}
