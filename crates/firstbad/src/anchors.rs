//! Relative paths to files outside the work tree. In full, they are watched for changes as the user's
//! own, and a script finds what lies beside it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firstbad_engine::toolchains::shell::{scripts_among, shell_script_in};
use firstbad_engine::{JudgeOptions, Test};
use firstbad_history::git::Repository;
use firstbad_verdict::text::shell_line;

/// Makes them absolute.
pub fn anchor(judge: &mut JudgeOptions, repository: &Repository) {
    let leaves = |path: &Path| path.starts_with("..") && repository.place_of(path).is_none();
    let words =
        if let Some(Test::Command(words)) = &mut judge.test { &mut words[..] } else { &mut [] };
    let scripts = scripts_among(words, judge.setup.as_ref());
    let is_outer_script = |path: &Path| leaves(path) && scripts.iter().any(|it| it == path);

    let line_at = shell_script_in(words);
    for (at, word) in words.iter_mut().enumerate() {
        if Some(at) == line_at {
            in_line(word, is_outer_script);
        } else if let Some(file) = absolute(word.as_ref(), leaves) {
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
    let is_gap = |c: char| c.is_whitespace() || ";&|()".contains(c);
    let pieces =
        text.split_inclusive(is_gap).map(|it| it.split_at(it.trim_end_matches(is_gap).len()));
    let anchored = pieces.map(|(word, gap)| match absolute(word.as_ref(), &is_wanted) {
        Some(file) => shell_line([file.to_string_lossy()]) + gap,
        None => word.to_owned() + gap,
    });
    *line = anchored.collect::<String>().into();
}
