//! What the report says, and what it leaves unsaid.

use crate::*;

#[test]
fn a_parent_that_could_not_be_judged_is_not_called_good() {
    let mut result = found();
    result["runs"][2] = run(1, "unknown", "search");
    let markdown = report(&[result]).markdown();
    in_order(&markdown, &["Its parent", "could not be judged"]);
    lacks(&markdown, &["and its parent"]);
}

/// The Markdown of the fixed form.
fn fixed(result: Value) -> String {
    let (folder, mut options) = (TempDir::new().unwrap(), firstbad_report::Options::default());
    options.results[0] = written(&folder, &[result]).pop();
    options.dir = folder.path().into();
    firstbad_report::run(&options, &Default::default()).unwrap();
    std::fs::read_to_string(folder.path().join("bisect_report.md")).unwrap()
}

fn both_forms(changes: Value) -> [String; 2] {
    [markdown(changes.clone()), fixed(changed(found(), changes))]
}

#[test]
fn the_bug_comes_first_and_the_probes_last() {
    let result = changed(found(), json!({"settings": {"scripts": {"./check": "exec total"}}}));
    let (report, link) = (report(&[result]), "https://codeberg.org/o/r/commit/2222");
    let (older, newer) = (id(0), id(3));
    let pinned =
        format!("bisect-run --git . --match --bad --good {older} --bad {newer} -- ./check");
    for text in [report.markdown(), report.html()] {
        let first = ["First bad commit", "It is cheaper.", link, "v2", "got 748", "got 747"];
        let then = ["+floor", "exec total", &pinned, " --out x", "<details>", "4 probes", "exited"];
        in_order(&text, &[&first[..], &then].concat());
        lacks(&text, &["/home/me", "million", "verify", "row-bisect", "Doubts", "m@example"]);
    }
}

#[test]
fn a_pinned_command_is_given_as_it_is_with_its_folder() {
    let text = markdown(json!({"pinned_command": ["firstbad", "commit", "a..b", "--", "x y"],
                               "settings": {"subdirectory": "web"}}));
    in_order(&text, &["run from `web`", "```sh\nfirstbad commit a..b -- 'x y'\n```"]);
}

#[test]
fn a_fix_has_its_bad_end_first() {
    let text = markdown(json!({"find_fix": true, "first_bad": null, "last_good": null,
                               "first_good": id(2), "last_bad": id(1)}));
    let pinned = format!("--bad {} --good {}", id(0), id(3));
    in_order(&text, &["First good commit", "before", "got 747", "after", "got 748", &pinned]);
}

#[test]
fn without_a_culprit_no_commit_is_shown() {
    for (status, first_bad, opening, doubt) in [
        ("range", Some(id(2)), "in a range of 2", "Any of 2 commits"),
        ("no_boundary", None, "none", "Warning"),
        ("unstable", None, "not named", "For a flaky test"),
        ("undecided", None, "cannot tell", "No answer"),
        ("aborted", Some(id(2)), "not reached", "Not finished"),
    ] {
        let text = markdown(json!({"status": status, "first_bad": first_bad, "reason": "Because.",
                                   "candidates": [id(1), id(2)], "warnings": ["mind this"]}));
        in_order(&text, &[opening, "Because", "## Doubts", doubt, "mind this", "<details>"]);
        lacks(&text, &["codeberg", "floor"]);
    }
}

#[test]
fn what_was_not_proved_is_said_once_beside_the_answer() {
    let with = |check| markdown(json!({"checks": {"before": "held", "good_run": check}}));
    for text in [with("failed"), with("off")] {
        in_order(&text, &["**First bad commit", "Not proved", "## To reproduce it"]);
        assert_eq!(text.matches("Not proved").count(), 1, "{text}");
    }
}

#[test]
fn a_shortened_output_keeps_the_line_that_says_what_went_wrong() {
    let frames =
        |width| "    at step (app.js:1:1)\n".replace("step", &"s".repeat(width)).repeat(99);
    let output = |width| format!("TypeError: no price\n{}", frames(width));
    for text in both_forms(json!({"evidence": {"bad": {"output": output(4)}}})) {
        in_order(&text, &["shortened", "TypeError: no price"]);
    }
    // With so many long scripts, an issue has room for only a few lines of each quote.
    let scripts = Value::from_iter((0..10).map(|name| (name.to_string(), json!(frames(400)))));
    let output = format!("TypeError: no price\n{}", format!("{}\n", "note ".repeat(90)).repeat(28));
    let text = markdown(
        json!({"evidence": {"bad": {"output": output}}, "settings": {"scripts": scripts}}),
    );
    in_order(&text, &["no room in an issue", "TypeError: no price", "The change"]);
}

#[test]
fn a_slowdown_is_a_time() {
    let changes = json!({"settings": {"judge": {"wall_time": true}}, "confidence": 0.97,
                         "metric": {"good": 0.025, "bad": 1.5, "ratio": 60}});
    for text in both_forms(changes) {
        in_order(&text, &["time goes from 25 ms to 1.5 s"]);
    }
}

#[test]
fn a_look_back_is_told_as_one() {
    let over = json!({"name": id(9), "aside": "stepped_over"});
    let over = changed(run(0, "bad", "search"), over);
    let steps = [run(3, "bad", "end"), over, run(0, "good", "end"), run(2, "bad", "search")];
    for text in both_forms(json!({"looked_back": true, "runs": steps})) {
        let told = ["stepped back", "search then took 1 probe", "stepped over", "| 3 |", "| 4 |"];
        in_order(&text, &told);
        lacks(&text, &["end checks", "check the ends", "withdrawn", "began with"]);
    }
    let in_vain = json!({"looked_back": true, "status": "no_boundary", "first_bad": null,
        "last_good": null, "history": {"older": []}, "runs": steps[..2], "probe_count": 2});
    for text in both_forms(in_vain) {
        in_order(&text, &["First bad commit: none"]);
        in_order(&text, &["looked back from `333333333333`", "stepped over"]);
        lacks(&text, &["two ends", "between the ends", "from  to", "check the ends"]);
    }
}

#[test]
fn answers_by_hand_are_not_called_runs_of_a_test() {
    let changes = json!({"settings": {"by_hand": true}, "checks": {"before": "held"},
                         "evidence": {"good": {"output": ""}, "bad": {"output": ""}}});
    for text in both_forms(changes) {
        in_order(&text, &["A person gave the verdicts", "a person judges"]);
        lacks(&text, &["runs the test", "--prove", "--confirm", "Output"]);
    }
}
