//! What a probe can leave in a work tree that git neither sees nor undoes.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use firstbad_cli::{IoContext, Result};
use firstbad_probe::remove_tree;

const PERMISSION_BITS: u32 = 0o777;
const EXECUTE_BITS: u32 = 0o111;

/// Removes nested `.git`s and the folders at submodules' `links`, and undoes changed permissions;
/// a file that had them is left for git to write again.
/// `fresh` is an untouched directory, whose mode shows the umask.
pub fn remove(root: &Path, fresh: &Path, links: &[PathBuf]) -> Result<()> {
    let action = "clean the checkout at";
    let mode_of = |found: fs::Metadata| found.permissions().mode() & PERMISSION_BITS;
    let usual = mode_of(fresh.metadata().cannot(action, fresh)?);
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        if mode_of(folder.metadata().cannot(action, &folder)?) != usual {
            fs::set_permissions(&folder, Permissions::from_mode(usual)).cannot(action, &folder)?;
        }
        for entry in fs::read_dir(&folder).cannot(action, &folder)? {
            let entry = entry.cannot(action, &folder)?;
            let found = entry.metadata().cannot(action, entry.path())?;
            if entry.file_name() == ".git" {
                if folder != root {
                    remove_tree(&entry.path())?;
                }
            } else if found.is_dir() && links.iter().any(|link| root.join(link) == entry.path()) {
                remove_tree(&entry.path())?;
            } else if found.is_dir() {
                folders.push(entry.path());
            } else if found.is_file() && ![usual, usual & !EXECUTE_BITS].contains(&mode_of(found)) {
                remove_tree(&entry.path())?;
            }
        }
    }
    Ok(())
}
