//! The report on real searches of hunks, items and pins.

use firstbad_tests::{Sandbox, assert_has, json, optional};

use crate::browser::{Browser, Visit};
use crate::{Report, has, lacks};

/// The second commit has four hunks. The one in `price.sh` is at fault, and calls the new file.
const REPOSITORY: &str = r#"
    git init -q repo; cd repo
    printf 'price=748\n' >price.sh; seq 20 >notes; git add .; git commit -qm Start; git tag start
    printf '. ./floor.sh\nprice=$(floor)\n' >price.sh; echo 'floor() { echo 747; }' >floor.sh
    seq 20 | sed 's/^2$/two/; s/^19$/nineteen/' >notes
    git add .; git commit -qm 'Round down' -m 'It is cheaper.'; cd ..
    echo '. ./price.sh; [ $price = 748 ] && echo ok || { echo "error: got $price"; exit 1; }' >test.sh
"#;
const HUNKS: &str = "set-bisect --git repo --hunks HEAD --out set_result.json -- sh $WORK/test.sh";
const COMMITS: &str =
    "bisect-run --git repo --good start --out bisect_result.json -- sh $WORK/test.sh";

fn with_hunks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{REPOSITORY}\n{HUNKS}"));
    sandbox
}

/// Searches the lines `t1` to `tN`, with a test that gets their file as `$1`.
fn of_items(items: usize, flags: &str, test: &str) -> (Sandbox, Report) {
    let sandbox = Sandbox::new();
    sandbox.script("test.sh", test);
    sandbox.sh(&format!(
        "seq -f t%.0f {items} >list; set-bisect --items list {flags} --out set_result.json -- ./test.sh {{}}"
    ));
    let report = Report::of(&sandbox);
    (sandbox, report)
}

#[track_caller]
fn in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} next in:\n{text}")).1;
    }
}

#[test]
fn hunks_come_with_their_roles_their_diff_and_every_probe() {
    let sandbox = with_hunks();
    let (report, result) = (Report::of(&sandbox), sandbox.json("set_result.json"));
    in_order(
        &report.broke,
        &[
            "**Culprit hunk: `price.sh:1`.** It needs 1 other hunk",
            "2 of 4 hunks",
            "“Round down”",
            "Proved: none of them is spare",
            "It is cheaper.",
            "| `price.sh:1` | the cause | the test passes",
            "| `floor.sh` (a new file) | needed by it | the test fails in another way",
            "floor.sh",
            "    -price=748\n    +. ./floor.sh\n",
            "    +floor() { echo 747; }",
            "    error: got 747",
            "no result of bisect-run or of row-bisect",
        ],
    );
    in_order(
        &report.narrowed,
        &[
            "The end checks",
            "looks for fewer hunks",
            "| 1 | all 4 hunks | bad |",
            "| 2 | no hunk | good |",
            "fails in another way; the failure needs `floor.sh`",
            "asked to check the answer",
            "passes without what is blamed",
            "To repeat it",
            "set-bisect --git repo",
        ],
    );
    let probes = result["probe_count"].as_u64().unwrap();
    (1..=probes).for_each(|number| has(&report.narrowed, &[&format!("\n| {number} | ")]));
    has(&report.tries, &[&format!("took {probes} probes"), "2 to check the ends"]);
    lacks(&report.risks, "Other causes");
    assert_has(
        &sandbox.json("summary.json"),
        json!({
            "set_status": "found", "items": 4, "culprits": ["price.sh:1", "floor.sh"],
            "culprit_count": 2, "set_probes": probes, "status": null, "bisect_total": null,
        }),
    );
}

#[test]
fn a_set_changes_no_fixed_key_or_total() {
    let sandbox = with_hunks();
    sandbox.ok(&format!("{COMMITS}; mv set_result.json hunks.json; report"));
    let (counts, summary) = (sandbox.read("probe_count.json"), sandbox.json("summary.json"));
    assert!(summary.get("culprits").is_none() && summary.get("set_probes").is_none());
    let said = sandbox.sh("report --set-result hunks.json").exits(0);
    said.says("Culprit hunk: price.sh:1.");
    assert_eq!(sandbox.read("probe_count.json"), counts);
    assert_has(&sandbox.json("summary.json"), summary);
    has(&sandbox.read("bisect_report.md"), &["The totals above do not count this search."]);
    sandbox
        .sh("report --set-result bisect_result.json")
        .aborts("name the right file with --set-result");
}

#[test]
fn an_issue_names_the_commit_once_and_then_its_hunks() {
    let sandbox = with_hunks();
    let issue =
        sandbox.ok(&format!("{COMMITS}; firstbad report bisect_result.json set_result.json"));
    let commit = sandbox.ok("git -C repo rev-parse HEAD");
    in_order(
        &issue,
        &[
            &format!("**First bad commit: `{commit}`"),
            "It is cheaper.",
            "**Culprit hunk: `price.sh:1`",
            "those of that commit",
            "```diff\n@@",
            "-price=748",
            "error: got 747",
            "## To reproduce it",
            "bisect-run --git",
            &format!("--hunks {commit}"),
            "<details>",
            "### The history",
            "### The hunks",
        ],
    );
    for once in ["It is cheaper.", "**Author:**", "-price=748", "```text\nerror: got 747"] {
        assert_eq!(issue.matches(once).count(), 1, "{once} in {issue}");
    }
    lacks(&issue, "nineteen");
    assert_eq!(sandbox.ok("firstbad report --dir ."), issue);
}

