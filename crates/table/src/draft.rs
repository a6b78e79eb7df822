//! A folder that is made from one of the user's, and is no more readable than that one.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use firstbad_process::no_wider_than;
use tempfile::TempDir;

const TOP: &str = "folder";

pub(crate) struct Draft<'a> {
    source: &'a Path,
    target: &'a Path,
    /// Holds it until it is whole, so that nobody can open a file before that has its mode.
    private: TempDir,
}

impl<'a> Draft<'a> {
    pub fn new(source: &'a Path, target: &'a Path) -> io::Result<Self> {
        let mut private = tempfile::Builder::new();
        private.prefix(".firstbad-").permissions(Permissions::from_mode(0o700));
        Ok(Self { source, target, private: private.tempdir_in(target.parent().unwrap_or(target))? })
    }

    /// The file at this path within it, and the folders on the way there.
    pub fn create(&self, within: &Path) -> io::Result<File> {
        let top = self.folder(within.parent().unwrap_or(within))?;
        let (source, mut options) = (self.source.join(within).metadata()?, File::options());
        options.write(true).create_new(true).mode(source.mode() & 0o666);
        let file = options.open(top.join(within))?;
        narrow(&file, source).and(Ok(file))
    }

    /// Makes this folder within it, and gives its own path.
    fn folder(&self, within: &Path) -> io::Result<PathBuf> {
        let top = self.private.path().join(TOP);
        let missing = within.ancestors().take_while(|folder| !top.join(folder).exists());
        for folder in Vec::from_iter(missing).into_iter().rev() {
            let (path, source) = (top.join(folder), self.source.join(folder).metadata()?);
            DirBuilder::new().mode(source.mode() & 0o777 | 0o700).create(&path)?;
            narrow(&File::open(path)?, source)?;
        }
        Ok(top)
    }

    pub fn finish(self) -> io::Result<()> {
        fs::rename(self.folder(Path::new(""))?, self.target)
    }
}

/// It keeps out the bits of the umask too, since `new` was made without them.
fn narrow(new: &File, source: Metadata) -> io::Result<()> {
    no_wider_than(new, new.metadata()?.mode() & 0o7777, &[source])
}
