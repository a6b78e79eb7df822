//! What `--all` and `--repro` make of the tables beside the one that was searched first.

use std::collections::HashSet;

use firstbad_results::Role;
use firstbad_search::rows::pieces::{Pieces, joined, pieces_of, rows_before, rows_in};
use firstbad_search::rows::tables::{Choice, needed};
use firstbad_search::rows::{Blame, Load, Stop};
use firstbad_table::Dataset;
use firstbad_verdict::Result;
use firstbad_verdict::text::count;

use crate::attempt::{Attempt, Inquiry};
use crate::cells;
use crate::scope::Label;
use crate::tables::{Answer, Searched, Tables};

impl Inquiry<'_> {
    /// Under `--all`, searches the other tables, each beside the rest of the earlier ones, until all load.
    pub fn go_on(&mut self, tables: Tables, first: Searched) -> Result<Answer> {
        let left_out = first.choice.emptied.clone();
        let mut answer = Answer { tables, first, later: Vec::new(), left_out };
        loop {
            let Searched { attempt, choice } = answer.later.last().unwrap_or(&answer.first);
            answer.tables.all[choice.table] = attempt.scope.table.clone();
            let is_due = attempt.wanted.all && attempt.findings.stop.is_none();
            // A rest that fails may have loaded with stand-ins, for the rows that refer to them.
            let has_others = answer.tables.open().len() > 1
                && attempt.findings.culprits.len() < attempt.wanted.max_bad();
            let rest =
                attempt.findings.rest.as_ref().filter(|it| {
                    is_due && if it.1 { !answer.left_out.is_empty() } else { has_others }
                });
            let Some((rest, _)) = rest else { return Ok(answer) };
            answer.tables.split.push((choice.table, attempt.scope.sets.pieces(rest)));
            let whole = self.run_without(&answer.tables, &[])?;
            if self.record(whole).judged.is_pass() {
                return Ok(Answer { left_out: Vec::new(), ..answer });
            }
            let mut next = self.among(&answer.tables, &mut Some(whole))?;
            if let Some(Stop::Aborted(error)) =
                next.attempt.findings.stop.take_if(|it| matches!(it, Stop::Aborted(_)))
            {
                answer.first.attempt.findings.stop = Some(Stop::Aborted(error));
            }
            if next.attempt.findings.culprits.is_empty() {
                return Ok(answer);
            }
            self.spare_the_dependants(&answer, &mut next)?;
            answer.left_out.clone_from(&next.choice.emptied);
            answer.later.push(next);
        }
    }

    /// A row only lacks an earlier culprit if it holds a value of that one, and fails as its table's
    /// sound rows do for want of others.
    fn spare_the_dependants(&mut self, answer: &Answer, next: &mut Searched) -> Result<()> {
        for earlier in [&answer.first].into_iter().chain(&answer.later) {
            let Some(for_want) =
                self.failures_for_want(&answer.tables, next, earlier.choice.table)?
            else {
                continue;
            };
            let (Attempt { scope, findings, .. }, mut values) = (&earlier.attempt, HashSet::new());
            for it in findings.culprits.iter().chain(&findings.dependants) {
                values.extend(cells::values(&scope.table, it.row)?);
            }
            let Attempt { scope, findings, .. } = &mut next.attempt;
            let (runs, passes) = (self.runs(scope), self.engine.ledger.passes());
            let refers = |it: &mut Blame| {
                let (own, failure) =
                    (cells::values(&scope.table, it.row), runs.failure_of(&it.failing));
                let is_alike =
                    |run: &usize| failure.is_of_the_kind(&self.record(*run).failure, &passes);
                own.into_iter().flatten().any(|it| !it.is_empty() && values.contains(&it))
                    && (for_want.is_empty() || for_want.iter().any(is_alike))
            };
            let spared = Vec::from_iter(findings.culprits.extract_if(.., refers));
            findings.dependants.extend(spared);
        }
        Ok(())
    }

    /// The runs in which the sound rows of a table fail beside no row of an `earlier` one, and beside
    /// one. `None` if they do not need it, and empty if nothing shows how they would fail.
    fn failures_for_want(
        &mut self,
        tables: &Tables,
        Searched { attempt, choice }: &Searched,
        earlier: usize,
    ) -> Result<Option<Vec<usize>>> {
        let Attempt { scope, findings, .. } = attempt;
        let sound =
            findings.rest.as_ref().filter(|it| it.1).map(|it| &it.0).or(findings.cleared.as_ref());
        let sound = sound.map_or(Vec::new(), |it| scope.sets.pieces(it));
        let (mut tables, mut runs) = (tables.clone(), Vec::new());
        tables.all[choice.table] = scope.table.clone();
        let rest =
            Vec::from_iter(tables.split.extract_if(.., |it| it.0 == earlier).flat_map(|it| it.1));
        let first = rest.iter().find(|it| it.len() > 1).map(|it| rows_before(it.start) + 1);
        for kept in [None, first] {
            let mut tables = tables.clone();
            tables.split.push((earlier, Vec::from_iter(kept.map(pieces_of))));
            let words = format!(
                "the rest with {} of {}",
                count(kept.iter().len(), "row"),
                tables.listed(&[earlier])
            );
            let orphans =
                self.subject.scope(tables.one(choice.table, &choice.emptied), Label::Whole(words));
            let run = self.run(&orphans.trial(Role::Premise, orphans.sets.of(&sound)))?;
            if self.record(run).judged.is_pass() {
                return Ok((!runs.is_empty() || rows_in(&sound) == 0).then(Vec::new));
            }
            runs.push(run);
        }
        Ok(Some(runs))
    }

    /// The first table beside only those rows of the others without which its smallest file would not
    /// fail as it does.
    pub fn smallest(&mut self, Answer { tables, first, .. }: &mut Answer) -> Result<Dataset> {
        let (Attempt { scope, findings, whole, wanted }, Choice { table, emptied, .. }) =
            (&mut first.attempt, &first.choice);
        let Some((least, whole)) = findings.minimized.as_mut().zip(*whole) else {
            return Ok(scope.table.clone());
        };
        let (said, pieces) =
            (self.runs(scope).failure_of(&least.failing), scope.sets.pieces(&least.failing));
        let mut load_of = |pieces: &[Pieces], smaller: &Dataset, words: String| {
            let smaller = self
                .subject
                .scope(smaller.clone(), Label::Whole(format!("the smallest file {words}")));
            let load = self.loads(&smaller, pieces, whole)?;
            // A row that only lacks those of another table may fail in words of the same kind.
            let is_exact =
                self.engine.ledger.records.last().is_some_and(|it| it.failure.is_part_of(&said));
            Ok(if is_exact { load } else { Load::FailsOtherwise })
        };
        let mut load = |smaller: &Dataset, words| load_of(&pieces, smaller, words);
        let mut tables = Tables { all: tables.all.clone(), split: Vec::new() };
        let others = Vec::from_iter(tables.open().into_iter().filter(|it| it != table));
        let without =
            |kept: &[usize]| Vec::from_iter(others.iter().copied().filter(|it| !kept.contains(it)));
        let kept = needed(&without(emptied), usize::MAX, &mut |kept| {
            load(
                &tables.one(*table, &without(kept)),
                format!("with {} emptied", tables.listed(&without(kept))),
            )
        })?;
        for &other in &kept {
            let with = |rows: &[usize]| {
                let mut tables = tables.clone();
                tables.split.push((other, of_rows(rows)));
                tables
            };
            let rows = needed(
                &Vec::from_iter(1..=tables.all[other].rows()),
                wanted.max_bad(),
                &mut |rows| {
                    let words =
                        format!("with {} of {}", count(rows.len(), "row"), tables.listed(&[other]));
                    load(&with(rows).one(*table, &without(&kept)), words)
                },
            )?;
            tables = with(&rows);
        }
        let smallest = tables.one(*table, &without(&kept));
        // The rows of the others that have gone may be all that needed some of its own.
        let culprit = findings.culprits[0].pieces();
        let with = |rows: &[usize]| joined([of_rows(rows), vec![culprit.clone()]].concat());
        if !kept.is_empty() && !least.rows.is_empty() {
            least.rows = needed(&least.rows, usize::MAX, &mut |rows| {
                load_of(&with(rows), &smallest, format!("with {}", count(rows.len() + 1, "row")))
            })?;
            least.failing = scope.sets.of(&with(&least.rows));
        }
        let (pieces, mut bare) = (scope.sets.pieces(&least.failing), smallest.clone());
        bare.drops_empty_documents = true;
        let is_enough = bare.is_in_documents()
            && load_of(&pieces, &bare, "without the other documents".into())? == Load::Fails;
        Ok(if is_enough { bare } else { smallest })
    }
}

fn of_rows(rows: &[usize]) -> Vec<Pieces> {
    joined(rows.iter().map(|it| pieces_of(*it)).collect())
}
