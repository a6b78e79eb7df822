//! Plain figures for the user, from the values on the good and on the bad side.

use std::f64::consts::FRAC_PI_2;

use super::Model;
use crate::middle_pair;

/// A difference of this many standard errors is seldom missed.
const VISIBLE: f64 = 2.8;
/// In standard deviations. A fainter step is often dismissed before the runs can show it.
const FAINTEST_STEP: f64 = 0.8;

/// The lower of two middle values, so that it is always one that was seen.
pub fn median(values: &[f64]) -> Option<f64> {
    middle_pair(values).map(|[lower, _]| lower)
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub fn levels(model: Model, [good, bad]: &[Vec<f64>; 2]) -> Option<(f64, f64)> {
    let level = if model == Model::Metric { median } else { mean };
    level(good).zip(level(bad))
}

/// The difference between the two ends that is seldom missed, in standard deviations of one run.
fn visible(ends: &[Vec<f64>; 2]) -> f64 {
    VISIBLE * ends.iter().map(|end| 1.0 / end.len() as f64).sum::<f64>().sqrt()
}

/// On this scale, a run has a standard deviation of ½ at every rate.
fn angle(rate: f64) -> f64 {
    rate.sqrt().asin()
}

/// Whether the rate is lower near the newer end, by more than chance.
pub fn has_fallen(ends: &[Vec<f64>; 2]) -> bool {
    let rates = mean(&ends[0]).zip(mean(&ends[1]));
    rates.is_some_and(|(older, newer)| angle(older) - angle(newer) >= visible(ends) / 2.0)
}

/// The rise in failure rate, or the relative step, that the runs near the two ends would have shown.
pub fn smallest_change(model: Model, ends: &[Vec<f64>; 2]) -> Option<f64> {
    let errors = visible(ends);
    // The rate at which an end's streak has a chance of one in twenty.
    let unseen_in = |end: &[f64]| 1.0 - 0.05_f64.powf(1.0 / end.len() as f64);
    let change = match model {
        Model::KnownRates { good, bad } => bad - good,
        Model::Flaky if mean(&ends[1]) == Some(0.0) => unseen_in(&ends[1]),
        Model::Flaky if mean(&ends[0]) == Some(1.0) => unseen_in(&ends[0]),
        Model::Flaky => {
            // A high rate has no room above it, and is then what the rise ends at.
            let low = angle(mean(&ends.concat())?).min(FRAC_PI_2 - errors / 2.0);
            (low >= 0.0).then(|| (low + errors / 2.0).sin().powi(2) - low.sin().powi(2))?
        }
        Model::Metric => {
            let values = ends.concat();
            let level = median(&values)?;
            let distances: Vec<f64> = values.iter().map(|value| (value - level).abs()).collect();
            // Ties can make the median distance 0 although there is noise.
            let spread = median(&distances).filter(|&d| d > 0.0).or_else(|| mean(&distances))?;
            errors.max(FAINTEST_STEP) * 1.48 * spread / level.abs()
        }
    };
    change.is_finite().then_some(change)
}
