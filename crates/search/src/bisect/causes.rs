//! The undo, and what follows from each way that it can end.

use firstbad_results::Check;

use super::finding::{Conviction, Doubt};
use super::inquiry::{Halt, Inquiry, Step, Suspect, with_those};
use super::probe::{Patch, Probe};
use super::view::View;
use crate::proof::{Evidence, Ruling, State};

/// Each round follows a test back, or goes on to a later cause.
const MOST_ROUNDS: usize = 10;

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
            // The tree is still at the step, so this is the cheapest time.
            if undone == Some(State::Old) && suspect.failure_changed_at.is_none() {
                suspect.claim.turns_the_verdict(&self.reading).map_err(Halt::Check)?;
            }
            if let Some(last) = earlier.last().filter(|_| undone != Some(State::Old))
                && self.carries_on(suspect.build, last)?
            {
                return self.stand(last.clone(), Vec::new());
            }
            if undone == Some(State::New) && self.goes_by_files(&suspect)? {
                earlier.push(suspect);
                let Some(mut causes) = self.needed(&earlier)? else {
                    suspect = self.later_step(&earlier)?;
                    continue;
                };
                match self.replacement_among(&mut causes, &tried)? {
                    Some(other) => (suspect, earlier) = (other, causes),
                    None => return self.stand_together(causes),
                }
            } else {
                match self.replacement(&suspect, &tried)? {
                    Some(other) => suspect = other,
                    None => return self.stand(suspect, Vec::new()),
                }
            }
        }
        Err(Halt::Range(with_those(self.in_doubt(&plain), &earlier), None))
    }

    /// The bad end without `commits`, if that can be made.
    pub(super) fn undo_of(&self, commits: &[usize]) -> Option<Probe> {
        let out = |view: View<'g>, &commit: &usize| view.and(Patch::Out(commit));
        let undo = commits.iter().fold(View::plain(self.graph), out).probe(self.graph.bad_end());
        self.fit(&undo).map(|_| undo)
    }

    /// An undo that changes nothing needs no run.
    pub(super) fn undone(&self, undo: &Probe) -> Step<'g, State> {
        let is_gone = self.fit(undo).is_some_and(|fit| fit.changes_nothing);
        if is_gone { Ok(State::New) } else { self.state(undo) }
    }

    /// Whether the suspect without its own change does as its parent did. If not, the test goes by
    /// the commit's id, or the parent's run was a fluke, which two more would show.
    fn goes_by_files(&self, suspect: &Suspect<'g>) -> Step<'g, bool> {
        let view = suspect.step_view().and(Patch::Out(suspect.build));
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
        view.floor = last.view.old_builds(&self.reading);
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

    /// Those that must all be taken out for the bad end to be in the old state, if that is enough.
    fn needed(&self, suspects: &[Suspect<'g>]) -> Step<'g, Option<Vec<Suspect<'g>>>> {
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
        // To take out a cause that mended another brings that one's bug back.
        let is_mended = |&it: &usize| {
            let reverters = self.commits.map(|commits| commits.reverters(it, self.read));
            reverters.into_iter().flatten().any(|by| by.commit > it && needed.contains(&by.commit))
        };
        let is_cause = |it: &&Suspect| needed.contains(&it.build) && !is_mended(&it.build);
        let mut causes = Vec::from_iter(suspects.iter().filter(is_cause).cloned());
        causes.sort_by_key(|cause| cause.build);
        Ok(Some(causes))
    }

    /// The commit that is to blame in the place of `suspect`, if an experiment shows one.
    fn replacement(
        &mut self,
        suspect: &Suspect<'g>,
        tried: &[usize],
    ) -> Step<'g, Option<Suspect<'g>>> {
        self.where_the_test_broke(suspect)?
            .map_or_else(|| self.rival(suspect, tried), |it| Ok(Some(it)))
    }

    /// The same for one of several `causes`, each seen with the others taken out. It leaves them.
    fn replacement_among(
        &mut self,
        causes: &mut Vec<Suspect<'g>>,
        tried: &[usize],
    ) -> Step<'g, Option<Suspect<'g>>> {
        for (place, mut cause) in causes.clone().into_iter().enumerate() {
            let (own, later) = (cause.view.clone(), self.graph.descendants(cause.build));
            let others = causes.iter().filter(|other| other.build != cause.build);
            cause.view = others.fold(cause.view, |view, other| view.and(Patch::Out(other.build)));
            cause.view.floor = own.old_builds(&self.reading);
            let other = match cause.view.old_builds(&self.reading).iter().any(|&it| later[it]) {
                true => Some(self.step(&cause.view)?),
                false => self.replacement(&cause, tried)?,
            };
            if other.is_some() {
                causes.remove(place);
                return Ok(other);
            }
        }
        Ok(None)
    }

    /// A failure by chance passes for a second cause, so each must fail again.
    fn stand_together(&mut self, mut causes: Vec<Suspect<'g>>) -> Step<'g, Causes<'g>> {
        let all = Vec::from_iter(causes.iter().map(|cause| cause.build));
        for cause in &mut causes {
            (cause.claim.undo, cause.claim.needs_redo) = (self.undo_of(&all), true);
        }
        let (culprit, mut also) = (causes.remove(0), Vec::new());
        for Suspect { build, claim, .. } in causes {
            let checks = claim.rule(&self.reading).map_err(Halt::Check)?.checks();
            also.extend((checks.prove() && checks.undo == Some(Check::Held)).then_some(build));
        }
        self.stand(culprit, also)
    }

    /// Makes the experiments that are still due.
    fn stand(&mut self, mut culprit: Suspect<'g>, also: Vec<usize>) -> Step<'g, Causes<'g>> {
        let (graph, build) = (self.graph, culprit.build);
        self.suspects = self.alone(build);
        let (is_void, claim) = (self.undo_drops_the_test(&culprit), &mut culprit.claim);
        claim.undo.take_if(|undo| is_void || self.fit(undo).is_none_or(|fit| fit.changes_nothing));
        // The undo of the bad end itself only repeats the step.
        claim.needs_redo |= build == graph.bad_end();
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
        let mut confirmations = claim.repeats(&reading, usize::from(self.first.options.confirm));
        // A failure by chance is one reason for an undo to say nothing, or to pass only by erasing
        // a later commit's bug.
        if self.commits.is_some() && !self.is_undone_alone(&culprit) {
            let has_failed = |it: &Probe| reading.runs().failure(it).is_some();
            let times = if ruling.checks().undo == Some(Check::Held) { 1 } else { 2 };
            confirmations.extend(claim.repeats(&reading, times).into_iter().filter(has_failed));
        }
        match confirmations.into_iter().next() {
            Some(probe) => Err(Halt::Check(probe)),
            None => Ok(Causes { culprit, also, ruling }),
        }
    }
}

impl From<Causes<'_>> for Conviction {
    fn from(Causes { culprit, also, ruling }: Causes) -> Self {
        let (claim, failure_changed_at) = (culprit.claim, culprit.failure_changed_at);
        let (with, without, undo) = (claim.with, claim.without, claim.undo);
        Self { with, without, undo, checks: ruling.checks(), also, failure_changed_at }
    }
}
