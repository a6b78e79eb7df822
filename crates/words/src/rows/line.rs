//! The same answer for a terminal, and what follows it there.

use firstbad_results::{Check, RowResult, RowStatus};
use firstbad_verdict::text::{count, excerpt, inline, some_of};

use super::{blanks, fields, has_pattern, status_of};
use crate::{NextStep, clipped};

const ROWS_SHOWN: usize = 10;
const TEXT_SHOWN: usize = 200;

pub fn line(result: &RowResult) -> String {
    let reason = result.reason.as_deref().unwrap_or_default();
    match (status_of(result), result.bad_row.map(|row| what_was_found(row, result))) {
        (RowStatus::Found | RowStatus::Aborted, Some(found)) => {
            format!("{found} ({}).", count(result.probe_count, "probe"))
        }
        (_, Some(found)) => format!("{found}. After that, {reason}."),
        (RowStatus::Undecided | RowStatus::Aborted, None) => format!("Cannot tell: {reason}."),
        (_, None) => format!("No row is to blame: {reason}."),
    }
}

fn what_was_found(row: usize, result: &RowResult) -> String {
    let (line, is_blank) = (result.line.unwrap_or_default(), blanks(result).first() == Some(&true));
    let line = place(line, result.part.as_deref());
    let mut words = match result.culprits[..] {
        [_, _, ..] => format!("{} break the load", every_culprit(result)),
        _ if row > result.rows => {
            format!("The blank line at the end ({line}) breaks the load")
        }
        _ if is_blank => {
            format!("The blank line before row {row} ({line}) breaks the load")
        }
        _ => format!("Row {row} of {} ({line}) breaks the load", result.rows),
    };
    let subject = match result.culprits.len() {
        0 | 1 => "it".to_owned(),
        _ if is_blank => line,
        _ => format!("row {row}"),
    };
    match result.together_with.as_deref() {
        Some([]) => words += &format!("; {subject} fails alone"),
        Some(rows) => words += &format!("; {subject} fails together with {}", listed("row", rows)),
        None => {}
    }
    words
        + match result.complete {
            Some(true) if has_pattern(result) => "; the rest no longer matches --match",
            Some(true) => "; the rest loads",
            _ => "",
        }
}

fn place(line: u64, part: Option<&str>) -> String {
    format!("line {line}{}", part.map(|part| format!(" of {}", inline(part))).unwrap_or_default())
}

fn every_culprit(result: &RowResult) -> String {
    let (blanks, rows): (Vec<_>, Vec<_>) =
        result.culprits.iter().partition(|it| it.text.is_empty());
    let lines: Vec<_> = blanks.iter().map(|blank| blank.line).collect();
    let numbers: Vec<_> = rows.iter().map(|culprit| culprit.row).collect();
    let rows = format!("{} of {}", listed("Row", &numbers), result.rows);
    match (numbers.len(), lines.len()) {
        (_, 0) => rows,
        (0, _) => format!("Blank lines ({})", listed("line", &lines)),
        (_, 1) => format!("{rows} and a blank line ({})", listed("line", &lines)),
        _ => format!("{rows} and blank lines ({})", listed("line", &lines)),
    }
}

fn listed(noun: &str, rows: &[impl ToString]) -> String {
    let names: Vec<_> = rows.iter().map(ToString::to_string).collect();
    format!("{noun}{} {}", if rows.len() == 1 { "" } else { "s" }, some_of(&names, ROWS_SHOWN))
}

/// The culprit's text and cells or, where there are several, some rows of each kind of failure.
pub fn particulars(result: &RowResult) -> Vec<String> {
    let shortened = |text: &str| inline(&clipped(text, TEXT_SHOWN));
    let mut lines = Vec::new();
    if result.culprits.len() < 2 {
        let text = result.text.as_deref().filter(|text| !text.is_empty());
        lines.extend(text.map(|text| format!("    | {}", shortened(text))));
    }
    let kinds = result.kinds.as_deref().filter(|_| result.culprits.len() > 1).unwrap_or_default();
    for kind in kinds.iter().take(ROWS_SHOWN) {
        let error = Vec::from_iter(kind.error.lines().map(shortened)).join("\n");
        lines.push(format!(
            "{} like this:\n{}",
            count(kind.rows.len(), "row"),
            excerpt(&error, ROWS_SHOWN)
        ));
        lines.extend(kind.moved_line.map(|lines| format!("  {}", moved_line(lines))));
        let own = result.culprits.iter().filter(|it| kind.rows.binary_search(&it.row).is_ok());
        for culprit in own.take((ROWS_SHOWN / kinds.len()).max(1)) {
            let (row, line) = (culprit.row, place(culprit.line, culprit.part.as_deref()));
            lines.push(match culprit.text.as_str() {
                "" => format!("  {line} is blank"),
                text => format!("  row {row}, {line}: {}", shortened(text)),
            });
        }
    }
    if kinds.len() > ROWS_SHOWN {
        lines.push(format!(
            "And {} more; --out has them all.",
            count(kinds.len() - ROWS_SHOWN, "kind")
        ));
    }
    lines.extend(fields(result).map(|it| it.plain()));
    if blanks(result).iter().filter(|is_blank| !**is_blank).count() > 1 {
        lines.push(
            "A later row may fail only because it needs an earlier one that is left out.".into(),
        );
    }
    lines
}

pub fn moved_line([named, real]: [u64; 2]) -> String {
    format!("Line {named} of that fragment is line {real} of the file.")
}

/// `may_write` says that the usual names for the two parts of the file are free.
pub fn next_step(result: &RowResult, timed_out: bool, may_write: bool) -> Option<NextStep> {
    match status_of(result) {
        RowStatus::Found if result.bad_rows.is_some() => None,
        // That would take out rows that may be sound.
        RowStatus::Found if result.checks.is_some_and(|it| it.same_failure == Check::Failed) => {
            None
        }
        RowStatus::Found if may_write => Some(NextStep::SplitRows),
        RowStatus::Found => Some(NextStep::AllRows),
        RowStatus::Undecided if timed_out => Some(NextStep::FindHang),
        _ => None,
    }
}
