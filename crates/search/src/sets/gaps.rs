//! How likely the failure is to need each item of the smallest failing set.
//!
//! A subset that did not fail lacks something that is needed, and if it broke, probably something
//! that its error names. Each such *gap* raises the chances of its items, the narrowest first, so
//! that a wide gap which a narrow one explains adds nothing.

use super::Subset;
use super::effects::Effect;

/// How often nothing in a gap is needed: after a pass, among the items that an error names, and
/// after any other breakage. What broke may have been spare itself.
const DOUBTS: [f64; 3] = [0.001, 0.1, 0.1];
/// Before any probe, the failure is expected to need this many items beside its cause. That counts
/// for as much as what the gaps show.
const USUAL_NEED: f64 = 0.7;
/// What fewer breaks than this have in common means little.
const FEW_BREAKS: usize = 3;
/// The chances and the expected need depend on each other, and settle in so many rounds.
const ROUNDS: usize = 4;

/// What one subset that did not fail lacks of the failing set.
pub struct Gap {
    pub items: Vec<usize>,
    pub has_passed: bool,
    /// The items of the failing set that have the best name in its error, if it lacks any of them.
    pub named: Vec<usize>,
    /// Whether that name is surely one of the code.
    pub is_explained: bool,
}

impl Gap {
    /// `None` if `subset` lacks nothing of `failing`.
    pub fn of((subset, effect): &(Subset, Effect), failing: &Subset) -> Option<Self> {
        let items = Vec::from_iter(failing.beyond(subset));
        let leads = if let Effect::Breaks(leads) = effect { &leads[..] } else { &[] };
        let is_lacking = |item| items.binary_search(item).is_ok();
        let lead = leads.iter().find(|lead| lead.holders.iter().any(is_lacking));
        let holders = lead.into_iter().flat_map(|lead| &lead.holders);
        let named = Vec::from_iter(holders.copied().filter(|&item| failing.has(item)));
        let is_explained = named.len() > 1 && lead.is_some_and(|lead| !lead.is_prose);
        let has_passed = matches!(effect, Effect::Passes);
        (!items.is_empty()).then_some(Self { items, has_passed, named, is_explained })
    }
}

/// For every item of the search. Only those of `failing` have any. With `heeds_breaks`, a narrow
/// gap counts for more: what a spare item needs is no likelier to lie there than anywhere.
pub fn chances(failing: &Subset, weights: &[f64], gaps: &[Gap], heeds_breaks: bool) -> Vec<f64> {
    let (all, mut need) = (weights.iter().sum::<f64>(), USUAL_NEED);
    let narrow_doubt =
        |items: &[usize]| DOUBTS[2].min(items.iter().map(|&it| weights[it]).sum::<f64>() / all);
    let mut sets = vec![(Vec::from_iter(failing.items()), 0.0)];
    for Gap { items, has_passed, named, .. } in gaps {
        let named = named.iter().copied().filter(|item| items.binary_search(item).is_ok());
        sets.push((named.collect(), DOUBTS[1]));
        // One item that breaks when it goes is often half of a pair, which may go as a whole.
        let doubt = if heeds_breaks && items.len() > 1 { narrow_doubt(items) } else { DOUBTS[2] };
        sets.push((items.clone(), if *has_passed { DOUBTS[0] } else { doubt }));
    }
    // One item may explain every break, however unlikely it looked.
    let breaks = Vec::from_iter(gaps.iter().filter(|gap| heeds_breaks && !gap.has_passed));
    if breaks.len() >= FEW_BREAKS {
        let is_shared =
            |item: &usize| breaks.iter().all(|gap| gap.items.binary_search(item).is_ok());
        let shared = Vec::from_iter(failing.items().filter(is_shared));
        sets.push((shared.clone(), narrow_doubt(&shared)));
    }
    sets.retain(|(items, _)| !items.is_empty());
    sets.sort_by(|a, b| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0)).then(a.1.total_cmp(&b.1)));
    sets.dedup_by(|later, first| later.0 == first.0);

    let mut chances = vec![0.0; weights.len()];
    for _ in 0..ROUNDS {
        failing.items().for_each(|item| chances[item] = -(-need * weights[item] / all).exp_m1());
        for (items, doubt) in &sets {
            let none: f64 = items.iter().map(|&item| 1.0 - chances[item]).product();
            let fit = (1.0 - none * (1.0 - doubt)).max(f64::EPSILON);
            items.iter().for_each(|&item| chances[item] = (chances[item] / fit).min(1.0));
        }
        need = (USUAL_NEED + (chances.iter().sum::<f64>() - 1.0).max(0.0)) / 2.0;
    }
    chances
}
