//! From all the items to a set of which none is spare.
//!
//! A round bisects between a set that fails and a *base* inside it that does not, down to one item.
//! That item is kept, and the next round starts from the kept items alone. Once those fail, each is
//! left out in turn.

use std::rc::Rc;

use super::outcomes::{Breakage, Outcome};
use super::splits::Splits;
use super::{Guide, Subset};

/// How much likelier an item becomes when the base's error names it, and when it could not be
/// parted from the one that was kept.
const NAMED: f64 = 30.0;
const ENTANGLED: f64 = 8.0;

/// What has been seen of a subset, or is supposed.
pub type Known<'k> = dyn Fn(&Subset) -> Option<Outcome> + 'k;
/// The error is the subset that has to be run first.
type Step<T> = Result<T, Subset>;

/// It always holds that `kept` ⊆ `base` ⊆ `failing`.
#[derive(Clone)]
pub struct Narrowing<'a> {
    guide: &'a Guide,
    weights: Rc<Vec<f64>>,
    /// The smallest set that has failed.
    pub failing: Subset,
    kept: Subset,
    base: Subset,
    /// How the base breaks, unless it passes.
    breakage: Option<Breakage>,
    /// How many more items this round expects the failure to need.
    expected: f64,
    ties: Vec<Vec<usize>>,
    /// The item that was last found spare. Those after it are left out first.
    spare: usize,
}

impl<'a> Narrowing<'a> {
    pub fn new(guide: &'a Guide, weights: Vec<f64>) -> Self {
        let none = Subset::none_of(guide.count);
        Self {
            guide,
            weights: weights.into(),
            failing: Subset::all_of(guide.count),
            kept: none.clone(),
            base: none,
            breakage: None,
            expected: 1.0,
            ties: Vec::new(),
            spare: 0,
        }
    }

    /// Whether all that remains is to leave items out.
    pub fn is_checking(&self) -> bool {
        self.kept == self.failing
    }

    /// The items that are kept, or in doubt in this round.
    pub fn left(&self) -> usize {
        self.kept.count() + self.failing.beyond(&self.base).count()
    }

    /// Goes as far as what is `known` allows. Gives the subset to run, unless `failing` is minimal.
    pub fn advance(&mut self, known: &Known) -> Option<Subset> {
        let ask = |subset: &Subset| known(subset).ok_or_else(|| subset.clone());
        let mut run = || -> Step<()> {
            while !self.is_checking() {
                match Vec::from_iter(self.failing.beyond(&self.base))[..] {
                    [item] => self.keep(item, &ask)?,
                    ref suspects => self.split(suspects, &ask)?,
                }
            }
            while let Some(smaller) = self.smaller_failing(&ask)? {
                self.spare = self.failing.beyond(&smaller).next().unwrap_or(0);
                (self.kept, self.base) = (smaller.clone(), smaller.clone());
                self.failing = smaller;
            }
            Ok(())
        };
        run().err()
    }

    fn keep(&mut self, item: usize, ask: &dyn Fn(&Subset) -> Step<Outcome>) -> Step<()> {
        let kept = self.kept.with([item]);
        match ask(&kept)? {
            Outcome::Fails => self.failing = kept.clone(),
            Outcome::Passes => self.breakage = None,
            Outcome::Breaks(breakage) => self.breakage = Some(breakage),
        }
        (self.base, self.kept) = (kept.clone(), kept);
        // The rest is taken to be as rich as what was passed over since the first find.
        let (found, rest) = (self.kept.count(), self.failing.beyond(&self.kept).count());
        self.expected =
            ((found - 1) as f64 * rest as f64 / (self.guide.count - rest) as f64).max(1.0);
        Ok(())
    }

