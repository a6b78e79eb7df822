//! What a search in the user's own repository checks and tells before it begins.

use std::path::Path;

use firstbad_engine::{JudgeOptions, Testbed};
use firstbad_history::git::{GitError, Repository};
use firstbad_history::{Builds, GitOptions, HistoryError};
use firstbad_verdict::text::some_of;
use firstbad_verdict::{Error, Events, Result};

use crate::anchors;
use crate::messages::FrontError;

const MOST_NAMED: usize = 3;

/// [`adapt`]s a search of commits, and tells what it will not see. True if the work tree differs
/// from `HEAD`.
pub fn adapt_history(options: &mut Testbed, events: &Events) -> Result<bool> {
    let Some(Builds::Git(git)) = &mut options.history.builds else { return Ok(false) };
    let Some(repository) = adapt(git, &mut options.judge)? else { return Ok(false) };
    let copies: Vec<_> = git.copies.iter().filter_map(|copy| repository.place_of(copy)).collect();
    let mut changed = repository.uncommitted_files();
    changed.retain(|file| !copies.iter().any(|copy| Path::new(file).starts_with(copy)));
    if !changed.is_empty() {
        let files = some_of(&changed, MOST_NAMED);
        events.note(format!("Your uncommitted changes to {files} are no part of the search."));
    }
    Ok(!changed.is_empty())
}

/// Anchors the test's paths, if the repository is the one around the user.
pub fn adapt(git: &GitOptions, judge: &mut JudgeOptions) -> Result<Option<Repository>> {
    if !git.is_at_hand {
        return Ok(None);
    }
    let repository = Repository::open(&git.repository).map_err(outside_a_repository)?;
    anchors::anchor(judge, &repository);
    Ok(Some(repository))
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
