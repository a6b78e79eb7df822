//! What a probe finds in its checkout.

use crate::*;

#[test]
fn a_test_that_no_commit_has_is_the_callers() {
    let sandbox = line_with("");
    sandbox.script("repo/checks/new.sh", CHECK);
    sandbox.script("outside.sh", CHECK);
    assert_blames(search(&sandbox, "-- checks/new.sh"), "c20");
    assert_blames(search(&sandbox, "-j 3 -- ../outside.sh"), "c20");
    assert_blames(sandbox.sh("bisect-run --git repo --good c0 -- ./outside.sh"), "c20");
}

#[test]
fn the_callers_build_output_never_stands_in() {
    let sandbox = line_with("");
    sandbox.script("repo/program", "exit 1");
    let build = "--setup 'test -e program || cp test.sh program'";
    assert_blames(search(&sandbox, &format!("{build} -- ./program")), "c20");
    sandbox.write("repo/.gitignore", "program");
    search(&sandbox, "-- ./program").aborts("--copy ./program");
    search(&sandbox, "--git .git -- ./program").aborts("could not be started");
    sandbox.ok("git -C repo worktree add -q --detach ../linked");
    search(&sandbox, "--git ../linked -- ./program").aborts("could not be started");
    sandbox.ok("git -C repo add -f program");
    search(&sandbox, "-- ./program").aborts("could not be started");
}

#[test]
fn a_copied_folder_merges_and_is_read_once() {
    let sandbox = Sandbox::new();
    sandbox
        .line_of_commits(|_| vec![("t/kept", "kept".to_owned()), ("t/run", "exit 1".to_owned())]);
    sandbox
        .write("repo/t/run", format!("echo 'exit 1' >$WORK/repo/t/run; test -e t/kept && {CHECK}"));
    sandbox.ok("rm repo/t/kept");
    assert_blames(search(&sandbox, "--copy t -- sh t/run"), "c20");
}

#[test]
fn incremental_keeps_build_output_and_each_worker_has_its_own() {
    let sandbox = line_with("echo >>built; echo $PWD $FIRSTBAD_TMP $(wc -l <built) >>$WORK/seen");
    assert_blames(search(&sandbox, "--incremental -- ./test.sh"), "c20");
    assert!(sandbox.read("seen").ends_with(" 10\n"));

    // A directory that another probe is using would make `mkdir` fail, and the search abort.
    let alone = "mkdir busy $FIRSTBAD_TMP/busy || exit 200; sleep 0.2; \
                 test $(git rev-parse HEAD) = {name} && test {} = $PWD || exit 200; ./test.sh";
    assert_blames(search(&sandbox, &format!("-j 4 -- sh -c '{alone}'")), "c20");
}

#[test]
fn a_test_may_destroy_its_checkout() {
    for ruin in [
        "rm -rf .git",
        "rm -rf $PWD",
        "rm -rf .git; echo x >.git",
        "rm n; mkdir -p n/x; chmod 500 n",
    ] {
        let sandbox = line_with(&format!("{CHECK}; code=$?; {ruin}; exit $code"));
        assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
        sandbox.assert_no_scratch();
    }
}

#[test]
fn tags_filters_and_replacements_are_the_users() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| {
        vec![(".gitattributes", "word filter=shout".into()), ("word", "a".into())]
    });
    sandbox
        .ok(r#"cd repo; git config filter.shout.smudge 'tr "a" A'; git replace --graft c22 c19"#);
    let setup = "--setup 'grep A word && test $(git describe --tags) = c$(cat n)'";
    assert_blames(search(&sandbox, &format!("{setup} -- sh -c '{CHECK}'")), "c22");
}

#[test]
fn a_journal_knows_what_was_copied() {
    let sandbox = line_with("");
    sandbox.write("repo/extra", "1");
    let arguments = "--journal ../journal --copy extra -- ./test.sh";
    assert_blames(search(&sandbox, arguments), "c20");
    sandbox.write("repo/test.sh", "an edit that no probe sees");
    assert_eq!(search(&sandbox, arguments).json()["reused"], 10);
    sandbox.write("repo/extra", "2");
    search(&sandbox, arguments).aborts("--copy");
}

