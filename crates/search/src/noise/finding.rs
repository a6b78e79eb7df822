//! What a noisy search has found, whether it is over or not.

use super::fork::ForkState;
use super::search::Stage;
use super::{Model, NoisySearch, estimates, scatter};

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub finding: NoisyFinding,
    /// The probability of the finding; for a range, that the culprit is in it.
    pub confidence: f64,
    /// For each build of the graph, the probability that it is the culprit. What is missing from
    /// a sum of 1 is the probability that nothing changed.
    pub posterior: Vec<f64>,
    /// The failure rate or the metric's median on the older and the newer side of the likeliest
    /// culprit or, where there is no step, near the two ends.
    pub levels: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoisyFinding {
    /// One build has the confidence asked for.
    Found { culprit: usize },
    /// The search is not over or, if `hidden_by_unknowns`, can get no further. With the confidence
    /// asked for, the ascending `candidates` hold the culprit or nothing changed.
    Range { candidates: Vec<usize>, hidden_by_unknowns: bool, unchanged: f64 },
    /// That nothing changed has the confidence asked for. The `smallest_change` that would have been
    /// seen is a shift in the failure rate, or a step relative to the level. If `reversed`, the rate
    /// moved the other way, by more than chance.
    NoChange { smallest_change: Option<f64>, reversed: bool },
    /// A slope within the ascending `candidates` fits the runs better than a step at any build.
    Gradual { candidates: Vec<usize> },
    /// The step seems to be at `suspect`, but its `parent` has it already.
    Inherited { suspect: usize, parent: usize },
    /// A metric's builds differ by about `spread` in a way that repeats do not average out, and
    /// no step stands out from that.
    Scattered { spread: f64 },
    /// Nothing, or too little, could be judged.
    Undecided,
}

impl NoisyFinding {
    /// Whether it says that there is a change. A range does once "nothing changed" has under 5%.
    pub fn claims_change(&self) -> bool {
        matches!(
            self,
            Self::Found { .. } | Self::Gradual { .. } | Self::Range { unchanged: ..0.05, .. }
        )
    }
}

impl NoisySearch<'_> {
    /// What is known now. Before the search is over, that is a range.
    pub fn estimate(&self) -> Estimate {
        let mut posterior = self.belief.posterior(&self.cells);
        let unchanged = self.belief.unchanged;
        let range = |candidates: Vec<usize>, hidden_by_unknowns| {
            let inside: f64 = candidates.iter().map(|&build| posterior[build]).sum();
            (NoisyFinding::Range { candidates, hidden_by_unknowns, unchanged }, inside)
        };
        let mut sides = self.sides_of_likeliest();
        let (finding, confidence) = match &self.stage_if_stopped() {
            _ if self.trials.samples.len() < 2 => (NoisyFinding::Undecided, 0.0),
            &Stage::Found(culprit) => match self.objection(culprit) {
                Some(NoisyFinding::Inherited { parent, .. }) if self.branches.hold(parent) => {
                    range(vec![culprit], true)
                }
                Some(finding) => (finding, 0.0),
                None if self.forks_in(ForkState::Open).next().is_some() => {
                    range(vec![culprit], false)
                }
                None => (NoisyFinding::Found { culprit }, posterior[culprit]),
            },
            Stage::NoChange => {
                sides = self.sides_at_ends();
                let smallest_change = estimates::smallest_change(self.model, &sides);
                let reversed = self.model != Model::Metric && estimates::has_fallen(&sides);
                (NoisyFinding::NoChange { smallest_change, reversed }, unchanged)
            }
            Stage::Hidden(candidates) => range(candidates.clone(), true),
            Stage::Gradual { candidates, chance } => {
                // The likeliest step is only the middle of the slope.
                sides = self.sides_at_ends();
                posterior.fill(0.0);
                candidates.iter().for_each(|&it| posterior[it] = chance / candidates.len() as f64);
                (NoisyFinding::Gradual { candidates: candidates.clone() }, *chance)
            }
            Stage::Unanswered => range(self.suspects(), true),
            Stage::Open | Stage::Needs(_) => range(self.suspects(), false),
        };
        if self.is_fix {
            sides.iter_mut().flatten().for_each(|passed| *passed = 1.0 - *passed);
        }
        let levels = estimates::levels(self.model, &sides);
        Estimate { finding, confidence: confidence.min(1.0), posterior, levels }
    }

    /// What shows that the model does not fit, however sure it is of `suspect`.
    fn objection(&self, suspect: usize) -> Option<NoisyFinding> {
        let is_parent = |build: &usize| self.graph.parents(suspect).contains(build);
        if let Some(parent) = self.forks_in(ForkState::AlreadyChanged).find(is_parent) {
            return Some(NoisyFinding::Inherited { suspect, parent });
        } else if self.model != Model::Metric {
            return None;
        }
        let changed = &self.cells.all[self.belief.likeliest(&self.cells)].changed;
        let spread = scatter::hiding_the_step(&self.trials.samples, changed)?;
        Some(NoisyFinding::Scattered { spread })
    }

    fn suspects(&self) -> Vec<usize> {
        let mut suspects = self.suspect_parts().concat();
        suspects.sort_unstable();
        suspects
    }

    /// The values from the oldest and from the newest quarter of the history.
    fn sides_at_ends(&self) -> [Vec<f64>; 2] {
        let candidates = self.graph.candidates();
        let quarter = candidates.len() / 4;
        let values = |builds: std::ops::Range<usize>| {
            let inside = self.trials.samples.iter().filter(|s| builds.contains(&s.build));
            inside.flat_map(|sample| &sample.values).copied().collect()
        };
        [0..candidates.start + quarter, self.graph.bad_end() - quarter..candidates.end].map(values)
    }
}
