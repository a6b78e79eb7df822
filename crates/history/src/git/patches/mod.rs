//! A commit with changes laid over it or taken out of it, as a commit of our own.
//!
//! That is checked out like any other, so line ends, filters and submodules need no more thought here.

mod given;
mod lines;
mod new_tests;
mod placing;
mod trees;
mod workshop;
mod writers;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use firstbad_search::bisect::{Commits, Fit, Patch, Probe, Tests, Writer};
use firstbad_search::prior::Focus;
use firstbad_verdict::Result;

use super::Files;
use super::error::unless_refused;
use super::objects::{Entry, Objects};
use crate::{History, Source};
pub use given::Given;
pub use placing::NewTests;
pub use workshop::Workshop;
use workshop::once;
use writers::Later;

#[derive(Clone, Copy)]
pub struct Patcher<'a> {
    history: &'a History,
    shop: &'a Workshop,
}

/// What is checked out for a probe.
pub enum Patched {
    AsItIs,
    /// A commit of our own, and those of `--with` that changed it.
    Commit(String, Vec<String>),
    /// With what does not apply.
    Unfit(String),
}

impl History {
    /// From now on, the checkouts borrow from the new folder `folder`.
    pub fn allow_patches(&mut self, folder: &Path, command: String) -> Result<()> {
        if let Source::Git(git) = &mut self.source
            && git.files != Files::None
        {
            match &mut git.superproject {
                Some(it) => {
                    it.objects =
                        Some(Objects::open(&mut it.git.repository, Some(&it.commit), folder)?)
                }
                None => {
                    let shop = Workshop::open(&mut git.repository, folder, command)?;
                    git.take_new_tests(&shop.objects, &shop.command)?;
                    git.workshop = Some(shop);
                }
            }
        }
        Ok(())
    }

    pub fn patcher(&self) -> Option<Patcher<'_>> {
        Some(Patcher { history: self, shop: self.git()?.workshop.as_ref()? })
    }
}

