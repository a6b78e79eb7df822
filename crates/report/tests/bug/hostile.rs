//! Whatever a result holds stays text, and the report stays within an issue's size.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::*;

#[test]
fn credentials_are_masked_and_their_names_stay() {
    let lines = [
        ("pip install -i https://me:hunter2@host/x", "https://me:***@host/x"),
        ("git clone https://hunter2@host/x git@host:y", "https://***@host/x git@host:y"),
        ("export DB_PASSWORD='a hunter2' API_KEY=hunter2;", "DB_PASSWORD='***' API_KEY=***;"),
        ("tool --token hunter2 'host=a password=hunter2'", "--token *** 'host=a password=***'"),
        ("Authorization: Bearer hunter2", "Bearer ***"),
        ("TOKEN=$TOKEN parse(token=3) TOKENS=4", "TOKEN=$TOKEN parse(token=3) TOKENS=4"),
    ];
    for (line, masked) in lines {
        let changes = json!({"evidence": {"bad": {"output": line}}, "warnings": [line],
            "settings": {"scripts": {"check": line}}, "command": ["bisect-run", "--setup", line]});
        let report = report(&[changed(found(), changes)]);
        assert!(report.markdown().contains(masked), "{masked}: {}", report.markdown());
        lacks(&(report.markdown() + &report.html()), &["hunter2"]);
    }
}

const HOSTILE: &str = "</pre></details><img src=x onerror=alert(1)>\"' @team #12 GH-3 |a\\| `` \
    *em* [a](http://example.invalid) www.example.invalid\n```\n## heading\n~~~\n</details>\n\n\
    - item\r````\n   `````\n\u{1b}[2J\u{202e}\0 @last\\";

/// A search and a search of rows, with `text` in every place that holds the user's.
fn holding(text: &str, times: usize) -> [Value; 2] {
    let many = vec![text; times];
    let probe = changed(run(1, "unknown", "search"), json!({"name": text, "reason": text}));
    let scripts = (0..times).map(|number| (format!("{number}{text}"), json!(text)));
    let common = json!({"reason": text, "warnings": many, "command": many, "probe_count": times,
        "settings": {"subdirectory": text, "scripts": Value::from_iter(scripts)}});
    let search = json!({
        "first_bad": text, "candidates": [text], "subjects": {text: text}, "landed_by": text,
        "history": {"source": text, "older": many, "newer": text}, "runs": vec![probe; times],
        "commit": {"subject": text, "author": text, "date": text, "tag": text, "url": text,
                   "message": format!("{text}\n\nbody"), "diff": text},
        "evidence": {"good": {"name": text, "output": text}, "bad": {"name": text, "output": text}},
    });
    let culprit = json!({"row": 2, "line": 3, "offset": 9, "text": text, "error": text});
    let rows = json!({"status": "found", "file": text, "bad_row": 2, "rows": 9,
                      "culprits": vec![culprit; times]});
    [changed(found(), search), rows].map(|result| changed(result, common.clone()))
}

#[derive(Default)]
struct Parsed {
    markup: Vec<String>,
    prose: String,
    code: String,
}

fn parsed(markdown: &str) -> Parsed {
    let (mut parsed, mut is_in_code) = (Parsed::default(), false);
    for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(text) if !is_in_code => parsed.prose += &text,
            Event::Text(text) | Event::Code(text) => parsed.code += &text,
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            other => {
                is_in_code &= other != Event::End(TagEnd::CodeBlock);
                parsed.markup.push(format!("{other:?}"));
            }
        }
    }
    parsed
}

/// The name of each tag that a page opens or closes.
fn tags(page: &str) -> Vec<&str> {
    let names = page.split('<').filter_map(|tag| tag.split([' ', '>']).next());
    // A diff has one for each line.
    names.filter(|name| !name.ends_with("span")).collect()
}

#[test]
fn hostile_text_adds_no_markup_and_mentions_no_one() {
    let plain = report(&holding("plain", 2));
    let backticks = format!("{}\n@team", "`".repeat(400));
    for text in [HOSTILE, &backticks, "`", "@a|@b", "\\", "#1", "a\n\n    b", "``` @a", "===", "|"]
    {
        let report = report(&holding(text, 2));
        let (markdown, page) = (report.markdown(), report.html());
        let Parsed { markup, prose, .. } = parsed(&markdown);
        assert_eq!(markup, parsed(&plain.markdown()).markup, "{markdown}");
        lacks(&prose, &["@", "#", "GH-3", "://", "www."]);
        assert_eq!(tags(&page), tags(&plain.html()), "{text:?}");
        lacks(&(markdown + &page), &["\u{1b}", "\u{202e}", "\0", "\r"]);
    }
    let Parsed { code, .. } = parsed(&report(&holding(HOSTILE, 2)).markdown());
    in_order(&code, &["<img src=x onerror=alert(1)>", "\n```\n## heading\n~~~\n</details>"]);
}

