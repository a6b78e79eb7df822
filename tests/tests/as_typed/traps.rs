//! The set-ups in which `git bisect run` misleads, where a copy of the work tree could too.

use crate::*;

#[test]
fn what_one_probe_does_to_the_tree_misleads_no_other() {
    for first in [
        "grep -q 1 data && printf 2 >data || exit 128",
        "test -e built || cp total built; cp built total",
        "cat; sleep 600 & git add mine; [ -e mine ] || exit 128",
        "case $(cat n) in 1) no-such-tool; exit; esac",
        "grep -q 4 total || kill -SEGV $$",
    ] {
        let sandbox = project(3, |_| vec![("total", "TOTAL"), ("data", "1")]);
        sandbox.ok("cd repo; echo 4 >total; echo mine >mine");
        sandbox.script("test", &format!("{first}\ngrep -q 4 total"));
        assert_finds(&sandbox, harmless(&sandbox, "firstbad commit c0 -- ../test"), 3);
    }
}

#[test]
fn a_wrong_end_or_test_names_nobody_in_a_few_probes() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| vec![(".gitignore", "build".into())]);
    sandbox.ok("cd repo; mkdir build; cp /bin/true build/app");
    for test in
        ["echo the output; false", "echo the output", "python3 typo.py; echo the output; false"]
    {
        let outcome = in_repo(&sandbox, &format!("firstbad commit c0 --out - -- '{test}'"));
        let result = outcome.exits(1).says("| the output").json();
        assert_eq!(result["status"], "no_boundary");
        assert!(result["probe_count"].as_u64() <= Some(6), "{result:#}");
    }
    in_repo(&sandbox, "firstbad commit c0 -- ./missing.sh").aborts("./missing.sh");
}

#[test]
fn commits_that_cannot_be_tested_give_a_range() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| Vec::new());
    sandbox.ok("cd repo; cp /bin/true app");
    let test = "case $(cat n) in 18|19|20|21) exit 125; esac; [ $(cat n) -lt 20 ]";
    let outcome = in_repo(&sandbox, &format!("firstbad commit c0 --out - -- '{test}'")).exits(125);
    assert_eq!(subjects(&outcome.json(), "candidates"), json!(["c18", "c19", "c20", "c21", "c22"]));
}
