//! What is recorded holds no credential, and what is made from a private file is private.

use super::*;

/// Every secret here holds this.
const MARK: &str = "MADEUP";

/// Searches eight builds, of which the fifth and later ones run `failing`.
fn builds(failing: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("seq 8 >builds");
    sandbox.script("test", &format!("[ $1 -lt 5 ] || {{ {failing}; exit 1; }}"));
    sandbox
}

/// The files among `paths` that hold a secret. `$state` is the memory.
fn leaks(sandbox: &Sandbox, paths: &str) -> String {
    sandbox.ok(&format!("state=${{XDG_STATE_HOME:-$HOME/.local/state}}/firstbad; ls -d {paths} >/dev/null && {{ grep -rl {MARK} {paths} || true; }}"))
}

#[test]
fn a_variables_value_is_in_no_record_but_a_pattern_and_the_logs_see_it() {
    let sandbox = builds("echo \"401 for /bot$API_TOKEN/send\"");
    let search = "API_TOKEN=MADEUP4f9Q firstbad build builds --match 'botMADE..4'";
    sandbox.ok(&format!("{search} --out result.json --logs logs -- ./test {{}} 2>said"));
    sandbox.ok(&format!("{search} --journal journal -- ./test {{}}"));
    sandbox.ok("firstbad report >report.md; firstbad report --html page.html");
    assert_eq!(leaks(&sandbox, "said result.json journal report.md page.html $state"), "");
    assert_eq!(sandbox.json("result.json")["evidence"]["bad"]["output"], "401 for /bot***/send\n");
    assert_eq!(sandbox.read("logs/002-8.log"), "401 for /botMADEUP4f9Q/send\n");
    sandbox.sh(&format!("{search} -v -- ./test {{}}")).exits(0).says("/botMADEUP4f9Q/");
}

#[test]
fn a_commands_secrets_are_masked_in_its_output_and_in_what_is_offered() {
    let sandbox = builds("echo \"refused $3, $DB_PASS and $(cat key)\"");
    let command = "--setup 'TOKEN=MADEUPa1; echo $TOKEN >key' -- env 'DB_PASS=MADEUP b2' ./test {} --password MADEUPc3";
    let stopped = sandbox.sh(&format!("bisect-run --list builds --max-probes 3 {command}"));
    assert!(stopped.stderr.contains("--max-probes 6 -- env 'DB_PASS=***'"), "{}", stopped.stderr);
    assert!(!(stopped.stdout + &stopped.stderr).contains(MARK));
    sandbox.ok(&format!("bisect-run --list builds --journal journal --out bisect_result.json {command} 2>said; report --html"));
    assert_eq!(
        leaks(&sandbox, "said journal bisect_result.json bisect_report.md bisect_report.html"),
        ""
    );
    assert_eq!(
        sandbox.json("bisect_result.json")["evidence"]["bad"]["output"],
        "refused ***, *** and ***\n"
    );
    let broken = sandbox.sh("bisect-run --list builds -- ./missing --token MADEUPd4").exits(128);
    assert!(!(broken.stdout + &broken.stderr).contains(MARK));
}

#[test]
fn a_secret_is_masked_before_long_output_is_cut() {
    for padding in [4080, 4085, 4090] {
        let sandbox = builds(&format!("printf 'password=longMADEUP %{padding}s\\n' x"));
        sandbox.ok("bisect-run --list builds --out result.json -- ./test {}");
        assert!(!sandbox.json("result.json")["evidence"].to_string().contains("EUP"));
    }
}

#[test]
fn the_memory_keeps_the_typed_command_for_the_hunks_and_for_no_report() {
    let sandbox = line(6);
    write_test(&sandbox, &format!("[ \"$1\" = \"MADE\"UP1x ] || exit 125\n{}", breaks_at(4)));
    sandbox.ok("cd repo; API_TOKEN=MADEUP1x firstbad commit c0 -- $WORK/test MADEUP1x");
    sandbox.ok("cd repo; firstbad report >../report.md");
    assert_eq!(leaks(&sandbox, "report.md"), "");
    assert_eq!(sandbox.ok("cd repo; firstbad hunk"), "n:1");
}

