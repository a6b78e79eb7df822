//! What the search of the rows found.

use firstbad_cli::text::count;
use firstbad_results::{Culprit, RowResult, RowStatus};

use super::{MOST_NAMES, reason, table};
use crate::document::Column::{Number, Prose};
use crate::document::{Answer, Block, Quote, Text, code, text};
use crate::findings::row_status;

const MOST_CULPRITS: usize = 1000;
/// How many rows the answer itself names.
const FEW: usize = 5;

/// Every row that is blamed.
pub fn blamed(result: &RowResult) -> Vec<usize> {
    let all = result.bad_rows.clone().filter(|rows| !rows.is_empty());
    all.unwrap_or_else(|| result.bad_row.into_iter().collect())
}

/// A blank line is no row: it is counted with the row after it.
fn is_blank_line(text: &str) -> bool {
    text.trim_matches(['\r', '\n']).is_empty()
}

fn numbers(rows: &[usize], most: usize) -> Text {
    Text::list(rows.iter().map(|&row| row.into()), most)
}

pub fn answer(result: &RowResult) -> Answer {
    let rows = blamed(result);
    let file = result.file.as_deref().map_or(text!("the file"), code);
    let size = count(result.rows, "row");
    let status = row_status(result);
    let (value, mut detail) = match status {
        RowStatus::Found if rows.len() > 1 => (
            numbers(&rows, FEW),
            text!("{} of the {} of {} break the load.", rows.len(), size, file),
        ),
        RowStatus::Found => {
            let line = result.line.map(|line| format!(", on line {line}"));
            let is_blank = result.text.as_deref().is_some_and(is_blank_line);
            let place = if is_blank { "the blank line before this row" } else { "this row" };
            let detail = text!("The load of {} ({}) first fails at {}{}.", file, size, place, line);
            (numbers(&rows, 1), detail)
        }
        RowStatus::NoBadRow => (text!("none"), text!("All of {} loads: {}.", file, size)),
        RowStatus::NotARow => (
            text!("none"),
            text!("The load of {} fails because of its header, its encoding or the loader.", file),
        ),
        RowStatus::Unstable => {
            (text!("not named"), text!("The loader gave different verdicts for the same rows."))
        }
        RowStatus::Undecided => (text!("cannot tell"), text!("The search of {} is open.", file)),
        RowStatus::Aborted => (text!("not reached"), text!("The search of {} was stopped.", file)),
    };
    match result.complete {
        _ if rows.is_empty() => {}
        _ if status != RowStatus::Found => {
            detail.add(text!("Found before that: {}.", numbers(&rows, FEW)));
        }
        Some(true) => detail.add(text!("The rest loads.")),
        Some(false) => detail.add(text!("There may be more.")),
        None => {}
    }
    detail.add(match result.together_with.as_deref() {
        Some([]) => text!("It fails by itself, without any earlier row."),
        Some([row]) => text!("It fails together with row {}.", *row),
        Some(rows) => text!("It fails together with rows {}.", numbers(rows, MOST_NAMES)),
        None => Text::default(),
    });
    detail.add(reason(result.reason.as_deref()));
    let label = if rows.len() > 1 { "Bad rows" } else { "Bad row" }.to_owned();
    Answer { label, value, detail, is_found: status == RowStatus::Found }
}

pub fn evidence(result: &RowResult) -> Vec<Block> {
    let rows = blamed(result);
    let mut blocks = Vec::new();
    if rows.len() > FEW && result.culprits.len().min(MOST_CULPRITS) < rows.len() {
        blocks.push(Block::Paragraph(text!("The bad rows are {}.", numbers(&rows, usize::MAX))));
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
    let error = result.error.as_deref();
    let error = error.map(|error| Quote::output(text!("Output of the loader"), error));
    let quotes: Vec<_> = row.into_iter().chain(error).collect();
    blocks.extend((!quotes.is_empty()).then_some(Block::Quotes(quotes)));
    blocks
}

fn culprit_row(culprit: &Culprit) -> Vec<Text> {
    let quoted = |text: &str| if text.trim().is_empty() { text!("(blank)") } else { code(text) };
    let error = culprit.error.trim_end().lines().last().unwrap_or_default();
    vec![culprit.row.into(), culprit.line.to_string().into(), quoted(&culprit.text), quoted(error)]
}
