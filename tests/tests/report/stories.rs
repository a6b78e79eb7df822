//! What the report says about real searches.

use firstbad_tests::{Sandbox, json};

use crate::samples::{changed, fixed_keys};
use crate::{Report, has, lacks, with_results};

pub const LAB: &str = r#"
    expect=$(gen-history); set -- --hist hist --input ref.csv --expect "${expect#expect=}"
    bisect-run "$@" --detour neighbours --out bisect_result.json
    row-bisect --csv rows.csv --loader loader.py --out row_result.json"#;

/// A break on a branch, which a merge brought to the main line.
pub const GIT_SEARCH: &str = r#"
    git init -q repo; cd repo
    commit() { touch "$1"; git add .; git commit -qm "Add $1"; }
    commit base; git tag base; git checkout -qb topic
    commit one; commit broken; git tag culprit; commit two
    git checkout -q main; commit three; git merge -q --no-ff -m 'Merge topic' topic; commit four
    cd ..; bisect-run --git repo --good base --out bisect_result.json $FLAGS -- test ! -e broken"#;

/// Shell functions that search and verify the builds 1 to 16, with the flags that they are given.
const LIST: &str = r#"
    seq 16 >builds
    search() { bisect-run --list builds --exit-zero --out bisect_result.json "$@"; }
    check() { verify --list builds --exit-zero --out verify_result.json "$@"; }
    rows() { row-bisect --csv data.csv --exit-zero --out row_result.json "$@"; }
    (echo n,word; seq 40 | sed 's/$/,fine/; 7s/fine/oops/; 30s/fine/oops/; 20s/20/5/') >data.csv"#;

#[track_caller]
pub fn list(script: &str) -> Report {
    Report::after(&format!("{LIST}\n{script}"))
}

#[test]
fn the_lab_can_be_followed_and_repeated_from_the_markdown_alone() {
    let sandbox = Sandbox::new();
    sandbox.ok(LAB);
    let report = Report::of(&sandbox);
    has(&report.broke, &["First bad build: `r41`", "`r40`, is good", "Bad row: 2718", "total="]);
    has(&report.broke, &["2023-02-29", "on line 2719", "load failed"]);
    let (_, search) = report.narrowed.split_once("began with 63 candidates").unwrap();
    for end in ["| 1 | `r00` | good |", "| 2 | `r63` | bad |"] {
        has(search.lines().find(|line| line.starts_with(end)).unwrap(), &["to check the ends"]);
    }
    has(search, &["rules out it and all before it: 31 fewer | 32 |", "| 4 | `r47` | unknown |"]);
    has(search, &["rows 2049 to 4096 remain | 2048 |", "row 2718 remains | 1 |"]);
    has(&report.tries, &["21 probes in all", "up to 4159", "6 to narrow the search, 2 to check"]);
    has(&report.risks, &["`r47`", "Not verified", "1378 rows after row 2718", "The cause"]);

    let summary = sandbox.json("summary.json");
    let commands = search.lines().filter_map(|line| line.strip_prefix("    "));
    sandbox.ok(&format!("rm *.json; cd /\n{}\nreport", commands.collect::<Vec<_>>().join("\n")));
    assert_eq!(sandbox.json("summary.json"), summary);
}

#[test]
fn a_history_that_healed_is_a_risk() {
    let judge = "-- sh -c 'test {} -lt 6 -o {} = 11 -o {} = 12'";
    let report = list(&format!("search {judge}; check --boundary 6 {judge}"));
    has(&report.broke, &["`6`", "puts it in doubt"]);
    has(&report.risks, &["good after it: `11`, `12`.", "changes 3 times"]);
    has(
        &report.risks,
        &["broke from `5` to `6`, was fixed from `10` to `11`, broke from `12` to `13`"],
    );
}

#[test]
fn only_a_check_of_the_same_question_confirms_the_answer() {
    let search = "search -- test {} -lt 6";
    let report = list(&format!("{search}; check --list ./builds -- test {{}} -lt 6"));
    has(&report.broke, &["confirms it"]);
    lacks(&report.risks, "Not ");
    for (check, cause) in [
        ("check --boundary 9 -- test {} -lt 6", "another boundary"),
        ("cp builds other; check --list other -- test {} -lt 6", "another history"),
        ("check --good 2 -- test {} -lt 6", "another history"),
        ("sed -i 9d builds; check -- test {} -lt 6", "another history"),
        ("check -- test {} -le 5", "another judge"),
    ] {
        let report = list(&format!("{search}; {check}"));
        lacks(&report.broke, "confirms");
        has(&report.risks, &["Not confirmed", cause]);
    }
    let judge = "-- sh -c 'test {} -lt 6 -o -e later -a {} = 8'";
    let report = list(&format!("search {judge}; touch later; check --boundary 6 {judge}"));
    has(&report.risks, &["opposite verdicts for `8`"]);
}

