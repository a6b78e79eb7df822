//! The commits between two ends, and how they are to be checked out.

use std::path::{Path, PathBuf};

use firstbad_search::Graph;
use firstbad_verdict::{Events, Result};

use super::listing::LINK_MODE;
use super::objects::{Entry, Objects};
use super::patches::{Given, Workshop};
use super::{Files, Repository, range};
use crate::error::{HistoryError, HistoryWarning};
use crate::{GitOptions, Options};

pub struct GitHistory {
    pub repository: Repository,
    pub files: Files,
    pub is_at_hand: bool,
    pub from_scratch: bool,
    pub first_parent: bool,
    /// What `--copy` names.
    pub copies: Vec<PathBuf>,
    /// For each build, whether it touches a `--path`.
    pub suspects: Option<Vec<bool>>,
    /// The folder of a checkout in which probes run; empty for the top.
    pub subdirectory: PathBuf,
    /// What `--with` names, and the uncommitted tests.
    pub with: Vec<Given>,
    /// The user's changes to tracked files that no probe gets, and whether tests are among them.
    pub ignored_changes: Vec<PathBuf>,
    pub has_ignored_tests: bool,
    pub takes_tests: Option<bool>,
    pub newer_as_typed: String,
    pub own_lock: Option<PathBuf>,
    /// What is checked out, where the commits are a submodule's.
    pub superproject: Option<Box<Superproject>>,
    pub(super) workshop: Option<Workshop>,
}

/// A commit of the repository around a submodule, into which that one's commits are put.
pub struct Superproject {
    pub git: GitHistory,
    pub commit: String,
    pub place: PathBuf,
    pub(super) objects: Option<Objects>,
}

impl Superproject {
    /// The id of a commit that has the submodule at `id`.
    pub fn with(&self, id: &str) -> Result<String> {
        let Some(objects) = &self.objects else { return Ok(self.commit.clone()) };
        let link = Entry { path: self.place.clone(), mode: LINK_MODE.into(), id: id.into() };
        objects.commit(&objects.tree_with(&self.commit, &[link])?, Some(&self.commit))
    }
}

impl GitHistory {
    /// With the graph, and each build's id.
    pub(crate) fn read(
        git: &GitOptions,
        options: &Options,
        events: &Events,
    ) -> Result<(Self, Graph, Vec<String>)> {
        let GitOptions { first_parent, ref paths, .. } = *git;
        let Options { direction, looks_back, .. } = *options;
        let [older_flag, _] = options.end_flags();
        let [older_end, newer_end] = direction.states().map(|it| format!("the {it} end"));
        if options.older.is_empty() && !looks_back {
            return Err(HistoryError::NoOlderEnd { flag: older_flag, direction }.into());
        }
        let inner = git
            .submodule
            .clone()
            .map(|repository| GitOptions { repository, ..GitOptions::default() });
        let opened = Self::open(inner.as_ref().unwrap_or(git))?;
        let repository = &opened.repository;
        let typed = options.newer.as_deref().unwrap_or("HEAD");
        let newer = repository.commit(&newer_end, typed)?;
        let mut ends = range::Ends { older: Vec::new(), newer, first_parent, looks_back };
        for typed in &options.older {
            let id = repository.commit(&older_end, typed)?;
            if looks_back {
                let parents = repository.git.read(["rev-parse", &format!("{id}^@")])?;
                ends.older.extend(parents.lines().map(str::to_owned));
            } else if !ends.older.contains(&id) {
                ends.older.push(id);
            }
        }
        let Some((graph, names)) = range::read(repository, &ends)? else {
            let (older, newer) = (options.older.join(", "), typed.to_owned());
            return Err(HistoryError::OutOfOrder { direction, older, newer }.into());
        };

        let suspects =
            (!paths.is_empty()).then(|| range::touching(repository, &ends, paths, &names));
        let suspects = suspects.transpose()?;
        if suspects.as_ref().is_some_and(|suspects| !suspects.contains(&true)) {
            events.warn(HistoryWarning::PathUntouched);
        }
        let around = |path: &PathBuf| Self::around(git, path, &ends.newer);
        let superproject = git.submodule.as_ref().map(around).transpose()?.map(Box::new);
        let newer_as_typed = typed.into();
        Ok((Self { first_parent, suspects, newer_as_typed, superproject, ..opened }, graph, names))
    }

    /// At the commit that moved the submodule at `path` to `newer`, unless `HEAD` has it there.
    fn around(git: &GitOptions, path: &Path, newer: &str) -> Result<Superproject> {
        let git = Self::open(git)?;
        let (repository, missing) = (&git.repository, || HistoryError::NoSubmodule(path.into()));
        let place = path.canonicalize().ok().and_then(|it| repository.place_of(&it));
        let place = place.filter(|_| path.join(".git").exists()).ok_or_else(missing)?;
        let head = repository.head().filter(|it| repository.link_at(it, &place).is_some());
        let head = head.ok_or_else(missing)?;
        let mut commits =
            [head.clone()].into_iter().chain(repository.changes_of(&["HEAD"], &[&place]));
        let commit = commits.find(|it| repository.link_at(it, &place).as_deref() == Some(newer));
        Ok(Superproject { commit: commit.unwrap_or(head), git, place, objects: None })
    }

    /// The repository that probes get a checkout of.
    pub fn checked_out(&self) -> &Self {
        self.superproject.as_ref().map_or(self, |it| &it.git)
    }

    /// Only the repository and how it is checked out, for versions that are no range of commits.
    pub fn open(git: &GitOptions) -> Result<Self> {
        let (repository, copies) = (Repository::open(&git.repository)?, git.copies.clone());
        let subdirectory = if git.is_at_hand { repository.subdirectory() } else { PathBuf::new() };
        let with = git.with.iter().map(|it| Given::read(&repository, it)).collect::<Result<_>>()?;
        let (files, (first_parent, suspects, newer_as_typed, workshop)) =
            (git.files, Default::default());
        Ok(Self {
            repository,
            files,
            is_at_hand: git.is_at_hand,
            from_scratch: git.from_scratch,
            first_parent,
            copies,
            suspects,
            subdirectory,
            with,
            ignored_changes: Vec::new(),
            has_ignored_tests: false,
            takes_tests: git.takes_tests,
            newer_as_typed,
            workshop,
            own_lock: git.own_lock.clone(),
            superproject: None,
        })
    }

    /// The top of the work tree that checkouts are to be copies of.
    pub fn tree_to_copy(&self) -> Option<&Path> {
        let top = self.repository.work_tree().filter(|top| top.parent().is_some());
        top.filter(|_| self.is_at_hand && self.files != Files::None)
    }

    /// The user's files that nothing may be written over or into.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let patches = self.with.iter().filter(|given| matches!(given, Given::Patch(..)));
        let patches = Vec::from_iter(patches.map(|patch| patch.name().into()));
        let around = self.superproject.as_ref().map(|it| it.git.inputs()).unwrap_or_default();
        [&self.repository.git_dirs[..], &self.copies, &patches, &around].concat()
    }
}
