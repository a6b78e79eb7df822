//! A digest of a build's files, by which an answer is known to be about the build as it is now.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use firstbad_history::{History, Source};

use crate::Identity;

const PART: &str = "the files";
/// This much of a build is read. The files that do not fit go by their sizes and times.
const MOST_BYTES: u64 = 8 << 20;
/// What it costs to open a file, so that many small ones use that up too.
const LEAST_BYTES: u64 = 4 << 10;

/// Empty for a name that is no path. A commit needs none, since its id stands for its files.
pub fn of_build(history: &History, build: usize) -> Option<String> {
    let name = history.real_name(build);
    match &history.source {
        Source::Git(_) => None,
        Source::Directory(directory) => Some(of_path(&directory.join(name))),
        Source::List(_) => Some(of_path(Path::new(name))),
    }
}

fn of_path(root: &Path) -> String {
    if !root.exists() {
        return String::new();
    }
    let (mut stamp, mut left) = (Identity::default(), MOST_BYTES);
    let mut waiting = vec![root.to_owned()];
    while let Some(path) = waiting.pop() {
        stamp.add(PART, path.strip_prefix(root).unwrap_or(&path).as_os_str().as_encoded_bytes());
        let Ok(found) = path.metadata() else { continue };
        stamp.add(PART, found.mode().to_le_bytes());
        // A link to a folder may lead in a circle, or to all of the disk.
        if found.is_dir() && (path == root || !path.is_symlink()) {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            let first = waiting.len();
            waiting.extend(entries.map(|entry| entry.path()));
            waiting[first..].sort_unstable();
            continue;
        }
        let cost = found.len().max(LEAST_BYTES);
        if let Some(Ok(bytes)) = (found.is_file() && cost <= left).then(|| fs::read(&path)) {
            left -= cost;
            stamp.add(PART, bytes);
        } else {
            // Unpacking can give a new file the old one's size and date, but not its inode's time.
            let marks = [found.len() as i64, found.mtime(), found.ctime(), found.ctime_nsec()];
            stamp.add(PART, marks.map(i64::to_le_bytes).concat());
        }
    }
    stamp.digest()
}
