//! Which files of a folder are its parts.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use firstbad_process::signals;
use firstbad_verdict::{IoContext, Result};

use crate::error::{MOST_PARTS, Unfit};

/// With those that are no parts.
const MOST_FILES: usize = 10 * MOST_PARTS;

/// The files below a folder, by their paths within it.
#[derive(Default)]
pub(crate) struct Listing {
    /// In natural order.
    pub parts: Vec<PathBuf>,
    /// The other hidden files, such as `_SUCCESS`, on which a loader may depend.
    pub kept_whole: Vec<PathBuf>,
    /// Those that would be wrong for a fragment, such as a part's checksum.
    pub aside: Vec<PathBuf>,
}

fn is_hidden(path: &Path) -> bool {
    path.iter().any(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
}

impl Listing {
    /// Unless it `takes_hidden` files, those whose names start with `.` or `_` are set aside.
    pub fn of(folder: &Path, takes_hidden: bool) -> Result<Self> {
        let mut listing = Self::default();
        listing.add(folder, Path::new(""), &mut Vec::new())?;
        let all = std::mem::take(&mut listing.parts);
        let endings = HashSet::<_>::from_iter(
            all.iter().filter(|it| !is_hidden(it)).map(|it| it.extension()),
        );
        for path in &all {
            let is_marker = || folder.join(path).metadata().is_ok_and(|it| it.len() == 0);
            // As in `._a.csv`, which macOS puts beside `a.csv`.
            let is_about_others =
                path.iter().any(|it| it == ".git" || it.as_encoded_bytes().starts_with(b"._"))
                    || path.extension().is_some_and(|it| it == "crc");
            let is_like_a_part = path.extension().is_some() && endings.contains(&path.extension());
            match is_hidden(path) {
                false => &mut listing.parts,
                true if is_about_others => &mut listing.aside,
                true if is_marker() => &mut listing.kept_whole,
                true if !takes_hidden => &mut listing.aside,
                true if is_like_a_part => &mut listing.parts,
                true => &mut listing.kept_whole,
            }
            .push(path.clone());
        }
        if listing.parts.len() > MOST_PARTS {
            Err(Unfit::TooManyParts.of(folder))
        } else {
            Ok(listing)
        }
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
            let path = within.join(&name);
            match top.join(&path).metadata() {
                Ok(file) if file.is_dir() => self.add(top, &path, seen)?,
                Ok(file) if file.is_file() => self.parts.push(path),
                // An editor's lock is a link that leads nowhere.
                Err(error) if !is_hidden(&path) => Err(error).cannot("read", top.join(&path))?,
                _ => {}
            }
            if self.parts.len() > MOST_FILES || seen.len() > MOST_PARTS {
                return Err(Unfit::TooManyParts.of(top));
            }
        }
        Ok(())
    }
}