#[test]
fn a_pin_that_is_no_culprit_is_masked_too() {
    let sandbox = Sandbox::new();
    sandbox.write("old.env", "MODE=a\nstripe_key='MADEUP old'\nDB_PASSWORD=MADEUPsame\n");
    sandbox.write("new.env", "MODE=b\nstripe_key='MADEUP new'\nDB_PASSWORD=MADEUPsame\n");
    let test = "'. {}; echo $stripe_key $DB_PASSWORD; [ $MODE = a ]'";
    let found =
        sandbox.ok(&format!("firstbad pin old.env new.env --out result.json -- {test} 2>said"));
    assert_eq!((&*found, &*leaks(&sandbox, "said result.json $state")), ("MODE", ""));
}

#[test]
fn builds_whose_names_hold_a_secret_are_still_reused_from_a_journal() {
    let sandbox = builds("true");
    sandbox.ok("sed -i 's#^#https://ci:MADEUP@example.org/#' builds");
    let search = "bisect-run --list builds --journal journal --out result.json -- sh -c './test ${0##*/}' {} 2>said";
    sandbox.ok(&format!("{search}; {search}"));
    let result = sandbox.json("result.json");
    assert_eq!(result["first_bad"], "https://ci:***@example.org/5 #5");
    assert_eq!(result["reused"], result["probe_count"]);
    assert_eq!(leaks(&sandbox, "said journal result.json"), "");
}

#[test]
fn builds_that_differ_only_in_a_secret_stay_apart() {
    let sandbox = builds("true");
    sandbox.ok("sed -i 's#^#https://example.org/?token=MADEUP#' builds");
    let test = "sh -c './test ${0##*UP}' {}";
    let found = sandbox.ok(&format!("firstbad build builds -- {test}"));
    assert_eq!(found, "https://example.org/?token=*** #5");
    sandbox.ok(&format!(
        "firstbad report >issue.md; verify --list builds --boundary '{found}' -- {test}"
    ));
    sandbox.sh(&format!("verify --list builds --boundary 9 -- {test} 2>said")).exits(128);
    assert_eq!(leaks(&sandbox, "issue.md said"), "");
}

#[test]
fn failures_that_differ_only_in_a_masked_word_stay_apart_also_after_a_resume() {
    let sandbox = Sandbox::new();
    sandbox.ok("seq 20 >builds; printf '%s\\n' a b c d e f >items");
    let failing = r#"echo "Error: bad token: $word"; exit 1"#;
    let words = "case $1 in [6-9]|10) word=RPAREN;; 1[4-9]|20) word=COMMA;; *) exit;; esac";
    sandbox.script("test", &format!("{words}; {failing}"));
    for most in [2, 4, 6, 8] {
        let search = format!("bisect-run --list builds --journal journal-{most}");
        sandbox.sh(&format!("{search} --max-probes {most} -- ./test {{}}"));
        assert_eq!(sandbox.sh(&format!("{search} -- ./test {{}}")).json()["first_bad"], "14");
        assert!(!sandbox.read(&format!("journal-{most}")).contains("COMMA"));
    }
    let words =
        "if grep -q e $1; then word=COMMA; elif grep -q b $1; then word=PLUS; else exit 0; fi";
    sandbox.script("test", &format!("{words}; {failing}"));
    assert_eq!(sandbox.ok("firstbad item items -- ./test {}"), "e");
}

#[test]
fn a_failure_that_prints_a_variable_or_a_random_token_is_reused_from_a_journal() {
    let sandbox = builds("echo \"Error: $DB_PASSWORD is refused, and token=f00d$$a1b2c3 too\"");
    let search = "DB_PASSWORD=MADEUP-words bisect-run --list builds --journal journal -- ./test {}";
    sandbox.ok(search);
    let again = sandbox.sh(search).json();
    assert_eq!(again["reused"], again["probe_count"]);
}

