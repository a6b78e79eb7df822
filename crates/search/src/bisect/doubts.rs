//! The bug may have been mended after a suspect, and made again. These runs look for a good build
//! in between. A doubt never moves the blame; only such a build does.

use std::collections::BinaryHeap;

use firstbad_results::Check;

use super::causes::Causes;
use super::inquiry::{Inquiry, Step, Suspect};
use super::probe::{Patch, Probe, Writer};
use super::view::View;
use crate::proof::{Evidence, State};
use crate::{Search, Verdict};

/// A writer is always followed if this share of its lines repeat or revert the suspect's.
const CLEAR_LIKENESS: f64 = 0.5;
const MOST_CLEAR_WRITERS: usize = 3;
/// Spare time pays for so many writers, and so many other builds, however quick the test is.
const MOST_WRITERS: usize = 16;
const MOST_LATER_BUILDS: usize = 64;

impl<'g> Inquiry<'_, 'g> {
    /// The likeliest to have made the bug again come first.
    fn writers(&self, suspect: usize) -> Vec<Writer> {
        let writers = self.commits.and_then(|commits| commits.writers(suspect, self.read));
        let mut writers = writers.unwrap_or_default();
        writers.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        writers
    }

    /// The commits that would be good if `writer` had made it again. On another branch, it would be bad.
    fn beside(&self, suspect: &Suspect<'g>, writer: usize) -> Vec<Probe> {
        let later = self.graph.descendants(suspect.build);
        let parents = self.graph.parents(writer).iter().copied().filter(|&it| later[it]);
        let builds = if later[writer] { parents.collect() } else { vec![writer] };
        builds.into_iter().map(|build| suspect.view.probe(build)).collect()
    }

    /// Whether its undo has passed, and took back nothing but its own lines.
    fn is_undone_alone(&self, suspect: &Suspect<'g>) -> bool {
        let writers = || self.commits.and_then(|commits| commits.writers(suspect.build, self.read));
        self.is_undone(suspect) && writers().is_some_and(|writers| writers.is_empty())
    }

    fn is_undone(&self, suspect: &Suspect<'g>) -> bool {
        suspect.claim.undo.as_ref().is_some_and(|undo| self.reading.is(undo, State::Old))
    }

    /// Runs the commits beside those that changed the suspect's lines. Where a broken build or another
    /// bug leaves none of them good, gives a commit that an experiment sets against the suspect, and
    /// the view in which to look for the step instead.
    pub(super) fn follow_writers(
        &self,
        suspect: &Suspect<'g>,
        tried: &[usize],
    ) -> Step<'g, Option<(usize, View<'g>)>> {
        let (Some(commits), false) = (self.commits, self.is_undone_alone(suspect)) else {
            return Ok(None);
        };
        let (mut view, writers) = (suspect.view.clone(), self.writers(suspect.build));
        let is_clear = |writer: &&Writer| writer.likeness >= CLEAR_LIKENESS;
        let due = writers.iter().filter(is_clear).count().clamp(1, MOST_CLEAR_WRITERS);
        for writer in writers.iter().take(due) {
            self.beside(suspect, writer.commit)
                .iter()
                .try_for_each(|it| self.state(it).map(drop))?;
        }
        let later = self.graph.descendants(suspect.build);
        let mut reverters = commits.reverters(suspect.build, self.read);
        reverters.retain(|it| later[it.commit] && !view.has(Patch::Over(it.commit)));
        let mends = Vec::from_iter(reverters.iter().filter(is_clear).map(|it| it.commit));
        for &mend in mends.iter().take(MOST_CLEAR_WRITERS) {
            self.state(&view.probe(mend))?;
            if self.state(&suspect.step_view().and(Patch::Over(mend)).probe(suspect.build))?
                == State::Old
            {
                view.floor = view.old_builds(&self.reading);
                return Ok(Some((mend, view.and(Patch::Over(mend)))));
            }
        }
        for (place, writer) in writers.iter().enumerate().filter(|it| !tried.contains(&it.1.commit))
        {
            let commit = writer.commit;
            let has_bug =
                self.beside(suspect, commit).iter().all(|it| self.reading.is(it, State::New));
            if has_bug && !later[commit] {
                view.top = commit;
                return Ok(Some((commit, view)));
            }
            let has_come_back =
                writer.likeness > CLEAR_LIKENESS && reverters.iter().any(|it| it.commit < commit);
            if later[commit] && place < due && (!has_bug || has_come_back) {
                let undone =
                    self.state(&view.and(Patch::Out(commit)).probe(self.graph.bad_end()))?;
                if undone == State::Old
                    || has_come_back
                    || undone != State::New && is_clear(&writer)
                {
                    view.floor.extend(self.graph.parents(commit));
                    return Ok(Some((commit, view)));
                }
            }
        }
        // The redo cannot show that a bug outlived its revert.
        let undone = suspect.claim.undo.as_ref().and_then(|undo| self.reading.state(undo));
        let is_open = |&&mend: &&usize| {
            matches!(undone, Some(State::Other | State::Unknown))
                && !suspect.step_view().has(Patch::Over(mend))
        };
        Ok(mends.iter().find(is_open).map(|&mend| {
            view.floor.push(mend);
            (mend, view)
        }))
    }

    /// The runs that are due unless the undo has passed, and took back only the suspect's own lines.
    pub(super) fn follow_doubts(&self, suspect: &Suspect<'g>) -> Step<'g, ()> {
        if self.is_undone_alone(suspect) {
            return Ok(());
        }
        self.follow_values(suspect)?;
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
        self.narrow(&suspect.view, guess).map(drop)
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
        let places = crate::math::distinct(places.chain([0, later.len() - 1]));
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
        let writers = self.writers(culprit.build).into_iter().take(MOST_WRITERS);
        let mut first = Vec::from_iter(writers.flat_map(|it| self.beside(culprit, it.commit)));
        let mut later = Vec::new();
        if ruling.checks().undo != Some(Check::Held) {
            let is_later = self.graph.descendants(culprit.build);
            let last = self.graph.parents(self.graph.bad_end()).iter().filter(|&&it| is_later[it]);
            first.splice(..0, last.map(|&build| culprit.view.probe(build)));
            later = self.later_builds(culprit);
        }
        first.retain(|probe| reading.state(probe).is_none());
        later.retain(|probe| reading.state(probe).is_none());
        let rest = first.split_off(first.len().min(1));
        let mut repeats = [1, 2, 3].map(|times| claim.repeats(reading, times));
        for repeats in &mut repeats {
            repeats.retain(|probe| self.spare_time.allows(reading.runs(), *ruling, probe));
        }
        let [once, twice, thrice] = repeats;
        [first, once, rest, twice, later, thrice].into_iter().flatten().next()
    }
}
