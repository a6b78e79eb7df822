//! The likelihood of passes and failures, with both failure rates integrated out.
//!
//! The prior was tuned for few runs on the four main pairs of rates of `scripts/bench noise`, and for
//! the share that is right on those marked there as tuned.

use std::f64::consts::PI;
use std::ops::Range;

use super::belief::{Fit, Forecast, largest};
use super::cells::Cells;

/// Rates are spaced evenly in 2·asin √rate, where every rate is measured equally well. At this
/// many, the grid stays finer than a thousand runs can resolve.
const STEPS: usize = 64;
/// The prior probability that the test always fails from the culprit on. It is low because a few
/// more runs settle that case, and most wrong answers are short streaks that look like it.
const ALWAYS_AFTER: f64 = 0.02;
/// Rises below this, on the grid's scale, fade out of the prior. No number of runs could
/// otherwise show that nothing changed.
const FAINT: f64 = 0.55;
/// How fast large rises fade out, the more so the more the test failed before. Without it, a lucky
/// streak of a test that was always flaky passes for a clear break too often.
const CAUTION: f64 = 1.0;
/// The prior probability that the rates which the user gave are wrong.
const MISTAKEN: f64 = 0.02;
/// The prior probability that the test never failed before the culprit.
const NEVER_BEFORE: f64 = 0.28;
/// How strongly the prior leans to low rates before the culprit: most tests were sound until then.
const SELDOM_BEFORE: f64 = 3.5;
/// The changes that most often mislead that prior: from these rates, by this much on the grid's
/// scale, which is about 20 to 40 points. Tuned on rises such as 25% to 55%.
const MISLEADING: [Range<f64>; 2] = [0.1..0.45, 0.45..0.85];

/// A failure rate, with the logs of a pass's and a failure's chances.
#[derive(Clone, Copy, Debug)]
struct Rate {
    rate: f64,
    logs: [f64; 2],
}

impl Rate {
    fn new(rate: f64) -> Self {
        let log = |chance: f64| chance.max(1e-300).ln();
        Self { rate, logs: [log(1.0 - rate), log(rate)] }
    }
}

/// A prior over the failure rates before and after the culprit.
#[derive(Clone, Debug)]
pub struct RatePrior {
    /// The grid, then the given rates.
    rates: Vec<Rate>,
    /// By the rate before, then by the rate after; 0 unless the latter comes later.
    weights: Vec<Vec<f64>>,
}

impl RatePrior {
    pub fn new(given: Option<[f64; 2]>) -> Self {
        let mut rates = grid();
        let seldom = (0..STEPS).map(|step| (PI - angle(step)).powf(SELDOM_BEFORE));
        let mut before = scaled(seldom, 1.0 - NEVER_BEFORE);
        before[0] += NEVER_BEFORE;
        let row = |(step, &weight): (usize, &f64)| {
            let rises = (0..=STEPS).map(|after| angle(after.saturating_sub(step)).powi(2));
            let fading = rises.map(|square| {
                (-CAUTION * angle(step) * square.sqrt()).exp() * square / (square + FAINT * FAINT)
            });
            let mut row = scaled(fading, weight * (1.0 - ALWAYS_AFTER));
            row[STEPS] += weight * ALWAYS_AFTER;
            row
        };
        let mut weights: Vec<Vec<f64>> = before.iter().enumerate().map(row).collect();
        if let Some(given) = given {
            rates.extend(given.map(Rate::new));
            weights.iter_mut().flatten().for_each(|weight| *weight *= MISTAKEN);
            weights.push(Vec::new());
            weights.push([&[0.0; STEPS + 2][..], &[1.0 - MISTAKEN]].concat());
        }
        Self { rates, weights }
    }

