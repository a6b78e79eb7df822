//! Which lock file is meant, and its two sides.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use firstbad_history::git::Repository;
use firstbad_packages::{
    Change, Ecosystem, Lock, PackageError, Project, Site, is_requirements, locks_near,
};
use firstbad_results::{SetKind, SetSource, short_id};
use firstbad_verdict::Result;
use firstbad_verdict::text::some_of;
use jiff::{SignedDuration, Timestamp};

use crate::messages::DepsError;
use crate::{Options, Source};

const MOST_NAMED: usize = 5;
/// No registry is so old.
const BEFORE_ALL_RELEASES: SignedDuration = SignedDuration::from_hours(20 * 365 * 24);

pub struct Sides {
    pub project: Project,
    pub users_lock: PathBuf,
    /// The ids of the commits. The work tree has none.
    older: Option<String>,
    pub newer: Option<String>,
    source: Source,
}

impl Sides {
    pub fn find(repository: &Repository, options: &Options) -> Result<Self> {
        let top = repository.work_tree().ok_or(DepsError::NoProject)?;
        let place = |it: &PathBuf| repository.place_of(it).ok_or(DepsError::Outside(it.clone()));
        let (named, here) =
            (options.lock.as_ref().map(place).transpose()?, repository.subdirectory());
        let (place, older, newer) = match &options.source {
            Source::Times { .. } => {
                let near = || {
                    here.ancestors().find_map(|it| Some(it.join(Project::lock_for(&top.join(it))?)))
                };
                (named.or_else(near).ok_or(DepsError::NoProject)?, None, None)
            }
            Source::Commits { older, newer } => {
                let commit = |it: &Option<String>| {
                    it.as_ref().map(|it| repository.commit("the revision", it)).transpose()
                };
                let (older, newer) = (commit(older)?, commit(newer)?);
                let locks = match named {
                    Some(place) => vec![place],
                    None => locks_near(repository.files_at(newer.as_deref())?, &here),
                };
                let (place, older) = changed(repository, locks, older, newer.as_deref())?;
                (place, Some(older), newer)
            }
        };
        let (project, users_lock) = (Project::of_lock(top, &place)?, top.join(place));
        Ok(Self { project, users_lock, older, newer, source: options.source.clone() })
    }

    pub fn commits(&self) -> [Option<&str>; 2] {
        [self.older.as_deref(), self.newer.as_deref()]
    }

    pub fn describe(&self, repository: &Repository, scratch: &Path) -> SetSource {
        let (kind, lock) = (SetKind::Upgrades, Some(self.project.place.display().to_string()));
        let [older, newer] = match self.source {
            Source::Times { since, until } => {
                [since, until.unwrap_or_else(Timestamp::now)].map(|it| Some(format!("{it:.0}")))
            }
            Source::Commits { .. } => [self.older.clone(), self.newer.clone()],
        };
        let commit = self.newer.as_ref().and_then(|id| repository.details(id, scratch).ok());
        let mut commit = commit.filter(|it| it.parents.first() == self.older.as_ref());
        commit.iter_mut().for_each(|it| it.diff = None);
        SetSource { kind, lock, older, newer, commit, ..SetSource::default() }
    }

    /// The old lock, or the new.
    pub fn lock(&self, is_new: bool, repository: &Repository, site: &Site) -> Result<Lock> {
        let (project, commit) = (&self.project, self.commits()[usize::from(is_new)]);
        if let Source::Times { since, until } = self.source {
            return project.manager.lock_at(site, if is_new { until } else { Some(since) });
        }
        let when = commit.map_or("in the work tree".into(), |it| format!("at {}", short_id(it)));
        let lock = project.read(&|file| repository.file_at(commit, file));
        project
            .manager
            .complete(site, lock.ok_or(DepsError::Missing { file: project.place.clone(), when })??)
    }

