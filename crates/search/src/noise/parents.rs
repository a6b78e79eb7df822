//! Before anyone is blamed, the parents are run. Where one has changed already, and a descendant of
//! it has not, it carries an older change, and the search goes on without its branch.

use super::Model;
use super::fork::{Cut, Fork, ForkState, best_cut};
use super::search::{NoisySearch, Stage};
use crate::branches::Branches;

impl NoisySearch<'_> {
    /// The commit with an older change whose branch holds some of `candidates`, or a parent of theirs.
    pub fn carrier_before(&self, candidates: &[usize]) -> Option<usize> {
        let parents = candidates.iter().flat_map(|&build| self.graph.parents(build));
        parents.chain(candidates).find(|&&build| self.branches.hold(build))?;
        let before_it = self.graph.ancestors(*candidates.last()?);
        self.carriers.iter().copied().filter(|&carrier| before_it[carrier]).min()
    }

    /// Whether any run of `build` gave a verdict, or a number.
    pub fn has_answered(&self, build: usize) -> bool {
        self.heard.iter().any(|&(it, value)| it == build && value.is_some())
    }

    /// What tells the two sides of the likeliest culprit apart.
    fn cut(&self) -> Cut {
        let fit = self.belief.fits[self.belief.likeliest(&self.cells)];
        match self.model {
            Model::Metric => best_cut(self.sides_of_likeliest()),
            _ => (0.5, [fit.before.high, fit.after.high]),
        }
    }

    /// The test of `build`, with all that it has answered so far.
    fn fork_at(&self, build: usize, cut: Cut) -> Fork {
        let answers = self.heard.iter().filter(|(it, _)| *it == build).map(|(_, value)| *value);
        Fork::new(build, cut, self.confidence, answers)
    }

    /// The tests that `candidates` must pass. A culprit is tested too, since the ancestor of two
    /// changes explains both better than either does. On a line, the model has weighed all that.
    pub(super) fn forks_below(&self, candidates: &[usize]) -> Vec<Fork> {
        if !Branches::can_be_in(self.graph) {
            return Vec::new();
        }
        let (edge, cut) = (self.branches.edge_of(self.graph, candidates), self.cut());
        let alone = candidates.iter().filter(|_| candidates.len() == 1);
        let parents = edge.into_iter().map(|parent| self.fork_at(parent, cut));
        parents.chain(alone.map(|&culprit| self.fork_at(culprit, cut).of_suspect())).collect()
    }

    /// Once the model has an answer: starts the tests of its parents, and acts on those that are over.
    pub(super) fn check_parents(&mut self) {
        loop {
            let candidates = match &self.stage {
                Stage::Found(culprit) => vec![*culprit],
                Stage::Hidden(candidates) => candidates.clone(),
                _ => return,
            };
            if self.forks.is_empty() {
                self.forks = self.forks_below(&candidates);
            }
            if self.forks_in(ForkState::Open).next().is_some() {
                return;
            }
            let innocent = self.forks_in(ForkState::Innocent).next();
            if let Some(innocent) = innocent {
                self.graph.mark_ancestors(innocent, &mut self.acquitted);
                self.start_over();
                continue;
            }
            let changed: Vec<_> = self.forks_in(ForkState::AlreadyChanged).collect();
            if changed.is_empty() && self.carriers.is_empty() {
                return;
            }
            let Some(has_witnesses) = self.find_carriers(&changed) else { continue };
            let branches = Branches::new(self.graph, &self.carriers, |it| self.is_unchanged(it));
            // With no witness, the model has merely aimed too high, and must hear what the tests saw.
            if branches == self.branches && (has_witnesses || self.weighed == self.heard.len()) {
                return;
            }
            self.branches = branches;
            self.start_over();
        }
    }

    fn is_unchanged(&self, build: usize) -> bool {
        self.graph.good_ends().contains(&build) || self.unchanged_builds.contains(&build)
    }

    /// Notes which of `changed` have a descendant that is like the older side, and says whether all
    /// have. `None` if it has started the test of one more descendant.
    fn find_carriers(&mut self, changed: &[usize]) -> Option<bool> {
        let cut = self.cut();
        let sampled = self.trials.samples.iter().map(|sample| self.fork_at(sample.build, cut));
        let sampled: Vec<_> = sampled.collect();
        let cleared = sampled.iter().chain(&self.forks).filter(|fork| fork.is_cleared());
        self.unchanged_builds.extend(cleared.map(|fork| fork.build));
        for &parent in changed {
            let later = self.graph.descendants(parent);
            if (parent + 1..self.graph.size()).any(|it| later[it] && self.is_unchanged(it)) {
                self.carriers.extend((!self.carriers.contains(&parent)).then_some(parent));
                continue;
            }
            let is_tested = |build| self.forks.iter().any(|fork| fork.build == build);
            let untested = sampled.iter().filter(|it| later[it.build] && !is_tested(it.build));
            let likeliest = untested.min_by(|a, b| a.log_odds.total_cmp(&b.log_odds));
            if let Some(witness) = likeliest.filter(|it| it.log_odds < 0.0) {
                self.forks.push(witness.clone());
                return None;
            }
        }
        Some(changed.iter().all(|parent| self.carriers.contains(parent)))
    }
}
