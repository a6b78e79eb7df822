use firstbad_tests::{assert_has, json};

use crate::*;

#[test]
fn sixty_four_builds_take_two_and_six_probes_by_their_own_count() {
    for first_bad in [1, 41, 63] {
        let sandbox = broken_at(first_bad);
        let before = sandbox.snapshot("hist");
        let result = sandbox.sh(&format!("bisect-run {PIPELINES}")).exits(0).json();
        let (bad, good) = (format!("r{first_bad}"), format!("r{}", first_bad - 1));
        assert_has(
            &result,
            json!({
                "format": 1, "status": "found", "first_bad": bad, "last_good": good, "candidates": [bad],
                "probes": runs(&sandbox), "probe_count": runs(&sandbox).len(), "undecided": [],
                "end_checks": 2, "revisions": 64,
                "evidence": {
                    "good": {"name": good, "output": "total=7\n"},
                    "bad": {"name": bad, "output": "total=8\n"},
                },
            }),
        );
        assert!(runs(&sandbox).len() <= 8);
        assert_eq!(sandbox.snapshot("hist"), before);
        sandbox.assert_no_scratch();
    }
}

#[test]
fn no_innocent_build_is_blamed() {
    for (letters, code, status, last_good, first_bad, probes) in [
        ("gb", 0, "found", Some("r0"), Some("r1"), "r0 r1"),
        ("gggugbb", 0, "found", Some("r4"), Some("r5"), "r0 r6 r3 r2 r4 r5"),
        ("ggubb", 125, "range", Some("r1"), Some("r3"), "r0 r4 r2 r1 r3"),
        ("uggbu", 0, "found", Some("r2"), Some("r3"), "r0 r4 r2 r3"),
        ("ubb", 125, "undecided", None, Some("r1"), "r0 r2 r1"),
        ("ggu", 125, "undecided", Some("r1"), None, "r0 r2 r1"),
        ("uuu", 125, "undecided", None, None, "r0 r2 r1"),
        ("bgb", 1, "no_boundary", None, None, "r0"),
        ("gbg", 1, "no_boundary", None, None, "r0 r2"),
    ] {
        let sandbox = builds(letters);
        let line = format!("bisect-run {PIPELINES} --detour neighbours");
        let probes: Vec<_> = probes.split(' ').collect();
        let is_unknown =
            |name: &&&str| letters.as_bytes()[name[1..].parse::<usize>().unwrap()] == b'u';
        assert_has(
            &sandbox.sh(&line).exits(code).json(),
            json!({
                "status": status, "last_good": last_good, "first_bad": first_bad, "probes": probes,
                "undecided": probes.iter().filter(is_unknown).collect::<Vec<_>>(),
            }),
        );
        sandbox.sh(&format!("{line} --exit-zero")).exits(0);
    }
}

#[test]
fn nothing_but_unknowns_stops_after_ten_with_the_reasons() {
    let outcome = builds(&"u".repeat(64)).sh(&format!("bisect-run --hist hist {TEST}"));
    let result = outcome.exits(125).says("10 × exited 125").json();
    assert_has(&result, json!({"status": "undecided", "probe_count": 10}));
}

#[test]
fn max_probes_stops_with_the_honest_range() {
    let outcome = broken_at(41).sh(&format!("bisect-run --hist hist --max-probes 5 {TEST}"));
    let result = outcome.exits(125).says("--max-probes 10").json();
    assert_has(
        &result,
        json!({"status": "range", "last_good": "r39", "first_bad": "r47", "probe_count": 5}),
    );
    assert_eq!(result["candidates"].as_array().unwrap().len(), 8);
    assert_has(
        &result["runs"][4],
        json!({"position": 39, "verdict": "good", "left": 8, "span": [40, 47]}),
    );
}

#[test]
fn ends_can_be_named_asked_lazily_and_turned_round() {
    let sandbox = builds("bgggbbbgg");
    let search = |flags| sandbox.sh(&format!("bisect-run --hist hist {flags} {TEST}"));
    let lazy = search("--good r1/ --bad r6 --ends lazy --no-prove").exits(0).json();
    assert_has(&lazy, json!({"first_bad": "r4", "end_checks": 0, "revisions": 6}));
    let fix = search("--find-fix --bad r4").exits(0).says("First good build: r7").json();
    assert_has(&fix, json!({"first_good": "r7", "last_bad": "r6", "first_bad": null}));
    search("--good r7 --bad r4").aborts("--find-fix");
    search("--good r4 --bad r4").aborts("--find-fix");
    search("--good r99").aborts("from r0 to r8");
}

#[test]
fn confirm_notices_a_changed_verdict_and_names_flaky() {
    let sandbox = builds("ggbb");
    let line = format!("bisect-run --hist hist --confirm {TEST}");
    let steady = sandbox.sh(&line).exits(0).json();
    assert_eq!(steady["probes"], json!(["r0", "r3", "r1", "r2", "r1", "r2"]));
    assert_eq!(steady["runs"][5]["role"], "confirm");
    sandbox.write("hist/r2/test", "! mkdir once");
    let result = sandbox.sh(&line).exits(1).says("--flaky").json();
    assert_has(&result, json!({"status": "unstable", "first_bad": null}));
}

#[test]
fn a_test_killed_from_outside_aborts_with_the_result_so_far() {
    let sandbox = builds("gggbb");
    sandbox.write("hist/r2/test", "kill -KILL $$");
    let result =
        sandbox.sh(&format!("bisect-run --hist hist --exit-zero {TEST}")).aborts("at r2").json();
    assert_has(&result, json!({"status": "aborted", "probes": ["r0", "r4", "r2"]}));
}

#[test]
fn a_dangling_link_is_an_unknown_build_and_files_can_be_builds() {
    let sandbox = builds("ggbb");
    sandbox.ok("rm -r hist/r2; ln -s gone hist/r2; mkdir hist/.hidden; touch hist/notes");
    let result = sandbox.sh(&format!("bisect-run --hist hist {TEST}")).exits(125).json();
    assert_has(&result, json!({"candidates": ["r2", "r3"], "revisions": 4}));

    sandbox.ok("mkdir files; cd files; echo ok | tee 1.9 1.10 2.0-rc1; touch 2.0 2.1");
    assert_eq!(
        sandbox.sh("bisect-run --hist files -- grep ok {}").exits(0).json()["first_bad"],
        "2.0"
    );
}

#[test]
fn a_history_needs_two_builds() {
    let sandbox = builds("g");
    sandbox.ok("mkdir empty");
    for tool in ["bisect-run", "verify"] {
        sandbox.sh(&format!("{tool} {PIPELINES}")).aborts("holds 1 build,");
        sandbox.sh(&format!("{tool} --hist empty -- true")).aborts("holds 0 builds");
        sandbox.sh(&format!("{tool} --hist nowhere -- true")).aborts("nowhere");
        sandbox.sh(&format!("{tool} -- true")).aborts("--git REPO");
    }
}
