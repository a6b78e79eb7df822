//! One worker's copy of the work tree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use firstbad_verdict::Result;

use super::contents::Contents;
use super::files;
use super::paths::Relocation;
use crate::toolchains::shell::script_text;

#[derive(Default)]
pub struct TreeCopy {
    pub(super) base: PathBuf,
    pub(super) paths: Relocation,
    /// Those, and the ways into the repository's other work trees.
    pub(super) search_paths: Relocation,
    /// What the mirror around it has had a link to.
    pub(super) linked: HashSet<PathBuf>,
    /// Whether it has the user's files, and git has yet to hear of them.
    pub(super) is_new: bool,
    pub is_from_scratch: bool,
    pub has_old_output: bool,
}

impl TreeCopy {
    /// One that will be in `base`. An environment or a search path may lead into `other_trees`.
    pub(super) fn at(base: PathBuf, contents: &Contents, other_trees: &[PathBuf]) -> Self {
        let (mut paths, Contents { top, mirror, .. }) = (Relocation::default(), contents);
        for (spelling, real) in &contents.spellings {
            paths.add(spelling, &mirror.place(&base, real), None);
        }
        contents.fixed.iter().for_each(|path| paths.add(path, path, None));
        let (mut search_paths, root) = (paths.clone(), mirror.place(&base, top));
        other_trees.iter().for_each(|other| search_paths.add(other, &root, Some(top)));
        Self { base, paths, search_paths, ..Self::default() }
    }

    /// Where it has the user's absolute `path`, if it does.
    pub fn place_of(&self, path: &Path) -> Option<PathBuf> {
        Some(self.paths.in_word(path).into()).filter(|own: &PathBuf| own != path)
    }

    pub fn would_change(&self, script: &Path) -> bool {
        script_text(script).is_some_and(|text| self.paths.in_text(text.as_bytes()).is_some())
    }

    /// Replaces the user's paths in a text file of its own.
    pub fn relocate(&self, file: &Path) -> Result<()> {
        let is_own = file.canonicalize().is_ok_and(|real| real.starts_with(&self.base));
        if is_own { files::relocate(file, &self.paths) } else { Ok(()) }
    }
}
