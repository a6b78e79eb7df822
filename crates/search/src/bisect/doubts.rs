//! The bug may have been mended after a suspect, and made again. These runs look for a good build
//! in between. A doubt never moves the blame; only such a build does.

use std::collections::BinaryHeap;

use firstbad_results::Check;

use super::causes::Causes;
use super::inquiry::{Halt, Inquiry, Step, Suspect};
use super::probe::Probe;
use crate::math::distinct;
use crate::proof::{Evidence, State};
use crate::{Search, Verdict};

/// Spare time pays for so many writers, and so many other builds, however quick the test is.
const MOST_WRITERS: usize = 16;
const MOST_LATER_BUILDS: usize = 64;
const MOST_LATER_BUILDS_AFTER_UNDO: usize = 16;

impl<'g> Inquiry<'_, 'g> {
    /// Most are not due if the undo has passed, and took back only the suspect's own lines.
    pub(super) fn follow_doubts(&self, suspect: &Suspect<'g>) -> Step<'g, ()> {
        self.follow_values(suspect)?;
        if self.is_undone_alone(suspect) {
            return Ok(());
        }
        self.follow_a_fresh_search(suspect)?;
        let writers = self.commits.map(|commits| commits.writers(suspect.build, self.read));
        let is_due = writers.is_some_and(|writers| writers.is_none() || !self.is_undone(suspect));
        let widest = self.later_builds(suspect).into_iter().take(is_due.into());
        widest.into_iter().try_for_each(|probe| self.state(&probe).map(drop))
    }

    /// Looks for the first build that gives the values of the bad end.
    fn follow_values(&self, suspect: &Suspect<'g>) -> Step<'g, ()> {
        let (reading, find_fix) = (&self.reading, self.first.options.find_fix);
        if find_fix
            || !reading.has_other_values(&suspect.claim.with)
            || !reading.has_lasting_values()
        {
            return Ok(());
        }
        let guess = |probe: &Probe, state| match state {
            State::New if !reading.has_other_values(probe) => Verdict::Bad,
            _ => Verdict::Good,
        };
        let next = suspect.view.search(self.first, reading, guess).next(&[], 1).pop();
        next.map_or(Ok(()), |build| Err(Halt::Check(suspect.view.probe(build))))
    }

    /// A search without the memory might have met a good build on its way down to the suspect.
    fn follow_a_fresh_search(&self, suspect: &Suspect<'g>) -> Step<'g, ()> {
        if self.remembered.is_empty() || self.remembered.contains(&self.graph.bad_end()) {
            return Ok(());
        }
        let (mut fresh, later) = (self.first.afresh(), self.graph.descendants(suspect.build));
        (fresh.options.confirm, fresh.options.find_fix) = (false, false);
        while let [build] = fresh.next(&[], 1)[..] {
            if later[build] && !self.remembered.contains(&build) {
                self.state(&suspect.view.probe(build))?;
            }
            fresh.record(&build, if later[build] { Verdict::Bad } else { Verdict::Good }.into());
        }
        Ok(())
    }

    /// The builds after the suspect, each in the middle of the widest stretch that those before it
    /// and the search have left.
    fn later_builds(&self, suspect: &Suspect<'g>) -> Vec<Probe> {
        let (view, is_later) = (&suspect.view, self.graph.descendants(suspect.build));
        let later = Vec::from_iter((suspect.build..self.graph.size()).filter(|&it| is_later[it]));
        let searched = view.known(&self.reading).into_iter().map(|(build, _)| build);
        let searched = searched.filter(|&build| !self.checked.contains(&view.probe(build)));
        let places = searched.flat_map(|build| later.binary_search(&build));
        let places = distinct(places.chain([0, later.len() - 1]));
        let mut stretches =
            BinaryHeap::from_iter(places.windows(2).map(|it| (it[1] - it[0], it[0])));
        let next = || {
            let (width, start) = stretches.pop().filter(|(width, _)| *width > 1)?;
            let half = width / 2;
            stretches.extend([(half, start), (width - half, start + half)]);
            Some(view.probe(later[start + half]))
        };
        std::iter::from_fn(next).take(MOST_LATER_BUILDS).collect()
    }

    /// The run that spare time is best spent on.
    pub(super) fn spare_run(&self, Causes { culprit, ruling, .. }: &Causes<'g>) -> Option<Probe> {
        let (reading, claim) = (&self.reading, &culprit.claim);
        if !self.spare_time.allows(reading.runs(), *ruling, &claim.with) {
            return None;
        }
        let is_later = self.graph.descendants(culprit.build);
        let writers = self.writers(culprit.build).into_iter().take(MOST_WRITERS);
        let mut first =
            Vec::from_iter(writers.flat_map(|it| self.beside(culprit, it.commit, &is_later)));
        let mut later = self.later_builds(culprit);
        if ruling.checks().undo == Some(Check::Held) {
            later.truncate(MOST_LATER_BUILDS_AFTER_UNDO);
        } else {
            let last = self.graph.parents(self.graph.bad_end()).iter().filter(|&&it| is_later[it]);
            first.splice(..0, last.map(|&build| culprit.view.probe(build)));
        }
        let fits = |probe: &Probe| self.spare_time.allows(reading.runs(), *ruling, probe);
        // Only one of them goes before the repeats, even once it has been run.
        let mut rest = first.split_off(first.len().min(1));
        for probes in [&mut first, &mut rest, &mut later] {
            probes.retain(|probe| reading.state(probe).is_none() && fits(probe));
        }
        let mut repeats = [1, 2, 3].map(|times| claim.repeats(reading, times));
        for repeats in &mut repeats {
            repeats.retain(fits);
        }
        let [once, twice, thrice] = repeats;
        [first, once, twice, rest, later, thrice].into_iter().flatten().next()
    }
}
