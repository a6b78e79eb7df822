//! How well each commit's words fit those of the test: Okapi BM25.

use super::words::Words;
use crate::math::distinct;

/// BM25's usual constants: how soon repeats cease to count, and how far length is allowed for.
const SATURATION: f64 = 1.2;
const LENGTH_SHARE: f64 = 0.75;
/// The best fit is e⁵ times as likely as none. Chosen in simulations of 86 real regressions.
const SHARPNESS: f64 = 5.0;
/// A best score below this is too faint to be stretched to the full sharpness.
const LEAST_BEST: f64 = 1.0;

/// A weight for each of `texts`, with a mean of 1.
pub fn weights(texts: &[Vec<&Words>], query: &Words) -> Vec<f64> {
    let scores = scores(texts, query);
    let best = scores.iter().copied().fold(LEAST_BEST, f64::max);
    let weights: Vec<f64> = scores.iter().map(|score| (SHARPNESS * score / best).exp()).collect();
    let mean = weights.iter().sum::<f64>() / weights.len() as f64;
    weights.iter().map(|weight| weight / mean).collect()
}

fn scores(texts: &[Vec<&Words>], query: &Words) -> Vec<f64> {
    let terms = distinct(query.0.iter().copied());
    // For each text, the terms in it and how often each occurs.
    let count = |text: &Vec<&Words>| -> Vec<(u32, u32)> {
        let words = text.iter().flat_map(|words| &words.0);
        let mut found: Vec<usize> = words.flat_map(|word| terms.binary_search(word)).collect();
        found.sort_unstable();
        found.chunk_by(|a, b| a == b).map(|run| (run[0] as u32, run.len() as u32)).collect()
    };
    let counts: Vec<_> = texts.iter().map(count).collect();
    let mut holders = vec![0.0; terms.len()];
    counts.iter().flatten().for_each(|&(term, _)| holders[term as usize] += 1.0);

    let length = |text: &Vec<&Words>| text.iter().map(|words| words.count()).sum::<usize>() as f64;
    let all = texts.len() as f64;
    let usual = texts.iter().map(length).sum::<f64>() / all;
    let score = |(text, counts): (&Vec<&Words>, &Vec<(u32, u32)>)| {
        let damping = SATURATION * (1.0 - LENGTH_SHARE + LENGTH_SHARE * length(text) / usual);
        let of_term = |&(term, times): &(u32, u32)| {
            // A word that every commit has counts for nothing.
            let (rarity, times) = ((all / holders[term as usize]).ln(), f64::from(times));
            rarity * times * (SATURATION + 1.0) / (times + damping)
        };
        counts.iter().map(of_term).sum()
    };
    texts.iter().zip(&counts).map(score).collect()
}
