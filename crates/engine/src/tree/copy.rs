//! One worker's copy of the work tree: how it is filled, moved to a commit, and given to a task.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use firstbad_history::git::{Checkout, Files, GitError, Repository};
use firstbad_process::{Chores, Task, remove_tree};
use firstbad_verdict::{IoContext, Result, lock};

use super::WorkTree;
use super::files::{self, Job};
use super::inventory::{Entry, Kind, Part};
use super::old_output::Read;
use super::paths::Relocation;

pub struct TreeCopy {
    base: PathBuf,
    paths: Relocation,
    /// Those, and the ways into the repository's other work trees.
    search_paths: Relocation,
    linked: HashSet<PathBuf>,
    /// Whether it has the user's files, and git has yet to hear of them.
    is_new: bool,
    pub is_from_scratch: bool,
    pub has_old_output: bool,
}

impl TreeCopy {
    /// Replaces the user's paths in a text file of its own.
    pub fn relocate(&self, file: &Path) -> Result<()> {
        let is_own = file.canonicalize().is_ok_and(|real| real.starts_with(&self.base));
        if is_own { files::relocate(file, &self.paths) } else { Ok(()) }
    }
}

impl WorkTree {
    /// For a new worker.
    pub fn copy(&self, repository: &Repository) -> (TreeCopy, Checkout) {
        let ready = (!self.old_output.is_from_scratch()).then(|| lock(&self.ready).pop());
        let copy = ready.flatten().unwrap_or_else(|| self.empty_copy());
        let (root, store) = (self.place(&copy, &self.top), copy.base.join("store"));
        (copy, Checkout::at(repository.clone(), root, store))
    }

    pub(super) fn empty_copy(&self) -> TreeCopy {
        let base = self.scratch.join((self.made.fetch_add(1, Relaxed) + 1).to_string());
        let mut paths = Relocation::default();
        for (spelling, real) in &self.spellings {
            paths.add(spelling, &self.mirror.place(&base, real), None);
        }
        self.fixed.iter().for_each(|path| paths.add(path, path, None));
        let (mut search_paths, root) = (paths.clone(), self.mirror.place(&base, &self.top));
        self.others.iter().for_each(|other| search_paths.add(other, &root, Some(&self.top)));
        let is_from_scratch = self.old_output.is_from_scratch();
        let has_old_output = self.old_output.is_there && !is_from_scratch;
        let (linked, is_new) = Default::default();
        TreeCopy { base, paths, search_paths, linked, is_new, is_from_scratch, has_old_output }
    }

    fn place(&self, copy: &TreeCopy, real: &Path) -> PathBuf {
        self.mirror.place(&copy.base, real)
    }

    pub(super) fn fill(&self, copies: &mut [TreeCopy]) -> Result<()> {
        for copy in &mut *copies {
            self.clear_outside(copy)?;
            copy.is_new = true;
        }
        let all = self.parts.iter().map(|part| (part, Vec::from_iter(&part.entries)));
        self.lay(&Vec::from_iter(all), copies)
    }

    fn clear_outside(&self, copy: &mut TreeCopy) -> Result<()> {
        self.mirror.link(&copy.base, &mut copy.linked)?;
        let mut outside = self.parts.iter().filter(|part| !part.path.starts_with(&self.top));
        outside.try_for_each(|part| remove_tree(&self.place(copy, &part.path)))
    }

    /// Copies these entries of these parts.
    fn lay(&self, wanted: &[(&Part, Vec<&Entry>)], copies: &[TreeCopy]) -> Result<()> {
        for is_foreign in [false, true] {
            let mut jobs = Vec::new();
            for (part, entries) in wanted {
                // It may have been made for another work tree.
                if is_foreign != (part.kind == Kind::Installed && !part.path.starts_with(&self.top))
                {
                    continue;
                }
                let places = Vec::from_iter(copies.iter().map(|it| self.place(it, &part.path)));
                jobs.extend(entries.iter().map(|&entry| {
                    let inner = entry.path.iter().skip(part.path.iter().count());
                    let target = |place: &PathBuf| place.iter().chain(inner.clone()).collect();
                    let source = self.snapshots.get(&entry.path).map(PathBuf::as_path);
                    Job {
                        entry,
                        kind: part.kind,
                        source,
                        targets: places.iter().map(target).collect(),
                    }
                }));
            }
            let paths =
                copies.iter().map(|it| if is_foreign { &it.search_paths } else { &it.paths });
            self.is_built.fetch_or(files::copy(&jobs, &Vec::from_iter(paths))?, Relaxed);
        }
        for (copy, real) in
            copies.iter().flat_map(|it| self.linked.iter().map(move |real| (it, real)))
        {
            // An old commit may have something else there.
            let _ = symlink(real, self.place(copy, real));
        }
        Ok(())
    }

