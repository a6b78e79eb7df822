//! Directories, lists and git as one graph of builds; private checkouts.

pub mod flags;
pub mod git;
mod line;
mod order;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use firstbad_cli::{Args, Error, Flag, Result, resolved};
use firstbad_results::{HistoryInfo, HistoryKind};
use firstbad_search::Graph;

use crate::flags::{BAD, GIT, GIT_ONLY, GOOD, HIST, LIST};

pub const MOST_BUILDS: usize = 2_000_000;

pub enum Source {
    Directory(PathBuf),
    /// The list's file, unless it came from stdin.
    List(Option<PathBuf>),
    Git(Box<git::GitHistory>),
}

pub struct History {
    pub graph: Graph,
    pub source: Source,
    names: Vec<String>,
    numbers: OnceLock<HashMap<String, usize>>,
}

/// Which flag names the older end, and which the newer.
#[derive(Clone, Copy)]
pub(crate) struct EndFlags {
    older: Flag,
    newer: Flag,
}

impl EndFlags {
    /// The refusal of a newer end that does not come after the older one.
    fn out_of_order(&self, older: &str, newer: &str) -> Error {
        let (first, second) = (self.older.long, self.newer.long);
        let other_way = if self.older == GOOD {
            "to find the first good build after a bad one, use bisect-run --find-fix"
        } else {
            "with --find-fix, the bad end is the older one"
        };
        Error::Input(format!(
            "the {second} end {newer} does not come after the {first} end {older}; \
             check their order; {other_way}"
        ))
    }
}

impl History {
    /// Reads the history that the flags name. With `find_fix`, the older end is the bad one.
    pub fn from_args(args: &Args, find_fix: bool) -> Result<Self> {
        args.at_most_one(&[HIST, LIST, GIT])?;
        let (older, newer) = if find_fix { (BAD, GOOD) } else { (GOOD, BAD) };
        let ends = EndFlags { older, newer };
        if let Some(repository) = args.path(&GIT) {
            return git::read(args, &repository, ends);
        }
        let (names, source) = match (args.path(&HIST), args.path(&LIST)) {
            (Some(directory), _) => (line::entries(&directory)?, Source::Directory(directory)),
            (_, Some(list)) => {
                let file = Some(list).filter(|list| list.as_os_str() != "-");
                (line::lines(file.as_deref())?, Source::List(file))
            }
            _ => {
                let missing = "name a history with --git REPO, --hist DIR or --list FILE";
                return Err(Error::Usage(missing.to_owned()));
            }
        };
        args.forbid(GIT_ONLY.flags, "needs --git")?;
        let names = line::between_ends(names, args, ends)?;
        Ok(Self::new(Graph::line(names.len()), names, source))
    }

    fn new(graph: Graph, names: Vec<String>, source: Source) -> Self {
        Self { graph, source, names, numbers: OnceLock::new() }
    }

    /// The entry's name, the list's line, or the full commit id.
    pub fn name(&self, build: usize) -> &str {
        &self.names[build]
    }

    /// The name, or a commit id cut to a length that people can read.
    pub fn short_name(&self, build: usize) -> &str {
        if self.git().is_some() { git::short(self.name(build)) } else { self.name(build) }
    }

    /// The build with exactly this name.
    pub fn number(&self, name: &str) -> Option<usize> {
        let numbers = || self.names.iter().cloned().zip(0..).collect();
        self.numbers.get_or_init(numbers).get(name).copied()
    }

    /// The build that the user means by the value of `flag`: in git, any revision.
    pub fn look_up(&self, flag: &Flag, typed: &str) -> Result<usize> {
        let Some(git) = self.git() else { return line::find(&self.names, flag, typed) };
        let id = git.repository.commit(flag, typed)?;
        self.graph.builds().find(|&build| self.names[build] == id).ok_or_else(|| {
            Error::Input(format!("{flag} {typed} is not among the commits between the two ends"))
        })
    }

    pub fn git(&self) -> Option<&git::GitHistory> {
        if let Source::Git(git) = &self.source { Some(git) } else { None }
    }

    /// The user's files that make up the history, which nothing may be written over or into.
    pub fn inputs(&self) -> Vec<PathBuf> {
        match &self.source {
            Source::Directory(directory) => {
                let builds = self.names.iter().map(|name| directory.join(name));
                // Among builds that are files, a new file would become a build.
                let of_files = directory.join(&self.names[0]).is_file();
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

    pub fn info(&self, args: &Args) -> HistoryInfo {
        let (kind, flag) = match self.source {
            Source::Directory(_) => (HistoryKind::Hist, HIST),
            Source::List(_) => (HistoryKind::List, LIST),
            Source::Git(_) => (HistoryKind::Git, GIT),
        };
        HistoryInfo {
            kind,
            source: args.value(&flag).unwrap_or_default().to_string_lossy().into_owned(),
            older: self.names[self.graph.good_ends()].to_vec(),
            newer: self.names[self.graph.bad_end()].clone(),
            merges: self.graph.has_merges(),
            first_parent: self.git().is_some_and(|git| git.first_parent),
        }
    }
}

fn too_many_builds(what: impl std::fmt::Display) -> Error {
    Error::Input(format!("{what} has more than {MOST_BUILDS} builds, the limit; search a part"))
}
