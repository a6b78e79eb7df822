//! When the search is over, and what an answer still lacks.
//!
//! The cautions and their powers were tuned with the prior over rates, and `FAINT_RISE_DOUBT` on
//! modest rises in a test that was flaky all along. They add nothing to the cost of a short search.

use super::cells::{Cell, UNCHANGED};
use super::fork::ForkState;
use super::search::Stage;
use super::{Model, NoisySearch};

/// With no data at all, this many unknowns beyond the ends stop the search.
const UNKNOWNS_BEYOND_ENDS: usize = 8;
/// At this many runs, a search allows itself half the doubt.
const LONG_SEARCH: f64 = 300.0;
/// The same where the failure rates are unknown, since a faint rise can pass for a clear one.
/// Tuned in simulations of a rise from 5% to 25%.
const LONG_FLAKY_SEARCH: f64 = 160.0;
/// A metric's doubt is divided by this from the start, since its noise is never quite as modelled.
const METRIC_CAUTION: f64 = 1.25;
/// The doubt is never divided by more, or a faint change would use up any number of probes.
const MOST_CAUTION: f64 = 5.0;
/// The bound on wrong answers where the rise is faint, in multiples of the doubt allowed. Few
/// searches stop right at it, so about half as many are wrong.
const FAINT_RISE_DOUBT: f64 = 2.0;

