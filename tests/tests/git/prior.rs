//! The likely commits are asked first.

use firstbad_tests::{Commit, Value, assert_has, json};

use crate::*;

const LINE: &str = "8 of 64 commits change files that the test reads.";
const TEST: &str = "-- sh -c '! grep parse_header src/lib'";

/// Of c1 to c64, every eighth changes `src/lib`, and c24 breaks it. The others change `n` alone.
fn project_with(more: impl Fn(usize) -> Vec<(&'static str, String)>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repository((0..=64_usize).map(|number| {
        let bug = if number >= 24 { "  parse_header\n" } else { "" };
        let library = ("src/lib", format!("{bug}\n\nversion {}\n", number / 8));
        let files = [vec![library, ("README.md", "text".into())], more(number)].concat();
        Commit { parents: Vec::from_iter(number.checked_sub(1)), files }
    }));
    sandbox
}

fn project() -> Sandbox {
    project_with(|_| Vec::new())
}

/// Whether reading a file moves its access time here. If not, the test says that it skipped.
fn has_access_times(sandbox: &Sandbox) -> bool {
    let file = sandbox.path("stream");
    std::fs::read(&file).unwrap();
    let times = file.metadata().unwrap();
    let moves = times.accessed().unwrap() > times.modified().unwrap();
    if !moves {
        eprintln!("skipped: this file system keeps no access times");
    }
    moves
}

fn between_the_ends(result: &Value) -> Vec<String> {
    let mut asked = searched(result);
    asked.drain(..2);
    asked.sort();
    asked.dedup();
    asked
}

#[test]
fn a_commit_that_fits_the_files_and_the_words_takes_two_probes() {
    let sandbox = project();
    if !has_access_times(&sandbox) {
        return;
    }
    let before = sandbox.snapshot("repo");
    for flags in ["", "--incremental", "--first-parent", "--no-prove"] {
        let result = search(&sandbox, &format!("{flags} {TEST}")).says(LINE).exits(0).json();
        assert_eq!(between_the_ends(&result), ["c23", "c24"], "{flags}");
        assert_has(&result["prior"], json!({"basis": "reads", "commits": 64, "suspects": 8}));
    }
    for flags in ["-j 3", "--ends lazy", "--flaky", "--confirm"] {
        assert_blames(search(&sandbox, &format!("{flags} {TEST}")).says(LINE), "c24");
    }
    let fix = "--find-fix --bad c0 --good c64 -- grep parse_header src/lib";
    let result = sandbox.sh(&format!("bisect-run --git repo {fix}")).says(LINE).json();
    assert_eq!(between_the_ends(&result), ["c23", "c24"]);
    assert_eq!(sandbox.snapshot("repo"), before);
}

#[test]
fn the_words_come_from_the_script_or_from_the_failure() {
    let sandbox = project();
    if !has_access_times(&sandbox) {
        return;
    }
    sandbox.script("worded", "! grep -q 'parse_header' src/lib");
    sandbox.script("printing", "! grep '^  p' src/lib");
    for script in ["worded", "printing"] {
        let result = search(&sandbox, &format!("-- $WORK/{script}")).json();
        assert_eq!(between_the_ends(&result), ["c23", "c24"], "{script}");
    }
}

#[test]
fn it_is_off_where_it_is_not_wanted_or_has_nothing_to_go_on() {
    let sandbox = project();
    let halving = search(&sandbox, &format!("--prior none {TEST}")).json();
    assert_eq!(between_the_ends(&halving), ["c16", "c20", "c22", "c23", "c24", "c32"]);
    for arguments in [
        format!("--detour neighbours {TEST}"),
        format!("--path n {TEST}"),
        "--no-checkout -- sh -c '! git show BISECT_HEAD:src/lib | grep parse_header'".into(),
        "-- sh -c 'test $(cat n) -lt 24'".into(),
    ] {
        let result = search(&sandbox, &arguments).json();
        assert_eq!((searched(&result), result.get("prior")), (searched(&halving), None));
    }
}

#[test]
fn a_wrong_guess_still_finds_the_culprit() {
    let sandbox = project();
    let test = "-- sh -c 'grep parse_header src/lib; test $(git rev-list --count HEAD) -lt 44'";
    assert_blames(search(&sandbox, test).says("commits change files"), "c43");
}

#[test]
fn where_the_reads_tell_nothing_it_goes_by_paths() {
    let sandbox = project();
    for test in [
        "cp -r . {tmp}/all; ! grep parse_header src/lib",
        "! git show HEAD:src/lib | grep parse_header",
    ] {
        let outcome = search(&sandbox, &format!("-- sh -c '{test}'"));
        let result = outcome.says("64 of 64 commits change files other than docs").json();
        assert_eq!(result["prior"]["basis"], "paths");
        assert_eq!(between_the_ends(&result), ["c23", "c24"]);
    }
}

