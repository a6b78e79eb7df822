//! What a build prints depends on what its tree had. So one failure may read as two, until each has
//! run where nothing was left to build.

use super::probe::Probe;
use super::proof::Proof;
use crate::failure::Likeness;
use crate::proof::{Run, State};

/// A probe is run so often at most, only to read it again.
const MOST_RUNS: usize = 6;

impl Proof<'_> {
    /// The probe to run again in its own tree, before its failure is taken for another.
    pub(super) fn misread(&self) -> Option<Probe> {
        let (runs, last) = (&self.runs, self.runs.all.last()?);
        last.turn.filter(|it| it.has_old_output && !last.timing.is_past)?;
        let reading = self.reading();
        let is_settled = |run: &Run<Probe>| {
            runs.before(run).is_some_and(|before| before.key == run.key)
                || runs.of(&run.key).count() >= MOST_RUNS
        };
        let end = reading.sought.as_ref()?;
        let is_other = |run: &&Run<Probe>| {
            reading.is(&run.key, State::Other)
                && runs.likeness(&run.key, end) == Some(Likeness::OtherWords)
        };
        let other = runs.all.iter().rev().find(|run| run.key != *end).filter(is_other)?;
        if !is_settled(other) {
            return std::ptr::eq(other, last).then(|| other.key.clone());
        }
        // The end may say more than another, so its own chatter matters only where that is all.
        let is_quiet =
            |key: &Probe| runs.failure(key).is_some_and(|it| !it.complains(&runs.passes));
        let is_due = is_quiet(&other.key) && !runs.of(end).next_back().is_some_and(is_settled);
        is_due.then(|| end.clone())
    }
}
