//! The search for a flaky test or a noisy number.

use firstbad_history::History;
use firstbad_results::{BisectStatus, Metric, PosteriorBin, Rates};
use firstbad_search::noise::{Model, NoisyFinding, NoisySearch};
use firstbad_verdict::Direction;
use firstbad_words::Reasons;

use crate::Options;
use crate::conclusion::{Conclusion, Noise};

pub const MOST_PROBES: usize = 1000;
const POSTERIOR_BINS: usize = 128;
/// A build as likely as this gets a bin of its own.
const NOTABLE: f64 = 0.01;

pub fn start<'a>(history: &'a History, model: Model, options: &Options) -> NoisySearch<'a> {
    match options.testbed.history.direction {
        Direction::Break => NoisySearch::new(&history.graph, model, options.confidence),
        Direction::Fix => NoisySearch::for_fix(&history.graph, model, options.confidence),
    }
}

/// `wanted` is the confidence that was asked for.
pub fn conclude(
    history: &History,
    search: &NoisySearch,
    model: Model,
    wanted: f64,
    reasons: &Reasons,
) -> Conclusion {
    let (graph, outcome) = (&history.graph, search.outcome());
    let (status, candidates) = match &outcome.finding {
        NoisyFinding::Found { culprit } => (BisectStatus::Found, vec![*culprit]),
        NoisyFinding::Range { candidates, .. } => (BisectStatus::Range, candidates.clone()),
        NoisyFinding::NoChange { .. } => (BisectStatus::NoBoundary, Vec::new()),
        _ => (BisectStatus::Undecided, graph.candidates().collect()),
    };
    // To name the two sides is to claim a change.
    let sides = if outcome.finding.claims_change() { &candidates[..] } else { &[] };
    let is_metric = model == Model::Metric;
    let levels = outcome.levels.map(|levels| reasons.direction.order(levels.into()));
    let noise = Noise {
        confidence: outcome.confidence,
        posterior: thinned(history, &outcome.posterior),
        rates: levels.filter(|_| !is_metric).map(|[good, bad]| Rates { good, bad }),
        metric: is_metric.then(|| Metric {
            good: levels.map(|[good, _]| good),
            bad: levels.map(|[_, bad]| bad),
            ratio: levels.map(|[good, bad]| bad / good).filter(|ratio| ratio.is_finite()),
        }),
    };
    Conclusion {
        status,
        reason: reasons.noisy(&outcome, model, wanted),
        before: sides.first().and_then(|&oldest| graph.parents(oldest).first().copied()),
        after: sides.last().copied(),
        candidates,
        witnesses: Vec::new(),
        confirmed: Vec::new(),
        noise: Some(noise),
    }
}

fn thinned(history: &History, posterior: &[f64]) -> Vec<PosteriorBin> {
    let graph = &history.graph;
    let widest = graph.candidates().len().div_ceil(POSTERIOR_BINS);
    let mut bins: Vec<PosteriorBin> = Vec::new();
    for build in graph.candidates() {
        let probability = posterior[build];
        let may_join = probability.max(posterior[build - 1]) < NOTABLE;
        match bins.last_mut().filter(|bin| may_join && bin.builds < widest) {
            Some(bin) => {
                bin.builds += 1;
                bin.probability += probability;
            }
            None => bins.push(PosteriorBin {
                name: history.name(build).to_owned(),
                position: graph.position(build),
                builds: 1,
                probability,
            }),
        }
    }
    bins
}
