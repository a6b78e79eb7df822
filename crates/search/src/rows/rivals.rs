//! A sound row can turn a pass into a failure too: by making the file too long, by laying bare a
//! bad row that was skipped while it came last, or by starting a group. These experiments tell.

use super::findings::Grounds;
use super::fragment::{Change, Fragment};
use super::limits::{MANY, MARGIN};
use super::procedure::{Procedure, Step};
use super::{Blame, Doubt, Stop};
use crate::proof::State;

/// The most last rows that a loader is taken to skip, and the most that load as one group.
pub(super) const REACH: usize = 4;

impl Procedure<'_> {
    /// The rows before `blame` load. Gives the row to go on with, if there is one.
    pub(super) fn among_rivals(&mut self, blame: &Blame, scope: &Fragment) -> Step<Option<Blame>> {
        // Once a row has loaded in a culprit's place, only the start of a run of them is in doubt.
        let found = &self.findings.culprits;
        let run = found.iter().rev().zip(1..).take_while(|(it, n)| it.row + n == blame.row).count();
        let followers = self.followers(blame.row - usize::from(blame.is_blank), scope);
        let is_usual = run != 1 && !found.is_empty() && self.stand_in.is_some();
        if is_usual && !followers.is_empty()
            || found.iter().rev().take(run).any(|it| it.is_from_here_on)
        {
            return Ok(Some(blame.clone()));
        }
        for &row in &followers {
            let is_next = row == followers[0];
            if self.passes(&self.with(&blame.before, row))? {
                if let Some(earlier) = self.sole_cause(blame, scope)? {
                    return Ok(Some(earlier));
                }
                self.stand_in.get_or_insert(row);
                let is_sure = is_next && (blame.is_blank || self.has_the_files_error(blame)?);
                return Ok(Some(blame.on(if is_sure { Grounds::Redo } else { Grounds::Step })));
            } else if is_next {
                self.rule_out_its_header(blame)?;
            }
        }
        if !self.has_rows(&blame.before) {
            return Ok(None);
        }
        self.again(&blame.before)?;
        self.keeps_failing(&blame.failing)?;
        if self.is_in_groups(blame, scope)? {
            return Ok(None);
        } else if !self.is_no_limit(blame)? {
            self.rule_out_a_limit(blame, scope)?;
        }
        match (self.laid_bare(blame, scope)?, followers.first()) {
            (None, Some(&next)) => {
                self.with_no_successor(blame, &self.between(next, &blame.before, scope))
            }
            (earlier, _) => Ok(earlier),
        }
    }

    /// An earlier row that it clashes with, if the next row to fail loads without that one too. The
    /// first row may set a format that many others lack.
    fn sole_cause(&mut self, blame: &Blame, scope: &Fragment) -> Step<Option<Blame>> {
        let is_due = self.findings.culprits.is_empty() && self.has_rows(&blame.before);
        if !is_due || !self.passes(&self.alone(blame))? {
            return Ok(None);
        }
        let Some(earlier) = self.laid_bare(blame, scope)? else { return Ok(None) };
        if earlier.grounds == Grounds::Undo {
            return Ok(Some(earlier));
        }
        let (span, rest) = ([blame.row, self.options.rows], &blame.rest);
        let next = self.halve(span, |it, row| Ok(!it.passes(&it.up_to(rest, row))?))?;
        Ok(self.passes(&self.up_to(&earlier.rest, next))?.then_some(earlier))
    }

    /// No row loads in its place, not even the `next`. The rows change from here on, or else each
    /// builds on the last.
    fn with_no_successor(&mut self, blame: &Blame, next: &Blame) -> Step<Option<Blame>> {
        let earlier = self.neighbours(blame.row, &blame.before);
        let gap =
            earlier.get(1).map_or(next.failing.clone(), |row| self.without(&blame.before, *row));
        let is_paddable = self.is_paddable(blame)?;
        // A loader that skips its last rows passes this.
        if !is_paddable && self.passes(&self.without(&blame.failing, earlier[0]))? {
            return Ok(None);
        }
        let (is_no_limit, mut blame) = (self.is_no_limit(blame)?, blame.on(Grounds::Redo));
        if is_paddable || self.passes(&gap)? {
            // The new rows load together or not at all, unless what is wanted is whole groups.
            let later = self.cut(&self.whole(), 0, blame.row - 1);
            let later = self.up_to(&later, blame.row - 1 + self.size(&blame.failing));
            if !is_paddable && self.fails(&later)? && self.passes(&self.alone(&blame))? {
                return Ok(None);
            }
            blame.is_from_here_on = is_no_limit && self.is_no_limit(next)?;
            return Ok(is_no_limit.then_some(blame));
        }
        // It is no limit either if the error is that of a gap or quotes the row, or a cell mends it.
        let has_words = self.wanted.as_ref().is_some_and(|it| it.headline().is_some());
        blame.is_irremovable = self.findings.culprits.is_empty()
            && (is_no_limit
                || has_words && self.fails(&gap)?
                || self.loader.quotes(&blame.failing, blame.row)?
                || self.mended(blame.row, earlier[0], &blame.failing)?.is_some());
        Ok(blame.is_irremovable.then_some(blame))
    }

    /// The next row, and some from further on, which are less likely to share a fault or a group.
    pub(super) fn followers(&self, row: usize, scope: &Fragment) -> Vec<usize> {
        let left = self.options.rows.saturating_sub(row).max(1);
        let from = |start| self.rows_of(&self.cut(scope, 0, row + start)).next();
        let mut rows = Vec::from_iter([0, left / 2, left / 4, left - 1].into_iter().flat_map(from));
        rows.dedup();
        rows
    }

    /// Where the first two rows of a part fail, and its last does too, its header is at fault.
    fn rule_out_its_header(&mut self, Blame { row, before, failing, .. }: &Blame) -> Step<()> {
        match self.loader.end_of_part(*row) {
            Some(last) if last > *row && !self.passes(&self.with(before, last))? => {
                self.last_pass.clone().map_or(Ok(()), |it| self.again(&it))?;
                Err(Stop::NotARowOfPart { row: *row, failed: failing.clone() }.into())
            }
            _ => Ok(()),
        }
    }

    /// The undo of the last row passes under a limit too, and where last rows are skipped.
    pub(super) fn is_bad_in_the_last_place(&mut self, blame: &Blame) -> Step<bool> {
        let (Blame { row, before, failing, .. }, is_tied) =
            (blame, self.has_the_files_error(blame)?);
        let earlier = self.neighbours(*row, before);
        let (previous, start) = (earlier[0], earlier[0].saturating_sub(MARGIN));
        let (moved_up, twin) = (
            self.cut(failing, start, previous),
            self.with(&self.cut(before, start, previous), previous),
        );
        let (size, may_be_chance) =
            (self.size(&moved_up), self.options.spare_seconds > 0.0 && !is_tied);
        let fails_elsewhere = self.fails(&moved_up)?
            && (is_tied || !may_be_chance && size > MANY || self.passes(&twin)?)
            && (!may_be_chance || self.keeps_failing(&moved_up)?);
        if fails_elsewhere {
            return Ok(true);
        }
        let exchanged = |of, rows| self.sets.changed(of, Change::Exchanged(rows));
        let clash = exchanged(failing, [previous, *row]);
        if self.is_paddable(blame)? || self.mended(*row, previous, failing)?.is_some() {
            // If the last two are out of order, or are all there is, either may be the wrong one.
            let is_either = self.passes(&self.without(failing, previous))?
                && (earlier.len() == 1
                    || !self.is_replaceable(*row, failing)? && self.passes(&clash)?);
            let both = Stop::Suspects(vec![previous, *row], Doubt::Replaceable);
            return if is_either { Err(both.into()) } else { Ok(true) };
        } else if !self.is_no_limit(blame)? {
            return Ok(false);
        } else if earlier.len() > 1 && self.keeps_failing(&self.without(failing, previous))? {
            return self.passes(&self.without(before, earlier[1]));
        }
        // It may clash with the row before it. Then it does so in either order, if order is free.
        let Some(&second) = earlier.get(1) else {
            return Ok(!blame.is_blank && self.keeps_failing(&clash)?);
        };
        let (sound, clash) = (exchanged(before, [second, previous]), self.without(&clash, second));
        Ok(!blame.is_blank
            && self.passes(&sound)?
            && self.keeps_failing(&clash)?
            && self.passes(&self.without(before, second))?)
    }

    /// Whether `failing` loads without a row beside this one, on either side.
    pub(super) fn is_replaceable(&mut self, row: usize, failing: &Fragment) -> Step<bool> {
        let others = self.neighbours(row, failing);
        let loads = |all, other: &usize| Ok(all && self.passes(&self.without(failing, *other))?);
        others.iter().try_fold(!others.is_empty(), loads)
    }

    /// An earlier row that fails with `blame` and the next few after it, as the one before does not.
    fn laid_bare(&mut self, blame: &Blame, scope: &Fragment) -> Step<Option<Blame>> {
        let (last, longer) = (blame.row - 1, self.up_to(scope, blame.row + REACH));
        let ending = |it: &Self, row| it.cut(&longer, row, last);
        let (mut low, mut high) = (last - 1, last);
        while high > 0 && !self.passes(&ending(self, low))? {
            (low, high) = (low.saturating_sub(4 * (high - low)), low);
        }
        let row = self.halve([low, high], |it, row| Ok(!it.passes(&ending(it, row))?))?;
        if !self.rows_of(scope).any(|it| it == row) {
            return Ok(None);
        }
        let it = self.between(row, &ending(self, row), scope);
        let is_alone = match self.row_before(row, scope) {
            Some(other) => self.keeps_failing(&self.without(&it.failing, other))?,
            // Where each row builds on the last, the first can go too, but no other.
            None if !self.passes(&self.without(&it.before, blame.row + 1))? => false,
            None if row == last || self.passes(&self.with(&it.before, row + 1))? => true,
            None if last > REACH => false,
            // A few first rows are unlike all the others, and either kind may be the wrong one.
            None => Err(Stop::Suspects(Vec::from_iter(row..=blame.row), Doubt::Replaceable))?,
        };
        let stands = is_alone && self.fails(&it.failing)? && self.passes(&it.before)?;
        stands.then(|| Ok(self.undone(&it, scope)?.unwrap_or(it))).transpose()
    }

    /// The end of a prefix that loads, from `row` on and within a group's reach.
    pub(super) fn end_of_group(&mut self, row: usize, scope: &Fragment) -> Step<Option<usize>> {
        for end in row..self.options.rows.min(row + REACH) {
            if self.passes(&self.up_to(scope, end))? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    /// Whether a prefix fails shortly before `blame`, or loads shortly after.
    fn is_in_groups(&mut self, blame: &Blame, scope: &Fragment) -> Step<bool> {
        for row in self.rows_of(&blame.before).rev().skip(1).take(2) {
            if self.ask(&self.up_to(scope, row))? != State::Old {
                return Ok(true);
            }
        }
        Ok(self.end_of_group(blame.row, scope)?.is_some())
    }

    /// If rows load only in groups, stops the search at the first group that does not.
    pub(super) fn rule_out_groups(&mut self, first: &Blame, scope: &Fragment) -> Step<()> {
        if !self.is_in_groups(first, scope)? {
            return Ok(());
        }
        let (rows, last) = (self.options.rows, first.row - 1);
        let start =
            self.halve([last, rows], |it, row| Ok(it.end_of_group(row, scope)?.is_none()))?;
        if start == 1 || !self.passes(&self.up_to(scope, start - 1))? {
            return Ok(());
        }
        Err(Stop::Suspects((start..=rows).take(REACH).collect(), Doubt::Group).into())
    }
}
