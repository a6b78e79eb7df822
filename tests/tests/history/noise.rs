use firstbad_tests::{Commit, Value, assert_has, json, subjects};

use crate::*;

/// `./noisy N` sets `$dice` from 0 to 99, by a seeded generator that its runs share.
fn noisy(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let roll = r#"seed=$(( ($(cat "$WORK/seed") * 1103515245 + 12345) % 2147483648 ))
                  echo $seed >"$WORK/seed"; dice=$(( seed / 65536 % 100 )); echo $1 >>"$WORK/runs""#;
    sandbox.script("noisy", &format!("{roll}\n{body}"));
    sandbox.ok("echo 1 >seed; seq 0 63 >list");
    sandbox
}

fn search(sandbox: &Sandbox, flags: &str, code: i32) -> Value {
    sandbox.sh(&format!("bisect-run --list list {flags} -- ./noisy {{}}")).exits(code).json()
}

const FLAKY_FROM_41: &str = "test $1 -lt 41 || test $dice -lt 50";

#[test]
fn a_flaky_test_is_bisected_with_and_without_its_rates() {
    for flags in ["--flaky", "--flaky --rates 0,0.5 --confidence 0.99"] {
        let result = search(&noisy(FLAKY_FROM_41), flags, 0);
        assert_has(&result, json!({"first_bad": "41", "last_good": "40", "candidates": ["41"]}));
        assert!(result["confidence"].as_f64().unwrap() >= 0.95);
        assert!(result["rates"]["good"].as_f64() < result["rates"]["bad"].as_f64());
        let own_bin =
            result["posterior"].as_array().unwrap().iter().find(|bin| bin["name"] == "41");
        assert_eq!(own_bin.unwrap()["probability"], result["confidence"]);
    }
    let fixed = search(&noisy("test $1 -ge 41 || test $dice -lt 50"), "--flaky --find-fix", 0);
    assert_eq!(fixed["first_good"], "41");
}

#[test]
fn exit_125_is_never_a_failure() {
    let result = search(&noisy("test $1 -lt 41 || test $dice -lt 50 || exit 125"), "--flaky", 1);
    assert_has(&result, json!({"status": "no_boundary", "first_bad": null}));
    assert!(result["reason"].as_str().unwrap().contains("would have been seen"));
}

#[test]
fn unknown_builds_and_max_probes_give_a_range() {
    let hidden = search(
        &noisy(&format!("case $1 in 40|41) exit 125; esac; {FLAKY_FROM_41}")),
        "--flaky",
        125,
    );
    assert_has(&hidden, json!({"status": "range", "candidates": ["40", "41", "42"]}));
    let cut_short = search(&noisy(FLAKY_FROM_41), "--flaky --max-probes 8", 125);
    assert_has(&cut_short, json!({"status": "range", "probe_count": 8}));
}

#[test]
fn a_metric_steps_up_or_down_with_no_threshold() {
    for (level, ratio) in [(1200, 1.2), (800, 0.8)] {
        let body = format!("echo took $(( ($1 < 41 ? 1000 : {level}) + dice / 3 )) ms");
        let result = search(&noisy(&body), "--metric 'took (.*) ms'", 0);
        assert_eq!(result["first_bad"], "41");
        assert!((result["metric"]["ratio"].as_f64().unwrap() - ratio).abs() < 0.05);
        assert!(result["runs"][0]["value"].is_f64());
    }
    let unreadable = search(&noisy("echo took nan ms"), "--metric 'took (.*) ms'", 125);
    assert_eq!(unreadable["status"], "undecided");
}

#[test]
fn a_slope_gives_a_range_and_is_called_gradual() {
    let slower = "echo took $(( 1000 + $1 * 3 + dice / 2 )) ms";
    for (body, flags) in [(slower, "--metric 'took (.*) ms'"), ("test $dice -ge $1", "--flaky")] {
        let sandbox = noisy(body);
        let result = search(&sandbox, flags, 125);
        assert_eq!(result["status"], "range");
        assert!(result["reason"].as_str().unwrap().contains("gradual"), "{result}");
        assert!(result["candidates"].as_array().unwrap().len() > 32, "{result}");
        let line = format!("echo 1 >seed; firstbad build list {flags} -- ./noisy {{}}");
        assert_eq!(sandbox.sh(&line).exits(125).says("gradual").stdout, "");
    }
}

#[test]
fn repeats_skip_the_setup_and_each_has_its_own_journal_entry() {
    let sandbox = noisy(&format!("test -e $FIRSTBAD_TMP/$1 || exit 200; {FLAKY_FROM_41}"));
    let flags = "--flaky --journal journal --setup 'touch {tmp}/{}; echo {} >>setups'";
    search(&sandbox, &format!("{flags} --max-probes 15"), 125);
    let result = search(&sandbox, flags, 0);
    assert_has(
        &result,
        json!({"reused": 15, "probe_count": runs(&sandbox).len(), "first_bad": "41"}),
    );
    let in_a_row = |runs: &[String]| runs.chunk_by(|a, b| a == b).count();
    let expected = in_a_row(&runs(&sandbox)[..15]) + in_a_row(&runs(&sandbox)[15..]);
    assert_eq!(sandbox.read("setups").lines().count(), expected);
}

