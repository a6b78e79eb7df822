//! What the search of a file found.

mod fields;
mod fragment;
mod reasons;

use firstbad_results::{Case, Culprit, RowResult, Status, is_blank_line};
use firstbad_search::failure::Failure;
use firstbad_verdict::text::{count, excerpt, inline};

use self::fields::fields;
pub use self::fragment::fragment;
pub use self::reasons::{Around, Cause, reason};
use crate::{Answer, FEW, MOST_NAMES, Text, clipped, code, text};

const ROWS_SHOWN: usize = 10;
const TEXT_SHOWN: usize = 200;

pub fn numbers(rows: &[usize], most: usize) -> Text {
    Text::list(rows.iter().map(|&row| row.into()), most)
}

fn listed(noun: &str, all: &[usize], most: usize) -> Text {
    text!("{noun}{} {}", (all.len() != 1).then_some("s"), numbers(all, most))
}

fn place(line: u64, part: Option<&str>) -> Text {
    text!("line {line}{}", part.map(|part| text!(" of {}", code(part))))
}

pub(crate) fn answer(case: &Case, result: &RowResult) -> Answer {
    let is_blank = |culprit: &&Culprit| is_blank_line(&culprit.text);
    let blanks = Vec::from_iter(result.culprits.iter().filter(is_blank).map(|it| it.line as usize));
    let rows = match result.culprits.len() > 1 && !blanks.is_empty() {
        true => result.culprits.iter().filter(|it| !is_blank(it)).map(|it| it.row).collect(),
        false => result.blamed(),
    };
    let (label, value) = match rows.len() {
        0 if case.status == Status::Found => ("Blank lines to blame", listed("line", &blanks, FEW)),
        0 | 1 => ("Bad row", numbers(&rows, FEW)),
        _ => ("Bad rows", numbers(&rows, FEW)),
    };
    let found = result.bad_row.map(|first| found(case, result, first, &rows, &blanks));
    let (line, mut detail) = match (found, case.status, count(case.probe_count, "probe")) {
        (Some(it), Status::Found, probes) => (text!("{it} ({probes})."), text!("{it}.")),
        (Some(it), ..) => (text!("Found before that: {it}."), text!("Found before that: {it}.")),
        (None, ..) => Default::default(),
    };
    let file = result.file.as_deref().map_or(text!("The file"), code);
    let bad = (rows.len() > 1).then(|| format!(", of which {} are blamed", rows.len()));
    detail.add(text!("{file} has {}{}.", count(result.rows, "row"), bad));
    let is_open = case.status == Status::Found && result.complete == Some(false);
    detail.add(is_open.then_some("There may be more."));
    detail.add(fields(result));
    Answer { label: label.to_owned(), value, detail, line, ..Answer::default() }
}

/// The culprits are these `rows`, and the `blanks` on these lines.
fn found(case: &Case, result: &RowResult, first: usize, rows: &[usize], blanks: &[usize]) -> Text {
    let line = result.line.map(|line| place(line, result.part.as_deref()));
    let at = Text::from(line.as_ref().map(|line| text!(" ({line})")));
    let all = text!("{} of {}", listed("Row", rows, ROWS_SHOWN), result.rows);
    let (lines, is_blank) =
        (listed("line", blanks, ROWS_SHOWN), result.blanks().starts_with(&[true]));
    let is_alone = result.culprits.len().max(rows.len()) < 2;
    let blamed = match (rows.len(), blanks.len()) {
        _ if is_alone && first > result.rows => text!("The blank line at the end{at} breaks"),
        _ if is_alone && is_blank => text!("The blank line before row {first}{at} breaks"),
        _ if is_alone => text!("{all}{at} breaks"),
        (_, 0) => text!("{all} break"),
        (0, _) => text!("Blank lines ({lines}) break"),
        (_, 1) => text!("{all} and a blank line ({lines}) break"),
        _ => text!("{all} and blank lines ({lines}) break"),
    };
    let column = result.fields.as_deref().unwrap_or_default().iter().map(|it| match &*it.name {
        "" => text!("column {}", it.column),
        name => text!("column {}", code(name)),
    });
    let column = Text::list(column, FEW);
    let onwards = match column.is_empty() {
        true => text!(", as the rows do from here on"),
        false => text!(": {column} changes from here on"),
    };
    let subject = match line.filter(|_| is_blank) {
        _ if is_alone => text!("it"),
        line => line.unwrap_or(text!("row {first}")),
    };
    let company = result.together_with.as_deref().map(|rows| match rows {
        [] => text!("; {subject} fails alone"),
        rows => text!("; {subject} fails together with {}", listed("row", rows, MOST_NAMES)),
    });
    let rest = (result.complete == Some(true)).then(|| match case.has_pattern() {
        true => text!("; the rest no longer matches `--match`"),
        false => text!("; the rest loads"),
    });
    text!("{blamed} the load{}{}{}", onwards.when(result.from_here_on), company, rest)
}

/// The culprit's text and cells or, where there are several, some rows of each kind of failure.
pub fn particulars(result: &RowResult) -> Vec<String> {
    let shortened = |text: &str| inline(&clipped(text, TEXT_SHOWN));
    let is_alone = result.culprits.len() < 2;
    let text = result.text.as_deref().filter(|text| is_alone && !text.is_empty());
    let mut lines = Vec::from_iter(text.map(|text| format!("    | {}", shortened(text))));
    let kinds = result.kinds.as_deref().filter(|_| !is_alone).unwrap_or_default();
    for kind in kinds.iter().take(ROWS_SHOWN) {
        let error = Failure::of_output(&kind.error).quote(ROWS_SHOWN);
        let error = excerpt(&Vec::from_iter(error.lines().map(shortened)).join("\n"), ROWS_SHOWN);
        lines.push(format!("{} like this:\n{error}", count(kind.rows.len(), "row")));
        lines.extend(kind.moved_line.map(|lines| format!("  {}", moved_line(lines))));
        let own = result.culprits.iter().filter(|it| kind.rows.binary_search(&it.row).is_ok());
        for culprit in own.take((ROWS_SHOWN / kinds.len()).max(1)) {
            let (row, line) = (culprit.row, place(culprit.line, culprit.part.as_deref()).plain());
            lines.push(match culprit.text.as_str() {
                "" => format!("  {line} is blank"),
                text => format!("  row {row}, {line}: {}", shortened(text)),
            });
        }
    }
    let more = kinds.len().saturating_sub(ROWS_SHOWN);
    let more = (more > 0).then(|| count(more, "kind"));
    lines.extend(more.map(|kinds| format!("And {kinds} more; --out has them all.")));
    lines.extend(fields(result).map(|it| it.plain()));
    if !result.dependants.is_empty() {
        let rows = listed("row", &result.dependants, ROWS_SHOWN).plain();
        lines.push(format!("Sound, but left out for want of a culprit: {rows}."));
    }
    lines
}

pub fn moved_line([named, real]: [u64; 2]) -> String {
    format!("Line {named} of that fragment is line {real} of the file.")
}
