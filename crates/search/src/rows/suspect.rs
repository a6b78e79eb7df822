//! From the first prefix that fails to a row whose own contents turn a pass into that failure.

use firstbad_results::Role;

use super::findings::Grounds;
use super::fragment::Fragment;
use super::procedure::{Halt, Procedure, Step};
use super::rivals::REACH;
use super::{Blame, Doubt, Stop};
use crate::proof::{Evidence, State};

impl Procedure<'_> {
    /// `first` is where the prefixes of `scope` begin to fail.
    pub(super) fn suspect(&mut self, first: Blame, scope: &Fragment) -> Step<Blame> {
        let is_first = !self.has_rows(&first.before);
        let before = if is_first { State::Old } else { self.ask(&first.before)? };
        let is_last = self.rows_of(scope).next_back() <= Some(first.row);
        if self.options.is_malformed && before != State::Old {
            return Err(Stop::NotARow(scope.clone()).into());
        } else if before == State::Old {
            self.rule_out_a_small_excess(&first, scope)?;
        }
        if let Some(earlier) = self.swallowed_by(&first, scope)? {
            return Ok(earlier);
        }
        let mut found = match is_last && before == State::Old && !is_first {
            true => self.is_bad_in_the_last_place(&first)?.then(|| first.on(Grounds::Undo)),
            false => self.undone(&first, scope)?,
        };
        if found.is_none() && before == State::Old {
            found = self.among_rivals(&first, scope)?;
        }
        found.map_or_else(|| self.elsewhere(&first, before, scope), Ok)
    }

    /// The undo: `scope` without the row or, if that fails otherwise, with another in its place.
    pub(super) fn undone(&mut self, blame: &Blame, scope: &Fragment) -> Step<Option<Blame>> {
        let mut rest = self.known(&blame.rest);
        if self.options.all && self.state(&rest).is_none() {
            self.tries(Role::Rest, &rest)?;
        }
        if self.ask(&rest)? == State::Other && !self.is_padded(scope) {
            rest = self.padded(&rest);
        }
        // With no prefix that loads, nothing else speaks against the first row.
        let is_first = self.row_before(blame.row, scope).is_none() && !blame.is_blank;
        let is_in_doubt = is_first && !self.has_the_files_error(blame)?;
        if !self.passes(&rest)? || is_in_doubt && self.is_replaceable(blame.row, scope)? {
            return Ok(None);
        }
        self.stand_in = self.stand_in.or(self.followers(blame.row, scope).first().copied());
        Ok(Some(Blame { rest, ..blame.on(Grounds::Undo) }))
    }

    /// Where prefixes mislead, since they fail for being cut short.
    fn elsewhere(&mut self, first: &Blame, before: State, scope: &Fragment) -> Step<Blame> {
        // It looks the same if the loader has broken down, or the failure sought was an outage.
        self.last_pass.clone().map_or(Ok(()), |passed| self.again(&passed))?;
        if before == State::Other && !self.is_retry {
            self.again(scope)?;
            if !self.fails(scope)? {
                return Err(Halt::Outdated);
            }
        }
        let is_mended = self.ask(&first.rest)? == State::Other;
        if is_mended && let Some(it) = self.apart(first.row, true, scope)? {
            return Ok(it);
        } else if let Some(it) = self.by_leads(scope)? {
            return Ok(it);
        } else if before == State::Other
            && let Some(it) = self.left_open_before(first, scope)?
        {
            return Ok(it);
        }
        // Its words may change with what it is given.
        let sought = self.sought.take_if(|_| before == State::Other);
        let mut in_any_words = None;
        if sought.is_some() {
            let search = self.narrow(self.recalled(scope), scope)?;
            let first = self.blame(&search, scope.clone())?;
            if self.passes(&first.rest)? && !self.is_replaceable(first.row, scope)? {
                return self.suspect(first, scope);
            }
            (self.sought, in_any_words) = (sought, Some(first));
        }
        // A loader may count its rows, or skip the last ones. It then needs all the places filled.
        let donors = self.rows_of(scope).take(2).chain(self.followers(2, scope).get(1).copied());
        for donor in Vec::from_iter(donors.filter(|_| !self.is_padded(scope))) {
            if self.has_room_for(donor)? {
                return self.culprit_of(&self.padded(scope), None);
            }
        }
        let mut suspects = Vec::from_iter(in_any_words.iter().map(|it| it.row).chain([first.row]));
        suspects.dedup();
        if let Some(first) = in_any_words.filter(|_| self.options.all) {
            self.sought = None;
            return self.suspect(first, scope);
        }
        if let Some(it) = self.last_culprit(&first.before, scope)? {
            return Ok(it);
        }
        self.rule_out_groups(first, scope)?;
        if self.last_pass.is_none() {
            self.try_single_rows(scope)?;
        }
        Err(Stop::Suspects(suspects, Doubt::Replaceable).into())
    }

    /// An earlier row that leaves a quote open, if `first` loads without all such rows. A lenient
    /// loader reads on from there, and fails only at the next quote.
    fn swallowed_by(&mut self, first: &Blame, scope: &Fragment) -> Step<Option<Blame>> {
        let mut open = self.loader.open_rows().to_vec();
        let has = |row: &usize| self.row_before(row + 1, &first.before) == Some(*row);
        open.retain(|row| *row < first.row && has(row));
        let Some(&opener) = open.first() else { return Ok(None) };
        let mut sound = open.iter().fold(first.failing.clone(), |it, row| self.without(&it, *row));
        let needs_them = self.passes(&sound)?;
        if !needs_them {
            // The quote may have hidden another bad row.
            sound = self.with(&self.up_to(&sound, opener), first.row);
            if !self.passes(&sound)? {
                return Ok(None);
            }
        }
        for &row in open.iter().take(REACH) {
            let blame = self.between(row, &sound, scope);
            if self.fails(&blame.failing)? {
                return self.undone_or_redone(&blame, scope).map(Some);
            }
        }
        match needs_them {
            true => {
                Err(Stop::Suspects([open, vec![first.row]].concat(), Doubt::Replaceable).into())
            }
            false => Ok(None),
        }
    }

    /// The row before `first`, if that fails as the file does once any row follows it, as with a
    /// quote that it leaves open. The two rows after it must load without it.
    fn left_open_before(&mut self, first: &Blame, scope: &Fragment) -> Step<Option<Blame>> {
        let next = self.followers(first.row, scope).first().copied();
        let Some((row, next)) = self.row_before(first.row, scope).zip(next) else {
            return Ok(None);
        };
        let blame = self.between(row, &first.failing, scope);
        let stands = self.passes(&self.with(&blame.before, next))?
            && self.fails(&self.with(&first.before, next))?
            && self.passes(&blame.before)?;
        stands.then(|| self.undone_or_redone(&blame, scope)).transpose()
    }

    /// For a row that has turned a pass into the failure, and so needs no undo.
    fn undone_or_redone(&mut self, blame: &Blame, scope: &Fragment) -> Step<Blame> {
        Ok(self.undone(blame, scope)?.unwrap_or(blame.on(Grounds::Redo)))
    }

    /// Tries the two likeliest rows that the error points to.
    pub(super) fn by_leads(&mut self, scope: &Fragment) -> Step<Option<Blame>> {
        let mut leads = self.leads.rows.clone().into_iter().take(2);
        leads.find_map(|row| self.apart(row, false, scope).transpose()).transpose()
    }

    /// A row that fails as the file does, alone or with some rows before it. With it taken out,
    /// the file may load, or else that error may be gone: `is_mended`.
    fn apart(&mut self, row: usize, is_mended: bool, scope: &Fragment) -> Step<Option<Blame>> {
        let earlier = self.up_to(scope, row - 1);
        let lengths = [0, 1, 8, 64, 512, 4096].into_iter().filter(|it| *it < row);
        let lengths = lengths.take(if is_mended { usize::MAX } else { 1 });
        let stretches = lengths.map(|it| self.cut(&earlier, 0, row - 1 - it));
        let passed = self.last_pass.as_ref().map(|it| self.up_to(it, row - 1));
        for before in Vec::from_iter(stretches.chain(passed)) {
            let blame = self.between(row, &before, scope);
            // That is the last row's undo again, which proves nothing.
            if self.sets.pieces(&before) == self.sets.pieces(&blame.rest)
                || !self.fails(&blame.failing)?
            {
                continue;
            } else if let Some(undone) = self.undone(&blame, scope)? {
                return Ok(Some(undone));
            } else if self.passes(&before)? && self.is_the_only_one(&blame, is_mended)? {
                return Ok(Some(blame.on(Grounds::Redo)));
            }
        }
        Ok(None)
    }

    /// Any row of a group fails by itself, and the loader points to the first one that it has.
    fn is_the_only_one(&mut self, blame: &Blame, is_mended: bool) -> Step<bool> {
        let (row, rest, is_tied) = (blame.row, &blame.rest, self.has_the_files_error(blame)?);
        let leads = self.loader.leads(&self.known(rest))?;
        if is_tied && leads.iter().map(|it| it.abs_diff(row)).min() > Some(REACH) {
            return Ok(true);
        }
        let is_new = |it: &&usize| self.row_before(row, &blame.before) != Some(**it);
        let Some(&next) = self.neighbours(row, rest).first().filter(is_new) else {
            return Ok(false);
        };
        let twin = self.ask(&self.with(&blame.before, next))?;
        let keys = self.runs.all.iter().map(|it| &it.key).filter(|it| !self.is_padded(it));
        let failures = keys.filter(|it| self.state(it) == Some(State::New));
        let is_in_all = failures.map(|it| self.rows_of(it)).all(|mut it| it.any(|it| it == row));
        Ok(is_tied && twin == State::Old
            || (is_tied || is_mended && !self.has_another_error(blame)?)
                && is_in_all
                && self.end_of_group(row, &self.with(rest, row))?.is_none()
                && self.is_no_limit(blame)?)
    }

    /// The last row that fails with all the rows after it, so not for want of a later one. The
    /// `start` of the file stays, if that loads.
    pub(super) fn last_culprit(
        &mut self,
        start: &Fragment,
        scope: &Fragment,
    ) -> Step<Option<Blame>> {
        let loads = self.has_rows(start) && self.passes(start)?;
        let kept = self.rows_of(start).next_back().filter(|_| loads).unwrap_or(0);
        let (rows, after) = (self.options.rows, |it: &Self, row| it.cut(scope, kept, row));
        if !loads
            && !self.passes(&after(self, rows / 2))?
            && !self.passes(&after(self, rows - 1))?
        {
            return Ok(None);
        }
        let row = self.halve([kept, rows], |it, row| it.passes(&after(it, row)))?;
        let blame = self.between(row, &after(self, row), scope);
        // Of two rows that clash, this finds the first, which loads by itself.
        if !self.fails(&blame.failing)? || self.passes(&self.up_to(&blame.failing, row))? {
            return Ok(None);
        }
        let others = self.rows_of(&self.cut(&self.up_to(scope, row - 1), 0, kept)).rev().take(3);
        for other in others {
            if self.passes(&self.with(&blame.before, other))? {
                self.goes_backwards = true;
                return Ok(Some(self.undone(&blame, scope)?.unwrap_or(blame)));
            }
        }
        Ok(None)
    }
}
