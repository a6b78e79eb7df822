//! What `--all` and `--repro` make of the tables beside the one that was searched first.

use std::collections::HashSet;

use firstbad_search::rows::tables::{Choice, needed};
use firstbad_search::rows::{Blame, Load, Stop};
use firstbad_table::Dataset;
use firstbad_verdict::Result;

use crate::attempt::{Attempt, Inquiry};
use crate::cells;
use crate::scope::Label;
use crate::tables::{Answer, Searched, Tables};

impl Inquiry<'_> {
    /// Under `--all`, searches the tables that were emptied, each beside the rest of the earlier ones.
    pub fn go_on(&mut self, tables: Tables, first: Searched) -> Result<Answer> {
        let left_out = first.choice.emptied.clone();
        let mut answer = Answer { tables, first, later: Vec::new(), left_out };
        loop {
            let Searched { attempt, choice } = answer.later.last().unwrap_or(&answer.first);
            answer.tables.all[choice.table] = attempt.scope.table.clone();
            let is_due = attempt.wanted.all
                && attempt.findings.stop.is_none()
                && !answer.left_out.is_empty();
            let Some((rest, true)) = attempt.findings.rest.as_ref().filter(|_| is_due) else {
                return Ok(answer);
            };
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
    /// other rows do once all of that one's are gone.
    fn spare_the_dependants(&mut self, answer: &Answer, next: &mut Searched) -> Result<()> {
        let Attempt { scope, findings, whole: Some(whole), .. } = &mut next.attempt else {
            return Ok(());
        };
        let sound =
            findings.rest.as_ref().filter(|it| it.1).map(|it| &it.0).or(findings.cleared.as_ref());
        let sound = sound.map_or(Vec::new(), |it| scope.sets.pieces(it));
        for Searched { attempt: earlier, choice } in
            [&answer.first].into_iter().chain(&answer.later)
        {
            let (mut tables, mut values) = (answer.tables.clone(), HashSet::new());
            tables.split.retain(|it| it.0 != choice.table);
            tables.all[next.choice.table] = scope.table.clone();
            let emptied = [&next.choice.emptied[..], &[choice.table]].concat();
            let words = format!("the rest with {} emptied", tables.listed(&emptied));
            let orphans =
                self.subject.scope(tables.one(next.choice.table, &emptied), Label::Whole(words));
            let load = self.loads(&orphans, &sound, *whole)?;
            if load == Load::Passes && sound.iter().any(|it| it.len() > 1) {
                continue;
            }
            for it in earlier.findings.culprits.iter().chain(&earlier.findings.dependants) {
                values.extend(cells::values(&earlier.scope.table, it.row)?);
            }
            let (runs, passes) = (self.runs(scope), self.engine.ledger.passes());
            let for_want = self.engine.ledger.records.last().filter(|_| load != Load::Passes);
            let refers = |it: &mut Blame| {
                let own = cells::values(&scope.table, it.row).unwrap_or_default();
                own.iter().any(|it| !it.is_empty() && values.contains(it))
                    && for_want.is_none_or(|run| {
                        runs.failure_of(&it.failing).is_of_the_kind(&run.failure, &passes)
                    })
            };
            let spared = Vec::from_iter(findings.culprits.extract_if(.., refers));
            findings.dependants.extend(spared);
        }
        Ok(())
    }

    /// The first table beside only those others without which its smallest failing file would not fail.
    pub fn smallest(&mut self, Answer { tables, first, .. }: &Answer) -> Result<Dataset> {
        let (Attempt { scope, findings, whole, .. }, Choice { table, emptied, .. }) =
            (&first.attempt, &first.choice);
        let tables = Tables { all: tables.all.clone(), split: Vec::new() };
        let Some((least, whole)) = findings.minimized.as_ref().zip(*whole) else {
            return Ok(scope.table.clone());
        };
        let others = Vec::from_iter(tables.open().into_iter().filter(|it| it != table));
        let without =
            |kept: &[usize]| Vec::from_iter(others.iter().copied().filter(|it| !kept.contains(it)));
        let said = self.runs(scope).failure_of(&least.failing);
        let kept = needed(&without(emptied), &mut |kept| {
            let words = format!("the smallest file with {} emptied", tables.listed(&without(kept)));
            let smaller =
                self.subject.scope(tables.one(*table, &without(kept)), Label::Whole(words));
            let load = self.loads(&smaller, &scope.sets.pieces(&least.failing), whole)?;
            // A row that only lacks those of another table may fail in words of the same kind.
            let is_exact =
                self.engine.ledger.records.last().is_some_and(|it| it.failure.is_part_of(&said));
            Ok(if is_exact { load } else { Load::FailsOtherwise })
        })?;
        Ok(tables.one(*table, &without(&kept)))
    }
}
