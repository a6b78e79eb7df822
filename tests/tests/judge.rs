//! `judge`: the tables of verdicts, and probes that misbehave.

use firstbad_tests::{Outcome, Sandbox, eventually, is_running};
use rustix::process::Signal;

const JUDGE: &str = "judge --rev '빌드 1' --input '참조 file.csv' --expect 42";

fn with_pipeline(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("참조 file.csv", "n\n42\n");
    sandbox.write("빌드 1/pipeline.py", format!("import os, sys, time\n{source}\n"));
    sandbox
}

#[track_caller]
fn assert_word(outcome: Outcome, word: &str) {
    let code =
        [("good", 0), ("bad", 1), ("unknown", 125)].iter().find(|(w, _)| *w == word).unwrap().1;
    assert_eq!(outcome.exits(code).stdout, format!("{word}\n"));
}

#[test]
fn only_a_wrong_total_is_bad() {
    for (source, word) in [
        ("print('total=42')", "good"),
        (r"sys.stdout.buffer.write(b'\xff\xfe\nsubtotal=3\n total = +042 \r\ntotal=42')", "good"),
        ("print('total=42' + sys.stdin.read())", "good"),
        ("print('total=43')", "bad"),
        ("print('total=-42')", "bad"),
        ("print('total=' + '9' * 100)", "bad"),
        ("print('total=43'); sys.exit(1)", "unknown"),
        ("print('total=43', flush=True); os.kill(os.getpid(), 9)", "unknown"),
        ("print('total=43', flush=True); os.abort()", "unknown"),
        ("print('total=42.5')", "unknown"),
        ("print('total=43', file=sys.stderr)", "unknown"),
        ("print('total=42'); print('total=43')", "unknown"),
        ("this is no python", "unknown"),
    ] {
        assert_word(with_pipeline(source).sh(&format!("echo 1 | {JUDGE}")), word);
    }
}

#[test]
fn a_missing_build_is_unknown_and_a_broken_question_aborts() {
    let sandbox = with_pipeline("print('total=42')");
    assert_word(sandbox.sh(&format!("{JUDGE} --rev nowhere")), "unknown");
    assert_word(sandbox.sh(&format!("{JUDGE} --rev .")), "unknown");
    for (flags, message) in [
        ("--input nowhere.csv", "nowhere.csv"),
        ("--input .", "no regular file"),
        ("--python nopython", "--python"),
        ("--expect 4.2", "an integer"),
        ("--timeout soon", "90s"),
        ("--expct 1", "did you mean --expect?"),
        ("stray", "belongs to no flag"),
        (">/dev/full", "cannot write"),
    ] {
        assert_eq!(sandbox.sh(&format!("{JUDGE} {flags}")).aborts(message).stdout, "");
    }
    sandbox.sh("judge").aborts("--help");
}

#[test]
fn a_closed_stdout_leaves_the_exit_code() {
    let sandbox = with_pipeline("print('total=1')");
    sandbox.sh(&format!("{JUDGE} >&- 2>&-")).exits(1);
    // `yes` ends only once the pipe has no reader.
    sandbox.ok(&format!("(yes || true; {JUDGE} || echo $? >code) | true"));
    assert_eq!(sandbox.read("code"), "1\n");
}

