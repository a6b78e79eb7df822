//! Private directories that go away, whatever a probe has done to them.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use firstbad_verdict::{Events, IoContext, Result};

use crate::messages::ProcessWarning;
use crate::signals;

#[derive(Debug)]
pub struct Scratch(PathBuf, Events);

impl Scratch {
    /// A new directory in `parent`. From here on a signal waits for the tool to tidy up.
    pub fn new(parent: &Path, events: &Events) -> Result<Self> {
        signals::watch()?;
        let mut builder = tempfile::Builder::new();
        builder.prefix("firstbad-").permissions(Permissions::from_mode(0o700));
        let made = parent.canonicalize().and_then(|parent| builder.tempdir_in(parent));
        Ok(Self(made.cannot("make a scratch directory in", parent)?.keep(), events.clone()))
    }

    /// Like [`new`](Self::new), for a place where probes run. If it lies in a work tree, a git that
    /// walks up from it stops at an error, even one that was started with no environment.
    pub fn for_probes(parent: &Path, events: &Events) -> Result<Self> {
        let scratch = Self::new(parent, events)?;
        if scratch.0.ancestors().any(|folder| folder.join(".git").exists()) {
            let barrier = scratch.0.join(".git");
            fs::write(&barrier, "The repository around this folder is not the test's.\n")
                .cannot("write", barrier)?;
        }
        Ok(scratch)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(error) = remove_tree(&self.0) {
            self.1.warn(ProcessWarning::ScratchStays(error));
        }
    }
}

/// Makes `path` an empty directory, whatever was there.
pub fn empty_directory(path: &Path) -> Result<()> {
    remove_tree(path)?;
    fs::create_dir_all(path).cannot("make the scratch directory", path)
}

/// Removes a file, a link or a whole directory, if there is one. Links are not followed.
pub fn remove_tree(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path)
            .or_else(|_| make_writable(path).and_then(|()| fs::remove_dir_all(path))),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    };
    removed.cannot("remove the scratch files at", path)
}

/// Some tools, Go's among them, leave read-only directories behind.
fn make_writable(directory: &Path) -> io::Result<()> {
    fs::set_permissions(directory, Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            make_writable(&entry.path())?;
        }
    }
    Ok(())
}
