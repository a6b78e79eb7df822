//! Simulated noisy searches, shared by the tests and the benchmark.

use std::collections::VecDeque;

use fastrand::Rng;
use firstbad_search::noise::{Estimate, Model, NoisyFinding, NoisySearch};
use firstbad_search::{Graph, Observation, Roots, Search, Verdict};

pub const CONFIDENCE: f64 = 0.95;
pub const MAX_PROBES: usize = 1000;

/// How a build answers, given whether it has changed.
pub type Judge = Box<dyn Fn(&mut Rng, bool) -> Observation<'static> + Sync>;

pub fn flaky(good: f64, bad: f64) -> Judge {
    Box::new(move |rng, changed| {
        let fails = rng.f64() < if changed { bad } else { good };
        if fails { Verdict::Bad } else { Verdict::Good }.into()
    })
}

pub fn metric(value: impl Fn(&mut Rng, bool) -> f64 + Sync + 'static) -> Judge {
    Box::new(move |rng, changed| Observation {
        value: Some(value(rng, changed)),
        ..Verdict::Good.into()
    })
}

/// A time that steps by `ratio`, with relative `noise`; a share of the runs take three times as long.
pub fn timing(ratio: f64, noise: f64, outliers: f64) -> Judge {
    metric(move |rng, changed| {
        let slow = if rng.f64() < outliers { 3.0 } else { 1.0 };
        (if changed { ratio } else { 1.0 }) * (1.0 + noise * normal(rng)) * slow
    })
}

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// A main line into which branches of up to eight commits are merged, forked a while before.
pub fn merged_history(builds: usize) -> Graph {
    let mut rng = Rng::with_seed(7);
    let mut graph = Graph::new(Roots { good: 1, ..Roots::default() });
    graph.push([]);
    let mut main = vec![0];
    while graph.size() < builds {
        let mut parents = vec![main[main.len() - 1]];
        let length = rng.usize(1..=8);
        if rng.bool() && graph.size() + length < builds {
            let mut tip = main[rng.usize(main.len().saturating_sub(30)..main.len())];
            for _ in 0..length {
                graph.push([tip]);
                tip = graph.bad_end();
            }
            parents.push(tip);
        }
        graph.push(parents);
        main.push(graph.bad_end());
    }
    graph
}

/// Runs a search to its end or to the limit. Returns the outcome and the builds that answered.
pub fn drive(
    graph: &Graph,
    model: Model,
    workers: usize,
    answer: impl FnMut(usize) -> Observation<'static>,
) -> (Estimate, Vec<usize>) {
    finish(NoisySearch::new(graph, model, CONFIDENCE), workers, answer)
}

pub fn finish(
    mut search: NoisySearch,
    workers: usize,
    mut answer: impl FnMut(usize) -> Observation<'static>,
) -> (Estimate, Vec<usize>) {
    let mut running = VecDeque::new();
    let mut asked = Vec::new();
    while asked.len() < MAX_PROBES {
        let free = workers - running.len();
        let started = search.next(running.make_contiguous(), free);
        running.extend(started);
        running.retain(|build| search.matters(build));
        let Some(build) = running.pop_front() else { break };
        search.record(&build, answer(build));
        asked.push(build);
    }
    (search.estimate(), asked)
}

/// How many of a number of searches ended in each way, and what they cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub right: usize,
    pub wrong: usize,
    pub no_change: usize,
    pub runs: usize,
    /// Runs at another build than the run before.
    pub setups: usize,
}

/// One search for each seed, with a culprit drawn at random.
pub fn simulate(
    graph: &Graph,
    model: Model,
    judge: &Judge,
    workers: usize,
    seeds: std::ops::Range<u64>,
) -> Score {
    let mut score = Score::default();
    for seed in seeds {
        let mut rng = Rng::with_seed(seed).fork();
        let planted = rng.usize(graph.candidates());
        let changed = graph.descendants(planted);
        let (outcome, asked) = drive(graph, model, workers, |b| judge(&mut rng, changed[b]));
        match outcome.finding {
            NoisyFinding::Found { culprit } if culprit == planted => score.right += 1,
            NoisyFinding::Found { .. } => score.wrong += 1,
            NoisyFinding::NoChange { .. } => score.no_change += 1,
            _ => {}
        }
        score.runs += asked.len();
        score.setups += asked.chunk_by(|a, b| a == b).count();
    }
    score
}