    /// Moves `copy` to `commit`.
    pub fn check_out(
        &self,
        (copy, checkout): (&mut TreeCopy, &mut Checkout),
        commit: &str,
        chores: &Chores,
    ) -> Result<(), GitError> {
        if copy.is_from_scratch {
            self.clear_outside(copy)?;
            checkout.check_out(commit, Files::Clean, chores)?;
            return Ok(self.lend(copy)?);
        }
        self.mirror.link(&copy.base, &mut copy.linked)?;
        let was_there = checkout.is_there();
        if !was_there {
            if !copy.is_new {
                self.fill(std::slice::from_mut(copy))?;
            }
            copy.is_new = false;
            checkout.adopt(self.commit.as_deref().unwrap_or(commit), chores)?;
        }
        // Whether this probe's own move finds any is seen too late, so it must be known beforehand.
        if self.renews && (copy.has_old_output || was_there) {
            checkout.renew();
        }
        if was_there || self.renews || self.commit.as_deref().is_some_and(|it| it != commit) {
            match checkout.check_out(commit, Files::Copied, chores) {
                // A probe may have left what git cannot get past.
                Err(GitError::Refused(_)) if was_there => {
                    return self.check_out((copy, checkout), commit, chores);
                }
                moved => moved?,
            }
        }
        let is_script = |stray: &PathBuf| {
            self.old_output.scripts.iter().any(|it| self.place(copy, it) == *stray)
        };
        let has_strays = !checkout.take_strays().iter().all(is_script);
        copy.has_old_output |= has_strays;
        Ok(())
    }

    /// Gives a clean checkout the installed packages, and the other files that it cannot do without.
    fn lend(&self, copy: &TreeCopy) -> Result<()> {
        let (lent, root) = (self.old_output.lent(), self.place(copy, &self.top));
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
            let entries = match is_whole {
                true => Vec::from_iter(part.entries.iter().take_while(|_| is_free(&part.path))),
                false => part
                    .entries
                    .iter()
                    .filter(|it| lent.contains(&it.path) && is_free(&it.path))
                    .collect(),
            };
            for entry in entries.iter().take(if is_whole { 1 } else { usize::MAX }) {
                let folder = self.place(copy, &entry.path).with_file_name("");
                fs::create_dir_all(&folder).cannot("make the scratch directory", &folder)?;
            }
            wanted.push((part, entries));
        }
        self.lay(&wanted, std::slice::from_ref(copy))
    }

    /// Has `task` use the copy wherever it would use the work tree.
    pub fn adapt(&self, copy: &TreeCopy, task: &mut Task) {
        // A script that is found by its name alone would be the user's own.
        let script = task.command.first().and_then(|program| which::which(program).ok());
        let is_bare = |word: &OsString| !word.as_encoded_bytes().contains(&b'/');
        if let Some(script) =
            script.filter(|it| is_bare(&task.command[0]) && self.snapshots.contains_key(it))
        {
            task.command[0] = script.into();
        }
        for word in task.command.iter_mut().chain(&mut task.setup) {
            *word = copy.paths.in_word(&word);
        }
        let mut variables = Vec::new();
        for (name, value) in std::env::vars_os() {
            let is_search_path =
                name.to_str().is_some_and(|it| it.ends_with("PATH") || it.ends_with("LIB"));
            let own = if is_search_path { &copy.search_paths } else { &copy.paths }.in_word(&value);
            variables.extend((own != value && name != "PWD").then_some((name, Some(own))));
        }
        variables.extend(self.python_path(copy).map(|it| ("PYTHONPATH".into(), Some(it))));
        task.environment.splice(..0, variables);
    }

    /// What has a Python outside any copied environment import the copy's code.
    fn python_path(&self, copy: &TreeCopy) -> Option<OsString> {
        let (mut folders, packages) = (Vec::new(), copy.base.join("python"));
        for import in &self.imports {
            let own = PathBuf::from(copy.search_paths.in_word(&import.path));
            if own == import.path {
                continue;
            } else if import.name.as_os_str().is_empty() {
                folders.push(own);
            } else if fs::create_dir_all(&packages).is_ok() {
                // It may be a package or a single module. The links outlast a probe.
                let _ = symlink(&own, packages.join(&import.name));
                let _ = symlink(
                    own.with_extension("py"),
                    packages.join(&import.name).with_extension("py"),
                );
                folders.push(packages.clone());
            }
        }
        folders.dedup();
        let users = std::env::var_os("PYTHONPATH").filter(|users| !users.is_empty());
        let users = users.map(|users| copy.search_paths.in_word(users));
        let users = users.iter().flat_map(std::env::split_paths);
        (!folders.is_empty()).then(|| std::env::join_paths(users.chain(folders)).ok())?
    }

    /// Call it after each probe. Gives the user's untracked files that it read.
    pub fn after_probe(&self, copy: &TreeCopy) -> Vec<Read> {
        self.mirror.hand_over_new_files(&copy.base);
        self.old_output.reads(|real| self.place(copy, real), copy.is_from_scratch)
    }

    /// Whether the user has compiled code there, whose sources a probe then need not read.
    pub fn is_built(&self) -> bool {
        self.is_built.load(Relaxed) && !self.old_output.is_from_scratch()
    }
}
