//! A commit that only brings the test shows a bug, and did not make it.

use super::finding::Doubt;
use super::inquiry::{Halt, Inquiry, Step, Suspect, with_those};
use super::probe::{Patch, Probe, Tests};
use crate::proof::State;

/// The suspect with the tests of `parent`, and that parent with the tests of the suspect.
fn with_swapped_tests(suspect: &Suspect, parent: usize) -> [Probe; 2] {
    let (commit, mut own) = (suspect.build, suspect.claim.with.clone());
    own.patches.push(Patch::Tests { commit: parent, parent: commit });
    [own, suspect.step_view().and(Patch::Tests { commit, parent }).probe(parent)]
}

impl<'g> Inquiry<'_, 'g> {
    /// If the suspect only brings the test, the commit at which that test begins to fail.
    pub(super) fn where_the_test_broke(
        &mut self,
        suspect: &Suspect<'g>,
    ) -> Step<'g, Option<Suspect<'g>>> {
        let (commit, claim) = (suspect.build, &suspect.claim);
        let nobody = |sides, doubt| Err(Halt::Range(sides, Some(doubt)));
        if self.first.options.find_fix {
            let has_dropped_it = self.reading.ran_no_test(&claim.with);
            return if has_dropped_it {
                nobody(self.alone(commit), Doubt::DropsTheTest(commit))
            } else {
                Ok(None)
            };
        }
        let mut may_be_new = false;
        for side in &claim.without {
            let (parent, ran_none) = (side.build, self.reading.ran_no_test(side));
            let tests = Patch::Tests { commit, parent };
            let commits = self.commits.filter(|_| !suspect.view.has(tests));
            let share = commits.map_or(Tests::None, |it| it.tests(commit, parent, self.read));
            let [without_tests, with_tests] = with_swapped_tests(suspect, parent);
            if share == Tests::Some && !ran_none && self.state(&without_tests)? == State::New {
                continue;
            }
            may_be_new |= share == Tests::Some || self.reading.ran_more_tests(&claim.with, side);
            let patch = match (share == Tests::Some).then(|| self.state(&with_tests)).transpose()? {
                _ if share == Tests::All => tests,
                Some(State::New) => tests,
                Some(State::Other) if suspect.failure_changed_at.is_some() => tests,
                Some(State::Old) if !self.reading.ran_no_test(&with_tests) => continue,
                _ if ran_none => Patch::Over(commit),
                _ => continue,
            };
            let mut view = suspect.view.and(patch);
            view.floor.clear();
            self.suspects = self.up_to(&view, commit);
            if self.commits.is_some() && !suspect.view.has(patch) {
                match self.step(&view) {
                    Err(Halt::Range(..)) => {}
                    found => return found.map(Some),
                }
                let is_new = |end| self.reading.is(&view.probe(end), State::New);
                self.lacks_history = self.graph.good_ends().any(is_new);
            }
            return nobody(self.up_to(&view, commit), Doubt::BringsTheTest(commit));
        }
        if may_be_new { self.older_cause(suspect) } else { Ok(None) }
    }

    /// A new test may need the rest of its commit to run at all, as when a Makefile lists it. So all
    /// of the suspect is laid over older commits. Only one whose undo passes takes its place.
    fn older_cause(&self, suspect: &Suspect<'g>) -> Step<'g, Option<Suspect<'g>>> {
        let over = Patch::Over(suspect.build);
        let (mut view, is_older) = (suspect.view.and(over), self.graph.ancestors(suspect.build));
        let oldest = suspect.view.old_builds(&self.reading).into_iter().find(|&it| is_older[it]);
        let parents = self.graph.parents(suspect.build);
        let Some(oldest) = oldest.filter(|it| !suspect.view.has(over) && !parents.contains(it))
        else {
            return Ok(None);
        };
        (view.floor, view.top) = (Vec::new(), parents[0]);
        let (start, end) = (view.probe(oldest), view.probe(view.top));
        let is_a_change = self.fit(&start).is_some()
            && self.state(&start)? == State::Old
            && !self.reading.ran_no_test(&start)
            && self.state(&end)? == State::New;
        let mut found = match is_a_change.then(|| self.step(&view)) {
            None | Some(Err(Halt::Range(..))) => return Ok(None),
            Some(found) => found?,
        };
        found.view.top = suspect.view.top;
        let undone = self.undo_of(&[found.build]).map(|undo| self.undone(&undo)).transpose()?;
        let mut sides = found.claim.without.iter();
        if undone != Some(State::Old) || sides.clone().any(|it| self.reading.ran_no_test(it)) {
            return Ok(None);
        }
        // That one may only have made the suspect's test run.
        match sides.any(|side| self.reading.ran_more_tests(&found.claim.with, side)) {
            true => Err(Halt::Range(with_those(self.alone(suspect.build), &[found]), None)),
            false => Ok(Some(found)),
        }
    }

    /// Whether only the suspect's own tests fail, and cannot run without its code. Its undo then
    /// passes by deleting them.
    pub(super) fn undo_drops_the_test(&self, suspect: &Suspect<'g>) -> bool {
        suspect.claim.without.iter().any(|side| {
            let [without_tests, with_tests] = with_swapped_tests(suspect, side.build);
            self.reading.is(&without_tests, State::Old)
                && self.reading.is(&with_tests, State::Other)
        })
    }
}
