//! Which verdicts an answer of the plain search rests on.

use super::Premise::{BadEndIsGood, BaseIsBad, GoodEndIsBad};
use super::state::Bisect;
use crate::Verdict;

impl Bisect<'_> {
    /// The builds that would change the finding if their verdicts were false.
    pub(super) fn grounds(&self) -> Vec<usize> {
        if let Some(GoodEndIsBad(end) | BadEndIsGood(end) | BaseIsBad(end)) = self.false_premise {
            return vec![end];
        }
        let mut grounds = self.branches.edge_of(self.graph, &self.open);
        // Where a parent could not be judged, some descendant speaks for it.
        if self.options.find_fix
            && grounds.iter().any(|&it| self.verdicts[it] != Some(Verdict::Good))
        {
            grounds
                .extend(self.asked.iter().filter(|&&it| self.verdicts[it] == Some(Verdict::Good)));
        }
        grounds.extend(self.seen_bad.iter().filter(|&&it| self.is_open(it) || self.cleared[it]));
        grounds
    }

    /// A build that passed, as near to the boundary as can be.
    pub(super) fn witness(&self) -> Option<usize> {
        let is = |verdict| move |build: &usize| self.verdicts[*build] == Some(verdict);
        match self.options.find_fix {
            _ if self.is_over() => None,
            true => Some(self.tip).filter(is(Verdict::Bad)),
            false => self.last_good().filter(is(Verdict::Good)).or(self.newest_good),
        }
    }

    /// The oldest commit with an older bug whose branch reaches the candidates.
    pub(super) fn carrier(&self) -> Option<usize> {
        let edge = self.branches.edge_of(self.graph, &self.open);
        let is_reached = |&build: &usize| {
            self.branches.hold(build)
                && (self.is_open(build) || self.verdicts[build] == Some(Verdict::Bad))
        };
        self.open.iter().chain(&edge).find(|it| is_reached(it))?;
        let before_it = self.graph.ancestors(self.tip);
        self.seen_bad.iter().copied().filter(|&bad| self.cleared[bad] && before_it[bad]).min()
    }
}
