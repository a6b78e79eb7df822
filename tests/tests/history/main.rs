//! `bisect-run` and `verify` on directories and lists.

mod journal;
mod lists;
mod noise;
mod order;
mod output;
mod parallel;
mod processes;
mod proof;
mod search;
mod terminal;
mod verify;

use firstbad_tests::Sandbox;

const PIPELINES: &str = "--hist hist --input ref.csv --expect 7";
const TEST: &str = "-- sh {}/test";

fn builds(letters: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.builds(letters);
    sandbox
}

/// 64 builds, of which `first_bad` is the first bad one.
fn broken_at(first_bad: usize) -> Sandbox {
    builds(&("g".repeat(first_bad) + &"b".repeat(64 - first_bad)))
}

/// The builds that really ran, by their own count.
fn runs(sandbox: &Sandbox) -> Vec<String> {
    sandbox.read("runs").lines().map(str::to_owned).collect()
}
