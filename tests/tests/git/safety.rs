//! The user's repository is the same, byte for byte, whatever happens.

use firstbad_tests::eventually;
use rustix::process::Signal;

use crate::*;

/// A test that does its worst to the repository that it finds itself in.
const VANDAL: &str = "n=$(cat n); git tag -d c1; git config user.name x; echo 99 >n; \
    git commit -qam edit; git update-index --skip-worktree n; git branch -f main; git gc -q --prune=now; \
    touch .git/index.lock; test $n -lt 20; exit";

fn assert_unharmed(prepare: &str, repository: &str) {
    let sandbox = line_with(VANDAL);
    sandbox.ok(&format!("cd repo; {prepare}"));
    let before = sandbox.snapshot("");
    let line = format!("bisect-run --git {repository} --good c0 --bad c32");
    assert_blames(sandbox.sh(&format!("{line} -- ./test.sh")), "c20");
    sandbox.sh(&format!("{line} -- ./missing.sh")).exits(128);

    let search =
        sandbox.start(&format!("{line} -- sh -c './test.sh; touch $WORK/started; sleep 600'"));
    eventually("the probe", || std::fs::remove_file(sandbox.path("started")).is_ok());
    search.signal(Signal::INT);
    assert_eq!(search.finish().dies_of(Signal::INT).json()["status"], "aborted");
    assert_eq!(sandbox.snapshot(""), before);
    sandbox.assert_no_scratch();
}

#[test]
fn a_dirty_repository() {
    assert_unharmed("echo staged >n; git add n; echo edited >n; touch untracked test.sh", "repo");
}

#[test]
fn a_bare_repository() {
    assert_unharmed("git clone -q --bare . ../bare.git", "bare.git");
}

#[test]
fn a_linked_work_tree() {
    assert_unharmed("git worktree add -q --detach ../linked c7", "linked");
}

#[test]
fn in_the_middle_of_a_bisect_or_a_rebase() {
    assert_unharmed("git bisect start c32 c0", "repo");
    assert_unharmed("! git rebase --onto c3 c30", "repo");
}

#[test]
fn started_from_a_hook() {
    let sandbox = line_with(VANDAL);
    let hook = "export GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD GIT_INDEX_FILE=$PWD/.git/index\n\
                cp -a . ../before\n\
                bisect-run --git . --good c0 --out ../result.json -- ./test.sh\n\
                diff -r . ../before";
    sandbox.script("repo/.git/hooks/pre-commit", hook);
    sandbox.ok("git -C repo commit --allow-empty -m next");
    assert_eq!(subjects(&sandbox.json("result.json"), "first_bad"), "c20");
}

#[test]
fn the_users_global_settings_and_hooks_do_not_reach_the_checkout() {
    let sandbox = line_with("git checkout -q --detach");
    sandbox.script("hooks/post-checkout", "touch $WORK/hooked");
    sandbox.ok("git config --global core.hooksPath $WORK/hooks; rm -f hooked");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
    assert!(!sandbox.path("hooked").exists());
}

#[test]
fn a_copy_is_never_written_through_a_commits_link() {
    let sandbox = line_with("");
    sandbox.write("precious/file", "mine");
    sandbox.ok("cd repo; ln -s $WORK/precious lib; git add lib; git commit -qm link; rm lib");
    sandbox.write("repo/lib/file", "copied");
    assert_blames(
        search(&sandbox, "--copy lib/file --setup 'grep copied lib/file' -- ./test.sh"),
        "c20",
    );
    assert_eq!(sandbox.read("precious/file"), "mine");
}
