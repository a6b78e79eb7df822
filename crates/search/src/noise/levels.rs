//! The likelihood of a metric's values, with both levels and the scale of the noise integrated out.

use super::axis::Axis;
use super::belief::{Fit, Forecast, largest};
use super::cells::Cells;
use super::trials::Sample;

/// The chance that a run looks just like one from the other side, as on a machine that was busy.
const CROSSOVER: f64 = 0.01;
/// In logs, how far below the best a term is left out of a sum.
const NEGLIGIBLE: f64 = 14.0;

/// The density of the noise, in scales: Student's t with five degrees of freedom, and about one
/// run in twenty an outlier, as likely of one order of magnitude as of another.
fn noise(distance: f64) -> f64 {
    0.36 / (1.0 + distance * distance / 5.0).powi(3) + 0.004 / (2.0 + distance.abs())
}

/// The prior density of a step in one direction, in scales. Faint steps fade out, or no number of
/// runs could show that nothing changed; the second term allows for steps of any size.
fn step_prior(step: f64) -> f64 {
    const KNEE: f64 = 0.5;
    let rising = (step / (step + KNEE)).powi(3);
    rising * (1.6 * KNEE / (step + KNEE).powi(2) + 0.01 / (step + 3.0))
}

/// One way for a cell to explain the data: with a step up or with a step down, at one scale.
#[derive(Clone, Copy)]
struct Reading {
    cell: usize,
    log_weight: f64,
    levels: [f64; 2],
}

/// All readings at one scale of noise.
struct Slice {
    log_scale: f64,
    readings: Vec<Reading>,
    /// The log weight of the best reading, its cell's prior included.
    best: f64,
}

/// A level that one side's values allow, and its weight.
type Level = (f64, f64);

struct Integral<'a> {
    axis: Axis,
    log_priors: Vec<f64>,
    cells: &'a Cells,
    /// For each cell, the samples that are on another side than in the cell before it.
    moves: Vec<Vec<usize>>,
}

pub fn fit(samples: &[Sample], cells: &Cells) -> Vec<Fit> {
    if samples.is_empty() {
        let (before, after) = (Forecast::of(0.2), Forecast::of(0.8));
        return vec![Fit { evidence: 0.0, before, after }];
    }
    let slices = Integral::new(samples, cells).slices();
    let mut fits = summarise(&slices, cells);
    allow_crossovers(&mut fits, samples, cells);
    fits
}

impl<'a> Integral<'a> {
    fn new(samples: &[Sample], cells: &'a Cells) -> Self {
        let mut previous = &vec![false; samples.len()];
        let mut moves = Vec::new();
        for cell in cells.all() {
            moves.push((0..samples.len()).filter(|&s| cell.changed[s] != previous[s]).collect());
            previous = &cell.changed;
        }
        let log_priors = cells.all().iter().map(|cell| cells.prior(cell).ln()).collect();
        Self { axis: Axis::new(samples), log_priors, cells, moves }
    }

    /// Ascending scales: a coarse sweep, refined around the best until it is finer than the data.
    fn slices(&self) -> Vec<Slice> {
        let [least, greatest] = self.axis.scales().map(f64::ln);
        let mut slices = vec![self.slice(least)];
        let mut at = least;
        while at < greatest {
            at = (at + ((at - least) / 2.5).max(0.7)).min(greatest);
            slices.push(self.slice(at));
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
            self.axis.samples.iter().map(|values| log_likelihoods(values, &grid, scale)).collect();
        let mut sides = [vec![0.0; grid.len()], vec![0.0; grid.len()]];
        tables.iter().for_each(|table| add(&mut sides[0], table, 1.0));
        // Each value's density is over the scale, and the flat prior of the level times it.
        let units = -log_scale * (self.axis.sorted.len() - 1) as f64;
        let mut readings = Vec::new();
        let mut changed_samples = 0;
        for (cell, moves) in self.moves.iter().enumerate() {
            for &sample in moves {
                let side = usize::from(self.cells.all()[cell].changed[sample]);
                add(&mut sides[side], &tables[sample], 1.0);
                add(&mut sides[1 - side], &tables[sample], -1.0);
                changed_samples = changed_samples + 2 * side - 1;
            }
            let [(before, log_before), (after, log_after)] =
                [&sides[0], &sides[1]].map(|logs| plausible_levels(logs, &grid));
            // A side without data may lie anywhere; any step shows that it is worth asking.
            let steps = match changed_samples {
                0 => unseen_step(&before, [0.0, 3.0 * scale]),
                all if all == tables.len() => unseen_step(&after, [-3.0 * scale, 0.0]),
                _ => seen_steps(&before, &after, scale),
            };
            for (weight, levels) in steps.into_iter().filter(|(weight, _)| *weight > 0.0) {
                let log_weight = weight.ln() + log_before + log_after + units;
                readings.push(Reading { cell, log_weight, levels });
            }
        }
        let best = largest(readings.iter().map(|r| r.log_weight + self.log_priors[r.cell]));
        Slice { log_scale, readings, best }
    }
}

fn add(sums: &mut [f64], terms: &[f64], sign: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += sign * term);
}

