//! What the search of a file found.

mod differences;
mod fields;
mod fragment;
mod reasons;

use firstbad_results::{Case, Culprit, RowResult, Status, is_blank_line};
use firstbad_search::failure::{Failure, without_scratch};
use firstbad_verdict::text::{count, excerpt, inline};

pub use self::differences::aspect;
use self::fields::fields;
pub use self::fragment::fragment;
pub use self::reasons::{Around, Cause, reason};
use crate::{Answer, FEW, MOST_NAMES, Text, clipped, code, text};

const ROWS_SHOWN: usize = 10;
const KINDS_SHOWN: usize = 3;
/// Of a record, and of the list of culprits.
pub const LINES_SHOWN: usize = 5;
const TEXT_SHOWN: usize = 160;

pub fn numbers(rows: &[usize], most: usize) -> Text {
    Text::list(rows.iter().map(|&row| row.into()), most)
}

fn listed(noun: &str, all: &[usize], most: usize) -> Text {
    text!("{noun}{} {}", (all.len() != 1).then_some("s"), numbers(all, most))
}

fn place(result: &RowResult, line: u64, part: Option<&str>) -> Text {
    match part {
        Some(file) if result.rows_are_files => code(file),
        _ => text!("line {line}{}", part.map(|part| text!(" of {}", code(part)))),
    }
}

/// A sentence on the culprits of each, and one on its rows that only lack those of another.
fn other_tables(result: &RowResult) -> impl Iterator<Item = Text> {
    result.other_tables.iter().flat_map(|it| {
        let bad = Vec::from_iter(it.culprits.iter().map(|it| it.row));
        let each = [
            ("Also at fault", bad),
            ("Left out for referring to a culprit", it.dependants.clone()),
        ];
        let each = each.into_iter().filter(|(_, rows)| !rows.is_empty());
        each.map(|(what, rows)| {
            text!("{what}: {} of {}.", listed("row", &rows, ROWS_SHOWN), code(&it.table))
        })
    })
}

pub(crate) fn answer(case: &Case, result: &RowResult) -> Answer {
    if !result.differences.is_empty() {
        let (line, names) = (Text::sentences(differences::sentences(result)), case.suspects.iter());
        let value = Text::list(names.map(|it| code(it)), FEW);
        return Answer {
            label: "At fault".into(),
            value,
            detail: line.clone(),
            line,
            ..Answer::default()
        };
    }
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
    let has_more =
        result.from_here_on || result.together_with.is_some() || result.complete.is_some();
    let is_plain = result.blanks() == [false] && !result.rows_are_files && !has_more;
    let (line, mut detail) = match (found, case.status, count(case.probe_count, "probe")) {
        // The heading has its number.
        (Some(it), Status::Found, probes) if is_plain => {
            let line = result.line.map(|line| place(result, line, result.part.as_deref()));
            (text!("{it} ({probes})."), line.map(|line| text!("It is on {line}.")).into())
        }
        (Some(it), Status::Found, probes) => (text!("{it} ({probes})."), text!("{it}.")),
        (Some(it), ..) => (text!("Found before that: {it}."), text!("Found before that: {it}.")),
        (None, ..) => Default::default(),
    };
    let file =
        result.table.as_ref().or(result.file.as_ref()).map_or(text!("The file"), |it| code(it));
    let bad = (rows.len() > 1).then(|| format!(", of which {} are blamed", rows.len()));
    detail.add(text!("{file} has {}{}.", count(result.rows, "row"), bad));
    let is_open = case.status == Status::Found && result.complete == Some(false);
    detail.add(is_open.then_some("There may be more."));
    detail.add(fields(result));
    other_tables(result).for_each(|it| detail.add(it));
    Answer { label: label.to_owned(), value, detail, line, ..Answer::default() }
}

/// The culprits are these `rows`, and the `blanks` on these lines.
fn found(case: &Case, result: &RowResult, first: usize, rows: &[usize], blanks: &[usize]) -> Text {
    let line = result.line.map(|line| place(result, line, result.part.as_deref()));
    let at = Text::from(line.as_ref().map(|line| text!(" ({line})")));
    // The file that holds it says enough of its table.
    let table = result
        .table
        .as_deref()
        .filter(|it| result.part.is_none() || it.contains(": ") || rows.len() > 1);
    let table = table.filter(|_| !result.rows_are_files).map(|it| text!(" in {}", code(it)));
    let noun = if result.rows_are_files { "File" } else { "Row" };
    let all = text!("{} of {}{}", listed(noun, rows, ROWS_SHOWN), result.rows, table);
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
    let text = result
        .text
        .as_deref()
        .filter(|text| is_alone && !text.is_empty() && !result.rows_are_files);
    let mut lines = text.map_or(Vec::new(), record);
    let kinds = result.kinds.as_deref().filter(|_| !is_alone).unwrap_or_default();
    for kind in kinds.iter().take(KINDS_SHOWN) {
        let error = Failure::of_output(&without_scratch(&kind.error))
            .quote((LINES_SHOWN / kinds.len() / 2).max(1));
        let error = excerpt(&Vec::from_iter(error.lines().map(shortened)).join("\n"), ROWS_SHOWN);
        lines.push(format!("{} like this:\n{error}", count(kind.rows.len(), "row")));
        lines.extend(kind.moved_line.map(|lines| format!("  {}", moved_line(lines))));
        let own = result.culprits.iter().filter(|it| kind.rows.binary_search(&it.row).is_ok());
        for culprit in own.take((LINES_SHOWN / kinds.len()).max(1)) {
            let (row, line) =
                (culprit.row, place(result, culprit.line, culprit.part.as_deref()).plain());
            lines.push(match culprit.text.as_str() {
                "" => format!("  {line} is blank"),
                _ if result.rows_are_files => format!("  file {row}: {line}"),
                text => format!("  row {row}, {line}: {}", shortened(text)),
            });
        }
    }
    let more = kinds.len().saturating_sub(KINDS_SHOWN);
    let more = (more > 0).then(|| count(more, "kind"));
    lines.extend(more.map(|kinds| format!("And {kinds} more; --out has them all.")));
    lines.extend(fields(result).map(|it| it.plain()));
    if !result.dependants.is_empty() {
        let rows = listed("row", &result.dependants, ROWS_SHOWN).plain();
        lines.push(format!("Sound, but left out for want of a culprit: {rows}."));
    }
    lines.extend(other_tables(result).map(|it| it.plain()));
    lines
}

/// A record on its lines. All but the first lose the indentation that they share.
fn record(text: &str) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let is_nested = text.starts_with(['{', '[', '<', '"']);
    let shared =
        text.lines().skip(1).filter(|it| is_nested && !it.trim().is_empty()).map(indent).min();
    let mut lines = Vec::from_iter(text.lines().enumerate().map(|(place, line)| {
        let line = line.get(shared.filter(|_| place > 0).unwrap_or(0)..).unwrap_or_default();
        format!("    | {}", inline(&clipped(line, TEXT_SHOWN)))
    }));
    if lines.len() > LINES_SHOWN {
        lines.splice(LINES_SHOWN - 1.., ["    | …".to_owned()]);
    }
    lines
}

pub fn moved_line([named, real]: [u64; 2]) -> String {
    format!("Line {named} of that fragment is line {real} of the file.")
}
