//! A row may fail only because it leads the loader to a bad row of another table, as in a join.

use firstbad_results::Role;
use firstbad_search::failure::quoted;
use firstbad_search::rows::tables::Choice;
use firstbad_search::rows::{Blame, Doubt, Load, Stop, Swap};
use firstbad_table::{Dataset, Sort};
use firstbad_verdict::Result;

use crate::attempt::{Attempt, Inquiry};
use crate::cells;
use crate::scope::Label;
use crate::tables::{Searched, Tables};

/// So many of a row's values are looked up, and so many rows that they lead to are tried.
const MOST_VALUES: usize = 32;
const MOST_TARGETS: usize = 3;
/// A value may be a part of so many rows and still be the key of one.
const MOST_MENTIONS: usize = 50;

/// The only row of another table that has one of the culprit's values.
struct Target {
    table: usize,
    row: usize,
    /// The culprit's column, from 1, and that value.
    column: usize,
    value: String,
}

/// The rows that have this value as a whole cell, as far as they are looked for.
fn holders(table: &Dataset, value: &str) -> Result<Vec<usize>> {
    let whole = [table.whole()];
    let view = table.view(&whole, value);
    let mut rows = match table.about.sort {
        Sort::Files => Vec::from_iter(view.named_file()),
        _ => view.rows_with(value, &whole[0], MOST_MENTIONS)?,
    };
    rows.retain(|row| cells::values(table, *row).is_ok_and(|it| it.iter().any(|it| it == value)));
    Ok(rows)
}

impl Tables {
    /// The column of a table to which the others refer most, of those whose cells differ.
    pub fn key_of(&self, table: usize) -> Result<Option<usize>> {
        let (own, mut best) = (&self.all[table], (0, None));
        let rows = [1, own.rows().div_ceil(2), own.rows()].map(|it| own.cells(it));
        let [first, middle, last] = rows.map(|it| it.ok().flatten().unwrap_or_default());
        for ((first, middle), last) in first.iter().zip(&middle).zip(&last).take(MOST_VALUES) {
            let mut hits = 0;
            for value in [first, middle, last]
                .iter()
                .flat_map(|it| &it.value)
                .filter(|_| first.value != last.value)
            {
                for other in self.all.iter().enumerate().filter(|it| it.0 != table) {
                    hits += usize::from(!holders(other.1, value)?.is_empty());
                }
            }
            best = if hits > best.0 { (hits, Some(first.column)) } else { best };
        }
        Ok(best.1)
    }
}

impl Inquiry<'_> {
    /// Takes back a conviction that a row of another table has a better claim to, and gives that
    /// table with its key. `whole` is the run of the file.
    pub fn follow_reference(
        &mut self,
        tables: &Tables,
        searched: &mut Searched,
        whole: usize,
    ) -> Result<Option<(Choice, Vec<usize>)>> {
        let Searched { attempt, choice } = searched;
        let Some(blame) = attempt.findings.culprits.first().cloned() else { return Ok(None) };
        let (own, mut targets) = (cells::values(&attempt.scope.table, blame.row)?, Vec::new());
        let at_fault = attempt.findings.cells.as_ref().map(|it| &it.columns);
        for table in tables
            .open()
            .into_iter()
            .filter(|it| *it != choice.table && !choice.emptied.contains(it))
        {
            for (column, value) in (1..=MOST_VALUES)
                .zip(&own)
                .filter(|it| at_fault.is_none_or(|all| all.contains(&it.0)))
            {
                if let [row] = holders(&tables.all[table], value)?[..] {
                    targets.push(Target { table, row, column, value: value.clone() });
                }
            }
        }
        if targets.is_empty()
            || at_fault.is_none() && !self.needs_only(attempt, &blame, &targets, whole)?
        {
            return Ok(None);
        }
        for Target { table, row, value, .. } in targets.iter().take(MOST_TARGETS) {
            let (other, failing) = (&tables.all[*table], attempt.scope.sets.pieces(&blame.failing));
            let cells = other.cells(*row)?.unwrap_or_default();
            let keys = Vec::from_iter(
                cells.iter().filter(|it| it.value.as_ref() == Some(value)).map(|it| it.column),
            );
            let mut beside = tables.clone();
            beside.split.push((choice.table, failing));
            beside.all[*table].keys.clone_from(&keys);
            let words = format!(
                "the same, with a sound row's cells in row {row} of {}",
                tables.listed(&[*table])
            );
            let scope =
                self.subject.scope(beside.one(*table, &choice.emptied), Label::Whole(words));
            let mended =
                self.run(&scope.trial(Role::Premise, scope.sets.all_but(*row, other.rows())))?;
            // A row without cells cannot be mended and keep its key, but the error may quote it.
            let error = self.record(whole).failure.error_proper();
            let mut quotes =
                error.iter().flat_map(|it| quoted(it)).map(|it| it.as_str().to_owned());
            let is_quoted = cells.is_empty()
                && quotes.any(|it| {
                    !own.contains(&it) && holders(other, &it).is_ok_and(|it| it == [*row])
                });
            if other.rows() > 1 && self.load(mended, whole) == Load::Passes || is_quoted {
                attempt.findings.retract(Stop::Suspects(vec![blame.row], Doubt::LeadsElsewhere));
                return Ok(Some((
                    Choice { table: *table, emptied: choice.emptied.clone(), is_guess: false },
                    keys,
                )));
            }
        }
        Ok(None)
    }

    /// Whether the culprit still fails with a neighbour's cells in all its other columns.
    fn needs_only(
        &mut self,
        Attempt { scope, .. }: &Attempt,
        blame: &Blame,
        targets: &[Target],
        whole: usize,
    ) -> Result<bool> {
        let (row, rows) = (blame.row, scope.table.rows());
        let donor = if row > 1 { row - 1 } else { rows.min(2) };
        let mut cells = cells::differing(&scope.table, [row, donor])?;
        cells.retain(|cell| targets.iter().all(|it| it.column != cell.column));
        if cells.is_empty() {
            return Ok(true);
        }
        let swap = Swap { row, donor, columns: cells.iter().map(|it| it.id).collect() };
        let run =
            self.run(&scope.trial(Role::Premise, scope.sets.swapped(&blame.failing, swap)))?;
        Ok(self.load(run, whole) == Load::Fails)
    }
}
