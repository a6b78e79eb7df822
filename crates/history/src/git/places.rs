//! Paths inside a checkout. A commit or a probe may have put a link to the user's files on the way.

use std::fs;
use std::path::Path;

use firstbad_process::{empty_directory, remove_tree};
use firstbad_verdict::Result;

/// The folders that lead to `place`, innermost first.
fn way_to(place: &Path) -> impl Iterator<Item = &Path> {
    place.ancestors().skip(1).filter(|folder| *folder != Path::new(""))
}

/// A link to a folder is none.
pub fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Whether only real folders lead from `root` to `place`.
pub fn is_inside(root: &Path, place: &Path) -> bool {
    way_to(place).all(|folder| is_folder(&root.join(folder)))
}

/// Puts real folders on the way to `place`, whatever is there.
pub fn make_way(root: &Path, place: &Path) -> Result<()> {
    let way = Vec::from_iter(way_to(place).map(|folder| root.join(folder)));
    way.iter().rev().filter(|folder| !is_folder(folder)).try_for_each(|it| empty_directory(it))
}

/// Removes a file, and the folders that this leaves empty.
pub fn remove(root: &Path, place: &Path) -> Result<()> {
    if is_inside(root, place) {
        remove_tree(&root.join(place))?;
        let _ = way_to(place).try_for_each(|folder| fs::remove_dir(root.join(folder)));
    }
    Ok(())
}
