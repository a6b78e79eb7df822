//! The fragments that are made for a proof, and what the loader makes of them.

use firstbad_results::Role;

use super::Blame;
use super::fragment::{Change, Fragment};
use super::heard::verdict_of;
use super::pieces::{end_of, piece_of, pieces_of, rows_before};
use super::procedure::{Procedure, Step, changed_its_verdict};
use crate::Verdict;
use crate::proof::{Claim, Evidence, Ruling, Runs, State};

impl Evidence for Procedure<'_> {
    type Probe = Fragment;

    fn runs(&self) -> &Runs<Fragment> {
        &self.runs
    }

    fn state(&self, fragment: &Fragment) -> Option<State> {
        let known = self.runs.of(fragment).rfind(|run| run.verdict != Verdict::Unknown);
        let run = known.or(self.runs.of(fragment).next())?;
        Some(match (run.verdict, verdict_of(run, &self.runs, self.sought.as_ref())) {
            (Verdict::Good, _) => State::Old,
            (_, Verdict::Bad) => State::New,
            (_, Verdict::Good) => State::Other,
            _ => State::Unknown,
        })
    }
}

impl Procedure<'_> {
    pub(super) fn rows_of(&self, of: &Fragment) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let pieces = self.sets.pieces(of).into_iter();
        pieces.flat_map(|run| rows_before(run.start) + 1..=rows_before(run.end))
    }

    pub(super) fn without(&self, fragment: &Fragment, row: usize) -> Fragment {
        self.sets.changed(fragment, Change::Without(pieces_of(row)))
    }

    /// Without the blank lines before it, if the file has any.
    pub(super) fn with(&self, fragment: &Fragment, row: usize) -> Fragment {
        let start = self.options.first_after_blank.map_or(end_of(row - 1), |_| piece_of(row));
        self.sets.changed(fragment, Change::Back(start..end_of(row)))
    }

    /// Without the rows after `low`, up to `high`.
    pub(super) fn cut(&self, fragment: &Fragment, low: usize, high: usize) -> Fragment {
        self.sets.changed(fragment, Change::Without(end_of(low)..end_of(high)))
    }

    pub(super) fn up_to(&self, fragment: &Fragment, row: usize) -> Fragment {
        self.cut(fragment, row, self.options.rows + 1)
    }

    /// Its failing fragment, without the rows before it.
    pub(super) fn alone(&self, blame: &Blame) -> Fragment {
        self.known(&self.cut(&blame.failing, 0, blame.row - 1))
    }

    /// The step that adds `row` to `before`.
    pub(super) fn between(&self, row: usize, before: &Fragment, scope: &Fragment) -> Blame {
        let before = self.without(before, row);
        Blame::new(row, [self.with(&before, row), before, self.without(scope, row)])
    }

    /// As long as the file, with a copy of a neighbour for each row that is left out.
    pub(super) fn padded(&self, fragment: &Fragment) -> Fragment {
        self.sets.changed(fragment, Change::Padded(self.options.rows))
    }

    /// Whether as many copies of `row` load as the file has rows.
    pub(super) fn has_room_for(&mut self, row: usize) -> Step<bool> {
        self.passes(&self.sets.copies(row, self.options.rows))
    }

    pub(super) fn is_padded(&self, fragment: &Fragment) -> bool {
        self.size(&self.with(&self.up_to(fragment, 0), 1)) > 1
    }

    pub(super) fn row_before(&self, row: usize, among: &Fragment) -> Option<usize> {
        self.rows_of(&self.up_to(among, row - 1)).next_back()
    }

    /// The nearest two, one on each side if there is one.
    pub(super) fn neighbours(&self, row: usize, among: &Fragment) -> Vec<usize> {
        let mut later = self.rows_of(&self.cut(among, 0, row));
        let earlier = self.rows_of(&self.up_to(among, row - 1)).rev();
        later.next().into_iter().chain(earlier).chain(later).take(2).collect()
    }

    pub(super) fn size(&self, fragment: &Fragment) -> usize {
        self.sets.summary(fragment).1
    }

    /// Whether a fragment has loaded whose number of rows `fits`.
    pub(super) fn has_loaded(&self, fits: impl Fn(usize) -> bool) -> bool {
        self.runs.all.iter().any(|it| it.failure.is_none() && fits(self.size(&it.key)))
    }

    /// The name under which these contents have been run, if they have.
    pub(super) fn known(&self, fragment: &Fragment) -> Fragment {
        let contents = self.sets.summary(fragment);
        let mut earlier = self.runs.of(fragment).chain(&self.runs.all).map(|run| &run.key);
        earlier.find(|it| self.sets.summary(it) == contents).unwrap_or(fragment).clone()
    }

    /// Runs `fragment`, unless its contents have been run.
    pub(super) fn ask(&mut self, fragment: &Fragment) -> Step<State> {
        let fragment = self.known(fragment);
        // An earlier sitting may have ended in an outage, after the file's own failure.
        let repeats = self.runs.of(&fragment).skip(1);
        let is_old = repeats.last().is_some_and(|it| it.timing.is_past);
        if self.state(&fragment).is_none_or(|it| it == State::Other && is_old) {
            self.tries(Role::Confirm, &fragment)?;
        }
        Ok(self.state(&fragment).unwrap_or(State::Unknown))
    }

    pub(super) fn passes(&mut self, fragment: &Fragment) -> Step<bool> {
        Ok(self.ask(fragment)? == State::Old)
    }

    /// Whether it fails as the file does.
    pub(super) fn fails(&mut self, fragment: &Fragment) -> Step<bool> {
        Ok(self.ask(fragment)? == State::New)
    }

    /// The same, and twice more, since a chance failure would convict here.
    pub(super) fn keeps_failing(&mut self, fragment: &Fragment) -> Step<bool> {
        let (fails, fragment) = (self.fails(fragment)?, self.known(fragment));
        while fails && self.runs.of(&fragment).count() < 3 {
            self.again(&fragment)?;
        }
        Ok(fails)
    }

    /// Runs `fragment`, which must not change a verdict that it has.
    pub(super) fn again(&mut self, fragment: &Fragment) -> Step<()> {
        let fragment = &self.known(fragment);
        self.tries(Role::Confirm, fragment)?;
        let was = |verdict| self.runs.of(fragment).any(|it| it.verdict == verdict);
        if was(Verdict::Good) && was(Verdict::Bad) {
            Err(changed_its_verdict(fragment))
        } else {
            Ok(())
        }
    }

    /// Makes the experiments that are due to the step from `without` to `with`.
    pub(super) fn rule(
        &mut self,
        [without, with]: [&Fragment; 2],
        is_undo: bool,
        needs_redo: bool,
    ) -> Step<Ruling> {
        let (without, with) = (self.known(without), self.known(with));
        let undo = is_undo.then(|| without.clone());
        let needs_redo = needs_redo || self.options.is_partial;
        let claim = Claim { with, without: vec![without], undo, needs_redo };
        loop {
            match claim.rule(self) {
                Ok(ruling) => return Ok(ruling),
                Err(due) => self.again(&due)?,
            }
        }
    }

    /// Whether the file's error says all that this fragment's does, with the same values.
    pub(super) fn is_part_of_the_error(&self, failed: &Fragment) -> bool {
        let both = self.runs.failure(&self.known(failed)).zip(self.wanted.as_ref());
        both.is_some_and(|(own, wanted)| own.is_part_of(wanted))
    }

    /// Whether that error also points to the row. The file has every later row, so the error is not
    /// for want of one.
    pub(super) fn has_the_files_error(&self, Blame { row, failing, .. }: &Blame) -> Step<bool> {
        Ok(self.is_part_of_the_error(failing)
            && (self.loader.quotes(&self.known(failing), *row)?
                || self.points_to(failing, *row)?
                || self.loader.leads(&self.whole())? == [*row]))
    }

    /// Whether the file's error points to other rows, and has other values.
    pub(super) fn has_another_error(&self, Blame { row, failing, .. }: &Blame) -> Step<bool> {
        let leads = self.loader.leads(&self.whole())?;
        Ok(!self.is_part_of_the_error(failing) && !leads.is_empty() && !leads.contains(row))
    }

    pub(super) fn points_to(&self, failed: &Fragment, row: usize) -> Step<bool> {
        Ok(self.loader.leads(&self.known(failed))?.contains(&row))
    }

    /// The least number after `low`, up to `high`, that `holds`.
    pub(super) fn halve(
        &mut self,
        [mut low, mut high]: [usize; 2],
        mut holds: impl FnMut(&mut Self, usize) -> Step<bool>,
    ) -> Step<usize> {
        while high - low > 1 {
            let middle = low.midpoint(high);
            if holds(self, middle)? { high = middle } else { low = middle }
        }
        Ok(high)
    }
}
