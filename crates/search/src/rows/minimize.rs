//! The earlier rows without which a culprit would load.

use firstbad_results::RowRole;

use super::fragment::{Fragment, SetId};
use super::pieces::pieces_of;
use super::procedure::{Procedure, Step};
use super::stages::Halving;
use super::{Blame, Minimized};

impl Procedure<'_> {
    /// Each bisection finds the latest row that is needed beside those already found.
    pub(super) async fn minimize(&mut self, culprit: &Blame) -> Step<Minimized> {
        // A blank line may be at fault only with a row after it.
        let own = culprit.pieces().start..culprit.failing.run.end;
        let own = self.sets.with(SetId::default(), own);
        let (mut needed, mut rows) = (own, Vec::new());
        let mut failing = culprit.failing.clone();
        let mut last_in_doubt = culprit.row - 1;
        while last_in_doubt > 0 {
            self.doubt = Some([1, last_in_doubt]);
            let alone = Fragment::new(needed, 0..0);
            if !self.loads(RowRole::Minimize, &alone).await? {
                failing = alone;
                break;
            } else if rows.len() >= self.options.max_bad {
                return Ok(Minimized { rows, failing, is_minimal: false });
            }
            let mut search = Halving::prefixes(RowRole::Minimize, needed, 0, last_in_doubt);
            self.bisect(&mut search).await?;
            if search.bad < last_in_doubt {
                failing = search.up_to(search.bad);
            }
            needed = self.sets.with(needed, pieces_of(search.bad));
            rows.insert(0, search.bad);
            last_in_doubt = search.bad - 1;
        }

        // Where one row can make up for another, a row that was needed may be spare by now. The
        // earliest is not: the others have just loaded without it.
        self.doubt = None;
        let (mut place, mut unchecked) = (1, rows.len().saturating_sub(1));
        while unchecked > 0 {
            place %= rows.len();
            let fewer = Fragment { without: Some(rows[place]), ..Fragment::new(needed, 0..0) };
            if self.loads(RowRole::Minimize, &fewer).await? {
                (place, unchecked) = (place + 1, unchecked - 1);
            } else {
                rows.remove(place);
                needed = rows.iter().fold(own, |set, &row| self.sets.with(set, pieces_of(row)));
                (failing, unchecked) = (fewer, rows.len());
            }
        }
        Ok(Minimized { rows, failing, is_minimal: true })
    }
}