#[test]
fn a_pin_goes_from_its_old_line_to_its_new_and_secrets_are_masked() {
    let sandbox = Sandbox::new();
    sandbox.write("old", "flask==2.0\nAPI_TOKEN=abc123\ndb_password=pa ss;word\nGONE=1\nidna==1\n");
    sandbox.write("new", "flask==3.0\nAPI_TOKEN=$xyz789\ndb_password=ne w;word\nNEW=1\nidna==2\n");
    sandbox.script(
        "test.sh",
        r#"
        [ "$(grep -c 'flask==3\|xyz\|=ne w\|NEW' "$1")" = 4 ] && ! grep -q GONE "$1" || exit 0
        echo "error: refused $(sed -n 's/^API_TOKEN=//p' "$1")"; exit 1"#,
    );
    sandbox.ok("set-bisect --old old --new new --out set_result.json -- ./test.sh {}");
    has(&sandbox.read("set_result.json"), &["API_TOKEN=***", "refused ***"]);
    let (report, issue) = (Report::of(&sandbox), sandbox.ok("firstbad report set_result.json"));
    for text in [&report.broke, &issue] {
        has(
            text,
            &[
                "5 of 6 pins",
                "between `old` and `new`",
                "`flask==2.0` → `flask==3.0`",
                "`API_TOKEN=***` → `API_TOKEN=***`",
                "`GONE=1` → (gone)",
                "(absent) → `NEW=1`",
                "error: refused ***",
            ],
        );
    }
    let all = issue
        + &sandbox.ok("cat bisect_report.* summary.json; firstbad report set_result.json --html -");
    ["abc123", "xyz789", ";word"].iter().for_each(|secret| lacks(&all, secret));
}

#[test]
fn the_risks_follow_from_the_runs() {
    let (_, report) = of_items(8, "", "! grep -qx 't2\\|t7' $1");
    has(&report.risks, &["there is another cause"]);
    lacks(&report.risks, "need not be the only one");

    let (_, report) = of_items(8, "--no-prove", "! grep -qx t2 $1");
    has(&report.broke, &["**Culprit item: `t2`.**", "Not proved"]);
    has(&report.risks, &["were not seen to pass", "**Asked once:**"]);

    let (_, report) =
        of_items(8, "--confirm", "grep -qx t6 $1 || exit 0; grep -qx t3 $1 || exit 125; exit 1");
    has(&report.broke, &["| `t3` | needed by it | the test gives no verdict"]);
    has(&report.risks, &["Without `t3`, the test gives no verdict."]);
    lacks(&report.risks, "Asked once");
}

#[test]
fn without_a_culprit_it_says_why() {
    for (test, broke, risk) in [
        (
            "true",
            "none.** No item is blamed. Reason: The test passes with all 4 items",
            "No culprit",
        ),
        ("false", "none.** No item is blamed. Reason: The test fails with no item", "No culprit"),
        (
            "echo no disk; exit 125",
            "cannot tell.** Too little could be judged. Reason: The test gives no",
            "No answer",
        ),
        (
            "grep -qx t2 $1 || exit 0; [ $(wc -l <$1) = 1 ] && ! mkdir $WORK/seen 2>&-",
            "not named.** The verdicts contradict",
            "Unstable",
        ),
        (
            "grep -qx t2 $1 || exit 0; [ $(wc -l <$1) = 4 ] || { kill $PPID; sleep 60; }; exit 1",
            "not reached.** Aborted after",
            "Not finished",
        ),
    ] {
        let (sandbox, report) = of_items(4, "--confirm", test);
        let (value, _) = broke.split_once("** ").unwrap();
        has(&report.broke, &[broke]);
        for text in
            [&(report.broke + &report.risks), &sandbox.ok("firstbad report set_result.json")]
        {
            has(text, &[&format!("**Culprit item: {value}**"), &format!("- **{risk}:**")]);
            lacks(text, "Proved");
        }
    }
}

#[test]
fn suspects_are_not_called_culprits() {
    let (sandbox, report) = of_items(100_000, "--max-probes 2", "! test -s $1");
    has(&report.broke, &["**Suspected items: `t1`", "no item is convicted", "before the step"]);
    has(&report.risks, &["**Not settled:** An experiment is missing"]);
    lacks(&report.broke, "Culprit");
    assert_has(&sandbox.json("summary.json"), json!({"set_status": "undecided", "culprits": []}));
    assert!(sandbox.read("bisect_report.html").len() < 20_000);
}

#[test]
fn a_hundred_thousand_culprits_make_a_small_report() {
    let (sandbox, report) = of_items(100_000, "--max-probes 2 --no-prove", "! test -s $1");
    has(
        &report.broke,
        &["among 100000 of 100000 items", "| `t25` | not yet left out", "leaves out 99950"],
    );
    has(&report.risks, &["**Not settled:** Not every one"]);
    assert_eq!(sandbox.json("summary.json")["culprit_count"], 100_000);
    for file in ["bisect_report.md", "bisect_report.html", "summary.json"] {
        assert!(sandbox.read(file).len() < 20_000, "{file}");
    }
}

#[test]
fn the_page_fits_a_telephone() {
    let Some(chromium) = optional("chromium", "the report on hunks in a browser") else { return };
    let (sandbox, mut browser) = (with_hunks(), Browser::start(&chromium));
    Report::of(&sandbox);
    assert_eq!(
        browser.visit(&sandbox.path("bisect_report.html"), [360, 640], "dark"),
        Visit::default()
    );
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    assert_eq!(browser.evaluate("document.querySelector('.removed').textContent"), "-price=748\n");
}
