//! What a checkout holds, and where its paths lead.

use rustix::process::Signal;

use crate::*;

#[test]
fn untracked_and_ignored_files_are_there_with_their_times_and_what_a_probe_builds_stays() {
    let sandbox = totals();
    sandbox.ok("cd repo; mkdir build; echo 4 >build/want; touch -d 2001-01-01 build/want total");
    sandbox.ok("cd repo; echo 'grep -qf build/want total' >check; echo 4 >>n");
    sandbox.script(
        "test",
        r#"echo "$(cat n) $(date -r build/want +%Y) $(date -r total +%Y) $(ls build | wc -l)" >>$WORK/runs
        touch build/$$; sh check"#,
    );
    let outcome = in_repo(&sandbox, "firstbad commit -- ../test").says("uncommitted changes to n");
    assert_finds(&sandbox, outcome, 3);
    let runs = sandbox.read("runs");
    assert!(runs.starts_with("6 2001 2001 1\n") && runs.contains(" 3\n"), "{runs}");
}

#[test]
fn a_file_of_the_users_comes_back_after_a_commit_that_had_its_own() {
    let own = |n| [("local", "theirs"), ("cache", "a file")].into_iter().filter(move |_| n == 2);
    let sandbox = project(3, |n| own(n).chain([("total", "TOTAL")]).collect());
    sandbox.ok("cd repo; echo mine >local; mkdir cache; echo mine >cache/entry");
    let is_right = "case $(cat n) in 2) grep theirs local;; *) grep mine local cache/entry;; esac";
    let line = format!("firstbad commit c0 -- '{{ {is_right}; }} || exit 128; grep 4 total'");
    assert_finds(&sandbox, harmless(&sandbox, &line), 3);
}

