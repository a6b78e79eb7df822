//! The caller's files that `--copy` lays into every checkout.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use firstbad_process::remove_tree;
use firstbad_verdict::{IoContext, Result};

use super::GitHistory;
use super::places::{is_folder, make_way};
use crate::error::HistoryError;

/// A snapshot, so that one test judges all versions while the user goes on editing.
pub struct Copies {
    snapshot: PathBuf,
}

impl Copies {
    /// Takes the snapshot of `paths` into the new folder `snapshot`.
    pub fn take(history: &GitHistory, paths: &[PathBuf], snapshot: PathBuf) -> Result<Self> {
        fs::create_dir(&snapshot).cannot("make the scratch directory", &snapshot)?;
        for path in paths {
            let real = path.canonicalize().cannot("read --copy", path)?;
            let place = Self::place_of(history, path);
            let is_everything = place.file_name().is_none() || snapshot.starts_with(&real);
            if is_everything || place.starts_with(".git") {
                return Err(HistoryError::CopyOfEverything(path.clone()).into());
            }
            let target = snapshot.join(place);
            fs::create_dir_all(target.with_file_name("")).cannot("copy", path)?;
            lay_over(&real, &target)?;
        }
        Ok(Self { snapshot })
    }

    /// Where a checkout gets the caller's `path`.
    pub fn place_of(history: &GitHistory, path: &Path) -> PathBuf {
        history.repository.place_of(path).unwrap_or_else(|| outsiders_place(path))
    }

    pub fn snapshot(&self) -> &Path {
        &self.snapshot
    }

    /// Lays what it has at `place` over the checkout.
    pub fn lay(&self, checkout: &Path, place: &Path) -> Result<()> {
        make_way(checkout, place)?;
        lay_over(&self.snapshot.join(place), &checkout.join(place))
    }
}

/// A file from outside the repository keeps the relative path that was typed, or else its name.
fn outsiders_place(path: &Path) -> PathBuf {
    let stays_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    match path.components().all(stays_below) {
        true => path.components().filter(|part| *part != Component::CurDir).collect(),
        false => path.file_name().map(PathBuf::from).unwrap_or_default(),
    }
}

/// Folders merge, and all else is replaced. No link at the target is followed: a commit may hold
/// one that leads to the user's files.
fn lay_over(source: &Path, target: &Path) -> Result<()> {
    let kind = source.symlink_metadata().cannot("copy", source)?.file_type();
    if !kind.is_dir() || !is_folder(target) {
        remove_tree(target)?;
    }
    if kind.is_symlink() {
        let link = source.read_link().and_then(|to| std::os::unix::fs::symlink(to, target));
        link.cannot("copy", source)
    } else if kind.is_dir() {
        fs::create_dir_all(target).cannot("copy", source)?;
        let entries = fs::read_dir(source).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.cannot("copy", source)?;
        // A `.git` file would lead a test's git commands back to the user's repository.
        entries.retain(|entry| entry.file_name() != ".git");
        entries
            .iter()
            .try_for_each(|entry| lay_over(&entry.path(), &target.join(entry.file_name())))
    } else if kind.is_file() {
        fs::copy(source, target).map(drop).cannot("copy", source)
    } else {
        Err(HistoryError::CopyOfSpecialFile(source.into()).into())
    }
}