impl NoisySearch<'_> {
    pub(super) fn assess(&self) -> Stage {
        let unknowns = self.trials.unknowns();
        let no_data = self.trials.samples.is_empty();
        let untried: Vec<usize> = self.ends().filter(|&end| !self.trials.was_asked(end)).collect();
        if !untried.is_empty() && (self.model == Model::Metric || (no_data && unknowns > 0)) {
            return Stage::Needs(untried);
        }
        let chances = self.trials.chances(&self.cells);
        let hopeless = no_data && unknowns >= self.ends().count() + UNKNOWNS_BEYOND_ENDS;
        let stage = self.acquittal(&chances).or_else(|| self.conviction(&chances, self.bar()));
        let stage = self.against_slopes(stage, &chances);
        let stage = stage.map(|stage| self.side_by_side(stage, &chances));
        match stage {
            _ if hopeless => Stage::Unanswered,
            Some(stage) if !no_data => stage,
            _ if chances.iter().all(|&chance| chance == 0.0) => Stage::Unanswered,
            _ => Stage::Open,
        }
    }

    /// A machine's load can step too. So a metric's culprit and a parent must both have been
    /// measured just now, where a change of load would show in the two alike.
    fn side_by_side(&self, stage: Stage, chances: &[f64]) -> Stage {
        let (Stage::Found(culprit), Model::Metric) = (&stage, self.model) else {
            return stage;
        };
        let stale = [std::slice::from_ref(culprit), self.graph.parents(*culprit)]
            .into_iter()
            .filter(|side| !side.iter().any(|&build| self.trials.is_recent(build)))
            .filter_map(|side| side.iter().copied().find(|&build| chances[build] > 0.0));
        let stale: Vec<usize> = stale.collect();
        if stale.is_empty() { stage } else { Stage::Needs(stale) }
    }

    /// A search that is cut short names a culprit, or a slope, which has the confidence asked for.
    pub(super) fn stage_if_stopped(&self) -> Stage {
        if self.is_over() {
            return self.stage.clone();
        }
        let rival = self.rival();
        if let Some(slope) = rival.as_ref().filter(|rival| self.is_preferred(rival)) {
            return self.gradual(slope);
        }
        let is_upheld = |culprit: usize| {
            self.forks_below(&[culprit]).iter().all(|fork| fork.state() == ForkState::Upheld)
        };
        match self.conviction(&self.trials.chances(&self.cells), self.confidence) {
            Some(Stage::Found(culprit)) if is_upheld(culprit) && rival.is_none() => {
                Stage::Found(culprit)
            }
            _ => self.stage.clone(),
        }
    }

    /// The probability at which the search stops with a culprit. A posterior is right on average
    /// over all sizes of change, and too sure of faint ones. Those take long, so the bar rises.
    fn bar(&self) -> f64 {
        let runs = self.trials.runs();
        // High powers leave short searches, where the posterior is accurate, as cheap as they were.
        let caution = match self.model {
            Model::Flaky => 1.0 + (runs as f64 / LONG_FLAKY_SEARCH).powi(8),
            Model::KnownRates { .. } => 1.0 + (runs as f64 / LONG_SEARCH).powi(4),
            Model::Metric => METRIC_CAUTION + (runs as f64 / LONG_SEARCH).powi(4),
        };
        1.0 - (1.0 - self.confidence) / caution.min(MOST_CAUTION)
    }

    pub(super) fn ends(&self) -> impl Iterator<Item = usize> {
        let older = self.graph.bases().start..self.graph.good_ends().end;
        older.chain([self.graph.bad_end()]).filter(|&end| self.trials.is_evidence(end))
    }

    /// Those of `builds` that have given no data yet, and may.
    pub(super) fn unheard(
        &self,
        builds: impl Iterator<Item = usize>,
        chances: &[f64],
    ) -> Vec<usize> {
        builds.filter(|&build| chances[build] > 0.0 && !self.trials.has_data(build)).collect()
    }

    /// "Nothing changed" is said only once every candidate has had data on both of its sides.
    fn acquittal(&self, chances: &[f64]) -> Option<Stage> {
        let acquitting = || self.cells.all.iter().filter(|cell| cell.acquits());
        let lifts = self.cells.all.iter().zip(&self.belief.lift).filter(|(cell, _)| cell.acquits());
        let mass: f64 = lifts.map(|(cell, lift)| self.cells.prior(cell) * lift).sum();
        let mut unseen: Vec<usize> = acquitting().flat_map(|c| &c.candidates).copied().collect();
        let mut needed: Vec<_> = self.ends().filter(|&end| !self.trials.was_asked(end)).collect();
        // At first every candidate is unseen, which is no reason to hurry to the ends.
        let early = !needed.is_empty() && self.trials.unknowns() == 0;
        if (if early { self.belief.unchanged } else { mass }) < self.confidence {
            return None;
        }
        if unseen.is_empty() {
            return Some(Stage::NoChange);
        }
        if needed.is_empty() {
            needed = self.unheard(acquitting().flat_map(Cell::builds), chances);
        }
        unseen.sort_unstable();
        Some(if needed.is_empty() { Stage::Hidden(unseen) } else { Stage::Needs(needed) })
    }

    fn conviction(&self, chances: &[f64], bar: f64) -> Option<Stage> {
        let likeliest = self.belief.likeliest(&self.cells);
        let cell = &self.cells.all[likeliest];
        // The prior favours a change. The data alone must outweigh "nothing changed", or short
        // histories would often get a culprit where there is none.
        let doubt = (1.0 - self.confidence) * UNCHANGED / (1.0 - UNCHANGED);
        if self.belief.blame(&self.cells, likeliest) < bar
            || self.belief.unchanged > doubt
            || self.may_be_luck(likeliest)
        {
            return None;
        }
        if let [culprit] = cell.candidates[..] {
            if self.trials.has_data(culprit) && !cell.acquits() {
                return Some(Stage::Found(culprit));
            }
            let needed = self.unheard(cell.builds(), chances);
            if !needed.is_empty() {
                return Some(Stage::Needs(needed));
            }
        }
        let hidden = !self.can_split(cell, chances);
        hidden.then(|| Stage::Hidden(cell.candidates.clone()))
    }

    /// Whether a faint rise explains the data too well with no culprit in the cell. The measure is
    /// the chance of that over the usual chance of the data. Summed over all data on which a search
    /// stops, its limit bounds the wrong answers on faint rises, and a clear break pays little.
    fn may_be_luck(&self, cell: usize) -> bool {
        let Some(faint_rise) = &self.faint_rise else { return false };
        let belief = self.belief_under(faint_rise);
        let elsewhere = 1.0 - belief.blame(&self.cells, cell);
        let fit = (belief.evidence - self.belief.evidence).exp();
        elsewhere * fit > FAINT_RISE_DOUBT * (1.0 - self.confidence)
    }

    /// Whether a build that may answer descends from a part of the cell, and not from all of it.
    fn can_split(&self, cell: &Cell, chances: &[f64]) -> bool {
        let inside: Vec<f64> = (0..self.graph.size()).map(|b| f64::from(cell.holds(b))).collect();
        let all = cell.builds().count() as f64;
        let mut counts = self.sums.of(&inside).into_iter().zip(chances);
        counts.any(|(count, &chance)| chance > 0.0 && 0.0 < count && count < all)
    }
}
