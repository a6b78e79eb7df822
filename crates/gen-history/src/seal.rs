//! How a lab of our own making is known: the last line of its loader is a checksum of all of it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::lab::{HIST, LOADER, REF, ROWS};

const MARK: &str = "\n# gen-history checksum: ";
/// Far more than any loader that we write.
const LOADER_BYTES: u64 = 1 << 16;

/// `loader` with the checksum of itself and of the rest of the lab in `dir`.
pub fn sealed(dir: &Path, loader: &str) -> io::Result<String> {
    let mut hash = Sha256::new_with_prefix(loader);
    let mut pending = Vec::from([HIST, REF, ROWS].map(PathBuf::from));
    while let Some(name) = pending.pop() {
        let path = dir.join(&name);
        let metadata = fs::symlink_metadata(&path)?;
        hash.update(name.as_os_str().as_encoded_bytes());
        if metadata.is_dir() {
            hash.update(b"/\0");
            let entries = fs::read_dir(&path)?.map(|entry| Ok(name.join(entry?.file_name())));
            let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
            entries.sort();
            pending.extend(entries);
        } else if metadata.is_file() {
            hash.update(format!("\0{}\0", metadata.len()));
            let mut file = BufReader::new(File::open(path)?);
            while let length @ 1.. = file.fill_buf()?.len() {
                hash.update(file.buffer());
                file.consume(length);
            }
        } else {
            return Err(io::Error::other("a lab holds only files and folders"));
        }
    }
    let hex: String = hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(format!("{loader}{MARK}{hex}\n"))
}

/// Whether `dir` holds a lab just as we wrote it, with nothing changed, added or removed.
pub fn is_intact(dir: &Path) -> bool {
    let check = || {
        let path = dir.join(LOADER);
        fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let text = io::read_to_string(File::open(path).ok()?.take(LOADER_BYTES)).ok()?;
        let (loader, _) = text.rsplit_once(MARK)?;
        Some(sealed(dir, loader).ok()? == text)
    };
    check() == Some(true)
}
