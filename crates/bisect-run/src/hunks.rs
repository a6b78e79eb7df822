//! The way on from a commit to its hunks.

use firstbad_cli::flags::sets::{HUNKS, UNCOMMITTED};
use firstbad_cli::flags::{
    COPY, FROM_SCRATCH, GIT, INCREMENTAL, JOBS, LAUNCHER, MATCH, NO_PROVE, NUMBERS, ON_TIMEOUT,
    PROVE, SETUP, TIMEOUT, WORK_DIR,
};
use firstbad_cli::{Flag, Request};
use firstbad_results::{BisectResult, Case, Commit, NEW_TESTS};

/// With those of numbers, these say what the test is and where it runs.
const SHARED: [Flag; 12] = [
    SETUP,
    MATCH,
    TIMEOUT,
    ON_TIMEOUT,
    COPY,
    FROM_SCRATCH,
    INCREMENTAL,
    PROVE,
    NO_PROVE,
    JOBS,
    LAUNCHER,
    WORK_DIR,
];

/// Why the test of this search cannot judge hunks, if it cannot.
pub fn obstacle(result: &BisectResult) -> Option<&'static str> {
    let search = Case::from(result);
    let judge = result.origin.settings.as_ref().map(|settings| &settings.judge);
    Some(match judge {
        _ if !search.is_git() => "was not about commits",
        _ if result.history.as_ref().is_some_and(|it| it.submodule.is_some()) => {
            "was inside a submodule"
        }
        _ if result.find_fix => "looked for a fix",
        _ if search.is_by_hand() => "was by hand",
        _ if search.is_noisy() => "had a test that no single run decides",
        Some(judge)
            if judge.with.iter().any(|it| it != NEW_TESTS) || !result.patched.is_empty() =>
        {
            "ran its commits with patches"
        }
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

/// The search of the hunks of `commit`, or of the work tree, with the test of `request`.
pub fn request(request: &Request, commit: Option<&str>) -> Request {
    let repository = (!request.implies(&GIT)).then_some(GIT);
    let shared = [&SHARED, NUMBERS.flags, repository.as_slice()].concat();
    match (request.for_tool("set-bisect", "hunk").only(&shared), commit) {
        (hunks, Some(commit)) if hunks.is_subcommand() => hunks.with_operand(commit),
        (hunks, None) if hunks.is_subcommand() => hunks,
        (hunks, Some(commit)) => hunks.and(HUNKS, commit),
        (hunks, None) => hunks.and(UNCOMMITTED, ""),
    }
}

/// The search of the upgrades of `commit`, or of the lock's last change, with the test of `request`.
pub fn request_for_upgrades(request: &Request, commit: Option<&str>) -> Request {
    let flags = [&SHARED, NUMBERS.flags].concat();
    let deps =
        request.for_tool("firstbad deps", "deps").only(&flags).without(&[INCREMENTAL, PROVE]);
    commit.into_iter().fold(deps, |deps, commit| deps.with_operand(format!("{commit}~..{commit}")))
}
