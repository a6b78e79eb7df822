//! What each run means: a pass, the failure that is looked for, or something else.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::guide::Lead;
use super::{Finding, Guide, Subset};
use crate::failure::{Failure, Likeness};
use crate::proof::{Run, Runs};
use crate::{Observation, Verdict};

/// A subset that had a verdict may be unknown once, by mishap.
const MOST_LAPSES: usize = 1;

#[derive(Clone, Debug)]
pub enum Effect {
    Passes,
    Fails,
    /// It is unknown, or fails in another way. Most likely, something is missing from it.
    Breaks(Rc<[Lead]>),
}

pub struct Effects<'a> {
    pub guide: &'a Guide,
    pub compares_failures: bool,
    /// Whether a failure must have the same values too.
    is_exact: bool,
    /// None of the items, and all that were not dropped.
    pub ends: [Subset; 2],
    /// An unknown counts as a failure here, since an answer that rests on it needs a good run after
    /// it just as much. Only that of a subset which has passed or failed before does not.
    pub runs: Runs<Subset>,
    /// The ticks of the runs that were unknown.
    unknown: HashSet<usize>,
    /// What the test read at the ends.
    pub read: BTreeSet<String>,
    known: HashMap<Subset, Effect>,
    /// How many of the runs are in `known`, and the places of those that failed.
    sorted: usize,
    failures: Vec<usize>,
    /// What ends the search.
    pub trouble: Option<Finding>,
}

impl<'a> Effects<'a> {
    pub fn new(guide: &'a Guide, compares_failures: bool) -> Self {
        Self {
            guide,
            compares_failures,
            is_exact: false,
            ends: [guide.fixed.clone(), Subset::all_of(guide.count)],
            runs: Runs::default(),
            unknown: HashSet::new(),
            read: BTreeSet::new(),
            known: HashMap::new(),
            sorted: 0,
            failures: Vec::new(),
            trouble: None,
        }
    }

    /// `None` until both ends are what they must be.
    pub fn of(&self, subset: &Subset) -> Option<&Effect> {
        self.known.get(subset)
    }

    pub fn has_both_ends(&self) -> bool {
        !self.known.is_empty()
    }

    /// The real one, of its last run that counts.
    pub fn verdict(&self, subset: &Subset) -> Option<Verdict> {
        self.counted(subset).next_back().map(|run| self.verdict_of(run))
    }

    pub fn counted(&self, subset: &Subset) -> impl DoubleEndedIterator<Item = &Run<Subset>> {
        self.runs.of(subset).filter(|run| run.verdict != Verdict::Unknown)
    }

    fn verdict_of(&self, run: &Run<Subset>) -> Verdict {
        if self.unknown.contains(&run.timing.ended) { Verdict::Unknown } else { run.verdict }
    }

    /// Takes in a run. Says whether it replaces an effect, so that what rests on it must go.
    pub fn hear(&mut self, subset: &Subset, observation: Observation) -> bool {
        let verdict = observation.verdict;
        let both = observation.failure.zip(self.guide.echoes.as_ref());
        let apart = both.map(|(failure, echoes)| Arc::new(failure.apart_from(echoes)));
        let observation =
            Observation { failure: apart.as_ref().or(observation.failure), ..observation };
        if self.ends.contains(subset) && !observation.reads_are_partial {
            self.read.extend(observation.files_read.into_iter().flatten().cloned());
        }
        let was = self.of(subset).cloned();
        if verdict == Verdict::Unknown && matches!(was, Some(Effect::Passes | Effect::Fails)) {
            self.runs.hear(subset.clone(), observation, false);
            let lapses = self.runs.of(subset).rev().take_while(|run| run.verdict == verdict);
            if lapses.count() > MOST_LAPSES {
                self.runs.withdraw_latest();
                self.trouble = Some(Finding::Lapsed(subset.clone()));
            }
            return false;
        }
        let had_passed = self.verdict(subset) == Some(Verdict::Good);
        let is_past = self.counted(subset).all(|run| run.timing.is_past);
        let told = if verdict == Verdict::Good { verdict } else { Verdict::Bad };
        let is_overturned =
            self.runs.hear(subset.clone(), Observation { verdict: told, ..observation }, false);
        let tick = self.runs.all.last().map(|run| run.timing.ended);
        self.unknown.extend(tick.filter(|_| verdict == Verdict::Unknown));
        if is_overturned || was.is_some() && is_past && *subset == self.ends[1] {
            // Something may have been mended since the journal's failure.
            self.sort_anew(self.is_exact);
            return true;
        }
        self.sort();
        let Some((was, now)) = was.as_ref().zip(self.of(subset)) else { return false };
        let has_changed = std::mem::discriminant(was) != std::mem::discriminant(now);
        if has_changed && (had_passed || matches!(was, Effect::Fails) && !is_past) {
            if verdict != Verdict::Good {
                self.runs.withdraw_latest();
            }
            self.trouble.get_or_insert(Finding::Changed(subset.clone()));
            return false;
        }
        let is_outage = |run: &Run<Subset>| run.key == *subset && run.verdict == Verdict::Bad;
        if verdict == Verdict::Good && self.runs.all.iter().any(is_outage) {
            // It had only broken, by mishap. The proof would wait for that to happen again.
            self.runs.all.retain(|run| !is_outage(run));
            self.sort_anew(self.is_exact);
        }
        has_changed
    }

