//! The kinds of line. All text is made safe for a terminal on its way out.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};

use firstbad_verdict::text::{inline, visible};
use firstbad_verdict::{Events, Verdict, lock};
use indicatif::{ProgressBar, ProgressStyle};

const BOLD: &str = "1";
const RED: &str = "1;31";
const GREEN: &str = "1;32";
const YELLOW: &str = "1;33";

static QUIET: AtomicBool = AtomicBool::new(false);
static STATUS: Mutex<Option<ProgressBar>> = Mutex::new(None);
static ESCAPES_ALLOWED: LazyLock<bool> = LazyLock::new(|| {
    std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
});

pub(crate) fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// Whether there is a status line to keep fresh.
pub fn is_live() -> bool {
    *ESCAPES_ALLOWED && !is_quiet()
}

/// Progress and explanation, which `--quiet` drops.
pub fn note(text: impl Display) {
    if !is_quiet() {
        write(&format!("{}\n", visible(&text.to_string())));
    }
}

/// One probe's line, with its verdict in colour between the two texts.
pub fn probe_line(before: &str, verdict: Verdict, after: &str) {
    let colour = match verdict {
        Verdict::Good => GREEN,
        Verdict::Bad => RED,
        Verdict::Unknown => YELLOW,
    };
    if !is_quiet() {
        let verdict = paint(colour, &verdict.to_string());
        write(&format!("{}{verdict}{}\n", inline(before), inline(after)));
    }
}

/// The one-line answer, which `--quiet` keeps.
pub fn answer(text: impl Display) {
    write(&format!("{}\n", paint(BOLD, &inline(&text.to_string()))));
}

pub(super) fn warning(text: &str) {
    write(&format!("{} {}\n", paint(YELLOW, "warning:"), visible(text)));
}

pub fn error(text: impl Display) {
    write(&format!("{} {}\n", paint(RED, "error:"), visible(&Events::default().clean(text))));
}

/// A piece of a probe's own output, under `--verbose`.
pub fn echo(output: &[u8]) {
    write(&visible(&String::from_utf8_lossy(output)));
}

/// Shows `text` on the last line of a terminal, cut to its width.
pub fn set_status(text: &str) {
    if is_live() {
        let mut status = lock(&STATUS);
        let line = status.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_msg}").expect("a valid template");
            ProgressBar::new_spinner().with_style(style)
        });
        line.set_message(inline(text).replace('\t', " "));
    }
}

pub fn clear_status() {
    if let Some(line) = lock(&STATUS).take() {
        line.finish_and_clear();
    }
}

fn paint(style: &str, text: &str) -> String {
    if *ESCAPES_ALLOWED { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
}

pub(super) fn write(text: &str) {
    // A closed stderr must not change the answer.
    let write = || drop(std::io::stderr().write_all(text.as_bytes()));
    let status = lock(&STATUS).clone();
    match status {
        Some(line) => line.suspend(write),
        None => write(),
    }
}
