//! Which builds to search.

use std::path::PathBuf;

use firstbad_verdict::Direction;

pub const MOST_BUILDS: usize = 2_000_000;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub builds: Option<Builds>,
    /// Needed in git, unless it looks back. Elsewhere the last one counts, and the default is the
    /// first build.
    pub older: Vec<String>,
    /// By default the last build, or `HEAD`.
    pub newer: Option<String>,
    pub direction: Direction,
    /// Take no build to be in the old state. `older` is then only as far back as the history goes.
    pub looks_back: bool,
}

#[derive(Clone, Debug)]
pub enum Builds {
    Directory(PathBuf),
    /// A file with a build on each line; `-` is stdin.
    List(PathBuf),
    Git(GitOptions),
}

#[derive(Clone, Debug, Default)]
pub struct GitOptions {
    pub repository: PathBuf,
    pub first_parent: bool,
    /// The commits that touch these are suspected first.
    pub paths: Vec<PathBuf>,
    /// The caller's files to lay into every checkout.
    pub copies: Vec<PathBuf>,
    /// The commits, ranges and patches to lay over every probe that lacks them.
    pub with: Vec<PathBuf>,
    /// Whether every probe gets the uncommitted tests. By default it does, unless code is uncommitted too.
    pub takes_tests: Option<bool>,
    pub files: Files,
    /// Whether `repository` is where the user works. A checkout then starts as a copy of the work
    /// tree, and probes run in the same folder of it.
    pub is_at_hand: bool,
    /// Of that work tree, a checkout is to have only what is installed and what the command names.
    pub from_scratch: bool,
    /// The submodule whose commits are the builds. The rest of a checkout then stays as it is.
    pub submodule: Option<PathBuf>,
    /// The place of the lock file that each probe installs, instead of using the user's packages.
    pub own_lock: Option<PathBuf>,
}

/// What a probe finds in its private repository.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Files {
    /// The commit's files and no others.
    #[default]
    Clean,
    /// Those, and what earlier probes built.
    Incremental,
    /// Those, and what a copy of the work tree had. It is no option, but follows from `is_at_hand`.
    Copied,
    None,
}

impl Options {
    /// What messages call the older end, and the newer.
    pub(crate) fn end_flags(&self) -> [&'static str; 2] {
        self.direction.order(["--good", "--bad"])
    }
}
