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
fn an_untracked_argument_is_in_every_checkout_and_an_ignored_one_is_not() {
    let sandbox = line(16);
    sandbox.write("repo/sub/my check.sh", "[ ! -e output ] && [ $(cat n) -lt 11 ]\n");
    sandbox.write("repo/sub/output", "");
    sandbox.write("repo/.git/info/exclude", "output\n");
    let before = sandbox.snapshot("repo");
    let outcome = sandbox.sh("cd repo/sub; git firstbad -- sh 'my check.sh' output");
    assert_finds(&sandbox, outcome, 11).says("my check.sh is not in git");
    assert!(sandbox.snapshot("repo") == before);
}

#[test]
fn the_offered_command_has_the_missing_copy_in_it() {
    let sandbox = line(16);
    sandbox.write("repo/limit.sh", "limit=11\n");
    sandbox.write("repo/check.sh", ". ./limit.sh; [ $(cat n) -lt $limit ]\n");
    let outcome = sandbox.sh("cd repo; firstbad commit c0 -- sh check.sh").exits(1);
    let again = offered(&outcome, "with your own files");
    assert_finds(&sandbox, sandbox.sh(&format!("cd repo; {again}")), 11);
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
fn a_build_folder_beside_the_work_tree_is_left_alone() {
    let sandbox = line(4);
    sandbox.write("build/mine", "");
    sandbox.sh("cd repo; firstbad commit c0 -- cp n -t ../build").exits(1);
    sandbox.sh("cd repo; firstbad commit c0 --setup 'rm -rf ../build' -- true").exits(1);
    assert_eq!(sandbox.ok("ls build"), "mine");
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
