//! Submodules, partial clones, LFS and SHA-256.

use firstbad_tests::optional;

use crate::*;

/// `top` has `repo` as its submodule `lib`, and moves that past c20 in the commit `update`.
fn with_submodule() -> Sandbox {
    let sandbox = line_with("");
    sandbox.ok("git config --global protocol.file.allow always
        git init -q top; cd top; git commit -q --allow-empty -m start; git tag start
        git submodule -q add ../repo lib
        for step in old:c3 older:c19 update:c25 later:c32; do
            git -C lib checkout -q ${step#*:}; git commit -qam ${step%:*}
        done");
    sandbox
}

const IN_SUBMODULE: &str =
    "--good start -- sh -c 'test ! -e lib || { cd lib; mkdir built && ./test.sh; }'";

#[test]
fn a_bug_that_comes_with_a_submodule_update_is_found_from_the_users_copy() {
    let sandbox = with_submodule();
    sandbox.ok("mv repo unreachable");
    let before = sandbox.snapshot("top");
    assert_blames(sandbox.sh(&format!("bisect-run --git top {IN_SUBMODULE}")), "update");
    assert_eq!(sandbox.snapshot("top"), before);
}

#[test]
fn a_submodule_that_the_user_lacks_comes_from_its_url() {
    let sandbox = with_submodule();
    sandbox.ok("git clone -q top clone");
    let line = format!("bisect-run --git clone {IN_SUBMODULE}");
    assert_blames(sandbox.sh(&line), "update");
    sandbox.sh(&format!("mv repo unreachable; {line}")).aborts("the submodule lib");
}

#[test]
fn nested_submodules_follow_their_parents() {
    let sandbox = with_submodule();
    sandbox.ok("git init -q outer; cd outer; git submodule -q add ../top top
        for back in 4 3 2 1 0; do git -C top checkout -q main~$back; git commit -qam back$back; done
        git submodule -q update --init --recursive; rm -rf ../top ../repo");
    let test = "sh -c 'test ! -e top/lib || { cd top/lib; ./test.sh; }'";
    assert_blames(sandbox.sh(&format!("bisect-run --git outer --good HEAD~4 -- {test}")), "back1");
}

#[test]
fn a_partial_clone_fetches_into_the_private_checkout_only() {
    for filter in ["blob:none", "tree:0"] {
        let sandbox = line_with("");
        sandbox.ok(&format!(
            "git -C repo config uploadpack.allowFilter true; git clone -q --filter={filter} file://$PWD/repo partial"
        ));
        let before = sandbox.snapshot("partial");
        let line = "bisect-run --git partial --good c0 -- ./test.sh";
        assert_eq!(sandbox.sh(line).exits(0).json()["commit"]["files"][0], "n");
        sandbox.sh(&format!("mv repo unreachable; {line}")).aborts("partial clone");
        assert_eq!(sandbox.snapshot("partial"), before);
    }
}

#[test]
fn lfs_files_are_real_or_the_cause_is_named() {
    if optional("git-lfs", "the LFS test").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.ok("git init -q repo; cd repo; git lfs install --local; git lfs track n
        for n in 0 19 20 32; do echo $n >n; git add .; git commit -qm c$n; git tag c$n; done");
    let before = sandbox.snapshot("repo");
    let test = format!("-- sh -c '{CHECK}'");
    assert_blames(search(&sandbox, &test), "c20");
    assert_eq!(sandbox.snapshot("repo"), before);
    sandbox.ok("rm -r repo/.git/lfs/objects");
    search(&sandbox, &test).aborts("lfs");
}

#[test]
fn sha256_repositories_work() {
    let sandbox = line_with("");
    sandbox.ok("rm -rf repo; git init -q --object-format=sha256 repo; git -C repo fast-import --quiet <stream");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
}
