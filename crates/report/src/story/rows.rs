//! The rows that are blamed, and what the loader said.

use firstbad_results::{Culprit, FailureKind, RowResult};
use firstbad_search::failure::Failure;
use firstbad_words::rows::{FEW, blamed, blanks, is_blank_line, numbers};
use firstbad_words::{Text, code, text};

use super::parts::table;
use crate::document::Column::{Number, Prose};
use crate::document::{Block, Quote};

const MOST_CULPRITS: usize = 1000;

pub fn evidence(result: &RowResult) -> Vec<Block> {
    let rows = blamed(result);
    let mut blocks = Vec::new();
    if rows.len() > FEW && result.culprits.len().min(MOST_CULPRITS) < rows.len() {
        let some = blanks(result).contains(&true).then_some(", or blank lines before them,");
        let all = numbers(&rows, usize::MAX);
        blocks.push(Block::Paragraph(text!("The bad rows{} are {all}.", some)));
    }
    if let Some(kinds @ [_, _, ..]) = result.kinds.as_deref() {
        let columns = [Prose("Kind of failure"), Number("Count"), Prose("Rows")];
        let line =
            |it: &FailureKind| vec![code(&it.error), it.rows.len().into(), numbers(&it.rows, FEW)];
        blocks.extend(table(&columns, kinds.iter().map(line).collect(), MOST_CULPRITS, "kinds"));
    }
    if result.culprits.len() > 1 {
        let columns = [Number("Row"), Number("Line"), Prose("Text"), Prose("The loader said")];
        let culprits = result.culprits.iter().map(culprit_row).collect();
        blocks.extend(table(&columns, culprits, MOST_CULPRITS, "culprits"));
        return blocks;
    }
    let text = result.text.as_deref().filter(|text| !is_blank_line(text));
    let row = result.bad_row.zip(text).map(|(row, text)| {
        let offset = result.offset.map(|offset| format!(", at byte {offset}"));
        let text = if text.trim().is_empty() { "(only white space)" } else { text };
        Quote::output(text!("Row {}{}", row, offset), text)
    });
    let error = result.error.as_deref().map(|it| Failure::of_output(it).error().join("\n"));
    let error = error.map(|error| Quote::output(text!("Output of the loader"), &error));
    let quotes: Vec<_> = row.into_iter().chain(error).collect();
    blocks.extend((!quotes.is_empty()).then_some(Block::Quotes(quotes)));
    blocks
}

fn culprit_row(culprit: &Culprit) -> Vec<Text> {
    let quoted = |text: &str| if text.trim().is_empty() { text!("(blank)") } else { code(text) };
    let failure = Failure::of_output(&culprit.error);
    let error = failure.headline().unwrap_or_default();
    let row = if is_blank_line(&culprit.text) { text!("none") } else { culprit.row.into() };
    let part = culprit.part.as_deref().map(|part| text!(" of {}", code(part)));
    vec![row, text!("{}{}", culprit.line.to_string(), part), quoted(&culprit.text), quoted(error)]
}
