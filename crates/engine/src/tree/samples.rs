//! A quick look into a folder. That of a build shows the path of its sources among its first files.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const MOST_FILES: usize = 300;
const MOST_BYTES: u64 = 256 << 10;
const MOST_PATHS: usize = 2000;

/// The nearest files and links, down to `depth`. A hidden one, such as a shell's history, is no build's.
pub fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let (mut due, mut files, mut seen) = (VecDeque::from([(folder.to_owned(), 1)]), Vec::new(), 0);
    while let Some((folder, level)) = due.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            match entry.file_type() {
                _ if seen > MOST_FILES => return files,
                _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                Ok(it) if it.is_dir() && level < depth => due.push_back((entry.path(), level + 1)),
                _ => files.push(entry.path()),
            }
        }
    }
    files
}

/// Nothing, unless it is a regular file that can be read.
pub fn start_of(file: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
        let _ = File::open(file).and_then(|it| it.take(MOST_BYTES).read_to_end(&mut start));
    }
    start
}

/// The paths to `top`: its own, and those through links that the shell or one of `folders` knows it by.
pub fn spellings_of<'a>(top: &Path, folders: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let mut paths = BTreeSet::from_iter(std::env::var_os("PWD").map(PathBuf::from));
    for file in folders.flat_map(|folder| files_in(folder, 1)).take(MOST_FILES) {
        let text = String::from_utf8(start_of(&file)).unwrap_or_default();
        let words = text.split(|c: char| c.is_whitespace() || "=\"';".contains(c));
        let room = MOST_PATHS.saturating_sub(paths.len());
        paths.extend(words.filter(|it| it.starts_with('/')).take(room).map(PathBuf::from));
    }
    let folders = paths.iter().filter(|it| !it.starts_with(top)).flat_map(|it| it.ancestors());
    let mut folders = BTreeSet::from_iter(folders);
    folders.retain(|it| it.is_absolute() && it.canonicalize().is_ok_and(|real| real == top));
    folders.into_iter().chain([top]).map(Into::into).collect()
}
