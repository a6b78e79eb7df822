//! The Bayesian search for a flaky test or a noisy number.
//!
//! It keeps a probability for each candidate and for "nothing changed", with the failure rates or
//! the levels integrated out, and asks the build whose answer is expected to tell the most.

mod axis;
mod belief;
mod cells;
mod choice;
mod estimates;
mod levels;
mod metric;
mod rates;
mod scatter;
mod stopping;
mod trials;

use crate::{AncestorSums, Graph, Observation, Search, Verdict};
use belief::Belief;
use cells::Cells;
use rates::RatePrior;
use stopping::{Ending, Stage};
use trials::Trials;

/// What a probe tells, and how the culprit changes that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    /// A test fails more often from the culprit on.
    Flaky,
    /// The same, with both failure rates given, each from 0 to 1. Enough data overrules them.
    KnownRates { good: f64, bad: f64 },
    /// The level of a number steps up or down.
    Metric,
}

/// What a noisy search knows.
#[derive(Clone, Debug, PartialEq)]
pub struct NoisyOutcome {
    pub finding: NoisyFinding,
    /// The probability of the finding; for a range, that the culprit is in it.
    pub confidence: f64,
    /// For each build of the graph, the probability that it is the culprit. What is missing from
    /// a sum of 1 is the probability that nothing changed.
    pub posterior: Vec<f64>,
    /// The failure rate or the metric's median on the good and on the bad side of the likeliest
    /// culprit or, where nothing changed, near the two ends.
    pub levels: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoisyFinding {
    Found {
        culprit: usize,
    },
    Range {
        /// Ascending. If something changed, they hold the culprit with the confidence asked for.
        candidates: Vec<usize>,
        hidden_by_unknowns: bool,
        /// The probability that nothing changed.
        unchanged: f64,
    },
    NoChange {
        /// What would have been seen: a rise in the failure rate, or a step relative to the level.
        smallest_change: Option<f64>,
    },
    /// A metric's builds differ by about `spread` in a way that repeats do not average out, and
    /// no step stands out from that.
    Scattered {
        spread: f64,
    },
    /// Nothing, or too little, could be judged.
    Undecided,
}

/// A search that asks builds repeatedly, until one answer has the confidence asked for.
#[derive(Clone, Debug)]
pub struct NoisySearch<'g> {
    graph: &'g Graph,
    model: Model,
    confidence: f64,
    rates: RatePrior,
    /// A second prior, which keeps a lucky streak from naming a culprit.
    sceptic: Option<RatePrior>,
    sums: AncestorSums,
    trials: Trials,
    cells: Cells,
    belief: Belief,
    stage: Stage,
}

impl<'g> NoisySearch<'g> {
    /// `confidence` lies between 0 and 1, and the graph has at least one candidate.
    pub fn new(graph: &'g Graph, model: Model, confidence: f64) -> Self {
        let cells = Cells::new(graph);
        let given = match model {
            Model::KnownRates { good, bad } => Some([good, bad]),
            Model::Flaky | Model::Metric => None,
        };
        let mut search = Self {
            graph,
            model,
            confidence,
            rates: RatePrior::new(given),
            sceptic: (model == Model::Flaky).then(RatePrior::sceptical),
            sums: AncestorSums::new(graph, &(0..graph.size()).collect::<Vec<_>>()),
            trials: Trials::new(graph),
            cells,
            belief: Belief::default(),
            stage: Stage::Open,
        };
        search.weigh();
        search.stage = search.assess();
        search
    }

    /// What is known now. Before the search is over, that is a range.
    pub fn outcome(&self) -> NoisyOutcome {
        let posterior = self.belief.posterior(&self.cells);
        let unchanged = self.belief.unchanged;
        let range = |candidates: Vec<usize>, hidden_by_unknowns| {
            let inside: f64 = candidates.iter().map(|&build| posterior[build]).sum();
            (NoisyFinding::Range { candidates, hidden_by_unknowns, unchanged }, inside)
        };
        let mut sides = self.sides_of_likeliest();
        let (finding, confidence) = match &self.stage_if_stopped() {
            _ if self.trials.samples().len() < 2 => (NoisyFinding::Undecided, 0.0),
            &Stage::Over(Ending::Found(culprit)) => match self.scatter() {
                Some(spread) => (NoisyFinding::Scattered { spread }, 0.0),
                None => (NoisyFinding::Found { culprit }, posterior[culprit]),
            },
            Stage::Over(Ending::NoChange) => {
                sides = self.sides_at_ends();
                let smallest_change = estimates::smallest_change(self.model, &sides);
                (NoisyFinding::NoChange { smallest_change }, unchanged)
            }
            Stage::Over(Ending::Hidden(candidates)) => range(candidates.clone(), true),
            Stage::Over(Ending::Unanswered) => range(self.suspects(), true),
            Stage::Open | Stage::Needs(_) => range(self.suspects(), false),
        };
        let levels = estimates::levels(self.model, &sides);
        NoisyOutcome { finding, confidence: confidence.min(1.0), posterior, levels }
    }

