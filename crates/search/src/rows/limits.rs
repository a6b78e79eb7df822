//! Whether a row fails for what it holds, or only because it makes the file too large.

use super::procedure::{Procedure, Step};
use super::{Blame, Doubt, Fragment, Stop};

/// Rows differ in length, so this many go where a limit on bytes is to be ruled out.
pub(super) const MARGIN: usize = 8;
/// With more rows than these, a control that the answer can do without waits for spare time.
pub(super) const MANY: usize = 1000;

impl Procedure<'_> {
    /// Whether the rows before it load with copies in all the other places, and the first does too.
    pub(super) fn is_paddable(&mut self, Blame { before, .. }: &Blame) -> Step<bool> {
        let first = self.rows_of(before).next().filter(|_| !self.is_padded(before));
        first.map_or(Ok(false), |row| {
            Ok(self.passes(&self.padded(before))? && self.has_room_for(row)?)
        })
    }

    /// Its last few earlier rows, and its first few. A row that it clashes with is in only one.
    fn stretches(&self, Blame { before, .. }: &Blame) -> Option<[[usize; 2]; 2]> {
        let earlier = Vec::from_iter(self.rows_of(before));
        let (count, last) = (MARGIN.min(earlier.len() / 2), earlier.len().saturating_sub(1));
        (count > 0).then(|| [[earlier[last - count], earlier[last]], [0, earlier[count - 1]]])
    }

    /// Whether it fails among clearly fewer rows than are known to load.
    pub(super) fn is_no_limit(&mut self, blame: &Blame) -> Step<bool> {
        let enough = (self.size(&blame.failing) + MARGIN).min(self.options.rows);
        let Some(both) = self.stretches(blame).filter(|_| !self.has_loaded(|it| it >= enough))
        else {
            return Ok(true);
        };
        for [low, high] in both {
            let twin = self.with(&self.cut(&blame.before, low, high), both[0][1]);
            let fewer = self.with(&self.cut(&blame.failing, low, high), blame.row);
            if self.fails(&fewer)? && self.passes(&twin)? && self.keeps_failing(&fewer)? {
                return Ok(true);
            }
        }
        self.is_paddable(blame)
    }

    /// A file that is a few bytes too large loads without a long row near its end, and with a short
    /// one in its place. But that row then loads with fewer before it, whichever of them go.
    pub(super) fn rule_out_a_small_excess(&mut self, blame: &Blame, scope: &Fragment) -> Step<()> {
        let later = self.size(scope).saturating_sub(self.size(&blame.failing));
        let may_wait = later > 0 && self.options.rows > MANY && self.options.spare_seconds == 0.0;
        if later >= MARGIN || may_wait || self.has_the_files_error(blame)? {
            return Ok(());
        }
        let Some(both) = self.stretches(blame) else { return Ok(()) };
        for [low, high] in both {
            if !self.passes(&self.cut(&blame.failing, low, high))? {
                return Ok(());
            }
        }
        self.keeps_failing(&blame.failing)?;
        self.rule_out_a_limit(blame, scope)?;
        Err(Stop::Suspects(vec![blame.row], Doubt::Replaceable).into())
    }

    /// Stops the search if the file's last rows begin to fail at about the same number.
    pub(super) fn rule_out_a_limit(&mut self, blame: &Blame, scope: &Fragment) -> Step<()> {
        let (rows, size) = (self.options.rows, self.size(&blame.failing));
        let last = |it: &Self, count: usize| it.cut(scope, 0, rows - count);
        for [few, many] in [[size - 1, size], [size / 2, rows.min(2 * size)]] {
            if self.passes(&last(self, few))?
                && self.fails(&last(self, many))?
                && !self.has_room_for(blame.row)?
            {
                let other = self.halve([few, many], |it, count| it.fails(&last(it, count)))?;
                let counts = [size.min(other), size.max(other)];
                return Err(Stop::TooMany { counts, failed: self.known(&blame.failing) }.into());
            }
        }
        Ok(())
    }
}
