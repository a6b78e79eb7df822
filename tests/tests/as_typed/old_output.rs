//! Old output is never evidence.

use crate::*;

/// `app` is made of `main` and `header`, but only `main` is known to make. Every other commit changes it.
fn with_a_missed_header(culprit: usize) -> Sandbox {
    let rules = "check: app\n\tgrep -q 'total 4' app\napp: main\n\tcat main header >app\n";
    let main = ["a\n", "a\n", "b\n", "b\n", "c\n", "c\n", "d\n"];
    project(culprit, |n| {
        vec![
            ("Makefile", rules),
            ("main", main[n]),
            ("header", "total TOTAL\n"),
            (".gitignore", "app\n"),
        ]
    })
}

#[test]
fn a_makefile_that_misses_its_header_blames_no_other_commit() {
    for culprit in 1..=LAST {
        let sandbox = with_a_missed_header(culprit);
        in_repo(&sandbox, "make").exits(2);
        let flags = ["c0", "", "c0 -j 3"][culprit % 3];
        let line = format!("firstbad commit {flags} -- make");
        assert_finds(&sandbox, harmless(&sandbox, &line), culprit);
    }
}

#[test]
fn a_search_without_the_proof_builds_each_commit_whole() {
    let sandbox = with_a_missed_header(3);
    in_repo(&sandbox, "make").exits(2);
    for line in ["commit c0 --no-prove", "commit c0 --rates 0,1", "verify c0"] {
        assert_finds(&sandbox, in_repo(&sandbox, &format!("firstbad {line} -- make")), 3);
    }
}

#[test]
fn the_hunk_that_only_brings_a_rebuild_is_not_blamed() {
    let sandbox = with_a_missed_header(4);
    in_repo(&sandbox, "make").exits(2);
    assert_eq!(in_repo(&sandbox, "firstbad hunk c4 -- make").exits(0).stdout, "header:1\n");
}

#[test]
fn a_script_that_builds_only_what_is_missing_is_run_from_scratch_with_what_it_needs() {
    for culprit in 1..=LAST {
        let sandbox =
            project(culprit, |_| vec![("total", "TOTAL"), (".gitignore", "out\nversion\n")]);
        // The user's output is today's, an older commit's, or not there.
        let made = ["cp total out", "echo 4 >out", "true"][culprit % 3];
        sandbox.ok(&format!("cd repo; {made}; echo 1 >version"));
        sandbox.write(
            "repo/check.sh",
            "[ -e out ] || cp total out; grep -q 1 version && grep -q 4 out",
        );
        let outcome = harmless(&sandbox, "firstbad commit c0 -- sh check.sh");
        assert_finds(&sandbox, outcome, culprit).says("from scratch");
    }
}

/// From c2 on, the check reads `table`, which git ignores and which is made of `total`.
fn with_a_generated_file(culprit: usize, make: &str) -> (Sandbox, String) {
    let check = |n| if n < 2 { "grep -qs 4 total" } else { "grep -qs 4 table" };
    let sandbox = project(culprit, |n| {
        vec![("total", "TOTAL"), ("check", check(n)), (".gitignore", "table")]
    });
    sandbox.ok("cd repo; cp total table");
    (sandbox, format!("firstbad commit c0 -- '{make}; sh check'"))
}

#[test]
fn the_commit_that_begins_to_read_a_generated_file_is_not_blamed_for_what_that_holds() {
    for culprit in 3..=LAST {
        let (sandbox, line) = with_a_generated_file(culprit, "[ -e table ] || cp total table");
        assert_finds(&sandbox, in_repo(&sandbox, &line), culprit);
    }
    let (sandbox, line) = with_a_generated_file(4, "true");
    assert_names_nobody(in_repo(&sandbox, &line).exits(125)).says("your table");
    assert_names_nobody(in_repo(&sandbox, &line.replace("c0", "c2")).exits(1)).says("your table");
    assert_finds(
        &sandbox,
        in_repo(&sandbox, &line.replace("c0", "c0 --setup 'cp total table'")),
        4,
    );
}

#[test]
fn nobody_is_named_if_the_bad_end_fails_otherwise_from_scratch() {
    let sandbox = totals();
    sandbox.ok("cd repo; mkdir build; cp total out.log");
    let test = "[ -e out.log ] || cp total out.log; [ $(cat n) -lt 2 ] || ls build || exit 2; grep 4 out.log";
    let outcome = in_repo(&sandbox, &format!("firstbad commit c0 -- '{test}'"));
    assert_names_nobody(outcome).says("lacks your").says("build");
}

#[test]
fn a_setup_that_needs_a_clean_checkout_gets_one() {
    for made in ["true", "mkdir build"] {
        let sandbox = totals();
        in_repo(&sandbox, made).exits(0);
        let line =
            "firstbad commit c0 --setup 'mkdir build && cp total build' -- grep 4 build/total";
        assert_finds(&sandbox, in_repo(&sandbox, line), 3);
    }
}

#[test]
fn what_a_build_says_on_its_way_is_no_part_of_a_silent_failure() {
    let rules = "app: total n\n\t@echo making $? `tr 0-9 a-j <n`x\n\tcp total app\n";
    for prepare in ["make", "true"] {
        let sandbox = project(3, |_| {
            vec![("Makefile", rules), ("total", "TOTAL"), (".gitignore", "app\nold")]
        });
        sandbox.ok(&format!("cd repo; touch old; {prepare}"));
        let outcome = in_repo(&sandbox, "firstbad commit c0 -- 'make && grep -q 4 app'");
        assert!(!assert_finds(&sandbox, outcome, 3).stderr.contains("Old build output"));
    }
}

#[test]
fn output_that_the_command_names_and_git_does_not_ignore_is_made_anew() {
    let sandbox = project(3, |_| vec![("source", "#!/bin/sh\n[ TOTAL = 4 ]")]);
    sandbox.ok("cd repo; cp source app");
    for test in ["--setup '[ -e app ] || cp source app' -- ./app", "-- 'cp -n source app; sh app'"]
    {
        assert_finds(&sandbox, harmless(&sandbox, &format!("firstbad commit c0 {test}")), 3);
    }
}

#[test]
fn the_commit_that_first_needs_more_than_an_old_generated_file_has_is_not_blamed() {
    let sandbox = project(5, |n| match n {
        ..2 => vec![("source", "a"), ("wanted", "a"), (".gitignore", "table")],
        _ => vec![("source", "a\nb TOTAL"), ("wanted", "b 4"), (".gitignore", "table")],
    });
    sandbox.ok("cd repo; echo a >table");
    let line = "firstbad commit c0 -- '[ -e table ] || cp source table; grep -qf wanted table'";
    assert_finds(&sandbox, harmless(&sandbox, line), 5);
}

#[test]
fn what_a_sound_build_has_made_is_not_made_again() {
    let rules = "app: total dep\n\tcat dep total >app\ndep:\n\techo | tee dep >>$(WORK)/deps\n";
    let sandbox =
        project(3, |_| vec![("Makefile", rules), ("total", "TOTAL"), (".gitignore", "app\ndep")]);
    sandbox.ok("cd repo; make");
    assert_finds(&sandbox, in_repo(&sandbox, "firstbad commit c0 -- 'make && grep 4 app'"), 3);
    assert_eq!(sandbox.read("deps"), "\n");
}
