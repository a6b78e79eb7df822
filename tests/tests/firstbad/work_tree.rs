use crate::*;

#[test]
fn from_a_subdirectory_the_setup_and_the_test_run_in_it() {
    let sandbox = line(16);
    let line = r#"cd repo/sub; firstbad commit --setup 'cp n made' \
        -- '[ "${PWD##*/}" = sub ] && [ $(cat made) -lt 11 ]'"#;
    assert_finds(&sandbox, sandbox.sh(line), 11);
    assert_eq!(sandbox.ok("git -C repo status --porcelain"), "");
}

#[test]
fn when_head_is_good_the_uncommitted_changes_are_the_answer() {
    let sandbox = line(16);
    sandbox.write("repo/n", "99\n");
    let outcome = sandbox.sh("cd repo; firstbad commit -- '[ $(cat n) -lt 50 ]'").exits(1);
    let outcome =
        outcome.says("uncommitted changes to n").says("HEAD itself is good").says("firstbad hunk");
    assert_eq!((outcome.stdout, sandbox.read("repo/n")), (String::new(), "99\n".to_owned()));
}

#[test]
fn scripts_beside_the_work_tree_and_an_untracked_setup_are_found() {
    let sandbox = line(16);
    sandbox.write("check.sh", "[ $(cat made) -lt 11 ]\n");
    sandbox.write("prepare.sh", "cp n made\n");
    sandbox.write("repo/prepare.sh", "cp n made\n");
    for line in [
        "--setup 'sh prepare.sh' -- sh ../check.sh",
        "--setup 'sh ../prepare.sh;true' -- 'true && sh ../check.sh'",
    ] {
        assert_finds(&sandbox, sandbox.sh(&format!("cd repo; firstbad commit {line}")), 11);
    }
}

#[test]
fn a_tracked_test_that_the_good_end_has_otherwise_is_offered_as_a_copy() {
    let sandbox = Sandbox::new();
    let check = |number| if number < 30 { "exit 1" } else { "[ $(cat n) -lt 21 ]" };
    sandbox.line_of_commits(|number| vec![("check.sh", check(number).to_owned())]);
    let outcome = sandbox.sh("cd repo; firstbad commit c0 -- sh check.sh").exits(1);
    let again = offered(&outcome, "with your own files");
    assert_finds(&sandbox, sandbox.sh(&format!("cd repo; {again}")), 21);
}

#[test]
fn outside_a_repository_the_message_says_what_to_do() {
    Sandbox::new().sh("firstbad commit -- true").aborts("firstbad build");
}

/// c21 breaks `n`. The suite gets a case in each commit, and the one for `n` is uncommitted.
fn with_a_new_test() -> Sandbox {
    let sandbox = Sandbox::new();
    // A case of a later commit fails on an earlier one.
    let cases =
        |n| String::from_iter((0..=n).map(|it| format!("[ $(cat n) -ge {it} ] || exit 2\n")));
    sandbox
        .line_of_commits(|n| vec![("tests/all.sh", cases(n)), ("app", format!("version {n}\n"))]);
    sandbox.ok("cd repo; echo '[ $(cat n) -lt 21 ] || { echo too large; exit 1; }' >>tests/all.sh");
    sandbox
}

#[test]
fn a_test_that_was_added_to_a_tracked_file_judges_every_commit_and_its_hunks() {
    let sandbox = with_a_new_test();
    let before = sandbox.snapshot("repo");
    let outcome = sandbox.sh("cd repo; firstbad commit -- sh tests/all.sh");
    assert_finds(&sandbox, outcome.says("tests in tests/all.sh are laid over every commit"), 21);
    assert_eq!(sandbox.ok("cd repo; firstbad hunk"), "n:1");
    assert!(sandbox.ok("cd repo; firstbad report").contains("+[ $(cat n) -lt 21 ]"));
    assert!(sandbox.snapshot("repo") == before);
}

#[test]
fn beside_uncommitted_code_a_new_test_counts_only_where_head_passes_without_it() {
    let sandbox = with_a_new_test();
    sandbox.ok("echo debugging >>repo/app");
    let outcome = sandbox.sh("cd repo; firstbad commit c0 -- sh tests/all.sh");
    assert_finds(&sandbox, outcome.says("so the search begins anew"), 21);
    assert_eq!(sandbox.ok("cd repo; firstbad hunk"), "n:1");
    let outcome =
        sandbox.sh("cd repo; firstbad commit c0 -- 'sh tests/all.sh && [ $(cat n) -lt 25 ]'");
    assert_finds(&sandbox, outcome, 25);
}

