//! Tells a culprit from the rows beside it: from one before it, which the loader forgives while it
//! comes last, and from those after it, which it may only need.

use std::ops::Range;

use firstbad_results::{Check, Role};

use super::fragment::Fragment;
use super::pieces::{end_of, piece_of, rows_before};
use super::procedure::{Procedure, Step};
use super::stages::Halving;
use super::{Blame, Doubt, Stop};
use crate::Verdict;

/// The most rows that are looked at as one group, such as the entries of a transaction.
const LARGEST_GROUP: usize = 4;

impl Procedure<'_> {
    /// Loads the failing prefix with the next row in the culprit's place. Where that fails, finds
    /// out whether another row is at fault.
    pub(super) fn single_out(&mut self, blame: Blame) -> Step<(Blame, Check)> {
        let (row, rows) = (blame.row, self.options.rows);
        let is_first = row <= first_row(&blame);
        if blame.is_blank || row == rows && is_first {
            return Ok((blame, Check::Held));
        } else if row == rows {
            let verdict = self.tries(Role::Confirm, &self.with(&blame, row - 2, row))?;
            if verdict == Verdict::Good && self.loader.is_misshapen(row - 1)? {
                return Ok((self.forgiven(&blame, row - 1), Check::Open));
            } else if verdict == Verdict::Good {
                self.doubts(Doubt::LastTwo(row));
            }
            self.stand_in = (verdict == Verdict::Bad).then_some(row - 1);
            return Ok((blame, if verdict == Verdict::Bad { Check::Held } else { Check::Open }));
        }

        for follower in self.followers(row) {
            match self.tries(Role::Confirm, &self.with(&blame, row - 1, follower))? {
                Verdict::Bad if follower == row + 1 => self.rule_out_its_header(&blame)?,
                Verdict::Bad => {}
                Verdict::Good => {
                    self.stand_in = Some(follower);
                    return Ok((blame, Check::Held));
                }
                Verdict::Unknown => return Ok((blame, Check::Open)),
            }
        }
        if !is_first {
            self.repeat(Role::Confirm, &blame.before, true)?;
            for follower in self.followers(row) {
                self.vouch_for(&self.with(&blame, row - 1, follower), None)?;
            }
            if let Some(suspect) = self.forgiven_row(&blame)? {
                return Ok((self.forgiven(&blame, suspect), Check::Held));
            }
        }
        let Some(start) = self.failing_group(&blame)? else {
            return Ok((blame, Check::Held));
        };
        self.doubts(Doubt::Grouped { first: row, row: start });
        Ok((at(&blame, start), Check::Open))
    }

    /// Moves the blame to an earlier `row`, which loads while it comes last.
    fn forgiven(&mut self, blame: &Blame, row: usize) -> Blame {
        self.doubts(Doubt::Forgiven(row));
        Blame { failing: blame.failing.clone(), ..at(blame, row) }
    }

    /// Where the first two rows of a part fail, and its last does too, its header is at fault.
    fn rule_out_its_header(&mut self, blame: &Blame) -> Step<()> {
        let row = blame.row;
        let Some(last) = self.loader.end_of_part(row) else { return Ok(()) };
        let in_its_place = self.with(blame, row - 1, last);
        if last == row || last > row + 1 && self.loads(Role::Confirm, &in_its_place)? {
            return Ok(());
        } else if self.has_rows(&blame.before) {
            self.repeat(Role::Confirm, &blame.before, true)?;
        }
        Err(Stop::NotARowOfPart { row, failed: blame.failing.clone() }.into())
    }

    /// The next row, and one from further on, which is less likely to share a fault with `row` or
    /// to need it.
    pub(super) fn followers(&self, row: usize) -> Vec<usize> {
        let mut followers = vec![row + 1, (row + 1 + self.options.rows).div_ceil(2)];
        followers.dedup();
        followers
    }

    /// The rows of this search up to `last`, and then one `more`.
    fn with(&self, blame: &Blame, last: usize, more: usize) -> Fragment {
        let Fragment { fixed, run, .. } = up_to(blame, last);
        Fragment::new(self.sets.with(fixed, run), piece_of(more)..end_of(more))
    }

    /// An earlier row that loads only while no sound row follows it.
    fn forgiven_row(&mut self, blame: &Blame) -> Step<Option<usize>> {
        let (row, first, followers) = (blame.row, first_row(blame), self.followers(blame.row));
        let far = followers.get(1).copied().filter(|&far| far < self.options.rows);
        let before_pair = |from: usize| {
            let pair = self.sets.with(blame.before.fixed, piece_of(from)..end_of(from + 1));
            Halving::prefixes(Role::Confirm, pair, blame.before.run.start, row - 2)
        };
        let (mut search, further) = (before_pair(row), far.map(before_pair));
        let (suspect, sound_row);
        if self.loads(Role::Confirm, &search.up_to(row - 2))? {
            (suspect, sound_row) = (row - 1, row);
        } else if row - 1 > first && self.loads(Role::Confirm, &search.up_to(0))? {
            // Several bad rows in a row are forgiven together, so the first of them is looked for.
            self.bisect(&mut search)?;
            (suspect, sound_row) = (search.bad, row);
            // A row that these two merely repeat loads with others after it.
            for &follower in followers.iter().rev() {
                if self.loads(Role::Confirm, &self.with(blame, suspect, follower))? {
                    return Ok(None);
                }
            }
            if !self.loads(Role::Confirm, &up_to(blame, suspect))? {
                return Ok(None);
            }
        } else if let Some(further) = further
            && self.loads(Role::Confirm, &further.up_to(row - 2))?
        {
            // The culprit is bad as well.
            (suspect, sound_row) = (row - 1, row + 1);
        } else {
            return Ok(None);
        }
        // Where each row must follow from the last, any gap fails, and the first row is innocent.
        let beyond = far.unwrap_or(self.options.rows).max(sound_row + 2);
        if suspect > first {
            return Ok(Some(suspect));
        } else if beyond > self.options.rows {
            return Ok((suspect == row - 1).then_some(suspect));
        }
        let one = self.sets.with(blame.before.fixed, piece_of(sound_row)..end_of(sound_row));
        let gapped = Fragment::new(one, piece_of(beyond)..end_of(beyond));
        Ok(self.loads(Role::Confirm, &gapped)?.then_some(suspect))
    }

    /// If the culprit loads with a few rows more, halves on for the first group that does not load,
    /// and gives its first row.
    fn failing_group(&mut self, blame: &Blame) -> Step<Option<usize>> {
        let mut bad = self.options.rows;
        let ends = blame.row + 1..bad.min(blame.row + LARGEST_GROUP);
        let Some(mut good) = self.first_to_load(blame, ends)? else { return Ok(None) };
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            match self.first_to_load(blame, middle..bad.min(middle + LARGEST_GROUP))? {
                Some(end) => good = end,
                None => bad = middle,
            }
        }
        let start = good + 1;
        // The answer must rest on a failure of its own.
        if self.runs.failure(&up_to(blame, start)).is_none() {
            self.repeat(Role::Confirm, &up_to(blame, start), false)?;
        }
        Ok(Some(start))
    }

    fn first_to_load(&mut self, blame: &Blame, ends: Range<usize>) -> Step<Option<usize>> {
        for end in ends {
            let prefix = up_to(blame, end);
            let has_failed = self.runs.verdict(&prefix) == Some(Verdict::Bad);
            if !has_failed && self.loads(Role::Confirm, &prefix)? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }
}

pub(super) fn first_row(blame: &Blame) -> usize {
    rows_before(blame.before.run.start) + 1
}

/// The prefix of the search for `blame` that ends with the row `last`.
fn up_to(blame: &Blame, last: usize) -> Fragment {
    let start = blame.before.run.start;
    Fragment::new(blame.before.fixed, start..end_of(last).max(start))
}

/// Another row of the same search, as the culprit.
fn at(blame: &Blame, row: usize) -> Blame {
    Blame { row, is_blank: false, before: up_to(blame, row - 1), failing: up_to(blame, row) }
}
