//! Commits that do not build, and `--with`.

use firstbad_tests::json;

use crate::*;

#[test]
fn the_bug_is_found_before_among_and_at_both_edges_of_broken_commits() {
    for (bug, setup) in [4, 7, 12, 20]
        .into_iter()
        .flat_map(|it| [(it, ""), (it, "--setup '! grep -s broken build'")])
    {
        let sandbox = history(&[(7, "build", "broken"), (bug, "total", "5"), (20, "build", "-")]);
        let result = convicted(search(&sandbox, setup), &format!("c{bug}"));
        assert!(result["probe_count"].as_u64().unwrap() <= 22, "{result:#}");
    }
}

#[test]
fn a_patch_that_does_not_help_leaves_a_range() {
    let sandbox = history(&[(12, "total", "5")]);
    let skips = "git merge-base --is-ancestor c10 HEAD && ! git merge-base --is-ancestor c14 HEAD && exit 125";
    sandbox.script("check", &format!("{skips}\n{CHECK}"));
    let result = search(&sandbox, "").exits(125).json();
    assert_eq!(subjects(&result, "suspects"), json!(["c10", "c11", "c12", "c13", "c14"]));
}

#[test]
fn with_lays_a_commit_a_range_or_a_patch_over_every_commit_that_lacks_it() {
    let sandbox =
        history(&[(0, "build", "a\nb\nbroken"), (12, "total", "5"), (15, "build", "A\nb\nbroken")]);
    sandbox
        .ok("cd repo; sed -i s/broken/sound/ build; git diff >../mend.patch; git commit -qam Mend
        git commit -q --allow-empty -m Later");
    search(&sandbox, "").exits(1);
    for with in ["HEAD~", "c32..HEAD", "mend.patch"] {
        let result = convicted(search(&sandbox, &format!("--with {with}")), "c12");
        let [good, bad] = [0, 1].map(|end| result["runs"][end].get("laid_over").is_some());
        assert!(good && !bad, "{result:#}");
    }
    search(&sandbox, "--with nothing").aborts("--with");
    search(&sandbox, "--with check").aborts("no patch");
    search(&sandbox, "--with mend.patch --out mend.patch").aborts("mend.patch");
    convicted(search(&sandbox, "--with HEAD~ --journal journal"), "c12");
    search(&sandbox, "--with mend.patch --journal journal").aborts("--with");
}

#[test]
fn a_commit_with_which_it_conflicts_is_unknown() {
    let sandbox = history(&[
        (0, "build", "broken"),
        (10, "build", "all broken"),
        (12, "total", "5"),
        (14, "build", "broken"),
    ]);
    sandbox.ok("cd repo; echo sound >build; git commit -qam Mend");
    let outcome = search(&sandbox, "--with HEAD --no-prove").exits(125).says("does not apply");
    assert_eq!(subjects(&outcome.json(), "suspects"), json!(["c10", "c11", "c12", "c13", "c14"]));
}

#[test]
fn after_a_rebase_the_upstream_commit_is_named() {
    let sandbox = history(&[(12, "total", "5")]);
    sandbox.script("check", "[ -e app ] || { echo 'no such program'; exit 2; }\n. ./app");
    sandbox.write("app", CHECK);
    sandbox.ok("cd repo; git checkout -qb topic c2; cp ../app .; git add app; git commit -qm App
        git tag before; git rebase -q main");
    let outcome = sandbox.sh("bisect-run --git repo --good before -- $WORK/check");
    assert!(!outcome.stderr.contains("--find-fix"));
    convicted(outcome, "c12");
}
