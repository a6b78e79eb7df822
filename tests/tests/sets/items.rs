use crate::*;

fn numbers(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("seq {count} >list"));
    sandbox
}

const BOTH: &str = "! { grep -qx 17 $1 && grep -qx 600 $1; }";

#[test]
fn two_items_are_found_and_written_in_their_order() {
    let sandbox = numbers(1024);
    let result = search(&sandbox, "--items list", BOTH).exits(0).json();
    assert_eq!(culprits(&result), ["17 cause", "600 cause"]);
    assert_has(&result, json!({"format": 1, "status": "found", "minimal": true, "items": 1024}));
    assert!(result["probe_count"].as_u64().unwrap() <= 27);
    assert_eq!(sandbox.read("repro"), "17\n600\n");
}

#[test]
fn each_item_is_one_argument_and_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "list",
        "\u{feff}a b\r\n\r\n$(touch x)\r\n{}\r\n'\x1b[2J\r\nlast\r\nlater\r\nlater\r\n",
    );
    sandbox.script(
        "test",
        r#"printf '<%s>' "$@" >>seen; echo >>seen; ! echo "$@" | grep -q '2J last'"#,
    );
    for command in ["./test {items}", "'./test {items} && true'"] {
        sandbox.write("seen", "");
        let outcome = sandbox.sh(&format!("firstbad item list --last last -- {command}")).exits(0);
        assert_eq!(outcome.stdout, "'\\u{1b}[2J\n");
        assert!(!outcome.stderr.contains('\x1b') && !sandbox.path("x").exists());
        assert!(
            sandbox.read("seen").starts_with("<a b><$(touch x)><{}><'\x1b[2J><last>\n<last>\n")
        );
    }
}

#[test]
fn an_end_that_is_not_what_it_must_be_ends_the_search() {
    let sandbox = numbers(8);
    for (test, code, status, probes) in [
        ("true", 1, "no_boundary", 1),
        ("false", 1, "no_boundary", 2),
        ("exit 125", 125, "undecided", 1),
        ("[ -s $1 ] || exit 125; false", 125, "undecided", 2),
        ("nowhere", 128, "aborted", 1),
    ] {
        let result = search(&sandbox, "--items list", test).exits(code).json();
        assert_has(&result, json!({"status": status, "probe_count": probes, "culprits": []}));
        assert!(result["reason"].is_string() && !sandbox.path("repro").exists());
    }
    sandbox.sh("set-bisect --items list -- false {items}").exits(1).says("--last");
    sandbox.sh("set-bisect --items list --exit-zero -- true").exits(0).says("has no {}");
}

#[test]
fn another_failure_is_not_the_failure() {
    let sandbox = numbers(64);
    let test = "grep -qx 40 $1 || exit 0; grep -qx 9 $1 && echo 'error: wrong sum' || echo 'error: no table'; false";
    let outcome = search(&sandbox, "--items list", test).exits(0).says("but in another way");
    let result = outcome.json();
    assert_eq!(culprits(&result), ["9 needed", "40 cause"]);
    assert!(result["runs"].as_array().unwrap().iter().any(|run| run["aside"] == "other_failure"));
    for (flags, expected) in [("--match 'wrong sum'", 2), ("--match error", 1), ("--no-prove", 1)] {
        let result = search(&sandbox, &format!("--items list {flags}"), test).exits(0).json();
        assert_eq!(culprits(&result).len(), expected, "{flags}");
    }
}

#[test]
fn a_second_cause_is_mentioned() {
    let outcome = search(&numbers(64), "--items list", "! grep -qx -e 5 -e 50 $1").exits(0);
    let result = outcome.says("there is another cause").json();
    assert_eq!(culprits(&result), ["5 cause"]);
    assert_has(&result["checks"], json!({"undo": "failed", "redo": "held"}));
    assert!(result["warnings"][0].as_str().unwrap().contains("another cause"));
}

#[test]
fn a_number_can_be_the_judge() {
    let flags = "--items list --metric 'took (.+)' --bad-above 5";
    let test = "grep -qx 11 $1 && echo took 9$(wc -l <$1) || echo took 1";
    assert_eq!(culprits(&search(&numbers(32), flags, test).exits(0).json()), ["11 cause"]);
    search(&numbers(32), "--items list --wall-time", test).aborts("--bad-above");
}

#[test]
fn at_the_limit_of_probes_there_are_only_suspects() {
    let sandbox = numbers(1024);
    let outcome =
        search(&sandbox, "--items list --max-probes 5", BOTH).exits(125).says("Search further");
    let expected =
        json!({"status": "undecided", "minimal": false, "proved": false, "culprits": []});
    assert_has(&outcome.json(), expected);
    assert_eq!(outcome.json()["suspects"].as_array().unwrap().len(), 640);
    sandbox.sh("./test repro").exits(1);
    let result = search(&sandbox, "--items list --max-probes 5 --no-prove", BOTH).exits(0).json();
    assert_has(&result, json!({"status": "found", "suspects": [], "probe_count": 5}));
    let result = search(&sandbox, "--items list --max-probes 1", BOTH).exits(125).json();
    assert_has(&result, json!({"status": "undecided", "suspects": []}));
}

