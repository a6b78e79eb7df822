//! The folders around a copy. They hold links to all that lies around the user's tree, so a relative
//! path that leaves the copy leads where it does from there.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use firstbad_verdict::{IoContext, Result};

/// Of a larger folder, only so many names get a link.
const MOST_LINKS: usize = 10_000;

pub struct Mirror {
    /// What is copied, as real paths. None lies in another.
    pub roots: Vec<PathBuf>,
    /// The folders that lead to those.
    above: BTreeSet<PathBuf>,
}

impl Mirror {
    pub fn new(roots: Vec<PathBuf>) -> Self {
        let above =
            roots.iter().flat_map(|root| root.ancestors().skip(1)).map(Into::into).collect();
        Self { roots, above }
    }

    pub fn holds(&self, real: &Path) -> bool {
        self.roots.iter().any(|root| real.starts_with(root))
    }

    /// Where the copy in `base` has `real`. The folders above get other names, so that the user's
    /// path is no part of it.
    pub fn place(&self, base: &Path, real: &Path) -> PathBuf {
        let (mut place, mut so_far) = (base.join("_"), PathBuf::from("/"));
        for name in real.iter().skip(1) {
            so_far.push(name);
            place.push(name);
            if self.above.contains(&so_far) {
                place.as_mut_os_string().push("_");
            }
        }
        place
    }

    /// Makes the folders in `base`, and a link for each name that is not among the `linked` yet.
    pub fn link(&self, base: &Path, linked: &mut HashSet<PathBuf>) -> Result<()> {
        for real in &self.above {
            let folder = self.place(base, real);
            fs::create_dir_all(&folder).cannot("make the scratch directory", &folder)?;
            let beside = fs::read_dir(real).into_iter().flatten().flatten().take(MOST_LINKS);
            let inner = self.above.iter().filter(|it| it.parent() == Some(real)).cloned();
            for path in inner.chain(beside.map(|entry| entry.path())) {
                // Git is to find no repository of the user's, and no build is to share a cache.
                if self.holds(&path)
                    || !linked.insert(path.clone())
                    || path.ends_with(".git")
                    || !self.above.contains(&path) && path.join("CACHEDIR.TAG").exists()
                {
                    continue;
                }
                let link = folder.join(path.file_name().unwrap_or_default());
                let target =
                    if self.above.contains(&path) { self.place(base, &path) } else { path };
                // A probe may have put something of its own there.
                let _ = symlink(target, link);
            }
        }
        Ok(())
    }

    /// What probes have made around the copy, each with the path that it was meant to have.
    fn made(&self, base: &Path) -> Vec<(PathBuf, PathBuf)> {
        let mut made = Vec::new();
        for real in &self.above {
            let entries = fs::read_dir(self.place(base, real)).into_iter().flatten().flatten();
            let own = entries.filter(|it| it.file_type().is_ok_and(|it| !it.is_symlink()));
            made.extend(own.map(|it| (it.path(), real.join(it.file_name()))));
        }
        let is_ours = |own: &Path| self.above.iter().any(|real| self.place(base, real) == own);
        made.retain(|(own, meant)| !self.holds(meant) && !is_ours(own));
        made
    }

    /// These stay private, since they may be a build's.
    pub fn new_folders(&self, base: &Path) -> Vec<PathBuf> {
        self.made(base).into_iter().map(|(own, _)| own).filter(|it| it.is_dir()).collect()
    }

    /// Moves each new file that a probe wrote around the copy, such as a log, to where it was meant to go.
    pub fn hand_over_new_files(&self, base: &Path) {
        for (own, meant) in self.made(base) {
            if own.is_file() && File::create_new(&meant).is_ok() {
                // If that fails, the file stays private.
                let _ = fs::copy(&own, meant).and_then(|_| fs::remove_file(&own));
            }
        }
    }
}
