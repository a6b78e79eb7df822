//! The ways from a checkout back into the user's work tree. A test that took one would run the same
//! code at every commit.

use std::path::{Path, PathBuf};

use firstbad_engine::JudgeOptions;
use firstbad_engine::toolchains::commands::Commands;
use firstbad_engine::toolchains::python;
use firstbad_history::git::Repository;
use firstbad_verdict::Events;
use firstbad_verdict::text::inline;

use crate::messages::FrontWarning;

const VARIABLES: [&str; 7] =
    ["PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB", "CLASSPATH"];

/// Puts the checkout's own folder before each that leads into the work tree.
pub fn redirect(
    judge: &mut JudgeOptions,
    commands: &Commands,
    repository: &Repository,
    events: &Events,
) {
    let tops = repository.all_work_trees();
    for variable in VARIABLES {
        let listed = std::env::var_os(variable).unwrap_or_default();
        let mut folders: Vec<_> = std::env::split_paths(&listed).collect();
        if variable == "PYTHONPATH" {
            folders.extend(python::imported_folders(commands, repository));
        }
        // A relative one is the checkout's already.
        folders.retain(|folder| folder.is_absolute() && !python::is_environment(folder));
        let mut places: Vec<PathBuf> = Vec::new();
        for place in folders.iter().filter_map(|it| place_below(&tops, it)) {
            places.extend(Some(place).filter(|place| !places.contains(place)));
        }
        let Some(first) = places.first().map(|place| Path::new(".").join(place)) else { continue };
        events.note(format!(
            "The test would use {} of your work tree, so each checkout's own comes first on \
             {variable}.",
            inline(&first.to_string_lossy())
        ));
        if variable == "PYTHONPATH" {
            // A package may have moved into `src` at some time.
            let parents =
                places.iter().filter(|it| it.ends_with("src")).filter_map(|it| it.parent());
            places.extend(Vec::from_iter(parents.map(PathBuf::from)));
        }
        judge.search_paths.insert(variable, places);
    }
    if python::repoints_environment(commands) {
        events.warn(FrontWarning::EditableInstall);
    }
}

/// Where `folder` lies below the nearest of `tops`, whether it exists yet or not.
fn place_below(tops: &[PathBuf], folder: &Path) -> Option<PathBuf> {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let places = tops.iter().filter_map(|top| real.strip_prefix(top).ok());
    places.min_by_key(|place| place.components().count()).map(Into::into)
}
