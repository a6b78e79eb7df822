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
fn no_hook_runs_however_it_is_set() {
    let configured = "for event in post-checkout post-index-change reference-transaction; do
        git config $scope --add hook.mine.event $event; done
        git config $scope hook.mine.command $WORK/hooks/post-checkout";
    for prepare in [
        "cp ../hooks/* .git/hooks".to_owned(),
        "git config --global core.hooksPath $WORK/hooks".to_owned(),
        "git config --global core.fsmonitor $WORK/hooks/post-checkout".to_owned(),
        "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=$WORK/hooks"
            .to_owned(),
        format!("scope=--global; {configured}"),
        format!("scope=--local; {configured}"),
    ] {
        let sandbox = line_with("git checkout -q --detach");
        sandbox.script("hooks/post-checkout", "touch $WORK/hooked");
        let line = format!("cd repo; {prepare}; bisect-run --git . --good c0 -- ./test.sh");
        assert_blames(sandbox.sh(&line), "c20");
        assert!(!sandbox.path("hooked").exists(), "{prepare}");
    }
}

#[test]
fn a_tests_git_gets_each_setting_once() {
    let sandbox = line_with(
        "git config --get-all http.extraHeader | xargs >$WORK/headers; git config a.b 3 || exit 200",
    );
    sandbox.ok("git config --global http.extraHeader one; git -C repo config http.extraHeader two
        git config -f included a.b 1; git -C repo config include.path $WORK/included; git -C repo config a.b 2");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
    assert_eq!(sandbox.read("headers"), "one two\n");
}

#[test]
fn git_finds_no_way_up_from_a_work_directory_inside_the_repository() {
    let reset = "git reset -q --hard c1; env -i PATH=$PATH git reset -q --hard c1";
    let sandbox = line_with(&format!(
        "n=$(cat n); rm -rf .git; {reset}; cd $FIRSTBAD_TMP; {reset}; git config -l >/dev/null && echo $n >n"
    ));
    sandbox.ok("cd repo; echo uncommitted >n; mkdir build; echo 1 >../list; echo 2 >>../list");
    let before = sandbox.snapshot("repo");
    assert_blames(search(&sandbox, "--work-dir build -- ./test.sh"), "c20");
    let test = format!("-- sh -c 'cd {{tmp}}; {reset}'");
    sandbox.sh(&format!("cd repo; bisect-run --list ../list --work-dir build {test}")).exits(128);
    sandbox.sh(&format!("cd repo; TMPDIR=$PWD/build judge {test}")).exits(128);
    assert!(sandbox.snapshot("repo") == before);
}

#[test]
fn a_ref_store_in_the_environment_stays_the_users() {
    let sandbox = line_with(VANDAL);
    let before = sandbox.snapshot("repo");
    let line = "GIT_REFERENCE_BACKEND=files://$WORK/repo/.git bisect-run --git repo --good c0";
    assert_blames(sandbox.sh(&format!("{line} -- ./test.sh")), "c20");
    assert!(sandbox.snapshot("repo") == before);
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
