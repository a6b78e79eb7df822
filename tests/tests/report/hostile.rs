//! The user's text stays text, as a Markdown parser and a terminal see it.

use firstbad_tests::Sandbox;
use pulldown_cmark::{Event, Options, Parser};

use crate::samples::{HOSTILE, all_of};
use crate::{Report, has, with_results};

pub fn with_text(text: &str, kind: &str) -> Sandbox {
    let [search, rows, check] = all_of(text, kind);
    with_results(&[("bisect", &search), ("row", &rows), ("verify", &check)])
}

/// The markup of the report without its words, and its words.
fn parsed(sandbox: &Sandbox) -> (Vec<String>, String) {
    Report::of(sandbox);
    let markdown = sandbox.read("bisect_report.md");
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let (mut markup, mut words) = (Vec::new(), String::new());
    for event in Parser::new_ext(&markdown, options) {
        match event {
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            other => markup.push(format!("{other:?}")),
        }
    }
    (markup, words)
}

#[test]
fn hostile_text_adds_no_markup() {
    let short = ["`", "a|b", "\\", "**", "<b>", "- a", "1. a", "# a", "===", "a\n\nb", "    a"];
    for kind in ["list", "git"] {
        let (plain, _) = parsed(&with_text("plain", kind));
        for text in short.into_iter().chain([HOSTILE]) {
            assert_eq!(parsed(&with_text(text, kind)).0, plain, "{text:?}");
        }
        let (_, words) = parsed(&with_text(HOSTILE, kind));
        has(&words, &[HOSTILE.lines().next().unwrap(), "\\u{1b}[2J"]);
    }
}

#[test]
fn no_control_character_reaches_a_file_or_the_terminal() {
    let sandbox = with_text(HOSTILE, "list");
    let said = sandbox.sh("report --html").exits(0);
    for text in [said.stderr, sandbox.read("bisect_report.md"), sandbox.read("bisect_report.html")]
    {
        let acts = |c: char| (c.is_control() && c != '\n') || "\u{202e}\u{2028}".contains(c);
        assert!(!text.contains(acts), "{text:?}");
    }
    assert_eq!(sandbox.json("summary.json")["first_bad"], HOSTILE);
}