fn log_likelihoods(values: &[f64], grid: &[Level], scale: f64) -> Vec<f64> {
    let per_scale = scale.recip();
    // Sixteen densities can be multiplied without underflow, which saves most of the logs.
    let log = |level: f64, values: &[f64]| {
        values.iter().map(|value| noise((value - level) * per_scale)).product::<f64>().ln()
    };
    grid.iter().map(|&(level, _)| values.chunks(16).map(|some| log(level, some)).sum()).collect()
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

/// Adds up each cell's readings. A value is high when it lies above the likeliest step's middle.
fn summarise(slices: &[Slice], cells: &Cells) -> Vec<Fit> {
    let mut peaks = vec![f64::NEG_INFINITY; cells.all().len()];
    let mut middle = (f64::NEG_INFINITY, 0.0);
    for reading in slices.iter().flat_map(|slice| &slice.readings) {
        peaks[reading.cell] = peaks[reading.cell].max(reading.log_weight);
        let candidates = cells.all()[reading.cell].candidates.len() as f64;
        if reading.log_weight + candidates.ln() > middle.0 {
            let [from, to] = reading.levels;
            middle = (reading.log_weight + candidates.ln(), (from + to) / 2.0);
        }
    }
    let mut sums = vec![(1e-300, [Forecast::default(); 2]); peaks.len()];
    for (at, slice) in slices.iter().enumerate() {
        let neighbour = |at: usize| slices[at.min(slices.len() - 1)].log_scale;
        let width = (neighbour(at + 1) - neighbour(at.saturating_sub(1))).max(1e-9);
        let scale = slice.log_scale.exp();
        for reading in slice.readings.iter().filter(|r| r.log_weight > peaks[r.cell] - NEGLIGIBLE) {
            let weight = width * (reading.log_weight - peaks[reading.cell]).exp();
            let (total, sides) = &mut sums[reading.cell];
            *total += weight;
            for (side, level) in sides.iter_mut().zip(reading.levels) {
                // The logistic curve stands in for the noise's distribution function.
                let high = 1.0 / (1.0 + (1.6 * (middle.1 - level) / scale).exp());
                let forecast = Forecast::of(high.clamp(CROSSOVER, 1.0 - CROSSOVER));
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

/// Any cell can borrow the best one's explanation, at the price of one crossover for each value
/// that the two put on different sides. So no single run is ever conclusive.
fn allow_crossovers(fits: &mut [Fit], samples: &[Sample], cells: &Cells) {
    let best = (0..fits.len()).max_by(|&a, &b| fits[a].evidence.total_cmp(&fits[b].evidence));
    let Some((lender, sides)) = best.map(|best| (fits[best], &cells.all()[best].changed)) else {
        return;
    };
    for (fit, cell) in fits.iter_mut().zip(cells.all()) {
        let crossed: usize = (samples.iter().zip(cell.changed.iter().zip(sides)))
            .filter(|(_, (here, there))| here != there)
            .map(|(sample, _)| sample.values.len())
            .sum();
        let evidence = lender.evidence + crossed as f64 * CROSSOVER.ln();
        if evidence > fit.evidence {
            *fit = Fit { evidence, ..lender };
        }
    }
}
