//! What a probe has left in a work tree, and a checkout would not undo.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, Metadata, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use firstbad_cli::{IoContext, Result, signals};
use firstbad_probe::remove_tree;

use super::index::Index;

const ACTION: &str = "clean the checkout at";
const PERMISSION_BITS: u32 = 0o777;
const EXECUTE_BITS: u32 = 0o111;
/// Fewer folders are not worth a thread.
const LEAST_SHARE: usize = 16;
const MOST_THREADS: usize = 8;

struct Sweep<'a> {
    root: &'a Path,
    files: HashSet<&'a OsStr>,
    folders: HashSet<&'a OsStr>,
    /// The mode of a new folder.
    usual: u32,
}

/// Removes all that `index` does not list, and undoes changed permissions; a file that had them is
/// left for git to write again. `fresh` is an untouched directory, whose mode shows the umask.
pub fn remove(root: &Path, fresh: &Path, index: &Index) -> Result<()> {
    let usual = mode_of(&fresh.metadata().cannot(ACTION, fresh)?);
    let mut sweep = Sweep { root, files: HashSet::new(), folders: HashSet::new(), usual };
    for entry in index.entries().filter(|entry| entry.is_written && !entry.is_link) {
        let mut path = entry.path.as_os_str().as_bytes();
        sweep.files.insert(entry.path.as_os_str());
        while let Some(slash) = memchr::memrchr(b'/', path)
            && sweep.folders.insert(OsStr::from_bytes(&path[..slash]))
        {
            path = &path[..slash];
        }
    }
    // Level by level, so that no folder is entered before it is known to be no link.
    let threads = std::thread::available_parallelism().map_or(1, |it| it.get().min(MOST_THREADS));
    let mut level = vec![PathBuf::new()];
    while !level.is_empty() {
        let mut shares = level.chunks(level.len().div_ceil(threads).max(LEAST_SHARE));
        level = std::thread::scope(|scope| -> Result<_> {
            let own = shares.next().unwrap_or_default();
            let others = Vec::from_iter(shares.map(|share| scope.spawn(|| sweep.through(share))));
            let mut below = sweep.through(own)?;
            for other in others {
                below
                    .extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok(below)
        })?;
    }
    Ok(())
}

impl Sweep<'_> {
    /// Cleans each of `places`, and gives the folders that stay in them.
    fn through(&self, places: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut below = Vec::new();
        for place in places {
            signals::check()?;
            let folder = self.root.join(place);
            if mode_of(&folder.metadata().cannot(ACTION, &folder)?) != self.usual {
                let usual = Permissions::from_mode(self.usual);
                fs::set_permissions(&folder, usual).cannot(ACTION, &folder)?;
            }
            for entry in fs::read_dir(&folder).cannot(ACTION, &folder)? {
                let entry = entry.cannot(ACTION, &folder)?;
                let path = place.join(entry.file_name());
                let found = entry.metadata().cannot(ACTION, &folder)?;
                if found.is_dir() && self.folders.contains(path.as_os_str()) {
                    below.push(path);
                } else if !self.is_tracked(&path, &found) && path.as_os_str() != ".git" {
                    remove_tree(&entry.path())?;
                }
            }
        }
        Ok(below)
    }

    fn is_tracked(&self, path: &Path, found: &Metadata) -> bool {
        let is_plain = [self.usual, self.usual & !EXECUTE_BITS].contains(&mode_of(found));
        self.files.contains(path.as_os_str()) && (found.is_symlink() || found.is_file() && is_plain)
    }
}

fn mode_of(found: &Metadata) -> u32 {
    found.permissions().mode() & PERMISSION_BITS
}
