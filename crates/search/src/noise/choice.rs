//! Which builds to ask: those whose answers are expected to tell the most about the culprit.

use super::NoisySearch;
use super::belief::Fit;
use super::outlook::Outlook;
use super::search::Stage;
use crate::math::entropy;

/// A repeat saves the user's setup, so it is taken when it is worth this much of the best probe.
const REPEAT: f64 = 0.95;
/// From this probability on, a candidate is worth probes of its own.
const LEADING: f64 = 0.05;
/// The rivals' forecast is a difference, of which only rounding is left as they vanish.
const LEAST_RIVALS: f64 = 1e-6;
/// Keeps the surprise at a forecast of 0 or 1 finite.
const LEAST_CHANCE: f64 = 1e-4;

impl NoisySearch<'_> {
    pub(super) fn choose(&self, running: &[usize], free: usize) -> Vec<usize> {
        let outlook = Outlook::new(&self.belief, &self.cells, &self.prior);
        let information = self.information(&outlook);
        let chances = self.trials.chances(&self.cells);
        // Rounding can leave no information at all, and the search must still go on.
        let mut scores: Vec<f64> = (information.iter().zip(&chances))
            .map(|(information, chance)| information.max(1e-12) * chance)
            .collect();
        let alone = running.is_empty() && free == 1;
        let changed = if alone { Vec::new() } else { self.over_ancestors(&outlook, |_| 1.0) };
        let discount = |scores: &mut [f64], build: usize| {
            if let Some(&share) = changed.get(build) {
                discount_overlap(scores, &changed, share, information[build]);
                if !self.trials.has_data(build) {
                    // It may turn out unable to answer at all.
                    scores[build] *= 0.1;
                }
            }
        };
        for &build in running {
            discount(&mut scores, build);
        }
        let mut needed = match &self.stage {
            Stage::Needs(builds) => builds.clone(),
            _ => Vec::new(),
        };
        needed.retain(|build| !running.contains(build));
        let mut last = self.trials.last;
        let mut chosen = Vec::new();
        while chosen.len() < free {
            let best = best_of(needed.iter().copied(), &scores).or_else(|| {
                let best = best_of(0..scores.len(), &scores)?;
                last.take().filter(|&last| scores[last] >= REPEAT * scores[best]).or(Some(best))
            });
            let Some(build) = best else { break };
            needed.retain(|&other| other != build);
            chosen.push(build);
            discount(&mut scores, build);
        }
        chosen
    }

    /// For each build, the posterior's sum of `value` over the hypotheses in which it has changed.
    fn over_ancestors(&self, outlook: &Outlook, value: impl Fn(&Fit) -> f64) -> Vec<f64> {
        let mut mass = vec![0.0; self.graph.size()];
        for ((cell, fit), lift) in self.cells.all.iter().zip(&self.belief.fits).zip(&outlook.lift) {
            let value = value(fit) * lift;
            cell.roots.iter().for_each(|&root| mass[root] = value * self.cells.root_prior);
            let even = value * self.cells.candidate_prior;
            cell.candidates.iter().for_each(|&c| mass[c] = even * self.prior.odds(c));
        }
        self.sums.of(&mass)
    }

    /// For each build, the mutual information between its next answer and the hypotheses, plus
    /// what that answer would add to the odds of the leading candidate.
    fn information(&self, outlook: &Outlook) -> Vec<f64> {
        let (mut high, mut noise) = (0.0, 0.0);
        for (fit, mass) in self.belief.fits.iter().zip(&outlook.masses) {
            high += mass * fit.before.high;
            noise += mass * fit.before.noise;
        }
        let more_high = self.over_ancestors(outlook, |fit| fit.after.high - fit.before.high);
        let more_noise = self.over_ancestors(outlook, |fit| fit.after.noise - fit.before.noise);
        let leader = self.leader(outlook);
        let information = |(build, (more_high, more_noise)): (usize, (&f64, f64))| {
            let high = high + more_high;
            let proof = leader.as_ref().map_or(0.0, |leader| leader.proof(build, high));
            entropy(high) - noise - more_noise + proof
        };
        more_high.iter().zip(more_noise).enumerate().map(information).collect()
    }

    fn leader(&self, outlook: &Outlook) -> Option<Leader> {
        let (cell, mass) = outlook.likeliest()?;
        let [candidate] = self.cells.all[cell].candidates[..] else { return None };
        (mass > LEADING).then(|| Leader {
            mass: mass.min(1.0 - LEAST_RIVALS),
            fit: self.belief.fits[cell],
            changed: self.graph.descendants(candidate),
        })
    }
}

/// The likeliest candidate, once the data tells it from all others.
struct Leader {
    mass: f64,
    fit: Fit,
    /// The builds that have changed if it is the culprit.
    changed: Vec<bool>,
}

impl Leader {
    /// Mutual information sets each hypothesis against the mean of all, which a leader dominates,
    /// so it undervalues the probes that settle the case. This is what is gained by setting the
    /// leader against its rivals alone, as in the extrinsic Jensen–Shannon divergence.
    /// `high` is the overall forecast for `build`.
    fn proof(&self, build: usize, high: f64) -> f64 {
        let own = if self.changed[build] { self.fit.after.high } else { self.fit.before.high };
        let rivals = (high - self.mass * own) / (1.0 - self.mass);
        self.mass * (surprise(own, rivals) - surprise(own, high))
    }
}

/// The cross-entropy of a coin's `forecast` against its `truth`, in nats.
fn surprise(truth: f64, forecast: f64) -> f64 {
    let forecast = forecast.clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
    -truth * forecast.ln() - (1.0 - truth) * (1.0 - forecast).ln()
}

fn best_of(builds: impl Iterator<Item = usize>, scores: &[f64]) -> Option<usize> {
    builds.filter(|&build| scores[build] > 0.0).max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
}

/// Lowers each score by what a probe in flight will already tell: how far it settles whether its
/// own build has changed, times the squared correlation of the two builds, taken as on one line.
fn discount_overlap(scores: &mut [f64], changed: &[f64], share: f64, information: f64) {
    let inside = |share: f64| share.clamp(1e-9, 1.0 - 1e-9);
    let share = inside(share);
    let settled = (information / entropy(share)).clamp(0.1, 0.9);
    for (score, &other) in scores.iter_mut().zip(changed) {
        let (low, high) = (share.min(inside(other)), share.max(inside(other)));
        *score *= 1.0 - settled * low * (1.0 - high) / (high * (1.0 - low));
    }
}