#[test]
fn a_noisy_search_runs_in_git_with_several_workers() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| vec![("size", (if n < 20 { 100 } else { 130 }).to_string())]);
    let result = sandbox
        .sh("bisect-run --git repo --good c0 -j 3 --metric '(.+)' -- cat size")
        .exits(0)
        .json();
    assert_eq!(subjects(&result, "first_bad"), "c20");
}

#[test]
fn settings_out_of_range_are_refused() {
    let sandbox = noisy("");
    for (flags, message) in [
        ("--flaky --rates 0.3", "two failure rates"),
        ("--flaky --rates 0.5,0.2", "the lower first"),
        ("--flaky --rates 0,30", "from 0 to 1"),
        ("--flaky --rates 0,nan", "from 0 to 1"),
        ("--flaky --confidence 95", "below 1"),
        ("--flaky --confidence nan", "below 1"),
        ("--confidence 0.9", "needs --flaky"),
        ("--metric took", "needs a group"),
        ("--flaky --wall-time", "--bad-above"),
    ] {
        sandbox.sh(&format!("bisect-run --list list {flags} -- ./noisy {{}}")).aborts(message);
    }
    assert!(runs(&sandbox).is_empty());
}

#[test]
fn builds_that_differ_the_same_in_every_repeat_need_a_clear_step() {
    let jitter = "$(( ($1 * $1 * 37 + $1 * 11) % 23 ))";
    let flat = search(&noisy(&format!("echo $((1000 + {jitter}))")), "--metric '(.+)'", 125);
    assert_has(&flat, json!({"status": "undecided", "first_bad": null}));
    let step = noisy(&format!("echo $((1000 + {jitter} + ($1 >= 41) * 200))"));
    assert_eq!(search(&step, "--metric '(.+)'", 0)["first_bad"], "41");
}

#[test]
fn a_flaky_search_without_a_rise_says_what_it_saw() {
    for (body, words) in [("test $1 -ge 41", "with --find-fix"), ("false", "in every run")] {
        let result = search(&noisy(body), "--flaky", 1);
        assert!(result["reason"].as_str().unwrap().contains(words), "{result}");
    }
    let always = search(&noisy("false"), "--flaky", 1);
    assert!(always["reason"].as_str().unwrap().contains("would have been seen"), "{always}");
    let unseen = search(&noisy("test $1 != 63 || exit 125"), "--flaky", 125);
    assert_has(&unseen, json!({"status": "range", "candidates": ["63"], "first_bad": null}));
}

#[test]
fn a_search_cut_short_claims_no_more_than_its_runs_show() {
    for (body, flags, status, words) in [
        ("true", "--flaky --max-probes 4", "range", "nothing changed with probability"),
        ("echo 10$dice", "--metric '(.+)' --max-probes 2", "range", "nothing changed with"),
        ("true", "--flaky --max-probes 1", "undecided", "--max-probes 1"),
    ] {
        let result = search(&noisy(body), flags, 125);
        assert_has(&result, json!({"status": status, "first_bad": null}));
        assert!(result["reason"].as_str().unwrap().contains(words), "{result}");
    }
}

#[test]
fn a_plain_search_sees_that_a_journal_contradicts_itself() {
    let sandbox = noisy(FLAKY_FROM_41);
    search(&sandbox, "--flaky --journal journal", 0);
    let before = runs(&sandbox).len();
    let result = search(&sandbox, "--journal journal", 1);
    assert_has(&result, json!({"status": "unstable", "first_bad": null}));
    assert_eq!(runs(&sandbox).len(), before);
}

/// c1 mends a fault of c0. The branch of c2 and c3 starts before that, and c4 merges it.
fn branch_from_before_a_fix() -> Sandbox {
    let sandbox = Sandbox::new();
    let commits = [(vec![], 20), (vec![0], 10), (vec![0], 20), (vec![2], 20), (vec![1, 3], 20)];
    sandbox.repository(
        commits
            .map(|(parents, size)| Commit { parents, files: vec![("size", format!("{size}\n"))] }),
    );
    sandbox
}

#[test]
fn a_branch_from_before_a_fix_gives_a_range_with_its_merge() {
    let sandbox = branch_from_before_a_fix();
    let search = |flags: &str| sandbox.sh(&format!("bisect-run --git repo --good c1 {flags}"));
    for flags in [
        "--flaky -- grep 10 size",
        "--metric '(.+)' -- cat size",
        "--no-prove -- grep 10 size",
        "--confirm --journal journal -- grep 10 size",
        "--journal journal -- grep 10 size",
    ] {
        let result = search(flags).exits(125).says("came in with a branch").json();
        assert_eq!(subjects(&result, "candidates"), json!(["c2", "c3", "c4"]), "{flags}");
    }
    search("--flaky --out bisect_result.json -- grep 10 size").exits(125);
    sandbox.ok("report");
    let report = sandbox.read("bisect_report.md");
    assert!(report.find("` c0 |").unwrap() < report.find("` c1 |").unwrap(), "{report}");
}

#[test]
fn no_change_since_a_merge_base_names_the_base() {
    let sandbox = branch_from_before_a_fix();
    for flags in ["--flaky -- grep 10 size", "--metric '(.+)' -- cat size"] {
        let search = format!("bisect-run --git repo --good c1 --bad c3 {flags}");
        sandbox.sh(&search).exits(1).says("The merge base").says("with --find-fix");
    }
}
