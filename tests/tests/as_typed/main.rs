//! A command that works at the user's prompt works in `firstbad commit`, and leaves the tree alone.

mod copy;
mod limits;
mod old_output;
mod toolchains;
mod traps;

use firstbad_tests::*;

const LAST: usize = 6;

/// The commits c0 to c6, with `files(N)` in commit N. In those, `TOTAL` is 4 before the `culprit`, and
/// 5 from there on.
fn project(culprit: usize, files: impl Fn(usize) -> Vec<(&'static str, &'static str)>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repository((0..=LAST).map(|number| {
        let total = if number < culprit { "4" } else { "5" };
        let filled = |text: &str| text.replace("TOTAL", total);
        let files = files(number).into_iter().map(|(path, text)| (path, filled(text))).collect();
        Commit { parents: Vec::from_iter(number.checked_sub(1)), files }
    }));
    sandbox
}

/// A project in which the file `total` changes at c3, and git ignores `build` and `*.log`.
fn totals() -> Sandbox {
    project(3, |_| vec![("total", "TOTAL\n"), (".gitignore", "build\n*.log\n")])
}

fn in_repo(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.sh(&format!("cd repo; {line}"))
}

/// Runs `line`, which must leave the bytes and times of all that is in the sandbox's folder.
#[track_caller]
fn harmless(sandbox: &Sandbox, line: &str) -> Outcome {
    let state = || (sandbox.ok("find . -printf '%p %T@ %l\\n' | sort"), sandbox.snapshot(""));
    let (before, outcome) = (state(), in_repo(sandbox, line));
    let after = state();
    let changed = Vec::from_iter(after.0.lines().filter(|it| !before.0.contains(it)));
    assert!(after == before, "{changed:?} changed:\n{}", outcome.stderr);
    outcome
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, outcome: Outcome, culprit: usize) -> Outcome {
    let id = sandbox.ok(&format!("git -C repo rev-parse c{culprit}"));
    assert_eq!(outcome.stdout, id + "\n", "c{culprit}: {}", outcome.stderr);
    outcome.exits(0)
}

#[track_caller]
fn assert_names_nobody(outcome: Outcome) -> Outcome {
    assert_eq!(outcome.stdout, "", "{}", outcome.stderr);
    outcome.says("--setup")
}