    /// Takes `item` out of the whole, whose next failure is then the one that is looked for.
    pub fn drop_item(&mut self, item: usize) {
        self.ends[1] = self.ends[1].without([item]);
        self.sort_anew(false);
    }

    pub fn sort_anew(&mut self, is_exact: bool) {
        (self.is_exact, self.sorted, self.failures) = (is_exact, 0, Vec::new());
        self.known.clear();
        self.sort();
    }

    /// Whether `subset` fails with other values than all the items do, and with the same each time.
    pub fn has_own_values(&self, subset: &Subset) -> bool {
        let failures = |subset| self.counted(subset).filter_map(|run| run.failure.as_ref());
        let (passes, sought) = (&self.runs.passes, failures(&self.ends[1]).next_back());
        let both = failures(subset).next().zip(sought).filter(|_| self.compares_failures);
        both.is_some_and(|(own, sought)| {
            !own.has_the_values_of(sought, passes)
                && failures(subset).all(|again| again.has_the_values_of(own, passes))
        })
    }

    fn sort(&mut self) {
        let [none, all] = self.ends.each_ref().map(|end| self.verdict(end));
        // New tests may need new code, so it matters how they fail without it.
        let has_none = none.is_some_and(|it| it == Verdict::Good || self.guide.has_tests());
        if self.failures.is_empty() && has_none && all == Some(Verdict::Bad) {
            let is_sought = |run: &Run<_>| run.key == self.ends[1] && run.verdict == Verdict::Bad;
            self.failures.extend(self.runs.all.iter().rposition(is_sought));
        }
        while !self.failures.is_empty() && self.sorted < self.runs.all.len() {
            let place = self.sorted;
            self.sorted += 1;
            if self.runs.all[place].verdict != Verdict::Unknown {
                let effect = self.effect_at(place);
                self.known.insert(self.runs.all[place].key.clone(), effect);
            }
        }
    }

    fn effect_at(&mut self, place: usize) -> Effect {
        let (Runs { all, passes, .. }, run) = (&self.runs, &self.runs.all[place]);
        let (Some(own), Some(sought)) = (&run.failure, &all[self.failures[0]].failure) else {
            return Effect::Passes;
        };
        if own.is_out_of_space(passes) && !sought.is_out_of_space(passes) {
            self.trouble = Some(Finding::FullDisk(run.key.clone()));
            self.runs.withdraw_latest();
            return Effect::Breaks(Rc::default());
        }
        let is_alike = |own: &Failure, to: &Failure| {
            own.likeness(to, passes) == Likeness::Same
                && (!self.is_exact || own.has_the_values_of(to, passes))
        };
        // The end of a long output may lack what a smaller set prints, and a set between has it.
        let wider =
            self.failures.iter().map(|&at| &all[at]).filter(|it| run.key.is_within(&it.key));
        let mut wider = wider.filter_map(|it| it.failure.as_deref());
        let about_last = |failure: &Failure| failure.about(self.guide.last.as_deref()?);
        let fails = match (self.verdict_of(run), about_last(sought)) {
            (Verdict::Unknown, _) => false,
            _ if !self.compares_failures || place == self.failures[0] => true,
            (_, Some(sought)) => match about_last(own) {
                Some(own) => is_alike(&own, &sought),
                // Other items of the list fail, which is not in question.
                None => return Effect::Passes,
            },
            _ => wider.any(|wider| is_alike(own, wider)),
        };
        if fails {
            self.failures.push(place);
            return Effect::Fails;
        }
        Effect::Breaks(self.guide.leads(&own.lines_beyond(sought, passes)).into())
    }

    /// How all the items fail.
    pub fn sought(&self) -> Option<&Failure> {
        self.runs.all[*self.failures.first()?].failure.as_deref()
    }

    /// Whether the hunks of tests break by themselves. Any of them may then be left out too.
    pub fn have_tests_broken(&self) -> bool {
        self.guide.has_tests() && matches!(self.of(&self.ends[0]), Some(Effect::Breaks(_)))
    }
}
