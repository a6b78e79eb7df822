//! Which failures are of one kind: those that say the same, apart from the values of their rows.

use std::collections::HashMap;

use firstbad_results::FailureKind;
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Findings, Fragment};
use firstbad_verdict::{Result, RunVerdict};

use crate::cells;
use crate::clues::moved_line;
use crate::runs::Runs;

/// The words of the failure of `failed`, in lower case, without what it repeats of `rows`.
pub fn of(runs: &Runs, failed: &Fragment, rows: &[usize]) -> Result<String> {
    let Some(run) = runs.run_of(failed, RunVerdict::Bad) else { return Ok(String::new()) };
    let mut values = Vec::new();
    for &row in rows.iter().filter(|row| **row <= runs.scope.table.rows()) {
        values.extend(cells::values(&runs.scope.table, row)?);
        values.push(runs.scope.table.text(piece_of(row))?);
    }
    let words = run.failure.kind(&values);
    // What a loader prints beside a wrong count may come in any order.
    Ok(if words.is_empty() || run.judged.value.is_some() {
        run.judged.reason.clone()
    } else {
        words.join(" ")
    })
}

pub fn group(runs: &Runs, findings: &Findings) -> Result<Vec<FailureKind>> {
    let (mut kinds, mut places) = (Vec::<FailureKind>::new(), HashMap::new());
    for blame in &findings.culprits {
        let place = *places.entry(of(runs, &blame.failing, &[blame.row])?).or_insert(kinds.len());
        if place == kinds.len() {
            let run = runs.run_of(&blame.failing, RunVerdict::Bad);
            let said = run.map(|run| runs.ledger.shown(run)).unwrap_or_default();
            let mut error = said.telling_lines().join("\n");
            error.extend(run.filter(|_| error.is_empty()).map(|run| &*run.judged.reason));
            let moved_line = run.and_then(moved_line);
            kinds.push(FailureKind { error, moved_line, rows: Vec::new() });
        }
        if kinds[place].rows.last() != Some(&blame.row) {
            kinds[place].rows.push(blame.row);
        }
    }
    Ok(kinds)
}