#[test]
fn no_fence_is_longer_than_github_can_count() {
    let text = report(&holding(&"`".repeat(400), 2)).markdown();
    let unindented: Vec<_> = text.lines().filter(|line| !line.starts_with("    ")).collect();
    lacks(&unindented.join("\n"), &[&"`".repeat(80)]);
}

#[test]
fn only_the_page_of_this_commit_on_a_known_host_is_a_link() {
    let commit = id(2);
    for url in [
        format!("https://me:s3cret@github.com/o/r/commit/{commit}"),
        format!("https://github.com.example.invalid/o/r/commit/{commit}"),
        format!("https://github.com/o/s3cret\"><b/commit/{commit}"),
        format!("https://github.com/o/r/commit/{commit}?token=s3cret"),
        format!("https://github.com/o/r/commit/{}", id(1)),
        format!("javascript:alert(1)//github.com/o/r/commit/{commit}"),
    ] {
        let report = report(&[changed(found(), json!({"commit": {"url": url}}))]);
        lacks(&(report.markdown() + &report.html()), &["s3cret", "github.com", "<a "]);
    }
}

#[test]
fn the_largest_results_fit_an_issue() {
    let wide = format!("{}\n", "<\u{1b}@|`".repeat(150));
    for (text, times) in [(wide.repeat(100), 2), (wide.repeat(3), 300), ("a\n".repeat(999), 300)] {
        let markdown = report(&holding(&text, times)).markdown();
        assert!((5_000..65_536).contains(&markdown.len()), "{}", markdown.len());
        in_order(&markdown, &["**First bad commit", "The change", "no room in an issue"]);
        let Parsed { markup, prose, .. } = parsed(&markdown);
        assert_eq!(markup.iter().filter(|it| it.contains("details>")).count(), 2);
        lacks(&prose, &["@"]);
    }
}

/// A search of a set, with `text` in every place that holds the user's.
fn set_holding(kind: &str, text: &str, times: usize) -> BugReport {
    let culprit = json!({"name": text, "text": text, "was": text, "change": "renamed",
                         "run_without": 1, "failure_without": text});
    let probe = json!({"name": text, "items": 1, "verdict": "unknown", "reason": text});
    let side = json!({"name": text, "output": text});
    let changes = json!({
        "culprits": vec![culprit; times], "runs": vec![probe; times], "probe_count": times,
        "items": times, "culprits_run": 1, "rest_run": 1, "warnings": vec![text; times],
        "pinned_command": [text], "evidence": {"good": side, "bad": side},
        "settings": {"judge": {"test": [text]}, "scripts": {text: text}},
        "source": {"kind": kind, "older": text, "newer": text, "last": text,
                   "commit": {"id": text, "subject": text, "message": format!("{text}\n\nbody")}},
    });
    report(&[changed(sets::hunks(), changes)])
}

#[test]
fn the_items_of_a_set_stay_text() {
    for kind in ["hunks", "uncommitted", "items", "pins"] {
        let plain = set_holding(kind, "plain", 2);
        for text in [HOSTILE, "## heading", "`", "@a|@b", "#1", "a\n\n    b", "==="] {
            let report = set_holding(kind, text, 2);
            let (markdown, page) = (report.markdown(), report.html());
            let Parsed { markup, prose, .. } = parsed(&markdown);
            assert_eq!(markup, parsed(&plain.markdown()).markup, "{markdown}");
            lacks(&prose, &["@", "#", "GH-3", "://", "www."]);
            assert_eq!(tags(&page), tags(&plain.html()), "{text:?}");
            lacks(&markdown, &["\n## heading"]);
            lacks(&(markdown + &page), &["\u{1b}", "\u{202e}", "\0", "\r"]);
        }
    }
    let Parsed { code, .. } = parsed(&set_holding("hunks", HOSTILE, 2).markdown());
    in_order(&code, &["\n```\n## heading\n~~~\n</details>"]);
}

#[test]
fn the_largest_sets_fit_an_issue() {
    let wide = format!("{}\n", "<\u{1b}@|`".repeat(150)).repeat(3);
    let markdown = set_holding("hunks", &wide, 300).markdown();
    assert!((5_000..65_536).contains(&markdown.len()), "{}", markdown.len());
    in_order(&markdown, &["**Culprit hunks", "leaves out 250", "290 more hunks"]);
}
