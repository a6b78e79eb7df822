//! Hunks that only bring a test.

use crate::*;

const APP: &str = r"printf 'total=4\n\n\nfee=1\n' >app.sh";
const BUG: &str = "sed -i s/fee=1/fee=2/ app.sh";
const SUITE: &str = r#"mkdir tests; echo '. ./app.sh; for t in tests/*.sh; do . ./$t; done' >run.sh
    echo '[ $total = 4 ] || { echo FAIL: total; exit 1; }' >tests/total.sh"#;
const FEE_TEST: &str = r#"echo 1 >tests/fee.txt
    echo '[ $fee = $(cat tests/fee.txt) ] || { echo FAIL: fee; exit 1; }' >tests/fee.sh"#;
const FUNCTION: &str = "sed -i '2s/^/twice() { echo $(($1 * 2)); }/' app.sh";
const FUNCTION_TEST: &str = r#"echo 'x=$(twice $fee) || exit 1
    [ $x = 2 ] || { echo FAIL: twice; exit 1; }' >tests/twice.sh"#;

fn changed(edits: &[&str]) -> Sandbox {
    two_commits(&format!("{APP}; {SUITE}"), &edits.join("\n"))
}

fn hunks(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.sh(&format!("set-bisect --git repo --hunks HEAD {flags} -- sh run.sh"))
}

#[test]
fn a_new_test_and_its_data_are_in_every_probe_and_in_the_patch() {
    let sandbox = changed(&[BUG, FUNCTION, FEE_TEST]);
    let result = hunks(&sandbox, "--repro repro").exits(0).json();
    assert_eq!(culprits(&result), ["app.sh:4 cause"]);
    assert_eq!((&result["items"], &result["source"]["test_hunks"]), (&json!(2), &json!(2)));
    assert_eq!(hunks(&sandbox, "--no-prove").exits(0).json()["items"], 4);
    let patched = sandbox.sh("cd repo; git checkout -q HEAD^; git apply ../repro; sh run.sh");
    assert_eq!(patched.exits(1).stdout, "FAIL: fee\n");
}

#[test]
fn a_script_that_the_command_names_is_a_test() {
    let newer = format!("{BUG}; echo '[ $fee = 1 ]' >>check.sh");
    let sandbox = two_commits(&format!("{APP}; echo '. ./app.sh' >check.sh"), &newer);
    assert_eq!(sandbox.ok("cd repo; firstbad hunk HEAD -- sh check.sh"), "app.sh:4");
}

#[test]
fn so_is_a_test_inside_a_file_of_rust() {
    let older = r"printf 'const A: u8 = 1;\n#[cfg(test)]\nmod tests {\n}\n' >lib.rs";
    let sandbox = two_commits(older, r"sed -i 's/= 1/= 2/; 3a\    fn a_is_one() {}' lib.rs");
    let test = "! { grep -q a_is_one lib.rs && grep -q '= 2' lib.rs; }";
    let result = search(&sandbox, "--git repo --hunks HEAD", test).exits(0).json();
    assert_eq!(culprits(&result), ["lib.rs:1 cause"]);
}

#[test]
fn a_test_that_fails_on_the_older_code_blames_no_hunk() {
    for code in [FUNCTION, ":"] {
        let sandbox = changed(&[code, FEE_TEST, "echo 3 >tests/fee.txt"]);
        let outcome = hunks(&sandbox, "--out out.json").exits(1);
        let outcome = outcome.says("The test fails with only the hunks of tests");
        assert_has(&sandbox.json("out.json"), json!({"status": "no_boundary", "culprits": []}));
        assert!(sandbox.ok("firstbad report out.json").starts_with("# No hunk found at fault"));
        sandbox.sh(offer(&outcome)).exits(0).says("tests/fee.sh");
    }
}

#[test]
fn a_new_test_may_need_new_code() {
    let sandbox = changed(&[BUG, FUNCTION, FUNCTION_TEST]);
    let result = hunks(&sandbox, "").exits(0).json();
    assert_eq!(culprits(&result), ["app.sh:2 needed", "app.sh:4 cause"]);

    // The hunk that the new test needs is the one that breaks an old test.
    let sandbox =
        changed(&[FUNCTION, "sed -i '2s/$/; total=5/' app.sh; echo >notes", FUNCTION_TEST]);
    assert_eq!(culprits(&hunks(&sandbox, "").exits(0).json()), ["app.sh:2 cause"]);
}

#[test]
fn new_code_that_never_passes_its_new_test_is_only_suspected() {
    let sandbox = changed(&[&FUNCTION.replace("* 2", "* 3"), "echo >notes", FUNCTION_TEST]);
    let outcome = hunks(&sandbox, "").exits(125).says("The step is missing");
    assert_has(&outcome.json(), json!({"suspects": ["app.sh:2"], "culprits": []}));
    sandbox.sh(offer(&outcome)).says("twice: not found");
}

#[test]
fn files_that_are_all_but_sure_to_be_spare_go_together() {
    let notes = "for n in $(seq 40); do echo $n > notes$n.txt; done";
    let sandbox = two_commits(
        "echo 4 > total.sh; echo true > test.sh",
        &format!("echo 5 > total.sh; echo 'grep -q 4 total.sh' > test.sh; {notes}"),
    );
    let result = sandbox.sh("cd repo; firstbad hunk HEAD --out - -- sh test.sh").exits(0).json();
    let runs = result["runs"].as_array().unwrap().iter();
    assert!(runs.filter(|run| run["role"] == "search").count() <= 6, "{result}");
}
