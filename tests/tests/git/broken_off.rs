//! A checkout that hangs, is killed or runs out of space says nothing about its commit.

use firstbad_tests::{eventually, is_running, json};
use rustix::process::Signal;

use crate::*;

const SEARCH: &str = "--journal $WORK/journal -- ./test.sh";

/// The filter of `n` runs `trouble` at one commit, while the file `trouble` exists.
fn with_trouble(commit: usize, trouble: &str) -> Sandbox {
    let sandbox = line_with("");
    sandbox.script(
        "filter",
        &format!(
            "read n; test $n != {commit} || test ! -e $WORK/trouble || {{ {trouble}; }}; echo $n"
        ),
    );
    sandbox.ok("touch trouble; cd repo; echo 'n filter=x' >.git/info/attributes; git config filter.x.smudge $WORK/filter");
    sandbox
}

/// Without the trouble, the same journal leads to the answer, and c16 is asked.
fn assert_recovers(sandbox: &Sandbox) {
    let id = sandbox.ok("rm -f trouble; git -C repo rev-parse c16");
    assert!(!sandbox.read("journal").contains(&id));
    let outcome = search(sandbox, SEARCH);
    assert_eq!(outcome.json()["undecided"], json!([]));
    assert_blames(outcome, "c20");
}

const HANG: &str = "echo $$ >$WORK/pid; exec sleep 600";

#[test]
fn a_killed_git_or_filter_aborts() {
    let kill_git = "pid=$$; until [ $(ps -o comm= -p $pid) = git ]; do pid=$(ps -o ppid= -p $pid); done; kill $pid";
    for (trouble, message) in [(kill_git, "killed by SIGTERM"), ("kill -KILL $$", "broken off")] {
        let sandbox = with_trouble(16, trouble);
        search(&sandbox, SEARCH).aborts(message);
        assert_recovers(&sandbox);
    }
}

#[test]
fn a_full_disk_aborts() {
    let sandbox = with_trouble(16, "/bin/echo >/dev/full; exit 1");
    search(&sandbox, SEARCH).aborts("ran out of disk space");
    assert_recovers(&sandbox);
}

#[test]
fn a_signal_ends_a_checkout_that_hangs() {
    let sandbox = with_trouble(16, HANG);
    let search = sandbox.start(&format!("bisect-run --git repo --good c0 {SEARCH}"));
    eventually("the filter", || sandbox.read("pid").ends_with('\n'));
    search.signal(Signal::TERM);
    search.finish().dies_of(Signal::TERM);
    assert!(!is_running(&sandbox.read("pid")));
    assert_recovers(&sandbox);
}

#[test]
fn a_checkout_that_hangs_past_the_timeout_is_never_bad() {
    let sandbox = with_trouble(16, HANG);
    let outcome = search(&sandbox, &format!("--timeout 4 --on-timeout bad {SEARCH}"));
    assert_blames(outcome.says("made no progress"), "c20");
    assert!(!sandbox.read("journal").contains(&sandbox.ok("git -C repo rev-parse c16")));
    search(&with_trouble(0, HANG), "--timeout 1 -- ./test.sh").aborts("made no progress");
}

#[test]
fn a_slow_checkout_that_makes_progress_is_left_to_finish() {
    let sandbox = Sandbox::new();
    sandbox.ok("git init -q repo; cd repo; echo 'f* filter=x' >.gitattributes
        for n in $(seq 12); do echo $n >f$n; done; git add .; git commit -qm good
        touch bug; git add .; git commit -qm bad; git config filter.x.smudge 'sleep 0.4; cat'");
    assert_blames(
        sandbox.sh("bisect-run --git repo --good HEAD~ --timeout 3 -- test ! -e bug"),
        "bad",
    );
}
