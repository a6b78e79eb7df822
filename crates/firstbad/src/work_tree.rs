//! Makes a test that passes or fails in the user's work tree do the same in a private checkout.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use firstbad_cli::text::{inline, some_of};
use firstbad_cli::{Error, Events, Result};
use firstbad_harness::{JudgeOptions, Options, Test};
use firstbad_history::Builds;
use firstbad_history::git::Repository;
use firstbad_probe::{files_among, scripts_among, shell_script_in};

use crate::{anchors, python};

const MOST_NAMED: usize = 3;

/// Copies the files that the test names and no commit has, and tells what the search will not see.
/// True if the work tree differs from `HEAD`.
pub fn adapt(options: &mut Options, events: &Events) -> Result<bool> {
    let Some(Builds::Git(git)) = &mut options.history.builds else { return Ok(false) };
    if !git.keeps_subdirectory {
        return Ok(false);
    }
    let repository = Repository::open(&git.repository).map_err(outside_a_repository)?;
    anchors::anchor(&mut options.judge, &repository);
    let (words, setup) = (words_of(&options.judge), options.judge.setup.as_ref());
    // The setup may be what makes a program, and must not find the user's there already.
    let may_build = setup.is_some() || shell_script_in(words).is_some();
    let named = files_among(words).into_iter().chain(scripts_among(&[], setup));
    for file in named.filter(|file| file.is_relative()) {
        let Some(place) = repository.place_of(&file) else { continue };
        let mut copies = git.copies.iter().filter_map(|copy| repository.place_of(copy));
        let is_copied = copies.any(|copy| place.starts_with(copy));
        if !(is_copied || repository.claims(&file)? || may_build && is_compiled(&file)) {
            let name = inline(&file.to_string_lossy());
            events.note(format!("{name} is not in git, so every checkout gets a copy of it."));
            git.copies.push(file);
        }
    }
    redirect_python(&mut options.judge, &repository, events);
    let copies: Vec<_> = git.copies.iter().filter_map(|copy| repository.place_of(copy)).collect();
    let mut changed = repository.uncommitted_files();
    changed.retain(|file| !copies.iter().any(|copy| Path::new(file).starts_with(copy)));
    if !changed.is_empty() {
        let files = some_of(&changed, MOST_NAMED);
        events.note(format!("Your uncommitted changes to {files} are no part of the search."));
    }
    Ok(!changed.is_empty())
}

fn words_of(judge: &JudgeOptions) -> &[OsString] {
    if let Some(Test::Command(words)) = &judge.test { words } else { &[] }
}

fn redirect_python(judge: &mut JudgeOptions, repository: &Repository, events: &Events) {
    let mut folders = python::imported_folders(words_of(judge), repository);
    let Some(first) = folders.first().map(|folder| Path::new(".").join(folder)) else { return };
    let first = inline(&first.to_string_lossy());
    // What a setup installs may be built, and the bare sources would hide it.
    if judge.setup.as_ref().is_some_and(|setup| setup.to_string_lossy().contains("install")) {
        return;
    }
    events.note(format!(
        "Python imports from {first} of your work tree, so each checkout's own comes first on \
         PYTHONPATH."
    ));
    // A package may have moved into `src` at some time.
    let parents = folders.iter().filter(|it| it.ends_with("src")).filter_map(|it| it.parent());
    let parents: Vec<PathBuf> = parents.map(Into::into).collect();
    folders.extend(parents);
    judge.python_path = folders;
}

/// Git's own words stay, since it may have refused a repository that is there.
fn outside_a_repository(error: Error) -> Error {
    match error.to_string().split_once('\n') {
        Some((_, why)) => Error::Input(format!(
            "there is no git repository here that can be read; go into one, or search a folder or \
             a list with `firstbad build`\n{why}"
        )),
        None => error,
    }
}

fn is_compiled(file: &Path) -> bool {
    let mut start = Vec::new();
    let was_read = File::open(file).and_then(|it| it.take(1024).read_to_end(&mut start)).is_ok();
    let is_program = file.metadata().is_ok_and(|it| it.permissions().mode() & 0o111 != 0);
    was_read && is_program && start.contains(&0)
}
