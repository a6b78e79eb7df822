//! The earlier rows without which a culprit would load.

use firstbad_results::Role;

use super::fragment::{Fragment, SetId};
use super::pieces::pieces_of;
use super::procedure::{Procedure, Step};
use super::stages::Halving;
use super::{Blame, Minimized};
use crate::minimiser::Minimiser;
use crate::proof::{Evidence, State};

impl Procedure<'_> {
    pub(super) fn minimize(&mut self, culprit: &Blame) -> Step<Minimized> {
        // A blank line may be at fault only with a row after it.
        let own = culprit.pieces().start
            ..self
                .sets
                .pieces(&self.up_to(&culprit.failing, culprit.row))
                .last()
                .map_or(0, |it| it.end);
        let own = self.sets.with(SetId::default(), own);
        let sets = self.sets;
        let with = |rows: &[usize]| {
            rows.iter().rev().fold(own, |set, &row| sets.with(set, pieces_of(row)))
        };
        let (mut rows, mut failing) = (Vec::new(), Fragment::new(own, 0..0));
        self.doubt = Some([1, culprit.row - 1]).filter(|_| culprit.row > 1);
        if culprit.row == 1 && self.size(&culprit.failing) <= 1 {
            failing = culprit.failing.clone();
        } else if self.is_spared(&failing)? {
            let mut minimiser = Minimiser::new(culprit.row - 1);
            failing = culprit.failing.clone();
            loop {
                rows = Vec::from_iter(minimiser.kept.iter().map(|place| place + 1));
                let Some(prefix) = minimiser.next() else { break };
                // Halving can use several workers.
                let mut search =
                    Halving::prefixes(Role::Minimize, with(&rows), 0, minimiser.failing);
                self.doubt = Some([1, search.bad]);
                if prefix > 0 {
                    self.bisect(&mut search)?;
                } else if !self.is_spared(&search.up_to(0))? {
                    search.bad = 0;
                } else if rows.len() >= self.options.max_bad() {
                    return Ok(Minimized { rows, failing, is_minimal: false });
                }
                if search.bad < minimiser.failing {
                    failing = search.up_to(search.bad);
                }
                minimiser.narrow(search.good, search.bad);
            }
        }

        // Where one row can make up for another, a row that was needed may be spare by now. The
        // earliest is not: the others have just loaded without it.
        self.doubt = None;
        let (mut place, mut unchecked) = (1, rows.len().saturating_sub(1));
        while unchecked > 0 {
            place %= rows.len();
            let fewer = Fragment { without: Some(rows[place]), ..Fragment::new(with(&rows), 0..0) };
            if self.is_spared(&fewer)? {
                (place, unchecked) = (place + 1, unchecked - 1);
            } else {
                rows.remove(place);

                (failing, unchecked) = (fewer, rows.len());
            }
        }
        Ok(Minimized { rows, failing, is_minimal: true })
    }

    /// Whether it loads or, under the proof, fails in another way than the culprit.
    fn is_spared(&mut self, fragment: &Fragment) -> Step<bool> {
        Ok(self.loads(Role::Minimize, fragment)? || self.state(fragment) == Some(State::Other))
    }
}
