use crate::*;

#[test]
fn a_culprit_near_head_takes_few_commits_however_long_the_history() {
    let sandbox = line(600);
    for back in [1_usize, 2, 5, 17, 65, 300, 600] {
        let culprit = 601 - back;
        write_test(&sandbox, &breaks_at(culprit));
        assert_finds(&sandbox, search(&sandbox, "--fresh"), culprit);
        let tried = tried(&sandbox);
        assert!(tried.len() as f64 <= 2.0 * (back as f64).log2() + 5.0, "{back}: {tried:?}");
        assert_eq!(sandbox.json("result.json")["looked_back"], true);
    }
}

#[test]
fn old_commits_that_cannot_run_the_test_are_stepped_over() {
    let sandbox = line(300);
    for too_old in ["exit 125", "{ echo 'ImportError: no module named app'; exit 1; }"] {
        write_test(&sandbox, &format!("[ $n -ge 170 ] || {too_old}\n{}", breaks_at(190)));
        assert_finds(&sandbox, search(&sandbox, ""), 190);
        assert!(tried(&sandbox).iter().any(|number| *number < 170));
    }
}

#[test]
fn a_test_that_never_passed_blames_nobody() {
    let sandbox = line(40);
    write_test(&sandbox, &format!("[ $n -ge 10 ] || exit 125\n{}", breaks_at(0)));
    let outcome = search(&sandbox, "").exits(1);
    assert_eq!(outcome.stdout, "");
    let oldest = sandbox.ok("git -C repo rev-parse --short=12 c10");
    let result = sandbox.json("result.json");
    assert_eq!(result["status"], "no_boundary");
    assert!(result["reason"].as_str().unwrap().contains(&oldest), "{result:#}");
}

#[test]
fn a_good_end_that_is_bad_leads_to_a_look_back() {
    let sandbox = line(40);
    write_test(&sandbox, &breaks_at(10));
    search(&sandbox, "c30 --look-back").exits(1).says("the good end that you named");
    let again = offered(&search(&sandbox, "c20").exits(1), "Look further back");
    assert_finds(&sandbox, sandbox.sh(&format!("cd repo; {again}")), 10);
}

#[test]
fn confirm_has_nothing_to_ask_where_no_commit_is_good() {
    line(6).sh("cd repo; firstbad commit --confirm -- false").exits(1).says("No commit is blamed");
}

#[test]
fn the_first_commit_of_a_history_that_was_merged_in_is_not_blamed() {
    let sandbox = Sandbox::new();
    let parents: [&[usize]; 7] = [&[], &[0], &[1], &[], &[3], &[2, 4], &[5]];
    sandbox.repository(parents.map(|it| Commit { parents: it.to_vec(), files: Vec::new() }));
    let other = "case $n in 3|4) echo 'error: there is no rule for the target'; exit 1; esac";
    write_test(&sandbox, &format!("{other}\n{}", breaks_at(5)));
    for range in ["", "c1 --fresh"] {
        assert_eq!(search(&sandbox, range).exits(125).stdout, "");
        assert_eq!(subjects(&sandbox.json("result.json"), "candidates"), json!(["c3", "c4", "c5"]));
    }
}

#[test]
fn the_probe_that_is_offered_again_is_the_one_that_runs() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.sh("seq 40 >list; firstbad build list -- 'echo I am {}.; false'");
    sandbox.sh(&offered(&outcome.says("I am 1."), "Run that probe again")).says("I am 1.");
}

#[test]
fn a_shallow_clone_is_named_as_the_cause() {
    let sandbox = line(40);
    write_test(&sandbox, &breaks_at(10));
    sandbox.ok("mv repo full; git clone -q --depth 9 \"file://$PWD/full\" repo");
    search(&sandbox, "").exits(1).says("git fetch --unshallow");
    sandbox.ok("git -C repo fetch -q --unshallow --tags");
    assert_finds(&sandbox, search(&sandbox, ""), 10);
}

#[test]
fn releases_that_no_longer_install_are_stepped_over() {
    let sandbox = Sandbox::new();
    sandbox.write("versions", (0..60).map(|minor| format!("1.{minor}\n")).collect::<String>());
    let line = "firstbad build versions --setup 'v={}; [ ${v#1.} -ge 20 ]' \
                -- sh -c 'v={}; [ ${v#1.} -lt 27 ]'";
    assert_eq!(sandbox.sh(line).exits(0).stdout, "1.27\n");
}

#[test]
fn a_good_first_build_is_the_good_end() {
    let sandbox = Sandbox::new();
    sandbox.builds("gggggbbbb");
    let outcome = sandbox.sh("firstbad build hist --out result.json -- sh {}/test").exits(0);
    assert_eq!(outcome.stdout, "r5\n");
    let result = sandbox.json("result.json");
    assert_eq!((&result["probes"][0], result.get("looked_back")), (&json!("r0"), None));
}

#[test]
fn versions_that_are_newest_first_get_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("versions", "2.0\n1.10\n1.9\n1.0\n");
    sandbox.sh("firstbad build versions -- test {} != 2.0").exits(1).says("newest first");
}
