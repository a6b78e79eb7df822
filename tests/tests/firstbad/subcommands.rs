use crate::*;

#[test]
fn progress_has_subjects_and_tells_the_setup_from_the_test() {
    let sandbox = line(4);
    write_test(&sandbox, &breaks_at(4));
    let told =
        assert_finds(&sandbox, search(&sandbox, "c3 --no-prove --setup 'sleep 0.1'"), 4).stderr;
    let probe = told.lines().find(|line| line.starts_with("[1]")).unwrap();
    assert!(probe.contains("setup ") && probe.contains(", test ") && probe.ends_with("| c3"));
    let tool =
        sandbox.sh("bisect-run --git repo --good c3 --no-prove --setup 'sleep 1.1' -- $WORK/test");
    assert_eq!(tool.stderr.matches("--incremental").count(), 1, "{}", tool.stderr);
}

#[test]
fn a_fix_is_found_in_a_range_from_old_to_new() {
    let sandbox = line(16);
    write_test(&sandbox, "[ $n -ge 11 ]");
    for range in ["c2..c14", "c2", ""] {
        assert_finds(&sandbox, search(&sandbox, &format!("{range} --find-fix --fresh")), 11);
    }
}

#[test]
fn the_report_is_of_the_last_search_here_and_its_command_finds_the_same() {
    let sandbox = line(32);
    sandbox.write("repo/check.sh", "[ $(cat n) -lt 21 ] || { echo too large; exit 1; }\n");
    sandbox.ok("git -C repo remote add origin https://me:secret@github.com/some/one.git");
    let id = sandbox.ok("cd repo; firstbad commit -- sh check.sh");
    let report = sandbox.ok("cd repo; firstbad report");
    for part in [&format!("https://github.com/some/one/commit/{id}"), "too large", "-lt 21"] {
        assert!(report.contains(part) && !report.contains("secret"), "{part}: {report}");
    }
    sandbox.ok("cd repo; git commit -q --allow-empty -m later; firstbad report --html ../page");
    assert!(sandbox.read("page").contains(&id));
    let again = report.lines().find(|line| line.starts_with("firstbad commit")).unwrap();
    assert!(again.contains(&format!("..{}", sandbox.ok("git -C repo rev-parse c32"))), "{again}");
    assert_finds(&sandbox, sandbox.sh(&format!("cd repo; {again}")), 21);
    sandbox.sh("firstbad report").aborts("no search is remembered for this directory");
}

#[test]
fn the_report_names_the_copied_files_and_shows_none_that_git_ignores() {
    let sandbox = line(8);
    sandbox.write("repo/.git/info/exclude", "private.sh\n");
    sandbox.write("repo/private.sh", "limit=5 # and a word for nobody else\n");
    let search = "firstbad commit --copy private.sh -- '. ./private.sh; [ $(cat n) -lt $limit ]'";
    let report = sandbox.ok(&format!("cd repo; {search}; firstbad report"));
    assert!(
        report.contains("copy of `private.sh` in every") && !report.contains("nobody"),
        "{report}"
    );
}

#[test]
fn a_row_search_prints_the_numbers_alone() {
    let sandbox = Sandbox::new();
    let row = |number| format!("{number},{}\n", if number % 40 == 37 { "x" } else { "1" });
    sandbox.write("a.csv", "id,n\n".to_owned() + &(1..=100).map(row).collect::<String>());
    assert_eq!(sandbox.sh("firstbad row a.csv -- '! grep -q x {}'").exits(0).stdout, "37\n");
    assert!(sandbox.ok("firstbad report").contains("37"));
    assert_eq!(sandbox.ok("firstbad row a.csv --all -- '! grep -q x'"), "37\n77");
    assert_eq!(sandbox.sh("firstbad row a.csv -- true").exits(1).stdout, "");
    assert_eq!(sandbox.sh("firstbad row a.csv --out - -- '! grep -q x'").json()["bad_row"], 37);
}

#[test]
fn the_lab_offers_commands_that_need_only_firstbad() {
    let sandbox = Sandbox::new();
    let lab = sandbox.sh("firstbad lab --dir lab").exits(0);
    let told = lab.stdout + &lab.stderr;
    let commands = told.lines().filter(|line| line.starts_with("  ") && line.contains(" --"));
    let commands: Vec<_> = commands.map(str::trim).collect();
    assert!(commands.len() > 1, "{told}");
    for command in commands {
        assert!(command.starts_with("firstbad "), "{command}");
        sandbox.ok(command);
    }
}

#[test]
fn verify_and_judge_are_there() {
    let sandbox = line(8);
    assert_finds(&sandbox, sandbox.sh("cd repo; firstbad verify c0 -- '[ $(cat n) -lt 5 ]'"), 5);
    let holed = "cd repo; firstbad verify c0 -- '[ $(cat n) -lt 5 ] && [ $(cat n) != 2 ]'";
    assert_eq!(sandbox.sh(holed).exits(1).stdout, "");
    for (test, code) in [("true", 0), ("'echo a | grep b'", 1), ("--setup false -- true", 125)] {
        let dashes = if test.starts_with('-') { "" } else { "--" };
        sandbox.sh(&format!("firstbad judge {dashes} {test}")).exits(code);
    }
}

#[test]
fn the_report_has_a_search_and_its_check_until_the_next_search() {
    let sandbox = Sandbox::new();
    sandbox.builds("gggbb");
    let line = "firstbad build hist -- sh {}/test";
    sandbox.ok(&offered(&sandbox.sh(line).exits(0), "Check it against every build"));
    let checked = sandbox.ok("firstbad report");
    let alone = sandbox.ok(&format!("{line} >/dev/null; firstbad report"));
    assert!(checked.contains("firstbad build hist") && checked.contains("boundary"), "{checked}");
    assert!(!alone.contains("boundary"), "{alone}");
}

#[test]
fn a_mistyped_program_blames_nobody() {
    let sandbox = line(8);
    for test in ["pytset", "'pytset -q'", "pytset -q"] {
        let outcome = sandbox.sh(&format!("cd repo; firstbad commit -- {test}")).says("pytset");
        assert!(outcome.stdout.is_empty() && outcome.status.code() > Some(1), "{outcome:#?}");
    }
}

#[test]
fn mistakes_in_the_line_are_named() {
    let sandbox = line(4);
    let mistakes = [
        ("comit", "did you mean commit?"),
        ("commit c0", "name a test after `--`"),
        ("commit c0 pytest", "--"),
        ("commit c0...c3 -- true", "GOOD..BAD"),
        ("commit nowhere -- true", "nowhere"),
        ("build -- true", "name a folder of builds"),
        ("row n", "the loader"),
    ];
    for (line, message) in mistakes {
        sandbox.sh(&format!("cd repo; firstbad {line}")).aborts(message);
    }
}
