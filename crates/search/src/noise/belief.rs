//! The posterior over the hypotheses.

use super::cells::Cells;
use crate::math::entropy;

/// What to expect of the next probe on one side of the culprit, reduced to high or low.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forecast {
    /// The chance of a failure, or of a high value.
    pub high: f64,
    /// The uncertainty about that which knowing the culprit would leave.
    pub noise: f64,
}

impl Forecast {
    pub fn of(high: f64) -> Self {
        Self { high, noise: entropy(high) }
    }
}

/// How a cell explains the data.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    /// The log of the marginal likelihood, up to a constant that all cells share.
    pub evidence: f64,
    pub before: Forecast,
    pub after: Forecast,
}

impl Fit {
    /// The same, with its likelihood multiplied by the number whose log is `log_factor`.
    pub fn times(self, log_factor: f64) -> Self {
        Self { evidence: self.evidence + log_factor, ..self }
    }

    /// Either explanation may be the true one.
    pub fn or(self, other: Self) -> Self {
        let share = 1.0 / (1.0 + (other.evidence - self.evidence).exp());
        let blend = |own: Forecast, other: Forecast| Forecast {
            high: share * own.high + (1.0 - share) * other.high,
            noise: share * own.noise + (1.0 - share) * other.noise,
        };
        Self {
            evidence: self.evidence.max(other.evidence) - share.max(1.0 - share).ln(),
            before: blend(self.before, other.before),
            after: blend(self.after, other.after),
        }
    }
}

pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

#[derive(Clone, Debug, Default)]
pub struct Belief {
    pub fits: Vec<Fit>,
    /// For each cell, what turns the prior of a hypothesis in it into its posterior.
    pub lift: Vec<f64>,
    pub unchanged: f64,
    /// The log of the likelihood of the data over all hypotheses.
    pub evidence: f64,
}

impl Belief {
    pub fn new(cells: &Cells, fits: Vec<Fit>) -> Self {
        let best = largest(fits.iter().map(|fit| fit.evidence));
        // The floor keeps every ratio defined.
        let mut lift: Vec<f64> =
            fits.iter().map(|fit| (fit.evidence - best).max(-600.0).exp()).collect();
        let total: f64 = cells.all.iter().zip(&lift).map(|(c, lift)| cells.prior(c) * lift).sum();
        lift.iter_mut().for_each(|lift| *lift /= total);
        let unchanged =
            cells.all.iter().zip(&lift).map(|(c, lift)| cells.unchanged_prior(c) * lift).sum();
        Self { fits, lift, unchanged, evidence: best + total.ln() }
    }

    /// The probability that a candidate of the cell is the culprit.
    pub fn blame(&self, cells: &Cells, cell: usize) -> f64 {
        cells.candidate_prior * self.lift[cell] * cells.all[cell].candidates.len() as f64
    }

    pub fn posterior(&self, cells: &Cells) -> Vec<f64> {
        let mut posterior = vec![0.0; cells.size];
        for (cell, lift) in cells.all.iter().zip(&self.lift) {
            for &candidate in &cell.candidates {
                posterior[candidate] = cells.candidate_prior * lift;
            }
        }
        posterior
    }

    /// The cell that most probably holds a culprit.
    pub fn likeliest(&self, cells: &Cells) -> usize {
        let mass = |&cell: &usize| cells.all[cell].candidates.len() as f64 * self.lift[cell];
        (0..self.lift.len()).max_by(|a, b| mass(a).total_cmp(&mass(b))).unwrap_or(0)
    }

    /// The fewest candidates that hold the culprit with this confidence, given that there is one.
    /// The likeliest are kept whole, since the data gives no reason to drop one of them.
    pub fn credible<'c>(&self, cells: &'c Cells, confidence: f64) -> Vec<&'c [usize]> {
        let mut ranked: Vec<(&[usize], f64)> = (cells.all.iter().zip(&self.lift))
            .map(|(cell, &lift)| (&cell.candidates[..], lift))
            .filter(|(candidates, _)| !candidates.is_empty())
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = ranked.iter().map(|(builds, lift)| builds.len() as f64 * lift).sum();
        let mut missing = confidence * total;
        let mut parts: Vec<&[usize]> = Vec::new();
        for (builds, lift) in ranked {
            let wanted = ((missing / lift).ceil() as usize).min(builds.len());
            parts.push(match parts.first() {
                None => builds,
                Some(likeliest) if builds[0] < likeliest[0] => &builds[builds.len() - wanted..],
                Some(_) => &builds[..wanted],
            });
            missing -= builds.len() as f64 * lift;
            if missing <= 0.0 {
                break;
            }
        }
        parts
    }

    /// What is still uncertain, over what a probe that halves the likeliest cell would tell.
    pub fn probes_to_go(&self, cells: &Cells) -> usize {
        let uncertain: f64 = (cells.all.iter().zip(&self.lift))
            .map(|(cell, lift)| (cell.candidates.len() as f64, cells.candidate_prior * lift))
            .map(|(count, each)| -count * each * each.ln())
            .sum();
        let Fit { before, after, .. } = self.fits[self.likeliest(cells)];
        let told = entropy((before.high + after.high) / 2.0) - (before.noise + after.noise) / 2.0;
        ((uncertain / told.max(0.02)).ceil() as usize).max(1)
    }
}
