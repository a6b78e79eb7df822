//! The state of a noisy search, and how a verdict changes it.

use std::collections::BTreeSet;

use super::belief::Belief;
use super::cells::Cells;
use super::fork::{Fork, ForkState};
use super::rates::{self, RatePrior};
use super::trials::Trials;
use super::{Model, metric};
use crate::branches::Branches;
use crate::prior::{Guided, Prior};
use crate::{AncestorSums, Graph, Observation, Search, Verdict};

/// How far a search has got. From `Found` on, it is over.
#[derive(Clone, Debug)]
pub enum Stage {
    Open,
    /// Data from one of these builds comes before anything else.
    Needs(Vec<usize>),
    Found(usize),
    NoChange,
    /// The change is spread over these candidates, with this chance.
    Gradual {
        candidates: Vec<usize>,
        chance: f64,
    },
    /// No build that answers tells these candidates apart, or from "nothing changed".
    Hidden(Vec<usize>),
    /// No build is worth asking any more.
    Unanswered,
}

/// A search that asks builds repeatedly, until one answer has the confidence asked for.
#[derive(Clone, Debug)]
pub struct NoisySearch<'g> {
    pub(super) graph: &'g Graph,
    pub(super) model: Model,
    pub(super) confidence: f64,
    /// Passes are what becomes more frequent, so they are counted in place of failures.
    pub(super) is_fix: bool,
    rates: RatePrior,
    /// A second prior, which keeps a lucky streak from naming a culprit.
    pub(super) faint_rise: Option<RatePrior>,
    /// Guides the choice of probes. The belief, and so the answer, takes all candidates alike.
    pub(super) prior: Prior,
    pub(super) sums: AncestorSums,
    pub(super) trials: Trials,
    pub(super) cells: Cells,
    pub(super) belief: Belief,
    pub(super) stage: Stage,
    /// What a culprit must still pass.
    pub(super) forks: Vec<Fork>,
    /// Every answer so far, and how many there were when the model last started over.
    pub(super) heard: Vec<(usize, Option<f64>)>,
    pub(super) weighed: usize,
    /// The builds that their own runs show to be like the older side.
    pub(super) unchanged_builds: BTreeSet<usize>,
    /// The builds that have changed although one of those descends from them.
    pub(super) carriers: Vec<usize>,
    pub(super) branches: Branches,
    /// The suspects that proved unchanged, and their ancestors.
    pub(super) acquitted: Vec<bool>,
}

impl<'g> NoisySearch<'g> {
    /// `confidence` lies between 0 and 1, and the graph has at least one candidate.
    pub fn new(graph: &'g Graph, model: Model, confidence: f64) -> Self {
        Self::start(graph, model, confidence, false)
    }

    /// The same for a test that fails *less* often from the culprit on. A metric may step either way.
    pub fn for_fix(graph: &'g Graph, model: Model, confidence: f64) -> Self {
        Self::start(graph, model, confidence, model != Model::Metric)
    }

    fn start(graph: &'g Graph, model: Model, confidence: f64, is_fix: bool) -> Self {
        let oriented = |prior: RatePrior| if is_fix { prior.mirrored() } else { prior };
        let given = match model {
            Model::KnownRates { good, bad } => Some([good, bad]),
            Model::Flaky | Model::Metric => None,
        };
        let mut search = Self {
            graph,
            model,
            confidence,
            is_fix,
            rates: oriented(RatePrior::new(given)),
            faint_rise: (model == Model::Flaky).then(RatePrior::faint_rise).map(oriented),
            prior: Prior::default(),
            sums: AncestorSums::new(graph, &(0..graph.size()).collect::<Vec<_>>()),
            trials: Trials::new(graph, &Branches::default()),
            cells: Cells::new(graph),
            belief: Belief::default(),
            stage: Stage::Open,
            forks: Vec::new(),
            heard: Vec::new(),
            weighed: 0,
            unchanged_builds: BTreeSet::new(),
            carriers: Vec::new(),
            branches: Branches::default(),
            acquitted: vec![false; graph.size()],
        };
        search.weigh();
        search.stage = search.assess();
        search
    }

    pub fn unchanged(&self) -> f64 {
        self.belief.unchanged
    }

    pub(super) fn is_over(&self) -> bool {
        !matches!(self.stage, Stage::Open | Stage::Needs(_))
    }

