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
    pub gradual: usize,
    /// The searches that used up their probes, however they ended.
    pub at_limit: usize,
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
        score.add(&outcome.finding, Some(planted), &asked);
    }
    score
}

impl Score {
    fn add(&mut self, finding: &NoisyFinding, planted: Option<usize>, asked: &[usize]) {
        match *finding {
            NoisyFinding::Found { culprit } if Some(culprit) == planted => self.right += 1,
            NoisyFinding::Found { .. } => self.wrong += 1,
            NoisyFinding::NoChange { .. } => self.no_change += 1,
            NoisyFinding::Gradual { .. } => self.gradual += 1,
            _ => {}
        }
        self.runs += asked.len();
        self.setups += asked.chunk_by(|a, b| a == b).count();
        self.at_limit += usize::from(asked.len() == MAX_PROBES);
    }
}

/// A change to which `width` builds in a row each add the same.
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    /// The failure rates or the times, before and after.
    pub levels: [f64; 2],
    /// Of a time, relative to it. With none, the levels are failure rates.
    pub noise: Option<f64>,
    pub width: usize,
    /// The share of the change that one build makes instead, as a culprit.
    pub step: f64,
}

impl Slope {
    pub fn of_rates(from: f64, to: f64, width: usize) -> Self {
        Self { levels: [from, to], noise: None, width, step: 0.0 }
    }

    pub fn of_times(ratio: f64, noise: f64, width: usize) -> Self {
        Self { levels: [1.0, ratio], noise: Some(noise), width, step: 0.0 }
    }

    /// One search for each seed, with the slope and the culprit placed at random.
    pub fn simulate(self, graph: &Graph, workers: usize, seeds: std::ops::Range<u64>) -> Score {
        let (mut score, all) = (Score::default(), graph.candidates());
        let model = if self.noise.is_some() { Model::Metric } else { Model::Flaky };
        let (width, [from, to]) = (self.width.min(all.len()), self.levels);
        for seed in seeds {
            let mut rng = Rng::with_seed(seed).fork();
            let (planted, start) = (rng.usize(all.clone()), rng.usize(all.start..=all.end - width));
            let (outcome, asked) = drive(graph, model, workers, |build| {
                let has = graph.ancestors(build);
                let slope = has[start..][..width].iter().filter(|&&it| it).count() as f64;
                let share =
                    self.step * f64::from(has[planted]) + (1.0 - self.step) * slope / width as f64;
                let level = from + share * (to - from);
                self.noise.map_or(flaky(level, level), |it| timing(level, it, 0.0))(&mut rng, true)
            });
            score.add(&outcome.finding, Some(planted).filter(|_| self.step > 0.0), &asked);
        }
        score
    }
}
