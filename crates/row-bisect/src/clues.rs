//! The lines, rows and values that a loader's error names, and which rows of the file they may be.

use std::sync::LazyLock;

use firstbad_engine::Record;
use firstbad_search::failure::{Failure, quoted};
use firstbad_search::rows::Fragment;
use firstbad_search::rows::pieces::{piece_of, pieces_of, rows_before};
use firstbad_table::{Sort, View};
use firstbad_verdict::Result;
use firstbad_words::rows::LINES_SHOWN;
use regex::Regex;

use crate::scope::{Scope, Trial};

const MOST_NUMBERS: usize = 3;
const MOST_VALUES: usize = 4;
/// A value in more rows than this is too common to go before a number.
const FEW_ROWS: usize = 2;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x)(?:
          (?<script>\.(?:py|sh|pl|rb|js|php|R|awk)["']?[:,]?\ (?:on\ )?line\ )
        | (?<file>[^\ :]+):
        | (?-u:\b)(?i-u:(?<word>line|row|record|element|index|item|entry|tuple|cell\ [a-z]{1,3})
            [\ _]?(?:number|num|no)?)[\ .:=\#"'(]*
        | \[
        )(?<number>[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)|[0-9]+)"#,
    )
    .expect("the pattern is ours")
});

#[derive(Clone, Copy, PartialEq)]
enum Counts {
    /// As in `dump.sql:12`.
    LineOfFile,
    Line,
    Row,
}

fn numbers(lines: &[&str], view: &View) -> Vec<(Counts, usize)> {
    let (name, mut numbers) = (view.file_name(), Vec::new());
    for groups in lines.iter().flat_map(|line| NUMBER.captures_iter(line)) {
        let text = |group| groups.name(group).map(|it| it.as_str());
        let is_ours = |file: &str| file.ends_with(&name) || file.contains("stdin");
        let counts = match (text("script"), text("file"), text("word").map(str::to_lowercase)) {
            (Some(_), ..) => continue,
            (_, Some(file), _) if is_ours(file) => Counts::LineOfFile,
            (_, Some(file), _) if file.eq_ignore_ascii_case("line") => Counts::Line,
            (_, Some(file), _) if file.eq_ignore_ascii_case("row") => Counts::Row,
            (_, Some(_), _) => continue,
            (.., Some(word)) if word == "line" || word.starts_with("cell") => Counts::Line,
            _ => Counts::Row,
        };
        // No file has so many rows that this would overflow.
        let number = groups["number"].replace(',', "").parse::<usize>().ok();
        numbers.extend(number.filter(|it| *it < usize::MAX / 4).map(|number| (counts, number)));
    }
    numbers.dedup();
    numbers.truncate(MOST_NUMBERS);
    numbers
}

/// Loaders count from 0 or from 1, with or without the header, and by lines or by records.
fn by_numbers(lines: &[&str], view: &View, is_dump: bool) -> Result<Vec<usize>> {
    let (mut numbers, mut rows) = (numbers(lines, view), Vec::new());
    // In a dump, the first line is that of the statement, and other numbers count within it.
    let statement = match numbers.first().filter(|_| is_dump) {
        Some(&(Counts::LineOfFile, last)) => view.row_on(last as u64)?.map(|(row, _)| row),
        Some(&(Counts::Line, first @ 1..)) => {
            Some(view.row_on(first as u64 - 1)?.map_or(1, |(row, _)| row + 1))
        }
        _ => None,
    };
    for (counts, number) in numbers.drain(usize::from(statement.is_some())..) {
        if counts != Counts::Row && statement.is_none() {
            rows.extend(view.row_on(number as u64)?.filter(|it| it.1).map(|(row, _)| row));
        }
        for number in number.saturating_sub(1)..=number + 1 {
            rows.extend(view.nth(number, statement)?);
        }
    }
    let first = statement.map_or(Ok(None), |row| view.nth(1, Some(row)))?;
    Ok(rows.into_iter().chain(statement).chain(first).collect())
}

/// The rows of `failed` that `failure` points to, the likeliest first.
pub fn leads(scope: &Scope, failed: &Fragment, failure: &Failure) -> Result<Vec<usize>> {
    let (pieces, lines) = (scope.sets.contents(failed).pieces, failure.error_proper());
    let run = &(pieces.first().map_or(0, |it| it.start)..pieces.last().map_or(0, |it| it.end));
    let view = scope.table.view(&pieces, &lines.join("\n"));
    let mut numbered = match scope.table.about.sort {
        // Numbers in the error count within a file.
        Sort::Files => Vec::from_iter(view.named_file()),
        _ => by_numbers(&lines, &view, scope.table.about.is_dump)?,
    };
    let is_held = |row: &usize| pieces.iter().any(|run| run.contains(&piece_of(*row)));
    numbered.retain(is_held);

    let holds =
        |value: &str, row| view.rows_with(value, &pieces_of(row), 1).map(|it| !it.is_empty());
    let (first, last) = (rows_before(run.start) + 1, rows_before(run.end));
    let mut values = Vec::new();
    for value in lines.iter().flat_map(|line| quoted(line)).map(|it| it.as_str()) {
        // A key or a tag is in every row.
        let is_new = !value.trim().is_empty() && !values.contains(&value) && first < last;
        if is_new && values.len() < MOST_VALUES && !(holds(value, first)? && holds(value, last)?) {
            values.push(value);
        }
    }
    // The rows that the error points to in both ways, then by a rare value, a number, or any value.
    let mut ranked = [Vec::new(), Vec::new(), numbered.clone(), Vec::new()];
    for value in &values {
        for &row in &numbered {
            ranked[0].extend(holds(value, row)?.then_some(row));
        }
    }
    values.retain(|_| ranked[0].is_empty());
    for value in values {
        // The rows before its run have loaded.
        let later = failed.run.start.clamp(run.start, run.end)..run.end;
        let mut rows = view.rows_with(value, &later, FEW_ROWS + 1)?;
        rows.retain(is_held);
        match rows {
            rows if rows.len() <= FEW_ROWS => ranked[1].extend(rows),
            rows => ranked[3].push(rows[0]),
        }
    }
    Ok(ranked.concat())
}

/// The first line of the fragment that the loader names in this run, and what `find` makes of it.
fn at_named_line<T>(run: &Record<Trial>, find: impl Fn(&View, u64) -> Option<T>) -> Option<T> {
    let scope = &run.probe.scope;
    let (pieces, lines) =
        (scope.sets.contents(&run.probe.fragment).pieces, run.failure.error_proper());
    let view = scope.table.view(&pieces, &lines.join("\n"));
    find(&view, numbers(&lines, &view).into_iter().find(|it| it.0 != Counts::Row)?.1 as u64)
}

/// That line and the file's, if that is another.
pub fn moved_line(run: &Record<Trial>) -> Option<[u64; 2]> {
    at_named_line(run, |view, line| {
        view.line_in_file(line).ok()?.filter(|real| *real != line).map(|real| [line, real])
    })
}

/// The file's number for that line and its text, if it lies in `row`, below what is shown of that.
pub fn inner_line(run: &Record<Trial>, row: usize) -> Option<(u64, String)> {
    at_named_line(run, |view, line| {
        view.row_on(line).ok()?.filter(|it| it.0 == row)?;
        view.line_in_row(row, view.line_in_file(line).ok()??, LINES_SHOWN as u64 - 1).ok()?
    })
}
