//! `--launcher` and `--work-dir`, with plain wrappers in place of a scheduler.

use firstbad_tests::{Running, Sandbox, Value, eventually, is_running, json};
use rustix::process::Signal;

const BUILDS: &str = "--list builds --work-dir shared";
const ROWS: &str = "--csv rows.csv --work-dir shared";
const TEST: &str = "-- ./test.sh {}";
const LOADER: &str = "-- sh -c '! grep -q ^5,'";

/// Builds 1 to 8, bad from 5 on, and as many rows. The test runs `first`, then judges `$1`.
fn lab(first: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("seq 8 >builds; (echo id,name; seq -f %g,x 8) >rows.csv");
    sandbox.script("test.sh", &format!("{first}\n[ $1 -lt 5 ]"));
    sandbox
}

/// A command line for each searcher, with the key and the value of its answer.
fn searches(flags: &str) -> [(String, &'static str, Value); 3] {
    [
        (format!("bisect-run {BUILDS} {flags} {TEST}"), "first_bad", json!("5")),
        (format!("verify {BUILDS} {flags} {TEST}"), "boundary", json!("5")),
        (format!("row-bisect {ROWS} {flags} {LOADER}"), "bad_row", json!(5)),
    ]
}

fn bisect(flags: &str) -> String {
    format!("bisect-run {BUILDS} --no-prove {flags} {TEST}")
}

#[track_caller]
fn assert_clean(sandbox: &Sandbox) {
    assert_eq!(sandbox.ok("ls -A shared"), "");
    sandbox.assert_no_scratch();
}

#[track_caller]
fn assert_found(sandbox: &Sandbox, result: &Value) {
    assert_eq!((&result["first_bad"], &result["undecided"]), (&json!("5"), &json!([])));
    assert_clean(sandbox);
}

/// A line for the test: on its first run at build 4, it notes its id, runs `trap` and hangs.
fn hang_once(trap: &str) -> String {
    format!(
        "if [ $1 = 4 ] && [ ! -e pid ]; then {trap}\necho $$ >id; mv id pid; sleep 300 & wait; fi"
    )
}

fn start_until_hung(sandbox: &Sandbox, flags: &str) -> Running {
    let search = sandbox.start(&bisect(flags));
    eventually("the test to hang", || sandbox.path("pid").exists());
    search
}

#[test]
fn every_searcher_works_through_env_and_nice() {
    let sandbox = lab(r#"[ "$SETTING" = "a b" ] || exit 125"#);
    let flags = r#"-j3 --launcher 'nice env "SETTING=a b"' --setup '[ "$SETTING" ]'"#;
    for (line, key, answer) in searches(flags) {
        assert_eq!(sandbox.sh(&line).exits(0).json()[key], answer);
        assert_clean(&sandbox);
    }
}

#[test]
fn the_launchers_exit_code_is_ignored() {
    let sandbox = lab("");
    sandbox.script("launch", r#"code=$1; shift; "$@"; exit $code"#);
    for code in [0, 1, 143] {
        for (line, key, answer) in searches(&format!("-j4 --launcher './launch {code}'")) {
            assert_eq!(sandbox.sh(&line).exits(0).json()[key], answer);
        }
    }
}

#[test]
fn a_failed_launch_is_tried_twice_more_and_then_aborts() {
    std::thread::scope(|scope| {
        for (line, ..) in searches("--launcher ./launch --exit-zero") {
            scope.spawn(move || {
                let sandbox = lab("");
                sandbox.script("launch", "echo try >>tries; echo no such queue >&2; exit 1");
                let result = sandbox.sh(&line).aborts("| no such queue").json();
                assert_eq!(result["status"], "aborted");
                assert_eq!(result["runs"][0]["verdict"], "aborted");
                assert_eq!(sandbox.read("tries").lines().count(), 3);
                assert_clean(&sandbox);
            });
        }
    });
}

#[test]
fn a_third_try_counts_as_the_same_probe() {
    let sandbox = lab("");
    sandbox.script("launch", r#"echo >>tries; [ $(wc -l <tries) -gt 2 ] && exec "$@""#);
    let result = sandbox.sh(&bisect("--launcher ./launch")).exits(0).says("tried again").json();
    assert_found(&sandbox, &result);
    assert_eq!(result["probes"], json!(["1", "8", "4", "6", "5"]));
}

#[test]
fn a_launcher_that_is_none_is_explained() {
    let sandbox = lab("");
    sandbox.sh(&bisect("--launcher no-such-launcher")).aborts("cannot find the launcher");
    sandbox.sh(&bisect("--launcher ''")).aborts("--launcher");
    sandbox.sh(&bisect(r#"--launcher 'env "'"#)).aborts("quoted as in a shell");
    sandbox.sh(&bisect("--launcher true")).aborts("must run the words that are added to it");
}

#[test]
fn an_outcome_may_show_late() {
    let sandbox = lab("");
    let delay = r#""$@"; cd "$3"; mv outcome.json late
                   setsid sh -c 'touch apart; sleep 0.3; mv late outcome.json' >/dev/null 2>&1 &
                   until [ -e apart ]; do sleep 0.02; done"#;
    sandbox.script("launch", delay);
    let outcome = sandbox.sh(&bisect("--launcher ./launch")).exits(0);
    assert!(!outcome.stderr.contains("tried again"), "{}", outcome.stderr);
    assert_found(&sandbox, &outcome.json());
}

#[test]
fn several_copies_of_the_job_run_the_probe_once() {
    let sandbox = lab("echo $1 >>ran");
    sandbox.script("launch", r#""$@" & "$@" & "$@"; wait"#);
    assert_found(&sandbox, &sandbox.sh(&bisect("--launcher ./launch")).exits(0).json());
    assert_eq!(sandbox.read("ran"), "1\n8\n4\n6\n5\n");
}

#[test]
fn the_timeout_counts_on_the_node_and_not_in_the_queue() {
    // The other verdicts come from the journal, so that no probe has to beat the clock.
    let sandbox = lab("[ $1 != 2 ] || { [ -e hang ] || exit 125; sleep 300; }");
    let builds = format!("{BUILDS} --journal journal --retry-unknown");
    sandbox.ok(&format!("verify {builds} {TEST}; touch hang"));
    sandbox.script("launch", r#"sleep 1; touch dequeued; exec "$@""#);
    let line = format!("verify {builds} -j8 --timeout 0.5 --launcher ./launch {TEST}");
    assert_eq!(sandbox.sh(&line).exits(0).json()["unknown_builds"], json!(["2"]));
    let hung: Value = sandbox.ok("tail -n 1 journal").parse().unwrap();
    assert!(sandbox.path("dequeued").exists() && hung["reason"] == "timed out", "{hung}");
    assert!(hung["seconds"].as_f64() >= Some(1.5), "{hung}");
}

#[test]
fn what_a_test_makes_of_the_schedulers_signal_is_no_verdict() {
    // The test is signalled before the job's first process, and turns that into the wrong verdict.
    // That process is held still until the test's end of a pipe has closed, and signalled then.
    for (build, code) in [(4, 1), (5, 0)] {
        let sandbox = lab(&format!(
            "if [ $1 = {build} ] && mkdir once; then
                 mkfifo alive; kill -STOP $PPID
                 setsid sh -c \"cat alive; kill $PPID; kill -CONT $PPID\" &
                 exec 3>alive; exit {code}
             fi"
        ));
        let outcome = sandbox.sh(&bisect("--launcher env")).exits(0).says("the job got SIGTERM");
        assert_found(&sandbox, &outcome.json());
        // A node lingers after every probe, for a signal that is later still.
        let runs = outcome.json()["runs"].as_array().unwrap().clone();
        assert!(runs.iter().all(|run| run["seconds"].as_f64() >= Some(0.25)), "{runs:?}");
    }
}

#[test]
fn a_killed_probe_is_tried_again_but_a_high_exit_code_is_not() {
    let sandbox = lab("if [ $1 = 4 ] && mkdir once; then kill -KILL $$; fi");
    let outcome = sandbox.sh(&bisect("--launcher env")).exits(0).says("killed by SIGKILL");
    assert_found(&sandbox, &outcome.json());

    let loader = "-- sh -c 'echo >>ran; ! grep -q ^5, || exit 255'";
    let result = sandbox.sh(&format!("row-bisect {ROWS} --launcher env {loader}")).exits(0).json();
    assert_eq!(result["bad_row"], 5);
    assert_eq!(result["probe_count"], sandbox.read("ran").lines().count());
}

#[test]
fn a_probe_that_no_longer_matters_is_ended() {
    let sandbox = lab("if [ $1 -lt 4 ] && [ $1 -gt 1 ]; then echo $$ >>pids; exec sleep 300; fi
                       until [ -s pids ]; do sleep 0.05; done");
    let result = sandbox.sh(&bisect("-j8 --launcher nice")).exits(0).json();
    assert_found(&sandbox, &result);
    assert!(result["runs"].as_array().unwrap().iter().any(|run| run["verdict"] == "cancelled"));
    assert!(!sandbox.read("pids").lines().any(is_running));
}

/// Like `ssh`, this passes on no signal, and its job can outlive it.
const REMOTE: &str = r#"echo $$ >launcher; setsid "$@" >/dev/null 2>&1 & wait"#;

#[test]
fn an_interrupt_leaves_no_process_and_a_journal_goes_on() {
    for launcher in ["env", "./remote"] {
        let sandbox = lab(&format!("echo $1 >>ran; {}", hang_once("trap '' TERM")));
        sandbox.script("remote", REMOTE);
        let flags = format!("--launcher {launcher} --journal journal");
        let search = start_until_hung(&sandbox, &flags);
        search.signal(Signal::INT);
        assert_eq!(search.finish().dies_of(Signal::INT).json()["status"], "aborted");
        assert!(!is_running(&sandbox.read("pid")), "{launcher}");
        assert_clean(&sandbox);

        let result = sandbox.sh(&bisect(&flags)).exits(0).json();
        assert_found(&sandbox, &result);
        assert_eq!(result["reused"], 2);
        assert_eq!(sandbox.read("ran"), "1\n8\n4\n4\n6\n5\n");
    }
}

#[test]
fn a_job_that_outlives_its_launcher_is_stopped_before_the_next_try() {
    let overlap = "if [ -e pid ] && kill -0 $(cat pid); then exit 1; fi";
    let sandbox = lab(&format!("{overlap}\n{}", hang_once("trap '' TERM")));
    sandbox.script("remote", REMOTE);
    let search = start_until_hung(&sandbox, "--launcher ./remote");
    sandbox.ok("kill -KILL $(cat launcher)");
    assert_found(&sandbox, &search.finish().exits(0).says("4 will be tried again").json());
}

#[test]
fn a_launcher_that_misses_the_first_term_gets_another() {
    let sandbox = lab("");
    let deaf_at_first = r#"trap 'trap "touch withdrawn; exit" TERM' TERM; touch pid
                           while :; do sleep 0.1; done"#;
    sandbox.script("launch", deaf_at_first);
    let search = start_until_hung(&sandbox, "--launcher ./launch");
    search.signal(Signal::TERM);
    search.finish().dies_of(Signal::TERM);
    assert!(sandbox.path("withdrawn").exists());
}

#[test]
fn a_launcher_that_will_not_end_is_killed_while_the_search_goes_on() {
    let sandbox = lab("until [ -e pid ]; do sleep 0.05; done
                       [ $1 != 5 ] || ! kill -0 $(cat pid) || touch overtaken");
    // One probe of an early build sticks in the queue.
    let stuck = r#"if grep -q '"label": *"[23]"' "$3/order.json" && mkdir once; then
                       trap '' TERM; echo $$ >id; mv id pid; exec sleep 300
                   fi; exec "$@""#;
    sandbox.script("launch", stuck);
    assert_found(&sandbox, &sandbox.sh(&bisect("-j5 --launcher ./launch")).exits(0).json());
    assert!(sandbox.path("overtaken").exists());
    assert!(!is_running(&sandbox.read("pid")));
}

#[test]
fn output_comes_back_from_the_node() {
    let sandbox = lab("echo out $1; echo err $1 >&2");
    let flags = "--launcher env --logs logs -v --setup 'echo built {}'";
    let result = sandbox.sh(&bisect(flags)).exits(0).says("built 6\n").says("err 6\n").json();
    assert_eq!(sandbox.ok("sort logs/003-4.log"), "built 4\nerr 4\nout 4");
    assert!(result["evidence"].to_string().contains("out 5"), "{result}");
}

#[test]
fn what_the_node_cannot_see_is_named() {
    let git = "--git repo --good main~8 --no-checkout -- git cat-file -e BISECT_HEAD";
    let cases = [
        ("shared", "bisect-run --hist hist -- true", "cannot see the work directory @/shared: "),
        ("tools", "tools/verify --hist hist -- true", "can see the executable @/tools/verify"),
        ("hist", "bisect-run --hist hist -- true", "cannot see @/hist/a; put it on"),
        ("test.sh", "verify --hist hist -- sh test.sh 1", "cannot see @/test.sh;"),
        ("builds", "row-bisect --csv rows.csv -- grep -f builds", "cannot see @/builds;"),
        ("repo", &format!("bisect-run {git}"), "cannot see @/repo/objects;"),
    ];
    std::thread::scope(|scope| {
        for (hidden, line, message) in cases {
            scope.spawn(move || {
                let sandbox = lab("");
                sandbox.ok("mkdir -p hist/a hist/b tools; cp $(command -v verify) tools
                            gen-history --kind git --dir repo");
                sandbox.script("hide", r#"it=$1; shift; mv $it away; "$@"; mv away $it; false"#);
                let flags = format!(" --work-dir shared --launcher './hide {hidden}' -- ");
                let message = message.replace('@', &sandbox.ok("pwd -P"));
                sandbox.sh(&line.replace(" -- ", &flags)).aborts(&message);
                assert_clean(&sandbox);
            });
        }
    });
}
