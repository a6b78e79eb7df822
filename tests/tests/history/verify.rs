use firstbad_tests::{assert_has, json};

use crate::*;

#[test]
fn a_true_boundary_holds_and_every_build_runs_once() {
    let sandbox = builds("gugbub");
    let result = sandbox.sh(&format!("verify {PIPELINES} --boundary r3")).exits(0).json();
    assert_has(
        &result,
        json!({
            "status": "holds", "boundary_bad": true, "prev_good": true, "monotone": true,
            "contradictions": [], "checked": 6, "unknown": 2, "unknown_builds": ["r1", "r4"],
        }),
    );
    assert_eq!(runs(&sandbox), ["r0", "r1", "r2", "r3", "r4", "r5"]);
}

#[test]
fn a_history_that_healed_has_its_contradictions_and_three_transitions() {
    let sandbox = builds("ggbbuggbb");
    let verify = |flags| sandbox.sh(&format!("verify --hist hist {flags} {TEST}")).exits(1).json();
    assert_has(
        &verify(""),
        json!({
            "status": "refuted", "boundary": "r2", "monotone": false, "contradictions": ["r5", "r6"],
            "transitions": [
                {"from": "r1", "to": "r2", "kind": "broke"},
                {"from": "r3", "to": "r5", "kind": "fixed"},
                {"from": "r6", "to": "r7", "kind": "broke"},
            ],
        }),
    );
    assert_eq!(verify("--boundary r7 -j 3")["contradictions"], json!(["r2", "r3"]));
}

#[test]
fn an_unknown_neighbour_leaves_it_open_and_an_unknown_name_aborts() {
    let sandbox = builds("gub");
    let result = sandbox.sh(&format!("verify {PIPELINES} --boundary r2")).exits(125).json();
    assert_has(&result, json!({"status": "undecided", "boundary_bad": true, "prev_good": false}));
    sandbox.sh(&format!("verify {PIPELINES} --boundary r7")).aborts("--boundary r7");
    assert_eq!(runs(&sandbox).len(), 3);
}
