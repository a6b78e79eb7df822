//! The document as GitHub's Markdown, which also reads well as plain text.

use firstbad_search::failure::Failure;
use firstbad_verdict::text::count;
use firstbad_words::Text;

use super::inline::{LONGEST_FENCE, Place, inline, longest_backticks};
use crate::document::{Block, Column, Document, Quote, QuoteKind};

/// GitHub takes 65,536 characters. This leaves room for a few words of the sender's.
const ISSUE_BYTES: usize = 60_000;

pub fn markdown(document: &Document) -> String {
    Writer { is_issue: false, room: usize::MAX }.document(document)
}

/// As the body of an issue. Where that would be too long, the longest blocks are cut.
pub fn issue(document: &Document) -> String {
    let mut room = ISSUE_BYTES;
    loop {
        let body = Writer { is_issue: true, room }.document(document);
        // A document has a bounded number of blocks, so without any room it is short.
        if body.len() <= ISSUE_BYTES || room == 0 {
            return body;
        }
        room = room * 3 / 4;
    }
}

#[derive(Clone, Copy)]
struct Writer {
    is_issue: bool,
    /// About how many bytes one block may take.
    room: usize,
}

impl Writer {
    fn document(self, document: &Document) -> String {
        let mut parts = vec![format!("# {}", self.inline(&document.title))];
        for section in &document.sections {
            let heading = section.korean.unwrap_or(section.english);
            parts.extend((!heading.is_empty()).then(|| format!("## {heading}")));
            parts.extend(section.korean.map(|_| format!("*{}.*", section.english)));
            parts.extend(section.blocks.iter().flat_map(|block| self.block(block)));
        }
        parts.join("\n\n") + "\n"
    }

    fn block(self, block: &Block) -> Vec<String> {
        match block {
            _ if block.is_empty() => Vec::new(),
            Block::Answers(answers) => {
                let each = answers.iter().map(|answer| {
                    let (value, detail) = (self.inline(&answer.value), self.inline(&answer.detail));
                    format!("**{}: {value}.** {detail}", answer.label).trim_end().to_owned()
                });
                each.collect()
            }
            Block::Heading(heading) => vec![format!("### {heading}")],
            Block::Paragraph(text) => vec![self.inline(text)],
            Block::Points(points) => vec![self.points(points)],
            Block::Link(link) => vec![format!("<{link}>")],
            Block::Table(columns, rows) => self.table(columns, rows),
            Block::Quotes(quotes) => quotes.iter().map(|quote| self.quote(quote)).collect(),
            Block::Picture(_) => Vec::new(),
            Block::Folded(summary, blocks) => {
                // What is folded away matters least, so it is cut first.
                let inner = Self { room: self.room / 4, ..self };
                let mut parts = vec![format!("<details>\n<summary>{summary}</summary>")];
                parts.extend(blocks.iter().flat_map(|block| inner.block(block)));
                parts.push("</details>".to_owned());
                parts
            }
        }
    }

    fn inline(self, text: &Text) -> String {
        inline(&text.clipped(self.room), Place { is_cell: false, is_issue: self.is_issue })
    }

    /// How many of `lines` there is room for.
    fn fitting<'a>(self, lines: impl Iterator<Item = &'a String>) -> usize {
        lines
            .scan(self.room, |room, line| room.checked_sub(line.len() + 1).map(|it| *room = it))
            .count()
    }

    fn points(self, points: &[(&str, Text)]) -> String {
        let point = |(label, text): &(&str, Text)| format!("- **{label}:** {}", self.inline(text));
        let mut lines: Vec<_> = points.iter().map(point).collect();
        let omitted = lines.drain(self.fitting(lines.iter()).max(1).min(lines.len())..).len();
        lines.extend((omitted > 0).then(|| format!("- {}", no_room(omitted, "more point"))));
        lines.join("\n")
    }

    fn quote(self, quote: &Quote) -> String {
        let (caption, all) = (self.inline(&quote.caption), &quote.lines[..]);
        let lines = match quote.kind {
            QuoteKind::Output if self.fitting(all.iter()) < all.len() => {
                let failure = Failure::of_output(&all.join("\n"));
                let mut quotes = (1..all.len()).rev().map(|most| failure.quote(most));
                let kept = quotes.find(|quote| quote.len() < self.room).unwrap_or_default();
                let note = no_room(all.len().saturating_sub(kept.lines().count()), "other line");
                [note].into_iter().chain(kept.lines().map(str::to_owned)).collect()
            }
            // A part of a command must not be pasted.
            QuoteKind::Command if self.fitting(all.iter()) < all.len() => {
                return format!("{caption}: it is too long for an issue.");
            }
            _ => {
                let (first, omitted) = all.split_at(self.fitting(all.iter()));
                let note = (!omitted.is_empty()).then(|| no_room(omitted.len(), "more line"));
                [first, &Vec::from_iter(note)].concat()
            }
        };
        let longest = lines.iter().map(|line| longest_backticks(line)).max().unwrap_or(0);
        if !self.is_issue || longest > LONGEST_FENCE {
            // Nothing in an indented block can end it, or start a line with `## `.
            let lines = lines.iter().map(|line| format!("\n    {line}"));
            return format!("{caption}:\n{}", lines.collect::<String>());
        }
        let language = match quote.kind {
            QuoteKind::Diff => "diff",
            QuoteKind::Command => "sh",
            QuoteKind::Output | QuoteKind::Text => "text",
        };
        let fence = "`".repeat(longest.max(2) + 1);
        let fenced = format!("\n{fence}{language}\n{}\n{fence}", lines.join("\n"));
        // No quoted line may look like a heading. A parser takes the indentation of a fence off
        // every line inside it.
        let is_indented = fenced.contains("\n## ");
        format!("{caption}:\n{}", if is_indented { fenced.replace('\n', "\n ") } else { fenced })
    }

    fn table(self, columns: &[Column], rows: &[Vec<Text>]) -> Vec<String> {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let rule = |column: &Column| if let Column::Number(_) = column { "--:" } else { "---" };
        let cell = |text| inline(text, Place { is_cell: true, is_issue: self.is_issue });
        let head = [
            line(columns.iter().map(|column| column.title().to_owned()).collect()),
            line(columns.iter().map(|column| rule(column).to_owned()).collect()),
        ];
        let rows = Vec::from_iter(rows.iter().map(|row| line(row.iter().map(cell).collect())));
        let (rows, omitted) = rows.split_at(self.fitting(rows.iter()));
        let note = (!omitted.is_empty()).then(|| no_room(omitted.len(), "more line"));
        [[&head, rows].concat().join("\n")].into_iter().chain(note).collect()
    }
}

fn no_room(omitted: usize, noun: &str) -> String {
    format!("(no room in an issue for {})", count(omitted, noun))
}
