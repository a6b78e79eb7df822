//! A row's cells: for the search, and for the result.

use std::path::Path;

use firstbad_results::{Field, RowResult};
use firstbad_search::failure::{Failure, quoted};
use firstbad_search::rows::pieces::{end_of, piece_of};
use firstbad_search::rows::{Findings, Options};
use firstbad_table::{Cell, Comparison, Dataset, FIRST_INNER_CELL, Sort};
use firstbad_verdict::Result;
use firstbad_verdict::text::clipped;

use crate::messages::RowWarning;
use crate::runs::Runs;

const LONGEST_VALUE: usize = 1000;
const MOST_HOLDERS: usize = 500;

/// For a row that has no cells, the stretches of its text that may be values.
pub fn values(table: &Dataset, row: usize) -> Result<Vec<String>> {
    if let Some(cells) = table.cells(row)? {
        return Ok(cells.into_iter().flat_map(|cell| cell.value).collect());
    }
    let text = table.text(piece_of(row))?;
    if table.about.sort == Sort::Files {
        let names =
            [Path::new(&text).file_name(), Path::new(&text).file_stem()].into_iter().flatten();
        return Ok(names
            .map(|it| it.to_string_lossy().into_owned())
            .chain([text.clone()])
            .collect());
    }
    let stretches =
        text.split(|c| "<>,()'\"\t\n".contains(c)).flat_map(|it| it.split(": ")).map(str::trim);
    Ok(stretches.filter(|it| !it.is_empty()).map(str::to_owned).collect())
}

/// The row that lends sound cells to this one.
pub fn neighbour(table: &Dataset, row: usize) -> usize {
    if row > 1 { row - 1 } else { table.rows().min(2) }
}

/// Whether a later row may have the value of this cell in another column.
pub fn is_in_another_column(table: &Dataset, row: usize, column: usize) -> Result<bool> {
    let own = table.cells(row)?.into_iter().flatten().find(|cell| cell.column == column);
    let Some(Cell { name, value: Some(value), .. }) = own else {
        return Ok(column >= FIRST_INNER_CELL);
    };
    let (value, later) = (value.trim().trim_matches('"'), end_of(row)..end_of(table.rows()));
    if value.is_empty() || later.is_empty() {
        return Ok(false);
    } else if value.starts_with(['[', '{']) {
        return Ok(true);
    }
    let rows =
        table.view(std::slice::from_ref(&later), "").rows_with(value, &later, MOST_HOLDERS)?;
    for &other in &rows {
        let holds =
            |it: &&Cell| it.value.as_ref().is_some_and(|it| it.trim().trim_matches('"') == value);
        let cells = table.cells(other)?.unwrap_or_default();
        let places = Vec::from_iter(cells.iter().filter(holds));
        let is_own = |it: &&Cell| it.name == name && (!name.is_empty() || it.column == column);
        // Where the value is part of many others, the key may lie beyond the rows that were read.
        if !places.iter().all(is_own) || places.is_empty() && rows.len() == MOST_HOLDERS {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn differing(table: &Dataset, [row, other]: [usize; 2]) -> Result<Vec<Cell>> {
    let Comparison::Cells(cells) = table.compare(row, other)? else {
        return Ok(Vec::new());
    };
    Ok(cells)
}

/// Keeps the cells whose name or value is in the error.
pub fn keep_named(cells: &mut Vec<Cell>, failure: &Failure) {
    let lines = failure.error_proper();
    let quotes = Vec::from_iter(lines.iter().flat_map(|line| quoted(line)).map(|it| it.as_str()));
    let words =
        lines.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()).chain(quotes.clone()));
    cells.retain(|Cell { name, value, .. }: &Cell| {
        value.as_deref().is_some_and(|value| quotes.contains(&value))
            || !name.is_empty()
                && name.rsplit('.').take(1).chain([&**name]).any(|it| words.contains(&it))
    });
}

/// Sets `fields` and `field_counts`, if they were asked for.
pub fn fill(
    result: &mut RowResult,
    runs: &Runs,
    search: Options,
    findings: &Findings,
) -> Result<()> {
    let table = &runs.scope.table;
    let culprit = findings
        .culprits
        .first()
        .filter(|it| (search.fields || it.is_from_here_on) && !it.is_blank);
    let Some(row) = culprit.map(|culprit| culprit.row) else { return Ok(()) };
    // Nobody asked, where it is only the default.
    let warn = |warning: RowWarning| {
        (search.fields && !search.trusts_named_cell).then(|| runs.subject.events.warn(warning))
    };
    if table.cells(row)?.is_none() {
        warn(RowWarning::NoCells);
        return Ok(());
    }
    let mut fields = Vec::new();
    if let Some(found) = &findings.cells {
        for Cell { column, id, name, value } in differing(table, [row, found.donor])? {
            let value = value.map(|value| clipped(&value, LONGEST_VALUE));
            fields.extend(found.columns.contains(&id).then_some(Field { column, name, value }));
        }
    } else {
        // The row before has loaded. Row 1 has only those after it, and they must agree.
        let others = if row > 1 { row - 1..row } else { 2..table.rows().min(3) + 1 };
        let widths = others.map(|other| table.compare(row, other));
        let mut widths = widths.collect::<Result<Vec<_>>>()?;
        widths.dedup();
        match widths[..] {
            [Comparison::Widths(widths)] => result.field_counts = Some(widths),
            _ => drop(warn(RowWarning::NoFewCells)),
        }
    }
    result.fields = Some(fields);
    Ok(())
}
