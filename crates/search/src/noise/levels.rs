//! The likelihood of a metric's values, with both levels and the scale of the noise integrated out.

use super::axis::Axis;
use super::belief::{Fit, Forecast, largest};

/// In logs, how far below the best a term is left out of a sum.
const NEGLIGIBLE: f64 = 9.0;
/// In logs, how far below the best a scale fits when no larger one is tried.
const HOPELESS: f64 = 60.0;

/// The density of the noise, in scales: Student's t with five degrees of freedom, and about one
/// run in twenty an outlier, as likely of one order of magnitude as of another. 0.36 is the t's
/// own factor, 0.38, times its 95% share; 0.2 is one over the degrees of freedom.
fn noise(distance: f64) -> f64 {
    let (core, tail) = ((1.0 + 0.2 * distance * distance).powi(3), 2.0 + distance.abs());
    (0.36 * tail + 0.004 * core) / (core * tail)
}

/// The prior density of a step in one direction, in scales. Faint steps fade out, or no number of
/// runs could show that nothing changed; the second term allows for steps of any size. The
/// numbers are a rule of thumb, which the simulations check. They put the peak at 0.8 scales.
fn step_prior(step: f64) -> f64 {
    let (square, knee) = (step * step, step + 0.4);
    let (usual, vast) = (0.64 / (knee * knee), 0.01 / (step + 3.0));
    square * square * (usual + vast) / ((square + 0.3) * knee * knee)
}

/// One way for a division to explain the data: with a step up or with a step down, at one scale.
#[derive(Clone, Copy)]
struct Reading {
    division: usize,
    log_weight: f64,
    levels: [f64; 2],
    /// Whether there are values on both sides.
    both_seen: bool,
}

impl Reading {
    fn log_posterior(&self, divisions: &[Division]) -> f64 {
        self.log_weight + divisions[self.division].prior.ln()
    }
}

/// All readings at one scale of noise.
struct Slice {
    log_scale: f64,
    readings: Vec<Reading>,
    /// The log weight of the best reading, its division's prior included.
    best: f64,
}

/// A level that one side's values allow, and its weight.
type Level = (f64, f64);

/// A way to divide groups of values into those before and those after the step.
pub struct Division<'a> {
    /// For each group, whether it comes after.
    pub changed: &'a [bool],
    pub prior: f64,
}

struct Integral<'a> {
    axis: &'a Axis,
    groups: &'a [Vec<f64>],
    divisions: &'a [Division<'a>],
    /// For each division, the groups that are on another side than in the one before it.
    moves: Vec<Vec<usize>>,
}

/// How well each division explains the values, and the middle of the likeliest step. The
/// forecasts call a value high when it lies above that middle.
pub fn fit(axis: &Axis, groups: &[Vec<f64>], divisions: &[Division]) -> (Vec<Fit>, f64) {
    let mut previous = &vec![false; groups.len()][..];
    let mut moves = Vec::new();
    for &Division { changed, .. } in divisions {
        moves.push((0..groups.len()).filter(|&group| changed[group] != previous[group]).collect());
        previous = changed;
    }
    let slices = Integral { axis, groups, divisions, moves }.slices();
    let readings = || slices.iter().flat_map(|slice| &slice.readings);
    let likeliest = readings()
        .filter(|reading| reading.both_seen)
        .max_by(|a, b| a.log_posterior(divisions).total_cmp(&b.log_posterior(divisions)));
    let levels = likeliest.or(readings().next()).map_or([0.0; 2], |reading| reading.levels);
    let middle = axis.gap_at((levels[0] + levels[1]) / 2.0);
    (summarise(&slices, divisions.len(), middle), middle)
}

impl Integral<'_> {
    /// Ascending scales: a coarse sweep, refined around the best until it is finer than the data.
    fn slices(&self) -> Vec<Slice> {
        let [least, greatest] = self.axis.scales().map(f64::ln);
        let mut slices = vec![self.slice(least)];
        let mut at = least;
        while at < greatest {
            at = (at + ((at - least) / 2.5).max(0.7)).min(greatest);
            slices.push(self.slice(at));
            if slices[slices.len() - 1].best < largest(slices.iter().map(|s| s.best)) - HOPELESS {
                break;
            }
        }
        let fine = (2.0 / (self.axis.sorted.len() as f64).sqrt()).min(0.75);
        loop {
            let best = largest(slices.iter().map(|slice| slice.best));
            let coarse = slices.windows(2).position(|pair| {
                pair[1].log_scale - pair[0].log_scale > fine
                    && pair[0].best.max(pair[1].best) > best - 3.0
            });
            let Some(at) = coarse else { return slices };
            let between = (slices[at].log_scale + slices[at + 1].log_scale) / 2.0;
            slices.insert(at + 1, self.slice(between));
        }
    }

    fn slice(&self, log_scale: f64) -> Slice {
        let scale = log_scale.exp();
        let grid = self.axis.grid(scale);
        let tables: Vec<Vec<f64>> =
            self.groups.iter().map(|values| log_likelihoods(values, &grid, scale)).collect();
        let mut sides = [vec![0.0; grid.len()], vec![0.0; grid.len()]];
        tables.iter().for_each(|table| add(&mut sides[0], table, 1.0));
        // Each value's density is over the scale, and the flat prior of the level times it.
        let units = -log_scale * (self.axis.sorted.len() - 1) as f64;
        let mut readings = Vec::new();
        let mut changed_groups = 0;
        for (division, moves) in self.moves.iter().enumerate() {
            for &group in moves {
                let side = usize::from(self.divisions[division].changed[group]);
                add(&mut sides[side], &tables[group], 1.0);
                add(&mut sides[1 - side], &tables[group], -1.0);
                changed_groups = changed_groups + 2 * side - 1;
            }
            let [(before, log_before), (after, log_after)] =
                [&sides[0], &sides[1]].map(|logs| plausible_levels(logs, &grid));
            // A side without data may lie anywhere; any step shows that it is worth asking.
            let steps = match changed_groups {
                0 => unseen_step(&before, [0.0, 3.0 * scale]),
                all if all == tables.len() => unseen_step(&after, [-3.0 * scale, 0.0]),
                _ => seen_steps(&before, &after, scale),
            };
            let both_seen = (1..tables.len()).contains(&changed_groups);
            for (weight, levels) in steps.into_iter().filter(|(weight, _)| *weight > 0.0) {
                let log_weight = weight.ln() + log_before + log_after + units;
                readings.push(Reading { division, log_weight, levels, both_seen });
            }
        }
        let best = largest(readings.iter().map(|r| r.log_posterior(self.divisions)));
        Slice { log_scale, readings, best }
    }
}

