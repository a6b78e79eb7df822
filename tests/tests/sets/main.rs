//! `set-bisect`, and the three subcommands over it.

mod hunks;
mod items;
mod journal;
mod pins;
mod test_hunks;
mod uncommitted;

use firstbad_tests::*;

/// Each culprit's name and role.
fn culprits(result: &Value) -> Vec<String> {
    let words =
        |it: &Value| format!("{} {}", it["name"].as_str().unwrap(), it["role"].as_str().unwrap());
    result["culprits"].as_array().unwrap().iter().map(words).collect()
}

/// The command that it offers last.
fn offer(outcome: &Outcome) -> &str {
    outcome.stderr.lines().last().unwrap()
}

/// A repository `repo` of two commits, each of what one script leaves there.
fn two_commits(older: &str, newer: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("git init -q repo; cd repo\n{older}\ngit add -A; git commit -qm older"));
    sandbox.ok(&format!("cd repo\n{newer}\ngit add -A; git commit -qm newer"));
    sandbox
}

/// Searches with the shell line `test`, and writes the culprits to `repro`.
fn search(sandbox: &Sandbox, source: &str, test: &str) -> Outcome {
    sandbox.script("test", test);
    sandbox.sh(&format!("set-bisect {source} --repro repro -- $WORK/test {{}}"))
}
