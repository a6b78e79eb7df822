//! A dump adds its foreign keys after all its rows, so a prefix may fail for want of a later table.
//! There a row is tried by leaving it out of the whole file.

use firstbad_results::Role;

use super::heard::Sought;
use super::pieces::{end_of, pieces_of};
use super::procedure::{Procedure, Step};
use super::proof::held;
use super::stages::Halving;
use super::{Blame, Doubt, Fragment};
use crate::failure::Likeness;
use crate::{Search, Verdict};

/// What loaders say of a row that needs another, in lower case. A blank marks the end of a word.
const REFERENCES: &str = "foreign, refers ,reference ,references ,referenced,referencing,referential,\
    parent,not present,dangling,orphan";
const MOST_LEFT_OUT: usize = 2;

/// Whether this kind of failure may be that of a sound row, whose other row is not in the fragment.
pub(super) fn tells_of_a_reference(kind: &str) -> bool {
    REFERENCES.split(',').any(|words| format!(" {kind} ").contains(words))
}

impl Procedure<'_> {
    /// The row that the loader points to, if prefixes could not confirm it since they fail anyway.
    pub(super) fn lead_in_dump(
        &mut self,
        search: &Halving,
        whole: &Fragment,
    ) -> Step<Option<Blame>> {
        let is_open = self.options.checks_keys_last && search.left() > 1;
        let Some(shortest) = search.seen(Verdict::Bad).next_back().filter(|_| is_open) else {
            return Ok(None);
        };
        if !self.lacks_a_row(shortest)? {
            return Ok(None);
        }
        let leads = self.leads.rows.clone().into_iter().filter(|row| *row > search.good);
        for row in leads.take(MOST_LEFT_OUT) {
            if let Some(blame) = self.leave_out(row, whole)? {
                return Ok(Some(blame));
            }
        }
        Ok(None)
    }

    /// The answer, if `search` has ended at a row that lacks another. That is seldom the culprit.
    pub(super) fn past_references(
        &mut self,
        search: &Halving,
        whole: &Fragment,
    ) -> Step<Option<Blame>> {
        let is_due = self.options.checks_keys_last && !self.options.has_pattern;
        let Some(failing) = search.failing().filter(|_| is_due && self.options.prove) else {
            return Ok(None);
        };
        if !self.lacks_a_row(failing)? || self.runs.failure(whole).is_none() {
            return Ok(None);
        }
        let mut row = search.bad;
        if !self.lacks_a_row(whole)? {
            let sought = Sought { whole: whole.clone(), values: Vec::new() };
            let further = self.seek(sought, row)?;
            if further.left() > 1 {
                return Ok(None);
            }
            row = further.bad;
        }
        let blame = self.leave_out(row, whole)?;
        if blame.is_none() {
            self.doubts(Doubt::MayNeedLater(search.bad));
        }
        Ok(blame)
    }

    pub(super) fn lacks_a_row(&self, failed: &Fragment) -> Step<bool> {
        Ok(tells_of_a_reference(&self.loader.kind(failed, &[])?))
    }

    /// Names `row` if `whole` loads without it, or if it plainly brings the failure of `whole`.
    fn leave_out(&mut self, row: usize, whole: &Fragment) -> Step<Option<Blame>> {
        let up_to = |end| Fragment::new(whole.fixed, whole.run.start..end);
        let (before, prefix) = (up_to(pieces_of(row).start), up_to(end_of(row)));
        let without = self.sets.without(whole, row);
        let loads = self.tries(Role::Confirm, &without)? == Verdict::Good;

        let is_own =
            !self.lacks_a_row(whole)? && self.runs.likeness(&prefix, whole) == Some(Likeness::Same);
        if !loads && is_own && self.runs.differs(&before, whole) {
            self.doubts(Doubt::LeftOut(row));
        } else if !loads {
            return Ok(None);
        }
        self.score_leads(row);
        self.add_checks(held());
        let failing = if is_own { prefix } else { whole.clone() };
        Ok(Some(self.name(Blame { row, is_blank: false, before, failing })))
    }
}
