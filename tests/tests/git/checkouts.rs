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
    assert!(sandbox.read("seen").ends_with(" 7\n"));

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
    assert_eq!(search(&sandbox, arguments).json()["reused"], 7);
    sandbox.write("repo/extra", "2");
    search(&sandbox, arguments).aborts("--copy");
}