#[test]
fn every_status_of_a_search_has_its_own_story() {
    let fickle = "--confirm -- sh -c 'mkdir asked{} && test {} -lt 6'";
    for (arguments, answer, risk) in [
        ("-- sh -c 'test {} = 5 && exit 125; test {} -lt 6'", "in a range of 2", "Any of 2 builds"),
        ("--max-probes 3 -- test {} -lt 6", "in a range of 7", "Any of 7 builds"),
        ("-- true", "none", "No break was seen between the two ends"),
        ("-- sh -c 'exit 125'", "cannot tell", "No answer"),
        (fickle, "not named", "For a flaky test"),
        ("-- sh -c 'test {} = 8 && exit 128; test {} -lt 6' || :", "not reached", "Not finished"),
    ] {
        let report = list(&format!("search {arguments}"));
        has(&report.broke, &[&format!("**First bad build: {answer}.**"), "Reason: "]);
        has(&report.risks, &[risk]);
    }
}

#[test]
fn a_fix_is_told_as_a_fix() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{LIST}\nsearch --find-fix -- test {{}} -ge 6"));
    let report = Report::of(&sandbox);
    has(
        &report.broke,
        &["First good build: `6`", "It is good, and the build before it, `5`, is bad"],
    );
    has(&report.narrowed, &["older end is really bad", "rules out all after it: 8 fewer"]);
    let summary = sandbox.json("summary.json");
    assert_eq!([&summary["first_good"], &summary["first_bad"]], [&json!("6"), &json!(null)]);
}

#[test]
fn reused_and_cancelled_probes_are_marked() {
    let again = "search --journal log -- test {} -lt 6";
    let report = list(&format!("{again}; {again}"));
    has(&report.narrowed, &["| `8` | bad (journal) |", "leave out `--journal`"]);
    has(&report.tries, &["7 came from the journal"]);

    let cut = json!({"name": "r7", "position": 7, "verdict": "cancelled", "left": 3});
    let search =
        changed(&fixed_keys()[0], json!({"runs": [cut], "command": ["bisect-run", "-j4"]}));
    let report = Report::of(&with_results(&[("bisect", &search)]));
    has(&report.narrowed, &["| cancelled |", "nothing: it was cut short", "Several ran at once"]);
    has(&report.tries, &["1 cut short"]);
}

#[test]
fn a_git_search_names_the_commit_and_its_merge() {
    let report = Report::after(GIT_SEARCH);
    has(&report.broke, &["First bad commit", "“Add broken”", "Changed files:** `broken`"]);
    has(&report.broke, &["Landed by:** the merge `"]);
    has(&report.narrowed, &["` Add one | good |", "it and its ancestors"]);
    lacks(&report.risks, "main line");

    let report = Report::after(&format!("FLAGS=--first-parent\n{GIT_SEARCH}"));
    has(&report.broke, &["“Merge topic”"]);
    has(&report.risks, &["a merge, not the change inside it"]);
}

#[test]
fn a_noisy_search_gives_its_confidence_and_its_measurements() {
    let report = list("search --flaky -- test {} -lt 6");
    has(&report.broke, &["First bad build: `6`", "Its probability is ", "of runs fail before it"]);
    has(&report.narrowed, &["that nothing changed", "| Build | Runs | Failed |", "(100%)"]);
    has(&report.risks, &["The chance that this is wrong"]);
    lacks(&report.narrowed, "rules out");

    let report = list(
        "search --metric '(\\d+)' -- sh -c 'echo >>n; \
        echo $((({} < 6 ? 1000 : 2000) + $(wc -l <n) * 4 % 9))'",
    );
    has(&report.broke, &["First build at the new level: `6`", "The level goes from "]);
    has(&report.narrowed, &["| Build | Runs | Median |"]);
}

#[test]
fn every_bad_row_is_shown() {
    let report = list("rows --all -- sh -c '! grep oops {}'");
    has(&report.broke, &["Bad rows: 7, 30", "the rest loads", "| 30 | 31 | `30,oops` |"]);
    lacks(&report.risks, "Later rows");

    let report = list("rows --all --max-bad 1 -- sh -c '! grep oops {}'");
    has(&report.risks, &["33 rows after row 7", "`--max-bad`"]);

    let report = list("rows --minimize -- sh -c 'test -z \"$(sort {} | uniq -d)\"'");
    has(&report.broke, &["Bad row: 20", "together with row 5."]);
    has(&report.tries, &["to find the smallest failing file"]);
    lacks(&report.risks, "Earlier rows");

    let report = list("sed -i 9G data.csv; rows -- sh -c '! grep -x \"\" {}'");
    has(&report.broke, &["Bad row: 9", "The blank line before row 9 (line 10)"]);
}

#[test]
fn every_status_of_a_row_search_has_its_own_story() {
    for (arguments, answer, risk) in [
        ("-- true", "none.** No row is blamed. Reason: the whole file loads", "accepts the whole"),
        ("-- false", "none.** No row is blamed. Reason: every fragment fails", "not seen to load"),
        ("--no-prove -- mkdir once", "not named", "`--setup` can reset it"),
        ("--timeout 0.1 -- sleep 9", "cannot tell", "**No answer:** Any row that was not cleared"),
        ("--setup false -- true || :", "not reached", "**Not finished:** Any row that was not"),
    ] {
        let report = list(&format!("rows {arguments}"));
        has(&report.broke, &[&format!("**Bad row: {answer}"), "`data.csv` has 40 rows"]);
        has(&report.risks, &[risk]);
    }
}
