//! The arithmetic that several searches, and the report, share.

/// ⌈log₂ candidates⌉: the most probes that plain bisection needs.
pub fn halvings(candidates: usize) -> usize {
    (usize::BITS - candidates.saturating_sub(1).leading_zeros()) as usize
}

/// The lower and the upper median, which are the same for an odd number of values.
pub fn middle_pair(values: &[f64]) -> Option<[f64; 2]> {
    let places = [values.len().checked_sub(1)? / 2, values.len() / 2];
    let mut values = values.to_vec();
    Some(places.map(|place| *values.select_nth_unstable_by(place, f64::total_cmp).1))
}

/// The same values in ascending order, each once.
pub fn distinct<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.dedup();
    values
}

/// The entropy of a coin, in nats.
pub fn entropy(chance: f64) -> f64 {
    if chance <= 0.0 || chance >= 1.0 {
        return 0.0;
    }
    -chance * chance.ln() - (1.0 - chance) * (1.0 - chance).ln()
}

#[cfg(test)]
mod tests {
    #[test]
    fn halvings_round_up() {
        let candidates = [0, 1, 2, 3, 63, 64, 65, 4096, 1_000_000];
        assert_eq!(candidates.map(super::halvings), [0, 0, 1, 2, 6, 6, 7, 12, 20]);
    }
}
