//! A row's cells: for the search, and for the result.

use firstbad_results::{Field, RowResult};
use firstbad_search::failure::{Failure, quoted};
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Findings, Options};
use firstbad_table::{Cell, Comparison};
use firstbad_verdict::Result;
use firstbad_verdict::text::clipped;

use crate::messages::RowWarning;
use crate::subject::RowSubject;

const LONGEST_VALUE: usize = 1000;

/// For a row that has no cells, the stretches of its text that may be values.
pub fn values(subject: &RowSubject, row: usize) -> Result<Vec<String>> {
    if let Some(cells) = subject.table.cells(row)? {
        return Ok(cells.into_iter().flat_map(|cell| cell.value).collect());
    }
    let text = subject.table.text(piece_of(row))?;
    let stretches = text.split(|c| "<>,()'\"\t".contains(c)).map(str::trim);
    Ok(stretches.filter(|it| !it.is_empty()).map(str::to_owned).collect())
}

/// Whether `row` has a stray quote or a wrong width, and the next has neither.
pub fn is_misshapen(RowSubject { table, .. }: &RowSubject, row: usize) -> Result<bool> {
    let has_stray_quote = |row| {
        let is_stray = |it: String| it.starts_with('"') && it.matches('"').count() == 1;
        table
            .cells(row)
            .map(|cells| cells.into_iter().flatten().flat_map(|it| it.value).any(is_stray))
    };
    let differ =
        |row, other| table.compare(row, other).map(|it| matches!(it, Comparison::Widths(_)));
    Ok(has_stray_quote(row)? && !has_stray_quote(row + 1)?
        || row > 1 && differ(row, row + 1)? && !differ(row - 1, row + 1)?)
}

pub fn differing(subject: &RowSubject, [row, other]: [usize; 2]) -> Result<Vec<Cell>> {
    let Comparison::Cells(cells) = subject.table.compare(row, other)? else {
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
            || !name.is_empty() && words.contains(&&**name)
    });
}

/// Sets `fields` and `field_counts`, if they were asked for.
pub fn fill(
    result: &mut RowResult,
    subject: &RowSubject,
    search: Options,
    findings: &Findings,
) -> Result<()> {
    let culprit = findings.culprits.first().filter(|it| search.fields && !it.is_blank);
    let Some(row) = culprit.map(|culprit| culprit.row) else { return Ok(()) };
    // Nobody asked, where it is only the default.
    let warn =
        |warning: RowWarning| (!search.trusts_named_cell).then(|| subject.events.warn(warning));
    if subject.table.cells(row)?.is_none() {
        warn(RowWarning::NoCells);
        return Ok(());
    }
    let mut fields = Vec::new();
    if let Some(found) = &findings.cells {
        for Cell { column, name, value, .. } in differing(subject, [row, found.donor])? {
            let value = value.map(|value| clipped(&value, LONGEST_VALUE));
            fields.extend(found.columns.contains(&column).then_some(Field { column, name, value }));
        }
    } else {
        // The row before has loaded. Row 1 has only those after it, and they must agree.
        let others = if row > 1 { row - 1..row } else { 2..subject.table.rows().min(3) + 1 };
        let widths = others.map(|other| subject.table.compare(row, other));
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
