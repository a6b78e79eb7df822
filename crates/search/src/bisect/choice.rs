//! Which candidates the plain search asks next.

use super::state::{Bisect, Detour};
use super::terrain;
use crate::cuts::{self, Spot};
use crate::math::distinct;
use crate::{AncestorSums, Verdict};

impl Bisect<'_> {
    pub(super) fn choose(&self, running: &[usize], free: usize) -> Vec<usize> {
        let suspects = self.options.suspects.as_deref();
        let is_unasked = |&build: &usize| self.is_askable(build) && self.is_open(build);
        let is_suspect = |build: usize| suspects.is_some_and(|suspects| suspects[build]);
        if self.open.iter().any(|&build| is_suspect(build) && self.is_askable(build)) {
            return self.cut(is_suspect, running, free);
        }
        // The hint says that the tip is the culprit, and only its parents can prove that.
        let mut parents: Vec<_> = self.graph.parents(self.tip).to_vec();
        parents.retain(|parent| is_suspect(self.tip) && is_unasked(parent));
        if parents.is_empty() {
            return self.cut(|_| true, running, free);
        }
        parents.into_iter().filter(|parent| !running.contains(parent)).take(free).collect()
    }

    /// Splits the candidates that `counts` into even parts.
    fn cut(&self, counts: impl Fn(usize) -> bool, running: &[usize], free: usize) -> Vec<usize> {
        let chances = self.chances_of_a_verdict();
        let chance = |at: usize| chances.as_ref().map_or(1.0, |chances| chances[at]);
        let counts = |build: usize| counts(build) && !self.branches.hold(build);
        let excess = |&build: &usize| if counts(build) { self.prior.excess(build) } else { 0.0 };
        let excess: Vec<f64> = self.open.iter().map(excess).collect();
        // Builds without a verdict can never be told apart, so a stretch of them weighs as little
        // as one build, but for the likely commits in it.
        let mass = |(at, &build)| if counts(build) { chance(at) + excess[at] } else { 0.0 };
        let masses: Vec<f64> = self.open.iter().enumerate().map(mass).collect();
        let sums = AncestorSums::new(self.graph, &self.open);
        let (below, borders) = (sums.of(&masses), sums.with_children(&excess));

        let mut pending: Vec<usize> =
            running.iter().filter_map(|build| self.open.binary_search(build).ok()).collect();
        pending.retain(|&at| self.open[at] != self.tip);
        pending.sort_unstable();
        let spots = (self.open.iter().enumerate())
            .filter(|&(_, &build)| self.is_askable(build) && counts(build))
            .filter(|(at, _)| pending.binary_search(at).is_err())
            .map(|(at, &build)| Spot {
                build,
                below: below[at],
                chance: chance(at),
                border: borders[at],
            });
        let aim = match self.options.detour {
            _ if chances.is_some() => cuts::Aim::Likeliest,
            Detour::Neighbours => cuts::Aim::NearestToMid,
            Detour::Adaptive | Detour::NextBest => cuts::Aim::Nearest,
        };
        let taken = pending.iter().map(|&at| below[at]).collect();
        cuts::place(spots.collect(), taken, masses.iter().sum(), free, aim)
    }

    /// For each candidate, unless none is unknown and plain bisection will do.
    fn chances_of_a_verdict(&self) -> Option<Vec<f64>> {
        let is_unknown = |build: usize| self.verdicts[build] == Some(Verdict::Unknown);
        if self.options.detour != Detour::Adaptive || !self.open.iter().any(|&b| is_unknown(b)) {
            return None;
        }
        let samples = distinct(self.asked.iter().map(|&build| (build, is_unknown(build))));
        Some(terrain::chances(&samples, &self.open, self.graph.size()))
    }
}
