//! How well one shape of a change, a step or a slope, explains the runs.
//!
//! A shape gives each sample the share of the change that its build has. Its two levels are fitted
//! by reweighted least squares, which is cheap enough to try dozens of shapes after each run.

use super::Model;
use super::axis::Axis;
use super::trials::Sample;

/// The degrees of freedom of a metric's noise, which is Student's t.
const FREEDOM: f64 = 4.0;
/// Ties do not show that the noise is less than this share of a metric's resolution.
const ROUNDING: f64 = 0.4;
/// Each failure rate is drawn towards one half, by this many runs.
const UNKNOWN_RATE_RUNS: f64 = 0.5;
/// A given rate counts as this many runs.
const GIVEN_RATE_RUNS: f64 = 30.0;
const LEAST_RATE: f64 = 0.005;
/// In scales of the noise.
const FAR: f64 = 4.0;
const MOST_ROUNDS: usize = 20;

/// Runs of one sample that gave this mean.
struct Point {
    sample: usize,
    value: f64,
    runs: f64,
}

pub struct Runs {
    points: Vec<Point>,
    /// `None` for failures, whose noise follows from their rate.
    least_variance: Option<f64>,
}

/// A shape with its levels.
pub struct Curve {
    /// For each sample, the failure rate or the place on the metric's axis; then the two levels.
    expected: Vec<f64>,
    pub log_likelihood: f64,
    variance: Option<f64>,
}

impl Curve {
    /// Roughly what a run of `sample` tells between the two.
    pub fn disagreement(&self, other: &Self, sample: usize) -> f64 {
        let [own, other] = [self, other].map(|curve| curve.expected[sample]);
        let middle = own.midpoint(other);
        (own - other).powi(2) / self.variance.unwrap_or(middle * (1.0 - middle))
    }
}

impl Runs {
    pub fn new(samples: &[Sample], model: Model, is_fix: bool) -> Self {
        if model == Model::Metric {
            let axis = Axis::new(samples);
            let mut points = Vec::new();
            for (sample, values) in axis.samples.iter().enumerate() {
                points.extend(values.iter().map(|&value| Point { sample, value, runs: 1.0 }));
            }
            let least = ROUNDING * axis.resolution().unwrap_or(1.0);
            return Self { points, least_variance: Some(least.powi(2).max(1e-24)) };
        }
        let (rates, runs) = match model {
            Model::KnownRates { good, bad } if is_fix => ([1.0 - bad, 1.0 - good], GIVEN_RATE_RUNS),
            Model::KnownRates { good, bad } => ([good, bad], GIVEN_RATE_RUNS),
            _ => ([0.5; 2], UNKNOWN_RATE_RUNS),
        };
        let seen = samples.iter().map(|sample| {
            let runs = sample.values.len() as f64;
            (sample.values.iter().sum::<f64>() / runs, runs)
        });
        // What is assumed of the rates enters as two more samples, one at each level.
        let points = seen.chain(rates.map(|rate| (rate, runs))).enumerate();
        let points = points.map(|(sample, (value, runs))| Point { sample, value, runs }).collect();
        Self { points, least_variance: None }
    }

    pub fn fit(&self, shares: &[f64]) -> Curve {
        let shares = [shares, &[0.0, 1.0]].concat();
        let mut weights: Vec<f64> = self.points.iter().map(|point| point.runs).collect();
        let mut curve = self.least_squares(&shares, &mut weights);
        for _ in 0..MOST_ROUNDS {
            let next = self.least_squares(&shares, &mut weights);
            let gain = next.log_likelihood - curve.log_likelihood;
            if gain > 0.0 {
                curve = next;
            }
            if gain < 0.05 {
                break;
            }
        }
        curve
    }

    /// The samples of which every run misses `curve` by more than half of its rise, and by far more
    /// than the noise.
    pub fn strays(&self, curve: &Curve) -> Vec<usize> {
        let (Some(variance), [.., from, to]) = (curve.variance, &curve.expected[..]) else {
            return Vec::new();
        };
        let near = (to - from).abs() / 2.0 + FAR * variance.sqrt();
        let is_far = |point: &Point| (point.value - curve.expected[point.sample]).abs() > near;
        let samples = self.points.chunk_by(|a, b| a.sample == b.sample);
        samples.filter(|points| points.iter().all(is_far)).map(|points| points[0].sample).collect()
    }

    /// The best curve under these weights, which it replaces by those that the curve implies.
    fn least_squares(&self, shares: &[f64], weights: &mut [f64]) -> Curve {
        let (share, value) =
            (self.mean(weights, |it| shares[it.sample]), self.mean(weights, |it| it.value));
        let spread = self.mean(weights, |it| (shares[it.sample] - share).powi(2)).max(1e-12);
        let rise =
            self.mean(weights, |it| (shares[it.sample] - share) * (it.value - value)) / spread;
        let mut levels = [value - rise * share, value + rise * (1.0 - share)];
        if self.least_variance.is_none() {
            levels = levels.map(|rate| rate.clamp(LEAST_RATE, 1.0 - LEAST_RATE));
        }
        let expected = shares.iter().map(|share| levels[0] + share * (levels[1] - levels[0]));
        let expected: Vec<f64> = expected.collect();
        let square = |point: &Point| (point.value - expected[point.sample]).powi(2);
        let variance = self.least_variance.map(|least| self.mean(weights, square).max(least));
        let points = self.points.iter().zip(&mut *weights);
        let log_likelihood = if let Some(variance) = variance {
            let width = FREEDOM * variance;
            points.for_each(|(point, weight)| *weight = width / (width + square(point)));
            // Eight weights can be multiplied without underflow, which saves most of the logs.
            let logs = weights.chunks(8).map(|some| some.iter().product::<f64>().ln());
            ((FREEDOM + 1.0) * logs.sum::<f64>() - weights.len() as f64 * variance.ln()) / 2.0
        } else {
            let log = |(point, weight): (&Point, &mut f64)| {
                let rate = expected[point.sample];
                *weight = point.runs / (rate * (1.0 - rate));
                point.runs * (point.value * rate.ln() + (1.0 - point.value) * (1.0 - rate).ln())
            };
            points.map(log).sum()
        };
        Curve { expected, log_likelihood, variance }
    }

    fn mean(&self, weights: &[f64], of: impl Fn(&Point) -> f64) -> f64 {
        let terms = self.points.iter().zip(weights);
        let [sum, total] = terms.fold([0.0; 2], |[sum, total], (point, weight)| {
            [sum + weight * of(point), total + weight]
        });
        sum / total
    }
}