#[test]
fn nothing_is_written_into_the_build() {
    let sandbox = with_pipeline("import helper");
    sandbox.write("빌드 1/helper.py", "print('total=42')");
    let before = sandbox.snapshot("");
    assert_word(sandbox.sh(JUDGE), "good");
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn a_hanging_pipeline_is_killed_even_if_it_ignores_term() {
    let hang = "import signal; signal.signal(15, signal.SIG_IGN)\nprint('total=1', flush=True)\ntime.sleep(600)";
    assert_word(
        with_pipeline(hang).sh(&format!("{JUDGE} --timeout 0.5")).says("timed out"),
        "unknown",
    );
}

#[test]
fn a_child_that_holds_stdout_is_ended_and_delays_nothing() {
    let sandbox = with_pipeline("os.system('sleep 600 & echo $! >pid'); print('total=42')");
    assert_word(sandbox.sh(JUDGE), "good");
    eventually("the child to end", || !is_running(&sandbox.read("pid")));
}

#[test]
fn memory_does_not_grow_with_the_output() {
    // The probe reads the peak memory of its parent, which is `judge`, after 300 MB in one line.
    let flood = "for _ in range(300): sys.stdout.buffer.write(b'x' * 1_000_000)\n\
                 print('\\ntotal=42', flush=True)\n\
                 os.system(f'ps -o rss= -p {os.getppid()} >kilobytes')";
    let sandbox = with_pipeline(flood);
    assert_word(sandbox.sh(JUDGE), "good");
    assert!(sandbox.read("kilobytes").trim().parse::<u32>().unwrap() < 64_000);
}

#[test]
fn commands_are_judged_by_how_they_end() {
    let sandbox = Sandbox::new();
    for (flags, script, word) in [
        ("", "exit 0", "good"),
        ("", "exit 1", "bad"),
        ("", "exit 124", "bad"),
        ("", "exit 125", "unknown"),
        ("", "kill -SEGV $$", "bad"),
        ("", "exit 134", "bad"),
        ("--timeout 0.2", "sleep 60", "unknown"),
        ("--timeout 0.2 --on-timeout bad", "sleep 60", "bad"),
        ("--timeout 0.2 --on-timeout bad --setup 'sleep 60'", "exit 0", "unknown"),
        ("--setup false", "exit 1", "unknown"),
        ("--setup 'touch {tmp}/made'", "test -e {tmp}/made", "good"),
        ("--match '^boom$'", "echo boom >&2", "bad"),
        ("--match boom", "echo boom; kill -ABRT $$", "bad"),
        ("--match boom", "echo boom; exit 125", "unknown"),
        ("--match boom", "exit 1", "unknown"),
        ("--match boom --setup 'echo boom'", "exit 0", "good"),
        ("--metric 't=(.*)' --bad-above 5", "echo t=9; echo t=5", "good"),
        ("--metric 't=(.*)' --bad-above 5", "echo t=5.1", "bad"),
        ("--metric 't=(.*)' --bad-below -1e3", "echo t=-1001", "bad"),
        ("--metric 't=(.*)' --bad-above 5", "echo t=inf", "unknown"),
        ("--metric 't=(.*)' --bad-above 5", "echo t=nan", "unknown"),
        ("--metric 't=(.*)' --bad-above 5", "echo nothing", "unknown"),
        ("--metric 't=(.*)' --bad-above 5", "echo t=9; exit 1", "unknown"),
        ("--wall-time --bad-above 0.1", "sleep 0.2", "bad"),
    ] {
        assert_word(sandbox.sh(&format!("judge {flags} -- sh -c '{script}'")), word);
    }
    for (arguments, message) in [
        ("-- no-such-test", "could not be started"),
        ("-- sh -c 'exit 127'", "exited 127"),
        ("-- sh -c 'exit 130'", "no verdict"),
        ("-- sh -c 'kill -KILL $$'", "SIGKILL"),
        ("--setup no-such-tool -- true", "the setup `no-such-tool` exited 127"),
        ("--match '(' -- true", "no regular expression"),
        ("--metric 't=.*' --bad-above 1 -- true", "needs a group"),
        ("--wall-time --bad-above nan -- true", "takes a number"),
        ("--wall-time -- true", "--bad-above"),
    ] {
        sandbox.sh(&format!("judge {arguments}")).aborts(message);
    }
    sandbox.assert_no_scratch();
}

#[test]
fn a_signal_ends_the_probe_and_then_the_judge() {
    let sandbox = Sandbox::new();
    let judge = sandbox.start("judge -- sh -c 'echo $$ >pid; sleep 600'");
    eventually("the probe", || !sandbox.read("pid").is_empty());
    judge.signal(Signal::TERM);
    assert_eq!(judge.finish().dies_of(Signal::TERM).stdout, "");
    assert!(!is_running(&sandbox.read("pid")));
    sandbox.assert_no_scratch();
}
