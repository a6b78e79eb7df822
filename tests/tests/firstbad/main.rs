//! `firstbad` and `git firstbad`, as a person at a terminal uses them.

mod by_hand;
mod installed;
mod look_back;
mod memory;
mod repeats;
mod secrets;
mod subcommands;
mod work_tree;

use std::collections::BTreeSet;

use firstbad_tests::*;

/// A repository of the commits c0 to c`last` in a line. In commit N, the file `n` holds N.
fn line(last: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repository((0..=last).map(|number| Commit {
        parents: Vec::from_iter(number.checked_sub(1)),
        files: vec![("sub/n", format!("{number}\n"))],
    }));
    sandbox
}

/// Writes `$WORK/test`, which notes the commit's number `$n` in `runs` before it goes on to `body`.
fn write_test(sandbox: &Sandbox, body: &str) {
    sandbox.script("test", &format!("read n <n; echo $n >>\"$WORK/runs\"\n{body}"));
}

fn breaks_at(culprit: usize) -> String {
    format!("[ $n -lt {culprit} ] || {{ echo 'error: the total is wrong'; exit 1; }}")
}

/// Searches with `$WORK/test`, and leaves the result in `result.json`.
fn search(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.write("runs", "");
    sandbox.sh(&format!("cd repo; firstbad commit {arguments} --out ../result.json -- $WORK/test"))
}

/// The commits that the last search ran, but for those that only checked its answer.
fn tried(sandbox: &Sandbox) -> BTreeSet<usize> {
    let result = sandbox.json("result.json");
    let runs = result["runs"].as_array().unwrap().iter().filter(|run| run["role"] != "confirm");
    let subject = |run: &Value| result["subjects"][run["name"].as_str().unwrap()].clone();
    runs.map(|run| subject(run).as_str().unwrap()[1..].parse().unwrap()).collect()
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, outcome: Outcome, culprit: usize) -> Outcome {
    let (outcome, id) =
        (outcome.exits(0), sandbox.ok(&format!("git -C repo rev-parse c{culprit}")));
    assert_eq!(outcome.stdout, id + "\n", "{}", outcome.stderr);
    outcome
}

/// The command that stderr offers under the line with `purpose`.
#[track_caller]
fn offered(outcome: &Outcome, purpose: &str) -> String {
    let mut lines = outcome.stderr.lines().skip_while(|line| !line.contains(purpose));
    lines.nth(1).unwrap_or_else(|| panic!("no {purpose:?} in {}", outcome.stderr)).to_owned()
}
