//! `bisect-run` and `verify` on real git repositories.

mod broken_off;
mod cargo;
mod checkouts;
mod clones;
mod graphs;
mod lab;
mod prior;
mod safety;
mod scripts;
mod setups;
mod submodules;
mod traps;

use firstbad_tests::{Outcome, Sandbox, Value, subjects};

/// Passes before c20.
const CHECK: &str = r#"test "$(cat n)" -lt 20"#;

/// The line c0…c32, where each commit's `test.sh` runs `first` and then the check.
fn line_with(first: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| vec![("test.sh", format!("#!/bin/sh\n{first}\n{CHECK}\n"))]);
    sandbox
}

/// Searches from inside the repository.
fn search(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.sh(&format!("cd repo; bisect-run --git . --good c0 {arguments}"))
}

/// The commits that were asked, but for the runs that only checked the answer.
fn searched(result: &Value) -> Vec<String> {
    let runs = result["runs"].as_array().unwrap().iter().filter(|run| run["role"] != "confirm");
    runs.map(|run| result["subjects"][run["name"].as_str().unwrap()].as_str().unwrap().into())
        .collect()
}

#[track_caller]
fn assert_blames(outcome: Outcome, subject: &str) {
    let outcome = outcome.exits(0);
    assert_eq!(subjects(&outcome.json(), "first_bad"), subject, "{}", outcome.stderr);
}
