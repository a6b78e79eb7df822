//! The document as GitHub's Markdown, which also reads well as plain text.

use firstbad_words::{Span, Text};

use crate::document::{Block, Column, Document, Quote, Table};

pub fn markdown(document: &Document) -> String {
    let mut parts = vec![format!("# {}", document.title)];
    for section in &document.sections {
        parts.push(format!("## {}", section.korean.unwrap_or(section.english)));
        parts.extend(section.korean.map(|_| format!("*{}.*", section.english)));
        parts.extend(section.blocks.iter().flat_map(block));
    }
    parts.join("\n\n") + "\n"
}

fn block(block: &Block) -> Vec<String> {
    match block {
        Block::Answers(answers) => {
            let each = answers.iter().map(|answer| {
                let (value, detail) = (inline(&answer.value), inline(&answer.detail));
                format!("**{}: {value}.** {detail}", answer.label).trim_end().to_owned()
            });
            each.collect()
        }
        Block::Heading(heading) => vec![format!("### {heading}")],
        Block::Paragraph(text) => vec![inline(text)],
        Block::Points(points) => {
            let each =
                points.iter().map(|(label, text)| format!("- **{label}:** {}", inline(text)));
            vec![each.collect::<Vec<_>>().join("\n")]
        }
        Block::Table(rows) => vec![table(rows)],
        Block::Quotes(quotes) => quotes.iter().map(quote).collect(),
        Block::Picture(_) => Vec::new(),
    }
}

/// Indented, not fenced: nothing in it can end the block, or start a line with `## `.
fn quote(quote: &Quote) -> String {
    let lines = quote.lines.iter().map(|line| format!("\n    {line}"));
    format!("{}:\n{}", inline(&quote.caption), lines.collect::<String>())
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = |column: &Column| if let Column::Number(_) = column { "--:" } else { "---" };
    let mut lines = vec![
        line(table.columns.iter().map(|column| column.title().to_owned()).collect()),
        line(table.columns.iter().map(|column| rule(column).to_owned()).collect()),
    ];
    lines.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    lines.join("\n")
}

/// Parsers disagree about a bar inside code inside a cell, so such code is written as words.
fn cell(text: &Text) -> String {
    let safe = |piece| match piece {
        Span::Code(code) if code.contains('|') => escaped(&code),
        other => span(other),
    };
    text.spans().map(safe).collect()
}

fn inline(text: &Text) -> String {
    text.spans().map(span).collect()
}

fn span(span: Span) -> String {
    match span {
        Span::Words(words) | Span::Verdict(words) => escaped(&words),
        Span::Code(code) => {
            let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest + 1);
            let pad = if longest > 0 || code.trim() != code || code.is_empty() { " " } else { "" };
            format!("{fence}{pad}{code}{pad}{fence}")
        }
    }
}

fn escaped(words: &str) -> String {
    let mut escaped = String::with_capacity(words.len());
    for (at, c) in words.char_indices() {
        let (before, after) = (&words[..at], &words[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            // What would become a link.
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use firstbad_words::code;

    #[test]
    fn code_cannot_close_its_own_span_or_its_cell() {
        assert_eq!(inline(&code("`a``b")), "``` `a``b ```");
        assert_eq!(cell(&code(r"a\|<b>")), r"a\\\|\<b\>");
    }

    #[test]
    fn words_make_no_markup() {
        assert_eq!(escaped("![a](http://b) _c_ d_e"), r"!\[a\](http\://b) \_c\_ d_e");
    }
}