    /// A prior that expects only a modest rise in a test that was flaky all along.
    pub fn faint_rise() -> Self {
        let rates = grid();
        let [from, rise] = MISLEADING;
        let misleads = |before: usize, after: usize| {
            from.contains(&rates[before].rate) && rise.contains(&(angle(after) - angle(before)))
        };
        let row = |before| (0..=STEPS).map(|after| f64::from(misleads(before, after))).collect();
        let mut weights: Vec<Vec<f64>> = (0..STEPS).map(row).collect();
        let total: f64 = weights.iter().flatten().sum();
        weights.iter_mut().flatten().for_each(|weight| *weight /= total);
        Self { rates, weights }
    }

    /// The same belief with time reversed, and so about the rates of passing around a fix.
    pub fn mirrored(mut self) -> Self {
        let weight = |before: usize, after: usize| match after {
            0 => 0.0,
            _ => self.weights[STEPS - after][STEPS - before],
        };
        let row = |before| (0..=STEPS).map(|after| weight(before, after)).collect();
        let mirrored: Vec<Vec<f64>> = (0..STEPS).map(row).collect();
        self.weights.splice(..STEPS, mirrored);
        if let [good, bad] = &mut self.rates[STEPS + 1..] {
            [*good, *bad] = [bad.rate, good.rate].map(|rate| Rate::new(1.0 - rate));
        }
        self
    }

    /// `counts` are the passes and the failures of each sample.
    pub fn fit(&self, counts: &[[f64; 2]], cells: &Cells) -> Vec<Fit> {
        let fit = |changed: &[bool]| {
            let mut sides = [[0.0; 2]; 2];
            for (&[passes, failures], &changed) in counts.iter().zip(changed) {
                let side = &mut sides[usize::from(changed)];
                *side = [side[0] + passes, side[1] + failures];
            }
            self.integrate(sides)
        };
        cells.all.iter().map(|cell| fit(&cell.changed)).collect()
    }

    /// The likelihood of each rate over that of the best, and the log of the latter.
    fn likelihoods(&self, [passes, failures]: [f64; 2]) -> (Vec<f64>, f64) {
        let logs = self.rates.iter().map(|rate| passes * rate.logs[0] + failures * rate.logs[1]);
        let best = largest(logs.clone());
        (logs.map(|log| if log > best - 30.0 { (log - best).exp() } else { 0.0 }).collect(), best)
    }

    fn integrate(&self, sides: [[f64; 2]; 2]) -> Fit {
        let [(before, best_before), (after, best_after)] = sides.map(|side| self.likelihoods(side));
        // Summed by column, which the compiler can do several at a time.
        let mut columns = vec![[0.0; 2]; self.rates.len()];
        for (step, row) in self.weights.iter().enumerate().filter(|&(step, _)| before[step] > 0.0) {
            let moments = [before[step], before[step] * self.rates[step].rate];
            for (column, weight) in columns.iter_mut().zip(row).skip(step + 1) {
                *column = [column[0] + weight * moments[0], column[1] + weight * moments[1]];
            }
        }
        let (mut total, mut rate_before, mut rate_after) = (1e-300, 0.0, 0.0);
        for ((column, likelihood), rate) in columns.iter().zip(after).zip(&self.rates) {
            total += likelihood * column[0];
            rate_before += likelihood * column[1];
            rate_after += likelihood * column[0] * rate.rate;
        }
        Fit {
            evidence: total.ln() + best_before + best_after,
            before: Forecast::of(rate_before / total),
            after: Forecast::of(rate_after / total),
        }
    }
}

fn angle(step: usize) -> f64 {
    PI * step as f64 / STEPS as f64
}

fn grid() -> Vec<Rate> {
    (0..=STEPS).map(|step| Rate::new((1.0 - angle(step).cos()) / 2.0)).collect()
}

fn scaled(weights: impl Iterator<Item = f64> + Clone, total: f64) -> Vec<f64> {
    let sum: f64 = weights.clone().sum();
    weights.map(|weight| weight * total / sum).collect()
}

/// How many of the values are at most `limit`, and how many above it.
pub fn count(values: &[f64], limit: f64) -> [f64; 2] {
    let above = values.iter().filter(|&&value| value > limit).count();
    [(values.len() - above) as f64, above as f64]
}
