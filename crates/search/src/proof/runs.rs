//! The runs so far, and which failures among them can be trusted.
//!
//! A server that goes away fails every run from then on, just as a bug would. So a failure counts
//! only once a later run has shown that the test still works: that run *vouches* for it.

use std::ops::Range;
use std::sync::Arc;

use crate::failure::{Failure, Likeness, Passes};
use crate::{Observation, Timing, Turn, Verdict};

pub struct Run<K> {
    pub key: K,
    pub verdict: Verdict,
    /// `None` if the command passed.
    pub failure: Option<Arc<Failure>>,
    /// Its runner says that it found no test to run.
    pub ran_no_test: bool,
    /// It grows with the number of tests that its runner says it ran.
    pub tally: usize,
    /// Its error points at a place in what it was given, as no outage does.
    pub names_a_place: bool,
    pub timing: Timing,
    pub turn: Option<Turn>,
    pub seconds: f64,
    /// It had ceased to matter, so a replay of the journal would pass it over.
    pub is_late: bool,
    /// No answer needed it, and [spare time](super::SpareTime) paid for it.
    pub is_spare: bool,
}

impl<K> Run<K> {
    /// Under a pattern, a failure that matches and one that does not speak for each other.
    fn speaks_for(&self, failed: &Self) -> bool {
        !self.is_late
            && self.verdict != Verdict::Unknown
            && (self.failure.is_none()
                || failed.verdict != Verdict::Unknown && self.verdict != failed.verdict)
    }
}

/// What it takes to trust a probe's failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    Nothing,
    /// Run it again: it was left in doubt by an earlier sitting, or may have been an outage.
    Repeat,
    /// Run something that worked before.
    Witness,
    /// Its repeat gave no verdict.
    Unanswered,
}

pub struct Runs<K> {
    /// Without those that were found to be false.
    pub all: Vec<Run<K>>,
    pub passes: Passes,
    clock: usize,
    /// The ticks whose failures are to leave the journal.
    withdrawn: Vec<Range<usize>>,
}

impl<K> Default for Runs<K> {
    fn default() -> Self {
        Self { all: Vec::new(), passes: Passes::default(), clock: 0, withdrawn: Vec::new() }
    }
}

impl<K: PartialEq> Runs<K> {
    /// Takes in a run. Says whether it showed an earlier sitting's failures to be false, in which
    /// case they are gone, and what was built on them must be built again.
    pub fn hear(&mut self, key: K, observation: Observation, is_late: bool) -> bool {
        let Observation { verdict, seconds, .. } = observation;
        let serial = Timing { began: self.clock, ended: self.clock + 1, ..Timing::default() };
        let timing = observation.timing.unwrap_or(serial);
        self.clock = self.clock.max(timing.ended);
        let has_failed = verdict != Verdict::Good || observation.failed_otherwise;
        let said = observation.failure.cloned().unwrap_or_default();
        if !has_failed {
            self.passes.add(&said);
        }
        let (ran_no_test, tally, failure) =
            (said.ran_no_test, said.tally, has_failed.then_some(said));
        let run = Run {
            key,
            verdict,
            failure,
            ran_no_test,
            tally,
            names_a_place: false,
            timing,
            turn: observation.turn,
            seconds,
            is_late,
            is_spare: false,
        };
        let is_overturned = |old: &&Run<K>| {
            old.timing.sitting < timing.sitting
                && run.speaks_for(old)
                && old.verdict != verdict
                && !self.is_trusted(&old.key)
        };
        let overturned = self.failures_of(&run.key).find(is_overturned);
        let spell = overturned.map(|old| self.spell_around(old, timing.ended));
        // An outage that has passed in this sitting leaves the journal, and stays here as evidence.
        let has_passed = run.failure.is_none() && spell.is_none();
        let outage = self.failures_of(&run.key).next().filter(|_| has_passed);
        self.withdrawn.extend(outage.map(|old| self.spell_around(old, timing.ended)));
        self.all.push(run);
        spell.map(|spell| self.forget(spell)).is_some()
    }

    /// Puts the run that was just heard down to spare time.
    pub fn charge_to_spare_time(&mut self) {
        self.all.last_mut().into_iter().for_each(|run| run.is_spare = true);
    }