#[test]
fn nothing_is_printed_until_the_last_experiment() {
    let sandbox = numbers(8);
    let search = |most: usize| {
        sandbox
            .sh(&format!("firstbad item list --fresh --max-probes {most} -- '! grep -qx 3 {{}}'"))
    };
    for (most, lack) in [(4, "before the step"), (6, "before the undo"), (7, "before the redo")] {
        let outcome = search(most).exits(125).says("No item is convicted").says(lack);
        assert_eq!(outcome.stdout, "");
        assert_eq!(sandbox.ok(offer(&outcome)), "3");
    }
    assert_eq!(search(8).exits(0).says("firstbad report").stdout, "3\n");
}

#[test]
fn items_that_nothing_tells_apart_are_suspects_and_the_offer_settles_it() {
    let sandbox = numbers(6);
    let outcome = search(
        &sandbox,
        "--items list",
        "[ -s $1 ] || exit 0; [ $(wc -l <$1) = 6 ] || exit 125; false",
    );
    assert_eq!(outcome.exits(125).says("The step is missing").json()["suspects"][5], "6");

    // Its words differ with every subset.
    let test = "[ -s $1 ] || exit 0; grep -qx 2 $1 || { echo no table; exit 1; }
        echo error: the total is wrong - $(cksum <$1 | tr 0-9 g-p); false";
    let outcome = search(&sandbox, "--items list", test);
    let outcome = outcome.exits(125).says("--match 'error: the total is wrong'");
    assert_eq!(culprits(&sandbox.sh(offer(&outcome)).exits(0).json()), ["2 cause"]);
}

#[test]
fn a_failure_by_chance_shows_under_confirm() {
    let test = "[ $(wc -l <$1) = 2 ] && ! mkdir once 2>/dev/null && exit 0; ".to_owned() + BOTH;
    let result = search(&numbers(1024), "--items list --confirm", &test).exits(1).json();
    assert_has(&result, json!({"status": "unstable", "culprits": []}));
}

#[test]
fn a_full_disk_is_no_items_fault() {
    let test =
        "[ $(wc -l <$1) != 32 ] || { echo No space left on device; exit 1; }; ! grep -qx 5 $1";
    search(&numbers(64), "--items list", test).aborts("ran out of disk space");
}

#[test]
fn a_hundred_thousand_items_work_but_not_as_arguments() {
    let sandbox = Sandbox::new();
    sandbox
        .ok("seq -f tests/some/folder/deep/below/the/top/test_module.py::test_%.0f 100000 >list");
    let result = search(&sandbox, "--items - <list", "! grep -q _77777$ $1").exits(0).json();
    assert!(culprits(&result)[0].ends_with("_77777 cause"));
    sandbox.sh("firstbad item list -- true {items}").aborts("in place of {items} use {}");
}

#[test]
fn a_wrong_list_is_refused_before_any_probe() {
    let sandbox = numbers(3);
    sandbox.ok("echo >empty; printf 'a\\nb\\na\\n' >twice; seq 1000001 >long");
    for (arguments, words) in [
        ("empty -- false {}", "has no items"),
        ("twice -- false {}", "names `a` twice, on lines 1 and 3"),
        ("long -- false {}", "more than 1000000 items"),
        ("missing -- false {}", "cannot read the list"),
        ("list --last 9 -- false {}", "has no line `9`"),
        ("list --last 1 -- false {}", "no items before"),
        ("list --repro list -- false {}", "would change list"),
        ("list --copy x -- false {}", "needs --git"),
        ("list -- sh -c 'false {items}'", "an argument of its own"),
        ("list", "name a test"),
    ] {
        let outcome = sandbox.sh(&format!("firstbad item {arguments}")).aborts(words);
        assert!(!outcome.stderr.contains("[1]"));
    }
}

/// It stops at the first failure, and prints that with `$SAY`.
const RUNNER: &str = r#"for test; do case $test in
    *broken*) $SAY "FAILED $test - assert 1 == 2"; exit 1 ;;
    *polluter) polluted=yes ;;
    *victim*) [ -z "$polluted" ] || { $SAY "FAILED $test - KeyError: config"; exit 1; } ;;
    esac; done"#;

fn first_failure(tests: &str, say: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.script("run", RUNNER);
    sandbox.sh(&format!(
        "printf 't.py::test_%s\\n' {tests} victim_last >list
        SAY={say} set-bisect --items list --last t.py::test_victim_last -- ./run {{items}}"
    ))
}

#[test]
fn items_that_fail_without_the_last_one_are_dropped() {
    for say in ["echo", ":"] {
        let outcome = first_failure("one broken_a two broken_b polluter six", say).exits(0);
        let result = outcome.says("Left out, for failing without the last item").json();
        assert_eq!(culprits(&result), ["t.py::test_polluter cause"]);
        assert_has(
            &result,
            json!({"items": 6, "dropped": ["t.py::test_broken_a", "t.py::test_broken_b"]}),
        );
        for tests in
            ["polluter one broken", "broken_a polluter broken_b", "polluter one victim_b two"]
        {
            let result = first_failure(tests, say).exits(0).json();
            assert_eq!(culprits(&result), ["t.py::test_polluter cause"], "{tests}");
        }
        let outcome =
            first_failure("one broken two", say).exits(1).says("no item was seen to make");
        assert_has(&outcome.json(), json!({"status": "no_boundary", "culprits": []}));
    }
}
