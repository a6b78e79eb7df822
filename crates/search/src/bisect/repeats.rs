//! Repeats on both sides of an answer, while they are cheap.

use super::{Finding, Proof};
use crate::Verdict;

/// A test that fails one time in ten by chance then fools one search in a thousand, at the most.
const MOST_REPEATS: usize = 3;

impl Proof<'_> {
    /// Has the culprit and its parents repeated, up to three times each, while all the repeats
    /// together take less than this.
    pub fn repeat_for(&mut self, seconds: f64) {
        self.repeat_seconds = seconds;
    }

    /// The side with the fewest runs, among those that there is time for.
    pub(super) fn due_repeat(&self) -> Option<usize> {
        let first = Some(&self.first).filter(|_| self.repeat_seconds > 0.0)?;
        let Finding::Found { culprit, .. } = first.finding() else { return None };
        let mut sides = first.graph.parents(culprit).to_vec();
        sides.retain(|&parent| first.verdicts[parent] == Some(Verdict::Good));
        sides.insert(0, culprit);
        let times = |build: &usize| Vec::from_iter(self.runs.of(build).map(|run| run.seconds));
        let spent: f64 = sides.iter().flat_map(|side| times(side).into_iter().skip(1)).sum();
        let fits = |side: &usize| match times(side)[..] {
            [ref earlier @ .., last] => {
                earlier.len() < MOST_REPEATS && spent + last < self.repeat_seconds
            }
            [] => false,
        };
        sides.into_iter().filter(fits).min_by_key(|side| times(side).len())
    }
}
