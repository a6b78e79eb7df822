//! The search for a flaky test or a noisy number.

use firstbad_engine::{Engine, Finish, HistorySubject};
use firstbad_history::History;
use firstbad_results::{BisectResult, BisectStatus, Check, Checks, Metric, PosteriorBin, Rates};
use firstbad_search::Search;
use firstbad_search::bisect::{Doubt, Unpatched};
use firstbad_search::noise::{Model, NoisyFinding, NoisySearch};
use firstbad_search::prior::{Guided, Prior};
use firstbad_verdict::{Direction, Result};
use firstbad_words::Reasons;

use crate::result::{Conclusion, with_prior, with_reasons};
use crate::{Options, guide};

const MOST_PROBES: usize = 1000;
/// Fewer runs than this say less of a noisy test than its files and words do.
const FEWEST_RECALLED: usize = 10;
const POSTERIOR_BINS: usize = 128;
/// A build as likely as this gets a bin of its own.
const NOTABLE: f64 = 0.01;

pub fn search<'a>(
    subject: &HistorySubject,
    engine: &mut Engine<'a, HistorySubject<'a>>,
    options: &Options,
    model: Model,
) -> (Conclusion, Result<Finish>) {
    let history = subject.history;
    let start = || match history.direction {
        Direction::Break => NoisySearch::new(&history.graph, model, options.confidence()),
        Direction::Fix => NoisySearch::for_fix(&history.graph, model, options.confidence()),
    };
    engine.ledger.only_measures = model == Model::Metric;
    engine.ledger.max_probes = options.testbed.probes.max_probes.unwrap_or(MOST_PROBES);
    let (mut search, recalled) = (start(), guide::recall(subject, &mut engine.ledger));
    let is_steered = recalled.len() >= FEWEST_RECALLED;
    if is_steered {
        // As a prior, old runs order the new ones and are no part of the confidence.
        let mut earlier = start();
        for run in recalled.iter().rev().take(MOST_PROBES).rev() {
            earlier.record(&run.probe.build, run.observation());
        }
        search.follow(Prior::new(&history.graph, &earlier.estimate().posterior));
    }
    let (finish, guess) = guide::run(
        subject,
        engine,
        &mut Unpatched(&mut search),
        options.has_prior() && !is_steered,
    );
    let conclusion = with_reasons(&engine.ledger, history, &finish, |it| {
        conclude(history, &search, options, it)
    });
    (with_prior(history, conclusion, guess), finish)
}

fn conclude(
    history: &History,
    search: &NoisySearch,
    options: &Options,
    reasons: &Reasons,
) -> Conclusion {
    let outcome = &search.estimate();
    let (graph, is_metric) = (&history.graph, options.noise() == Some(Model::Metric));
    let (status, candidates) = match &outcome.finding {
        NoisyFinding::Found { culprit } => (BisectStatus::Found, vec![*culprit]),
        NoisyFinding::Range { candidates, .. } | NoisyFinding::Gradual { candidates } => {
            (BisectStatus::Range, candidates.clone())
        }
        NoisyFinding::NoChange { .. } => (BisectStatus::NoBoundary, Vec::new()),
        _ => (BisectStatus::Undecided, graph.candidates().collect()),
    };
    // To name the two sides is to claim a change.
    let sides = if outcome.finding.claims_change() { &candidates[..] } else { &[] };

    let hidden_by = search.carrier_before(&candidates).map(Doubt::OlderChange);

    let mut parents = candidates.iter().flat_map(|&build| graph.parents(build));
    let before = if parents.all(|&it| search.has_answered(it)) { Check::Held } else { Check::Open };

    let levels = outcome.levels.map(|levels| history.direction.order(levels.into()));
    let result = BisectResult {
        status: Some(status),
        reason: reasons.noisy(outcome, hidden_by, is_metric, options.confidence()),
        checks: (status == BisectStatus::Found).then(|| Checks { before, ..Checks::default() }),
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
