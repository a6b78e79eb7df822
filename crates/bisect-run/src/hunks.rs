//! The way on from a commit to its hunks.

use firstbad_cli::{CommandLine, Flag};
use firstbad_harness::flags::{MATCH, NO_PROVE, NUMBERS, PROVE, SETUP};
use firstbad_history::flags::{COPY, GIT, INCREMENTAL};
use firstbad_probe::flags::{JOBS, LAUNCHER, ON_TIMEOUT, TIMEOUT, WORK_DIR};
use firstbad_results::{BisectResult, Commit};
use firstbad_words::SearchView;

/// With those of numbers, these say what the test is and where it runs.
const SHARED: [Flag; 11] = [
    SETUP,
    MATCH,
    TIMEOUT,
    ON_TIMEOUT,
    COPY,
    INCREMENTAL,
    PROVE,
    NO_PROVE,
    JOBS,
    LAUNCHER,
    WORK_DIR,
];

/// Why the test of this search cannot judge hunks, if it cannot.
pub fn obstacle(result: &BisectResult) -> Option<&'static str> {
    let search = SearchView::new(result);
    let judge = result.origin.settings.as_ref().map(|settings| &settings.judge);
    Some(match judge {
        _ if !search.names.is_git => "was not about commits",
        _ if result.find_fix => "looked for a fix",
        _ if search.is_by_hand() => "was by hand",
        _ if search.is_noisy() => "had a test that no single run decides",
        Some(judge) if judge.no_checkout => "checked out no files",
        Some(judge) if !judge.test.is_empty() => return None,
        _ => "had no command as its test",
    })
}

/// As far as its abridged diff shows.
pub(crate) fn has_several(commit: &Commit) -> bool {
    let lines = commit.diff.iter().flat_map(|diff| diff.lines());
    let marks = Vec::from_iter(
        lines
            .skip_while(|line| !line.starts_with("@@"))
            .filter(|it| !it.starts_with('\\'))
            .map(|line| line.starts_with(['+', '-'])),
    );
    let is_cut = commit.diff.as_ref().is_none_or(|diff| diff.ends_with("left out]\n"));
    commit.files.len() > 1
        || is_cut
        || marks.windows(2).filter(|pair| pair[1] && !pair[0]).count() > 1
}

/// The search of the hunks of `commit`, or of the work tree, with the test of `line`.
pub fn command(line: &CommandLine, commit: Option<&str>) -> Vec<String> {
    let keeps = |flag: &Flag| {
        SHARED.contains(flag) || NUMBERS.flags.contains(flag) || *flag == GIT && !line.implies(&GIT)
    };
    match (line.is_subcommand(), commit) {
        (true, _) => line.words_for_tool("hunk", keeps, commit.as_slice()),
        (_, Some(commit)) => line.words_for_tool("set-bisect", keeps, &["--hunks", commit]),
        (_, None) => line.words_for_tool("set-bisect", keeps, &["--uncommitted"]),
    }
}
