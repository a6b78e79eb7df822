//! The answer about a file.

use firstbad_results::{RowResult, RowStatus};
use firstbad_verdict::text::count;

use super::{blamed, blanks, fields, has_pattern, is_blank_line, status_of};
use crate::{Answer, MOST_NAMES, Text, code, proof, quoted_reason, text};

/// How many rows the answer itself names.
pub const FEW: usize = 5;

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
    let (many, size) = (rows.len(), count(result.rows, "row"));
    let blank = if blanks.len() == 1 { "a blank line" } else { "blank lines" };
    let detail =
        text!("The load of {file} breaks at {many} of its {size}, and at {blank} ({lines}).");
    let rows: Vec<_> = rows.iter().map(|culprit| culprit.row).collect();
    (if rows.len() > 1 { "Bad rows" } else { "Bad row" }, numbers(&rows, FEW), detail)
}

pub fn numbers(rows: &[usize], most: usize) -> Text {
    Text::list(rows.iter().map(|&row| row.into()), most)
}

pub fn answer(result: &RowResult) -> Answer {
    let rows = blamed(result);
    let file = result.file.as_deref().map_or(text!("the file"), code);
    let size = count(result.rows, "row");
    let status = status_of(result);
    let mut label = if rows.len() > 1 { "Bad rows" } else { "Bad row" };
    let has_blanks = blanks(result).contains(&true);
    let mut risk = ("Rows not cleared", text!("Any row that was not seen to load may be bad."));
    let (value, mut detail) = match status {
        RowStatus::Found if has_blanks && result.culprits.len() > 1 => {
            let (value, detail);
            (label, value, detail) = with_blanks(result, file);
            (value, detail)
        }
        RowStatus::Found if rows.len() > 1 => {
            (numbers(&rows, FEW), text!("{} of the {size} of {file} break the load.", rows.len()))
        }
        RowStatus::Found => {
            let line = result.line.map(|line| format!(", on line {line}"));
            let part = result.part.as_deref().map(|part| text!(" of {}", code(part)));
            let place = match has_blanks {
                _ if result.bad_row > Some(result.rows) => "the blank line after the last row",
                true => "the blank line before this row",
                false => "this row",
            };
            (
                numbers(&rows, 1),
                text!(
                    "The load of {file} ({size}) first fails at {place}{}{}.",
                    line,
                    Text::from(part)
                ),
            )
        }
        RowStatus::NoBadRow if has_pattern(result) => {
            let advice = text!("Only `--match` was looked for; the load may fail in another way.");
            risk = ("No bad row", advice);
            (text!("none"), text!("The load of {file} ({size}) gives no matching failure."))
        }
        RowStatus::NoBadRow => {
            let advice =
                text!("This loader accepts the file. A load that fails must differ from it.");
            risk = ("No bad row", advice);
            (text!("none"), text!("All of {file} loads: {size}."))
        }
        RowStatus::NotARow => {
            let shared = "something that every fragment shares";
            (text!("none"), text!("The load of {file} fails because of {shared}."))
        }
        RowStatus::Unstable => {
            risk = (
                "An unstable loader",
                text!("It may remember earlier runs; `--setup` can reset it."),
            );
            (text!("not named"), text!("The loader gave different answers for the same rows."))
        }
        RowStatus::Undecided => (text!("cannot tell"), text!("The search of {file} is open.")),
        RowStatus::Aborted => (text!("not reached"), text!("The search of {file} was stopped.")),
    };
    match result.complete {
        _ if rows.is_empty() => {}
        _ if status != RowStatus::Found => {
            let some = has_blanks.then_some(" (a blank line counts as the row after it)");
            detail.add(text!("Found before that: {}{}.", numbers(&rows, FEW), some));
        }
        Some(true) if has_pattern(result) => {
            detail.add(text!("The rest no longer matches `--match`."))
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
    detail.add(fields(result).into());
    detail.add(proof::of_rows(result).map(Text::from).into());
    detail.add(quoted_reason(result.reason.as_deref()));
    let (label, is_found) = (label.to_owned(), status == RowStatus::Found);
    Answer { label, value, detail, is_found, risk: (!is_found).then_some(risk) }
}