    fn split(&mut self, suspects: &[usize], ask: &dyn Fn(&Subset) -> Step<Outcome>) -> Step<()> {
        let named = self.breakage.as_ref().and_then(|it| self.missing(it, &self.base));
        let mut weights = Rc::clone(&self.weights);
        named.iter().flatten().for_each(|&item| Rc::make_mut(&mut weights)[item] *= NAMED);
        let splits = Splits { guide: self.guide, weights: &weights, ties: &self.ties, suspects };
        let mut parts = splits.parts(self.share(suspects));
        if self.breakage.is_some() {
            parts.truncate(2);
        }
        let mut first_broken = None;
        for part in parts {
            let subset = self.base.with(part.iter().copied());
            let breakage = match ask(&subset)? {
                Outcome::Fails => {
                    self.failing = subset;
                    return Ok(());
                }
                Outcome::Passes => None,
                Outcome::Breaks(breakage) => Some(breakage),
            };
            if let Some(breakage) = &breakage {
                let was_missed = |item| named.as_ref().is_some_and(|named| named.contains(item));
                let is_as_base = self.breakage.as_ref().is_some_and(|it| it.kind == breakage.kind);
                if !is_as_base && !part.iter().all(was_missed) {
                    if let Some(tie) = self.tie(breakage, &subset) {
                        self.ties.push(tie);
                        return Ok(());
                    }
                    first_broken.get_or_insert((subset, breakage.clone()));
                    continue;
                }
            }
            (self.base, self.breakage) = (subset, breakage);
            return Ok(());
        }
        // No part runs. A set that breaks does not fail either, which is all that a base needs.
        if let Some((subset, breakage)) = first_broken {
            if self.breakage.replace(breakage).is_none() {
                let weights = Rc::make_mut(&mut self.weights);
                suspects.iter().for_each(|&item| weights[item] *= ENTANGLED);
            }
            self.base = subset;
        }
        Ok(())
    }

    /// The share of the suspects that is as likely as not to hold the last of the expected items.
    fn share(&self, suspects: &[usize]) -> f64 {
        let passed = self.base.beyond(&self.kept).count() as f64;
        let low = passed / (passed + suspects.len() as f64);
        let cut = ((1.0 + low.powf(self.expected)) / 2.0).powf(1.0 / self.expected);
        if self.expected > 1.0 { (cut - low) / (1.0 - low) } else { 0.5 }
    }

    /// The items that `subset` lacks, of the best lead that has any.
    fn missing(&self, breakage: &Breakage, subset: &Subset) -> Option<Vec<usize>> {
        let is_missing = |item: &usize| self.failing.has(*item) && !subset.has(*item);
        let missing = |lead: &Vec<usize>| Vec::from_iter(lead.iter().copied().filter(is_missing));
        breakage.leads.iter().map(missing).find(|missing| !missing.is_empty())
    }

    /// The suspects inside `subset` and outside it that its error names, unless they are tied.
    fn tie(&self, breakage: &Breakage, subset: &Subset) -> Option<Vec<usize>> {
        let missing = self.missing(breakage, subset)?;
        let is_tried = |item: &usize| subset.has(*item) && !self.base.has(*item);
        let leads = || breakage.leads.iter().filter(|lead| lead.iter().any(is_tried));
        let lead = leads().find(|lead| lead.contains(&missing[0])).or(leads().next())?;
        let mut tie = Vec::from_iter(lead.iter().copied().filter(is_tried).chain(missing));
        tie.sort_unstable();
        let is_known = self.ties.iter().any(|old| tie.iter().all(|item| old.contains(item)));
        (!is_known).then_some(tie)
    }

    /// `failing` less one item or, where those break, less several that may only need each other.
    fn smaller_failing(&self, ask: &dyn Fn(&Subset) -> Step<Outcome>) -> Step<Option<Subset>> {
        let mut items = Vec::from_iter(self.failing.items());
        let first = items.partition_point(|&item| item < self.spare);
        items.rotate_left(first);
        let mut needed = Vec::new();
        for item in items {
            let smaller = self.failing.without([item]);
            match ask(&smaller)? {
                Outcome::Fails => return Ok(Some(smaller)),
                Outcome::Breaks(_) => needed.push(item),
                Outcome::Passes => {}
            }
        }
        let among =
            |tie: &Vec<usize>| needed.iter().copied().filter(|it| tie.contains(it)).collect();
        let groups = self.ties.iter().map(among).chain([needed.clone()]);
        for group in groups.filter(|group: &Vec<usize>| group.len() > 1) {
            let smaller = self.failing.without(group);
            if matches!(ask(&smaller)?, Outcome::Fails) {
                return Ok(Some(smaller));
            }
        }
        Ok(None)
    }
}
