//! Directories, lists and git as one graph of builds; private checkouts; hunks.

mod error;
pub mod git;
mod line;
mod list;
mod options;
mod order;
mod probes;
mod times;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use firstbad_process::resolved;
use firstbad_results::{HistoryInfo, HistoryKind, short_id};
use firstbad_search::Graph;
use firstbad_verdict::{Direction, Events, Result};

use crate::git::GitHistory;
pub use error::HistoryError;
pub use list::List;
pub use options::{Builds, GitOptions, Options};

pub enum Source {
    Directory(PathBuf),
    /// The list's file, unless it came from stdin.
    List(Option<PathBuf>),
    Git(Box<GitHistory>),
}

pub struct History {
    pub graph: Graph,
    pub source: Source,
    pub direction: Direction,

    /// The directory, list or repository, as it was named.
    given: PathBuf,
    /// As they are shown and stored.
    names: Vec<String>,
    /// The real names of those that hold a credential.
    masked: HashMap<usize, String>,
    numbers: OnceLock<HashMap<String, usize>>,
}

impl History {
    pub fn read(options: &Options, events: &Events) -> Result<Self> {
        let builds = options.builds.as_ref().ok_or(HistoryError::NoHistory)?;
        let in_line = |source, names| -> Result<_> {
            let names = line::between_ends(names, options)?;
            let line = if options.looks_back { Graph::open_line } else { Graph::line };
            Ok((source, line(names.len()), names))
        };
        let (given, (source, graph, mut names)) = match builds {
            Builds::Directory(path) => {
                (path, in_line(Source::Directory(path.clone()), line::entries(path, events)?)?)
            }
            Builds::List(path) => {
                let file = Some(&**path).filter(|path| path.as_os_str() != "-");
                (path, in_line(Source::List(file.map(Path::to_owned)), line::lines(file, events)?)?)
            }
            Builds::Git(git) => {
                let (history, graph, names) = GitHistory::read(git, options, events)?;
                (&git.repository, (Source::Git(Box::new(history)), graph, names))
            }
        };
        let is_git = matches!(source, Source::Git(_));
        let masked = if is_git { HashMap::new() } else { line::mask(&mut names, events) };
        let (given, direction) = (given.clone(), options.direction);
        Ok(Self { graph, source, direction, given, names, masked, numbers: OnceLock::new() })
    }

    /// The entry's name, the list's line, or the full commit id.
    pub fn name(&self, build: usize) -> &str {
        &self.names[build]
    }

    /// The same with its credentials, for a probe.
    pub fn real_name(&self, build: usize) -> &str {
        self.masked.get(&build).unwrap_or(&self.names[build])
    }

    pub fn names(&self, builds: impl IntoIterator<Item = usize>) -> Vec<String> {
        builds.into_iter().map(|build| self.names[build].clone()).collect()
    }

    /// The name, or a commit id cut to a length that people can read.
    pub fn short_name(&self, build: usize) -> &str {
        if self.git().is_some() { short_id(self.name(build)) } else { self.name(build) }
    }

    /// The build with exactly this name.
    pub fn number(&self, name: &str) -> Option<usize> {
        let real = self.masked.iter().map(|(build, name)| (name.clone(), *build));
        let numbers = || self.names.iter().cloned().zip(0..).chain(real).collect();
        self.numbers.get_or_init(numbers).get(name).copied()
    }

    /// The build that the user means by the value of `flag`: in git, any revision.
    pub fn build_named(&self, flag: &str, typed: &str) -> Result<usize> {
        let Some(git) = self.git() else {
            return self.number(typed).map_or_else(|| line::find(&self.names, flag, typed), Ok);
        };
        let id = git.repository.commit(flag, typed)?;
        let build = self.graph.builds().find(|&build| self.names[build] == id);
        build.ok_or(HistoryError::OutsideRange { flag: flag.into(), typed: typed.into() }.into())
    }

    pub fn git(&self) -> Option<&GitHistory> {
        if let Source::Git(git) = &self.source { Some(git) } else { None }
    }

    /// Whether `build` has parents that a shallow clone lacks.
    pub fn is_cut_off(&self, build: usize) -> bool {
        self.git().is_some_and(|git| git.repository.shallow_commits().contains(&self.names[build]))
    }

    /// The user's files that make up the history, which nothing may be written over or into.
    pub fn inputs(&self) -> Vec<PathBuf> {
        match &self.source {
            Source::Directory(directory) => {
                let builds = self.graph.builds().map(|build| directory.join(self.real_name(build)));
                // Among builds that are files, a new file would become a build.
                let of_files = directory.join(self.real_name(0)).is_file();
                builds.chain(of_files.then(|| directory.clone())).collect()
            }
            Source::List(file) => Vec::from_iter(file.clone()),
            Source::Git(git) => git.inputs(),
        }
    }

    /// Whether a folder made at `path` would count as a build the next time.
    pub fn would_take_for_a_build(&self, path: &Path) -> bool {
        let Source::Directory(directory) = &self.source else { return false };
        let (Ok(path), Ok(directory)) = (resolved(path), resolved(directory)) else { return false };
        let inside =
            path.strip_prefix(directory).map(|inside| inside.as_os_str().as_encoded_bytes());
        inside.is_ok_and(|inside| inside.first().is_some_and(|&first| first != b'.'))
    }

    /// What a result says of it.
    pub fn description(&self) -> HistoryInfo {
        HistoryInfo {
            kind: match self.source {
                Source::Directory(_) => HistoryKind::Hist,
                Source::List(_) => HistoryKind::List,
                Source::Git(_) => HistoryKind::Git,
            },
            source: self.given.display().to_string(),
            older: self.names[self.graph.good_ends()].to_vec(),
            newer: self.names[self.graph.bad_end()].clone(),
            newer_as_typed: self.git().map(|git| git.newer_as_typed.clone()),
            merges: self.graph.has_merges(),
            first_parent: self.git().is_some_and(|git| git.first_parent),
            submodule: self
                .git()
                .and_then(|git| git.superproject.as_ref())
                .map(|it| it.place.display().to_string()),
        }
    }
}
