//! What spare workers run: the subsets that one worker would most likely come to.

use super::Subset;
use super::effects::Effect;
use super::narrowing::{Known, Narrowing, Wanted};

/// One way that the search may go.
struct Future<'a> {
    chance: f64,
    narrowing: Narrowing<'a>,
    supposed: Vec<(Subset, Effect)>,
}

/// Up to `most` subsets, the likeliest first.
pub fn likely_probes(narrowing: &Narrowing, known: &Known, most: usize) -> Vec<Subset> {
    let mut futures = vec![Future { chance: 1.0, narrowing: narrowing.clone(), supposed: vec![] }];
    let mut subsets = Vec::new();
    // Different ways may lead to one subset, or to the end.
    for _ in 0..4 * most {
        let by_chance = |&a: &usize, &b: &usize| futures[a].chance.total_cmp(&futures[b].chance);
        let likeliest = (0..futures.len()).rev().max_by(by_chance);
        let Some(likeliest) = likeliest.filter(|_| subsets.len() < most) else { break };
        let Future { chance, mut narrowing, supposed } = futures.remove(likeliest);
        let effect = |subset: &Subset| {
            known(subset).or_else(|| Some(supposed.iter().find(|it| it.0 == *subset)?.1.clone()))
        };
        let Some(Wanted { subset, chance: fails }) = narrowing.advance(&effect) else { continue };
        for (share, effect) in [(fails, Effect::Fails), (1.0 - fails, Effect::Passes)] {
            let supposed = [&supposed[..], &[(subset.clone(), effect)]].concat();
            futures.push(Future { chance: chance * share, narrowing: narrowing.clone(), supposed });
        }
        if !subsets.contains(&subset) {
            subsets.push(subset);
        }
    }
    subsets
}
