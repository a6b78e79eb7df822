//! The undo, and what follows from it.

use firstbad_tests::{Commit, assert_has, json};

use crate::*;

#[test]
fn the_undo_is_the_bad_end_with_uncommitted_changes_and_repro_writes_it() {
    let sandbox = history(&[(20, "total", "5")]);
    let note = r#"echo "$FIRSTBAD_PATCHED $FIRSTBAD_NAME $(git rev-parse HEAD) $(git diff HEAD --name-only -- total)" >>"$WORK/seen""#;
    sandbox.script("check", &format!("{note}\n{CHECK}"));
    let before = sandbox.snapshot("repo");
    let proved = "Proved: its parent is good, and HEAD passes with it taken out.";
    let result = convicted(search(&sandbox, "--repro undo.patch").says(proved), "c20");
    assert_has(&result["checks"], json!({"undo": "held"}));
    let [head, culprit] =
        ["c32", "c20"].map(|it| sandbox.ok(&format!("git -C repo rev-parse {it}")));
    assert_eq!(sandbox.ok("grep ^1 seen"), format!("1 {head} {head} total"));
    let undos = result["runs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|run| run["taken_out"] == json!([culprit]));
    assert_eq!(Vec::from_iter(undos.map(|run| [&run["name"], &run["role"]])), [[&head, "confirm"]]);
    assert_eq!(sandbox.snapshot("repo"), before);
    sandbox.ok("cd repo; git apply ../undo.patch; ../check");
}

#[test]
fn an_older_bug_that_fails_alike_is_not_named() {
    let lines = [["5", "4", "5"], ["7", "4", "5"], ["-", "4", "-"]];
    for (texts, [bug, mend, again]) in
        lines.into_iter().zip([[3, 27, 30], [5, 29, 30], [2, 30, 31]])
    {
        let edits =
            [(bug, "total", texts[0]), (mend, "total", texts[1]), (again, "total", texts[2])];
        convicted(search(&history(&edits), "--prior none"), &format!("c{again}"));
    }
    let sandbox = history(&[(4, "rate", "1"), (25, "rate", "-"), (22, "total", "5")]);
    sandbox.script("check", "! test -e rate && grep -qx 4 total");
    assert_eq!(convicted(search(&sandbox, ""), "c22").get("also"), None);
}

#[test]
fn of_two_causes_the_first_stands_and_the_second_is_named_too() {
    let sandbox = history(&[(0, "rate", "1"), (9, "total", "5"), (21, "rate", "2")]);
    sandbox.script("check", "grep -qx 1 rate && grep -qx 4 total");
    let result = convicted(search(&sandbox, "").says("Another cause: "), "c9");
    assert_eq!(subjects(&result, "also"), json!(["c21"]));
}

#[test]
fn a_commit_that_only_moves_the_bug_is_no_cause() {
    let (sound, wrong) = ("a\nb\nc\nd\ntotal=4", "a\nb\nc\nd\ntotal=5");
    let sandbox = history(&[
        (0, "app", sound),
        (9, "app", wrong),
        (21, "app", "a\nb\nc\nd"),
        (21, "sums", "total=5"),
    ]);
    sandbox.script("check", "! grep -qs total=5 app sums");
    assert_eq!(convicted(search(&sandbox, ""), "c9").get("also"), None);
}

#[test]
fn the_undo_follows_a_file_that_was_renamed() {
    let (sound, wrong) = ("a\nb\nc\nd\ntotal=4", "a\nb\nc\nd\ntotal=5");
    let sandbox =
        history(&[(0, "app", sound), (9, "app", wrong), (21, "app", "-"), (21, "src/app", wrong)]);
    sandbox.script("check", "! grep -qs total=5 app src/app");
    assert_has(&convicted(search(&sandbox, ""), "c9")["checks"], json!({"undo": "held"}));
}

#[test]
fn a_test_that_goes_by_the_id_gets_the_redo() {
    let sandbox = history(&[]);
    sandbox.script("check", "! git merge-base --is-ancestor c20 HEAD");
    let proved = "Proved: its parent is good, and it failed again after a run that passed.";
    let outcome =
        search(&sandbox, "--repro undo.patch").says(proved).says("--repro was not written");
    assert_has(&convicted(outcome, "c20")["checks"], json!({"undo": "failed", "redo": "held"}));
}

#[test]
fn a_bug_that_changes_its_wording_is_convicted_only_by_an_undo_of_its_own_lines() {
    let sandbox =
        history(&[(0, "words", "bad sum"), (9, "total", "5"), (21, "words", "wrong total")]);
    sandbox.script("check", "grep -qx 4 total || ! cat words");
    // Every commit rewrites `n`, which the test does not read.
    assert_eq!(subjects(&convicted(search(&sandbox, ""), "c9"), "failure_changed_at"), "c21");

    let sandbox = history(&[(9, "total", "seven"), (21, "total", "five")]);
    sandbox.script("check", "grep -qx 4 total || ! cat total");
    let result = search(&sandbox, "").exits(125).says("--with").json();
    assert_eq!(result["suspects"].as_array().unwrap().len(), 13);
}

#[test]
fn a_merge_is_taken_out_against_its_first_parent() {
    let sandbox = Sandbox::new();
    let commit = |parents: &[usize], files: &[&'static str]| Commit {
        parents: parents.into(),
        files: files.iter().map(|file| (*file, format!("{file}\n"))).collect(),
    };
    let both = ["left", "right"];
    sandbox.repository([
        commit(&[], &[]),
        commit(&[0], &["left"]),
        commit(&[0], &["right"]),
        commit(&[1, 2], &both),
        commit(&[3], &both),
    ]);
    sandbox.script("check", "! cat left right");
    convicted(search(&sandbox, "--repro undo.patch"), "c3");
    sandbox.ok("cd repo; git apply ../undo.patch; test -e left -a ! -e right");
}

#[test]
fn the_search_for_a_fix_is_mirrored() {
    let sandbox = history(&[
        (0, "total", "5"),
        (7, "build", "broken"),
        (12, "total", "4"),
        (20, "build", "-"),
    ]);
    let outcome = sandbox.sh("bisect-run --git repo --find-fix --bad c0 -- $WORK/check").exits(0);
    assert_eq!(subjects(&outcome.says("HEAD fails with it taken out").json(), "first_good"), "c12");
}

#[test]
fn a_search_that_is_cut_short_blames_nobody_and_a_journal_spares_every_experiment() {
    let sandbox = history(&[(7, "build", "broken"), (12, "total", "5"), (20, "build", "-")]);
    let whole =
        convicted(search(&sandbox, "--journal journal"), "c12")["probe_count"].as_u64().unwrap();
    assert_eq!(convicted(search(&sandbox, "--journal journal"), "c12")["reused"], whole);
    for probes in 3..whole {
        let result =
            search(&sandbox, &format!("--journal journal --max-probes {probes}")).exits(125).json();
        assert!(
            subjects(&result, "suspects").as_array().unwrap().contains(&json!("c12")),
            "{probes}"
        );
    }
}

#[test]
fn a_commit_of_generated_files_stands_with_a_remark() {
    let sandbox = history(&[]);
    sandbox.ok("cd repo; printf '# Generated by make. Do not edit.\\n5\\n' >total; git commit -qam Release");
    let outcome = search(&sandbox, "").says("It changes only generated files").says("--setup");
    convicted(outcome, "Release");
}

#[test]
fn other_values_are_followed_though_the_undo_passes() {
    let edits = [(0, "sum", "4"), (10, "total", "5"), (28, "sum", "5"), (29, "fee", "1")];
    let sandbox = history(&[&[(0, "fee", "0")], &edits[..]].concat());
    let sum = "s=$(($(cat total) + $(cat fee))); [ $s = $(cat sum) ]";
    sandbox.script("check", &format!("{sum} || {{ echo \"error: the sum is $s\"; exit 1; }}"));
    convicted(search(&sandbox, "--prior none"), "c29");
}
