//! The rival of the likeliest step: slopes through it, on which each build adds the same.
//!
//! The limits were tuned on the slopes of the benchmark, and on steps that lie on a drift.

use std::ops::Range;

use super::belief::largest;
use super::cells::Cells;
use super::search::Stage;
use super::shape::{Curve, Runs};
use super::{Model, NoisySearch};

/// From this many builds on, each width of slope is as likely beforehand as a step. So the
/// confidence holds for each of them, and not only on average.
const WIDE: usize = 15;
/// Narrower slopes are dear to tell from a step, so their prior fades with this power of the width.
const FADING: i32 = 5;
const NARROW: [usize; 2] = [4, 8];
/// Each width is tried in this many places.
const PLACES: usize = 6;
/// A slope that fits this much worse than the best has no say in the range, or in the probes.
const NEGLIGIBLE: f64 = 0.02;
/// A clear step is found in fewer runs, and so few fit some slope by chance.
const FEWEST_RUNS: usize = 32;
/// While nobody is about to be blamed, slopes are weighed only once in this many runs.
const EVERY: usize = 4;
/// From these odds on, probes go to the dispute between slope and step.
const SUSPICIOUS: f64 = 10.0;
/// To blame a build, the odds of a slope may be this share of the doubt. It is below 1 because the
/// levels are fitted and not integrated out, which flatters a step.
const STEP_DOUBT: f64 = 0.6;
/// To end a search, the odds of a step may be this share of the doubt. It is small because every
/// such mistake is a culprit lost.
const GRADUAL_DOUBT: f64 = 0.02;
/// The step must be placed within this share of the slope, or it may hide between two samples.
const PLACED: f64 = 0.25;
/// It counts as placed with this probability.
const PLACED_CHANCE: f64 = 0.8;
/// A step on top of a slope is given this many runs to show. On a faint slope, ruling it out would
/// use up any number.
const PATIENCE: usize = 200;
/// While a step leads, other builds than its two sides are worth this much, since a drift may be
/// all that they show.
const ELSEWHERE: f64 = 0.1;
/// A build far off the slope is an outlier, or lies beyond a step. This many runs show which.
const STRAY_RUNS: usize = 16;

/// A change that is spread evenly over some builds.
struct Slope {
    builds: Range<usize>,
    /// The log of its odds against a step.
    log_odds: f64,
    curve: Curve,
}

/// How the slopes stand against a step.
pub struct Rival {
    odds: f64,
    /// Those that count, the best first.
    slopes: Vec<Slope>,
    /// The best fit that has a step, be it alone or on top of a slope.
    step: Curve,
    /// The samples that are far off the best slope.
    strays: Vec<usize>,
}

impl Rival {
    /// In logs, how much better the best slope fits than anything with a step.
    fn lead(&self) -> f64 {
        self.slopes[0].curve.log_likelihood - self.step.log_likelihood
    }

    /// The builds that the slopes cover, with a margin since only some widths and places were tried.
    fn builds(&self) -> Range<usize> {
        let margin = self.slopes[0].builds.len() / 2;
        let all = self.slopes.iter().map(|slope| slope.builds.clone());
        let all = all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        all.start.saturating_sub(margin)..all.end + margin
    }

    /// What a run of `sample` is expected to tell between the slopes and the step.
    fn worth(&self, sample: usize) -> f64 {
        let weight = |slope: &Slope| (slope.log_odds - self.slopes[0].log_odds).exp();
        self.slopes.iter().map(|it| weight(it) * it.curve.disagreement(&self.step, sample)).sum()
    }
}

/// The slopes through `build`, each with its prior in units of one candidate's.
fn slopes_through(build: usize, all: Range<usize>) -> Vec<(Range<usize>, f64)> {
    let mut slopes: Vec<(Range<usize>, f64)> = Vec::new();
    let widths = NARROW.into_iter().chain((0..).map(|doubled| WIDE << doubled));
    let widths = widths.take_while(|&width| width < all.len()).chain([all.len()]);
    for width in widths.filter(|&width| width >= NARROW[0]) {
        let places = PLACES.min(width);
        let fading = (width as f64 / WIDE as f64).min(1.0).powi(FADING);
        // The slope over all builds stands in for the wider ones, of which they may be a part.
        let wider = if width == all.len() { 3 * WIDE } else { 0 };
        let prior = fading * (width + wider) as f64 / places as f64;
        for place in 0..places {
            let before = (width - 1) * place / (places - 1);
            let start = build.saturating_sub(before).clamp(all.start, all.end - width);
            match slopes.last_mut() {
                Some((last, sum)) if *last == (start..start + width) => *sum += prior,
                _ => slopes.push((start..start + width, prior)),
            }
        }
    }
    slopes
}

/// For each sample, the share of `builds` that it descends from.
fn shares(cells: &Cells, builds: &Range<usize>) -> Vec<f64> {
    let mut shares = vec![0.0; cells.all[0].changed.len()];
    for cell in &cells.all {
        let below = |limit: usize| cell.candidates.partition_point(|&build| build < limit);
        let share = (below(builds.end) - below(builds.start)) as f64 / builds.len() as f64;
        if share > 0.0 {
            shares
                .iter_mut()
                .zip(&cell.changed)
                .for_each(|(sum, &is)| *sum += share * f64::from(is));
        }
    }
    shares
}

/// Whether all that the samples see of a slope is this step, as when the builds beyond are unknown.
/// No number of repeats could then tell the two apart.
fn is_the_step(shares: &[f64], changed: &[bool]) -> bool {
    let mut sides = [None; 2];
    let mut samples = shares.iter().zip(changed);
    samples
        .all(|(share, &side)| (*sides[usize::from(side)].get_or_insert(share) - share).abs() < 1e-9)
}

