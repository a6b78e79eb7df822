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
