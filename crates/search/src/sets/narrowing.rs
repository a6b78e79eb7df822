//! From all the items to a set of which none is spare.
//!
//! Items that are all alike go by the [`Minimiser`], until a subset breaks. All else goes by taking the
//! least likely items out of the smallest failing set, and ends when no single one can go.
//!
//! It is a function of the effects alone, so more workers only get them sooner, and a journal restores
//! it. Its constants were tried on half of the benchmark's culprits, where none mattered much.

use std::rc::Rc;

use super::effects::Effect;
use super::gaps::{Gap, chances};
use super::removals::Removals;
use super::{Guide, Subset};
use crate::minimiser::Minimiser;

/// What has been seen of a subset, or is supposed.
pub type Known<'k> = dyn Fn(&Subset) -> Option<Effect> + 'k;

#[derive(Clone)]
pub struct Narrowing<'a> {
    guide: &'a Guide,
    weights: Rc<[f64]>,
    /// What stays in every subset, and the others in their order.
    kept: Subset,
    order: Rc<[usize]>,
    /// The smallest set that has failed.
    pub failing: Subset,
    /// The subsets that it has come to, and that did not fail.
    seen: Vec<(Subset, Effect)>,
    /// Only while the items seem to be alike and independent.
    minimiser: Option<Minimiser>,
    /// Whether a break narrows down what is missing as a pass does. A search without the proof keeps
    /// the probes that scripts know.
    heeds_breaks: bool,
}

/// A subset that must be run, and the chance that it fails.
pub struct Wanted {
    pub subset: Subset,
    pub chance: f64,
}

impl<'a> Narrowing<'a> {
    pub fn new(
        guide: &'a Guide,
        [kept, failing]: [Subset; 2],
        mut weights: Vec<f64>,
        heeds_breaks: bool,
    ) -> Self {
        let order = Rc::from_iter(failing.beyond(&kept));
        let minimiser = guide.groups.is_empty().then(|| Minimiser::new(order.len()));
        kept.items().for_each(|item| weights[item] = 0.0);
        Self {
            guide,
            weights: weights.into(),
            kept,
            order,
            failing,
            seen: Vec::new(),
            minimiser,
            heeds_breaks,
        }
    }

    /// The items that are kept, or in doubt.
    pub fn left(&self) -> usize {
        self.minimiser
            .as_ref()
            .map_or(self.failing.beyond(&self.guide.fixed).count(), Minimiser::left)
    }

    /// Goes as far as what is `known` allows. `None` if `failing` is then minimal.
    pub fn advance(&mut self, known: &Known) -> Option<Wanted> {
        loop {
            let wanted = self.choose()?;
            let Some(effect) = known(&wanted.subset) else { return Some(wanted) };
            let fails = matches!(effect, Effect::Fails);
            self.minimiser.take_if(|_| matches!(effect, Effect::Breaks(_)));
            if let Some(minimiser) = &mut self.minimiser {
                let prefix = wanted.subset.count() - self.kept.count() - minimiser.kept.len();
                minimiser.learn(prefix, fails);
            }
            match fails {
                true => self.failing = wanted.subset,
                false => self.seen.push((wanted.subset, effect)),
            }
        }
    }

    fn choose(&mut self) -> Option<Wanted> {
        if let Some(minimiser) = &self.minimiser
            && let Some(prefix) = minimiser.next()
        {
            let items = (0..prefix).chain(minimiser.kept.iter().copied());
            let subset = self.kept.with(items.map(|at| self.order[at]));
            return Some(Wanted { subset, chance: 0.5 });
        }
        self.minimiser = None;
        let (Self { guide, seen, .. }, failing) =
            (&*self, &self.failing.without(self.kept.items()));
        let gaps = &Vec::from_iter(seen.iter().filter_map(|seen| Gap::of(seen, failing)));
        let chances = &chances(failing, &self.weights, gaps, self.heeds_breaks);
        let wanted = |items: Vec<usize>| Wanted {
            chance: items.iter().map(|&item| 1.0 - chances[item]).product(),
            subset: self.failing.without(items),
        };
        let removals = Removals { guide, failing, gaps, chances, heeds_breaks: self.heeds_breaks };
        let is_new = |wanted: &Wanted| seen.iter().all(|(subset, _)| *subset != wanted.subset);
        removals.in_order().map(wanted).find(is_new)
    }
}
