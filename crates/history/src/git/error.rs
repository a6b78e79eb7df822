//! How a call of git can fail, and whose fault that may be.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use firstbad_process::{Chores, Done, Status};
use firstbad_search::failure::OUT_OF_SPACE;
use firstbad_verdict::Error;
use firstbad_verdict::text::excerpt;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    /// Git ran, and failed. That may be the fault of one commit.
    #[error("{0}")]
    Refused(String),
    /// It made no progress within the time limit, and was ended.
    #[error("{0}")]
    Hung(String),
    /// It could not be run or was killed, a file could not be written, or a signal came.
    #[error(transparent)]
    Other(#[from] Error),
}

pub(super) type GitResult<T> = Result<T, GitError>;

impl GitError {
    /// For the call `name` in `directory`. Only a private checkout has `chores`.
    pub(super) fn of(name: &str, done: &Done, directory: &Path, chores: Option<&Chores>) -> Self {
        let Done { ending, stderr, .. } = done;
        let place = match chores {
            Some(_) => "the private checkout".to_owned(),
            None => directory.display().to_string(),
        };
        let told = |what: String| match stderr.trim() {
            "" => what,
            _ => format!("{what}:\n{}", excerpt(stderr, 12)),
        };
        let broken_off = |what| Error::Input(told(what)).into();
        // Git exits 128 when it dies, 129 for its usage, and 255 for some errors.
        let is_own_exit = matches!(ending, Status::Exited(0..=125 | 128 | 129 | 255));
        match ending {
            Status::TimedOut if chores.is_some_and(Chores::are_called_off) => {
                Error::Cancelled.into()
            }
            Status::TimedOut => Self::Hung(told(format!(
                "{name} made no progress in {place} within --timeout; look for a filter or a \
                 remote that hangs, or raise the limit"
            ))),
            _ if !is_own_exit => {
                broken_off(format!("{name} {ending} in {place}, which is no commit's fault"))
            }
            _ if lost_a_helper(stderr) => broken_off(format!("{name} was broken off in {place}")),
            _ if chores.is_some() && is_out_of_space(directory, stderr) => broken_off(format!(
                "{name} ran out of disk space in {place}; free some, or use --work-dir"
            )),
            _ => Self::Refused(told(format!("{name} failed in {place}"))),
        }
    }

    /// Adds to the message of a refusal.
    pub(super) fn explained(self, explain: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Refused(why) => Self::Refused(explain(why)),
            Self::Hung(why) => Self::Hung(explain(why)),
            other => other,
        }
    }
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        match error {
            GitError::Refused(why) | GitError::Hung(why) => Self::Input(why),
            GitError::Other(error) => error,
        }
    }
}

/// Whether a filter or a transport was killed. Git gives a filter's signal as 128 and its number.
fn lost_a_helper(stderr: &str) -> bool {
    let killers =
        ["died of signal 9", "died of signal 15", "failed 130", "failed 137", "failed 143"];
    stderr.lines().any(|line| killers.iter().any(|killer| line.ends_with(killer)))
}

/// Git does not always say why it cannot write a file, so we try one.
fn is_out_of_space(checkout: &Path, stderr: &str) -> bool {
    let trial = checkout.join(".git/firstbad-space");
    let written = File::create(&trial)
        .and_then(|mut file| file.write_all(&vec![1; 1 << 20]).and_then(|()| file.sync_all()));
    let _ = fs::remove_file(trial);
    let why = written.err().map(|error| error.to_string()).unwrap_or_default();
    OUT_OF_SPACE.iter().any(|words| stderr.contains(words) || why.contains(words))
}
