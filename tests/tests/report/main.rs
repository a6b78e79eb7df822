//! `report`: its files, its stories, its refusals, and its page in a browser.

mod browser;
mod claims;
mod commit;
mod files;
mod hostile;
mod page;
mod samples;
mod sets;
mod settings;
mod stories;
mod units;

use firstbad_tests::{Sandbox, Value};

const HEADINGS: [&str; 4] =
    ["## 무엇이 깨졌나", "## 어떻게 좁혔나", "## 몇 번 만에", "## 남은 위험"];

/// The Markdown report, by section.
struct Report {
    broke: String,
    narrowed: String,
    tries: String,
    risks: String,
}

impl Report {
    /// Runs `report` on the results in the sandbox.
    #[track_caller]
    fn of(sandbox: &Sandbox) -> Self {
        sandbox.ok("report --html");
        let markdown = sandbox.read("bisect_report.md");
        let headings = markdown.lines().filter(|line| line.starts_with("## "));
        assert_eq!(headings.collect::<Vec<_>>(), HEADINGS);
        let mut sections = markdown.split("\n## ").skip(1).map(str::to_owned);
        let mut next = || sections.next().unwrap();
        Self { broke: next(), narrowed: next(), tries: next(), risks: next() }
    }

    #[track_caller]
    fn after(script: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.ok(script);
        Self::of(&sandbox)
    }
}

/// A sandbox with these results, each named as in `bisect_result.json`.
fn with_results(results: &[(&str, &Value)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, result) in results {
        sandbox.write(&format!("{name}_result.json"), result.to_string());
    }
    sandbox
}

#[track_caller]
fn has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "{piece:?} is not in:\n{text}");
    }
}

#[track_caller]
fn lacks(text: &str, piece: &str) {
    assert!(!text.contains(piece), "{piece:?} is in:\n{text}");
}
