use rustix::process::Signal;

use crate::*;

const LINE: &str = "set-bisect --items list --journal journal";
/// 40 breaks without 9.
const TEST: &str = "cksum <$1 >>runs
    if grep -qx 40 $1 && ! grep -qx 9 $1; then exit 125; fi
    ! { grep -qx 40 $1 && grep -qx 55 $1; }";
const CULPRITS: [&str; 3] = ["9 needed", "40 cause", "55 cause"];

fn with_test(test: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("seq 64 >list");
    sandbox.script("test", test);
    sandbox
}

#[test]
fn a_kill_at_any_moment_loses_only_the_probes_that_ran() {
    // The fuse stays, since a probe may be cancelled before it gets to the kill.
    let kill = "[ -z \"$DOOMED\" ] || ! . ./fuse || kill -9 $DOOMED";
    let sandbox = with_test(&format!("touch runs; {kill}\n{TEST}"));
    let whole = sandbox.sh(&format!("{LINE} -- ./test {{}}")).exits(0).json();
    let probes = whole["probe_count"].as_u64().unwrap();
    let resumed_after = |fuse: &str, jobs: usize| {
        sandbox.ok("rm -f journal runs");
        sandbox.write("fuse", fuse);
        let doomed = format!("export DOOMED=$$; exec {LINE} -j {jobs} -- ./test {{}}");
        sandbox.sh(&doomed).dies_of(Signal::KILL);
        let result = sandbox.sh(&format!("{LINE} -- ./test {{}}")).exits(0).json();
        assert_eq!(culprits(&result), CULPRITS, "at {fuse}");
        assert_has(&result, json!({"minimal": true, "proved": true}));
        result
    };
    let at = |moment: u64| format!("[ $(wc -l <runs) -ge {moment} ]");
    for moment in (0..probes).step_by(6) {
        assert_eq!(resumed_after(&at(moment), 1)["reused"], moment);
    }
    // Several workers take other probes, so their late moments go by subsets that must be run.
    let late = ["9 40 55", "40 55"].map(|items| format!("[ \"$(xargs <$1)\" = '{items}' ]"));
    for fuse in (3..=probes / 3).step_by(6).map(at).chain(late) {
        resumed_after(&fuse, 3);
    }
}

#[test]
fn workers_and_a_launcher_give_the_same_answer_and_a_finished_search_runs_nothing() {
    let sandbox = with_test(TEST);
    for flags in ["", "-j 4", "-j 2 --launcher env"] {
        sandbox.ok("rm -f journal");
        let line = format!("{LINE} {flags} -- ./test {{}}");
        assert_eq!(culprits(&sandbox.sh(&line).exits(0).json()), CULPRITS);
    }
    sandbox.ok(&format!("rm journal; {LINE} -- ./test {{}}; : >runs; {LINE} -- ./test {{}}"));
    assert_eq!(sandbox.read("runs"), "");
    sandbox.sh(&format!("seq 65 >list; {LINE} -- ./test {{}}")).aborts("what differs: the items");
}

#[test]
fn after_a_breakdown_is_mended_the_same_command_finds_the_answer() {
    for (from, code) in [(0, 1), (4, 1), (4, 125), (15, 1)] {
        let down =
            format!("touch runs; [ -e mended ] || [ $(wc -l <runs) -lt {from} ] || exit {code}");
        let sandbox = with_test(&format!("{down}\n{TEST}"));
        let line = format!("{LINE} -- ./test {{}}");
        assert_eq!(sandbox.sh(&line).json()["culprits"], json!([]), "from {from}");
        sandbox.write("mended", "");
        assert_eq!(culprits(&sandbox.sh(&line).exits(0).json()), CULPRITS, "from {from}");
    }
}

#[test]
fn an_interrupted_search_writes_what_it_has() {
    let sandbox =
        with_test("[ $(wc -l <$1) != 16 ] || { touch waiting; sleep 60; }; ! grep -qx 3 $1");
    let running = sandbox.start(&format!("{LINE} --out out.json -- ./test {{}}"));
    eventually("the fourth probe", || sandbox.path("waiting").exists());
    running.signal(Signal::INT);
    running.finish().dies_of(Signal::INT).says("32 of 64 items").says("Go on where it stopped");
    assert_has(&sandbox.json("out.json"), json!({"status": "aborted", "minimal": false}));
    sandbox.assert_no_scratch();
}

#[test]
fn firstbad_goes_on_where_it_stopped_and_runs_the_answer_afresh() {
    let sandbox = with_test("cksum <$1 >>runs; ! grep -qxf culprit $1");
    // Spare time repeats as many runs as fit, so only the different ones are counted.
    let search = |flags: &str, culprit: usize| {
        sandbox.ok(&format!(": >runs; echo {culprit} >culprit"));
        let outcome = sandbox.sh(&format!("firstbad item list {flags} -- ./test {{}}"));
        let outcome = outcome.exits(if flags.contains("max-probes") { 125 } else { 0 });
        (sandbox.ok("sort -u runs").lines().count(), outcome)
    };
    search("--max-probes 9", 40);
    let (runs, outcome) = search("", 40);
    assert_eq!((runs, &*outcome.stdout), (3, "40\n"));
    assert_eq!(search("", 40).0, 10, "a finished search is forgotten");
    search("--max-probes 9", 40);
    assert_eq!(search("--fresh", 40).0, 10);
    for stop in [4, 7, 9] {
        search(&format!("--max-probes {stop}"), 40);
        let (_, outcome) = search("", 7);
        assert_eq!(outcome.stdout, "7\n");
        assert!(stop < 9 || outcome.stderr.contains("starts over"), "{}", outcome.stderr);
    }
}
