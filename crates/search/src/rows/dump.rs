//! A dump adds its foreign keys after all its rows, so a prefix may fail for want of a later table.
//! There a row is tried by leaving it out of the whole file.

use firstbad_results::{Check, Checks, RowRole};

use super::pieces::{end_of, pieces_of};
use super::procedure::{Procedure, Step};
use super::stages::Halving;
use super::{Blame, Doubt, Fragment};
use crate::proof::Likeness;
use crate::{Search, Verdict};

/// What loaders say of a row that needs another, in lower case.
const REFERENCES: [&str; 6] = ["foreign", "refer", "parent", "not present", "dangling", "orphan"];
const MOST_LEFT_OUT: usize = 2;

/// Whether this kind of failure may be that of a sound row, whose other row is not in the fragment.
pub(super) fn tells_of_a_reference(kind: &str) -> bool {
    REFERENCES.iter().any(|words| kind.contains(words))
}

impl Procedure<'_> {
    /// The row that the loader points to, if prefixes could not confirm it since they fail anyway.
    pub(super) async fn lead_in_dump(
        &mut self,
        search: &Halving,
        whole: &Fragment,
    ) -> Step<Option<Blame>> {
        let is_open = self.options.checks_keys_last && search.left() > 1;
        let Some(shortest) = search.seen(Verdict::Bad).next_back().filter(|_| is_open) else {
            return Ok(None);
        };
        if !tells_of_a_reference(&self.script.kind(shortest, &[]).await) {
            return Ok(None);
        }
        let leads = self.leads.rows.clone().into_iter().filter(|row| *row > search.good);
        for row in leads.take(MOST_LEFT_OUT) {
            if let Some((blame, checks)) = self.leave_out(row, whole).await? {
                self.score_leads(row);
                self.add_checks(checks);
                return Ok(Some(self.name(blame)));
            }
        }
        Ok(None)
    }

    /// Blames `row` if `whole` loads without it, or at least no longer fails as it did.
    pub(super) async fn leave_out(
        &mut self,
        row: usize,
        whole: &Fragment,
    ) -> Step<Option<(Blame, Checks)>> {
        if !self.options.checks_keys_last {
            return Ok(None);
        }
        let up_to = |end| Fragment::new(whole.fixed, whole.run.start..end);
        let (before, prefix) = (up_to(pieces_of(row).start), up_to(end_of(row)));
        let earlier = self.sets.with(before.fixed, before.run.clone());
        let without = Fragment::new(earlier, end_of(row)..whole.run.end);
        let verdict = self.tries(RowRole::Confirm, &without).await?;

        let is_own = !tells_of_a_reference(&self.script.kind(whole, &[]).await)
            && self.runs().likeness(&prefix, whole) == Some(Likeness::Same);
        let differs = |it| self.runs().likeness(it, whole).is_some_and(|it| it != Likeness::Same);
        let loads = verdict == Verdict::Good;
        if !(loads || is_own && differs(&before)) {
            return Ok(None);
        }
        let mut checks = Checks::default();
        let good_run = if loads { Check::Held } else { Check::Open };
        (checks.before, checks.same_failure, checks.good_run) = (good_run, Check::Held, good_run);
        self.doubts(Doubt::LeftOut { row, loads });
        let failing = if is_own { prefix } else { whole.clone() };
        Ok(Some((Blame { row, is_blank: false, before, failing }, checks)))
    }
}
