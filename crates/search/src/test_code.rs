//! Which changes only bring a test. That chooses an experiment, and convicts nobody.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// The folders of tests and their data, and the names that test runners look for.
static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    let folder = r"(?i:_*(?:unit_?)?tests?_*|testing|testsuite|test[-_]?data|specs?|fixtures|__snapshots__|e2e|t)/|[^/]*\.Tests?/";
    let stem = r"(?i:conftest|(?:run[-_]?)?tests?(?:[-_0-9][^/]*)?|[^/]*[-_.](?:tests?|spec))|[^/]*[a-z0-9]Tests?";
    let pattern = format!(r"(?:^|/)(?:{folder}|(?:{stem})(?:\.[^/.]+)?$)");
    Regex::new(&pattern).expect("the pattern is ours")
});
/// What people call a script that tests, beside those names.
static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:^|/)(?:check|verify|repro|smoke)[^/]*$").expect("the pattern is ours")
});
/// How Rust and Python start a test in a file of code.
static INLINE_TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:\s*//.*\n)*\s*(?:#\[(?:cfg\(test\)|(?:\w+::)*test\b)|>>> )")
        .expect("it is ours")
});
static TEST_MODULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{").expect("the pattern is ours")
});

const SUMMARY_LINES: usize = 12;
/// Without one of these, no tally is worth reading.
const NO_TEST: [&str; 7] =
    ["no test", " deselected in", "0 test", "0 pass", "0 example", "run: 0", "pass 0"];
/// How runners count the tests that they ran, in lower case. The group is missing for none.
static TALLY: LazyLock<Regex> = LazyLock::new(|| {
    let none = r"no tests? (?:ran|to run|files?\b|(?:were )?found|match)|0 tests ran|executed 0 tests|^[= ]*\d+ deselected in";
    let before = r"(?:^running|^ran|^tests run:|^[#ℹ] pass|^ok \(|^tests: +) ?(\d+)(?: tests?\b|,|$| passed)";
    let after = r"(\d+) (?:pass|fail|examples?,)|^ok\s+\S+\s+([0-9.]+s|\(cached\))$|^(--- fail)";
    Regex::new(&format!("(?m){none}|{before}|{after}")).expect("the pattern is ours")
});

/// Whether a runner says that it ran no test, and none says that it ran some.
pub(crate) fn ran_no_test(lower_case: &str) -> bool {
    let is_none =
        |tally: regex::Captures| tally.iter().skip(1).flatten().all(|it| it.as_str() == "0");
    let mut tallies = NO_TEST
        .iter()
        .any(|it| lower_case.contains(it))
        .then(|| TALLY.captures_iter(lower_case).peekable());
    tallies.as_mut().is_some_and(|tallies| tallies.peek().is_some() && tallies.all(is_none))
}

/// The sum of a runner's counts in its last lines, where the summary stands.
pub(crate) fn tally(lower_case: &str) -> usize {
    let last = lower_case.lines().rev().take(SUMMARY_LINES);
    let counts = last.flat_map(|line| TALLY.captures_iter(line));
    let counts = counts.filter_map(|it| it.get(1).or(it.get(2))?.as_str().parse().ok());
    counts.fold(0, usize::saturating_add)
}

/// Whether the file at `path` is a test, or a test's data. `is_named` says that the command names it.
pub fn is_test_file(path: &str, is_named: bool) -> bool {
    TEST_FILE.is_match(path) || is_named && CHECK.is_match(path)
}

/// Whether it is code in a language whose tests may stand among it.
pub fn may_hold_tests(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "rs" || it == "py")
}

/// Whether an edit in a file of code is about its tests. `above` is the new text before the `added`.
pub fn is_test_edit(above: &str, added: &str) -> bool {
    let module = TEST_MODULE.find_iter(above).last().map(|start| &above[start.end()..]);
    INLINE_TEST.is_match(added) || module.is_some_and(|inside| !inside.contains("\n}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_their_data_go_by_their_paths() {
        let tests = "test.sh tests/a.json src/test/A.java a/test_cart.py cart_test.go a.spec.ts \
                     CartTest.java run_tests.sh t/1.t conftest.py src/tests.rs Cart.Tests/A.cs";
        tests.split(' ').for_each(|path| assert!(is_test_file(path, false), "{path}"));
        let code = "app.sh src/click/testing.py contest/a.c latest.txt spec.py check.sh attest.go";
        code.split(' ').for_each(|path| assert!(!is_test_file(path, false), "{path}"));
        assert!(is_test_file("ci/check.sh", true) && !is_test_file("app.sh", true));
    }

    #[test]
    fn runners_say_that_they_ran_no_test() {
        for output in [
            "running 0 tests\ntest result: ok. 0 passed; 0 failed; 3 filtered out",
            "collected 0 items\n== no tests ran in 0.01s ==",
            "ran 0 tests in 0.000s\nok",
            "ok  \tshop\t0.002s [no tests to run]\n?   \tshop/cmd\t[no test files]",
            "  0 passing (1ms)",
            "1 deselected in 0.01s",
        ] {
            assert!(ran_no_test(output), "{output}");
        }
        for output in [
            "",
            "running 0 tests\nok. 0 passed\nrunning 2 tests\nok. 2 passed",
            "?   \tshop/cmd\t[no test files]\nok  \tshop\t0.002s",
            "?   \tshop/cmd\t[no test files]\n--- fail: testtotal",
            "  0 passing\n  10 failing",
        ] {
            assert!(!ran_no_test(output), "{output}");
        }
    }

    #[test]
    fn tests_in_a_file_of_code_go_by_their_marks() {
        let module = "fn a() {\n}\n#[cfg(test)]\nmod tests {\n    fn b() {\n    }\n";
        assert!(is_test_edit("fn a() {}\n", "\n#[tokio::test]\nasync fn b() {}\n"));
        assert!(is_test_edit("", "#[cfg(test)]\nmod tests {}\n"));
        assert!(is_test_edit(module, "    const A: u8 = 1;\n"));
        assert!(!is_test_edit(&format!("{module}}}\n"), "const A: u8 = 1;\n"));
        assert!(!is_test_edit("", "fn a() {}\n#[test]\nfn b() {}\n"));
    }
}
