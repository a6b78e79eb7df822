//! Why a history cannot be searched, and what casts doubt on a search of it.

use std::path::PathBuf;

use firstbad_process::Status;
use firstbad_results::short_id;
use firstbad_verdict::text::{count, excerpt, inline};
use firstbad_verdict::{Direction, Refusal, Warning};

use crate::options::MOST_BUILDS;
use crate::order::Guess;
use crate::times::Unsettled;

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("name a history with --git REPO, --hist DIR or --list FILE")]
    NoHistory,
    #[error("--git needs {flag} REV, an older commit that is {}", direction.states()[0])]
    NoOlderEnd { flag: &'static str, direction: Direction },
    #[error("write `{}` with two dots, as A..B", inline(.0))]
    ThreeDots(String),
    #[error("the {} end {newer} does not come after the {} end {older}; check their order; {}",
        direction.states()[1], direction.states()[0], other_way(*direction))]
    OutOfOrder { direction: Direction, older: String, newer: String },
    #[error("{0} has more than {MOST_BUILDS} builds, the limit; search a part")]
    TooManyBuilds(PathBuf),
    #[error("{} holds {}, and a history needs at least two; each build is a subdirectory or, if \
        there is none, a file", .0.display(), count(*.1, "build"))]
    TooFewEntries(PathBuf, usize),
    #[error("{} holds {}, and a history needs at least two; put each build on a line of its own",
        .0.display(), count(*.1, "build"))]
    TooFewLines(PathBuf, usize),
    #[error(
        "the order of the builds in {0} is not known: {1}, and {2}.\nSearch a list file of \
        them, oldest first."
    )]
    NoOrder(PathBuf, Guess, Box<Unsettled>),
    #[error("the name {0} is not UTF-8; rename it")]
    NameNotUtf8(PathBuf),
    #[error("the list {0} {1}")]
    List(PathBuf, Box<dyn std::error::Error + Send + Sync>),
    #[error(
        "{flag} {} is not a build of this history, which runs from {} to {}; give its name \
        alone",
        inline(typed),
        inline(first),
        inline(last)
    )]
    NoSuchBuild { flag: String, typed: String, first: String, last: String },
    #[error("{flag} {typed} is not among the commits between the two ends")]
    OutsideRange { flag: String, typed: String },
    #[error("{flag} {} names no commit in {place}; {}", inline(typed), how_to_fetch(*is_shallow))]
    NoSuchCommit { flag: String, typed: String, place: PathBuf, is_shallow: bool },
    #[error("the range has more than {MOST_BUILDS} builds, the limit; search a part")]
    TooManyCommits,
    #[error("the two ends share no history; name an ancestor of the newer one")]
    UnrelatedEnds,
    #[error("this shallow clone cuts the range off at {}; run `git fetch --unshallow` first",
        short_id(.0))]
    RangeCutOff(String),
    #[error("this shallow clone lacks the parent of {}; try `git fetch --deepen 1`", inline(.0))]
    ParentCutOff(String),
    #[error("the repository lacks the object {0}")]
    MissingObject(String),
    #[error("--with {0} is no patch that git can read; make one with `git diff`")]
    NoPatch(PathBuf),
    #[error("this repository has no work tree, and so no uncommitted changes; name a commit")]
    NoWorkTree,
    #[error("{0} is no submodule that is checked out here; see `git submodule update --init`")]
    NoSubmodule(PathBuf),
    #[error("--copy {0} would replace the whole checkout; name the test's own files")]
    CopyOfEverything(PathBuf),
    #[error("cannot copy {0}: it is no file or folder")]
    CopyOfSpecialFile(PathBuf),
    #[error("cannot find `git`; install it, or add it to PATH")]
    NoGit,
    #[error("`git {}` failed in {}{}", .0.command, .0.place, .0.said())]
    GitFailed(GitCall),
    #[error("`git {}` made no progress in {} within --timeout; look for a filter or a remote that \
        hangs, or raise the limit{}", .0.command, .0.place, .0.said())]
    GitHung(GitCall),
    #[error("`git {}` {} in {}, which is no commit's fault{}", .0.command, .1, .0.place, .0.said())]
    GitKilled(GitCall, Status),
    #[error("`git {}` was broken off in {}{}", .0.command, .0.place, .0.said())]
    GitLostHelper(GitCall),
    #[error("`git {}` ran out of disk space in {}; free some, or use --work-dir{}",
        .0.command, .0.place, .0.said())]
    GitOutOfSpace(GitCall),
    #[error("{path} is not a git repository that can be read; name one with --git{}, or use --hist \
        for a directory of builds\n{why}",
        if *has_git_dir { " (GIT_DIR is not used)" } else { "" })]
    NoRepository { path: PathBuf, has_git_dir: bool, why: Box<Self> },
    #[error("cannot check out the submodule {}; if the test needs none of it, set \
        submodule.{}.update to none in the repository\n{why}",
        inline(&path.to_string_lossy()), inline(name))]
    Submodule { path: PathBuf, name: String, why: Box<Self> },
    #[error("it has no URL")]
    SubmoduleWithoutUrl,
    #[error("{0}\nIf the test needs no LFS file, set GIT_LFS_SKIP_SMUDGE=1.")]
    Lfs(Box<Self>),
    #[error("{0}\nThis is a partial clone: its remote must be in reach, to supply the files.")]
    PartialClone(Box<Self>),
    #[error(
        "--path needs trees that this partial clone lacks; leave it out, or use a full clone\n{0}"
    )]
    PathInPartialClone(Box<Self>),
}

