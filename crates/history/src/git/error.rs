//! How a call of git can fail, and whose fault that may be.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use firstbad_process::{Chores, Done, Status};
use firstbad_search::failure::OUT_OF_SPACE;
use firstbad_verdict::Error;

use crate::error::{GitCall, HistoryError};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    /// Git ran, and failed. That may be the fault of one commit.
    #[error("{0}")]
    Refused(HistoryError),
    /// It made no progress within the time limit, and was ended.
    #[error("{0}")]
    Hung(HistoryError),
    /// It could not be run or was killed, a file could not be written, or a signal came.
    #[error(transparent)]
    Other(#[from] Error),
}

pub(super) type GitResult<T> = Result<T, GitError>;

impl GitError {
    /// For a call in `directory`. Only a private checkout has `chores`.
    pub(super) fn of(
        command: String,
        done: &Done,
        directory: &Path,
        chores: Option<&Chores>,
    ) -> Self {
        let Done { ending, stderr, .. } = done;
        let place =
            chores.map_or(directory.display().to_string(), |_| "the private checkout".into());
        let call = GitCall { command, place, stderr: stderr.clone() };
        // Git exits 128 when it dies, 129 for its usage, and 255 for some errors.
        let is_own_exit = matches!(ending, Status::Exited(0..=125 | 128 | 129 | 255));
        Self::Other(match ending {
            Status::TimedOut if chores.is_some_and(Chores::are_called_off) => Error::Cancelled,
            Status::TimedOut => return Self::Hung(HistoryError::GitHung(call)),
            _ if !is_own_exit => HistoryError::GitKilled(call, ending.clone()).into(),
            _ if lost_a_helper(stderr) => HistoryError::GitLostHelper(call).into(),
            _ if chores.is_some() && is_out_of_space(directory, stderr) => {
                HistoryError::GitOutOfSpace(call).into()
            }
            _ => return Self::Refused(HistoryError::GitFailed(call)),
        })
    }

    /// Adds to the message of a refusal.
    pub(super) fn explained(self, explain: impl FnOnce(Box<HistoryError>) -> HistoryError) -> Self {
        match self {
            Self::Refused(why) => Self::Refused(explain(why.into())),
            Self::Hung(why) => Self::Hung(explain(why.into())),
            other => other,
        }
    }
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        match error {
            GitError::Refused(why) | GitError::Hung(why) => why.into(),
            GitError::Other(error) => error,
        }
    }
}

/// For a question that git may refuse: that is then no answer, and no error.
pub(super) fn unless_refused<T: Default>(answer: GitResult<T>) -> GitResult<T> {
    if let Err(GitError::Refused(_)) = answer { Ok(T::default()) } else { answer }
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
