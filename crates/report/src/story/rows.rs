//! The rows that are blamed, and what the loader said.

use firstbad_results::{Culprit, FailureKind, RowResult, is_blank_line};
use firstbad_search::failure::Failure;
use firstbad_words::rows::numbers;
use firstbad_words::{FEW, Text, code, text};

use crate::document::Column::{Number, Prose};
use crate::document::{Block, Quote};

const MOST_CULPRITS: usize = 1000;

pub fn culprits(result: &RowResult) -> Vec<Block> {
    let (rows, mut blocks) = (result.blamed(), Vec::new());
    if rows.len() > FEW && result.culprits.len().min(MOST_CULPRITS) < rows.len() {
        let some = result.blanks().contains(&true).then_some(", or blank lines before them,");
        let all = numbers(&rows, usize::MAX);
        blocks.push(Block::Paragraph(text!("The bad rows{} are {all}.", some)));
    }
    if let Some(kinds @ [_, _, ..]) = result.kinds.as_deref() {
        let columns = [Prose("Kind of failure"), Number("Count"), Prose("Rows")];
        let row =
            |it: &FailureKind| [code(&it.error), it.rows.len().into(), numbers(&it.rows, FEW)];
        blocks.extend(Block::table(columns, kinds, (MOST_CULPRITS, "kinds"), row));
    }
    if result.culprits.len() > 1 {
        let columns = [Number("Row"), Number("Line"), Prose("Text"), Prose("The loader said")];
        blocks.extend(Block::table(columns, &result.culprits, (MOST_CULPRITS, "culprits"), cells));
        return blocks;
    }
    let text = result.text.as_deref().filter(|text| !is_blank_line(text));
    let row = result.bad_row.zip(text).map(|(row, text)| {
        let offset = result.offset.map(|offset| format!(", at byte {offset}"));
        let text = if text.trim().is_empty() { "(only white space)" } else { text };
        Quote::text(text!("Row {row}{}", offset), text)
    });
    let error = result.error.as_deref().map(|it| Failure::of_output(it).error().join("\n"));
    let error = error.map(|error| Quote::output(text!("Output of the loader"), &error));
    blocks.push(Block::Quotes(row.into_iter().chain(error).collect()));
    blocks
}

fn cells(culprit: &Culprit) -> [Text; 4] {
    let quoted = |text: &str| if text.trim().is_empty() { text!("(blank)") } else { code(text) };
    let error = quoted(Failure::of_output(&culprit.error).headline().unwrap_or_default());
    let row = if is_blank_line(&culprit.text) { text!("none") } else { culprit.row.into() };
    let part = culprit.part.as_deref().map(|part| text!(" of {}", code(part)));
    [row, text!("{}{}", culprit.line.to_string(), part), quoted(&culprit.text), error]
}