impl Refusal for HistoryError {
    fn is_about_flags(&self) -> bool {
        matches!(self, Self::NoHistory | Self::NoOlderEnd { .. } | Self::ThreeDots(_))
    }
}

impl HistoryError {
    /// Whether git, in its own words, blames LFS.
    pub(crate) fn blames_lfs(&self) -> bool {
        match self {
            Self::GitFailed(call) | Self::GitHung(call) => {
                call.stderr.contains("filter lfs failed")
            }
            Self::Submodule { why, .. } => why.blames_lfs(),
            _ => false,
        }
    }
}

fn other_way(direction: Direction) -> &'static str {
    match direction {
        Direction::Break => "to find the first good build after a bad one, search with --find-fix",
        Direction::Fix => "with --find-fix, the bad end is the older one",
    }
}

fn how_to_fetch(is_shallow: bool) -> &'static str {
    match is_shallow {
        true => "this is a shallow clone, so try `git fetch --unshallow --tags`",
        false => "check it with `git log`, or bring it in with `git fetch --tags`",
    }
}

/// A call of git that went wrong.
#[derive(Debug)]
pub struct GitCall {
    pub(crate) command: String,
    pub(crate) place: String,
    pub(crate) stderr: String,
}

impl GitCall {
    fn said(&self) -> String {
        match self.stderr.trim() {
            "" => String::new(),
            _ => format!(":\n{}", excerpt(&self.stderr, 12)),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum HistoryWarning {
    #[error("the builds in {0} go by their times, oldest first, and not by their names: {1}")]
    OrderedByTime(PathBuf, Guess),
    #[error(
        "the list {0} has its versions newest first, but the first line counts as the oldest \
         build; turn it round, as `tac` does"
    )]
    NewestFirst(PathBuf),
    #[error("no commit between the ends touches --path, so all of them are searched")]
    PathUntouched,
    #[error("git passes over this error, as it does in your own checkouts:\n{}", excerpt(.0, 4))]
    GitWentOn(String),
    #[error("the submodule {} stays empty: you have not initialised it, and it is out of reach",
        inline(&.0.to_string_lossy()))]
    EmptySubmodule(PathBuf),
    #[error(
        "LFS is off in this repository, so its files are only pointers; if the test needs them, \
         run `git lfs install` and unset GIT_LFS_SKIP_SMUDGE"
    )]
    LfsPointers,
    #[error("{} is a repository of its own, so the changes in its files are no part of the search",
        inline(&.0.to_string_lossy()))]
    InnerRepository(PathBuf),
    #[error("some files are unmerged, and any conflict markers in them count as changes")]
    Unmerged,
}

impl Warning for HistoryWarning {}
