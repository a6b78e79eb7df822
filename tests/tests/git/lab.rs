//! The git lab, under our search and under git's own.

use firstbad_tests::{Runs, Value, assert_has, executables, json, project};

use crate::*;

fn search_lab(sandbox: &Sandbox, lab: &str, judge_flags: &str) -> Value {
    let judge = format!("judge --git . --case BISECT_HEAD:case.json {judge_flags}");
    sandbox.sh(&format!("bisect-run --git {lab} --good main~8 --no-checkout -- {judge}")).json()
}

#[test]
fn git_bisect_run_with_our_judge_shows_that_a_skip_is_no_pass() {
    let sandbox = Sandbox::new();
    let mut script = sandbox.command(project().join("scripts/git-lab"));
    let labs = script.arg("labs").env("FIRSTBAD_BIN", executables()).run().exits(0).json();
    assert_has(&labs["normal"], json!({"run_exit": 0, "candidates": [6], "probes": [4, 6, 5]}));
    assert_eq!(labs["skip_boundary"]["candidates"], json!([6, 7]));
    assert_ne!(labs["skip_boundary"]["run_exit"], 0);
    for lab in ["normal", "skip_boundary"] {
        let repository = labs[lab]["repository"].as_str().unwrap();
        assert_eq!(sandbox.ok(&format!("git -C {repository} log -1 --format=%s")), "c8");
    }
}

#[test]
fn our_search_asks_the_same_three() {
    let sandbox = Sandbox::new();
    sandbox.ok("gen-history --kind git --dir lab");
    let plain = search_lab(&sandbox, "lab", "");
    assert_eq!(searched(&plain), ["c0", "c8", "c4", "c6", "c5"]);
    assert_eq!(plain["status"], "found");
    let skipped = search_lab(&sandbox, "lab", "--skip-steps 6");
    assert_eq!(subjects(&skipped, "candidates"), json!(["c6", "c7"]));
    assert_eq!(skipped["status"], "range");
}

#[test]
fn every_first_bad_step_agrees_with_reading_all_objects() {
    let sandbox = Sandbox::new();
    for step in 1..=8 {
        let lab = format!("lab{step}");
        let by_reading = sandbox.ok(&format!(
            "gen-history -q --kind git --dir {lab} --first-bad {step} >&2; cd {lab}
             for id in $(git rev-list --reverse main); do
                 if git show $id:case.json | grep -q 'denominator.: *0'; then echo $id; break; fi
             done"
        ));
        assert_eq!(search_lab(&sandbox, &lab, "")["first_bad"], by_reading);
    }
}

#[test]
fn a_case_that_cannot_be_read_aborts() {
    let cases = [
        r#"{"step": 0, "denominator": 7}"#,
        r#"{"step": 1, "denominator": -10}"#,
        r#"{"step": 2, "denominator": 10.0}"#,
        r#"{"step": 3, "denominator": true}"#,
        r#"{"denominator": 10}"#,
        "{",
    ];
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| vec![("case.json", cases[n % cases.len()].to_owned())]);
    let judge = |tag| sandbox.sh(&format!("judge --git repo --case {tag}:case.json"));
    assert_eq!(judge("c0").exits(0).stderr, "probe 0 good\n");
    assert_eq!(judge("c1").exits(1).stdout, "bad\n");
    for tag in ["c2", "c3", "c4", "c5", "nothing"] {
        assert_eq!(judge(tag).aborts(tag).stdout, "");
    }
}
