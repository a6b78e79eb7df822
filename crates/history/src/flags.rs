//! The flags that name a history.

use std::path::PathBuf;

use firstbad_cli::{Args, Flag, Group, Result};
use firstbad_verdict::Direction;

use crate::options::{Builds, Files, GitOptions, Options};

pub const GIT: Flag = Flag::path("git", "REPO", "Search the commits of good..bad");
pub const HIST: Flag =
    Flag::path("hist", "DIR", "Search the subdirectories of DIR or, if it has none, its files");
pub const LIST: Flag = Flag::path("list", "FILE", "Search the lines of FILE, in order; - is stdin");
pub const GOOD: Flag = Flag::text(
    "good",
    "NAME",
    "The good end [default: the first build]; for git it may be repeated",
);
pub const BAD: Flag = Flag::text("bad", "NAME", "The bad end [default: the last build, or HEAD]");

pub const HISTORY: Group = Group { title: "History", flags: &[GIT, HIST, LIST, GOOD, BAD] };

pub const FIRST_PARENT: Flag = Flag::switch("first-parent", "Search the main line only");
pub const PATH: Flag =
    Flag::path("path", "PATH", "Suspect the commits that touch PATH first; may be repeated");
pub const COPY: Flag =
    Flag::path("copy", "PATH", "Lay this file or folder into every checkout; may be repeated");
pub const INCREMENTAL: Flag =
    Flag::switch("incremental", "Keep untracked build output between probes");
pub const NO_CHECKOUT: Flag =
    Flag::switch("no-checkout", "Check out no files; BISECT_HEAD names the commit");

pub const GIT_ONLY: Group =
    Group { title: "Git", flags: &[FIRST_PARENT, PATH, COPY, INCREMENTAL, NO_CHECKOUT] };

pub fn options(args: &Args, direction: Direction) -> Result<Options> {
    args.at_most_one(&[HIST, LIST, GIT])?;
    let in_line = args.path(&HIST).map(Builds::Directory).or(args.path(&LIST).map(Builds::List));
    let builds = git(args)?.map(Builds::Git).or(in_line);
    let [older, newer] = direction.order([GOOD, BAD]);
    let older = args.all(&older).map(|typed| typed.to_string_lossy().into_owned()).collect();
    Ok(Options { builds, older, newer: args.text(&newer)?, direction, looks_back: false })
}

/// `--git`, and the flags that need it.
pub fn git(args: &Args) -> Result<Option<GitOptions>> {
    let Some(repository) = args.path(&GIT) else {
        return args.forbid(GIT_ONLY.flags, "needs --git").map(|()| None);
    };
    args.at_most_one(&[NO_CHECKOUT, INCREMENTAL])?;
    let files = match (args.has(&NO_CHECKOUT), args.has(&INCREMENTAL)) {
        (true, _) => Files::None,
        (_, true) => Files::Incremental,
        _ => Files::Clean,
    };
    let [paths, copies] = [PATH, COPY].map(|flag| args.all(&flag).map(PathBuf::from).collect());
    let (first_parent, keeps_subdirectory) = (args.has(&FIRST_PARENT), false);
    Ok(Some(GitOptions { repository, first_parent, paths, copies, files, keeps_subdirectory }))
}
