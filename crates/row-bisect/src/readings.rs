//! The search of one table in whichever way its loader reads it.

use std::sync::Arc;

use firstbad_search::failure::quoted;
use firstbad_search::rows::pieces::{end_of, pieces_of};
use firstbad_search::rows::{self, Doubt, Load, Stop};
use firstbad_table::{Dataset, Dispute};
use firstbad_verdict::text::count;
use firstbad_verdict::{Result, RunVerdict};

use crate::attempt::{Attempt, Inquiry};
use crate::scope::{Label, Scope};

/// As many as a loader is taken to drop at the end of a file.
const FOLLOWERS: usize = 4;

impl Inquiry<'_> {
    /// Searches a table, and goes by the reading of it that the loader shows to be its own. `beside`
    /// follows the name of each fragment.
    pub fn search(
        &mut self,
        table: Dataset,
        beside: &str,
        wanted: rows::Options,
        whole: Option<usize>,
    ) -> Result<Attempt> {
        let mut first =
            self.attempt(self.subject.scope(table, Label::After(beside.into())), wanted, whole)?;
        let Some(whole) = first.whole else { return Ok(first) };
        let (subject, scope) = (self.subject, first.scope.clone());
        let table = &scope.table;
        let is_aborted = matches!(first.findings.stop, Some(Stop::Aborted(_)));
        if is_aborted || first.findings.culprits.is_empty() && !first.is_open() {
            return Ok(first);
        }
        let scope_of = |rival: Dataset| {
            let words =
                format!(" (of {}, read in another way){beside}", count(rival.rows(), "row"));
            subject.scope(rival, Label::After(words))
        };
        let mut rivals = table.rivals();
        rivals.iter().try_for_each(|it| self.spare_the_header(&mut first, it, whole))?;
        if first.is_open() {
            let error = self.record(whole).failure.error_proper();
            let values =
                Vec::from_iter(error.iter().flat_map(|it| quoted(it)).map(|it| it.as_str()));
            // With as many rows, it would feed the loader the same fragments again.
            rivals.retain(|it| it.rows() != table.rows());
            rivals.extend(table.without_header(&values));
            rivals.extend(table.with_footer().filter(|_| !subject.options.says_footer));
        }
        let rivals = Vec::from_iter(rivals.into_iter().map(scope_of));
        let was_open = first.is_open();
        let first = self.with_whole_rows(first, &rivals, wanted, whole)?;
        if !Arc::ptr_eq(&first.scope, &scope) || first.is_open() && !was_open {
            return Ok(first);
        }
        let culprits = &first.findings.culprits;
        // The last of several may fail in other words than the file.
        let last = culprits.last().filter(|_| culprits.len() > 1);
        let failed = last.and_then(|it| self.runs(&scope).place_of(&it.failing, RunVerdict::Bad));
        let numbers = Vec::from_iter(culprits.iter().map(|it| it.row));
        for rival in &rivals {
            let mut guess = None;
            if !first.is_open() {
                let Some(dispute) = table.dispute(&rival.table, &numbers)? else { continue };
                let wins = self.prefers(&dispute, [&scope, rival], failed.unwrap_or(whole))?;
                let [own, other] = [table.rows(), rival.table.rows()];
                let [rows, not] = if wins { [other, own] } else { [own, other] };
                subject.events.note(format!(
                    "The loader reads it as {}, and not as {not}.",
                    count(rows, "row")
                ));
                if !wins {
                    continue;
                }
                guess = dispute.row.filter(|_| culprits.len() == 1);
            }
            let mut other =
                self.attempt(rival.clone(), rows::Options { guess, ..wanted }, Some(whole))?;
            self.spare_the_header(&mut other, table, whole)?;
            if !other.is_open() {
                return self.with_whole_rows(other, &rivals, wanted, whole);
            }
        }
        Ok(first)
    }

    /// The `attempt`, or else a search of a rival for which one of its culprits is a part of a row.
    fn with_whole_rows(
        &mut self,
        mut attempt: Attempt,
        rivals: &[Arc<Scope>],
        wanted: rows::Options,
        whole: usize,
    ) -> Result<Attempt> {
        for rival in rivals {
            let Some(row) = self.part_among(&attempt, rival, whole)? else { continue };
            self.subject.events.note(format!("Row {row} loads as a part of a longer row."));
            if rival.table.rows() == attempt.scope.table.rows() {
                // Neither reading swallows a row, so either of two neighbours may lack a quote.
                let rows = Vec::from_iter(row.max(2) - 1..=row);
                attempt.findings.retract(Stop::Suspects(rows, Doubt::Replaceable));
            } else {
                attempt = self.attempt(rival.clone(), wanted, Some(whole))?;
            }
        }
        Ok(attempt)
    }

    /// A culprit that loads as a part of a longer row of the `rival`. One that loads by itself too
    /// shows nothing by that, unless it is the part that opens the quote.
    fn part_among(
        &mut self,
        Attempt { scope, findings, .. }: &Attempt,
        rival: &Arc<Scope>,
        whole: usize,
    ) -> Result<Option<usize>> {
        for row in findings.culprits.iter().map(|it| it.row) {
            if let Some((longer, is_head)) = scope.table.row_around(&rival.table, row)?
                && self.loads(rival, &[pieces_of(longer)], whole)? == Load::Passes
                && (is_head || self.loads(scope, &[pieces_of(row)], whole)? != Load::Passes)
            {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// Whether the loader reads the file as the rival does.
    fn prefers(
        &mut self,
        dispute: &Dispute,
        [own, rival]: [&Arc<Scope>; 2],
        whole: usize,
    ) -> Result<bool> {
        let [finer, coarser] = if dispute.is_rival_finer { [rival, own] } else { [own, rival] };
        let mut shown = self.fails_in(dispute, [finer, coarser], whole)?.unwrap_or(own);
        // The finer reading may fail only because it has cut a row of the loader's in two.
        for half in &dispute.halves {
            if Arc::ptr_eq(shown, finer) && self.loads(finer, half, whole)? != Load::Passes {
                shown = coarser;
            }
        }
        Ok(Arc::ptr_eq(shown, rival))
    }

    /// The reading whose fragment fails. A loader may drop its last rows, so if neither does, some
    /// more follow the culprit.
    fn fails_in<'s>(
        &mut self,
        dispute: &Dispute,
        [finer, coarser]: [&'s Arc<Scope>; 2],
        whole: usize,
    ) -> Result<Option<&'s Arc<Scope>>> {
        for more in [0, FOLLOWERS] {
            for (scope, pieces) in [(finer, &dispute.finer), (coarser, &dispute.coarser)] {
                let mut pieces = pieces.clone();
                pieces
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.end = end_of(scope.table.rows()).min(it.end + end_of(more)));
                if self.loads(scope, &pieces, whole)? == Load::Fails {
                    return Ok(Some(scope));
                }
            }
        }
        Ok(None)
    }

    /// A file may load without its header only because the loader no longer knows its columns. So
    /// a line that is the header of a `rival` must fail before any of that one's rows.
    fn spare_the_header(
        &mut self,
        attempt: &mut Attempt,
        rival: &Dataset,
        whole: usize,
    ) -> Result<()> {
        let Attempt { scope, findings, .. } = attempt;
        if let Some(row) = findings.culprits.first().map(|it| it.row)
            && scope.table.is_header_of(rival, row)?
            && self.loads(scope, std::slice::from_ref(&(0..end_of(row))), whole)? != Load::Fails
        {
            findings.retract(Stop::NotARow(scope.whole()?.fragment));
        }
        Ok(())
    }
}
