use std::fs::File;
use std::io::Read;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::*;

const SLOW_SEARCH: &str = "bisect-run --hist hist --setup 'sleep 0.3' -- sh {}/test";

/// All that a terminal of this width receives.
fn on_terminal(sandbox: &Sandbox, columns: u16, line: &str) -> String {
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    tcsetwinsize(&master, Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })
        .unwrap();
    let name = ptsname(&master, Vec::new()).unwrap();
    let line = format!("exec >{} 2>&1; TERM=xterm {line}", name.to_str().unwrap());
    let running = sandbox.command("sh").args(["-c", &line]).spawn();
    let mut received = Vec::new();
    // Once the last writer has gone, the read ends with an error.
    let _ = File::from(master).read_to_end(&mut received);
    assert!(running.unwrap().wait().unwrap().success());
    String::from_utf8(received).unwrap()
}

/// Each drawing of the status line.
fn statuses(received: &str) -> Vec<&str> {
    let drawn = received.split(['\r', '\x1b']).map(|piece| piece.trim_start_matches("[2K"));
    drawn.filter(|piece| piece.starts_with("running")).map(str::trim_end).collect()
}

#[test]
fn a_terminal_shows_what_runs_what_is_left_and_no_json() {
    let received = on_terminal(&builds("ggbbb"), 100, SLOW_SEARCH);
    let is_full =
        |s: &&str| s.starts_with("running r2 for") && s.contains("4 left | about 2 probes, ");
    assert!(statuses(&received).iter().any(is_full), "{received:?}");
    assert!(received.contains("\x1b[1;32mgood") && received.contains("First bad build: r2"));
    assert!(!received.contains("probe_count"));
}

#[test]
fn on_a_narrow_terminal_the_status_keeps_to_one_line() {
    let received = on_terminal(&builds("gb"), 20, SLOW_SEARCH);
    let statuses = statuses(&received);
    assert!(
        !statuses.is_empty() && statuses.iter().all(|s| s.chars().count() <= 20),
        "{received:?}"
    );
}

#[test]
fn with_no_color_or_a_pipe_there_is_no_escape_code() {
    let sandbox = builds("gb");
    let plain = on_terminal(&sandbox, 80, &format!("NO_COLOR=1 {SLOW_SEARCH}"));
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
