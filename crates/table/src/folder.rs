//! Which files of a folder are its parts.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use firstbad_process::signals;
use firstbad_verdict::{IoContext, Result};

use crate::error::{MOST_PARTS, Unfit};

/// The files below a folder, by their paths within it.
#[derive(Default)]
pub(crate) struct Listing {
    /// In natural order.
    pub parts: Vec<PathBuf>,
    /// Empty files such as `_SUCCESS`, for which a loader may wait.
    pub markers: Vec<PathBuf>,
    /// The other names that start with `.` or `_`.
    pub aside: Vec<String>,
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Self> {
        let mut listing = Self::default();
        listing.add(folder, Path::new(""), &mut Vec::new())?;
        Ok(listing)
    }

    /// `seen` holds the folders so far, since a link may lead back to one.
    fn add(&mut self, top: &Path, within: &Path, seen: &mut Vec<[u64; 2]>) -> Result<()> {
        let folder = top.join(within);
        let id = folder.metadata().map(|it| [it.dev(), it.ino()]).cannot("read", &folder)?;
        if seen.contains(&id) {
            return Ok(());
        }
        seen.push(id);
        let names =
            fs::read_dir(&folder).and_then(|all| all.map(|it| Ok(it?.file_name())).collect());
        let mut names: Vec<_> = names.cannot("read", &folder)?;
        names.sort_by(|a, b| {
            natord::compare(&a.to_string_lossy(), &b.to_string_lossy()).then(a.cmp(b))
        });
        for name in names {
            signals::check()?;
            let (path, first) = (within.join(&name), name.as_encoded_bytes().first());
            let file = top.join(&path).metadata();
            match first {
                Some(b'_') if file.as_ref().is_ok_and(|it| it.is_file() && it.len() == 0) => {
                    self.markers.push(path);
                }
                Some(b'_' | b'.') => self.aside.push(path.display().to_string()),
                _ => match file.cannot("read", top.join(&path))? {
                    file if file.is_dir() => self.add(top, &path, seen)?,
                    file if file.is_file() => self.parts.push(path),
                    _ => self.aside.push(path.display().to_string()),
                },
            }
            if self.parts.len().max(seen.len()) > MOST_PARTS {
                return Err(Unfit::TooManyParts.of(top));
            }
        }
        Ok(())
    }
}
