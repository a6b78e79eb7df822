//! The checks before a build is blamed.

use firstbad_tests::{Commit, Value, assert_has, json, optional, subjects};

use crate::*;

/// Builds 1 to 32. The test runs `first` with the number of its run in `$run`, and fails from 27 on.
fn lab(first: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("seq 32 >list");
    let bug = "[ $1 -lt 27 ] || ! echo assertion failed";
    sandbox.script("test", &format!("echo $1 >>runs; run=$(wc -l <runs)\n{first}\n{bug}"));
    sandbox
}

fn search(sandbox: &Sandbox, flags: &str) -> firstbad_tests::Outcome {
    sandbox.sh(&format!("bisect-run --list list {flags} -- ./test {{}}"))
}

fn with(result: &Value, key: &str, value: &str) -> Vec<String> {
    let runs = result["runs"].as_array().unwrap().iter().filter(|run| run[key] == value);
    runs.map(|run| run["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_terminal_and_the_report_say_what_was_proved() {
    let sandbox = lab("");
    let proved =
        "Proved: the build before it is good, and it failed again after a run that passed.";
    for (flags, line, code, checks) in [
        ("", proved, 0, &["26", "27"][..]),
        ("--match assertion", proved, 0, &["26", "27"]),
        ("--prove --no-prove", "Not proved: that it fails as the bad end does, or", 0, &[]),
        ("--max-probes 8", "before the experiments were over", 125, &["26"]),
    ] {
        search(&sandbox, &format!("{flags} --out bisect_result.json")).exits(code).says(line);
        let result = sandbox.json("bisect_result.json");
        assert_has(
            &result,
            json!({"candidates": ["27"], "proved": line == proved, "warnings": []}),
        );
        assert_eq!(with(&result, "role", "confirm"), checks);
        sandbox.ok("report");
        assert!(sandbox.read("bisect_report.md").contains(line));
    }
}

#[test]
fn a_pipeline_is_proved_only_on_request() {
    let sandbox = builds("ggbb");
    let result = |flags| sandbox.sh(&format!("bisect-run {PIPELINES} {flags}")).exits(0).json();
    assert_has(&result(""), json!({"probe_count": 4, "proved": false}));
    assert_has(&result("--prove"), json!({"probe_count": 6, "proved": true}));
}

#[test]
fn another_failure_is_passed_over_shown_beside_ours_or_hides_it() {
    let broken = |last, code| {
        lab(&format!(
            "[ $1 -lt 14 -o $1 -gt {last} ] || {{ echo 'no module: cart'; exit {code}; }}"
        ))
    };
    let both = "14 fails in another way than the bad end:\n  there: exited 2: no module: cart\n  \
                at the bad end: exited 1: assertion failed";
    for flags in ["", "--ends lazy", "--confirm"] {
        let result = search(&broken(18, 2), flags).exits(0).says(both).json();
        assert_has(&result, json!({"first_bad": "27", "proved": true}));
        assert!(with(&result, "aside", "other_failure").starts_with(&["16".into(), "14".into()]));
    }
    assert_eq!(search(&broken(18, 2), "-j 5").exits(0).json()["first_bad"], "27");

    for code in [1, 2] {
        let result = search(&broken(26, code), "").exits(125).says("another failure hides").json();
        assert_has(&result, json!({"status": "range", "last_good": "13", "first_bad": "27"}));
        assert_eq!(result["suspects"].as_array().unwrap().len(), 14);
    }
}

#[test]
fn a_compile_error_from_make_is_not_the_crash_that_is_looked_for() {
    if optional("cc", "a compile error from make").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|number| {
        let body = match number {
            12..18 => "return rate;",
            25.. => "*(volatile int *)8 = 1;",
            _ => "",
        };
        let source = format!("{}int main(void) {{ {body} }}\n", "\n".repeat(number));
        vec![("app.c", source), ("Makefile", "test: app\n\t./app\n".to_owned())]
    });
    let result = sandbox.sh("bisect-run --git repo --good c0 -- make").exits(0).says("rate").json();
    assert_eq!(
        [subjects(&result, "first_bad"), result["proved"].clone()],
        [json!("c25"), json!(true)]
    );
}

#[test]
fn a_test_that_breaks_down_blames_nobody_and_the_journal_serves_once_it_is_mended() {
    for (from, complaint) in (1..=8).flat_map(|it| [(it, "refused"), (it, "assertion failed")]) {
        // Whoever sees the test break down may stop the search before it notices.
        for flags in ["", "-j 3", "--ends lazy", &format!("--max-probes {}", from + 1)] {
            // However few runs the workers need, it breaks down by the culprit's at the latest.
            let hurry = if flags == "-j 3" { "[ $1 != 27 ] || seq 8 >>runs" } else { "" };
            let sandbox = lab(&format!(
                "{hurry}\n[ -e mended -o $run -lt {from} ] || {{ echo {complaint}; exit 1; }}"
            ));
            let result = search(&sandbox, &format!("--journal journal {flags}")).json();
            assert!(result["status"] != "found" || result["first_bad"] == "27", "{result:#}");

            sandbox.write("mended", "");
            let again = if flags.contains("--max") { "" } else { flags };
            let result = search(&sandbox, &format!("--journal journal {again}")).exits(0).json();
            assert_has(&result, json!({"first_bad": "27", "proved": true}));
            let result = search(&sandbox, "--journal journal --ends lazy").exits(0).json();
            assert!(again == "-j 3" || result["reused"] == result["probe_count"], "{result:#}");
        }
    }
}

#[test]
fn an_unstable_search_shows_the_new_failure_and_what_it_withdrew() {
    let sandbox = lab("[ $run -le 3 ] || { echo connection refused; exit 7; }");
    let said = search(&sandbox, "--journal journal").exits(1).says("something around the test");
    let result = said.says("| connection refused").says("Once that is mended").json();
    assert_eq!(
        with(&result, "aside", "withdrawn"),
        ["24", "20", "18", "17", "28", "30", "31", "16"]
    );
    assert!(!sandbox.read("journal").contains("refused"));
}

#[test]
fn a_fix_is_not_named_on_the_word_of_a_test_that_broke_down() {
    for from in 1..=8 {
        let sandbox = lab(&format!("[ -e mended -o $run -lt {from} ] && [ $1 -ge 11 ]; exit"));
        let result = search(&sandbox, "--find-fix --journal journal").json();
        let expected = match from {
            1..=2 => json!({"status": "no_boundary"}),
            3..=7 => json!({"status": "unstable"}),
            // It is over before the eighth run.
            _ => json!({"status": "found", "first_good": "11"}),
        };
        assert_has(&result, expected);
        sandbox.write("mended", "");
        let result = search(&sandbox, "--find-fix --journal journal").exits(0).json();
        assert_has(&result, json!({"first_good": "11", "proved": true}));
    }
}

#[test]
fn a_full_disk_is_an_abort_and_leaves_no_verdict() {
    let fill = "[ -e mended -o $(wc -l <runs) -le 2 ] || head -c 9 /dev/zero >/dev/full || exit 1";
    for (first, setup) in [(fill, "true"), ("", fill)] {
        let (sandbox, flags) =
            (lab(first), format!("--journal journal --setup 'touch runs; {setup}'"));
        let result = search(&sandbox, &flags).aborts("out of disk space").json();
        assert_eq!(with(&result, "verdict", "aborted").len(), 1);
        assert!(!sandbox.read("journal").contains("space"));
        sandbox.write("mended", "");
        assert_eq!(search(&sandbox, &flags).exits(0).json()["first_bad"], "27");
    }
}

#[test]
fn a_branch_with_a_bug_that_was_since_reverted_is_left_out() {
    // c1 has a bug that c2 reverts. c10 and c11 branch off c1, c12 merges them, and c13 is the culprit.
    let sandbox = Sandbox::new();
    sandbox.repository((0..=13_usize).map(|number| {
        let parents = match number {
            10 => vec![1],
            12 => vec![9, 11],
            _ => Vec::from_iter(number.checked_sub(1)),
        };
        let code = i32::from([1, 10, 11, 13].contains(&number));
        Commit { parents, files: vec![("app", format!("exit {code}"))] }
    }));
    for good in ["c0", "c3"] {
        for flags in ["", "--no-prove", "--confirm", "--rates 0,1"] {
            let search = format!("bisect-run --git repo --good {good} {flags} -- sh app");
            let result = sandbox.sh(&search).exits(0).json();
            assert_eq!(subjects(&result, "first_bad"), "c13", "{search}");
        }
    }
    let unknown = "sh -c '[ $(cat n) != 1 ] || exit 125; . ./app'";
    let search = |flags| {
        sandbox.sh(&format!("bisect-run --git repo --good c3 --prior none {flags} -- {unknown}"))
    };
    assert_eq!(search("--no-prove").exits(0).says("could not be judged").json()["proved"], false);
    assert_eq!(subjects(&search("").exits(0).json(), "first_bad"), "c13");
}

#[test]
fn a_merge_base_vouches_for_the_fix_of_an_older_commit() {
    // c0 has a bug that c1 fixes. The good end c2 lies beside the history, which merges c3 from c0.
    let commits = [
        (vec![], 1),
        (vec![0], 0),
        (vec![1], 0),
        (vec![0], 1),
        (vec![3], 1),
        (vec![1, 4], 0),
        (vec![5], 1),
    ];
    let sandbox = Sandbox::new();
    sandbox.repository(
        commits.map(|(parents, code)| Commit {
            parents,
            files: vec![("app", format!("exit {code}"))],
        }),
    );
    let result = sandbox.sh("bisect-run --git repo --good c2 -- sh app").exits(0).json();
    assert_eq!(subjects(&result, "first_bad"), "c6");
}
