//! Weights, with enough spread evenly that a wrong guess costs little.

use std::sync::Arc;

use super::rehearsal;
use crate::{Graph, Search, Stretch};

/// How many more probes than halving a search may take, on average over all culprits and at worst.
const MOST_ON_AVERAGE: f64 = 1.0;
const MOST_AT_WORST: usize = 3;
/// The share that is spread evenly is a whole number of these steps.
const STEPS: u32 = 16;
/// However cheap a wrong guess is, the weights are never trusted more than this.
const FEWEST_STEPS: u32 = 2;

/// How likely each candidate is, before any probe. The default takes all to be equally likely.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prior {
    /// For each build, what it has beyond the even share, in multiples of that.
    excess: Arc<[f64]>,
    /// The mean of that over the candidates.
    mean_excess: f64,
}

/// A search that a [`Prior`] can guide.
pub trait Guided: Search {
    /// Goes by `prior` from the next choice on. What it knows stays as it is.
    fn follow(&mut self, prior: Prior);
}

impl Prior {
    /// `weights` go by the builds' numbers, and one that is missing or no positive number counts as
    /// 0. The plain search is rehearsed for every culprit, and enough is spread evenly that it takes
    /// at most one probe more than halving on average, and three more than halving's worst.
    pub fn new(graph: &Graph, weights: &[f64]) -> Self {
        Self::as_long_as(graph, weights, || true)
    }

    /// The same, until `goes_on` says no. It then has the least spread that was shown to be enough.
    pub fn as_long_as(graph: &Graph, weights: &[f64], goes_on: impl Fn() -> bool) -> Self {
        let candidates = graph.candidates();
        let usable =
            |build: usize| weights.get(build).filter(|it| it.is_normal() && **it > 0.0).copied();
        let largest = candidates.clone().filter_map(usable).fold(0.0, f64::max);
        let mut shares = vec![0.0; graph.size()];
        candidates.clone().for_each(|it| shares[it] = usable(it).map_or(0.0, |it| it / largest));
        if shares[candidates.clone()].windows(2).all(|pair| pair[0] == pair[1]) {
            return Self::default();
        }
        let mean = shares.iter().sum::<f64>() / candidates.len() as f64;
        let Some(halving) = rehearsal::cost(graph, |_| 0.0, &goes_on) else {
            return Self::default();
        };
        // More spread is nearly always cheaper, and only a spread that was rehearsed is taken.
        let (mut too_few, mut enough, mut prior) = (FEWEST_STEPS - 1, STEPS, Self::default());
        while enough - too_few > 1 {
            let steps = too_few.midpoint(enough);
            let mean_excess = f64::from(STEPS - steps) / f64::from(steps);
            let excess: Arc<[f64]> = shares.iter().map(|it| it / mean * mean_excess).collect();
            let Some(cost) = rehearsal::cost(graph, |build| excess[build], &goes_on) else { break };
            if cost.mean <= halving.mean + MOST_ON_AVERAGE
                && cost.worst <= halving.worst + MOST_AT_WORST
            {
                (enough, prior) = (steps, Self { excess, mean_excess });
            } else {
                too_few = steps;
            }
        }
        prior
    }

    /// [`as_long_as`](Self::as_long_as) for a search that has only `stretch` left. `weights` and
    /// the prior go by the numbers of the whole history.
    pub fn within(stretch: &Stretch, weights: &[f64], goes_on: impl Fn() -> bool) -> Self {
        let builds = stretch.builds();
        let own = builds.iter().map(|&build| weights.get(build).copied().unwrap_or(0.0));
        let prior = Self::as_long_as(stretch.graph(), &Vec::from_iter(own), goes_on);
        let mut excess = vec![0.0; weights.len()];
        for (position, &build) in builds.iter().enumerate().filter(|it| *it.1 < weights.len()) {
            excess[build] = prior.excess(position);
        }
        Self { excess: excess.into(), ..prior }
    }

    /// The share of the probability that is spread evenly; 1 where there is nothing to go on.
    pub fn even_share(&self) -> f64 {
        1.0 / (1.0 + self.mean_excess)
    }

    /// How many times as likely as the average candidate `build` is.
    pub fn odds(&self, build: usize) -> f64 {
        (1.0 + self.excess(build)) * self.even_share()
    }

    pub(crate) fn excess(&self, build: usize) -> f64 {
        self.excess.get(build).copied().unwrap_or(0.0)
    }
}
