//! A commit that only brings the test shows a bug, and did not make it.

use super::finding::Doubt;
use super::inquiry::{Halt, Inquiry, Step, Suspect};
use super::probe::{Patch, Tests};
use crate::proof::State;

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
        for side in &claim.without {
            let (parent, ran_none) = (side.build, self.reading.ran_no_test(side));
            let tests = Patch::Tests { commit, parent };
            let commits = self.commits.filter(|_| !suspect.view.has(tests));
            let share = commits.map_or(Tests::None, |it| it.tests(commit, parent, self.read));
            let with_tests = suspect.step_view().and(tests).probe(parent);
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
        Ok(None)
    }
}
