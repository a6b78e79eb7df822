//! Why a lab is not written.

use std::path::PathBuf;

use firstbad_cli::Flag;
use firstbad_verdict::Refusal;
use firstbad_verdict::text::excerpt;

#[derive(Debug, thiserror::Error)]
pub enum LabError {
    #[error("--dir is empty; name a directory")]
    EmptyDir,
    #[error("{flag} {number} is no build: they are numbered from 0 to {last}; see --builds")]
    NoSuchBuild { flag: Flag, number: usize, last: usize },
    #[error(
        "--healed {healed} is not after the first bad build, {first_bad}; heal a later one, or \
         lower --first-bad"
    )]
    HealedTooEarly { healed: usize, first_bad: usize },
    #[error("build {0} is in both --unknown and --healed; leave it out of one")]
    UnknownAndHealed(usize),
    #[error("--dir {0} is a file; name a directory")]
    DirIsFile(PathBuf),
    #[error("{dir} already holds {}: not a lab just as gen-history wrote it; name another --dir, \
        or replace them with --force", names.join(", "))]
    Taken { dir: PathBuf, names: Vec<&'static str> },
    #[error("interrupted; nothing in {0} changed")]
    Interrupted(PathBuf),
    #[error("--kind git needs git, which is not on PATH; install it")]
    NoGit,
    #[error("{0} is not empty; --kind git needs a new or empty --dir, even with --force")]
    NotEmpty(PathBuf),
    #[error(
        "`git {command}` failed in {dir}; empty that directory before you try again:\n{}",
        excerpt(stderr, 10)
    )]
    GitFailed { command: &'static str, dir: PathBuf, stderr: String },
}

impl Refusal for LabError {
    fn is_about_flags(&self) -> bool {
        use LabError::*;
        matches!(self, EmptyDir | NoSuchBuild { .. } | HealedTooEarly { .. } | UnknownAndHealed(_))
    }
}
