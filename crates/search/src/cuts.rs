//! Places probes so that, with those in flight, they cut the candidates into even parts.

use crate::math::entropy;

/// A likely commit takes two probes to convict, at itself and at its parent. This is what making
/// one of them is worth, in nats for all of the probability. In simulations, anything from half to
/// twice as much comes as near to the best order as a search ahead does.
const BORDER_WORTH: f64 = 0.175;

/// A build that can be asked.
#[derive(Clone, Copy)]
pub struct Spot {
    pub build: usize,
    /// The weight of the candidates that would remain if it were bad.
    pub below: f64,
    /// The chance that it gives a verdict.
    pub chance: f64,
    /// What it and its children weigh beyond their even share.
    pub border: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// The spot nearest to the ideal cut, the older of two.
    Nearest,
    /// The same, with the ideal cut rounded down to a build.
    NearestToMid,
    /// The spot with the most expected information.
    Likeliest,
}

/// What lies between two probes in flight.
struct Part<'a> {
    start: f64,
    weight: f64,
    spots: &'a [Spot],
    cuts: usize,
}

/// Up to `free` of the `spots`. `taken` has the weights below the probes in flight.
pub fn place(
    mut spots: Vec<Spot>,
    mut taken: Vec<f64>,
    total: f64,
    free: usize,
    aim: Aim,
) -> Vec<usize> {
    taken.sort_by(f64::total_cmp);
    if spots.iter().any(|spot| spot.border > 0.0) {
        return one_by_one(spots, [vec![0.0], taken, vec![total]].concat(), free);
    }
    spots.sort_by(|a, b| a.below.total_cmp(&b.below));
    let mut parts = Vec::new();
    let (mut start, mut rest) = (0.0, &spots[..]);
    for end in taken {
        let (spots, after) = rest.split_at(rest.partition_point(|spot| spot.below <= end));
        parts.push(Part { start, weight: end - start, spots, cuts: 0 });
        (start, rest) = (end, after);
    }
    parts.push(Part { start, weight: total - start, spots: rest, cuts: 0 });

    for _ in 0..free {
        let with_room = parts.iter_mut().filter(|part| part.cuts < part.spots.len());
        match with_room.max_by(|a, b| a.gain().total_cmp(&b.gain())) {
            Some(part) => part.cuts += 1,
            None => break,
        }
    }
    parts.iter().flat_map(|part| part.choose(aim)).collect()
}

/// Uneven weights allow no even parts, so each probe goes where it adds most to the `edges` so far.
fn one_by_one(mut spots: Vec<Spot>, mut edges: Vec<f64>, free: usize) -> Vec<usize> {
    let mut chosen = Vec::new();
    while chosen.len() < free {
        let place_of =
            |below| edges.partition_point(|&edge| edge < below).clamp(1, edges.len() - 1);
        let worth = |spot: &Spot| {
            let end = place_of(spot.below);
            let (start, weight) = (edges[end - 1], edges[end] - edges[end - 1]);
            let told = weight * entropy((spot.below - start) / weight.max(f64::MIN_POSITIVE));
            spot.chance * (told + BORDER_WORTH * spot.border)
        };
        let best = spots.iter().map(worth).enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((best, _)) = best else { break };
        let spot = spots.remove(best);
        edges.insert(place_of(spot.below), spot.below);
        chosen.push(spot.build);
    }
    chosen
}

impl Part<'_> {
    /// The information that one more cut would bring.
    fn gain(&self) -> f64 {
        self.weight * (1.0 + 1.0 / (self.cuts + 1) as f64).ln()
    }

    fn choose(&self, aim: Aim) -> Vec<usize> {
        let step = self.weight / (self.cuts + 1) as f64;
        let place_of = |below: f64| self.spots.partition_point(|spot| spot.below < below);
        let mut chosen = Vec::new();
        for cut in 1..=self.cuts {
            let ideal = self.start + step * cut as f64;
            let ideal = if aim == Aim::NearestToMid { ideal.floor() } else { ideal };
            let unused = |from: usize, to: usize| {
                let spots = &self.spots[from..to.min(self.spots.len())];
                spots.iter().filter(|spot| !chosen.contains(&spot.build))
            };
            let loss =
                |spot: &Spot| -spot.chance * entropy(0.5 + (spot.below - ideal) / step / 2.0);
            let likeliest = (aim == Aim::Likeliest).then(|| {
                unused(place_of(ideal - step), place_of(ideal + step))
                    .min_by(|a, b| loss(a).total_cmp(&loss(b)))
            });
            let distance = |spot: &Spot| (spot.below - ideal).abs();
            let nearest = || {
                unused(place_of(ideal).saturating_sub(cut), place_of(ideal) + cut)
                    .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            };
            let best = likeliest.flatten().or_else(nearest).map(|spot| spot.build);
            chosen.extend(best);
        }
        chosen
    }
}
