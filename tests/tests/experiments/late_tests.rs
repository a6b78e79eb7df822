//! A commit that only brings the test is not to blame.

use crate::*;

/// Runs the cases in `tests`, and says `none` if there are none.
fn with_runner(sandbox: Sandbox, none: &str) -> Sandbox {
    let runs = "for case in tests/*; do . ./$case || { echo \"FAILED $case\"; exit 1; }; done";
    sandbox.script("check", &format!("[ -d tests ] || {{ {none}; }}\n{runs}"));
    sandbox
}

const CASE: &str = "grep -qx 4 total";

#[test]
fn the_test_is_laid_over_the_older_commits() {
    for none in ["exit 0", "echo 'no tests ran in 0.01s'; exit 4"] {
        let sandbox = with_runner(history(&[(9, "total", "5"), (25, "tests/total", CASE)]), none);
        let result = convicted(search(&sandbox, "").says("The test came later"), "c9");
        assert_eq!(subjects(&result, "last_good"), "c8");
        let outcome = sandbox.sh("cd repo; firstbad commit -- $WORK/check").exits(0);
        assert_eq!(outcome.stdout.trim(), sandbox.ok("git -C repo rev-parse c9"));
    }
}

#[test]
fn it_looks_back_past_the_good_end() {
    let sandbox = with_runner(history(&[(9, "total", "5"), (25, "tests/total", CASE)]), "exit 0");
    let search = || {
        sandbox.sh("bisect-run --git repo --good c15 --journal journal --out bisect_result.json -- $WORK/check")
    };
    for _ in 0..2 {
        search().exits(0).says("looks further back");
        assert_eq!(subjects(&sandbox.json("bisect_result.json"), "first_bad"), "c9");
    }
    assert_eq!(
        sandbox.json("bisect_result.json")["reused"],
        sandbox.json("bisect_result.json")["probe_count"]
    );
    sandbox.ok("report");
    assert!(sandbox.read("bisect_report.md").contains("with the tests of"));
}

#[test]
fn a_test_that_never_passed_blames_nobody() {
    let sandbox = with_runner(history(&[(25, "tests/total", "grep -qx 5 total")]), "exit 0");
    let result = search(&sandbox, "").exits(125).says("only brings the test").json();
    assert_eq!(subjects(&result, "test_brought_by"), "c25");
    sandbox.sh("cd repo; firstbad commit c20 -- $WORK/check").exits(125);
    assert!(sandbox.ok("cd repo; firstbad report").contains("only brings the test"));
}

#[test]
fn a_commit_that_breaks_the_code_and_brings_its_test_stands() {
    let sandbox = with_runner(history(&[(25, "total", "5"), (25, "tests/total", CASE)]), "exit 0");
    convicted(search(&sandbox, ""), "c25");
}

#[test]
fn a_test_in_a_file_of_rust_is_told_from_its_code() {
    let (sound, wrong) = ("const TOTAL: u8 = 4;", "const TOTAL: u8 = 5;");
    let tested = format!("{wrong}\n#[test]\nfn four() {{}}");
    let sandbox = history(&[(0, "lib.rs", sound), (9, "lib.rs", wrong), (25, "lib.rs", &tested)]);
    sandbox.script("check", "! grep -q four lib.rs || grep -q '= 4' lib.rs");
    convicted(search(&sandbox, ""), "c9");
}

#[test]
fn a_doctest_is_told_from_its_code() {
    let tested = "total = 5\n>>> total";
    let sandbox =
        history(&[(0, "a.py", "total = 4"), (9, "a.py", "total = 5"), (25, "a.py", tested)]);
    sandbox.script("check", "! grep -q '>>>' a.py || grep -q '= 4' a.py");
    convicted(search(&sandbox, ""), "c9");
}

#[test]
fn a_test_that_must_be_listed_is_laid_over_with_its_whole_commit() {
    let edits = [(0, "list.sh", ""), (25, "list.sh", ". tests/total"), (25, "tests/total", CASE)];
    for (bug, culprit) in [(9, "c9"), (25, "c25")] {
        let sandbox = history(&[&edits[..], &[(bug, "total", "5")]].concat());
        sandbox.script("check", "sh list.sh");
        convicted(search(&sandbox, ""), culprit);
    }
}

#[test]
fn a_test_that_is_switched_on_shows_in_the_tally() {
    let sandbox = history(&[(9, "total", "5"), (25, "settings", "slow")]);
    let slow = format!("{CASE} && echo '2 passed' || {{ echo '1 failed, 1 passed'; exit 1; }}");
    sandbox.script("check", &format!("grep -qs slow settings || exec echo '1 passed'\n{slow}"));
    convicted(search(&sandbox, ""), "c9");
}

#[test]
fn an_undo_that_deletes_the_failing_test_convicts_nobody() {
    let case = "[ -e cart.sh ] || { echo 'cannot import cart'; exit 2; }; sh cart.sh";
    let cart = "grep -qx 4 total && ! grep -qs 0 rate";
    let born_red = [(0, "rate", "0"), (3, "cart.sh", cart), (3, "tests/cart", case)];
    let later = [(12, "rate", "1"), (30, "total", "5")];
    let sandbox = with_runner(history(&[&born_red[..], &later].concat()), "exit 0");
    convicted(search(&sandbox, ""), "c30");
}
