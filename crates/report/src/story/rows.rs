//! What the search of the rows found.

use firstbad_cli::text::count;
use firstbad_results::{Culprit, RowResult, RowStatus};

use super::{MOST_NAMES, reason, table};
use crate::document::Column::{Number, Prose};
use crate::document::{Answer, Block, Quote, Text, code, text};
use crate::findings::{has_pattern, row_status};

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

/// For each culprit whose text is known, whether it is a blank line.
pub fn blanks(result: &RowResult) -> Vec<bool> {
    match &result.culprits[..] {
        [] => result.text.iter().map(|text| is_blank_line(text)).collect(),
        all => all.iter().map(|culprit| is_blank_line(&culprit.text)).collect(),
    }
}

pub fn ends_with_blank(result: &RowResult) -> bool {
    blanks(result).last() == Some(&true)
}

pub fn only_blanks(result: &RowResult) -> bool {
    ends_with_blank(result) && !blanks(result).contains(&false)
}

/// The label, the value and the detail for several culprits, some of them blank lines.
fn with_blanks(result: &RowResult, file: Text) -> (&'static str, Text, Text) {
    let (blanks, rows): (Vec<_>, Vec<_>) =
        result.culprits.iter().partition(|culprit| is_blank_line(&culprit.text));
    let lines = Text::list(blanks.iter().map(|blank| blank.line.to_string().into()), FEW);
    let lines = text!("{} {}", if blanks.len() == 1 { "line" } else { "lines" }, lines);
    if rows.is_empty() {
        let detail = text!("Blank lines, and no row, break the load of {}.", file);
        return ("Blank lines to blame", lines, detail);
    }
    let detail = text!(
        "The load of {} breaks at {} of its {}, and at {} ({}).",
        file,
        rows.len(),
        count(result.rows, "row"),
        if blanks.len() == 1 { "a blank line" } else { "blank lines" },
        lines
    );
    let rows: Vec<_> = rows.iter().map(|culprit| culprit.row).collect();
    (if rows.len() > 1 { "Bad rows" } else { "Bad row" }, numbers(&rows, FEW), detail)
}

fn numbers(rows: &[usize], most: usize) -> Text {
    Text::list(rows.iter().map(|&row| row.into()), most)
}

pub fn answer(result: &RowResult) -> Answer {
    let rows = blamed(result);
    let file = result.file.as_deref().map_or(text!("the file"), code);
    let size = count(result.rows, "row");
    let status = row_status(result);
    let mut label = if rows.len() > 1 { "Bad rows" } else { "Bad row" };
    let has_blanks = blanks(result).contains(&true);
    let (value, mut detail) = match status {
        RowStatus::Found if has_blanks && result.culprits.len() > 1 => {
            let (value, detail);
            (label, value, detail) = with_blanks(result, file);
            (value, detail)
        }
        RowStatus::Found if rows.len() > 1 => (
            numbers(&rows, FEW),
            text!("{} of the {} of {} break the load.", rows.len(), size, file),
        ),
        RowStatus::Found => {
            let line = result.line.map(|line| format!(", on line {line}"));
            let place = match has_blanks {
                _ if result.bad_row > Some(result.rows) => "the blank line after the last row",
                true => "the blank line before this row",
                false => "this row",
            };
            let detail = text!("The load of {} ({}) first fails at {}{}.", file, size, place, line);
            (numbers(&rows, 1), detail)
        }
        RowStatus::NoBadRow if has_pattern(result) => {
            (text!("none"), text!("The load of {} ({}) gives no matching failure.", file, size))
        }
        RowStatus::NoBadRow => (text!("none"), text!("All of {} loads: {}.", file, size)),
        RowStatus::NotARow => (
            text!("none"),
            text!("The load of {} fails because of something that every fragment shares.", file),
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
            let some = has_blanks.then_some(" (a blank line counts as the row after it)");
            detail.add(text!("Found before that: {}{}.", numbers(&rows, FEW), some));
        }
        Some(true) if has_pattern(result) => {
            detail.add(text!("The rest no longer matches {}.", code("--match")));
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
    Answer { label: label.to_owned(), value, detail, is_found: status == RowStatus::Found }
}

pub fn evidence(result: &RowResult) -> Vec<Block> {
    let rows = blamed(result);
    let mut blocks = Vec::new();
    if rows.len() > FEW && result.culprits.len().min(MOST_CULPRITS) < rows.len() {
        let some = blanks(result).contains(&true).then_some(", or blank lines before them,");
        blocks.push(Block::Paragraph(text!(
            "The bad rows{} are {}.",
            some,
            numbers(&rows, usize::MAX)
        )));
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
    let row = if is_blank_line(&culprit.text) { text!("none") } else { culprit.row.into() };
    vec![row, culprit.line.to_string().into(), quoted(&culprit.text), quoted(error)]
}
