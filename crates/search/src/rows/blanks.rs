//! Tells a row from the blank lines that travel with it.

use firstbad_results::Role;

use super::pieces::pieces_of;
use super::procedure::{Procedure, Step};
use super::stages::Halving;
use super::{Blame, Fragment};

impl Procedure<'_> {
    /// Tells the row at which `search` ended from the blank lines around it.
    ///
    /// One probe loads the prefix that ends with the blank lines. If that passes and does not clear
    /// them, a second tries the row without them.
    pub(super) fn blame(&mut self, search: &Halving, whole: Fragment) -> Step<Blame> {
        let Fragment { fixed, run, .. } = whole.clone();
        let up_to = |end: usize| Fragment::new(fixed, run.start..end.max(run.start));
        let row = search.bad;
        let own = pieces_of(row);
        let mut blame =
            Blame { row, is_blank: false, before: up_to(own.start), failing: up_to(own.end) };
        let ends_blank = row == self.options.rows && run.end > own.end;
        if ends_blank && (own.end <= run.start || self.loads(Role::Blank, &blame.failing)?) {
            blame = Blame { row: row + 1, is_blank: true, before: blame.failing, failing: whole };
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
