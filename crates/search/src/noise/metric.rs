//! Two explanations of a metric's values, weighed against each other.
//!
//! In the first, the level steps and the noise stays. In the second, the values fall into a low and
//! a high cluster on both sides, and the share of each changes, as with a flaky test. That covers
//! a coarse timer, a count, and slow runs that look just like the regression.

use super::axis::Axis;
use super::belief::{Fit, Forecast, largest};
use super::cells::{Cell, Cells};
use super::levels::{self, Division};
use super::rates::{RatePrior, count};
use super::trials::Sample;

/// The prior odds of clusters against a step. They are high because only values with a clear gap
/// sustain clusters, and there it takes few runs to be careful. The simulated metrics check them.
const CLUSTER_ODDS: f64 = 20.0;
/// The limit to the odds of clusters that did not change, after the data. A cluster of outliers
/// can fit very well, and must not drown a step among the other values.
const MOST_CLUSTER_ODDS: f64 = 10.0;

pub fn fit(samples: &[Sample], cells: &Cells, rates: &RatePrior) -> Vec<Fit> {
    let axis = Axis::new(samples);
    if axis.sorted.first() == axis.sorted.last() {
        return cells.all.iter().map(|cell| all_equal(samples, cell)).collect();
    }
    let divisions: Vec<Division> = (cells.all.iter())
        .map(|cell| Division { changed: &cell.changed, prior: cells.prior(cell) })
        .collect();
    let (steps, middle) = levels::fit(&axis, &axis.samples, &divisions);
    if is_gapless(&axis.sorted, middle) {
        return steps;
    }
    let clusters = fit_clusters(&axis, middle, cells, rates);
    let odds = log_total(&clusters, cells, |cell| cells.unchanged_prior(cell))
        - log_total(&steps, cells, |cell| cells.prior(cell));
    let log_factor = CLUSTER_ODDS.ln().min(MOST_CLUSTER_ODDS.ln() - odds);
    // Forecasts ignore the limit, or probes would go to a dispute that it keeps open for ever.
    let both = |(step, cluster): (&Fit, Fit)| Fit {
        evidence: step.or(cluster.times(log_factor)).evidence,
        ..step.or(cluster.times(CLUSTER_ODDS.ln()))
    };
    steps.iter().zip(clusters).map(both).collect()
}

/// Whether so many values lie between the two clusters that weighing them is a waste of time.
fn is_gapless(sorted: &[f64], middle: f64) -> bool {
    let (low, high) = sorted.split_at(sorted.partition_point(|&value| value <= middle));
    let (low, high) = (low[low.len() / 2], high[high.len() / 2]);
    let between = |value: &&f64| (*value - (low + high) / 2.0).abs() < (high - low) / 4.0;
    sorted.iter().filter(between).count() > 8 + sorted.len() / 10
}

/// With no scale to go by, each value on the side that has fewer halves the odds of a step.
fn all_equal(samples: &[Sample], cell: &Cell) -> Fit {
    let mut runs = [0, 0];
    for (sample, &changed) in samples.iter().zip(&cell.changed) {
        runs[usize::from(changed)] += sample.values.len();
    }
    let differs = |fewer: bool| Forecast::of(if fewer { 0.5 } else { 0.0 });
    Fit {
        evidence: runs[0].min(runs[1]) as f64 * 0.5_f64.ln(),
        before: differs(runs[0] < runs[1]),
        after: differs(runs[1] <= runs[0]),
    }
}

fn fit_clusters(axis: &Axis, middle: f64, cells: &Cells, rates: &RatePrior) -> Vec<Fit> {
    let (low, high) = axis.sorted.split_at(axis.sorted.partition_point(|&value| value <= middle));
    let apart = Division { changed: &[false, true], prior: 1.0 };
    let shape = levels::fit(axis, &[low.to_vec(), high.to_vec()], &[apart]).0[0].evidence;
    let counts: Vec<_> = axis.samples.iter().map(|values| count(values, middle)).collect();
    let mirrored: Vec<_> = counts.iter().map(|&[low, high]| [high, low]).collect();
    let mirror = |side: Forecast| Forecast { high: 1.0 - side.high, ..side };
    let mirror_fit = |fit: Fit| Fit { before: mirror(fit.before), after: mirror(fit.after), ..fit };
    let falling = rates.fit(&mirrored, cells).into_iter().map(mirror_fit);
    let either = rates.fit(&counts, cells).into_iter().zip(falling);
    either.map(|(rising, falling)| rising.or(falling).times(shape)).collect()
}

/// The log of the likelihood, summed over the cells with this prior.
fn log_total(fits: &[Fit], cells: &Cells, prior: impl Fn(&Cell) -> f64) -> f64 {
    let logs = fits.iter().zip(&cells.all).map(|(fit, cell)| fit.evidence + prior(cell).ln());
    let best = largest(logs.clone());
    best + logs.map(|log| (log - best).exp()).sum::<f64>().ln()
}
