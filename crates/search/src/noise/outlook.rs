//! The belief as it would be under a prior with weights. It chooses probes, and proves nothing.

use super::belief::Belief;
use super::cells::{Cell, Cells};
use crate::prior::Prior;

/// Each field goes by the cells.
pub struct Outlook {
    /// What turns the prior of a hypothesis into its posterior.
    pub lift: Vec<f64>,
    pub masses: Vec<f64>,
    /// The part of those that blames a candidate.
    blames: Vec<f64>,
}

impl Outlook {
    pub fn new(belief: &Belief, cells: &Cells, prior: &Prior) -> Self {
        let of_candidates = |cell: &Cell| {
            cell.candidates.iter().map(|&it| prior.odds(it)).sum::<f64>() * cells.candidate_prior
        };
        let blames: Vec<f64> = cells.all.iter().map(of_candidates).collect();
        let masses =
            cells.all.iter().zip(&blames).map(|(c, blame)| blame + cells.unchanged_prior(c));
        let masses: Vec<f64> = masses.collect();
        let times = |values: &[f64], lift: &[f64]| -> Vec<f64> {
            values.iter().zip(lift).map(|(value, lift)| value * lift).collect()
        };
        let mut lift = belief.lift.clone();
        // Without weights the sum is 1 but for rounding, which must not change the order of probes.
        if prior.even_share() < 1.0 {
            let total: f64 = times(&masses, &lift).iter().sum();
            lift.iter_mut().for_each(|lift| *lift /= total);
        }
        Self { masses: times(&masses, &lift), blames: times(&blames, &lift), lift }
    }

    /// The cell that most probably holds a culprit, and that probability.
    pub fn likeliest(&self) -> Option<(usize, f64)> {
        self.blames.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