    /// The oldest and the newest build of the smallest credible set; none if nothing changed.
    pub fn span(&self) -> Option<[usize; 2]> {
        let parts = self.suspect_parts();
        let oldest = parts.iter().filter_map(|part| part.first()).min()?;
        let newest = parts.iter().filter_map(|part| part.last()).max()?;
        Some([*oldest, *newest])
    }

    /// The probability that no candidate is the culprit.
    pub fn unchanged(&self) -> f64 {
        self.belief.unchanged
    }

    fn scatter(&self) -> Option<f64> {
        let changed = &self.cells.all()[self.belief.likeliest(&self.cells)].changed;
        let is_metric = self.model == Model::Metric;
        is_metric.then(|| scatter::hiding_the_step(self.trials.samples(), changed)).flatten()
    }

    fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over(_))
    }

    fn weigh(&mut self) {
        self.belief = self.belief_under(&self.rates);
    }

    fn belief_under(&self, rates: &RatePrior) -> Belief {
        let samples = self.trials.samples();
        let fits = if self.model == Model::Metric {
            metric::fit(samples, &self.cells, rates)
        } else {
            let counts: Vec<_> = samples.iter().map(|s| rates::count(&s.values, 0.5)).collect();
            rates.fit(&counts, &self.cells)
        };
        Belief::new(&self.cells, fits)
    }

    fn suspect_parts(&self) -> Vec<&[usize]> {
        match &self.stage {
            Stage::Over(Ending::Found(culprit)) => vec![std::slice::from_ref(culprit)],
            Stage::Over(Ending::Hidden(candidates)) => vec![candidates],
            Stage::Over(Ending::NoChange) => Vec::new(),
            _ => self.belief.credible(&self.cells, self.confidence),
        }
    }

    fn suspects(&self) -> Vec<usize> {
        let mut suspects = self.suspect_parts().concat();
        suspects.sort_unstable();
        suspects
    }

    fn sides_of_likeliest(&self) -> [Vec<f64>; 2] {
        let changed = &self.cells.all()[self.belief.likeliest(&self.cells)].changed;
        let mut sides = [Vec::new(), Vec::new()];
        for (sample, &changed) in self.trials.samples().iter().zip(changed) {
            sides[usize::from(changed)].extend(&sample.values);
        }
        sides
    }

    /// The values from the oldest and from the newest quarter of the history.
    fn sides_at_ends(&self) -> [Vec<f64>; 2] {
        let candidates = self.graph.candidates();
        let quarter = candidates.len() / 4;
        let values = |builds: std::ops::Range<usize>| {
            let inside = self.trials.samples().iter().filter(|s| builds.contains(&s.build));
            inside.flat_map(|sample| &sample.values).copied().collect()
        };
        [0..candidates.start + quarter, self.graph.bad_end() - quarter..candidates.end].map(values)
    }
}

impl Search for NoisySearch<'_> {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        if self.is_over() || free == 0 { Vec::new() } else { self.choose(running, free) }
    }

    /// The first ending stands: a verdict that comes after it is dropped.
    fn record(&mut self, &build: &usize, observation: Observation) {
        if self.is_over() || !self.trials.is_evidence(build) {
            return;
        }
        let value = match (observation.verdict, self.model) {
            (Verdict::Unknown, _) => None,
            (_, Model::Metric) => observation.value.filter(|value| value.is_finite()),
            (verdict, _) => Some(f64::from(verdict == Verdict::Bad)),
        };
        if value.is_some() && !self.trials.has_data(build) {
            self.cells.split(&self.graph.ancestors(build));
        }
        self.trials.record(build, value);
        if value.is_some() {
            self.weigh();
        }
        self.stage = self.assess();
    }

    fn matters(&self, _: &usize) -> bool {
        !self.is_over()
    }

    fn left(&self) -> usize {
        self.suspect_parts().iter().map(|part| part.len()).sum()
    }

    fn probes_to_go(&self) -> usize {
        if self.is_over() { 0 } else { self.belief.probes_to_go(&self.cells) }
    }
}
