use crate::*;

#[test]
fn a_quick_test_is_repeated_at_the_culprit_and_its_parent() {
    let sandbox = line(32);
    write_test(&sandbox, &breaks_at(20));
    assert_finds(&sandbox, search(&sandbox, "c0"), 20);
    let runs = sandbox.read("runs");
    assert_eq!(["19", "20"].map(|it| runs.lines().filter(|line| *line == it).count()), [4, 4]);
}

#[test]
fn a_chance_failure_gives_unstable_and_a_command_that_finds_the_culprit() {
    let sandbox = line(32);
    let once = r#"[ $n != 16 ] || [ -e "$WORK/failed" ] || { touch "$WORK/failed"; n=32; }"#;
    write_test(&sandbox, &format!("{once}\n{}", breaks_at(27)));
    let outcome = search(&sandbox, "c0 --prior none").exits(1);
    assert_eq!(
        (&*outcome.stdout, &sandbox.json("result.json")["status"]),
        ("", &json!("unstable"))
    );
    let again = outcome.stderr.lines().find(|line| line.starts_with("  firstbad commit")).unwrap();
    assert!(again.contains(" --flaky"), "{again}");
    assert_finds(&sandbox, sandbox.sh(&format!("cd repo; {again}")), 27);
}
