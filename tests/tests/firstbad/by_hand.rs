use crate::*;

const QUESTION: &str = "[q]uit: ";

/// Answers as if c11 were the culprit, and gives the commit that was asked about.
fn answer(terminal: &mut Terminal) -> usize {
    let number = asked(terminal);
    terminal.types(if number < 11 { "g\n" } else { "bad\n" });
    number
}

fn asked(terminal: &mut Terminal) -> usize {
    let screen = terminal.shows(QUESTION);
    let title = screen.lines().rfind(|line| line.contains("to go)")).expect(&screen);
    title.split(' ').nth(1).unwrap()[1..].parse().unwrap()
}

#[test]
fn a_person_answers_undoes_opens_a_shell_quits_and_goes_on() {
    let sandbox = line(16);
    let line = "cd repo; git firstbad c0 --ask -- cat n >../found";
    let mut terminal = sandbox.on_terminal(100, line);
    assert_eq!(asked(&mut terminal), 8);
    terminal.types("b\n");
    assert_eq!(asked(&mut terminal), 4);
    terminal.types("u\n");
    assert_eq!(asked(&mut terminal), 8);
    terminal.types("!\necho \"in $(cat n)\"; exit\n");
    terminal.shows("in 8");
    assert_eq!(answer(&mut terminal), 8);
    assert_eq!(asked(&mut terminal), 12);
    terminal.types("q\n");
    assert!(terminal.exits(125).contains("Go on where it stopped"));
    sandbox.assert_no_scratch();

    let mut terminal = sandbox.on_terminal(100, line);
    assert_eq!([(); 3].map(|()| answer(&mut terminal)), [12, 10, 11]);
    terminal.exits(0);
    assert_eq!(sandbox.read("found").trim(), sandbox.ok("git -C repo rev-parse c11"));
    assert!(sandbox.ok("cd repo; firstbad report").contains("by hand"));

    let mut terminal = sandbox.on_terminal(100, line);
    assert_eq!(asked(&mut terminal), 8, "the answers end with their search");
    terminal.types("\x04");
    terminal.exits(125);
}

#[test]
fn ctrl_c_ends_a_full_screen_program_and_not_the_search() {
    let sandbox = line(16);
    // It leaves the terminal without echo and without lines, as a program that crashes does.
    // The process that shows also waits, since dash loses a Ctrl-C while it starts a command.
    let show = r#"echo showing >"$0.txt"; exec cat "$0.txt" - >/dev/tty"#;
    sandbox.script("app", &format!("stty -echo -icanon -icrnl; {show}"));
    let mut terminal = sandbox.on_terminal(100, "cd repo; firstbad commit c9..c12 --ask -- ../app");
    for _ in 0..2 {
        terminal.shows("showing");
        terminal.types("\x03");
        let number = asked(&mut terminal);
        terminal.types(if number < 11 { "good\r" } else { "bad\r" });
        terminal.shows(if number < 11 { "good\r\n" } else { "bad\r\n" });
    }
    assert!(terminal.exits(0).contains(&sandbox.ok("git -C repo rev-parse c11")));
}

#[test]
fn ctrl_z_in_the_program_suspends_both_and_fg_goes_on() {
    let sandbox = line(16);
    sandbox.script("app", "echo showing; read word; echo \"heard $word\"");
    let mut terminal = sandbox.on_terminal(100, "cd repo; PS1=ready exec bash --norc -i");
    terminal.types("git firstbad c0 --ask -- ../app\n");
    terminal.shows("showing");
    terminal.types("\x1a");
    terminal.shows("Stopped");
    terminal.types("fg\n");
    terminal.shows("git firstbad");
    terminal.types("this\n");
    terminal.shows("heard this");
    terminal.shows(QUESTION);
    terminal.types("q\n");
    terminal.shows("ready");
    terminal.types("exit\n");
    terminal.exits(125);
}

#[test]
fn from_a_pipe_the_command_cannot_take_the_answers() {
    let sandbox = line(16);
    let answers = r"printf 'what\nG\nr\ng\nu\nb\r\ngood\nb'";
    let outcome = sandbox.sh(&format!("cd repo; {answers} | firstbad commit c0 --ask -- cat"));
    assert_finds(&sandbox, outcome, 11).says("Answer g, b, s").says("is taken back");
}

