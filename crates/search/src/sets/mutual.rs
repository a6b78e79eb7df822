//! Groups of items that may only need each other, as a function and its one call do. No single one
//! can be left out, and yet all can.

use super::gaps::Gap;
use crate::math::distinct;

/// Of so few suspects each pair is tried, and of more only the neighbours.
const FEW: usize = 6;

/// Those that are worth a probe.
pub fn groups(gaps: &[Gap]) -> Vec<Vec<usize>> {
    let mut mutual: Vec<Vec<usize>> = Vec::new();
    for gap in gaps.iter().filter(|gap| gap.is_explained) {
        let touches = |group: &mut Vec<usize>| group.iter().any(|item| gap.named.contains(item));
        let joined = mutual.extract_if(.., touches).flatten().chain(gap.named.iter().copied());
        let joined = distinct(joined);
        mutual.push(joined);
    }
    let holds_a_cause = |group: &[usize]| {
        let mut passes = gaps.iter().filter(|gap| gap.has_passed);
        passes.any(|gap| gap.items.iter().all(|item| group.contains(item)))
    };
    let is_unexplained = |gap: &&Gap| gap.items.len() == 1 && !gap.is_explained;
    let mut others = distinct(gaps.iter().filter(is_unexplained).map(|gap| gap.items[0]));
    others.retain(|&item| !holds_a_cause(&[item]));
    // Where an error names nothing, as for an open bracket, no pass has had only a part of a group.
    let passes_without = |item: &usize| {
        let passes = gaps.iter().filter(|gap| gap.has_passed);
        Vec::from_iter(passes.map(|gap| gap.items.binary_search(item).is_ok()))
    };
    others.sort_by_cached_key(passes_without);
    for alike in others.chunk_by(|a, b| passes_without(a) == passes_without(b)) {
        mutual.push(alike.to_vec());
        let reach = if alike.len() <= FEW { alike.len() } else { 2 };
        let pairs = |apart: usize| alike.iter().zip(&alike[apart..]).map(|(a, b)| vec![*a, *b]);
        mutual.extend((1..reach).flat_map(pairs));
    }
    mutual.retain(|group| group.len() > 1 && !holds_a_cause(group));
    mutual
}
