use crate::*;

const SLOW_SEARCH: &str = "bisect-run --hist hist --setup 'sleep 0.3' -- sh {}/test";

/// Each drawing of the status line.
fn statuses(received: &str) -> Vec<&str> {
    let drawn = received.split(['\r', '\x1b']).map(|piece| piece.trim_start_matches("[2K"));
    drawn.filter(|piece| piece.starts_with("running")).map(str::trim_end).collect()
}

/// All that a terminal receives of a search in which the probe of `build` lasts until `text` shows.
fn held(sandbox: &Sandbox, columns: u16, build: &str, text: &str) -> String {
    let test = format!("hist/{build}/test");
    let wait = "until [ -e $WORK/seen ]; do sleep 0.05; done";
    sandbox.write(&test, format!("{wait}\n{}", sandbox.read(&test)));
    let mut terminal = sandbox.on_terminal(columns, SLOW_SEARCH);
    terminal.shows(text);
    sandbox.write("seen", "");
    terminal.exits(0)
}

#[test]
fn a_terminal_shows_what_runs_what_is_left_and_no_json() {
    let received = held(&builds("ggbbb"), 100, "r2", "running r2 for");
    let is_full =
        |s: &&str| s.starts_with("running r2 for") && s.contains("4 left | about 3 probes, ");
    assert!(statuses(&received).iter().any(is_full), "{received:?}");
    assert!(received.contains("\x1b[1;32mgood") && received.contains("First bad build: r2"));
    assert!(!received.contains("probe_count"));
}

#[test]
fn on_a_narrow_terminal_the_status_keeps_to_one_line() {
    let received = held(&builds("gb"), 20, "r0", "running");
    let statuses = statuses(&received);
    assert!(
        !statuses.is_empty() && statuses.iter().all(|s| s.chars().count() <= 20),
        "{received:?}"
    );
}

#[test]
fn with_no_color_or_a_pipe_there_is_no_escape_code() {
    let sandbox = builds("gb");
    let plain = sandbox.on_terminal(80, &format!("NO_COLOR=1 {SLOW_SEARCH}")).exits(0);
    let piped = sandbox.sh(SLOW_SEARCH).exits(0);
    assert_eq!(piped.json()["first_bad"], "r1");
    for told in [plain, piped.stderr] {
        assert!(told.contains("[1] r0: good") && !told.contains('\x1b'), "{told:?}");
    }
}

#[test]
fn names_and_output_cannot_act_on_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "a\x1b[2J\nb\x1b]0;title\x07\n");
    let line = r#"bisect-run --list list -v -- sh -c 'echo {}; case {} in b*) exit 1; esac'"#;
    let told = sandbox.sh(line).exits(0).says(r"b\u{1b}]0;title\u{7}").stderr;
    assert!(!told.contains(['\x1b', '\x07']));
}