#[test]
fn a_resumed_search_keeps_its_prior_and_any_search_reuses_the_verdicts() {
    let sandbox = project();
    let whole = search(&sandbox, TEST).json();
    for most in 1..=3 {
        let journal = format!("--journal ../journal{most}");
        search(&sandbox, &format!("{journal} --max-probes {most} {TEST}")).exits(125);
        let [resumed, replayed] =
            [(); 2].map(|()| search(&sandbox, &format!("{journal} {TEST}")).json());
        assert_has(&resumed, json!({"reused": most, "prior": whole["prior"]}));
        assert_eq!(between_the_ends(&resumed), between_the_ends(&whole));
        assert_has(&replayed, json!({"reused": resumed["probe_count"], "prior": whole["prior"]}));
    }
    for [first, second] in [["auto", "none"], ["none", "auto"]] {
        let run = |prior| search(&sandbox, &format!("--journal ../{first} --prior {prior} {TEST}"));
        let probes = run(first).json()["probe_count"].clone();
        assert_has(&run(second).exits(0).json(), json!({"reused": probes, "probe_count": probes}));
    }
}

#[test]
fn a_range_lists_its_likeliest_candidates_and_the_report_has_both() {
    let sandbox = project();
    let outcome = search(&sandbox, &format!("--max-probes 2 --out ../bisect_result.json {TEST}"));
    outcome.exits(125).says("the likeliest of them:\n").says(" c24 (not asked)\n");
    let result = sandbox.json("bisect_result.json");
    let likeliest = result["prior"]["likeliest"][0].as_str().unwrap();
    assert_eq!(result["subjects"][likeliest], "c24");
    assert_eq!(result["candidates"].as_array().unwrap().len(), 64);
    sandbox.sh("report");
    let report = sandbox.read("bisect_report.md");
    assert!(report.contains(" of 64 commits change files"), "{report}");
    assert!(report.contains(&format!("the likeliest of them: `{}` c24", &likeliest[..12])));
}

#[test]
fn odd_names_huge_diffs_and_missing_blobs_cost_no_more_than_the_guess() {
    let sandbox = project_with(|number| {
        let version = number / 8;
        let huge = format!("{version} word ").repeat(200_000);
        vec![
            ("src/a b", version.to_string()),
            ("\"src/t\\tab\"", version.to_string()),
            ("src/é", huge),
        ]
    });
    let test = "-- sh -c 'cat src/* >/dev/null; ! grep parse_header src/lib'";
    let result = search(&sandbox, test).exits(0).json();
    assert_eq!(subjects(&result, "first_bad"), "c24");
    assert!(result["prior"].is_object());

    let sandbox = project();
    sandbox.ok("git -C repo config uploadpack.allowFilter true
        git clone -q --filter=blob:none file://$PWD/repo partial");
    let before = sandbox.snapshot("partial");
    let outcome = sandbox.sh(&format!("bisect-run --git partial --good c0 {TEST}"));
    assert_blames(if has_access_times(&sandbox) { outcome.says(LINE) } else { outcome }, "c24");
    assert_eq!(sandbox.snapshot("partial"), before);
}

#[test]
fn a_git_that_hangs_or_fails_on_the_commits_does_not_hold_the_search_up() {
    let sandbox = project();
    let git = sandbox.ok("command -v git");
    for (call, fault) in [
        ("*--stdin*--name-only*", "exec sleep 600"),
        ("*-U0*", "sleep 600"),
        ("*diff-tree?--stdin*", "exit 128"),
    ] {
        sandbox
            .script("odd/git", &format!("case $* in {call}) {fault} ;; esac; exec {git} \"$@\""));
        let line = format!("PATH=$WORK/odd:$PATH bisect-run --git repo --good c0 {TEST}");
        assert_blames(sandbox.sh(&line), "c24");
    }
    sandbox.assert_no_scratch();
}

#[test]
fn a_tree_that_was_read_through_once_tells_nothing_later() {
    let name = |number| &*format!("data/{number}").leak();
    let sandbox = project_with(|_| (0..60).map(|number| (name(number), "same".into())).collect());
    // It leaves two files unread, as git does those that were written a second before its index.
    let test = "cat n data/* >/dev/null; ! git show HEAD:src/lib | grep parse_header";
    let result = search(&sandbox, &format!("-- sh -c '{test}'")).json();
    assert_eq!(result["prior"]["basis"], "paths");
}

#[test]
fn a_file_that_is_only_written_is_not_read_and_one_that_is_removed_may_be() {
    let sandbox = project();
    if !has_access_times(&sandbox) {
        return;
    }
    for more in ["touch n", "echo 0 >t; mv t n", "rm src/lib", "rm -r src"] {
        let test = format!("grep parse_header src/lib; found=$?; {more}; test $found = 1");
        assert_blames(search(&sandbox, &format!("-- sh -c '{test}'")).says(LINE), "c24");
    }
}

#[test]
fn the_users_attributes_and_variables_do_not_change_the_diffs() {
    let sandbox = project_with(|_| vec![(".gitattributes", "lib -diff".into())]);
    let variables = "GIT_GLOB_PATHSPECS=1 GIT_DIFF_OPTS=-u50";
    let line = format!("cd repo/src; {variables} bisect-run --git . --good c0 {TEST}");
    assert_eq!(between_the_ends(&sandbox.sh(&line).json()), ["c23", "c24"]);
}

#[test]
fn the_result_has_the_prior_that_chose_the_probes() {
    let sandbox = project();
    if !has_access_times(&sandbox) {
        return;
    }
    let test = "grep -q \"version 8\" src/lib && cat n >/dev/null; ! grep parse_header src/lib";
    let result = search(&sandbox, &format!("--ends lazy -- sh -c '{test}'")).json();
    assert_eq!(result["prior"]["suspects"], 8);
}
