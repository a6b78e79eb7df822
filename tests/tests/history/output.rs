use std::os::unix::fs::PermissionsExt;

use firstbad_tests::{assert_has, eventually, is_running, json};
use rustix::process::Signal;

use crate::*;

#[test]
fn an_out_that_cannot_be_used_is_refused_before_any_probe() {
    let sandbox = builds("gb");
    sandbox.ok("ln -s ref.csv link; ln ref.csv twin");
    let before = sandbox.snapshot("");
    for (flags, message) in [
        ("--out nowhere/result.json", "cannot write --out"),
        ("--out hist", "not a directory"),
        ("--out ref.csv", "would change"),
        ("--out link", "would change"),
        ("--out twin", "would change"),
        ("--out hist/r0/pipeline.py", "would change"),
        ("--logs hist/r1/logs", "would change"),
        ("--logs hist/logs", "one more build"),
        ("--work-dir hist/work/here", "one more build"),
        ("--journal ref.csv", "would change"),
        ("--journal same --out same", "would change"),
    ] {
        sandbox.sh(&format!("bisect-run {PIPELINES} {flags}")).aborts(message);
    }
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn the_result_goes_to_files_pipes_and_stdout() {
    let sandbox = builds("gb");
    let search = format!("bisect-run {PIPELINES}");
    assert_eq!(sandbox.ok(&format!("umask 022; {search} --out '결과 1.json'")), "");
    assert_eq!(sandbox.path("결과 1.json").metadata().unwrap().permissions().mode() & 0o777, 0o644);
    for rest in [
        "--out -",
        "--out=/dev/stdout",
        "--out /dev/stdout | cat",
        "--out /dev/fd/3 3>&1 >/dev/null",
    ] {
        assert_eq!(sandbox.sh(&format!("{search} {rest}")).json()["first_bad"], "r1", "{rest}");
    }
    let piped = sandbox.sh(&format!("mkfifo pipe; cat pipe & {search} --out pipe; wait"));
    assert_eq!(piped.json()["command"][0], "bisect-run");
    sandbox.sh(&format!("{search} --exit-zero --out /dev/full")).aborts("cannot write");
    sandbox.sh(&format!("{search} >&-")).exits(0);
}

#[test]
fn quiet_leaves_one_line_and_verbose_and_logs_keep_the_output() {
    let sandbox = builds("gb");
    let search = |flags| sandbox.sh(&format!("bisect-run {PIPELINES} {flags}")).exits(0);
    assert_eq!(search("-q").stderr, "First bad build: r1\n");
    search("-v --logs logs").says("\ntotal=7\n");
    assert_eq!(sandbox.ok("cd logs; grep . *"), "001-r0.log:total=7\n002-r1.log:total=8");
}

#[test]
fn the_suggested_commands_work_when_pasted() {
    for (letters, code, word) in
        [("ggb", 0, "holds"), ("gbg", 125, "r2: good"), ("gub", 125, "r1\n")]
    {
        let sandbox = builds(letters);
        let told = sandbox.sh("bisect-run --hist hist --setup ': \"a b\"\n:' -- sh {}/test").stderr;
        let pasted = sandbox.sh(told.rsplit(":\n  ").next().unwrap()).says(word);
        assert_eq!(pasted.status.code(), Some(if letters == "gbg" { 1 } else { code }));
    }
}

#[test]
fn a_signal_leaves_a_result_and_nothing_else() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let sandbox = builds("gggbb");
        sandbox.write("hist/r2/test", "touch $FIRSTBAD_TMP/litter; sleep 600 & echo $! >pid; wait");
        let search = sandbox.start(&format!("bisect-run --hist hist --out result.json {TEST}"));
        eventually("the slow probe", || !sandbox.read("pid").is_empty());
        search.signal(signal);
        search.finish().dies_of(signal);
        let result = sandbox.json("result.json");
        assert_has(
            &result,
            json!({"status": "aborted", "probes": ["r0", "r4", "r2"], "undecided": []}),
        );
        assert_eq!(result["runs"][2]["verdict"], "cancelled");
        eventually("the child to end", || !is_running(&sandbox.read("pid")));
        sandbox.assert_no_scratch();
    }
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let sandbox = builds("gb");
    sandbox.write("hist/r0/test", "kill -HUP $PPID; sleep 0.2");
    assert_eq!(
        sandbox.sh(&format!("nohup bisect-run --hist hist {TEST}")).exits(0).json()["first_bad"],
        "r1"
    );
}

#[test]
fn a_signal_ends_the_wait_for_a_reader() {
    let sandbox = builds("gb");
    sandbox.ok("mkfifo unread");
    let search = sandbox.start(&format!("bisect-run --hist hist --out unread {TEST}"));
    eventually("the probes", || runs(&sandbox).len() == 4);
    search.signal(Signal::INT);
    search.finish().dies_of(Signal::INT);
    sandbox.assert_no_scratch();
}

#[test]
fn a_run_that_is_refused_has_made_nothing() {
    let sandbox = builds("gb");
    sandbox.write("notes", "no journal\n");
    let before = sandbox.snapshot("");
    for tool in ["bisect-run --hist hist", "verify --hist hist", "row-bisect --csv ref.csv"] {
        for (flags, cause) in [
            ("-j 0 --journal new", "--jobs"),
            ("--retry-unknown", "needs --journal"),
            ("--timeout never --journal new", "--timeout"),
            ("--launcher nowhere --journal new", "launcher"),
            ("--journal new --out new", "would change"),
            ("--journal notes", "holds something else"),
        ] {
            let line = format!("{tool} --logs deep/logs --work-dir deep/work {flags} -- true");
            sandbox.sh(&line).aborts(cause);
            assert_eq!(sandbox.snapshot(""), before, "{line}");
        }
    }
}

#[test]
fn the_journal_may_lie_among_the_logs() {
    let sandbox = builds("gb");
    sandbox.ok(&format!("bisect-run --hist hist --logs new --journal new/journal {TEST}"));
    assert_eq!(sandbox.ok("ls new"), "001-r0.log\n002-r1.log\n003-r0.log\n004-r1.log\njournal");
}
