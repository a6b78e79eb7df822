//! The command line.

use std::path::PathBuf;

use firstbad_cli::{Flag, Group, Request, Spec};
use firstbad_verdict::{Exit, Result};

pub const DIR: Flag = Flag::path(
    "dir",
    "DIR",
    "Where the results are, and the report goes [default: the current directory]",
);
pub const BISECT_RESULT: Flag = Flag::path(
    "bisect-result",
    "FILE",
    "The result of bisect-run [default: DIR/bisect_result.json]",
);
pub const ROW_RESULT: Flag =
    Flag::path("row-result", "FILE", "The result of row-bisect [default: DIR/row_result.json]");
pub const VERIFY_RESULT: Flag =
    Flag::path("verify-result", "FILE", "The result of verify [default: DIR/verify_result.json]");
pub const SET_RESULT: Flag =
    Flag::path("set-result", "FILE", "The result of set-bisect [default: DIR/set_result.json]");
/// Each flag that names a result, and that file's name in `--dir` where the flag is not given.
pub const RESULTS: [(Flag, &str); 4] = [
    (BISECT_RESULT, "bisect_result.json"),
    (ROW_RESULT, "row_result.json"),
    (VERIFY_RESULT, "verify_result.json"),
    (SET_RESULT, "set_result.json"),
];
pub const HTML: Flag =
    Flag::switch("html", "Also write bisect_report.html: one file, with pictures");
pub const HEADINGS: Flag =
    Flag::choice("headings", &["ko", "en"], "The language of the four headings [default: ko]");

pub static SPEC: Spec = Spec {
    name: "report",
    about: "tell what broke, how it was narrowed, in how many tries, and what is still unsure",
    usage: &["[--dir DIR] [--html] [OPTIONS]"],
    takes_command: false,
    groups: &[
        Group {
            title: "Results",
            flags: &[DIR, BISECT_RESULT, ROW_RESULT, VERIFY_RESULT, SET_RESULT],
        },
        Group { title: "The report", flags: &[HTML, HEADINGS] },
    ],
    exits: &[(Exit::Yes, "bisect_report.md, summary.json and probe_count.json are written")],
    examples: &[
        ("Report on the results in this directory", "report"),
        (
            "A page to attach to a bug report",
            "report --bisect-result found.json --html --headings en",
        ),
    ],
};

#[derive(Default)]
pub struct Options {
    /// Where the report goes, and where the results are unless they are named.
    pub dir: PathBuf,
    /// Those that are named, in the order of [`RESULTS`].
    pub results: [Option<PathBuf>; 4],
    pub html: bool,
    pub english_headings: bool,
}

pub fn options(request: &Request) -> Result<Options> {
    Ok(Options {
        dir: request.path(&DIR).unwrap_or_default(),
        results: RESULTS.map(|(flag, _)| request.path(&flag)),
        html: request.has(&HTML),
        english_headings: request.choice(&HEADINGS)? == Some("en"),
    })
}
