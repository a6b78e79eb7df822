//! What `--all` makes of the tables beside the one that was searched first.

use std::collections::HashSet;

use firstbad_results::Role;
use firstbad_search::rows::pieces::{pieces_of, rows_before, rows_in};
use firstbad_search::rows::{Blame, Stop};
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
            let Some((rest, loaded)) = rest else { return Ok(answer) };
            let has_loaded = *loaded;
            answer.tables.split.push((choice.table, attempt.scope.sets.pieces(rest)));
            let whole = self.run_without(&answer.tables, &[])?;
            if self.record(whole).judged.is_pass() {
                return Ok(Answer { left_out: Vec::new(), ..answer });
            }
            // The tables that loaded beside the rest stay whole: it may need their rows.
            let open = if has_loaded { answer.left_out.clone() } else { answer.tables.open() };
            let mut next = self.among(&answer.tables, open, &mut Some(whole))?;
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
}
