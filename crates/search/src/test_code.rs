//! Which changes only bring a test. That chooses an experiment, and convicts nobody.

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
/// How Rust starts the tests in a file of code.
static INLINE_TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:\s*//.*\n)*\s*#\[(?:cfg\(test\)|(?:\w+::)*test\b)").expect("it is ours")
});
static TEST_MODULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{").expect("the pattern is ours")
});

/// Whether the file at `path` is a test, or a test's data. `is_named` says that the command names it.
pub fn is_test_file(path: &str, is_named: bool) -> bool {
    TEST_FILE.is_match(path) || is_named && CHECK.is_match(path)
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
    fn tests_in_a_file_of_code_go_by_their_marks() {
        let module = "fn a() {\n}\n#[cfg(test)]\nmod tests {\n    fn b() {\n    }\n";
        assert!(is_test_edit("fn a() {}\n", "\n#[tokio::test]\nasync fn b() {}\n"));
        assert!(is_test_edit("", "#[cfg(test)]\nmod tests {}\n"));
        assert!(is_test_edit(module, "    const A: u8 = 1;\n"));
        assert!(!is_test_edit(&format!("{module}}}\n"), "const A: u8 = 1;\n"));
        assert!(!is_test_edit("", "fn a() {}\n#[test]\nfn b() {}\n"));
    }
}
