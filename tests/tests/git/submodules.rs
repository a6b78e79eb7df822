//! Where submodules come from, and what a probe finds of them.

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
    let initialised = "git -C clone submodule -q init; mv repo unreachable";
    sandbox.sh(&format!("{initialised}; {line}")).aborts("the submodule lib");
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
fn one_that_was_never_initialised_is_tried_once_and_then_stays_empty() {
    let sandbox = with_submodule();
    sandbox.script("bin/git-remote-gone", "echo >>$WORK/tries; exit 1");
    sandbox.ok("git clone -q top clone; git config --global url.gone::.insteadOf $WORK/repo");
    let test = "test -z \"$(ls -A lib)\" || exit 200; ! git log --format=%s | grep -qx update";
    let line =
        format!("PATH=$WORK/bin:$PATH bisect-run -j 3 --git clone --good start -- sh -c '{test}'");
    assert_blames(sandbox.sh(&line).says("the submodule lib stays empty"), "update");
    assert_eq!(sandbox.read("tries"), "\n");
}

#[test]
fn a_submodule_is_found_at_its_old_url_or_at_its_new_one() {
    let moved = "mv ../repo ../moved; git config -f .gitmodules submodule.lib.url ../moved";
    let replaced = "git init -q ../other; git -C ../other commit -q --allow-empty -m other
        git rm -q lib; rm -rf .git/modules; git submodule -q add ../other lib";
    for (change, flag) in [(moved, ""), (replaced, "--recurse-submodules")] {
        let sandbox = with_submodule();
        sandbox.ok(&format!(
            "cd top; {change}; git commit -qam url; git clone -q {flag} $PWD ../clone"
        ));
        let line = format!("bisect-run --git clone --bad HEAD~ {IN_SUBMODULE}");
        assert_blames(sandbox.sh(&line), "update");
    }
}

#[test]
fn git_in_the_checkout_knows_its_submodules() {
    let sandbox = with_submodule();
    sandbox.ok("git clone -q top clone");
    let setup = "test ! -e lib || { git submodule status | grep '^ ' && git -C lib describe --tags \
                 && git ls-files --recurse-submodules | grep lib/n && git submodule sync && git submodule update --init; }";
    for repository in ["top", "clone"] {
        let line = format!("bisect-run --git {repository} --setup \"{setup}\" {IN_SUBMODULE}");
        assert_blames(sandbox.sh(&line), "update");
    }
}

#[test]
fn a_submodule_outside_the_sparse_patterns_is_left_out() {
    let sandbox = with_submodule();
    sandbox.ok("git clone -q top clone; cd clone; git config core.sparseCheckout true
        echo /none >.git/info/sparse-checkout");
    let outcome = sandbox.sh("bisect-run --git clone --good start -- test ! -e lib").exits(1);
    assert_eq!(outcome.json()["warnings"], firstbad_tests::json!([]));
}

#[test]
fn a_submodule_that_takes_the_place_of_other_files_gets_new_times() {
    let sandbox = line_with("");
    sandbox.ok("git config --global protocol.file.allow always
        git init -q top; cd top; printf 'out: lib/n\n\tcp lib/n out\n' >Makefile; mkdir lib; echo 0 >lib/n
        commit() { git add -A; git commit -q --allow-empty -m $1; git tag $1; }
        for name in c0 c1 c2 c3 c4; do commit $name; done
        git rm -rq lib; git submodule -q add ../repo lib; for name in c5 c6 c7 c8; do commit $name; done");
    let line = "bisect-run --git top --good c0 --incremental --setup make -- grep -qx 0 out";
    assert_blames(sandbox.sh(line), "c5");
}

#[test]
fn a_link_to_the_users_submodule_is_never_followed() {
    let sandbox = with_submodule();
    sandbox.ok("cd top; mkdir vendor; git mv lib vendor/lib; git commit -qm moved; git tag moved
        for n in 1 2 3; do git commit -q --allow-empty -m $n; done; touch vendor/lib/uncommitted");
    let before = sandbox.snapshot("top");
    let test = "test ! -e vendor/lib/uncommitted && rm -rf vendor && ln -s $WORK/top/vendor vendor";
    for flag in ["", "--incremental"] {
        let line =
            format!("verify --git top --good moved --boundary HEAD {flag} -- sh -c '{test}'");
        let result = sandbox.sh(&line).exits(1).json();
        assert!(result["runs"].as_array().unwrap().iter().all(|run| run["verdict"] == "good"));
        assert!(sandbox.snapshot("top") == before);
    }
}
