//! Puts the user's files into a copy: all of them, or what a checkout from scratch gets.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use firstbad_process::remove_tree;
use firstbad_verdict::{IoContext, Result};

use super::contents::Contents;
use super::copy::TreeCopy;
use super::files::{self, Job};
use super::inventory::{Entry, Kind, Part};
use crate::toolchains::python;

impl Contents {
    pub fn place(&self, copy: &TreeCopy, real: &Path) -> PathBuf {
        self.mirror.place(&copy.base, real)
    }

    /// Says whether there is compiled code among the untracked files.
    pub fn fill(&self, copies: &mut [TreeCopy]) -> Result<bool> {
        for copy in &mut *copies {
            self.clear_around(copy)?;
            copy.is_new = true;
        }
        let all = self.parts.iter().map(|part| (part, Vec::from_iter(&part.entries)));
        self.lay(&Vec::from_iter(all), copies)
    }

    /// Leaves nothing but the links around the checkout.
    pub fn clear_around(&self, copy: &mut TreeCopy) -> Result<()> {
        self.mirror.link(&copy.base, &mut copy.linked)?;
        let outside = self.mirror.roots.iter().filter(|root| **root != self.top);
        let mut own =
            outside.map(|it| self.place(copy, it)).chain(self.mirror.new_folders(&copy.base));
        own.try_for_each(|place| remove_tree(&place))
    }

    /// Gives a clean checkout the installed packages, and the `lent` files.
    pub fn lend(&self, copy: &TreeCopy, lent: &HashSet<PathBuf>) -> Result<()> {
        let root = self.place(copy, &self.top);
        // The commit's own file stays, and so does a link of its on the way.
        let is_free = |real: &Path| {
            let place = self.place(copy, real);
            let mut way = place.ancestors().skip(1).take_while(|it| it.starts_with(&root));
            place.symlink_metadata().is_err()
                && way.all(|it| it.symlink_metadata().ok().is_none_or(|it| it.is_dir()))
        };
        let mut wanted = Vec::new();
        for part in &self.parts[1..] {
            let is_whole = part.kind == Kind::Installed
                || part.is_insisted_on
                || self.snapshots.contains_key(&part.path);
            let is_lent =
                |it: &&Entry| if is_whole { it.path == part.path } else { lent.contains(&it.path) };
            let tops =
                Vec::from_iter(part.entries.iter().filter(is_lent).filter(|it| is_free(&it.path)));
            for folder in tops.iter().map(|it| self.place(copy, &it.path).with_file_name("")) {
                fs::create_dir_all(&folder).cannot("make the scratch directory", &folder)?;
            }
            let has_all = is_whole && !tops.is_empty();
            wanted.push((part, if has_all { part.entries.iter().collect() } else { tops }));
        }
        self.lay(&wanted, std::slice::from_ref(copy)).map(drop)
    }

    /// Copies these entries of these parts.
    fn lay(&self, wanted: &[(&Part, Vec<&Entry>)], copies: &[TreeCopy]) -> Result<bool> {
        // An environment outside may have been made for another work tree.
        let is_foreign = |it: &Part| it.kind == Kind::Installed && !it.path.starts_with(&self.top);
        let mut has_compiled = false;
        for are_foreign in [false, true] {
            let parts = wanted.iter().filter(|(part, _)| is_foreign(part) == are_foreign);
            let jobs = parts.flat_map(|(part, entries)| self.jobs(part, entries, copies));
            let paths =
                copies.iter().map(|it| if are_foreign { &it.search_paths } else { &it.paths });
            has_compiled |= files::copy(&Vec::from_iter(jobs), &Vec::from_iter(paths))?;
        }
        // One that is too large is used where it is, unless an old commit has something there.
        let inside = self.left_out.iter().filter(|it| it.starts_with(&self.top));
        for environment in inside.filter(|it| python::is_environment(it)) {
            copies.iter().for_each(|copy| _ = symlink(environment, self.place(copy, environment)));
        }
        Ok(has_compiled)
    }

    fn jobs<'a>(&'a self, part: &Part, entries: &[&'a Entry], copies: &[TreeCopy]) -> Vec<Job<'a>> {
        let places = Vec::from_iter(copies.iter().map(|it| self.place(it, &part.path)));
        let job = |&entry: &&'a Entry| {
            let inner = entry.path.iter().skip(part.path.iter().count());
            let targets = places.iter().map(|place| place.iter().chain(inner.clone()).collect());
            let source = self.snapshots.get(&entry.path).map(PathBuf::as_path);
            Job { entry, kind: part.kind, source, targets: targets.collect() }
        };
        entries.iter().map(job).collect()
    }
}