#[test]
fn files_are_written_anew_when_their_attributes_change() {
    let sandbox = Sandbox::new();
    let attributes = |n| if n < 20 { "" } else { "data text eol=crlf" }.to_owned();
    sandbox.line_of_commits(|n| {
        vec![("d/data", "a\n".to_owned()), ("d/.gitattributes", attributes(n))]
    });
    // Once the file is a second older than the index, git no longer looks into it.
    let test = "--setup 'test $(cat n) != 32 || sleep 1' -- sh -c 'test $(wc -c <d/data) = 2'";
    assert_blames(search(&sandbox, test), "c20");
    assert_blames(search(&sandbox, &format!("--incremental {test}")), "c20");
}

#[test]
fn what_git_does_not_see_is_cleaned_too() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| vec![("d/file", String::new())]);
    sandbox.ok("cd repo; git update-index --add --cacheinfo 160000,$(git rev-parse c0),link; git commit -qm link");
    let test = "test -z \"$(find d ! -perm -200)\" && test ! -e d/.git && test ! -e link/output || exit 200
                git init -q d; chmod a-w d/file d; touch link/output; grep -qx 31 n";
    sandbox.script("test.sh", test);
    sandbox.ok("cd repo; git commit -q --allow-empty -m last");
    assert_blames(sandbox.sh("bisect-run --git repo --good c31 -- ./test.sh"), "c32");
}

#[test]
fn folders_that_a_probe_swapped_are_put_back() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| {
        ["a/d/same", "b/d/same", "b/d/more"].map(|path| (path, path.to_owned())).into()
    });
    let test = "test ! -e a/d/more && grep a/d a/d/same || exit 200; mv a x; mv b a; mv x b";
    assert_blames(search(&sandbox, &format!("-- sh -c '{test}; {CHECK}'")), "c20");
}

#[test]
fn a_test_that_is_not_the_one_in_front_of_the_user_is_pointed_out() {
    let sandbox = line_with("");
    assert_eq!(search(&sandbox, "-- ./test.sh").json()["warnings"], firstbad_tests::json!([]));
    sandbox.script("repo/sub/test.sh", "exit 1");
    sandbox
        .sh("cd repo/sub; bisect-run --git .. --good c0 -- ./test.sh")
        .says("call it ./sub/test.sh");
    sandbox.script("repo/test.sh", "exit 1");
    search(&sandbox, "-- ./test.sh").says("differs from yours; to use yours, add --copy ./test.sh");
}

#[test]
fn a_filters_store_keeps_nothing_of_a_probe() {
    let sandbox = line_with(
        "for s in store link; do mkdir .git/$s/built && grep key .git/$s/key || exit 200; echo >.git/$s/key; done",
    );
    sandbox.ok("mkdir far; cd repo; git config filter.x.clean cat; mkdir .git/store; ln -s $WORK/far .git/link
        ln -s .. .git/store/loop; echo key | tee .git/store/key .git/link/key");
    assert_blames(search(&sandbox, "-- ./test.sh"), "c20");
    assert_eq!(sandbox.ok("ls far; cat far/key"), "key\nkey");
}

#[test]
fn incremental_does_not_keep_what_a_probes_git_added() {
    let sandbox = line_with("");
    sandbox.ok("cd repo; git checkout -qb fix; mkdir d; touch d/patched; git add d; git commit -qm fix; git checkout -q main");
    assert_blames(
        search(&sandbox, "--incremental --setup 'git cherry-pick -n fix' -- ./test.sh"),
        "c20",
    );
}

#[test]
fn a_file_that_a_filter_fails_to_make_gives_no_verdict() {
    let sandbox = line_with("");
    sandbox.script("smudge", "read n; echo $n; [ $n -lt 18 ] || [ $n -gt 21 ]");
    sandbox.ok(
        "cd repo; echo 'n filter=x' >.git/info/attributes; git config filter.x.smudge $WORK/smudge",
    );
    let result = search(&sandbox, "-- ./test.sh").exits(125).says("cannot be checked out").json();
    assert_eq!(result["candidates"].as_array().unwrap().len(), 5);
    sandbox.ok("git -C repo config filter.x.smudge 'not-installed %f'");
    assert_blames(search(&sandbox, "-- ./test.sh").says("git passes over this error"), "c20");
}
