//! Warnings for a test that names the caller's files, where a checkout has others or none.

use std::fs;
use std::path::{Component, Path, PathBuf};

use firstbad_cli::Events;
use firstbad_cli::text::shell_line;
use firstbad_history::git::{Files, GitHistory};

use crate::Judge;

/// Before the setup: the checkout has a script of the same name as the caller's, but not the same.
pub fn on_differing_scripts(git: &GitHistory, judge: &Judge, checkout: &Path, events: &Events) {
    for script in judge.scripts().iter().filter(|script| script.is_relative()) {
        if let (Ok(callers), Ok(commits)) = (fs::read(script), fs::read(checkout.join(script)))
            && callers != commits
        {
            let [name, remedy] = remedy(git, script);
            events.warn(format!(
                "each commit's own {name} runs, which differs from yours; to use yours, {remedy}"
            ));
        }
    }
}

/// After a probe that did not pass. `is_lent` says that the program was the caller's.
pub fn on_missing_files(
    git: &GitHistory,
    judge: &Judge,
    checkout: &Path,
    is_lent: bool,
    events: &Events,
) {
    let lent = judge.relative_program().filter(|_| is_lent || git.files == Files::None);
    let named = judge.words.iter().map(PathBuf::from).chain(judge.scripts());
    for file in named.filter(|file| file.is_file() && !checkout.join(file).exists()) {
        if Some(&*file) != lent {
            let [name, remedy] = remedy(git, &file);
            events.warn(format!(
                "{name} is in your directory, but not in the private checkout. If it is build \
                 output, make it in --setup; if every version needs yours, {remedy}"
            ));
        }
    }
}

/// The file's name, and how to make probes use the caller's.
fn remedy(git: &GitHistory, file: &Path) -> [String; 2] {
    let quoted = |path: &Path| shell_line([path.to_string_lossy()]);
    let typed: PathBuf = file.components().filter(|part| *part != Component::CurDir).collect();
    let copy = format!("--copy {}", quoted(file));
    let remedy = match git.repository.place_of(file).filter(|place| *place != typed) {
        Some(place) => format!(
            "call it {} and give {copy}, since probes run at the top of the checkout",
            quoted(&Path::new(".").join(place))
        ),
        None => format!("add {copy}"),
    };
    [quoted(file), remedy]
}
