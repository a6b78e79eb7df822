//! The two JSON files, results with only the fixed keys, and what is refused.

use firstbad_tests::{Sandbox, json};

use crate::samples::{changed, fixed_keys};
use crate::{Report, has, lacks, with_results};

#[test]
fn results_with_only_the_fixed_keys_are_read() {
    let [search, rows, check] = fixed_keys();
    let sandbox = with_results(&[("bisect", &search), ("row", &rows), ("verify", &check)]);
    let report = Report::of(&sandbox);
    has(&report.broke, &["*What broke.*", "First bad build: `r10`", "Bad row: 77"]);
    has(
        &report.narrowed,
        &["| 2 | `r15` | bad | asked to check the ends |", "| 3 | `r7` | good | rules out"],
    );
    has(&report.tries, &["13 probes in all", "up to 115"]);
    has(&report.risks, &["does not name its boundary"]);
    assert_eq!(
        sandbox.json("summary.json"),
        json!({"format": 1, "status": "found", "revisions": 16, "first_bad": "r10",
               "last_good": "r9", "unknown": 0, "unknown_builds": [], "history_probes": 6,
               "rows": 100, "bad_row": 77, "row_probes": 7, "sequential_total": 115,
               "bisect_total": 13})
    );

    sandbox.ok("rm verify_result.json; report");
    assert_eq!(sandbox.json("summary.json")["revisions"], json!(null));
    assert_eq!(sandbox.json("summary.json")["sequential_total"], json!(null));
    sandbox.ok("mkdir -p hist/a hist/b hist/c hist/.hidden; touch hist/README; report");
    assert_eq!(sandbox.json("summary.json")["revisions"], 3);
}

#[test]
fn a_range_in_the_fixed_keys_blames_no_single_build() {
    let [search, ..] = fixed_keys();
    let range = changed(&search, json!({"last_good": "r8", "undecided": ["r9", "r12"]}));
    let sandbox = with_results(&[("bisect", &range)]);
    has(&Report::of(&sandbox).broke, &["in a range of 2", "The candidates are `r9`, `r10`."]);
    assert_eq!(sandbox.json("summary.json")["status"], "range");
}

#[test]
fn a_missing_result_leaves_its_keys_null() {
    let [search, rows, check] = fixed_keys();
    let sandbox = with_results(&[("row", &rows)]);
    has(&Report::of(&sandbox).broke, &["no result of bisect-run"]);
    let summary = sandbox.json("summary.json");
    for key in ["status", "revisions", "first_bad", "last_good", "unknown", "history_probes"] {
        assert_eq!(summary.get(key), Some(&json!(null)), "{key}");
    }
    assert_eq!([&summary["sequential_total"], &summary["bisect_total"]], [100, 7]);
    assert_eq!(
        sandbox.json("probe_count.json")["history"],
        json!({"candidates": null, "sequential_worst": null, "bisect_worst": null, "measured": null})
    );

    let report = Report::of(&with_results(&[("bisect", &search)]));
    has(&report.broke, &["no result of row-bisect"]);
    has(&report.risks, &["an earlier break that was fixed again stays unseen"]);
    has(&Report::of(&with_results(&[("verify", &check)])).broke, &["Boundary: holds"]);
    Sandbox::new().sh("report").aborts("there is no bisect_result.json");
}

#[test]
fn results_may_lie_elsewhere_and_headings_may_be_english() {
    let sandbox = Sandbox::new();
    sandbox.write("my rows.json", format!("\u{feff}{:#}", fixed_keys()[1]).replace('\n', "\r\n"));
    let said = sandbox.sh("report -q --dir new/out --row-result 'my rows.json' --headings en");
    assert_eq!(said.exits(0).stderr, "Bad row: 77.\n");
    assert_eq!(sandbox.ok("ls -A new/out"), "bisect_report.md\nprobe_count.json\nsummary.json");
    assert_eq!(
        sandbox.ok("grep '^## ' new/out/bisect_report.md"),
        "## What broke\n## How it was narrowed\n## In how many tries\n## Remaining risk"
    );
    sandbox.ok("cat 'my rows.json' | report --row-result /dev/stdin --html");
    sandbox.sh("report --row-result 'my rows.json'").exits(0).says("from an earlier run");
}

#[test]
fn a_broken_result_gets_one_error_and_the_old_report_stays() {
    let [search, rows, _] = fixed_keys();
    let sandbox = with_results(&[("bisect", &search), ("row", &rows)]);
    sandbox.ok("report");
    for (contents, cause) in [
        (String::new(), "empty or cut short"),
        (search.to_string()[..40].to_owned(), "empty or cut short"),
        (rows.to_string(), "not a result of bisect-run (missing field `first_bad`"),
        ("[1, 2]".to_owned(), "not a result of bisect-run"),
        ("first_bad,r41".to_owned(), "not a result of bisect-run"),
        (changed(&search, json!({"probe_count": -1})).to_string(), "not a result of bisect-run"),
        (json!({"format": 2, "first_bad": {}}).to_string(), "has format 2"),
    ] {
        sandbox.write("bisect_result.json", contents);
        let before = sandbox.snapshot("");
        let said = sandbox.sh("report --html").aborts(cause).says("bisect_result.json");
        assert_eq!(said.stderr.lines().count(), 1);
        assert_eq!(sandbox.snapshot(""), before);
    }
    sandbox.sh("report --bisect-result typo.json").aborts("typo.json");
    sandbox.sh("truncate -s 257M big; report --bisect-result big").aborts("limit of 256 MiB");
}

#[test]
fn a_result_is_never_overwritten() {
    for link in ["mv", "ln", "ln -s"] {
        let sandbox = with_results(&[("row", &fixed_keys()[1])]);
        sandbox.ok(&format!("{link} row_result.json summary.json"));
        let before = sandbox.snapshot("");
        let flag = if link == "mv" { "--row-result summary.json" } else { "" };
        sandbox.sh(&format!("report {flag}")).aborts("would change");
        assert_eq!(sandbox.snapshot(""), before);
    }
}

#[test]
fn absurd_numbers_cause_no_panic() {
    let [search, rows, check] = crate::samples::all_of("a", "list");
    for number in [0, u64::MAX] {
        let run = json!({"name": "a", "position": number, "verdict": "bad", "left": number,
                         "span": [number, 0], "seconds": -1e308, "rows": number, "bytes": 0});
        let odd = json!({"revisions": number, "rows": number, "runs": [run], "checked": number.max(1),
                         "bad_row": number.max(1), "bad_rows": [number.max(1), 1], "text": "",
                         "probes": [], "probe_count": number.max(1)});
        let noisy = json!({"confidence": 0, "metric": {"good": 0, "bad": 1e308, "ratio": null},
            "posterior": [{"name": "a", "position": number, "builds": number, "probability": -1}]});
        let [search, rows, check] = [&search, &rows, &check].map(|it| changed(it, odd.clone()));
        let rows = changed(&rows, json!({"probe_count": 1}));
        for search in [changed(&search, noisy), search] {
            let sandbox = with_results(&[("bisect", &search), ("row", &rows), ("verify", &check)]);
            Report::of(&sandbox);
            lacks(&sandbox.read("bisect_report.html"), "NaN");
        }
    }
}
