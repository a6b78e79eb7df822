//! The report claims no more than its results do.

use firstbad_tests::{Value, json};

use crate::samples::{changed, fixed_keys};
use crate::stories::list;
use crate::{Report, has, lacks, with_results};

fn noisy(changes: Value) -> Report {
    let noise = json!({
        "format": 1, "status": "found", "confidence": 0.9986, "candidates": ["r10"], "revisions": 16,
        "runs": [{"name": "r10", "position": 10, "verdict": "bad", "left": 1, "span": [10, 10]}],
        "posterior": [{"name": "r10", "position": 10, "builds": 1, "probability": 0.3}],
    });
    let result = changed(&changed(&fixed_keys()[0], noise), changes);
    Report::of(&with_results(&[("bisect", &result)]))
}

#[test]
fn a_result_that_contradicts_itself_is_refused() {
    let [search, rows, check] = fixed_keys();
    for (name, result, changes) in [
        ("row", &rows, json!({"bad_row": 5000})),
        ("row", &rows, json!({"bad_row": 0})),
        ("row", &rows, json!({"bad_row": 101, "text": "a,b"})),
        ("row", &rows, json!({"status": "no_bad_row"})),
        ("row", &rows, json!({"status": "found", "bad_row": null})),
        ("row", &rows, json!({"bad_rows": [3, 77]})),
        ("row", &rows, json!({"together_with": [78]})),
        ("row", &rows, json!({"probe_count": 0})),
        ("bisect", &search, json!({"last_good": "r10"})),
        ("bisect", &search, json!({"status": "no_boundary"})),
        ("bisect", &search, json!({"status": "found", "first_bad": null})),
        ("bisect", &search, json!({"probe_count": 2})),
        ("bisect", &search, json!({"confidence": 95})),
        ("verify", &check, json!({"contradictions": ["r3"]})),
        ("verify", &check, json!({"status": "holds", "prev_good": false})),
    ] {
        let sandbox = with_results(&[(name, &changed(result, changes))]);
        sandbox.sh("report").aborts(&format!("{name}_result.json contradicts itself"));
    }
}

#[test]
fn confidence_is_rounded_down_and_the_risk_up() {
    for (confidence, right, wrong) in [(0.9986, "99.8%", "0.2%"), (0.95, "95.0%", "5.0%")] {
        let report = noisy(json!({"confidence": confidence}));
        has(&report.broke, &[&format!("probability is {right}")]);
        has(&report.risks, &[&format!("wrong is {wrong}")]);
    }
}

#[test]
fn one_candidate_is_no_range() {
    let report = noisy(json!({"status": "range"}));
    has(&report.broke, &["not settled", "The one suspect is `r10`", "Its probability"]);
    lacks(&report.risks, "Any of 1");
}

#[test]
fn a_metric_has_risks_of_its_own() {
    let report = noisy(json!({"metric": {"good": 1.0, "bad": 2.0, "ratio": 2.0}}));
    has(&report.risks, &["Luck at build time", "A changing load"]);
    lacks(&noisy(json!({})).risks, "Luck");
}

#[test]
fn a_noisy_search_without_an_answer_claims_only_its_reason() {
    let open = |status, reason| json!({"status": status, "reason": reason, "first_bad": null, "last_good": null});
    let report = noisy(open("range", "The probes ran out."));
    has(&report.broke, &["cannot tell", "none is ruled out", "If anything changed"]);
    lacks(&report.risks, "may be the one");

    let metric = json!({"metric": {"good": null, "bad": null, "ratio": null}});
    for (result, reason) in [
        (open("no_boundary", "The failure rate fell."), "rate fell"),
        (open("no_boundary", "Every run failed."), "Every run failed"),
        (changed(&open("undecided", "Builds scatter."), metric), "Builds scatter"),
    ] {
        let report = noisy(result);
        has(&report.broke, &[reason]);
        let all = [report.broke, report.narrowed, report.risks].concat();
        for claim in ["that nothing changed", "was seen", "probably is", "Too little", "Mend"] {
            lacks(&all, claim);
        }
    }
}

#[test]
fn blank_lines_are_not_called_rows() {
    let search = |file: &str| {
        list(&format!(
            "printf '{file}' >data.csv; rows --all -- sh -c '! grep -x -e \"\" -e 2 {{}}'"
        ))
    };
    let report = search("a,b\\n1,x\\n\\n2,x\\n\\n3,x\\n4,x\\n\\n");
    has(&report.broke, &["Blank lines to blame: lines 3, 5, 8", "| none | 8 |"]);
    lacks(&report.risks, "Earlier rows");
    has(&search("a,b\\n1,x\\n\\n2\\n3,x\\n").broke, &["Bad row: 2", "a blank line (line 3)"]);
    has(&search("a,b\\n1,x\\n2,x\\n\\n").broke, &["The blank line at the end (line 4)"]);
}

#[test]
fn what_does_not_match_is_not_said_to_load() {
    let loader = "-- sh -c '! grep oops {}'";
    let report = list(&format!("rows --all --match 7,oops {loader}"));
    has(&report.broke, &["the rest no longer matches"]);
    lacks(&report.narrowed, "the file loads");
    let report = list(&format!("rows --match boom {loader}"));
    has(&report.broke, &["does not match --match"]);
    has(&report.risks, &["no matching failure"]);
}

#[test]
fn a_setup_of_several_lines_can_be_pasted() {
    let report = list("rows --setup 'cat >made <<END\n\tone\n\nEND' -- sh -c '! grep oops {}'");
    has(&report.narrowed, &["<<END\n    \tone\n", "\n    END"]);
}
