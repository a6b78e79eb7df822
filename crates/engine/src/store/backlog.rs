//! The journal's entries that this run has yet to use.

use std::collections::{BTreeMap, HashMap, VecDeque};

use firstbad_verdict::Verdict;

use super::entry::Entry;
use crate::RunOptions;

/// Whether an old verdict still holds.
fn holds(entry: &Entry, options: &RunOptions) -> bool {
    let (hung, timeout) = (entry.judged.timed_out, options.timeout.map(|it| it.as_secs_f64()));
    let is_bad =
        options.timeout_is_bad || entry.judged.ends_as_the_whole && !options.timeout_is_unknown;
    match entry.judged.verdict {
        Verdict::Unknown => !(options.retry_unknown || hung && options.timeout_is_bad),
        // Given more time, a build that was blamed for hanging might pass.
        _ => !hung || is_bad && timeout.is_some() && timeout <= entry.timeout,
    }
}

#[derive(Default)]
pub struct Backlog {
    entries: Vec<Option<Entry>>,
    by_probe: HashMap<String, VecDeque<usize>>,
}

impl Backlog {
    pub fn new(entries: Vec<Entry>, options: &RunOptions) -> Self {
        let mut backlog = Self::default();
        for entry in entries.into_iter().filter(|entry| holds(entry, options)) {
            let places = backlog.by_probe.entry(entry.probe.clone()).or_default();
            // An unknown that opens a probe's entries gives way to the verdict of its retry.
            if let [first] = *places.make_contiguous()
                && backlog.entries[first]
                    .take_if(|old| old.judged.verdict == Verdict::Unknown)
                    .is_some()
            {
                places.clear();
            }
            places.push_back(backlog.entries.len());
            backlog.entries.push(Some(entry));
        }
        backlog
    }

    /// The places of all entries, in the order recorded.
    pub fn places(&self) -> std::ops::Range<usize> {
        0..self.entries.len()
    }

    /// The probe of the entry at `place`, unless it is used up.
    pub fn probe_at(&self, place: usize) -> Option<&str> {
        self.entries[place].as_ref().map(|entry| entry.probe.as_str())
    }

    /// The first probe to have been both good and bad, other than by a change of its time limit.
    pub fn disputed(&self) -> Option<&str> {
        let mut verdicts = HashMap::new();
        let judged = self.entries.iter().flatten().filter(|e| e.judged.verdict != Verdict::Unknown);
        let judged = judged.filter(|entry| !entry.judged.timed_out);
        judged.map(|entry| (entry.probe.as_str(), entry.judged.verdict)).find_map(|(probe, now)| {
            verdicts.insert(probe, now).filter(|&was| was != now).map(|_| probe)
        })
    }

    /// The last stamp of each probe that has one. A repeat may have written to the files again.
    pub fn stamps(&self) -> BTreeMap<&str, &str> {
        let entries = self.entries.iter().flatten();
        entries.filter_map(|entry| Some((entry.probe.as_str(), entry.stamp.as_deref()?))).collect()
    }

    /// Drops the entries that `is_false`, and gives them.
    pub fn discard(&mut self, is_false: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let entries = self.entries.iter_mut();
        let dropped: Vec<_> =
            entries.filter_map(|it| it.take_if(|entry| is_false(entry))).collect();
        for places in self.by_probe.values_mut() {
            places.retain(|&place| self.entries[place].is_some());
        }
        dropped
    }

    /// Uses up the oldest entry for `probe`: a repeat needs one of its own.
    pub fn take(&mut self, probe: &str) -> Option<Entry> {
        self.entries[self.by_probe.get_mut(probe)?.pop_front()?].take()
    }
}
