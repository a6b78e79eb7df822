//! The files below a folder.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use firstbad_process::signals;
use firstbad_verdict::{IoContext, Result};

use crate::error::{MOST_FILES, Unfit};

pub(crate) fn is_hidden(path: &Path) -> bool {
    path.iter().any(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]) && name != "..")
}

fn natural(one: &OsStr, other: &OsStr) -> Ordering {
    natord::compare(&one.to_string_lossy(), &other.to_string_lossy()).then(one.cmp(other))
}

/// Their paths within it, in natural order.
pub(crate) fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    add(folder, Path::new(""), &mut files, &mut HashSet::new()).and(Ok(files))
}

/// `seen` holds the folders so far, since a link may lead back to one.
fn add(
    top: &Path,
    within: &Path,
    files: &mut Vec<PathBuf>,
    seen: &mut HashSet<[u64; 2]>,
) -> Result<()> {
    let folder = top.join(within);
    if !seen.insert(folder.metadata().map(|it| [it.dev(), it.ino()]).cannot("read", &folder)?) {
        return Ok(());
    }
    let names = fs::read_dir(&folder).and_then(|all| all.map(|it| Ok(it?.file_name())).collect());
    let mut names: Vec<_> = names.cannot("read", &folder)?;
    names.sort_by(|a, b| natural(a, b));
    for name in names {
        signals::check()?;
        let path = within.join(&name);
        match top.join(&path).metadata() {
            Ok(file) if file.is_dir() => add(top, &path, files, seen)?,
            Ok(file) if file.is_file() => files.push(path),
            // An editor's lock is a link that leads nowhere.
            Err(error) if !is_hidden(&path) => Err(error).cannot("read", top.join(&path))?,
            _ => {}
        }
        if files.len().max(seen.len()) > MOST_FILES {
            return Err(Unfit::TooManyFiles.of(top));
        }
    }
    Ok(())
}
