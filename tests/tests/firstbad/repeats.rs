use crate::*;

const FAILS_ONCE: &str =
    r#"[ $n != 16 ] || [ -e "$WORK/failed" ] || { touch "$WORK/failed"; n=32; }"#;

#[test]
fn a_quick_test_is_repeated_at_the_culprit_and_its_parent_and_run_on_the_later_builds() {
    let sandbox = Sandbox::new();
    sandbox.ok("seq 32 | firstbad build - -- sh -c 'echo $0 >>runs; [ $0 -lt 20 ]' {}");
    let runs = sandbox.read("runs");
    let times = |build: usize| runs.lines().filter(|line| *line == build.to_string()).count();
    assert_eq!(Vec::from_iter((19..=32).map(times)), [&[4, 4][..], &[1; 12]].concat());
}

#[test]
fn a_chance_failure_is_not_blamed() {
    let sandbox = line(32);
    write_test(&sandbox, &format!("{FAILS_ONCE}\n{}", breaks_at(27)));
    // The undo passes, since it erases the real bug. A tool has no spare time, as with a slow test.
    let tool = sandbox.sh("bisect-run --git repo --good c0 --prior none -- $WORK/test").exits(1);
    assert_eq!(tool.json()["status"], "unstable");
    sandbox.ok("rm failed");
    let outcome = search(&sandbox, "c0 --prior none").exits(1);
    assert_eq!(outcome.says("was bad, and then good").stdout, "");
}

#[test]
fn without_an_undo_it_gives_unstable_and_a_command_that_finds_the_culprit() {
    let sandbox = Sandbox::new();
    sandbox.script("test", &format!("n=$1\n{FAILS_ONCE}\n{}", breaks_at(27)));
    let outcome = sandbox.sh("seq 0 32 >list; firstbad build list --good 0 -- ./test {}").exits(1);
    assert_eq!(outcome.stdout, "");
    assert_eq!(sandbox.ok(&offered(&outcome, "as for a flaky test")), "27");
}
