//! What a search in the user's own repository checks before it begins.

use firstbad_engine::{JudgeOptions, Testbed};
use firstbad_history::git::{GitError, Repository};
use firstbad_history::{Builds, GitOptions, HistoryError};
use firstbad_verdict::{Error, Result};

use crate::anchors;
use crate::messages::FrontError;

/// [`adapt`]s a search of commits.
pub fn adapt_history(options: &mut Testbed) -> Result<()> {
    let Some(Builds::Git(git)) = &options.history.builds else { return Ok(()) };
    adapt(git, &mut options.judge)
}

/// Anchors the test's paths, if the repository is the one around the user.
pub fn adapt(git: &GitOptions, judge: &mut JudgeOptions) -> Result<()> {
    if git.is_at_hand {
        anchors::anchor(judge, &Repository::open(&git.repository).map_err(outside_a_repository)?);
    }
    Ok(())
}

/// Git's own words stay, since it may have refused a repository that is there.
fn outside_a_repository(error: GitError) -> Error {
    match error {
        GitError::Refused(HistoryError::NoRepository { why, .. }) => {
            FrontError::NoRepository(why.to_string()).into()
        }
        error => error.into(),
    }
}
