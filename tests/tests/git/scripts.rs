//! The test is the one with which the search began.

use firstbad_tests::eventually;

use crate::*;

/// `repo/t/run.sh` needs a file beside it, and waits at c16 for the test to do `edit`.
fn edited_midway(prepare: &str, arguments: &str, edit: &str) -> Outcome {
    let sandbox = line_with("");
    let wait = "touch $WORK/waiting; until [ -e $WORK/edited ]; do sleep 0.05; done";
    let test = format!(
        "n=$(git show HEAD:n); [ $n != 16 ] || {{ {wait}; }}; [ $n -lt $(cat $(dirname $0)/../limit) ]"
    );
    sandbox.script("repo/t/run.sh", &test);
    sandbox.script("other.sh", "exit 1");
    sandbox.ok(&format!("cd repo; echo 20 >limit; {prepare}"));
    let search =
        sandbox.start(&format!("env -C repo bisect-run --git . --good c0 --bad c32 {arguments}"));
    eventually("the probe", || sandbox.path("waiting").exists());
    sandbox.ok(&format!("{edit}; touch edited"));
    search.finish()
}

#[test]
fn a_test_that_is_changed_or_removed_goes_on_as_it_was() {
    for arguments in [
        "--no-checkout -- t/run.sh",
        "--no-checkout --setup true -- t/run.sh",
        "-- $WORK/repo/t/run.sh",
        "--setup true -- sh $WORK/repo/t/run.sh",
    ] {
        for edit in ["cat other.sh >repo/t/run.sh", "rm repo/t/run.sh"] {
            assert_blames(edited_midway(":", arguments, edit).says("keeps to the old one"), "c20");
        }
    }
}

#[test]
fn a_change_that_cannot_be_undone_ends_the_search() {
    let (line, edit) =
        ("-- sh -c '$WORK/repo/t/run.sh || exit'", "cp other.sh new; mv new repo/t/run.sh");
    for prepare in ["git add t", ":"] {
        edited_midway(prepare, line, edit).aborts("changed during the search; put it back");
    }
    assert_blames(edited_midway("git add t", line, "touch repo/t/run.sh"), "c20");
}

#[test]
fn a_program_that_the_setup_installs_is_each_commits_own() {
    let sandbox = line_with("");
    sandbox.script("installed", "exit 0");
    let setup = r##"--setup 'printf "#!/bin/sh\ntest $(cat n) -lt 20" >$WORK/installed'"##;
    let outcome = search(&sandbox, &format!("{setup} -- $WORK/installed"));
    assert_eq!(outcome.json()["warnings"], firstbad_tests::json!([]));
    assert_blames(outcome, "c20");
}
