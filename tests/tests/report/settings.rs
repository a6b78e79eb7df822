//! The report goes by what a result records, and by the command line only of an older one.

use firstbad_tests::Sandbox;

use crate::stories::list;
use crate::{Report, has, lacks};

/// Makes the results look like those of a release that recorded no settings.
const OLD: &str = r#"
    old() { for kind; do python3 -c 'import json, sys
result = json.load(open(sys.argv[1])); del result["settings"]
json.dump(result, open(sys.argv[1], "w"))' ${kind}_result.json; done; }"#;

#[track_caller]
fn assert_another_judge(report: &Report) {
    lacks(&report.broke, "confirms");
    has(&report.risks, &["Not confirmed", "another judge"]);
}

#[test]
fn a_script_that_was_edited_is_another_judge() {
    let make = "echo 'test $1 -lt 6' >t.sh; cp t.sh set.sh";
    let judge = "--setup 'sh set.sh 1' -- sh t.sh {}";
    let after = |change: &str| list(&format!("{make}; search {judge}; {change}; check {judge}"));
    has(&after("touch t.sh").broke, &["confirms it."]);
    assert_another_judge(&after("echo 'test $1 -le 5' >t.sh"));
    assert_another_judge(&after("echo : >set.sh"));
}

#[test]
fn a_script_that_the_setup_writes_is_no_other_judge() {
    for setup in ["echo test {} -lt 6 >run.sh", "test -e run.sh || echo test \\$1 -lt 6 >run.sh"] {
        let judge = format!("--setup '{setup}' -- sh run.sh {{}}");
        let report = list(&format!("search {judge}; check {judge}"));
        has(&report.broke, &["confirms it, if no script was edited"]);
    }
}

#[test]
fn in_git_the_judge_is_what_really_ran() {
    let report = |search: &str, between: &str, check: &str, then: &str| {
        let sandbox = Sandbox::new();
        sandbox.line_of_commits(|_| vec![("t.sh", "test $(cat n) -lt 20".to_owned())]);
        sandbox.ok(&format!(
            "{OLD}; cd repo; touch .keep; echo 'test $(cat n) -le 19' >t.sh; git='--git . --good c16'
            bisect-run $git {search} --out ../bisect_result.json -- sh t.sh; {between}
            verify $git {check} --out ../verify_result.json -- sh t.sh; cd ..; {then}"
        ));
        Report::of(&sandbox)
    };
    let (copy, edit) = ("--copy t.sh", "echo >>t.sh");
    has(&report(copy, ":", "--copy ./t.sh", ":").broke, &["confirms it."]);
    // Each commit's own script ran both times, and a clean checkout is the stricter check.
    has(&report("--incremental", edit, "", ":").broke, &["confirms it."]);
    assert_another_judge(&report(copy, edit, copy, ":"));
    for then in [":", "old bisect", "old verify", "old bisect verify"] {
        assert_another_judge(&report(copy, ":", "", then));
    }
    for then in ["old bisect", "old verify", "old bisect verify"] {
        let report = report("--copy t.sh --copy .keep", ":", "--copy .keep --copy ./t.sh", then);
        has(&report.broke, &["confirms it, if no script was edited"]);
    }
}

#[test]
fn jobs_count_however_they_were_spelled() {
    for then in [":", "old bisect"] {
        let narrowed =
            |flags| list(&format!("{OLD}; search {flags} -- test {{}} -lt 6; {then}")).narrowed;
        for flags in ["-qj4", "-j=4", "-vqj 4", "-j1 --jobs=4", "--confirm -j 4"] {
            has(&narrowed(flags), &["Several ran at once"]);
        }
        for flags in ["-j4 --jobs 1", "-j 01", "--journal -j4"] {
            lacks(&narrowed(flags), "Several ran at once");
        }
    }
}
