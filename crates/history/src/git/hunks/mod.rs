//! The hunks between two versions, and a commit for any subset of them.
//!
//! Such a commit is checked out like any other, so line ends, filters and submodules need no more
//! thought here. Hunks are applied by their positions, to the files as git stores them.

mod changes;
mod patch;
mod store;
mod work_tree;

use std::path::{Path, PathBuf};

use firstbad_search::sets::Subset;
use firstbad_verdict::{Events, Result};

use super::patches::NewTests;
use super::{GitHistory, Repository};
use crate::error::HistoryError;
use changes::Changes;
use store::Store;

const FLAG: &str = "--hunks";

pub struct Hunks {
    /// The ids of the two commits. A root commit has no older one, and the work tree is no commit.
    pub older: Option<String>,
    pub newer: Option<String>,
    /// Whether the older one was taken as the newer one's first parent.
    pub is_one_commit: bool,
    pub changes: Changes,
    store: Store,
    new_tests: Option<NewTests>,
}

impl Hunks {
    /// Those of `revision`, which may be `A..B`, or with `None` those of the work tree. Nothing at
    /// or below the places of `left_out` is among them. From now on, the repository's checkouts
    /// borrow from the new folder `folder`.
    pub fn read(
        repository: &mut Repository,
        revision: Option<&str>,
        left_out: &[PathBuf],
        (folder, events): (&Path, &Events),
    ) -> Result<Self> {
        let (older, newer, is_one_commit) = ends(repository, revision)?;
        let store = Store::open(repository, older.as_deref(), folder)?;
        let is_wanted = |path: &Path| !left_out.iter().any(|place| path.starts_with(place));
        let tree = match &newer {
            Some(commit) => commit.clone(),
            None => work_tree::snapshot(repository, &store, &is_wanted, events)?,
        };
        let changes = Changes::read(&store, &tree, &is_wanted)?;
        Ok(Self { older, newer, is_one_commit, store, changes, new_tests: None })
    }

    /// Has the uncommitted tests laid over every probe, where a `command` judges commits.
    pub fn take_new_tests(&mut self, git: &mut GitHistory, command: &str) -> Result<()> {
        git.take_new_tests(&self.store.objects, command)?;
        self.new_tests = git.new_tests().cloned();
        Ok(())
    }

    /// Gives `add` all that a journal knows them by.
    pub fn add_to(&self, add: &mut impl FnMut(&[u8])) {
        add(self.older.as_deref().unwrap_or_default().as_bytes());
        self.changes.add_to(add);
    }

    /// The id of a child of the older commit that has these hunks. It works in the folder `work`.
    pub fn commit_of(&self, subset: &Subset, work: &Path) -> Result<String> {
        let (objects, tree) = (&self.store.objects, self.tree_of(subset, work)?);
        let laid = self.new_tests.as_ref().map(|it| it.laid_over(objects, &tree)).transpose()?;
        objects.commit(&laid.flatten().map_or(tree, |it| it.tree), self.older.as_deref())
    }

    /// These hunks, for `git apply`.
    pub fn patch_of(&self, subset: &Subset, work: &Path) -> Result<Vec<u8>> {
        self.store.diff(&["-p", "--binary"], &self.tree_of(subset, work)?)
    }

    fn tree_of(&self, subset: &Subset, work: &Path) -> Result<String> {
        let draft = self.store.draft(work)?;
        let (gone, written) = self.changes.applied(subset);
        draft.remove(gone.into_iter())?;
        draft.add(written)?;
        draft.tree()
    }
}

fn ends(
    repository: &Repository,
    revision: Option<&str>,
) -> Result<(Option<String>, Option<String>, bool)> {
    let if_any = |name: &str| -> Result<_> {
        let id = repository.git.ask(["rev-parse", "--verify", "--quiet", name])?;
        Ok(id.map(|id| id.trim().to_owned()))
    };
    let Some(revision) = revision else { return Ok((if_any("HEAD")?, None, false)) };
    let commit = |end: &str| repository.commit(FLAG, if end.is_empty() { "HEAD" } else { end });
    match revision.split_once("..").filter(|_| !revision.starts_with(":/")) {
        Some((_, newer)) if newer.starts_with('.') => {
            Err(HistoryError::ThreeDots(revision.into()).into())
        }
        Some((older, newer)) => Ok((Some(commit(older)?), Some(commit(newer)?), false)),
        None => match repository.commit(FLAG, revision)? {
            id if repository.shallow_commits().contains(&id) => {
                Err(HistoryError::ParentCutOff(revision.into()).into())
            }
            id => Ok((if_any(&format!("{id}^1"))?, Some(id), true)),
        },
    }
}