#[test]
fn the_work_trees_path_becomes_the_checkouts_wherever_it_is_written() {
    let sandbox = totals();
    sandbox.ok(r#"cd repo; mkdir build bin; echo "grep 4 $PWD/total" >build/rules
        ln -s "$PWD/total" build/link; ln -s repo ../alias; mkdir ../repo-data; echo 4 >../repo-data/want"#);
    let top = sandbox.ok("cd repo; pwd -P");
    sandbox.script("check", &format!("cd {top} && touch made && grep -f {top}-data/want total"));
    sandbox.script("beside", r#"cd "$(dirname "$0")/repo" && touch made && grep 4 total"#);
    for line in [
        "firstbad commit c0 -- grep 4 $PWD/total",
        "firstbad commit c0 --setup \"cp total $PWD/made\" -- grep 4 made",
        "WHERE=x:$PWD firstbad commit c0 -- 'grep 4 ${WHERE#x:}/total'",
        "firstbad commit c0 -- sh build/rules",
        "firstbad commit c0 -- grep 4 build/link",
        "firstbad commit c0 -- ../check",
        "PATH=$WORK:$PATH firstbad commit c0 -- check",
        "firstbad commit c0 -- $WORK/beside",
        "firstbad commit c0 -- grep -f ../repo-data/want ../repo/total",
        "cd ../alias; firstbad commit c0 -- grep 4 $PWD/total",
        "firstbad commit c0 --from-scratch -- ../check",
    ] {
        let line = line.replace("c0", "c0 --fresh --no-prove");
        assert_finds(&sandbox, harmless(&sandbox, &line), 3);
    }
}

#[test]
fn a_tracked_script_that_holds_the_path_runs_in_the_checkout_too() {
    let sandbox = Sandbox::new();
    let check = format!("cd {}/repo && touch made && [ $(cat n) -lt 20 ]", sandbox.ok("pwd -P"));
    sandbox.line_of_commits(|_| vec![("check.sh", check.clone())]);
    assert_finds(&sandbox, harmless(&sandbox, "firstbad commit c0 -- sh check.sh"), 20);
}

#[test]
fn a_build_folder_outside_is_copied_if_it_holds_the_path() {
    let sandbox = totals();
    sandbox.ok(r#"mkdir -p out/sub; echo "cp $PWD/repo/total $PWD/out/total" >out/rules"#);
    let line = "firstbad commit c0 -- 'cd ../out/sub && sh ../rules && grep 4 ../total'";
    assert_finds(&sandbox, harmless(&sandbox, line), 3);
    sandbox.ok("ln -s $PWD/out repo/build");
    let line = "firstbad commit c0 -- 'sh build/rules && grep 4 build/total'";
    assert_finds(&sandbox, harmless(&sandbox, line), 3);
}

#[test]
fn a_build_folder_is_known_however_it_is_reached_and_however_it_spells_the_path() {
    let rules = r#"echo "cp $PWD/total ." >../out/rules"#;
    for (prepare, test) in [
        (rules, "sh drive"),
        (rules, "cd .. && cd out && sh rules && grep 4 total"),
        ("cp /bin/true ../out", "cp total ../out && grep 4 ../out/total"),
        ("ln -s ../repo ../out/link", "cd ../out && touch made && grep 4 link/total"),
        (
            r#"ln -s repo ../alias; mkdir build; echo "cd $WORK/alias" >build/go"#,
            ". build/go; grep 4 total",
        ),
        (
            r#"ln -s repo '../my repo'; mkdir build; echo "$WORK/my repo" >build/cache
            echo "cd $WORK/my\ repo" >build/go"#,
            ". build/go; grep 4 total",
        ),
    ] {
        let drive = "cd ${PWD}/../out && sh rules && grep 4 total";
        let sandbox = project(3, |_| vec![("total", "TOTAL"), ("drive", drive)]);
        sandbox.ok(&format!("mkdir out; cd repo; {prepare}"));
        let line = format!("cd '../my repo'; firstbad commit c0 --no-prove -- '{test}'");
        assert_finds(&sandbox, harmless(&sandbox, &line), 3);
    }
}

#[test]
fn a_log_beside_the_tree_gets_every_run() {
    let sandbox = totals();
    let line = "firstbad commit c0 --out ../result -- 'echo >>../runs; grep 4 total'";
    assert_finds(&sandbox, in_repo(&sandbox, line), 3);
    assert_eq!(sandbox.json("result")["probe_count"], sandbox.read("runs").len());
}

#[test]
fn from_scratch_a_probe_has_the_packages_and_the_named_files_and_keeps_nothing() {
    let sandbox = totals();
    sandbox.ok(
        "cd repo; mkdir build node_modules; touch build/old node_modules/dep other; echo 4 >want",
    );
    let has = "ls node_modules/dep && ! ls build && ! ls oth?r && mkdir node_modules/made";
    let line =
        format!("firstbad commit c0 --from-scratch -- '{has} || exit 128; grep -f want total'");
    assert_finds(&sandbox, harmless(&sandbox, &line), 3);
}

#[test]
fn the_users_submodule_keeps_its_build_and_follows_each_commit() {
    let sandbox = totals();
    sandbox.ok("mv repo lib; git init -q repo; cd repo; export GIT_ALLOW_PROTOCOL=file
        git submodule add -q ../lib lib
        for n in 0 1 2 3 4; do git -C lib checkout -q c$n; git commit -qam c$n; git tag c$n; done
        mkdir lib/build; echo 4 >lib/build/want");
    let line = "firstbad commit c0 -- 'grep -f lib/build/want lib/total'";
    assert_finds(&sandbox, harmless(&sandbox, line), 3);
}

#[test]
fn the_new_files_of_the_work_tree_are_hunks_that_come_and_go() {
    let sandbox = totals();
    sandbox.ok("cd repo; mkdir build; echo 4 >build/want; echo x >harmless; echo 5 >override");
    let line = "firstbad hunk -- 'ls build/want || exit 128; ! cat overr?de'";
    assert_eq!(harmless(&sandbox, line).exits(0).stdout, "override\n");
}

#[test]
fn the_user_may_build_and_switch_branches_meanwhile_and_kill_the_search() {
    let sandbox = totals();
    sandbox.ok("cd repo; mkdir build; echo 4 >build/want");
    sandbox.script(
        "test",
        "touch $WORK/begun; until [ -e $WORK/go ]; do sleep 0.05; done
        cp total build/total; cmp build/want build/total",
    );
    let start = || sandbox.start("sh -c 'cd repo; exec firstbad commit c0 -- ../test'");

    let (before, search) = (sandbox.snapshot("repo"), start());
    eventually("the first probe", || sandbox.path("begun").exists());
    search.signal(Signal::TERM);
    search.finish().dies_of(Signal::TERM);
    sandbox.assert_no_scratch();
    assert!(sandbox.snapshot("repo") == before);

    sandbox.ok("rm begun");
    let search = start();
    eventually("the first probe", || sandbox.path("begun").exists());
    sandbox.ok("cd repo; git checkout -q c1; echo 9 >build/want; touch ../go");
    assert_finds(&sandbox, search.finish(), 3);
    assert_eq!(sandbox.ok("cd repo; git describe --tags; ls build"), "c1\nwant");
}
