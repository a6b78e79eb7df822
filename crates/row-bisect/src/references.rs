//! A row may fail only because it leads the loader to a bad row of another table, as in a join. If
//! so, it loads once every row there has a sound row's cells beside its own key.

use firstbad_results::Check;
use firstbad_search::failure::quoted;
use firstbad_search::rows::pieces::{joined, pieces_of};
use firstbad_search::rows::tables::Choice;
use firstbad_search::rows::{Blame, Doubt, Fragment, Load, Sets, Stop, Swap};
use firstbad_table::{Dataset, Sort};
use firstbad_verdict::Result;

use crate::attempt::{Attempt, Inquiry};
use crate::cells;
use crate::scope::Label;
use crate::tables::{Searched, Tables};

/// A key is looked for in so many columns, and so many other tables are tried.
const MOST_COLUMNS: usize = 32;
const MOST_TABLES: usize = 8;
/// So many of a row's values may be references.
const MOST_VALUES: usize = 128;
/// A value is looked for in so many rows whose text holds it, and is no key if more than so many have it.
const MOST_MENTIONS: usize = 500;
const MOST_HOLDERS: usize = 8;

/// The first two rows that hold this value, or the file of this name.
fn mentions(table: &Dataset, value: &str) -> Result<Vec<usize>> {
    let whole = [table.whole()];
    match table.about.sort {
        Sort::Files => {
            let is_it = |row: &usize| {
                cells::values(table, *row).is_ok_and(|it| it.iter().any(|it| it == value))
            };
            Ok((1..=table.rows()).filter(is_it).take(2).collect())
        }
        _ => table.view(&whole, "").rows_with(value, &whole[0], 2),
    }
}

/// The rows that have this value, each with its place among their values.
fn holders(table: &Dataset, value: &str) -> Result<Vec<(usize, usize)>> {
    let (whole, mut found) = ([table.whole()], Vec::new());
    for row in table.view(&whole, "").rows_with(value, &whole[0], MOST_MENTIONS)? {
        let values = cells::values(table, row)?.into_iter().enumerate();
        found.extend(values.filter(|it| it.1 == value).map(|it| (row, it.0)));
    }
    Ok(found)
}

impl Tables {
    /// Whether another one than this `table` holds the value.
    fn mention(&self, table: usize, value: &str) -> bool {
        let mut others = self.all.iter().enumerate().filter(|it| it.0 != table);
        others.any(|it| mentions(it.1, value).is_ok_and(|rows| !rows.is_empty()))
    }

    /// The first column whose values differ, of those that the other tables hold most.
    pub fn key_of(&self, table: usize) -> Option<usize> {
        let own = &self.all[table];
        let rows = [1, own.rows().div_ceil(2), own.rows()].map(|it| own.cells(it));
        let [first, middle, last] = rows.map(|it| it.ok().flatten().unwrap_or_default());
        let columns = first.iter().zip(&middle).zip(&last).take(MOST_COLUMNS);
        let hits = columns.filter(|((first, _), last)| first.value != last.value).map(
            |((first, middle), last)| {
                let values = [first, middle, last].into_iter().flat_map(|it| &it.value);
                let is_called_so = ["id", "key", "pk"].contains(&&*first.name.to_lowercase());
                ((is_called_so, values.filter(|it| self.mention(table, it)).count()), first.column)
            },
        );
        hits.rev().filter(|it| it.0.1 > 0).max_by_key(|it| it.0).map(|it| it.1)
    }
}

