//! What a plain search would cost for each culprit, worked out before it begins.

use crate::cuts::{self, Aim, Spot};
use crate::{AncestorSums, Graph};

/// Only a merge of very many branches takes this long, and to follow it would be quadratic.
const DEEPEST: usize = 64;

/// The probes between the ends, with one worker and no unknowns, over all culprits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub mean: f64,
    pub worst: usize,
}

/// Each candidate weighs 1 and its `excess`. `None` if it was told not to go on.
pub fn cost(
    graph: &Graph,
    excess: impl Fn(usize) -> f64,
    goes_on: impl Fn() -> bool,
) -> Option<Cost> {
    let (mut total, mut worst) = (0, 0);
    let mut pending = vec![(Vec::from_iter(graph.candidates()), 0)];
    while let Some((open, probes)) = pending.pop() {
        if open.len() <= 2 || probes == DEEPEST {
            let probes = probes + usize::from(open.len() > 1);
            (total, worst) = (total + probes * open.len(), worst.max(probes));
            continue;
        } else if !goes_on() {
            return None;
        }
        let sums = AncestorSums::new(graph, &open);
        let excess: Vec<f64> = open.iter().map(|&build| excess(build)).collect();
        let masses: Vec<f64> = excess.iter().map(|excess| 1.0 + excess).collect();
        let (below, borders) = (sums.of(&masses), sums.with_children(&excess));
        let spot = |at| Spot { build: at, below: below[at], chance: 1.0, border: borders[at] };
        let spots = (0..open.len() - 1).map(spot).collect();
        for asked in cuts::place(spots, Vec::new(), masses.iter().sum(), 1, Aim::Nearest) {
            let is_below = sums.graph.ancestors(asked);
            for side in [true, false] {
                let left = open.iter().zip(&is_below).filter(|(_, is)| **is == side);
                pending.push((left.map(|(&build, _)| build).collect(), probes + 1));
            }
        }
    }
    Some(Cost { mean: total as f64 / graph.candidates().len() as f64, worst })
}
