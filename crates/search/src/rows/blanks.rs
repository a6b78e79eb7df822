//! Tells a row from the blank lines that travel with it.

use firstbad_results::Role;

use super::fragment::Change;
use super::pieces::pieces_of;
use super::procedure::{Procedure, Step};
use super::stages::Halving;
use super::{Blame, Fragment};
use crate::Verdict;

impl Procedure<'_> {
    /// Tells the row at which `search` ended from the blank lines around it.
    ///
    /// One probe loads the prefix that ends with the blank lines. If that passes and does not clear
    /// them, a second tries the row without them.
    pub(super) fn blame(&mut self, search: &Halving, whole: Fragment) -> Step<Blame> {
        let Fragment { fixed, run, .. } = whole.clone();
        let up_to = |end: usize| Fragment::new(fixed, run.start..end.max(run.start));
        // Nothing may have loaded, and the first row may be left out already.
        let held = self.rows_of(&self.cut(&whole, 0, search.bad.max(1) - 1)).next();
        let row = held.unwrap_or(search.bad);
        let own = pieces_of(row);
        let mut blame = Blame::new(row, [up_to(own.end), up_to(own.start), whole.clone()]);
        let ends_blank = row == self.options.rows && run.end > own.end;
        if ends_blank && (own.end <= run.start || self.loads(Role::Blank, &blame.failing)?) {
            blame = Blame {
                row: row + 1,
                is_blank: true,
                before: blame.failing,
                failing: whole.clone(),
                ..blame
            };
        } else if own.start >= run.start && self.loader.has_blank_before(row)? {
            let (with_blank, has_rows) = (up_to(own.start + 1), self.has_rows(&blame.before));
            if has_rows && !self.loads(Role::Blank, &with_blank)? {
                blame = Blame { is_blank: true, failing: with_blank, ..blame };
            } else if !has_rows || !self.is_blank_cleared(&blame)? {
                let earlier = self.sets.with(fixed, run.start..own.start);
                let bare = Fragment::new(earlier, own.start + 1..own.end);
                blame.is_blank = self.loads(Role::Blank, &bare)?;
            }
        }
        // The next search starts after it, unless the rows before it fail too.
        let before = self.runs.verdict(&blame.before);
        blame.rest = match before.is_some_and(|it| it != Verdict::Good) {
            true => self.sets.changed(&whole, Change::Without(blame.pieces())),
            false => Fragment::new(
                self.sets.with(fixed, blame.before.run.clone()),
                blame.pieces().end..self.end,
            ),
        };
        Ok(blame)
    }

    /// Some loaders forgive a blank line only at the very end, so a prefix that ends with it does
    /// not clear it. One that loaded between rows does, and so does an error that quotes the row.
    fn is_blank_cleared(&self, blame: &Blame) -> Step<bool> {
        let loaded = self.sets.pieces(&blame.before);
        let has_loaded_one = self.options.first_after_blank.map(pieces_of).is_some_and(|both| {
            loaded.iter().any(|run| run.start <= both.start && both.end <= run.end)
        });
        Ok(has_loaded_one || self.loader.quotes(&blame.failing, blame.row)?)
    }
}
