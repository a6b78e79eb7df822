//! The order of a folder whose names do not give it.

use firstbad_tests::Outcome;

use crate::*;

/// Searches builds that are `gap` seconds apart, and bad from the third on, after a `change`.
fn search(names: &str, gap: u32, change: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!(
        "n=0; for name in {names}; do
            n=$((n + 1)); mkdir -p b/$name; [ $n -lt 3 ] || touch b/$name/bug
            touch -d @$((1700000000 + n * {gap})) b/$name
        done; {change}"
    ));
    sandbox.sh("firstbad build -q b -- test ! -e {}/bug")
}

const MONTHS: &str = "2025-jan 2025-feb 2025-mar 2025-apr 2025-may";
const WORDS: &str = "ant bee cat dog";

#[test]
fn times_settle_what_the_names_do_not() {
    for (names, gap, third) in [
        (MONTHS, 86_400, "2025-mar"),
        ("app-9f8e7d6 app-1b2c3d4 app-7a7a7a7 app-0c0ffee", 300, "app-7a7a7a7"),
        ("r1 r2 r3 latest", 300, "r3"),
        (WORDS, 86_400, "cat"),
    ] {
        assert_eq!(search(names, gap, "").exits(0).says("by their times").stdout.trim(), third);
    }
}

#[test]
fn times_that_are_no_evidence_are_refused() {
    for (names, gap, change, why) in [
        (MONTHS, 0, "", "a copy"),
        (MONTHS, 5, "", "a copy"),
        (MONTHS, 86_400, "mv b old; cp -r old b", "a copy"),
        (WORDS, 300, "", "a copy"),
        ("r1 r2 r3 latest", 86_400, "touch b/r1/log", "r1 was changed after r2"),
    ] {
        assert_eq!(search(names, gap, change).aborts(why).says("list file").stdout, "");
    }
}

#[test]
fn times_have_no_say_where_the_names_give_the_order() {
    let outcome = search("r1 r2 r3 r4", 86_400, "touch b/r1").exits(0);
    assert_eq!((outcome.stdout.trim(), outcome.stderr.contains("times")), ("r3", false));
}
