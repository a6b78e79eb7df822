//! The caller's files that a checkout gets as they were when the search began: those of `--copy`, and
//! in a copy of the work tree, the untracked ones that the test names.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::UNIX_EPOCH;

use firstbad_history::git::{Checkout, Copies, GitHistory};
use firstbad_verdict::Result;

use crate::Judge;
use crate::toolchains::shell::{files_among, scripts_among};
use crate::tree::{LONG_AGO, TreeCopy, Wishes, WorkTree};

pub struct OwnFiles {
    pub copies: Copies,
    /// As they were typed.
    pub paths: Vec<PathBuf>,
    /// The places of those that every probe gets anew, and of those that only the test names.
    laid: Vec<PathBuf>,
    named: Vec<PathBuf>,
    /// The places of the scripts that the test and the setup name, tracked or not.
    scripts: Vec<PathBuf>,
    /// Those of them that hold the path of the work tree's `top`.
    tied: OnceLock<Vec<PathBuf>>,
    top: PathBuf,
    /// What `--copy` means for the copy of the work tree.
    pub wishes: Wishes,
}

impl OwnFiles {
    pub fn take(git: &GitHistory, judge: &Judge, snapshot: PathBuf) -> Result<Self> {
        let (repository, has_tree) = (&git.repository, git.tree_to_copy().is_some());
        let (mut paths, mut wishes) = (Vec::new(), Wishes::default());
        for path in &git.copies {
            let is_untracked =
                has_tree && repository.place_of(path).is_some() && !repository.tracks(path)?;
            let real = path.canonicalize().ok().filter(|_| is_untracked && !path.is_symlink());
            // What a probe builds in an ignored folder must stay for the next.
            if real.is_some() && path.is_dir() && repository.ignores(path)? {
                wishes.insisted_on.extend(real);
            } else {
                wishes.skipped.extend(real);
                paths.push(path.clone());
            }
        }
        let laid = Vec::from_iter(paths.iter().map(|path| Copies::place_of(git, path)));
        let (setup, mut named) = (judge.options.setup.as_ref(), Vec::new());
        let files = files_among(&judge.words).into_iter().chain(scripts_among(&[], setup));
        for file in files.filter(|file| git.is_at_hand && file.is_relative()) {
            let Some(place) = repository.place_of(&file) else { continue };
            if !laid.iter().chain(&named).any(|it| place.starts_with(it))
                && !place.starts_with(".git")
                && !repository.claims(&file)?
            {
                named.push(place);
                paths.push(file);
            }
        }
        let scripts = judge.scripts().iter().filter_map(|it| repository.place_of(it)).collect();
        let copies = Copies::take(git, &paths, snapshot)?;
        let (tied, top) =
            (OnceLock::new(), repository.work_tree().map(Into::into).unwrap_or_default());
        Ok(Self { copies, paths, laid, named, scripts, tied, top, wishes })
    }

    /// Call it after each checkout.
    pub fn lay(&self, checkout: &Checkout, tree: Option<(&WorkTree, &TreeCopy)>) -> Result<()> {
        let root = checkout.root();
        self.laid.iter().try_for_each(|place| self.copies.lay(root, place))?;
        // The user's test judges old commits, even those that had one of the same name.
        let is_replaced = |place: &PathBuf| self.scripts.contains(place) && checkout.tracks(place);
        let is_clean = tree.is_none_or(|(_, copy)| copy.is_from_scratch);
        let is_lent = |place: &Path| {
            is_clean && tree.is_none_or(|(it, _)| it.old_output.is_lent(&self.top.join(place)))
        };
        let named = Vec::from_iter(self.named.iter().filter(|it| is_lent(it) || is_replaced(it)));
        for place in &named {
            self.copies.lay(root, place)?;
            // It may be output, which the build is then to make again.
            if is_clean && !root.join(place).is_symlink() {
                let _ = File::open(root.join(place))
                    .and_then(|it| it.set_modified(UNIX_EPOCH + LONG_AGO));
            }
        }
        let Some((_, copy)) = tree else { return Ok(()) };
        // To read the others would hide whether the test does.
        let has_a_path = |place: &&PathBuf| copy.would_change(&self.top.join(place));
        let tied =
            self.tied.get_or_init(|| self.scripts.iter().filter(has_a_path).cloned().collect());
        let tracked = tied.iter().filter(|place| checkout.tracks(place));
        let mut places = self.laid.iter().chain(named).chain(tracked);
        places.try_for_each(|place| self.relocate(place, root, copy))
    }

    fn relocate(&self, place: &Path, root: &Path, copy: &TreeCopy) -> Result<()> {
        let source = self.copies.snapshot().join(place);
        let Some(inner) = fs::read_dir(&source).ok().filter(|_| !source.is_symlink()) else {
            return copy.relocate(&root.join(place));
        };
        inner.flatten().try_for_each(|it| self.relocate(&place.join(it.file_name()), root, copy))
    }
}
