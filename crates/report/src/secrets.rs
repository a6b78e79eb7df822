//! Masks what plainly is a credential, since a report about a bug is made to be published.

use std::sync::LazyLock;

use firstbad_words::Text;
use regex::Regex;

use crate::document::{Block, QuoteKind};

/// What comes before a secret: in a variable, in a flag or a connection string, and in a header.
const LEADS: [&str; 4] = [
    r"\b[A-Z0-9_]*(?:PASSWORD|PASSWD|SECRET|TOKEN|_KEY)\b ?= ?",
    r"--(?:password|token|api-key|secret)[= ]",
    r"\bpassword=",
    r"\bAuthorization: (?:Bearer|Basic|token) ",
];
/// A backtick marks code in a [`Text`], and `$` only names a variable.
const SECRET: &str = r#""[^"`$][^"`]*"|'[^'`\s][^'`]*'|[^\s'"`$;&][^\s'"`;&]*"#;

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

fn in_line(line: &mut String) {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let in_url = r"(://[^\s/:@`]*:)[^\s/`]+(@)|(https?://)[^\s/:@`]+(@)";
        let pattern = format!("({})(?:{SECRET})|{in_url}", LEADS.join("|"));
        Regex::new(&pattern).expect("the pattern is ours, and tested")
    });
    *line = PATTERN.replace_all(line, "$1$2$4***$3$5").into_owned();
}