#[test]
fn the_report_has_the_untracked_test_that_a_runner_found_by_itself() {
    let sandbox = line(16);
    sandbox.write("repo/size_test.sh", "cat tests/* >/dev/null; [ $(cat n) -lt 11 ] # as found\n");
    for file in ["people.csv", "test_data.json", "settings.py"] {
        sandbox.write(&format!("repo/tests/{file}"), "private, and of no account\n");
    }
    sandbox.write("repo/unread_test.txt", "of no account\n");
    assert_finds(&sandbox, sandbox.sh("cd repo; firstbad commit -- 'sh *_test.sh'"), 11);
    let report = sandbox.ok("cd repo; firstbad report");
    assert!(report.starts_with("# Regression in `"), "{report}");
    assert!(report.contains("# as found") && !report.contains("of no account"), "{report}");
}

#[test]
fn what_a_build_says_of_each_file_makes_no_other_failure() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| {
        vec![("build.sh", format!("echo Building object lib/{}.o\n", "x".repeat(n + 1)))]
    });
    let test = "sh build.sh; [ $(cat n) -lt 21 ] || ! echo error: no element found";
    let outcome = sandbox.sh(&format!("cd repo; firstbad commit c0 -- '{test}'"));
    assert!(!outcome.stderr.contains("another way"), "{}", outcome.stderr);
    assert_finds(&sandbox, outcome, 21);
}

#[test]
fn packages_that_git_does_not_ignore_are_no_hunks() {
    let sandbox = line(4);
    for file in ["env/pyvenv.cfg", "env/lib/a.py", "sub/node_modules/b/index.js", "n"] {
        sandbox.write(&format!("repo/{file}"), "99\n");
    }
    let outcome = sandbox.sh("cd repo; firstbad hunk -- '[ $(cat n) -lt 50 ]'").exits(0);
    assert_eq!(outcome.says("Searching 1 hunk.").stdout, "n:1\n");
}

#[test]
fn an_answer_is_short_however_much_the_test_prints_and_however_many_are_suspects() {
    let sandbox = line(64);
    sandbox.script("test", "seq 100 | xargs printf 'error: %0300d\\n'; [ $(cat n) -lt 21 ]");
    for (flags, code) in [("", 0), ("--fresh --max-probes 2", 125)] {
        let outcome = sandbox.sh(&format!("cd repo; firstbad commit c0 {flags} -- ../test"));
        let said = outcome.exits(code).stderr;
        assert!(said.split_once("\n\n").unwrap().1.lines().count() <= 16, "{said}");
        assert!(said.lines().all(|line| line.chars().count() <= 200), "{said}");
    }
}

#[test]
fn a_new_test_in_a_class_that_came_after_the_culprit_does_not_blame_that_class() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| {
        let class = if n < 27 {
            ""
        } else {
            "class B(unittest.TestCase):\n    def test_b(self):\n        pass\n"
        };
        let first =
            "import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n";
        vec![("test_all.py", format!("{first}def helper():\n    pass\n{class}"))]
    });
    sandbox.ok(r#"printf '    def test_n(self):\n        assert int(open("n").read()) < 21\n' >>repo/test_all.py"#);
    assert_finds(&sandbox, sandbox.sh("cd repo; firstbad commit -- python3 -m unittest"), 21);
    assert_eq!(sandbox.ok("cd repo; firstbad hunk"), "n:1");
}

#[test]
fn other_edits_among_the_tests_neither_hide_the_culprit_nor_reach_the_report() {
    let sandbox = with_a_new_test();
    sandbox
        .ok("cd repo; git commit -qam test; echo localhost >tests/hosts; echo true >tests/more.sh
        git add tests; git commit -qm more; echo db.corp.example >tests/hosts");
    let search = "cd repo; firstbad commit c0 -- '[ ! -e tests/more.sh ] || sh tests/more.sh && [ $(cat n) -lt 21 ]'";
    assert_finds(&sandbox, sandbox.sh(search), 21);
    assert!(!sandbox.ok("cd repo; firstbad report").contains("corp"));
    sandbox.write("repo/tests/more.sh", "echo TODO; exit 3\n");
    assert_finds(&sandbox, sandbox.sh(search).says("tries without them"), 21);
}