fn add(sums: &mut [f64], terms: &[f64], sign: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += sign * term);
}

fn log_likelihoods(values: &[f64], grid: &[Level], scale: f64) -> Vec<f64> {
    let per_scale = scale.recip();
    let mut logs = vec![0.0; grid.len()];
    let mut products = vec![1.0; grid.len()];
    // Sixteen densities can be multiplied without underflow, which saves most of the logs.
    for some in values.chunks(16) {
        for value in some {
            for (product, (level, _)) in products.iter_mut().zip(grid) {
                *product *= noise((value - level) * per_scale);
            }
        }
        for (log, product) in logs.iter_mut().zip(&mut products) {
            *log += std::mem::replace(product, 1.0).ln();
        }
    }
    logs
}

/// The levels that count, weighted relative to the best, and the log likelihood of that one.
fn plausible_levels(logs: &[f64], grid: &[Level]) -> (Vec<Level>, f64) {
    let best = largest(logs.iter().copied());
    let plausible = logs.iter().zip(grid).filter(|(log, _)| **log > best - NEGLIGIBLE);
    (plausible.map(|(log, &(level, width))| (level, width * (log - best).exp())).collect(), best)
}

/// The weight and the mean levels of a step down and of a step up.
fn seen_steps(before: &[Level], after: &[Level], scale: f64) -> [(f64, [f64; 2]); 2] {
    let per_scale = scale.recip();
    let mut sums = [[0.0; 3]; 2];
    for &(from, from_weight) in before {
        for &(to, to_weight) in after {
            let weight = from_weight * to_weight * step_prior((to - from).abs() * per_scale);
            let sum = &mut sums[usize::from(to > from)];
            *sum = [sum[0] + weight, sum[1] + weight * from, sum[2] + weight * to];
        }
    }
    sums.map(|[weight, from, to]| (weight, [from / weight, to / weight]))
}

fn unseen_step(seen: &[Level], offsets: [f64; 2]) -> [(f64, [f64; 2]); 2] {
    let weight: f64 = seen.iter().map(|(_, weight)| weight).sum();
    let mean = seen.iter().map(|(level, weight)| level * weight).sum::<f64>() / weight;
    [(weight, offsets.map(|offset| mean + offset)), (0.0, offsets)]
}

/// Adds up the readings of each division.
fn summarise(slices: &[Slice], divisions: usize, middle: f64) -> Vec<Fit> {
    let mut peaks = vec![f64::NEG_INFINITY; divisions];
    for reading in slices.iter().flat_map(|slice| &slice.readings) {
        peaks[reading.division] = peaks[reading.division].max(reading.log_weight);
    }
    let mut sums = vec![(1e-300, [Forecast::default(); 2]); peaks.len()];
    for (at, slice) in slices.iter().enumerate() {
        let neighbour = |at: usize| slices[at.min(slices.len() - 1)].log_scale;
        let width = (neighbour(at + 1) - neighbour(at.saturating_sub(1))).max(1e-9);
        let scale = slice.log_scale.exp();
        for reading in
            slice.readings.iter().filter(|r| r.log_weight > peaks[r.division] - NEGLIGIBLE)
        {
            let weight = width * (reading.log_weight - peaks[reading.division]).exp();
            let (total, sides) = &mut sums[reading.division];
            *total += weight;
            for (side, level) in sides.iter_mut().zip(reading.levels) {
                // The logistic curve stands in for the noise's distribution function.
                let high = 1.0 / (1.0 + (1.6 * (middle - level) / scale).exp());
                let forecast = Forecast::of(high.clamp(0.01, 0.99));
                side.high += weight * forecast.high;
                side.noise += weight * forecast.noise;
            }
        }
    }
    let fit = |((total, sides), peak): ((f64, [Forecast; 2]), f64)| {
        let [before, after] =
            sides.map(|side| Forecast { high: side.high / total, noise: side.noise / total });
        Fit { evidence: peak + total.ln(), before, after }
    };
    sums.into_iter().zip(peaks).map(fit).collect()
}
