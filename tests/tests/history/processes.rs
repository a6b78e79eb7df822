//! What becomes of a probe's processes: on Ctrl-Z, at its end, and when they want the terminal.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::time::Duration;

use firstbad_tests::{Runs, eventually, is_running, optional};
use rustix::process::Signal;

use crate::*;

/// Searches 1…32, which is bad from 27 on, and stops the search for a while when `test` asks for it.
fn paused(flags: &str, test: &str, pause: Duration) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("seq 32 >list; mkfifo gate");
    sandbox.script("test.sh", &format!("echo $1 >>runs; {test}"));
    let line = format!(
        "echo $$ >tool; exec bisect-run --list list --out result {flags} -- ./test.sh {{}}"
    );
    // As a shell starts a job. The system stops no group that nobody could wake.
    let search = sandbox.command("sh").args(["-c", &line]).process_group(0).start();
    eventually("the probe", || sandbox.read("pid").ends_with('\n'));
    search.signal(Signal::TSTP);
    for process in ["pid", "tool"] {
        let state = format!("ps -o stat= -p $(cat {process})");
        eventually("the stop", || sandbox.ok(&state).starts_with('T'));
    }
    sandbox.write("go", "");
    // Kept open to the end, so that the line waits for a probe that has not opened the pipe yet.
    let mut gate = File::options().read(true).write(true).open(sandbox.path("gate")).unwrap();
    writeln!(gate).unwrap();
    std::thread::sleep(pause);
    search.signal(Signal::CONT);
    search.finish().exits(0);
    assert_eq!(sandbox.json("result")["first_bad"], "27");
    sandbox
}

#[test]
fn ctrl_z_stops_the_probe_and_its_clock() {
    // It waits without forking: a shell that is stopped within a `vfork` is not listed as stopped.
    let wait = "timeout 600 sh -c 'echo $$ >pid; read line <>gate'";
    let test = format!("[ $1 != 16 ] || {wait}; [ $1 -lt 27 ]");
    let sandbox = paused("--timeout 5 --on-timeout bad", &test, Duration::from_secs(6));
    assert_eq!(sandbox.ok("grep -cx 16 runs"), "1");
    assert!(sandbox.json("result")["runs"][2]["seconds"].as_f64() < Some(5.0));
}

#[test]
fn a_probe_that_fails_across_a_pause_runs_again() {
    let impatient = "[ -e go ] || timeout 2 sh -c 'echo $$ >pid; exec sleep 600' || exit 1";
    let test = format!("[ $1 != 16 ] || {impatient}; [ $1 -lt 27 ]");
    assert_eq!(paused("", &test, Duration::ZERO).ok("grep -cx 16 runs"), "2");
}

#[test]
fn a_child_in_a_group_of_its_own_ends_with_the_probe_but_a_daemon_stays() {
    let sandbox = Sandbox::new();
    let start = |how, name| {
        format!(
            "{how} sh -c 'echo $$ >{name}; exec sleep 60' &\nuntil [ -s {name} ]; do sleep 0.05; done\n"
        )
    };
    sandbox.script("test.sh", &(start("timeout 60", "child") + &start("setsid", "daemon")));
    sandbox.sh("judge -- ./test.sh").exits(0);
    eventually("the child to end", || !is_running(&sandbox.read("child")));
    assert!(is_running(&sandbox.read("daemon")));
    sandbox.ok("kill $(cat daemon)");
}

#[test]
fn a_probe_cannot_wait_for_the_terminal() {
    if optional("script", "the test of the terminal").is_some() {
        let sandbox = Sandbox::new();
        let line = "judge -v --timeout 60 -- sh -c 'read x </dev/tty || exit 1'";
        let outcome = sandbox.sh(&format!("script -qec \"{line}\" /dev/null")).exits(1);
        assert!(outcome.stdout.contains("/dev/tty"), "{}", outcome.stdout);
    }
}

#[test]
fn a_second_search_keeps_the_logs_of_the_first() {
    let sandbox = builds("gb");
    for word in ["first", "second"] {
        sandbox.ok(&format!("bisect-run --hist hist --logs logs --setup 'echo {word}' {TEST}"));
    }
    assert_eq!(sandbox.ok("cd logs; head -qn1 001-r0.log 001-r0~2.log"), "first\nsecond");
}
