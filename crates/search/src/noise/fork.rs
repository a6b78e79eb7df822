//! The check of a culprit's parents that lie outside the search.
//!
//! The model takes such a parent to be like the good end that descends from it. If something got
//! better between the two, the first commit of the branch looks like a step that it never made.

use super::NoisySearch;
use super::cells::Cells;
use super::trials::Sample;
use crate::Graph;

/// After this many unknowns in a row, the good end must vouch for the parent after all.
const PATIENCE: usize = 3;
/// Overturning the search takes this many times less doubt than upholding it.
const RELUCTANCE: f64 = 5.0;

#[derive(Clone, Debug)]
pub struct Fork {
    pub parent: usize,
    pub state: ForkState,
    values: Vec<f64>,
    unknowns_in_a_row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForkState {
    Open,
    /// The parent is like the older builds, or cannot be judged.
    Upheld,
    AlreadyChanged,
}

impl Fork {
    pub fn new(parent: usize) -> Self {
        Self { parent, state: ForkState::Open, values: Vec::new(), unknowns_in_a_row: 0 }
    }
}

impl NoisySearch<'_> {
    pub(super) fn outside_parents(&self, build: usize) -> impl Iterator<Item = usize> {
        let inside = self.graph.builds();
        self.graph.parents(build).iter().copied().filter(move |parent| !inside.contains(parent))
    }

    pub(super) fn forks_in(&self, state: ForkState) -> impl Iterator<Item = usize> {
        self.forks.iter().filter(move |fork| fork.state == state).map(|fork| fork.parent)
    }

    pub(super) fn record_at_fork(&mut self, build: usize, value: Option<f64>) {
        let is_due = |fork: &Fork| fork.parent == build && fork.state == ForkState::Open;
        let Some(place) = self.forks.iter().position(is_due) else { return };
        let fork = &mut self.forks[place];
        fork.values.extend(value);
        fork.unknowns_in_a_row = if value.is_some() { 0 } else { fork.unknowns_in_a_row + 1 };
        self.forks[place].state = self.state_of(&self.forks[place]);
    }

    fn state_of(&self, fork: &Fork) -> ForkState {
        let doubt = 1.0 - self.confidence;
        let changed = (!fork.values.is_empty()).then(|| self.chance_of_changed(&fork.values));
        match changed {
            Some(changed) if changed >= 1.0 - doubt / RELUCTANCE => ForkState::AlreadyChanged,
            Some(changed) if changed <= doubt => ForkState::Upheld,
            _ if fork.unknowns_in_a_row >= PATIENCE => ForkState::Upheld,
            _ => ForkState::Open,
        }
    }

    /// Sets the values between all that the search saw on its two sides, and asks where the step is.
    fn chance_of_changed(&self, values: &[f64]) -> f64 {
        let [older, newer] = self.sides_of_likeliest();
        let line = Graph::line(3);
        let mut cells = Cells::new(&line);
        let sample = |(build, values)| {
            cells.split(&line.ancestors(build));
            Sample { build, values }
        };
        let samples: Vec<_> =
            [older, values.to_vec(), newer].into_iter().enumerate().map(sample).collect();
        let posterior = self.belief_from(&samples, &cells, &self.rates).posterior(&cells);
        posterior[1] / (posterior[1] + posterior[2])
    }
}
