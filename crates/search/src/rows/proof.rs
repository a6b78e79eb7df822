//! The checks of a row before it is blamed.

use firstbad_results::{Check, Checks, Role};

use super::fragment::Fragment;
use super::heard::Sought;
use super::pieces::rows_before;
use super::procedure::{Procedure, Step, changed_its_verdict};
use super::stages::Halving;
use super::{Blame, Doubt, Stop};
use crate::failure::Likeness;
use crate::proof::{Due, Ruling};
use crate::{Search, Verdict};

/// All three checks, made and held.
pub(super) fn held() -> Checks {
    let (before, same_failure, good_run) = (Check::Held, Check::Held, Check::Held);
    Checks { before, same_failure, good_run, ..Checks::default() }
}

impl Procedure<'_> {
    /// Checks the first answer among the pieces of `whole`, and gives the one that stands.
    pub(super) fn prove(&mut self, first: Blame, whole: &Fragment) -> Step<Blame> {
        let (mut blame, mut checks) = self.stand(first, whole)?;
        let is_grouped = self.findings.doubts.iter().any(|it| matches!(it, Doubt::Grouped { .. }));
        checks.same_failure = match self.sought(&blame, whole)? {
            _ if self.options.has_pattern => Check::Needless,
            _ if self.runs.failure(whole).is_none() => {
                self.doubts(Doubt::NothingToCompare(whole.clone()));
                Check::Open
            }
            None => Check::Held,
            // Most prefixes then fail for being cut short, so halving cannot find the file's error.
            Some(_) if is_grouped => Check::Failed,
            Some(sought) => match self.look_further(&blame, sought)? {
                Some(later) => {
                    (blame, checks) = self.stand(later, whole)?;
                    Check::Held
                }
                None => Check::Failed,
            },
        };
        if self.options.is_malformed && checks.same_failure == Check::Failed {
            return Err(Stop::NotARow(whole.clone()).into());
        }
        self.add_checks(checks);
        Ok(blame)
    }

    pub(super) fn add_checks(&mut self, checks: Checks) {
        let worst = self.checks.get_or_insert(checks);
        worst.before = worst.before.max(checks.before);
        worst.same_failure = worst.same_failure.max(checks.same_failure);
        worst.good_run = worst.good_run.max(checks.good_run);
    }

    /// Makes sure that it is this row and no other, and that the loader still works.
    fn stand(&mut self, blame: Blame, whole: &Fragment) -> Step<(Blame, Checks)> {
        let (blame, before) = self.single_out(blame)?;
        let passed = Some(&blame.before).filter(|it| self.has_rows(it)).or(self.last_pass.as_ref());
        let passed = passed.cloned();
        if passed.is_none() && self.runs.due(&blame.failing) == Due::Witness {
            // A sound loader may reject a file without rows, so only a pass says something.
            self.tries(Role::Confirm, &blame.before)?;
        }
        let mut is_sound = self.vouch_for(&blame.failing, passed.as_ref().map(|it| (it, true)))?;
        // Under a pattern, a loader that has broken down makes every fragment good.
        if self.runs.verdict(&blame.before) == Some(Verdict::Good) {
            is_sound &= self.vouch_for(&blame.before, Some((&blame.failing, false)))?;
        }
        if !is_sound && self.last_pass.is_none() {
            self.expect_the_same(&blame.failing, whole)?;
        }
        let good_run = if is_sound { Check::Held } else { Check::Open };
        Ok((blame, Checks { before, good_run, ..Checks::default() }))
    }

    /// Asks for what it takes to trust the failure of `failed`. `witness` is a fragment with the
    /// other verdict, and whether that is to load.
    pub(super) fn vouch_for(
        &mut self,
        failed: &Fragment,
        witness: Option<(&Fragment, bool)>,
    ) -> Step<bool> {
        loop {
            let (due, loaded) = (self.runs.due(failed), self.runs.verdict(failed));
            let (fragment, expected) = match (due, witness) {
                (Due::Nothing, _) => return Ok(true),
                (Due::Repeat, _) => (failed, loaded == Some(Verdict::Good)),
                (Due::Witness, Some(witness)) => witness,
                _ => return Ok(false),
            };
            match self.tries(Role::Confirm, fragment)? {
                Verdict::Unknown => return Ok(false),
                verdict if (verdict == Verdict::Good) == expected => {}
                _ => return Err(changed_its_verdict(fragment)),
            }
        }
    }

    /// With no pass at all, only the whole file's error can show that the loader has broken down.
    pub(super) fn expect_the_same(&mut self, part: &Fragment, whole: &Fragment) -> Step<()> {
        let at_first = self.runs.failure(whole).cloned();
        let differs = self.runs.differs(part, whole);
        let Some(at_first) = at_first.filter(|_| differs && !self.options.has_pattern) else {
            return Ok(());
        };
        self.repeat(Role::Confirm, whole, false)?;
        match self.runs.failure(whole).map(|now| now.likeness(&at_first, &self.runs.passes)) {
            Some(Likeness::Same) | None => Ok(()),
            Some(_) => Err(Stop::Changed(whole.clone()).into()),
        }
    }

    /// What to look for, if the culprit does not fail as `whole` does.
    fn sought(&mut self, blame: &Blame, whole: &Fragment) -> Step<Option<Sought>> {
        if self.options.has_pattern || self.difference(blame, whole)?.is_none() {
            return Ok(None);
        }
        let passed = self.last_pass.clone();
        self.vouch_for(whole, passed.as_ref().map(|it| (it, true)))?;
        self.difference(blame, whole)
    }

    fn difference(&self, blame: &Blame, whole: &Fragment) -> Step<Option<Sought>> {
        let sought = |values| Some(Sought { whole: whole.clone(), values });
        let Some((own, wanted)) = self.runs.failure(&blame.failing).zip(self.runs.failure(whole))
        else {
            return Ok(None);
        };
        if own.likeness(wanted, &self.runs.passes) != Likeness::Same {
            return Ok(sought(Vec::new()));
        }
        // A key that is missing for good, and one that is still to come, give the same words.
        let (mut own, others) = (own.numbers_beyond(wanted), wanted.numbers_beyond(own));
        let is_a_count = |number: usize| number <= 1 || number.abs_diff(blame.row) <= 2;
        own.retain(|value| !value.parse().is_ok_and(is_a_count));
        let may_quote = !own.is_empty() && !others.is_empty() && !blame.is_blank;
        let quotes = may_quote && self.loader.has_cell(blame.row, &own)?;
        Ok(sought(others).filter(|_| quotes))
    }

    /// Finds the first row at which the load fails as is `sought`. It is the culprit if the rows
    /// before it load.
    fn look_further(&mut self, first: &Blame, sought: Sought) -> Step<Option<Blame>> {
        let whole = sought.whole.clone();
        let search = self.seek(sought, rows_before(first.failing.run.end))?;
        let (before, later) = (search.up_to(search.bad - 1), search.up_to(search.bad));
        let (row, failing) = (first.row, first.failing.clone());
        let is_settled = search.left() == 1;
        if is_settled && self.runs.verdict(&before) == Some(Verdict::Good) {
            if search.bad > row {
                self.doubts(Doubt::OtherFailure { row, failing, later });
            }
            return self.blame(&search, whole).map(Some);
        }
        let passed = self.last_pass.clone();
        self.vouch_for(&before, passed.as_ref().map(|it| (it, true)))?;
        let later = Some(later).filter(|it| self.runs.failure(it).is_some()).unwrap_or(whole);
        self.doubts(Doubt::FailsOtherwise { row, failing, later_row: search.bad, later });
        Ok(None)
    }

    /// Halves the rows after `good`, with every other failure than the one `sought` for a pass.
    pub(super) fn seek(&mut self, sought: Sought, good: usize) -> Step<Halving> {
        let mut search = Halving::within(&sought.whole, self.options.rows);
        search.good = good.min(search.bad - 1);
        self.recall(&mut search, Some(&sought));
        self.stage(&mut search, Some(&sought)).map(|()| search)
    }

    /// A rest that loads settles the rows left out.
    pub(super) fn ruling(&mut self) -> Option<Ruling> {
        let loads = self.findings.rest.as_ref().is_some_and(|(_, loads)| *loads);
        self.findings.doubts.retain(|doubt| !(loads && matches!(doubt, Doubt::LeftOut(_))));
        self.findings.culprits.first().map(|_| Ruling::of(self.all_checks()))
    }

    /// Keeps the first doubt of each kind.
    pub(super) fn doubts(&mut self, doubt: Doubt) {
        let (doubts, kind) = (&mut self.findings.doubts, std::mem::discriminant(&doubt));
        if !doubts.iter().any(|known| std::mem::discriminant(known) == kind) {
            doubts.push(doubt);
        }
    }

    /// They were made as each culprit was found. A doubt leaves those open that it touches.
    fn all_checks(&self) -> Checks {
        let mut checks = self.checks.unwrap_or_default();
        if self.checks.is_some() && self.findings.only_in_windows > 0 {
            checks.before = checks.before.max(Check::Open);
        }
        for doubt in &self.findings.doubts {
            match doubt {
                Doubt::LeftOut(_) => (checks.before, checks.good_run) = (Check::Open, Check::Open),
                Doubt::MayNeedLater(_) => {
                    checks.same_failure = checks.same_failure.max(Check::Open)
                }
                _ => {}
            }
        }
        checks.same_failure =
            if self.options.has_pattern { Check::Needless } else { checks.same_failure };
        checks
    }
}
