//! Makes a test that passes or fails in the user's work tree do the same in a private checkout.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use firstbad_engine::toolchains::commands::{Commands, command_of};
use firstbad_engine::toolchains::node;
use firstbad_engine::toolchains::shell::{files_among, scripts_among, shell_script_in};
use firstbad_engine::{JudgeOptions, Testbed};
use firstbad_history::git::{GitError, Repository};
use firstbad_history::{Builds, GitOptions, HistoryError};
use firstbad_verdict::text::{inline, some_of};
use firstbad_verdict::{Error, Events, Result};

use crate::messages::FrontError;
use crate::{anchors, search_paths};

const MOST_NAMED: usize = 3;

/// [`adapt`]s a search of commits, and tells what it will not see. True if the work tree differs
/// from `HEAD`.
pub fn adapt_history(options: &mut Testbed, events: &Events) -> Result<bool> {
    let Some(Builds::Git(git)) = &mut options.history.builds else { return Ok(false) };
    let Some(repository) = adapt(git, &mut options.judge, events)? else { return Ok(false) };
    let copies: Vec<_> = git.copies.iter().filter_map(|copy| repository.place_of(copy)).collect();
    let mut changed = repository.uncommitted_files();
    changed.retain(|file| !copies.iter().any(|copy| Path::new(file).starts_with(copy)));
    if !changed.is_empty() {
        let files = some_of(&changed, MOST_NAMED);
        events.note(format!("Your uncommitted changes to {files} are no part of the search."));
    }
    Ok(!changed.is_empty())
}

/// Copies the files that the test names and no commit has, if the repository is the one around the
/// user.
pub fn adapt(
    git: &mut GitOptions,
    judge: &mut JudgeOptions,
    events: &Events,
) -> Result<Option<Repository>> {
    if !git.keeps_subdirectory {
        return Ok(None);
    }
    let repository = Repository::open(&git.repository).map_err(outside_a_repository)?;
    anchors::anchor(judge, &repository);
    let (words, setup) = (command_of(judge), judge.setup.as_ref());
    // The setup may be what makes a program, and must not find the user's there already.
    let may_build = setup.is_some() || shell_script_in(words).is_some();
    let named = files_among(words).into_iter().chain(scripts_among(&[], setup));
    let commands = Commands::of(judge);
    let mut wanted = node::installed_packages(&commands, &repository);
    for file in named.filter(|file| file.is_relative()) {
        if !(repository.claims(&file)? || may_build && is_compiled(&file)) {
            wanted.push(file);
        }
    }
    for file in wanted {
        let Some(place) = repository.place_of(&file) else { continue };
        let mut copies = git.copies.iter().filter_map(|copy| repository.place_of(copy));
        if !copies.any(|copy| place.starts_with(copy)) {
            let name = inline(&file.to_string_lossy());
            events.note(format!("{name} is not in git, so every checkout gets a copy of it."));
            git.copies.push(file);
        }
    }
    search_paths::redirect(judge, &commands, &repository, events);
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

fn is_compiled(file: &Path) -> bool {
    let mut start = Vec::new();
    let was_read = File::open(file).and_then(|it| it.take(1024).read_to_end(&mut start)).is_ok();
    let is_program = file.metadata().is_ok_and(|it| it.permissions().mode() & 0o111 != 0);
    was_read && is_program && start.contains(&0)
}
