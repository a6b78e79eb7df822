//! Masks what plainly is a credential, since a report about a bug is made to be published.

use std::sync::LazyLock;

use firstbad_results::{SetKind, SetResult};
use firstbad_words::Text;
use regex::Regex;

use crate::document::{Block, QuoteKind};

/// How the name of a variable ends that holds a secret.
const NAMES: &str = "PASSWORD|PASSWD|SECRET|TOKEN|_KEY";
/// What else comes before a secret: in a flag or a connection string, and in a header.
const LEADS: [&str; 3] = [
    r"--(?:password|token|api-key|secret)[= ]",
    r"\bpassword=",
    r"\bAuthorization: (?:Bearer|Basic|token) ",
];
/// A backtick marks code in a [`Text`], and `$` only names a variable.
const SECRET: &str = r#""[^"`$][^"`]*"|'[^'`\s][^'`]*'|[^\s'"`$;&][^\s'"`;&]*"#;
/// A shorter value, such as `1` or `true`, would be found where it is no secret.
const SHORTEST_VALUE: usize = 6;
const MOST_VALUES: usize = 100;

pub fn mask(block: &mut Block) {
    let in_text = |text: &mut Text| in_line(&mut text.0);
    match block {
        Block::Answers(answers) => {
            answers.iter_mut().flat_map(|it| [&mut it.value, &mut it.detail]).for_each(in_text);
        }
        Block::Paragraph(text) => in_text(text),
        Block::Points(points) | Block::Facts { facts: points, .. } => {
            points.iter_mut().map(|(_, text)| text).for_each(in_text);
        }
        Block::Table(table) => table.rows.iter_mut().flatten().for_each(in_text),
        Block::Quotes(quotes) => {
            for quote in quotes.iter_mut().filter(|quote| quote.kind != QuoteKind::Diff) {
                in_text(&mut quote.caption);
                quote.lines.iter_mut().for_each(in_line);
            }
        }
        Block::Folded(_, blocks) => blocks.iter_mut().for_each(mask),
        Block::Heading(_) | Block::Picture(_) => {}
    }
}

/// The items of a set may be a whole environment, so they are masked before any form of the report
/// sees them, and before a cut can take the end off a quoted value.
pub fn mask_set(result: &mut SetResult) {
    let kind = result.source.kind;
    let (mut texts, mut values) = (Vec::new(), Vec::new());
    for culprit in &mut result.culprits {
        if kind == SetKind::Pins {
            values.extend(culprit.was.iter_mut().chain([&mut culprit.text]).filter_map(in_pin));
        }
        texts.push(&mut culprit.name);
        texts.extend(culprit.was.iter_mut().chain(&mut culprit.failure_without));
        // A commit's hunks are left as they are, like its diff. A work tree's may be a `.env`.
        texts.extend((kind != SetKind::Hunks).then_some(&mut culprit.text));
    }
    texts.extend(result.runs.iter_mut().flat_map(|run| [&mut run.name, &mut run.reason]));
    let sides = result.evidence.good.iter_mut().chain(&mut result.evidence.bad);
    texts.extend(sides.flat_map(|side| [&mut side.name, &mut side.output]));
    texts.extend(result.warnings.iter_mut().chain(&mut result.reason));
    texts.extend(&mut result.source.last);

    // A test may print a value without its name. One value may be the start of another.
    values.retain(|value| value.len() >= SHORTEST_VALUE);
    values.truncate(MOST_VALUES);
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    for text in texts {
        for value in &values {
            if text.contains(value) {
                *text = text.replace(value, "***");
            }
        }
        in_line(text);
        in_cut_line(text);
    }
}

/// Masks the whole value, which no shell has quoted, and gives it. `name==version` has none.
fn in_pin(pin: &mut String) -> Option<String> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        compiled(&format!(r"(?is)^((?:export +)?[\w.-]*(?:{NAMES}) *[=:] *)([^= ].*)"))
    });
    let (_, [lead, value]) = PATTERN.captures(pin)?.extract();
    let value = value.trim_matches(['"', '\'']).to_owned();
    *pin = format!("{lead}***");
    Some(value)
}

/// The search cuts a long name, which may leave a value without its closing quote.
fn in_cut_line(line: &mut String) {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| compiled(&format!(r#"({})["'][^"'\n]*…"#, leads())));
    *line = PATTERN.replace_all(line, "$1***").into_owned();
}

pub fn in_line(line: &mut String) {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let in_url = r"(://[^\s/:@`]*:)[^\s/`]+(@)|(https?://)[^\s/:@`]+(@)";
        compiled(&format!("({})(?:{SECRET})|{in_url}", leads()))
    });
    *line = PATTERN.replace_all(line, "$1$2$4***$3$5").into_owned();
}

fn leads() -> String {
    format!(r"\b[A-Z0-9_]*(?:{NAMES})\b ?= ?|{}", LEADS.join("|"))
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is ours, and tested")
}
