//! Partial clones, LFS and SHA-256.

use firstbad_tests::optional;

use crate::*;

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
    search(&sandbox, &test).aborts("GIT_LFS_SKIP_SMUDGE=1");
}

#[test]
fn sha256_repositories_work() {
    let sandbox = line_with("");
    sandbox.ok("rm -rf repo; git init -q --object-format=sha256 repo; git -C repo fast-import --quiet <stream");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
}

#[test]
fn pointers_in_place_of_lfs_files_are_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| vec![(".gitattributes", "*.png filter=lfs".into())]);
    assert_blames(search(&sandbox, &format!("-- sh -c '{CHECK}'")).says("only pointers"), "c20");
}

#[test]
fn the_stash_notes_and_other_refs_are_there() {
    let sandbox = line_with("");
    sandbox
        .ok("cd repo; for text in older newer; do echo $text >fix; git add fix; git stash -q; done
        git notes add -m noted c1; git update-ref refs/pull/7/head c7; git symbolic-ref refs/remotes/o/HEAD refs/heads/main");
    let setup = "git stash apply -q stash@{1} && grep older fix && git stash list | grep -c . | grep 2 \
                 && git stash drop && git notes show c1 && git rev-parse pull/7/head && git symbolic-ref refs/remotes/o/HEAD";
    assert_blames(search(&sandbox, &format!("--setup '{setup}' -- ./test.sh")), "c20");
}

#[test]
fn a_commit_with_a_lost_file_or_folder_is_unknown() {
    for object in ["c2:d/file", "c2:d"] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!(
            "git init -q repo; cd repo; mkdir d
            for n in 0 1 2 3 4; do echo $n >d/file; git add d; git commit -qm c$n; git tag c$n; done
            rm -f .git/objects/$(git rev-parse {object} | sed 's|..|&/|')"
        ));
        assert_blames(
            search(&sandbox, "-- grep -q [0-3] d/file").says("cannot be checked out"),
            "c4",
        );
    }
}

#[test]
fn odd_refs_are_in_nobodys_way() {
    let sandbox = line_with("");
    sandbox.ok("cd repo; git update-ref refs/heads/$(git rev-parse c16) c30
        git rev-parse c1 | tr 0-9 1-90 >.git/refs/stash");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
}
