//! Which failures are of one kind: those that say the same, apart from the values of their rows.

use std::collections::HashMap;

use firstbad_cli::Result;
use firstbad_results::{FailureKind, RunVerdict};
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Findings, Fragment};

use crate::cells;
use crate::clues::{error_lines, moved_line, quoted};
use crate::runs::Runs;

/// After an error's first line, only those with one of these say what kind it is.
const DETAILS: [&str; 6] = ["error", "context", "expected", "column", "invalid", "type="];
/// A shorter value may be a word of the error by chance.
const SHORTEST_BARE_VALUE: usize = 3;

fn telling_lines(output: &str) -> Vec<&str> {
    let tells = |line: &str| DETAILS.iter().any(|it| line.to_lowercase().contains(it));
    let lines = error_lines(output).into_iter().enumerate();
    lines.filter(|(place, line)| *place == 0 || tells(line)).map(|(_, line)| line.trim()).collect()
}

/// The words of the failure of `failed`, in lower case, without what it repeats of `rows`.
pub fn of(runs: &Runs, failed: &Fragment, rows: &[usize]) -> Result<String> {
    let Some(run) = runs.run_of(failed, RunVerdict::Bad) else { return Ok(String::new()) };
    let mut values = Vec::new();
    for &row in rows.iter().filter(|row| **row <= runs.loader.table.rows()) {
        values.extend(cells::values(runs.loader, row)?);
        values.push(runs.loader.table.text(piece_of(row))?);
    }
    let lines = telling_lines(&run.judged.output);
    let words = Vec::from_iter(lines.iter().flat_map(|line| lasting_words(line, &values)));
    // What a loader prints beside a wrong count may come in any order.
    Ok(if words.is_empty() || run.judged.value.is_some() {
        run.judged.reason.clone()
    } else {
        words.join(" ")
    })
}

/// `values` ends with the whole of a row.
fn lasting_words(line: &str, values: &[String]) -> Vec<String> {
    let (whole, cells) = values.split_last().map_or(("", values), |(row, cells)| (&**row, cells));
    // Pydantic ends its line with what it was given.
    let line = line.split("input_value=").next().unwrap_or_default();
    let mut line = if cells.len() > 1 { line.replace(whole, " ") } else { line.to_owned() };
    let is_the_rows = |text: &str| {
        let (start, lower) = (text.strip_suffix("..."), text.trim().to_lowercase());
        text.contains('\\')
            || start.is_some_and(|start| whole.contains(start))
            || cells.iter().any(|cell| cell.to_lowercase().contains(&lower))
    };
    let echoes =
        Vec::from_iter(quoted(&line).filter(|it| is_the_rows(it.as_str())).map(|it| it.range()));
    echoes.into_iter().rev().for_each(|echo| line.replace_range(echo, " "));

    let mut said = format!(" {} ", words(&line).join(" "));
    for cell in cells.iter().map(|cell| words(cell).join(" ")).filter(|it| !it.is_empty()) {
        let bare = format!(" {cell} ");
        if cell.len() >= SHORTEST_BARE_VALUE || said.ends_with(&bare) {
            said = said.replace(&bare, " ");
        }
    }
    said.split_whitespace().map(str::to_owned).collect()
}

/// Without paths, and without all that has a digit.
fn words(text: &str) -> Vec<String> {
    let tokens = text.split(|c: char| c.is_whitespace() || "()[]{}<>=,;:'\"`".contains(c));
    let tokens = tokens.filter(|it| !it.starts_with('/') && !it.contains(char::is_numeric));
    let words = tokens.flat_map(|token| token.split(|c: char| !c.is_alphabetic()));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

pub fn group(runs: &Runs, findings: &Findings) -> Result<Vec<FailureKind>> {
    let (mut kinds, mut places) = (Vec::<FailureKind>::new(), HashMap::new());
    for blame in &findings.culprits {
        let place = *places.entry(of(runs, &blame.failing, &[blame.row])?).or_insert(kinds.len());
        if place == kinds.len() {
            let mut kind = FailureKind::default();
            kind.error = telling_lines(runs.error_of(&blame.failing)).join("\n");
            if let Some(run) = runs.run_of(&blame.failing, RunVerdict::Bad) {
                kind.error.extend(kind.error.is_empty().then_some(&*run.judged.reason));
                kind.moved_line = moved_line(runs.loader, run);
            }
            kinds.push(kind);
        }
        if kinds[place].rows.last() != Some(&blame.row) {
            kinds[place].rows.push(blame.row);
        }
    }
    Ok(kinds)
}
