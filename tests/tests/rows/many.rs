//! Workers, the journal and the launcher.

use firstbad_tests::{eventually, json};
use rustix::process::Signal;

use crate::{assert_blames_nobody, marked, search, table};

#[test]
fn workers_find_what_one_finds_each_in_a_directory_of_its_own() {
    let sandbox = marked(500, &[1, 123, 500]);
    let alone = "-- sh -c 'mkdir {tmp}/mine || exit 127; ./load {}'";
    for flags in ["-j 3", "-j 7 --fragments window"] {
        let result = search(&sandbox, &format!("{flags} --all --minimize {alone}"), 0);
        assert_eq!(
            json!([result["bad_rows"], result["together_with"]]),
            json!([[1, 123, 500], []])
        );
    }
    let result = search(&sandbox, "-j 3 -- ./load {}", 0);
    assert_eq!([1, 2, 3].map(|run| &result["runs"][run]["rows"]), [125, 250, 375]);
}

#[test]
fn workers_that_fail_each_other_get_no_innocent_row_blamed() {
    // Each prefix of 20 rows or more loses a lock to another worker, and loads when it is repeated.
    for complaint in ["", "database is locked"] {
        let sandbox = marked(64, &[64]);
        let loses = "rows=$(($(wc -l <$1) - 1)); [ $rows -ge 20 ] && mkdir lost-$rows 2>/dev/null";
        let complains = format!("printf '{complaint}'; exit 1");
        sandbox.script("locking", &format!("./load $1 || exit; if {loses}; then {complains}; fi"));
        let result = search(&sandbox, "-j 4 --exit-zero -- ./locking {}", 0);
        if result["bad_row"] != 64 {
            assert_blames_nobody(&result, "unstable", "-j");
        }
    }
}

#[test]
fn a_killed_search_repeats_only_the_probe_in_flight() {
    let sandbox = marked(256, &[71, 200]);
    let flags = "--all --minimize --work-dir spool";
    let whole = search(&sandbox, &format!("{flags} -- ./load {{}}"), 0);
    sandbox.write("runs", "");
    sandbox.script(
        "stall",
        "[ -e pid -o $(wc -l <runs) -lt 13 ] || { echo $$ >pid; exec sleep 300; }; ./load \"$1\"",
    );
    let resumable = format!("{flags} --journal journal -- ./stall {{}}");
    let running = sandbox.start(&format!("row-bisect --csv data.csv {resumable}"));
    eventually("the loader", || sandbox.read("pid").ends_with('\n'));
    running.signal(Signal::KILL);
    running.finish();
    sandbox.sh("kill $(cat pid)");

    let resumed = search(&sandbox, &resumable, 0);
    for key in ["bad_rows", "culprits", "together_with", "probe_count"] {
        assert_eq!(resumed[key], whole[key]);
    }
    assert_eq!(
        json!([resumed["reused"], sandbox.read("runs").len()]),
        json!([13, whole["probe_count"]])
    );
}

#[test]
fn a_journal_serves_a_wider_search_but_no_other_file_or_loader() {
    let sandbox = marked(256, &[71, 200]);
    search(&sandbox, "--journal journal -j 3 -- ./load {}", 0);
    let again = search(&sandbox, "--journal journal -j 3 -- ./load {}", 0);
    assert_eq!(again["reused"], again["probe_count"]);
    let wider = search(&sandbox, "--journal journal --all -- ./load {}", 0);
    assert!(wider["reused"].as_u64() > Some(0) && wider["bad_rows"] == json!([71, 200]));

    let journal = sandbox.read("journal");
    let refused = |flags: &str, part: &str| {
        sandbox
            .sh(&format!("row-bisect --csv data.csv --journal journal {flags} -- ./load {{}}"))
            .aborts(part);
    };
    refused("--header-rows 2", "what a row is");
    refused("--match BAD", "--match");
    refused("--setup true", "--setup");
    sandbox.write("data.csv", table(256, &[72, 200]));
    refused("", "differs: the file");
    sandbox.write("data.csv", table(256, &[71, 200]));
    sandbox.script("load", "true");
    refused("", "differs: the loader");
    assert_eq!(sandbox.read("journal"), journal);
}

#[test]
fn a_launcher_carries_every_probe_and_its_failure_is_no_verdict() {
    let sandbox = marked(16, &[11]);
    let flags = "--launcher 'env NODE=yes' --work-dir shared -j 3";
    let result = search(&sandbox, &format!("{flags} -- sh -c '[ $NODE ] && ! grep BAD'"), 0);
    assert_eq!(result["bad_row"], 11);
    assert_eq!(sandbox.ok("ls -A shared"), "");
    let result = search(&sandbox, "--launcher env -- sh -c './load {} || exit 255'", 0);
    assert_eq!([&result["bad_row"], &result["probe_count"]], [11, sandbox.read("runs").len()]);
    assert_blames_nobody(
        &search(&sandbox, "--launcher false -- ./load {}", 128),
        "aborted",
        "launcher",
    );
}