impl NoisySearch<'_> {
    /// `None` where slopes are ruled out, so that a build may be blamed.
    pub(super) fn rival(&self) -> Option<Rival> {
        let (cells, likeliest) = (&self.cells, self.belief.likeliest(&self.cells));
        let cell = &cells.all[likeliest];
        let &middle = cell.candidates.get(cell.candidates.len() / 2)?;
        let runs = Runs::new(&self.trials.samples, self.model, self.is_fix);
        let stepped: Vec<f64> = cell.changed.iter().map(|&is| f64::from(is)).collect();
        let mut step = runs.fit(&stepped);
        // The belief says how much all other steps, and no change, add to this one.
        let steps = cell.candidates.len() as f64 / self.belief.blame(cells, likeliest);
        let slope = |(builds, prior): (Range<usize>, f64)| {
            let shares = shares(cells, &builds);
            let curve = (!is_the_step(&shares, &cell.changed)).then(|| runs.fit(&shares))?;
            let log_odds = (prior / steps).ln() + curve.log_likelihood - step.log_likelihood;
            Some(Slope { builds, log_odds, curve })
        };
        let all = self.graph.candidates();
        let mut slopes =
            Vec::from_iter(slopes_through(middle, all.clone()).into_iter().filter_map(slope));
        let odds: f64 = slopes.iter().map(|slope| slope.log_odds.exp()).sum();
        // Whoever gives two rates says that it is a step, so that need only be the likelier.
        let is_given = matches!(self.model, Model::KnownRates { .. });
        if odds <= if is_given { 1.0 } else { STEP_DOUBT * (1.0 - self.confidence) } {
            return None;
        }
        let least = largest(slopes.iter().map(|slope| slope.log_odds)) + NEGLIGIBLE.ln();
        slopes.retain(|slope| slope.log_odds > least);
        slopes.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
        let best = slopes.first()?;
        let may_be_both = odds > 1.0 && self.trials.runs() < PATIENCE;
        for drift in [&best.builds, &all].into_iter().filter(|_| may_be_both) {
            let halves =
                shares(cells, drift).into_iter().zip(&stepped).map(|(a, &b)| a.midpoint(b));
            let both = runs.fit(&Vec::from_iter(halves));
            if both.log_likelihood > step.log_likelihood {
                step = both;
            }
        }
        Some(Rival { odds, strays: runs.strays(&best.curve), slopes, step })
    }

    /// Whether a slope has the confidence asked for, also against a step on top of a slope.
    pub(super) fn is_preferred(&self, rival: &Rival) -> bool {
        let odds = rival.odds.min(rival.lead().exp());
        odds * (1.0 - self.confidence) > 1.0 && self.trials.runs() >= FEWEST_RUNS
    }

    /// What becomes of the `stage` that the steps alone have reached.
    pub(super) fn against_slopes(&self, stage: Option<Stage>, chances: &[f64]) -> Option<Stage> {
        let runs = self.trials.runs();
        let is_due = runs.is_multiple_of(EVERY) || matches!(self.stage, Stage::Needs(_));
        let culprit = match stage {
            Some(Stage::Found(culprit)) => Some(culprit),
            None if runs >= FEWEST_RUNS && is_due => None,
            _ => return stage,
        };
        let Some(rival) = self.rival() else { return stage };
        if rival.odds < SUSPICIOUS || rival.lead() < 0.0 {
            let sides = [self.graph.parents(culprit?), &[culprit?]].concat();
            return self.most_telling(&rival, chances, |it| {
                if sides.contains(&it) { 1.0 } else { ELSEWHERE }
            });
        }
        let strays = rival.strays.iter().map(|&sample| &self.trials.samples[sample]);
        let mut strays =
            strays.filter(|it| it.values.len() < STRAY_RUNS && chances[it.build] > 0.0);
        if let Some(stray) = strays.next() {
            return Some(Stage::Needs(vec![stray.build]));
        } else if self.is_preferred(&rival)
            && rival.odds * GRADUAL_DOUBT * (1.0 - self.confidence) > 1.0
        {
            let left = self.belief.credible(&self.cells, PLACED_CHANCE).concat().len();
            let is_placed = left as f64 <= PLACED * rival.slopes[0].builds.len() as f64;
            return (is_placed || runs >= PATIENCE).then(|| self.gradual(&rival));
        }
        // A search for a step may never have left the middle of a slope.
        let ends = self.unheard(self.ends(), chances);
        if ends.is_empty() {
            self.most_telling(&rival, chances, |_| 1.0)
        } else {
            Some(Stage::Needs(ends))
        }
    }

    pub(super) fn gradual(&self, rival: &Rival) -> Stage {
        let (all, covered) = (self.graph.candidates(), rival.builds());
        let candidates = (all.start.max(covered.start)..all.end.min(covered.end)).collect();
        Stage::Gradual { candidates, chance: 1.0 - 1.0 / (1.0 + rival.odds) }
    }

    fn most_telling(
        &self,
        rival: &Rival,
        chances: &[f64],
        weight: impl Fn(usize) -> f64,
    ) -> Option<Stage> {
        let samples = self.trials.samples.iter().enumerate();
        let worth = samples
            .map(|(at, it)| (rival.worth(at) * chances[it.build] * weight(it.build), it.build));
        let best = worth.filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, build)| Stage::Needs(vec![build]))
    }
}