    /// Weighs every answer anew, but those from `branches`.
    pub(super) fn start_over(&mut self) {
        (self.trials, self.cells) =
            (Trials::new(self.graph, &self.branches), Cells::new(self.graph));
        self.cells.acquit(&self.acquitted);
        for (build, value) in self.heard.clone() {
            self.take_in(build, value);
        }
        self.weigh();
        (self.stage, self.forks, self.weighed) = (self.assess(), Vec::new(), self.heard.len());
    }

    /// Says whether the answer is evidence.
    fn take_in(&mut self, build: usize, value: Option<f64>) -> bool {
        if !self.trials.is_evidence(build) {
            return false;
        }
        if value.is_some() && !self.trials.has_data(build) {
            self.cells.split(&self.graph.ancestors(build));
        }
        self.trials.record(build, value);
        true
    }

    fn weigh(&mut self) {
        self.belief = self.belief_under(&self.rates);
    }

    pub(super) fn belief_under(&self, rates: &RatePrior) -> Belief {
        let (samples, cells) = (&self.trials.samples, &self.cells);
        let fits = if self.model == Model::Metric {
            metric::fit(samples, cells, rates)
        } else {
            let counts: Vec<_> = samples.iter().map(|s| rates::count(&s.values, 0.5)).collect();
            rates.fit(&counts, cells)
        };
        Belief::new(cells, fits)
    }

    pub(super) fn suspect_parts(&self) -> Vec<&[usize]> {
        match &self.stage {
            Stage::Found(culprit) => vec![std::slice::from_ref(culprit)],
            Stage::Hidden(candidates) | Stage::Gradual { candidates, .. } => vec![candidates],
            Stage::NoChange => Vec::new(),
            _ => self.belief.credible(&self.cells, self.confidence),
        }
    }

    pub(super) fn forks_in(&self, state: ForkState) -> impl Iterator<Item = usize> {
        self.forks.iter().filter(move |fork| fork.state() == state).map(|fork| fork.build)
    }

    pub(super) fn sides_of_likeliest(&self) -> [Vec<f64>; 2] {
        let changed = &self.cells.all[self.belief.likeliest(&self.cells)].changed;
        let mut sides = [Vec::new(), Vec::new()];
        for (sample, &changed) in self.trials.samples.iter().zip(changed) {
            sides[usize::from(changed)].extend(&sample.values);
        }
        sides
    }
}

impl Guided for NoisySearch<'_> {
    fn follow(&mut self, prior: Prior) {
        self.prior = prior;
    }
}

impl Search for NoisySearch<'_> {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        if self.is_over() || free == 0 {
            let idle = self.forks_in(ForkState::Open).filter(|parent| !running.contains(parent));
            return idle.take(free).collect();
        }
        self.choose(running, free)
    }

    /// An ending stands, whatever comes after it, unless the tests of the parents overturn it.
    fn record(&mut self, &build: &usize, observation: Observation) {
        let value = match (observation.verdict, self.model) {
            (Verdict::Unknown, _) => None,
            (_, Model::Metric) => observation.value.filter(|value| value.is_finite()),
            (verdict, _) => Some(f64::from((verdict == Verdict::Bad) != self.is_fix)),
        };
        self.heard.push((build, value));
        let was_waiting = self.forks_in(ForkState::Open).next().is_some();
        self.forks.iter_mut().for_each(|fork| fork.record(build, value));
        if !self.is_over() && self.take_in(build, value) {
            if value.is_some() {
                self.weigh();
            }
            self.stage = self.assess();
        } else if !was_waiting {
            return;
        }
        self.check_parents();
    }

    fn matters(&self, &build: &usize) -> bool {
        !self.is_over() || self.forks_in(ForkState::Open).any(|parent| parent == build)
    }

    fn left(&self) -> usize {
        self.suspect_parts().iter().map(|part| part.len()).sum()
    }

    /// The oldest and the newest build of the smallest credible set; none if nothing changed.
    fn span(&self) -> Option<[usize; 2]> {
        let parts = self.suspect_parts();
        let oldest = parts.iter().filter_map(|part| part.first()).min()?;
        let newest = parts.iter().filter_map(|part| part.last()).max()?;
        Some([*oldest, *newest])
    }

    fn probes_to_go(&self) -> usize {
        match self.is_over() {
            true => self.forks_in(ForkState::Open).count(),
            false => self.belief.probes_to_go(&self.cells),
        }
    }
}
