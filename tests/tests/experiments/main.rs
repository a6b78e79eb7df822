//! The undo, the redo and the patches that make commits run, on real git repositories.

mod endings;
mod late_tests;
mod mixed;
mod patches;
mod undo;

use firstbad_tests::{Outcome, Sandbox, Value, subjects};

/// It fails in one way if `build` says so, and in another if `total` is not 4.
const CHECK: &str = "! grep -s broken build || exit 1
[ \"$(cat total 2>/dev/null)\" = 4 ] || { echo 'FAILED: the total is wrong'; exit 1; }";

/// The commits c0 to c32. Each of `edits` gives a file its text from that commit on, and `-` deletes it.
fn history(edits: &[(usize, &'static str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("check", CHECK);
    sandbox.line_of_commits(|number| {
        let so_far = [(0, "total", "4")].iter().chain(edits).filter(|edit| edit.0 <= number);
        let files = std::collections::BTreeMap::from_iter(so_far.map(|edit| (edit.1, edit.2)));
        let kept = files.into_iter().filter(|(_, text)| *text != "-");
        kept.map(|(path, text)| (path, format!("{text}\n"))).collect()
    });
    sandbox
}

fn search(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.sh(&format!("bisect-run --git repo --good c0 {flags} -- $WORK/check"))
}

#[track_caller]
fn convicted(outcome: Outcome, subject: &str) -> Value {
    let outcome = outcome.exits(0);
    let result = outcome.json();
    assert_eq!(subjects(&result, "first_bad"), subject, "{}", outcome.stderr);
    assert!(result["proved"] == true && result["suspects"] == Value::Array(Vec::new()));
    result
}
