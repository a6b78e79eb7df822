//! Which of the suspects to try next: about half of their weight, with as little as possible parted
//! that belongs together.

use std::collections::HashMap;

use super::Guide;

/// How often a set runs that is made of whole files, of whole edits, of what errors have tied
/// together, and of anything.
const SAFETY: [f64; 4] = [1.0, 0.85, 0.6, 0.3];
/// Where both halves break, the suspects are tried in this many parts.
const SMALL_PARTS: usize = 4;

pub struct Splits<'a> {
    pub guide: &'a Guide,
    pub weights: &'a [f64],
    /// Groups of items that seem to need each other.
    pub ties: &'a [Vec<usize>],
    /// In order, and at least two.
    pub suspects: &'a [usize],
}

/// Suspects that stay together, and their weight.
type Unit = (Vec<usize>, f64);

impl Splits<'_> {
    /// The parts that are worth trying, the best first. That has about `share` of the weight, and
    /// the second is all the others.
    pub fn parts(&self, share: f64) -> Vec<Vec<usize>> {
        let finest = SAFETY.len() - 1;
        let levels = (0..=finest).filter(|&level| match level {
            0 | 1 => !self.guide.groups.is_empty(),
            2 => !self.ties.is_empty(),
            _ => true,
        });
        let levels = levels.map(|level| (SAFETY[level], self.units(level)));
        let scored = levels.filter(|(_, units)| units.len() > 1).map(|(safety, units)| {
            let (cut, got) = cut(&units, share);
            let chance = (got / share / 2.0).min((1.0 - got) / (1.0 - share) / 2.0);
            (safety * entropy(chance), units, cut)
        });
        let Some((_, units, half)) = scored.reduce(|a, b| if b.0 > a.0 { b } else { a }) else {
            return Vec::new();
        };
        let items = |units: &[Unit]| units.iter().flat_map(|unit| &unit.0).copied().collect();
        let (first, second) = units.split_at(half);
        let mut parts = vec![items(first), items(second)];
        for half in [first, second].into_iter().filter(|half| half.len() > 1) {
            let (one, other) = half.split_at(cut(half, 2.0 / SMALL_PARTS as f64).0);
            parts.extend([items(one), items(other)]);
        }
        parts
    }

    /// The likeliest first, file by file.
    fn units(&self, level: usize) -> Vec<Unit> {
        let group = |item: usize, level: usize| {
            self.guide.groups.get(item).and_then(|groups| groups.get(level)).map_or(item, |it| *it)
        };
        let mut joined = HashMap::new();
        for tie in self.ties.iter().filter(|_| level + 1 < SAFETY.len()) {
            let tied = tie.iter().filter(|item| self.suspects.binary_search(item).is_ok());
            let roots = Vec::from_iter(tied.map(|&item| root(&joined, group(item, level))));
            joined.extend(roots.iter().filter(|it| **it != roots[0]).map(|&it| (it, roots[0])));
        }
        let mut items = self.suspects.to_vec();
        items.sort_by_cached_key(|&item| root(&joined, group(item, level)));
        let are_one = |a: &usize, b: &usize| {
            root(&joined, group(*a, level)) == root(&joined, group(*b, level))
        };
        let weighed = |items: &[usize]| {
            (items.to_vec(), items.iter().map(|&item| self.weights[item]).sum::<f64>())
        };
        let mut units: Vec<Unit> = items.chunk_by(are_one).map(weighed).collect();
        units.sort_by(|a, b| (b.1 / b.0.len() as f64).total_cmp(&(a.1 / a.0.len() as f64)));
        units
    }
}

fn root(joined: &HashMap<usize, usize>, group: usize) -> usize {
    std::iter::successors(Some(group), |it| joined.get(it).copied()).last().unwrap_or(group)
}

/// How many of two or more `units` come nearest to `share` of their weight, and the share of those.
fn cut(units: &[Unit], share: f64) -> (usize, f64) {
    let (all, mut sum) = (units.iter().map(|unit| unit.1).sum::<f64>(), 0.0);
    let cuts = units[..units.len() - 1].iter().zip(1..).map(|(unit, cut)| {
        sum += unit.1;
        (cut, sum / all)
    });
    cuts.min_by(|a, b| (a.1 - share).abs().total_cmp(&(b.1 - share).abs())).unwrap_or((1, share))
}

fn entropy(chance: f64) -> f64 {
    let chance = chance.clamp(1e-12, 0.5);
    -(chance * chance.log2() + (1.0 - chance) * (1.0 - chance).log2())
}
