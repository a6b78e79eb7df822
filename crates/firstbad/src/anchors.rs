//! Relative paths that would lead nowhere from a checkout: those that leave the work tree, and
//! those into a virtual environment that the search does not make.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firstbad_engine::toolchains::commands::{Commands, pieces};
use firstbad_engine::toolchains::python;
use firstbad_engine::toolchains::shell::{scripts_among, shell_script_in};
use firstbad_engine::{JudgeOptions, Test};
use firstbad_history::git::Repository;
use firstbad_verdict::text::shell_line;

/// A line with one of these words may make an environment or change it, which must not be the user's.
const INSTALLING: [&str; 5] = ["install", "uninstall", "sync", "venv", "virtualenv"];

/// Makes them absolute. A folder stays as it is, since it may be where a build would write.
pub fn anchor(judge: &mut JudgeOptions, repository: &Repository) {
    let keeps_environment = judge.setup.is_none() && !Commands::of(judge).has(&[&INSTALLING]);
    let leaves = |path: &Path| path.starts_with("..") && repository.place_of(path).is_none();
    let words =
        if let Some(Test::Command(words)) = &mut judge.test { &mut words[..] } else { &mut [] };
    let scripts = scripts_among(words, judge.setup.as_ref());
    let is_outer_script = |path: &Path| leaves(path) && scripts.iter().any(|it| it == path);
    let is_environment = |path: &Path| keeps_environment && python::is_in_environment(path);

    let line_at = shell_script_in(words);
    for (at, word) in words.iter_mut().enumerate() {
        if Some(at) == line_at {
            in_line(word, |path| is_outer_script(path) || is_environment(path));
        } else if let Some(file) = absolute(word.as_ref(), |it| leaves(it) || is_environment(it)) {
            *word = file.into();
        }
    }
    judge.setup.iter_mut().for_each(|setup| in_line(setup, is_outer_script));
}

fn absolute(path: &Path, is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let is_wanted = path.is_relative() && path.is_file() && is_wanted(path);
    std::path::absolute(path).ok().filter(|_| is_wanted)
}

fn in_line(line: &mut OsString, is_wanted: impl Fn(&Path) -> bool) {
    let Some(text) = line.to_str() else { return };
    let anchored = pieces(text).map(|(word, gap)| match absolute(word.as_ref(), &is_wanted) {
        Some(file) => shell_line([file.to_string_lossy()]) + gap,
        None => word.to_owned() + gap,
    });
    *line = anchored.collect::<String>().into();
}
