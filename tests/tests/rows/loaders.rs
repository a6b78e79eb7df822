//! Loaders that work, and the many that do not.

use firstbad_tests::{Sandbox, eventually, is_running, json};
use rustix::process::Signal;

use crate::{assert_blames_nobody, assert_warns, marked, search, table};

#[test]
fn the_lab_takes_twelve_probes() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "gen-history -q --bad-row 2718; row-bisect --csv rows.csv --loader loader.py --out r.json",
    );
    let result = sandbox.json("r.json");
    let found = ["bad_row", "rows", "probe_count", "format"].map(|key| &result[key]);
    assert_eq!(found, [2718, 4096, 12, 1]);
    let first = &result["runs"][0];
    assert_eq!(
        json!([first["rows"], first["verdict"], first["left"]]),
        json!([2048, "good", 2048])
    );
    assert_eq!(first["bytes"].to_string(), sandbox.ok("head -n 2049 rows.csv | wc -c"));
}

#[test]
fn the_premise_is_checked_only_where_the_answer_rests_on_it() {
    for (bad, probes) in
        [(&[100][..], 8), (&[256], 9), (&[129], 9), (&[1], 11), (&[1, 128, 170], 13), (&[], 9)]
    {
        let sandbox = marked(256, bad);
        let result = search(&sandbox, "--exit-zero --no-prove -- ./load {}", 0);
        assert_eq!(json!([result["bad_row"], result["probe_count"]]), json!([bad.first(), probes]));
        assert_eq!(sandbox.read("runs").len(), probes);
    }
    for rows in [1, 2, 3] {
        assert_warns(&search(&marked(rows, &[1]), "--no-prove -- ./load {}", 0), "--match");
        assert_eq!(search(&marked(rows, &[1]), "-- ./load {}", 0)["proved"], true);
    }
}

#[test]
fn a_loader_that_cannot_start_is_an_abort() {
    let sandbox = marked(20, &[7]);
    sandbox.sh("row-bisect --csv data.csv --loader gone.py").aborts("gone.py");
    sandbox.sh("row-bisect --csv data.csv --loader load --python gone").aborts("--python");
    sandbox.sh("row-bisect --csv data.csv").aborts("--loader");
    for command in ["./gone", "./data.csv", "sh -c 'gone {}'", "sh -c ./data.csv"] {
        let result = search(&sandbox, &format!("--exit-zero -- {command}"), 128);
        assert_blames_nobody(&result, "aborted", "executable");
    }
    assert_blames_nobody(
        &search(&sandbox, "--setup 'exit 3' -- ./load {}", 128),
        "aborted",
        "setup",
    );
}

#[test]
fn a_loader_that_fails_on_everything_blames_no_row() {
    let sandbox = marked(20, &[7]);
    sandbox.write("broken.py", "import no_such_module");
    let result = search(&sandbox, "--loader broken.py --all --clean clean.csv", 1);
    assert_blames_nobody(&result, "not_a_row", "the loader");
    assert!(!sandbox.path("clean.csv").exists());
    assert_warns(&search(&sandbox, "-- ./load data.csv", 1), "write {}");
    let result = search(&sandbox, "--loader broken.py --match BAD", 1);
    assert_blames_nobody(&result, "no_bad_row", "--match");
    assert_warns(&result, "no_such_module");
}

#[test]
fn any_exit_and_any_crash_is_a_failure_but_a_kill_is_not() {
    let sandbox = marked(20, &[7]);
    for code in [125, 127, 137] {
        sandbox.write(
            "exit.py",
            format!("import sys\nsys.exit({code} * ('BAD' in open(sys.argv[1]).read()))"),
        );
        assert_eq!(search(&sandbox, "--loader exit.py", 0)["bad_row"], 7);
    }
    for ending in ["exit 255", "exit 139", "ulimit -c 0; kill -SEGV $$"] {
        let result = search(&sandbox, &format!("-- sh -c './load {{}} || {{ {ending}; }}'"), 0);
        assert_eq!(result["bad_row"], 7);
    }
    for ending in ["kill -KILL $$", "exit 137"] {
        let result = search(&sandbox, &format!("-- sh -c './load {{}} || {ending}'"), 125);
        assert_blames_nobody(&result, "undecided", "--on-timeout bad");
    }
}

#[test]
fn a_hang_is_a_verdict_only_on_request() {
    let hanging = "-- sh -c './load {} || { test ! -e quick && sleep 600; }'";
    for place in [1, 3, 4] {
        // The passes come from the journal, so that only hangs run under the limit.
        let (sandbox, hanging) = (marked(4, &[place]), format!("--journal journal {hanging}"));
        sandbox.write("quick", "");
        search(&sandbox, &hanging, 0);
        sandbox.ok(r#"rm quick; grep -v '"verdict":"bad"' journal >passes; mv passes journal"#);
        let result = search(&sandbox, &format!("--timeout 0.2 --on-timeout bad {hanging}"), 0);
        assert_eq!(result["bad_row"], place);
    }
    let result = search(&marked(4, &[1]), &format!("--timeout 0.2 {hanging}"), 125);
    assert_blames_nobody(&result, "undecided", "--on-timeout bad");
}

#[test]
fn a_loader_may_read_only_some_of_its_stdin() {
    let result = search(&marked(40_000, &[77]), "-- awk '/BAD/ { exit 1 }'", 0);
    assert_eq!(result["bad_row"], 77);
}

#[test]
fn match_overrules_the_exit_code() {
    let result = search(&marked(20, &[7]), "--match '^7,.*BAD$' -- cat", 0);
    assert_eq!(result["bad_row"], 7);
}

#[test]
fn a_loader_that_breaks_down_draws_a_warning_and_confirm_exposes_it() {
    let sandbox = marked(256, &[200]);
    sandbox.script(
        "tire",
        "./load \"$1\" && { [ $(wc -l <runs) -le 3 ] || ! echo the server is gone; }",
    );
    assert_warns(&search(&sandbox, "--no-prove -- ./tire {}", 0), "--confirm");
    sandbox.write("runs", "");
    assert_blames_nobody(
        &search(&sandbox, "--no-prove --confirm -- ./tire {}", 1),
        "unstable",
        "--setup",
    );
    assert_eq!(search(&sandbox, "--no-prove --confirm -- ./load {}", 0)["probe_count"], 10);
}

#[test]
fn ctrl_c_keeps_the_rows_found_so_far_and_leaves_nothing_behind() {
    let sandbox = marked(20, &[7, 15]);
    sandbox.script(
        "stall",
        "! grep -q ^20, \"$1\" || { echo $$ >pid; exec sleep 600; }; ./load \"$1\"",
    );
    let running =
        sandbox.start("row-bisect --csv data.csv --clean clean.csv --no-prove -- ./stall {}");
    eventually("the loader", || sandbox.read("pid").ends_with('\n'));
    running.signal(Signal::INT);
    let result = running.finish().dies_of(Signal::INT).json();
    assert_eq!(
        json!([result["status"], result["bad_rows"], result["complete"]]),
        json!(["aborted", [7], false])
    );
    assert!(!is_running(&sandbox.read("pid")));
    assert_eq!(sandbox.read("clean.csv"), table(6, &[]));
    assert_warns(&result, "none after row 6");
    sandbox.assert_no_scratch();
}
