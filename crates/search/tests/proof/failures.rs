//! Which words tell one failure from another.

use firstbad_search::failure::Ending::{Crashed, Exited, TimedOut};
use firstbad_search::failure::Likeness::{Other, OtherEnding, OtherWords, Same};
use firstbad_search::failure::{Ending, Failure, Likeness, Passes, abridge};

fn compare(pass: &str, own: (Ending, &str), sought: (Ending, &str)) -> Likeness {
    let mut passes = Passes::default();
    passes.add(&Failure::read(Exited(0), pass, "beta"));
    let [own, sought] = [own, sought].map(|(ending, output)| Failure::read(ending, output, "beta"));
    own.likeness(&sought, &passes)
}

fn words(own: &str, sought: &str) -> Likeness {
    compare("", (Exited(1), own), (Exited(1), sought))
}

#[test]
fn what_differs_between_two_runs_of_one_failure_is_left_out() {
    for (one, other) in [
        ("cart.py:12: AssertionError: 43 != 42", "cart.py:97: AssertionError: 44 != 42"),
        ("error after 980 ms in Cart", "error after 1.2 s in Cart"),
        ("Sat Dec 26 23:59 lost a row", "Sun Dec 27 00:01 lost a row"),
        ("<Cart at 0x7f3a00c0> is empty", "<Cart at 0x55deadbeef> is empty"),
        ("cannot read /tmp/tmpkqzxwvut/a.csv", "cannot read /var/t/worker-2/a.csv"),
        ("cannot read '/tmp/tmp.QwErTyUiOp'", "cannot read '/tmp/tmp.AsDfGhJkLz'"),
        ("/tmp/ccQwErTy.o: undefined `tax'", "/tmp/ccAsDfGh.o: undefined `tax'"),
        ("wrong total in abcdefabcdef, seed=1", "wrong total in 0123456789ab, seed=77"),
        ("[gw0] a.py ..F.\nwrong a\nwrong b", "[gw3] a.py F..s.\nwrong b\nwrong a"),
        ("wrong total", "wrong total\r\n"),
        ("beta has a wrong total", "has a wrong total"),
        ("FAILED a.py::test_x - assert tot...", "FAILED a.py::test_x - assert total == 1"),
        ("1 failed, 1 warning\nwrong total", "2 errors, 3 failures\nwrong total"),
        ("test no_error ... ok\nwrong total", "test other_error ... ok\nwrong total"),
        ("t.sh: line 3: 71 Segmentation fault ./a", "t.sh: line 4: 9 Aborted (core dumped) ./a"),
    ] {
        assert_eq!([words(one, other), words(other, one)], [Same; 2], "{one}");
    }
}

#[test]
fn what_two_failures_share_does_not_make_them_one() {
    let traceback =
        "Traceback (most recent call last):\n  File \"t.py\", line 1, in <module>\n    run()\n";
    let panic = "test sums ... FAILED\nthread 'sums' panicked at lib.rs:3:5:\n";
    let long = "test fine ... ok\n".repeat(240) + "a\nb\nc\n" + panic;
    let tap = "failureType: 'testCodeFailure'\nname: 'AssertionError'\nexpected: 1\nactual: 7";
    let make = "make: *** [Makefile:2: test] Error 1";
    for (one, other) in [
        (format!("{traceback}ImportError: no cart"), format!("{traceback}AssertionError")),
        (format!("{panic}no items\nx\ny"), format!("{panic}index out of bounds\nx\ny")),
        (format!("{long}no items"), format!("{long}index out of bounds")),
        ("FAILED a.py::test_case1".into(), "FAILED a.py::test_case2".into()),
        ("FAILED a.py::test_sum[1]".into(), "FAILED a.py::test_sum[3]".into()),
        (format!("not ok 1 - dates\n{tap}"), format!("not ok 2 - sums\n{tap}")),
        ("database is locked\nFAIL".into(), "the total is off\nFAIL".into()),
        (make.into(), format!("the total is off\n{make}")),
        (String::new(), "the total is off".into()),
    ] {
        assert_eq!([words(&one, &other), words(&other, &one)], [OtherWords; 2], "{one}");
    }
}

#[test]
fn a_long_end_does_not_hide_the_failure() {
    let kept = |failure: &str, tests: usize| {
        let passes = "# Subtest: größe\nok 7 - größe\n  duration_ms: 0.1\n".repeat(tests);
        abridge(&format!("{passes}{failure}\n{passes}# fail 1\n"))
    };
    for tests in 0..300 {
        let [dates, sums] = ["not ok 1 - dates\nerror: null", "not ok 2 - sums\nerror: null"];
        assert!(kept(sums, tests).len() <= 4098 && kept(sums, tests).ends_with("# fail 1\n"));
        assert_eq!(words(&kept(sums, tests), &kept(sums, 300)), Same, "{tests}");
        assert_eq!(words(&kept(dates, tests), &kept(sums, 300)), OtherWords, "{tests}");
    }
    let quiet = "all is well\n".repeat(1000);
    assert_eq!(abridge(&quiet), quiet[quiet.len() - 4096..]);
}

#[test]
fn a_later_build_may_fail_more_tests_but_not_fewer() {
    let (one, both) = ("FAILED test_a", "FAILED test_b\nFAILED test_a");
    assert_eq!([words(one, both), words(both, one)], [Same, OtherWords]);
}

#[test]
fn a_pass_shows_which_lines_are_banners() {
    let (own, sought) = ((Exited(2), "error log is on"), (Exited(1), "error log is on"));
    assert_eq!(compare("", own, sought), Same);
    assert_eq!(compare("error log is on", own, sought), OtherEnding);
}

#[test]
fn endings_count_where_the_words_do_not_agree() {
    assert_eq!(compare("", (Crashed, ""), (Crashed, "")), Same);
    assert_eq!(compare("", (TimedOut, "step one"), (TimedOut, "step two")), Same);
    assert_eq!(compare("", (Exited(2), ""), (Exited(1), "")), OtherEnding);
    assert_eq!(compare("", (Exited(2), "no module"), (Exited(1), "wrong total")), Other);
}

#[test]
fn the_error_is_found_between_a_traceback_and_advice() {
    let polars = "loading\nTraceback (most recent call last):\n  File \"l.py\", line 3, in x\n    \
            read()\npolars.exceptions.ComputeError: could not parse `five`\n\nThe offset is 9.\n\n\
            You might want to try:\n- this\n- that\n- more\n- and more\n- yet more\n- the last\n";
    let error = "polars.exceptions.ComputeError: could not parse `five`";
    assert_eq!(Failure::of_output(polars).error(), [error, "The offset is 9."]);
    assert_eq!(Failure::of_output(polars).headline(), Some(error));
    let node = "l.js:3\n  throw new Error(`bad: ${x}`);\nError: bad: 7\n    at f (l.js:3:9)\n";
    assert_eq!(Failure::of_output(node).error(), ["Error: bad: 7"]);
}

#[test]
fn without_an_error_the_end_is_shown() {
    let output = "errors: 0\n2\n3\n4\n5\n6\nno good\n";
    assert_eq!(Failure::of_output(output).error(), ["2", "3", "4", "5", "6", "no good"]);
    assert_eq!(
        (Failure::of_output(output).headline(), Failure::of_output(" \n").headline()),
        (Some("no good"), None)
    );
}