impl Patcher<'_> {
    /// `probe` with its own patches, and then with those of `--with` that it lacks.
    pub fn make(&self, probe: &Probe) -> Result<Patched> {
        let (objects, id) = (&self.shop.objects, self.history.name(probe.build));
        let Some((mut tree, fit)) = self.tree_of(probe) else {
            return Ok(Patched::Unfit("the patch".into()));
        };
        let mut laid = Vec::new();
        for given in self.history.git().iter().flat_map(|git| &git.with) {
            let change = match given {
                Given::Tests(tests) => {
                    match tests.laid_over(objects, &tree)? {
                        Some(it) if !it.fits => return Ok(Patched::Unfit("the new test".into())),
                        Some(it) => {
                            (tree, laid) = (it.tree, [laid, vec![given.name().into()]].concat())
                        }
                        None => {}
                    }
                    continue;
                }
                Given::Commits(_, newer)
                    if objects
                        .reader
                        .ask(["merge-base", "--is-ancestor", newer, id])?
                        .is_some() =>
                {
                    continue;
                }
                Given::Commits(older, newer) => {
                    Some([self.or_empty(older.clone())?, newer.clone()])
                }
                // Where it does not apply as it is, it may still be merged from an end.
                Given::Patch(_, patch) => {
                    let ends = [self.history.graph.bad_end()]
                        .into_iter()
                        .chain(self.history.graph.good_ends());
                    let mut places =
                        [&*tree].into_iter().chain(ends.map(|end| self.history.name(end)));
                    places
                        .find_map(|place| objects.change_by(patch, place).transpose())
                        .transpose()?
                }
            };
            match change.map(|[older, newer]| objects.merge(&tree, [&older, &newer])).transpose()? {
                Some((Some(merged), 0)) => {
                    (tree, laid) = (merged, [laid, vec![given.name().into()]].concat())
                }
                Some((None, _)) => {}
                _ => return Ok(Patched::Unfit(given.name().into())),
            }
        }
        if fit.changes_nothing && laid.is_empty() {
            return Ok(Patched::AsItIs);
        }
        Ok(Patched::Commit(objects.commit(&tree, Some(id))?, laid))
    }

    /// The patches of `probe`, for `git apply`, and the files that they are about.
    pub fn diff(&self, probe: &Probe) -> Result<(Vec<u8>, Vec<PathBuf>)> {
        let (objects, id) = (&self.shop.objects, self.history.name(probe.build));
        let tree = self.tree_of(probe).map_or(id.into(), |(tree, _)| tree);
        let files = objects.edits([id, &tree], false)?.into_iter().map(|[file, _]| file.path);
        Ok((objects.diff(&["-p", "--binary", "-M"], [id, &tree])?, files.collect()))
    }

    fn or_empty(&self, tree: Option<String>) -> Result<String> {
        tree.map_or_else(|| self.shop.objects.write("tree", b""), Ok)
    }

    /// A shallow clone may lack a commit's parent.
    fn parent_of(&self, commit: usize) -> Option<String> {
        let first = self.history.graph.parents(commit).first();
        first
            .filter(|_| self.history.graph.candidates().contains(&commit))
            .map(|&it| self.history.name(it).into())
    }

    /// The two trees between which `patch` is the change, for a probe of the commit `id`.
    fn change(&self, patch: Patch, id: &str) -> Option<[String; 2]> {
        let (objects, own) = (&self.shop.objects, self.history.name(patch.commit()).to_owned());
        Some(match patch {
            Patch::Out(commit) => [own, self.parent_of(commit)?],
            Patch::Over(commit) => [self.parent_of(commit)?, own],
            Patch::Merge(_) => {
                let base = unless_refused(objects.reader.ask(["merge-base", id, &own])).ok()?;
                [self.or_empty(base.map(|base| base.trim().into())).ok()?, own]
            }
            Patch::Tests { commit, parent } if commit < parent => {
                let [older, newer] =
                    self.change(Patch::Tests { commit: parent, parent: commit }, id)?;
                [newer, older]
            }
            Patch::Tests { commit, parent } => {
                let (older, [tests, _]) =
                    (self.history.name(parent), self.changed_tests(commit, parent)?);
                [older.into(), objects.tree_with(older, &tests).ok()?]
            }
        })
    }

    fn changed_tests(&self, commit: usize, parent: usize) -> Option<[Vec<Entry>; 2]> {
        let is_named = |path: &Path| trees::is_named_in(&self.shop.command, path);
        let trees = [parent, commit].map(|build| self.history.name(build));
        once(&self.shop.tests, &[commit, parent], || self.shop.objects.tests(trees, is_named).ok())
    }

    /// Its files, as a tree or as its own commit.
    fn tree_of(&self, probe: &Probe) -> Option<(String, Fit)> {
        let id = self.history.name(probe.build);
        let patch = |(tree, fit): (String, Fit), &patch: &Patch| {
            let [older, newer] = self.change(patch, id)?;
            let (merged, conflicts) = self.shop.objects.merge(&tree, [&older, &newer]).ok()?;
            let changes_nothing = fit.changes_nothing && merged.is_none();
            Some((
                merged.unwrap_or(tree),
                Fit { conflicts: fit.conflicts + conflicts, changes_nothing },
            ))
        };
        let plain = (id.to_owned(), Fit { conflicts: 0, changes_nothing: true });
        once(&self.shop.made, probe, || probe.patches.iter().try_fold(plain, patch))
    }

    /// What `find` says of the commits after `suspect`, the newest first.
    fn later(
        &self,
        suspect: usize,
        read: &BTreeSet<String>,
        find: impl FnOnce(Later) -> Option<Vec<writers::Writer>>,
    ) -> Option<Vec<Writer>> {
        let (history, git) = (self.history, self.history.git()?);
        let found = find(Later {
            objects: &self.shop.objects,
            suspect: [&self.parent_of(suspect)?, history.name(suspect)],
            bad_end: history.name(history.graph.bad_end()),
            read,
            first_parent: git.first_parent,
            has_all_files: !git.repository.template.settings.is_partial_clone(),
        })?;
        let writer = |(id, likeness): writers::Writer| {
            let commit =
                history.number(&id).filter(|it| history.graph.candidates().contains(it))?;
            Some(Writer { commit, likeness })
        };
        let mut writers = Vec::from_iter(found.into_iter().filter_map(writer));
        writers.sort_by(|a, b| b.commit.cmp(&a.commit).then(b.likeness.total_cmp(&a.likeness)));
        writers.dedup_by_key(|writer| writer.commit);
        Some(writers)
    }
}

impl Commits for Patcher<'_> {
    fn fit(&self, probe: &Probe) -> Option<Fit> {
        self.tree_of(probe).map(|(_, fit)| fit)
    }

    fn writers(&self, suspect: usize, read: &BTreeSet<String>) -> Option<Vec<Writer>> {
        let undo =
            Probe { build: self.history.graph.bad_end(), patches: vec![Patch::Out(suspect)] };
        let find = |later: Later| later.writers(&self.tree_of(&undo)?.0);
        once(&self.shop.writers, &suspect, || self.later(suspect, read, find))
    }

    fn reverters(&self, suspect: usize, read: &BTreeSet<String>) -> Vec<Writer> {
        let find = || self.later(suspect, read, |later| later.reverters());
        once(&self.shop.reverters, &suspect, find).unwrap_or_default()
    }

    fn tests(&self, commit: usize, parent: usize, read: &BTreeSet<String>) -> Tests {
        let Some([tests, all]) = self.changed_tests(commit, parent) else { return Tests::None };
        let is_read = |file: &Entry| read.contains(&*file.path.to_string_lossy());
        let is_code = |file: &Entry| {
            !tests.contains(file)
                && (is_read(file) || Focus::Sources.covers(&file.path.to_string_lossy()))
        };
        // A file may count by just being there. Where a merge joins it to a bug, that is worth a run.
        let are_unread = all.iter().any(is_read)
            && !tests.iter().any(is_read)
            && self.history.graph.parents(commit).len() < 2;
        match all.iter().any(is_code) {
            _ if tests.is_empty() || are_unread => Tests::None,
            true => Tests::Some,
            false => Tests::All,
        }
    }
}
