//! Everyday set-ups in which `git bisect run` misleads. The true culprit is c20.

use firstbad_tests::{assert_has, eventually, is_running, json};

use crate::*;

#[test]
fn a_wrong_end_is_no_boundary_and_its_output_is_shown() {
    for (code, probes) in [(1, 1), (0, 2)] {
        let outcome = search(&line_with(&format!("echo the output; exit {code}")), "-- ./test.sh");
        let result = outcome.exits(1).says("| the output").json();
        assert_has(
            &result,
            json!({"status": "no_boundary", "probe_count": probes, "first_bad": null}),
        );
    }
}

#[test]
fn a_script_that_only_the_caller_has_gets_a_hint_at_copy() {
    let sandbox = line_with("");
    assert!(!search(&sandbox, "-- python3 typo.py").exits(1).stderr.contains("--copy"));
    sandbox.write("repo/typo.py", "raise SystemExit(int(open('n').read()) >= 20)");
    let result = search(&sandbox, "-- python3 typo.py").exits(1).says("--copy typo.py").json();
    assert_eq!(result["status"], "no_boundary");
    assert_blames(search(&sandbox, "--copy typo.py -- python3 typo.py"), "c20");
}

#[test]
fn a_missing_test_aborts() {
    search(&line_with(""), "-- ./missing.sh").aborts("./missing.sh");
}

#[test]
fn a_tool_missing_for_a_while_is_unknown() {
    let sandbox = line_with("case $(cat n) in 1[0-7]) exec no-such-tool; esac");
    assert_blames(search(&sandbox, "-- ./test.sh").says("warning: in some builds"), "c20");
}

#[test]
fn a_hang_for_another_reason_is_unknown() {
    let sandbox = line_with("test $(cat n) != 16 || sleep 600");
    // In three goes, so that only the hang runs under the limit.
    search(&sandbox, "--journal $WORK/journal --max-probes 2 -- ./test.sh").exits(125);
    search(&sandbox, "--journal $WORK/journal --max-probes 3 --timeout 0.2 -- ./test.sh")
        .exits(125);
    assert_blames(
        search(&sandbox, "--journal $WORK/journal -- ./test.sh").says("timed out"),
        "c20",
    );
}

#[test]
fn a_segfault_is_bad() {
    assert_blames(search(&line_with(&format!("{CHECK} || kill -SEGV $$")), "-- ./test.sh"), "c20");
}

#[test]
fn the_test_cannot_eat_the_callers_input() {
    let sandbox = line_with("cat");
    let line = "echo mine | { bisect-run --git repo --good c0 -- ./test.sh; cat >left; }";
    assert_blames(sandbox.sh(line), "c20");
    assert_eq!(sandbox.read("left"), "mine\n");
}

#[test]
fn children_in_the_background_are_ended() {
    let sandbox = line_with("sleep 600 & echo $! >>$WORK/pids");
    assert_blames(search(&sandbox, "-- ./test.sh | cat"), "c20");
    eventually("the children to end", || !sandbox.read("pids").lines().any(is_running));
}

#[test]
fn edits_to_tracked_files_are_undone() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| vec![("data", "1".to_owned())]);
    // The same size, within the same second: the hardest edit for git to notice.
    let test = format!("-- sh -c 'grep 1 data && printf 2 >data && {CHECK}'");
    assert_blames(search(&sandbox, &test), "c20");
    assert_blames(search(&sandbox, &format!("--incremental {test}")), "c20");
}

#[test]
fn untracked_build_output_is_not_reused() {
    let sandbox = line_with("echo '*' >.gitignore; test -e built || cp n built; cp built n");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
}

#[test]
fn uncommitted_edits_neither_count_nor_change() {
    let sandbox = line_with("");
    sandbox.write("repo/test.sh", "#!/bin/sh\nexit 1");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
    assert_eq!(sandbox.read("repo/test.sh"), "#!/bin/sh\nexit 1");
}

#[test]
fn a_shallow_clone_that_cuts_the_range_is_refused() {
    let sandbox = line_with("");
    sandbox.ok("git clone -q --depth 8 file://$PWD/repo shallow");
    let search = |good| sandbox.sh(&format!("bisect-run --git shallow --good {good} -- ./test.sh"));
    search("c0").aborts("git fetch --unshallow");
    assert_eq!(search("c25").exits(1).json()["status"], "no_boundary");
    sandbox.ok("git -C shallow fetch -q --depth 1 origin tag c0");
    search("c0").aborts("git fetch --unshallow");
    sandbox.ok("git -C shallow fetch -q --depth 20 origin main");
    assert_blames(search("HEAD~19"), "c20");
}

#[test]
fn without_a_checkout_head_names_the_build_too() {
    let sandbox = line_with("");
    for name in ["HEAD", "BISECT_HEAD"] {
        sandbox.script("repo/test.sh", &format!("test ! -e n && test $(git show {name}:n) -lt 20"));
        assert_blames(search(&sandbox, "--no-checkout -- ./test.sh"), "c20");
    }
}

#[test]
fn untestable_commits_give_a_range_with_subjects_and_reasons() {
    let sandbox = line_with("case $(cat n) in 18|19|20|21) exit 125; esac");
    let outcome = search(&sandbox, "-- ./test.sh").exits(125).says(" c18 (unknown: exited 125)");
    assert_eq!(subjects(&outcome.json(), "candidates"), json!(["c18", "c19", "c20", "c21", "c22"]));
    assert_has(&outcome.json(), json!({"status": "range", "commit": null}));
}

#[test]
fn a_history_that_broke_twice_gives_one_break_and_verify_gives_all() {
    let sandbox = line_with("case $(cat n) in 5|6) exit 1; esac");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
    let result =
        sandbox.sh("verify --git repo --good c0 --boundary c20 -- ./test.sh").exits(1).json();
    let ids = |tags| {
        json!(sandbox.ok(&format!("git -C repo rev-parse {tags}")).lines().collect::<Vec<_>>())
    };
    assert_eq!(result["contradictions"], ids("c5 c6"));
    let arrivals: Vec<_> =
        result["transitions"].as_array().unwrap().iter().map(|t| &t["to"]).collect();
    assert_eq!(json!(arrivals), ids("c5 c7 c20"));
}

#[test]
fn wrong_ends_and_places_get_an_error_that_says_what_to_try() {
    let sandbox = line_with("");
    sandbox.ok("mkdir plain; cd repo; git tag orphan $(git commit-tree -m orphan c0^{tree})");
    for (flags, message) in [
        ("--git repo --good c32 --bad c0", "--find-fix"),
        ("--git repo --good HEAD", "--find-fix"),
        ("--git repo --good v9", "git fetch --tags"),
        ("--git repo --good --all", "names no commit"),
        ("--git repo --good ^c0", "names no commit"),
        ("--git repo --good c0..c3", "names no commit"),
        ("--git repo --good orphan", "share no history"),
        ("--git repo --flaky", "--good"),
        ("--git plain --good c0", "not a git repository"),
        ("--git repo --good c0 --copy nowhere", "--copy nowhere"),
        ("--git repo --good c0 --copy repo", "whole checkout"),
        ("--git repo --good c0 --out repo/.git/HEAD", "would change"),
    ] {
        sandbox.sh(&format!("bisect-run {flags} -- ./test.sh")).aborts(message);
    }
    sandbox.assert_no_scratch();
}
