//! From all the items to a set of which none is spare.
//!
//! Items that are all alike go by [`Prefixes`], until a subset breaks. All else goes by taking the
//! least likely items out of the smallest failing set, and ends when no single one can go.

use std::rc::Rc;

use super::gaps::{Gap, chances};
use super::outcomes::Outcome;
use super::prefixes::Prefixes;
use super::removals::Removals;
use super::{Guide, Subset};

/// What has been seen of a subset, or is supposed.
pub type Known<'k> = dyn Fn(&Subset) -> Option<Outcome> + 'k;

#[derive(Clone)]
pub struct Narrowing<'a> {
    guide: &'a Guide,
    weights: Rc<[f64]>,
    /// The smallest set that has failed.
    pub failing: Subset,
    /// The subsets that it has come to, and that did not fail.
    seen: Vec<(Subset, Outcome)>,
    /// Only while the items seem to be alike and independent.
    prefixes: Option<Prefixes>,
}

/// A subset that must be run, and the chance that it fails.
pub struct Wanted {
    pub subset: Subset,
    pub chance: f64,
}

impl<'a> Narrowing<'a> {
    pub fn new(guide: &'a Guide, weights: Vec<f64>) -> Self {
        let prefixes = guide.groups.is_empty().then(|| Prefixes::new(guide.count));
        let failing = Subset::all_of(guide.count);
        Self { guide, weights: weights.into(), failing, seen: Vec::new(), prefixes }
    }

    /// The items that are kept, or in doubt.
    pub fn left(&self) -> usize {
        self.prefixes.as_ref().map_or(self.failing.count(), Prefixes::left)
    }

    /// Goes as far as what is `known` allows. `None` if `failing` is then minimal.
    pub fn advance(&mut self, known: &Known) -> Option<Wanted> {
        loop {
            let wanted = self.choose()?;
            let Some(outcome) = known(&wanted.subset) else { return Some(wanted) };
            let fails = matches!(outcome, Outcome::Fails);
            self.prefixes.take_if(|_| matches!(outcome, Outcome::Breaks(_)));
            self.prefixes.iter_mut().for_each(|prefixes| prefixes.learn(fails));
            match fails {
                true => self.failing = wanted.subset,
                false => self.seen.push((wanted.subset, outcome)),
            }
        }
    }

    fn choose(&mut self) -> Option<Wanted> {
        match self.prefixes.as_ref().and_then(Prefixes::next) {
            Some(subset) => return Some(Wanted { subset, chance: 0.5 }),
            None => self.prefixes = None,
        }
        let Self { guide, failing, seen, .. } = &*self;
        let gaps = &Vec::from_iter(seen.iter().filter_map(|seen| Gap::of(seen, failing)));
        let chances = &chances(failing, &self.weights, gaps);
        let wanted = |items: Vec<usize>| Wanted {
            chance: items.iter().map(|&item| 1.0 - chances[item]).product(),
            subset: failing.without(items),
        };
        let removals = Removals { guide, failing, gaps, chances };
        removals
            .in_order()
            .map(wanted)
            .find(|it| seen.iter().all(|(subset, _)| *subset != it.subset))
    }
}