impl Inquiry<'_> {
    /// Takes back a conviction that a row of one of the `others` has a better claim to, and gives
    /// that table. Those that it tries leave the list. `whole` is the run of the file.
    pub fn follow_reference(
        &mut self,
        (tables, others): (&Tables, &mut Vec<usize>),
        Searched { attempt, choice }: &mut Searched,
        whole: usize,
    ) -> Result<Option<Choice>> {
        others.retain(|it| *it != choice.table && !choice.emptied.contains(it));
        // Those that are referred to are mostly the shorter.
        others.sort_by_key(|it| std::cmp::Reverse(tables.all[*it].rows()));
        let Some(blame) = attempt
            .findings
            .culprits
            .first()
            .filter(|it| !others.is_empty() && !it.is_blank)
            .cloned()
        else {
            return Ok(None);
        };
        let error = self.record(whole).failure.error_proper();
        let quotes = error.iter().flat_map(|it| quoted(it)).map(|it| it.as_str().to_owned());
        let own = cells::values(&attempt.scope.table, blame.row)?;
        let (of_own, foreign): (Vec<_>, Vec<_>) = quotes.partition(|it| own.contains(it));
        // A row that has no cells cannot be mended and keep its key, but the error may quote it.
        let is_quoted = |table: &Dataset| {
            let is_in_one_row = |it: &String| mentions(table, it).is_ok_and(|rows| rows.len() == 1);
            table.cells(1).is_ok_and(|it| it.is_none()) && foreign.iter().any(is_in_one_row)
        };
        if !of_own.is_empty()
            || !self.may_only_refer(tables, (attempt, choice.table), &blame, whole)?
        {
            return Ok(None);
        }
        let mut beside = tables.clone();
        beside.split.push((choice.table, attempt.scope.sets.pieces(&blame.failing)));
        let mut found = others.iter().copied().find(|it| is_quoted(&tables.all[*it]));
        let mut unmendable = others.clone();
        unmendable.retain(|it| tables.all[*it].about.sort != Sort::Files);
        unmendable.retain(|it| tables.all[*it].cells(1).is_ok_and(|it| it.is_none()));
        for _ in 0..MOST_TABLES {
            let Some(table) = others.pop_if(|_| found.is_none()) else { break };
            found =
                self.is_mended_in(&mut beside, (table, &choice.emptied), whole)?.then_some(table);
        }
        if found.is_some()
            || self.needs_a_row_of((tables, &unmendable), (attempt, choice), &blame, whole)?
        {
            attempt.findings.retract(Stop::Suspects(vec![blame.row], Doubt::LeadsElsewhere));
        }
        Ok(found.map(|table| Choice { table, emptied: choice.emptied.clone(), is_guess: true }))
    }

    /// Whether the culprit fails only beside a row of the `others` to which no row that loads
    /// refers. Such a row has no cells to mend, so nothing shows which of the two is at fault.
    fn needs_a_row_of(
        &mut self,
        (tables, others): (&Tables, &[usize]),
        (Attempt { scope, .. }, choice): (&Attempt, &Choice),
        blame: &Blame,
        whole: usize,
    ) -> Result<bool> {
        if others.is_empty() {
            return Ok(false);
        }
        let rest_loads = blame.ruling.is_some_and(|it| it.checks().undo == Some(Check::Held));
        let loads = |row: usize| row < blame.row || rest_loads && row > blame.row;
        let (mut keys, mut without) = (Vec::new(), tables.clone());
        let values = cells::values(&scope.table, blame.row)?;
        for (place, value) in values.into_iter().enumerate().take(MOST_VALUES) {
            let is_proven =
                holders(&scope.table, &value)?.iter().any(|it| loads(it.0) && it.1 == place);
            keys.extend((!is_proven).then_some(value));
        }
        for &other in others.iter().rev().take(MOST_TABLES) {
            let (table, mut referred) = (&tables.all[other], Vec::new());
            for key in &keys {
                let rows = Some(holders(table, key)?).filter(|it| it.len() <= MOST_HOLDERS);
                referred.extend(rows.into_iter().flatten().map(|it| it.0));
            }
            let kept = (1..=table.rows()).filter(|it| !referred.contains(it)).map(pieces_of);
            without.split.extend((!referred.is_empty()).then(|| (other, joined(kept.collect()))));
        }
        if without.split.len() == tables.split.len() {
            return Ok(false);
        }
        let alone = Fragment::only(pieces_of(blame.row));
        let words = format!("row {}, without the rows that it may refer to", blame.row);
        let apart =
            self.subject.scope(without.one(choice.table, &choice.emptied), Label::Whole(words));
        Ok(self.check(&apart, alone.clone(), whole)? != Load::Fails
            && self.check(scope, alone, whole)? == Load::Fails)
    }

    /// Whether the culprit fails by those of its values alone that other tables hold too.
    fn may_only_refer(
        &mut self,
        tables: &Tables,
        (attempt, table): (&Attempt, usize),
        blame: &Blame,
        whole: usize,
    ) -> Result<bool> {
        let (Attempt { scope, findings, .. }, row) = (attempt, blame.row);
        let donor =
            findings.cells.as_ref().map_or(cells::neighbour(&scope.table, row), |it| it.donor);
        let mut own = cells::differing(&scope.table, [row, donor])?;
        own.retain(|it| !it.value.as_ref().is_some_and(|it| tables.mention(table, it)));
        let columns = Vec::from_iter(own.iter().map(|it| it.id));
        if let Some(found) = &findings.cells {
            return Ok(!found.columns.iter().any(|it| columns.contains(it)));
        } else if columns.is_empty() {
            return Ok(true);
        }
        let swapped = scope.sets.swapped(&blame.failing, Swap { row, donor, columns });
        Ok(self.check(scope, swapped, whole)? == Load::Fails)
    }

    /// Whether these `tables` load once all the rows of one are like its first or its last, and not
    /// once they are gone, as they would if it were the one that refers.
    fn is_mended_in(
        &mut self,
        tables: &mut Tables,
        (table, emptied): (usize, &[usize]),
        whole: usize,
    ) -> Result<bool> {
        tables.all[table].keys = Vec::from_iter(tables.key_of(table));
        let (name, rows) = (tables.listed(&[table]), tables.all[table].rows());
        let mut loads = |words: String, fragment: &dyn Fn(&Sets) -> Fragment| {
            let scope = self.subject.scope(tables.one(table, emptied), Label::Whole(words));
            Ok(self.check(&scope, fragment(&scope.sets), whole)? == Load::Passes)
        };
        for donor in [1, rows].into_iter().filter(|_| rows > 1) {
            if loads(format!("the same, with all of {name} like its row {donor}"), &|it| {
                it.copies(donor, rows)
            })? {
                return loads(format!("the same, with {name} emptied"), &|_| Fragment::default())
                    .map(|it: bool| !it);
            }
        }
        Ok(false)
    }
}
