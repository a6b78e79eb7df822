//! What to take out of the smallest failing set next: as much as it is likely to do without, with
//! as little as possible parted that belongs together.

use std::collections::HashMap;

use super::gaps::Gap;
use super::mutual::groups;
use super::{Guide, Subset};
use crate::math::distinct;

/// What a cut is worth between files, between edits, and between any two items, since what is left
/// may not run.
const LEVELS: [(Option<usize>, f64); 3] = [(Some(0), 1.0), (Some(1), 0.9), (None, 0.85)];
/// A cut that tells less, in bits, is not worth a probe.
const LEAST_WORTH: f64 = 0.3;

pub struct Removals<'a> {
    pub guide: &'a Guide,
    pub failing: &'a Subset,
    pub gaps: &'a [Gap],
    pub chances: &'a [f64],
    /// Whether to pass over a cut that was made before, of a set with a few more items.
    pub heeds_breaks: bool,
}

/// Items that stay together, and how many of them are likely to be needed.
type Unit<'a> = (&'a [usize], f64);

impl Removals<'_> {
    /// The best first. Every single item is among them.
    pub fn in_order(&self) -> impl Iterator<Item = Vec<usize>> {
        let items = Vec::from_iter(self.failing.items());
        let levels = LEVELS.iter().filter(|it| it.0.is_none() || !self.guide.groups.is_empty());
        let tried = if self.heeds_breaks { self.gaps } else { &[] };
        let cuts = levels.filter_map(|&(level, safety)| {
            best_cut(&self.units(&items, level), tried)
                .map(|(items, worth)| (items, worth * safety))
        });
        let best = cuts.reduce(|best, cut| if cut.1 > best.1 { cut } else { best });
        // One that is all but sure to succeed tells little, and saves a probe for each of its items.
        let is_safe = |items: &[usize]| {
            self.heeds_breaks && items.iter().map(|&it| self.chances[it]).sum::<f64>() < 0.5
        };
        let best = best.filter(|(items, worth)| *worth > LEAST_WORTH || is_safe(items));
        let best = best.map(|(items, _)| items);

        // Each that goes makes all the others due again, so those come last that have stayed often.
        let mut stays = HashMap::<usize, usize>::new();
        for gap in self.gaps.iter().filter(|gap| gap.items.len() == 1) {
            *stays.entry(gap.items[0]).or_default() += 1;
        }
        let mut singles = Vec::from_iter(self.units(&items, None).into_iter().map(|it| it.0[0]));
        singles.sort_by_key(|item| stays.get(item));
        let tried = singles.split_off(singles.len() - stays.len());
        let alone = |items: Vec<usize>| items.into_iter().map(|item| vec![item]);
        let mutual = std::iter::once_with(|| groups(self.gaps)).flatten();
        best.into_iter().chain(alone(singles)).chain(mutual).chain(alone(tried))
    }

    /// The `items` by this `level` of the guide's groups, the least likely first.
    fn units<'i>(&self, items: &'i [usize], level: Option<usize>) -> Vec<Unit<'i>> {
        let group = |item: usize| level.map_or(item, |level| self.guide.groups[item][level]);
        let weighed = |items: &'i [usize]| (items, items.iter().map(|&it| self.chances[it]).sum());
        let mut units: Vec<Unit> =
            items.chunk_by(|a, b| group(*a) == group(*b)).rev().map(weighed).collect();
        units.sort_by(|a, b| (a.1 / a.0.len() as f64).total_cmp(&(b.1 / b.0.len() as f64)));
        units
    }
}

/// The first of `units` whose removal tells most, and how many bits that is. It leaves none of the
/// `tried` gaps again.
fn best_cut(units: &[Unit], tried: &[Gap]) -> Option<(Vec<usize>, f64)> {
    let mut needed = 0.0;
    let cuts = units.split_last()?.1.iter().zip(1..).map(|(unit, cut)| {
        needed += unit.1;
        (cut, entropy(needed))
    });
    let items = |cut: usize| distinct(units[..cut].iter().flat_map(|unit| unit.0).copied());
    let mut cuts = Vec::from_iter(cuts);
    cuts.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut best_first = cuts.into_iter().rev().map(|(cut, worth)| (items(cut), worth));
    best_first.find(|(items, _)| tried.iter().all(|gap| gap.items != *items))
}

fn entropy(chance: f64) -> f64 {
    let chance = chance.clamp(1e-12, 1.0 - 1e-12);
    -(chance * chance.log2() + (1.0 - chance) * (1.0 - chance).log2())
}
