//! Results of a search of a set that real runs seldom give: long ones, odd ones and damaged ones.

use crate::*;

fn probe(name: &str, items: usize, verdict: &str, role: &str) -> Value {
    json!({"name": name, "items": items, "verdict": verdict, "role": role, "left": 9})
}

/// A search of the hunks of commit 2, whose cause needs another hunk.
pub fn hunks() -> Value {
    let runs = [
        probe("all 9 hunks", 9, "bad", "end"),
        probe("no hunk", 0, "good", "end"),
        probe("a:1 and b:2", 2, "bad", "search"),
        probe("a:1", 1, "good", "search"),
        probe("b:2", 1, "unknown", "search"),
        probe("all but b:2", 8, "good", "confirm"),
    ];
    json!({
        "format": 1, "settings": {"jobs": 1}, "status": "found", "minimal": true, "items": 9,
        "probe_count": 6, "runs": runs, "culprits_run": 3, "rest_run": 6,
        "pinned_command": ["firstbad", "hunk", id(2), "--", "./test.sh"],
        "source": {"kind": "hunks", "older": id(1), "newer": id(2), "commit": found()["commit"]},
        "culprits": [
            {"name": "a:1", "text": "@@ -0,0 +1 @@\n+import", "change": "hunk", "run_without": 5,
             "failure_without": "exited 125: no module"},
            {"name": "b:2", "text": "@@ -2 +2 @@\n-MAX_TOKEN = 1\n+MAX_TOKEN = 2", "change": "hunk",
             "role": "cause", "run_without": 4},
        ],
        "evidence": {"bad": {"name": "a:1 and b:2", "output": "got 746"}},
    })
}

fn told(changes: Value) -> String {
    report(&[changed(hunks(), changes)]).markdown()
}

#[test]
fn alone_it_describes_the_commit_and_puts_the_cause_first() {
    in_order(
        &told(json!({})),
        &[
            "**Culprit hunk: `b:2`.**",
            "“Round down”",
            "It is cheaper.",
            "codeberg.org",
            "| `b:2` | the cause |",
            "| `a:1` | needed by it |",
            "`exited 125: no module`",
            "+MAX_TOKEN = 2",
            "+import",
            "got 746",
            &format!("firstbad hunk {} -- ./test.sh", id(2)),
            "Without `a:1`, the test gives no verdict",
            "How it was narrowed: 6 probes",
        ],
    );
}

#[test]
fn the_whole_diff_stays_unless_the_hunks_stand_for_it() {
    let beside = |changes| report(&[changed(hunks(), changes), found()]).markdown();
    lacks(&beside(json!({})), &["+floor", "got 747", "Other hunks"]);
    let other_test = beside(json!({"settings": {"judge": {"test": ["./other"]}}}));
    in_order(&other_test, &["got 746", "got 747"]);
    let none = beside(json!({"status": "no_boundary", "culprits": []}));
    in_order(&none, &["Culprit hunk: none", "got 747", "+floor"]);
    for source in [json!({"newer": id(3), "commit": null}), json!({"older": id(0), "commit": null})]
    {
        let text = beside(json!({"source": source}));
        in_order(&text, &["+floor", "Culprit hunk", "between the commits", "**Other hunks:**"]);
    }
}

#[test]
fn whole_files_go_by_their_change() {
    for (change, shown) in [
        ("added", "`f` (a new file)"),
        ("deleted", "`f` (deleted)"),
        ("renamed", "`f` (renamed from `e`)"),
        ("replaced", "`f` (replaced as a whole)"),
        ("mode", "`f` (its mode)"),
        ("submodule", "`f` (a submodule)"),
    ] {
        let text = told(json!({"culprits": [{"name": "f", "was": "e", "change": change}]}));
        in_order(&text, &[shown]);
        lacks(&text, &["```diff"]);
    }
}

#[test]
fn secrets_are_masked_before_they_are_cut() {
    let long = format!("API_TOKEN=\"{}\"", "hunter2 ".repeat(99));
    for (kind, text) in [
        ("uncommitted", "@@ -0,0 +1 @@\n+API_TOKEN=hunter2"),
        ("items", &long),
        ("items", "API_TOKEN=\"hunter2 and so…"),
        ("items", "a\nAPI_TOKEN=hunter2"),
        ("pins", "export API_TOKEN=a `hunter2`"),
    ] {
        let name = if kind == "items" { text } else { "x" };
        let culprits = [json!({"name": name, "text": text, "was": text})];
        let report =
            report(&[changed(hunks(), json!({"source": {"kind": kind}, "culprits": culprits}))]);
        in_order(&report.markdown(), &["API_TOKEN=", "*"]);
        lacks(&(report.markdown() + &report.html()), &["hunter2"]);
    }
    for pin in ["csrf-token==1.2", "jsonwebtoken@9.0.0"] {
        in_order(&told(json!({"source": {"kind": "pins"}, "culprits": [{"text": pin}]})), &[pin]);
    }
}

#[test]
fn in_a_long_table_probes_that_narrowed_nothing_share_a_line() {
    let mut runs = hunks()["runs"].as_array().unwrap()[..3].to_vec();
    runs.extend((0..300).map(|at| probe("some", 3, ["good", "good", "unknown"][at % 3], "search")));
    runs.push(changed(probe("odd", 3, "bad", "search"), json!({"aside": "other_failure"})));
    runs.push(probe("last", 2, "bad", "search"));
    in_order(
        &told(json!({"runs": runs, "probe_count": 305})),
        &[
            "| 3 | a:1 and b:2 | bad |",
            "| 4–304 | 301 subsets | 200 good, 1 bad, 100 unknown | 1 failed in another way |",
            "| 305 | last | bad |",
        ],
    );
}

#[test]
fn a_result_that_contradicts_itself_is_refused() {
    for (changes, complaint) in [
        (json!({"culprits": []}), "with no `culprits`"),
        (json!({"status": "unstable"}), "blames none"),
        (json!({"status": "range"}), "`range`"),
        (json!({"items": 1}), "more `culprits` than `items`"),
        (json!({"probe_count": 7}), "not the number of `runs`"),
        (json!({"rest_run": 0}), "not the number of a run"),
        (json!({"culprits": [{"run_without": u64::MAX}]}), "not the number of a run"),
        (json!({"items": -1}), "is not a result of set-bisect"),
    ] {
        let folder = TempDir::new().unwrap();
        let error = about_the_bug(&written(&folder, &[changed(hunks(), changes)])).err().unwrap();
        in_order(&error.to_string(), &[complaint]);
    }
}

#[test]
fn a_missing_key_gives_a_report_or_names_the_fault() {
    for key in hunks().as_object().unwrap().keys() {
        let (mut result, folder) = (hunks(), TempDir::new().unwrap());
        result.as_object_mut().unwrap().remove(key);
        match about_the_bug(&written(&folder, &[result])) {
            Ok(report) => in_order(&(report.markdown() + &report.html()), &["b:2", "</html>"]),
            Err(_) => assert!(["culprits", "minimal", "items", "probe_count"].contains(&&**key)),
        }
    }
}
