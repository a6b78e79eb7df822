//! The undo, and what follows from each way that it can end.

use super::finding::{Doubt, Sides};
use super::inquiry::{Halt, Inquiry, Step, Suspect};
use super::probe::{Patch, Probe};
use super::view::View;
use crate::proof::{Ruling, State};

/// Each round follows a test back, or goes on to a later cause.
const MOST_ROUNDS: usize = 8;

/// The commits that the bad end needs to be in the new state, the one that stands first.
pub(super) struct Causes<'g> {
    pub culprit: Suspect<'g>,
    pub also: Vec<usize>,
    pub ruling: Ruling,
}

impl<'g> Inquiry<'_, 'g> {
    /// `start` is the step that the halving has ended at, if any.
    pub(super) fn convict(&mut self, start: Option<Suspect<'g>>) -> Step<'g, Causes<'g>> {
        let plain = View::plain(self.graph);
        let mut suspect = start.map_or_else(|| self.step(&plain), Ok)?;
        // The suspects whose undo left the bad end as it was.
        let (mut earlier, mut tried) = (Vec::<Suspect>::new(), Vec::new());
        for _ in 0..MOST_ROUNDS {
            self.suspects = with_those(self.alone(suspect.build), &earlier);
            tried.push(suspect.build);
            suspect.claim.undo = self.undo_of(&[suspect.build]);
            let undone = suspect.claim.undo.as_ref().map(|it| self.undone(it)).transpose()?;
            if let Some(last) = earlier.last().filter(|_| undone != Some(State::Old))
                && self.carries_on(suspect.build, last)?
            {
                return self.stand(last.clone(), Vec::new());
            }
            let goes_by_files = undone == Some(State::New) && self.goes_by_files(&suspect)?;
            if goes_by_files {
                earlier.push(suspect);
                if let Some(causes) = self.together(&earlier)? {
                    return Ok(causes);
                }
                suspect = self.later_step(&earlier)?;
            } else if let Some(older) = self.where_the_test_broke(&suspect)? {
                suspect = older;
            } else if let Some(twin) = self.twin(&suspect, &tried)? {
                suspect = twin;
            } else {
                return self.stand(suspect, Vec::new());
            }
        }
        Err(Halt::Range(with_those(self.in_doubt(&plain), &earlier), None))
    }

    /// The bad end without `commits`, if that can be made.
    fn undo_of(&self, commits: &[usize]) -> Option<Probe> {
        let out = |view: View<'g>, &commit: &usize| view.and(Patch::Out(commit));
        let undo = commits.iter().fold(View::plain(self.graph), out).probe(self.graph.bad_end());
        self.fit(&undo).map(|_| undo)
    }

    /// An undo that changes nothing needs no run.
    fn undone(&self, undo: &Probe) -> Step<'g, State> {
        let is_gone = self.fit(undo).is_some_and(|fit| fit.changes_nothing);
        if is_gone { Ok(State::New) } else { self.state(undo) }
    }

    /// Whether the suspect without its own change does as its parent did. If not, the test goes by
    /// the commit's id, or the parent's run was a fluke, which two more would show.
    fn goes_by_files(&self, suspect: &Suspect<'g>) -> Step<'g, bool> {
        let own = suspect.claim.with.patches.iter().copied().chain([Patch::Out(suspect.build)]);
        let view = own.fold(View::plain(self.graph), |view, patch| view.and(patch));
        if self.state(&view.probe(suspect.build))? == State::Old {
            return Ok(true);
        }
        let mut due = suspect.claim.repeats(&self.reading, 2).into_iter();
        due.find(|it| suspect.claim.without.contains(it))
            .map_or(Ok(false), |it| Err(Halt::Check(it)))
    }

    /// The step after the `earlier` ones, with those taken out.
    fn later_step(&mut self, earlier: &[Suspect<'g>]) -> Step<'g, Suspect<'g>> {
        let last = &earlier[earlier.len() - 1];
        let mut view =
            earlier.iter().fold(last.view.clone(), |view, it| view.and(Patch::Out(it.build)));
        view.floor = [last.view.old_builds(&self.reading), vec![last.build]].concat();
        view.top = self.graph.bad_end();
        self.suspects = with_those(self.in_doubt(&view), earlier);
        self.step(&view).map_err(|halt| match halt {
            Halt::Range(sides, _) => {
                Halt::Range(with_those(sides, earlier), Some(Doubt::UndoFails(last.build)))
            }
            halt => halt,
        })
    }

    /// Whether `commit` only moved the lines of `suspect` out of the undo's reach.
    fn carries_on(&self, commit: usize, suspect: &Suspect<'g>) -> Step<'g, bool> {
        let (view, parents) = (&suspect.view, self.graph.parents(commit));
        let without = view.and(Patch::Out(suspect.build));
        let conflicts = |build: usize| self.fit(&without.probe(build)).map_or(0, |it| it.conflicts);
        if parents.iter().any(|&parent| conflicts(parent) >= conflicts(commit)) {
            return Ok(false);
        }
        // One in the old state moves the search.
        parents.iter().try_for_each(|&parent| self.state(&view.probe(parent)).map(drop))?;
        Ok(true)
    }

    /// The causes, if the bad end is in the old state once several suspects are taken out.
    fn together(&mut self, suspects: &[Suspect<'g>]) -> Step<'g, Option<Causes<'g>>> {
        let passes_without = |commits: &[usize]| match self.undo_of(commits) {
            Some(undo) => self.undone(&undo).map(|state| state == State::Old),
            None => Ok(false),
        };
        let mut needed = Vec::from_iter(suspects.iter().map(|it| it.build));
        if !passes_without(&needed)? {
            return Ok(None);
        }
        for suspect in &suspects[..suspects.len() - 1] {
            let others = Vec::from_iter(needed.iter().copied().filter(|&it| it != suspect.build));
            needed = if passes_without(&others)? { others } else { needed };
        }
        let mut causes =
            Vec::from_iter(suspects.iter().filter(|it| needed.contains(&it.build)).cloned());
        for place in 0..causes.len() {
            causes[place] = self.among(causes[place].clone(), &causes)?;
        }
        causes.sort_by_key(|cause| cause.build);
        let (mut culprit, also) =
            (causes.remove(0), Vec::from_iter(causes.iter().map(|it| it.build)));
        culprit.claim.undo = self.undo_of(&[&also[..], &[culprit.build]].concat());
        self.stand(culprit, also).map(Some)
    }

    /// One of several causes, as it shows once the others are taken out.
    fn among(&mut self, mut cause: Suspect<'g>, all: &[Suspect<'g>]) -> Step<'g, Suspect<'g>> {
        let others = all.iter().filter(|other| other.build != cause.build);
        let mut view = others.fold(cause.view.clone(), |view, it| view.and(Patch::Out(it.build)));
        self.follow_writers(cause.build, &view)?;
        view.floor = cause.view.old_builds(&self.reading);
        let later = self.graph.descendants(cause.build);
        let was_mended = view.old_builds(&self.reading).iter().any(|&it| later[it]);
        cause.view = view.clone();
        let cause = if was_mended { self.step(&view)? } else { cause };
        Ok(self.where_the_test_broke(&cause)?.unwrap_or(cause))
    }

    /// If the suspect only brings the test, the commit at which that test begins to fail.
    fn where_the_test_broke(&mut self, suspect: &Suspect<'g>) -> Step<'g, Option<Suspect<'g>>> {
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
            let has_tests = !suspect.view.has(tests)
                && self.commits.is_some_and(|it| it.brings_tests(commit, parent, self.read));
            let own = side.patches.iter().fold(View::plain(self.graph), |view, &it| view.and(it));
            let with_tests = own.and(tests).probe(parent);
            let patch = match has_tests.then(|| self.state(&with_tests)).transpose()? {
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
                self.lacks_history_for = self.graph.good_ends().any(is_new).then_some(commit);
            }
            return nobody(self.up_to(&view, commit), Doubt::BringsTheTest(commit));
        }
        Ok(None)
    }

    /// A commit on another branch that has the bug too, and wrote what the undo takes back.
    fn twin(&mut self, suspect: &Suspect<'g>, tried: &[usize]) -> Step<'g, Option<Suspect<'g>>> {
        let (mut view, later) = (suspect.view.clone(), self.graph.descendants(suspect.build));
        self.follow_writers(suspect.build, &view)?;
        let is_twin = |&it: &usize| {
            !later[it] && !tried.contains(&it) && self.reading.is(&view.probe(it), State::New)
        };
        let mut writers = self.writers(suspect.build).into_iter().map(|writer| writer.commit);
        let Some(twin) = writers.find(is_twin) else { return Ok(None) };
        view.top = twin;
        let found = self.step(&view)?;
        Ok((!tried.contains(&found.build)).then(|| Suspect { view: suspect.view.clone(), ..found }))
    }

    /// Makes the experiments that are still due.
    fn stand(&mut self, mut culprit: Suspect<'g>, also: Vec<usize>) -> Step<'g, Causes<'g>> {
        let (graph, build) = (self.graph, culprit.build);
        self.suspects = self.alone(build);
        let claim = &mut culprit.claim;
        claim.undo.take_if(|undo| self.fit(undo).is_none_or(|fit| fit.changes_nothing));
        // The undo of the bad end itself only repeats the step.
        claim.needs_redo = build == graph.bad_end();
        self.follow_doubts(&culprit)?;

        let (claim, mut reading) = (&culprit.claim, self.reading.clone());
        if culprit.failure_changed_at.is_some() {
            reading.states.insert(claim.with.clone(), State::New);
            reading.states.extend(claim.without.iter().map(|it| (it.clone(), State::Old)));
        }
        let ruling = claim.rule(&reading).map_err(Halt::Check)?;
        if !ruling.is_convicted() {
            return Err(Halt::Range(self.alone(build), Some(Doubt::NoRedo(build))));
        }
        let confirmations = claim.repeats(&reading, usize::from(self.first.options.confirm));
        match confirmations.into_iter().next() {
            Some(probe) => Err(Halt::Check(probe)),
            None => Ok(Causes { culprit, also, ruling }),
        }
    }
}

fn with_those(mut sides: Sides, suspects: &[Suspect]) -> Sides {
    let those = suspects.iter().map(|suspect| suspect.build);
    sides.candidates = crate::math::distinct(sides.candidates.into_iter().chain(those));
    let oldest = suspects.iter().min_by_key(|suspect| suspect.build);
    let before = oldest.and_then(|it| it.claim.without.first()).map(|probe| probe.build);
    Sides { last_good: before.into_iter().chain(sides.last_good).min(), ..sides }
}
