use firstbad_tests::{assert_has, is_running, json};

use crate::*;

#[test]
fn any_number_of_workers_finds_the_same_culprit() {
    let sandbox = broken_at(41);
    for jobs in [2, 3, 7, 100] {
        let result = sandbox.sh(&format!("bisect-run --hist hist -j{jobs} {TEST}")).exits(0).json();
        assert_has(&result, json!({"first_bad": "r41", "last_good": "r40"}));
        assert_eq!(result["probes"].as_array().unwrap()[..2], ["r0", "r63"]);
    }
    sandbox.sh(&format!("bisect-run --hist hist -j 0 {TEST}")).aborts("from 1 to 1024");
}

#[test]
fn a_probe_that_cannot_matter_is_cancelled_and_leaves_no_process() {
    let sandbox = builds("ggbbbbb");
    sandbox.write("hist/r4/test", "sleep 600 & echo $! >pid; wait");
    sandbox.write("hist/r2/test", "until test -s pid; do sleep 0.05; done; exit 1");
    sandbox.write("hist/r3/test", "sleep 600");
    let result = sandbox.sh(&format!("bisect-run --hist hist -j 4 {TEST}")).exits(0).json();
    assert_eq!(result["first_bad"], "r2");
    assert_has(&result["runs"][3], json!({"name": "r4", "verdict": "cancelled"}));
    assert!(!is_running(&sandbox.read("pid")));
}

#[test]
fn a_wrong_end_counts_even_if_it_is_the_last_to_finish() {
    let sandbox = builds("ggbb");
    sandbox.write("hist/r0/test", "until grep -q r2 journal; do sleep 0.05; done; exit 1");
    let line = format!("bisect-run --hist hist -j 3 --journal journal {TEST}");
    let result = sandbox.sh(&line).exits(1).json();
    assert_has(&result, json!({"status": "no_boundary", "first_bad": null}));
}
