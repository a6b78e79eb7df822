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

#[test]
fn what_a_person_cannot_do_is_refused() {
    let sandbox = line(4);
    for flags in ["-j 2", "--launcher env", "--flaky", "--wall-time"] {
        sandbox.sh(&format!("cd repo; firstbad commit c0 --ask {flags} -- true")).aborts("--ask");
    }
    sandbox.sh("seq 3 | firstbad build - --ask").aborts("--ask");
}