#[test]
fn a_masked_value_still_leads_to_its_row_and_a_secret_cell_is_not_shown() {
    let sandbox = Sandbox::new();
    sandbox.ok("{ echo id,token; seq 200 | sed 's/.*/&,MADEUP&x/'; } >rows.csv");
    sandbox.script(
        "load",
        r#"! grep -q UP150x $1 || { echo "Error: bad token: 'MADE""UP150x'"; exit 1; }"#,
    );
    assert_eq!(sandbox.ok("firstbad row rows.csv --out result.json -- ./load {} 2>said"), "150");
    assert!(sandbox.json("result.json")["probe_count"].as_u64() < Some(8));
    sandbox.ok("firstbad report >issue.md");
    assert_eq!(leaks(&sandbox, "said result.json issue.md $state"), "");
}

#[test]
fn what_was_stored_as_it_was_printed_is_cleaned_when_it_is_read() {
    let sandbox = builds("echo 'cannot log in with password=PLACE'");
    let search = "bisect-run --list builds --journal journal -- ./test {}";
    sandbox.ok(&format!("{search} >bisect_result.json"));
    sandbox
        .ok(r"sed -i 's/password=\*\*\*/\\u001b[31mpassword=MADEUP/' journal bisect_result.json");
    assert_eq!(leaks(&sandbox, "journal bisect_result.json"), "journal\nbisect_result.json");
    sandbox.ok(&format!(
        "report --html; firstbad report bisect_result.json >issue.md; {search} >again.json"
    ));
    assert_eq!(leaks(&sandbox, "bisect_report.md bisect_report.html issue.md again.json"), "");
    assert!(sandbox.read("issue.md").contains("cannot log in with password=***"));
}

#[test]
fn the_answer_quotes_the_error_above_a_stack_without_its_colours() {
    let stack = r"for n in $(seq 400); do echo '    at one (check.js:1:2)'; done";
    let sandbox = builds(&format!(r"printf '\033[31mTypeError\033[0m: no price\n'; {stack}"));
    sandbox.sh("firstbad build builds -- ./test {}").exits(0).says("| TypeError: no price\n");
    assert!(sandbox.ok("firstbad report").contains("\nTypeError: no price\n"));
}

#[test]
fn a_file_made_from_the_users_is_no_more_readable_than_that() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", "id\n1\n2\nx\n4\n5\n");
    sandbox.ok("seq 8 >items; echo A=1 >old; echo A=2 >new; touch clean; chmod 666 clean");
    sandbox.ok("chmod 640 rows.csv; chmod 600 items old");
    let searches = "umask 022
        firstbad row rows.csv --clean clean --rejects rejects --repro least -- '! grep x {}'
        firstbad item items --repro some --out result -- '! grep 5 {}'
        firstbad item - --repro piped -- '! grep 5 {}' <items
        firstbad pin old new --repro mixed -- '! grep 2 {}'";
    sandbox.ok(searches);
    let modes = sandbox.ok("ls -l clean least mixed piped rejects result some | cut -c2-10");
    let [group, own, all] = ["rw-r-----", "rw-------", "rw-r--r--"];
    assert_eq!(modes, [group, group, own, own, group, all, own].join("\n"));

    let sandbox = line(1);
    sandbox.ok("cd repo; git checkout -q c1; echo TOKEN=MADEUP1 >.env; chmod 600 .env");
    sandbox
        .ok("cd repo; umask 022; firstbad hunk --repro ../patch -- '! cut -d= -f2 .en?' 2>../said");
    assert_eq!(sandbox.ok("ls -l patch | cut -c2-10"), own);
    assert_eq!(leaks(&sandbox, "said patch $state"), "patch");
}
