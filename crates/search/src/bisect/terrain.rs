//! How likely each build is to give a verdict, going by the unknown ones seen so far.
//!
//! Along the history, builds are either in a stretch, where all are unknown, or outside, where a
//! few are by chance: a hidden Markov chain. Nobody knows how long stretches are or how common
//! scattered unknowns, so several guesses compete, each weighed by how well it explains the probes.
//! In a graph the order of the builds serves as the line, since it keeps each branch together.

/// The share of the builds that lie in stretches, where there are any.
const COVER: f64 = 0.2;
/// Each guess at the length of stretches is this many times the next.
const LENGTH_STEP: f64 = 4.0;
/// Rates of scattered unknowns with their priors, in a history without stretches and in one with.
const SCATTER_ALONE: [(f64, f64); 2] = [(0.1, 0.3), (0.4, 0.05)];
const SCATTER_BESIDE_STRETCHES: [(f64, f64); 2] = [(0.005, 0.4), (0.08, 0.25)];
const NEGLIGIBLE: f64 = 1e-6;

/// A build's number, and whether it was unknown.
pub type Sample = (usize, bool);

/// The chance of a verdict for each of `builds`. They and the `samples` ascend.
pub fn chances(samples: &[Sample], builds: &[usize], history_size: usize) -> Vec<f64> {
    let fits: Vec<Fit> = guesses(history_size).map(|guess| guess.fit(samples)).collect();
    let best = fits.iter().map(|fit| fit.log_weight).fold(f64::MIN, f64::max);
    let mut weighed: Vec<_> = fits.iter().map(|fit| ((fit.log_weight - best).exp(), fit)).collect();
    weighed.retain(|&(weight, _)| weight > NEGLIGIBLE);
    let total: f64 = weighed.iter().map(|(weight, _)| weight).sum();
    let chance = |&build: &usize| match samples.binary_search_by_key(&build, |sample| sample.0) {
        Ok(at) => f64::from(!samples[at].1),
        Err(gap) => {
            weighed.iter().map(|(w, fit)| w * fit.chance(samples, gap, build)).sum::<f64>() / total
        }
    };
    builds.iter().map(chance).collect()
}

#[derive(Clone, Copy)]
struct Guess {
    prior: f64,
    scatter: f64,
    cover: f64,
    /// The mean length of a stretch.
    length: f64,
}

fn guesses(history_size: usize) -> impl Iterator<Item = Guess> {
    let longest = (history_size as f64 / 3.0).max(2.0);
    let lengths: Vec<f64> = std::iter::successors(Some(longest), |l| Some(l / LENGTH_STEP))
        .take_while(|&length| length >= 2.0)
        .collect();
    let share = 1.0 / lengths.len() as f64;
    let alone =
        SCATTER_ALONE.map(|(scatter, prior)| Guess { prior, scatter, cover: 0.0, length: 1.0 });
    alone.into_iter().chain(lengths.into_iter().flat_map(move |length| {
        SCATTER_BESIDE_STRETCHES.map(|(scatter, prior)| Guess {
            prior: prior * share,
            scatter,
            cover: COVER,
            length,
        })
    }))
}

impl Guess {
    /// The chance of a stretch at `distance` from a build where that chance is `from`.
    fn drift(&self, from: f64, distance: usize) -> f64 {
        let memory = (-(distance as f64) / (self.length * (1.0 - self.cover))).exp();
        self.cover + (from - self.cover) * memory
    }

    /// For each sample the chance of a stretch there, given it and those before it; and the
    /// log-likelihood of them all. The chain is the same in both directions.
    fn sweep<'a>(&self, samples: impl Iterator<Item = &'a Sample>) -> (Vec<f64>, f64) {
        let (mut beliefs, mut log_likelihood) = (Vec::new(), 0.0);
        let mut last: Option<(usize, f64)> = None;
        for &(build, is_unknown) in samples {
            let expected = last.map_or(self.cover, |(at, was)| self.drift(was, at.abs_diff(build)));
            let unknown = expected + (1.0 - expected) * self.scatter;
            log_likelihood += if is_unknown { unknown } else { 1.0 - unknown }.ln();
            let belief = if is_unknown { expected / unknown } else { 0.0 };
            beliefs.push(belief);
            last = Some((build, belief));
        }
        (beliefs, log_likelihood)
    }

    fn fit(self, samples: &[Sample]) -> Fit {
        let (from_older, log_likelihood) = self.sweep(samples.iter());
        let (mut from_newer, _) = self.sweep(samples.iter().rev());
        from_newer.reverse();
        Fit { guess: self, log_weight: self.prior.ln() + log_likelihood, from_older, from_newer }
    }
}

struct Fit {
    guess: Guess,
    log_weight: f64,
    from_older: Vec<f64>,
    from_newer: Vec<f64>,
}

impl Fit {
    /// The chance of a verdict at `build`, which lies before the sample at `gap`.
    fn chance(&self, samples: &[Sample], gap: usize, build: usize) -> f64 {
        let Guess { cover, scatter, .. } = self.guess;
        if cover == 0.0 {
            return 1.0 - scatter;
        }
        let side = |beliefs: &[f64], at: Option<usize>| {
            at.filter(|&at| at < samples.len())
                .map_or(cover, |at| self.guess.drift(beliefs[at], samples[at].0.abs_diff(build)))
        };
        let older = side(&self.from_older, gap.checked_sub(1));
        let newer = side(&self.from_newer, Some(gap));
        let inside = older * newer / cover;
        let outside = (1.0 - older) * (1.0 - newer) / (1.0 - cover);
        (1.0 - scatter) * outside / (inside + outside)
    }
}