    /// Why there is nothing to search, where both sides are like `new`.
    pub fn no_difference(&self, site: &Site, new: &Lock) -> firstbad_verdict::Error {
        let (Source::Times { since, .. }, manager) = (&self.source, self.project.manager) else {
            return DepsError::SameVersions(self.project.place.display().to_string()).into();
        };
        let then = manager.lock_at(site, Some(Timestamp::UNIX_EPOCH + BEFORE_ALL_RELEASES));
        match then.is_ok_and(|it| !it.releases().is_empty() && Change::all([&it, new]).is_empty()) {
            true => PackageError::IgnoresDates(self.project.program()).into(),
            false => DepsError::NothingReleased(*since).into(),
        }
    }
}

/// The one of `locks` that has changed, and the commit since which.
fn changed(
    repository: &Repository,
    locks: Vec<PathBuf>,
    older: Option<String>,
    newer: Option<&str>,
) -> Result<(PathBuf, String)> {
    // Each with the files that it includes.
    let parts = |place: &PathBuf| {
        let (read, project) =
            (RefCell::new(vec![place.clone()]), Project::of_lock("".as_ref(), place));
        let reader = |file: &Path| {
            repository.file_at(newer, file).inspect(|_| read.borrow_mut().push(file.into()))
        };
        project
            .into_iter()
            .filter(|it| it.program() == "pip")
            .for_each(|it| drop(it.read(&reader)));
        read.into_inner()
    };
    let parts = BTreeMap::from_iter(locks.iter().map(|it| (it, parts(it))));
    let differ = |older: &str| {
        let differs = |place: &PathBuf| {
            let [old, new] =
                [Some(older), newer].map(|it| repository.file_at(it, place).unwrap_or_default());
            !old.lines().eq(new.lines())
        };
        Vec::from_iter(locks.iter().filter(|it| parts[it].iter().any(differs)).cloned())
    };
    let head = repository.head().filter(|_| !locks.is_empty()).ok_or(DepsError::NoLock)?;
    let older = match older {
        Some(older) => older,
        None if !differ(&head).is_empty() => head,
        None => {
            let parent = repository
                .changes_of(&["-1", "HEAD"], &Vec::from_iter(parts.values().flatten()))
                .pop()
                .and_then(|it| repository.commit("", &format!("{it}^")).ok());
            parent.unwrap_or(head)
        }
    };
    let names = |places: &[PathBuf]| {
        some_of(&Vec::from_iter(places.iter().map(|it| it.display().to_string())), MOST_NAMED)
    };
    let mut changed = differ(&older);
    // Requirements beside a lock are mostly made from that.
    let is_pythons = |it: &PathBuf| {
        Project::of_lock("".as_ref(), it).is_ok_and(|it| it.ecosystem == Ecosystem::Python)
    };
    if changed.iter().any(|it| is_pythons(it) && !is_requirements(it)) {
        changed.retain(|it| !is_requirements(it));
    }
    // The test needs all that the outermost file has, and mostly that for development.
    let is_inside = |inner: &PathBuf, outer: &PathBuf| {
        inner != outer && parts[outer].iter().any(|it| it.file_name() == inner.file_name())
    };
    changed = Vec::from_iter(
        changed.iter().filter(|it| !changed.iter().any(|outer| is_inside(it, outer))).cloned(),
    );
    let is_for = |word: &str, it: &PathBuf| {
        is_requirements(it) && it.file_name().is_some_and(|it| it.to_string_lossy().contains(word))
    };
    if let Some(word) =
        ["test", "dev"].into_iter().find(|word| changed.iter().any(|it| is_for(word, it)))
    {
        changed.retain(|it| !is_requirements(it) || is_for(word, it));
    }
    match &changed[..] {
        [] => Err(DepsError::SameVersions(names(&locks)).into()),
        [place] => Ok((place.clone(), older)),
        several => Err(DepsError::SeveralLocks(names(several)).into()),
    }
}