    pub fn of<'r>(&'r self, key: &K) -> impl DoubleEndedIterator<Item = &'r Run<K>> {
        self.all.iter().filter(move |run| run.key == *key)
    }

    /// The run whose output `run` found in its tree, if it was heard.
    pub fn before(&self, run: &Run<K>) -> Option<&Run<K>> {
        let Turn { tree, number, .. } = run.turn?;
        let is_it = |turn: Turn| turn.tree == tree && turn.number + 1 == number;
        let mut sitting = self.all.iter().filter(|it| it.timing.sitting == run.timing.sitting);
        sitting.rfind(|it| it.turn.is_some_and(is_it))
    }

    /// The run that a probe comes after if it [follows the last](crate::Search::follows_the_last).
    pub fn last_to_follow(&self) -> Option<&Run<K>> {
        self.all.iter().rfind(|run| !run.timing.is_past && run.turn.is_some_and(|it| it.tree != 0))
    }

    /// Its last verdict, if need be unknown.
    pub fn verdict(&self, key: &K) -> Option<Verdict> {
        let last_known = self.of(key).rfind(|run| run.verdict != Verdict::Unknown);
        last_known.or(self.of(key).next()).map(|run| run.verdict)
    }

    /// The first probe that has been good and bad, with those in their order.
    pub fn changed(&self) -> Option<(&K, [Verdict; 2])> {
        let known = || self.all.iter().filter(|run| run.verdict != Verdict::Unknown);
        known().find_map(|run| {
            let was = known().find(|first| first.key == run.key)?.verdict;
            (was != run.verdict).then_some((&run.key, [was, run.verdict]))
        })
    }

    fn failures_of<'r>(&'r self, key: &K) -> impl DoubleEndedIterator<Item = &'r Run<K>> {
        self.of(key).filter(|run| run.failure.is_some() && run.verdict != Verdict::Unknown)
    }

    /// How it failed last.
    pub fn failure(&self, key: &K) -> Option<&Failure> {
        self.failures_of(key).next_back()?.failure.as_deref()
    }

    /// `None` unless both were seen to fail.
    pub fn likeness(&self, key: &K, sought: &K) -> Option<Likeness> {
        Some(self.failure(key)?.likeness(self.failure(sought)?, &self.passes))
    }

    /// Whether both were seen to fail, and not in the same way.
    pub fn differs(&self, key: &K, sought: &K) -> bool {
        self.likeness(key, sought).is_some_and(|likeness| likeness != Likeness::Same)
    }

    fn are_alike(&self, run: &Run<K>, other: &Run<K>) -> bool {
        let both = run.failure.as_ref().zip(other.failure.as_ref());
        both.is_some_and(|(own, other)| own.likeness(other, &self.passes) == Likeness::Same)
    }

    fn is_trusted(&self, key: &K) -> bool {
        self.is_vouched_for(key) && !self.may_have_passed(key)
    }

    /// An outage may be over before a good run vouches for it. But no outage fails, passes and fails
    /// again, so a failure is trusted once its like was seen on the other side of a pass.
    fn may_have_passed(&self, key: &K) -> bool {
        let Some(own) = self.failures_of(key).next_back() else { return false };
        let passes = Vec::from_iter(self.all.iter().filter(|run| run.speaks_for(own)));
        let are_parted = |first: &Run<K>, last: &Run<K>| {
            let between = first.timing.ended..last.timing.began;
            passes.iter().any(|pass| between.contains(&pass.timing.began))
        };
        let is_alike = |run: &Run<K>| run.key == *key || self.are_alike(own, run);
        let mut others = self.all.iter().filter(|run| run.verdict == own.verdict);
        let speaks =
            |run: &Run<K>| run.names_a_place || are_parted(run, own) || are_parted(own, run);
        !others.any(|run| speaks(run) && is_alike(run))
    }

    /// Some run began after a failure of `key` like its last, and shares a sitting with one.
    fn is_vouched_for(&self, key: &K) -> bool {
        let mut failures: Vec<_> = self.failures_of(key).collect();
        if let Some(last) = failures.pop() {
            failures.retain(|run| self.are_alike(last, run));
            failures.push(last);
        }
        let vouches = |run: &Run<K>| {
            let later = |it: &&Run<K>| run.speaks_for(it) && run.timing.began >= it.timing.ended;
            failures.iter().any(later)
                && failures.iter().any(|it| it.timing.sitting == run.timing.sitting)
        };
        failures.is_empty() || self.all.iter().rev().any(vouches)
    }

    /// What it takes to see `key` fail, then a pass, and then `key` fail again.
    pub fn due_for_redo(&self, key: &K) -> Due {
        let Some(first) = self.failures_of(key).next() else { return Due::Nothing };
        let is_after =
            |run: &&Run<K>| run.speaks_for(first) && run.timing.began >= first.timing.ended;
        let Some(passed) = self.all.iter().filter(is_after).map(|run| run.timing.ended).min()
        else {
            return Due::Witness;
        };
        let again = Vec::from_iter(self.of(key).filter(|run| run.timing.began >= passed));
        match again.last() {
            _ if again.iter().any(|run| run.verdict != Verdict::Unknown) => Due::Nothing,
            Some(run) if !run.timing.is_past => Due::Unanswered,
            _ => Due::Repeat,
        }
    }

    pub fn due(&self, key: &K) -> Due {
        if self.is_trusted(key) {
            Due::Nothing
        } else if !self.is_vouched_for(key) && self.failures_of(key).any(|run| !run.timing.is_past)
        {
            Due::Witness
        } else if self.has_lapsed(key) {
            Due::Unanswered
        } else {
            Due::Repeat
        }
    }

    /// Whether its last run gave no verdict.
    pub fn has_lapsed(&self, key: &K) -> bool {
        self.of(key).next_back().is_some_and(|run| run.verdict == Verdict::Unknown)
    }

    /// The ticks before `now` in which nothing showed that the test worked, around `failed`.
    fn spell_around(&self, failed: &Run<K>, now: usize) -> Range<usize> {
        let sound = self.all.iter().filter(|run| run.speaks_for(failed)).map(|run| run.timing);
        let (earlier, later): (Vec<_>, Vec<_>) =
            sound.partition(|timing| timing.began < failed.timing.ended);
        let start = earlier.iter().map(|timing| timing.began).max().unwrap_or(0);
        start + 1..later.iter().map(|timing| timing.began + 1).min().unwrap_or(now)
    }

    /// Takes the failures since the last sound run out of the journal. They stay here, as evidence.
    pub fn withdraw_latest(&mut self) {
        let failed = |run: &&Run<K>| run.failure.is_some() && run.verdict != Verdict::Unknown;
        let latest = self.all.iter().filter(failed).max_by_key(|run| run.timing.ended);
        self.withdrawn.extend(latest.map(|run| self.spell_around(run, self.clock + 1)));
    }

    /// Takes the failures of these ticks out of the journal, and out of here.
    pub fn forget(&mut self, ticks: Range<usize>) {
        self.all.retain(|run| run.failure.is_none() || !ticks.contains(&run.timing.ended));
        self.withdrawn.push(ticks);
    }

    /// Forgets the failures of earlier sittings that no pass followed there. Says if there were any.
    pub fn forget_unvouched(&mut self) -> bool {
        let is_vouched_for = |failed: &Run<K>| {
            let same = self.all.iter().filter(|it| it.timing.sitting == failed.timing.sitting);
            same.filter(|it| it.speaks_for(failed)).any(|it| it.timing.began >= failed.timing.ended)
        };
        let past = self.all.iter().filter(|it| it.timing.is_past && it.failure.is_some());
        let ticks = Vec::from_iter(past.filter(|it| !is_vouched_for(it)).map(|it| it.timing.ended));
        ticks.iter().for_each(|&tick| self.forget(tick..tick + 1));
        !ticks.is_empty()
    }

    pub fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        std::mem::take(&mut self.withdrawn)
    }

    /// Drops all but the last `runs`.
    pub fn keep_latest(&mut self, runs: usize) {
        self.all.drain(..self.all.len().saturating_sub(runs));
    }
}