#[test]
fn the_offered_command_goes_on_although_head_has_moved() {
    for (range, answers, rest) in [("", "bg", "gb"), ("HEAD~16", "gb", "gb")] {
        let sandbox = line(16);
        let typed = |answers: &str, line: &str| {
            sandbox.sh(&format!("cd repo; echo {answers} | fold -w1 | {line}"))
        };
        let stopped = typed(answers, &format!("firstbad commit {range} --ask")).exits(125);
        sandbox.ok("git -C repo commit -q --allow-empty -m tomorrow");
        let again = offered(&stopped, "Go on where it stopped");
        let told = typed(rest, &again).stderr;
        assert!(told.contains(&format!("[{}] ", answers.len() + 2)), "{again}: {told}");
    }
}

#[test]
fn skipped_commits_give_a_range_and_a_failed_setup_offers_that() {
    let sandbox = line(16);
    let line = "cd repo; yes s | firstbad commit c9..c12 --ask --setup false --out ../result.json";
    assert_eq!(sandbox.sh(line).exits(125).says("s skips it").stdout, "");
    assert_eq!(
        subjects(&sandbox.json("result.json"), "candidates"),
        json!(["c9", "c10", "c11", "c12"])
    );
}

#[test]
fn with_a_journal_the_scripts_tool_goes_on_too() {
    let sandbox = Sandbox::new();
    sandbox.builds("ggggggggg");
    let line = "bisect-run --hist hist --ask --journal journal";
    assert_eq!(sandbox.sh(&format!("echo g | {line}")).exits(125).json()["status"], "range");
    let result = sandbox.sh(&format!("printf 'b\\nb\\n' | {line}")).exits(0).json();
    assert_eq!(result["first_bad"], "r5");
}

/// Answers for r8, lets `between` happen, and says whether the search then asks about r8 again.
fn asks_again(make: &str, search: &str, between: &str) -> bool {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("mkdir b; for n in $(seq 15); do echo b/r$n >>list; {make}; done"));
    sandbox.sh(&format!("echo good | firstbad build {search}")).exits(125);
    sandbox.ok(between);
    let told = sandbox.sh(&format!("firstbad build {search} </dev/null")).exits(125).stderr;
    let asks = told.contains("r8 (about");
    assert!(asks || told.contains("r11 (about"), "{told}");
    assert_eq!(told.contains("r8 have changed"), asks, "{told}");
    asks
}

const FOLDERS: &str =
    "mkdir -p b/r$n/lib; echo 0 >b/r$n/lib/bug; truncate -s 1G b/r$n/huge; ln -s .. b/r$n/up";

/// Changes one byte of `file`, and leaves its size and its date as they were.
fn patch(file: &str, at: usize) -> String {
    format!(
        "touch -r {file} date; printf 1 | dd of={file} bs=1 seek={at} conv=notrunc; \
         touch -r date {file}"
    )
}

#[test]
fn an_answer_is_dropped_when_the_files_of_its_build_have_changed() {
    for search in ["b --ask", "list --ask", "b --ask --journal journal"] {
        assert!(asks_again(FOLDERS, search, &patch("b/r8/lib/bug", 0)), "{search}");
        assert!(asks_again("truncate -s 2M b/r$n", search, &patch("b/r8", 2_000_000)), "{search}");
    }
    for change in [&patch("b/r8/huge", 500_000_000), "touch b/r8/lib/new", "rm b/r8/lib/bug"] {
        assert!(asks_again(FOLDERS, "b --ask", change), "{change}");
    }
}

#[test]
fn an_answer_outlasts_what_its_own_run_wrote_and_changes_to_other_builds() {
    let search = "b --ask --setup 'echo $$ >{}/made' -- sh -c 'echo $$ >>$0/log' {}";
    assert!(!asks_again(FOLDERS, search, "touch b/r8/lib/bug; echo 1 >b/r9/lib/bug"));
}

#[test]
fn an_answer_that_was_stored_without_a_stamp_is_kept() {
    let unstamp = r#"grep stamp journal && sed -i 's/"stamp":"[^"]*",//' journal"#;
    assert!(!asks_again(FOLDERS, "b --ask --journal journal", unstamp));
}

#[test]
fn what_a_person_cannot_do_is_refused() {
    let sandbox = line(4);
    for flags in ["-j 2", "--launcher env", "--flaky", "--wall-time"] {
        sandbox.sh(&format!("cd repo; firstbad commit c0 --ask {flags} -- true")).aborts("--ask");
    }
    sandbox.sh("seq 3 | firstbad build - --ask").aborts("--ask");
}
