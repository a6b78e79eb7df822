//! The search for a flaky test or a noisy number.

use firstbad_history::History;
use firstbad_results::{BisectResult, BisectStatus, Check, Checks, Metric, PosteriorBin, Rates};
use firstbad_search::bisect::Veil;
use firstbad_search::noise::{Model, NoisyFinding, NoisySearch};
use firstbad_verdict::Direction;
use firstbad_words::Reasons;

use crate::Options;
use crate::result::Conclusion;

pub const MOST_PROBES: usize = 1000;
const POSTERIOR_BINS: usize = 128;
/// A build as likely as this gets a bin of its own.
const NOTABLE: f64 = 0.01;

pub fn start<'a>(history: &'a History, model: Model, confidence: f64) -> NoisySearch<'a> {
    match history.direction {
        Direction::Break => NoisySearch::new(&history.graph, model, confidence),
        Direction::Fix => NoisySearch::for_fix(&history.graph, model, confidence),
    }
}

pub fn conclude(
    history: &History,
    search: &NoisySearch,
    options: &Options,
    reasons: &Reasons,
) -> Conclusion {
    let outcome = &search.outcome();
    let (graph, is_metric) = (&history.graph, options.noise() == Some(Model::Metric));
    let (status, candidates) = match &outcome.finding {
        NoisyFinding::Found { culprit } => (BisectStatus::Found, vec![*culprit]),
        NoisyFinding::Range { candidates, .. } => (BisectStatus::Range, candidates.clone()),
        NoisyFinding::NoChange { .. } => (BisectStatus::NoBoundary, Vec::new()),
        _ => (BisectStatus::Undecided, graph.candidates().collect()),
    };
    // To name the two sides is to claim a change.
    let sides = if outcome.finding.claims_change() { &candidates[..] } else { &[] };

    let veil = search.carrier_before(&candidates).map(Veil::OlderChange);
    let mut checks = Checks::default();
    let mut parents = candidates.iter().flat_map(|&build| graph.parents(build));
    checks.before =
        if parents.all(|&it| search.has_answered(it)) { Check::Held } else { Check::Open };

    let levels = outcome.levels.map(|levels| history.direction.order(levels.into()));
    let result = BisectResult {
        status: Some(status),
        reason: reasons.noisy(outcome, veil, is_metric, options.confidence()),
        checks: (status == BisectStatus::Found).then_some(checks),
        confidence: Some(outcome.confidence),
        posterior: Some(thinned(history, &outcome.posterior)),
        rates: levels.filter(|_| !is_metric).map(|[good, bad]| Rates { good, bad }),
        metric: is_metric.then(|| Metric {
            good: levels.map(|[good, _]| good),
            bad: levels.map(|[_, bad]| bad),
            ratio: levels.map(|[good, bad]| bad / good).filter(|ratio| ratio.is_finite()),
        }),
        ..BisectResult::default()
    };
    let before = sides.first().and_then(|&oldest| graph.parents(oldest).first().copied());
    let (after, posterior) = (sides.last().copied(), outcome.posterior.clone());
    Conclusion { result, before, after, candidates, posterior, ..Conclusion::default() }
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
