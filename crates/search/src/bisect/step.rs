//! The step: a commit in the new state whose parents are in the old. Where commits that do not
//! build hide it, patches make them build.

use super::finding::Doubt;
use super::inquiry::{Halt, Inquiry, Step, Suspect};
use super::probe::{Patch, Probe};
use super::view::View;
use crate::Verdict;
use crate::proof::{Claim, State};

/// So many breakages may overlap.
const MOST_PATCHES: usize = 3;
/// Where more branches than this were merged under another failure, a probe each costs too much.
const MOST_SIDES: usize = 4;

/// Where the old state ends and where the new one begins, if that is not at one commit.
#[derive(Clone)]
struct Hidden {
    /// The commit that broke the others, if its parent is in the old state.
    broke: Option<usize>,
    mended: usize,
    candidates: Vec<usize>,
}

impl<'g> Inquiry<'_, 'g> {
    pub(super) fn step(&self, view: &View<'g>) -> Step<'g, Suspect<'g>> {
        let hidden = match self.open_step(view)? {
            Ok(suspect) => return Ok(suspect),
            Err(hidden) => hidden,
        };
        let found = match self.reworded(view, &hidden)? {
            None => self.uncover(view, &hidden, MOST_PATCHES)?,
            reworded => reworded,
        };
        let Some(suspect) = found else {
            let doubt = self.cause_of(view, &hidden);
            return Err(Halt::Range(self.up_to(view, hidden.mended), doubt));
        };
        Ok(Suspect { view: view.clone(), ..suspect })
    }

    /// The step at `build`, if there is one.
    pub(super) fn step_at(&self, view: &View<'g>, build: usize) -> Step<'g, Option<Suspect<'g>>> {
        let with = view.probe(build);
        let mut without =
            Vec::from_iter(self.graph.parents(build).iter().map(|&it| view.probe(it)));
        // Without a root commit, there is what it was merged into.
        let is_merge = |patch: &&Patch| without.is_empty() && matches!(patch, Patch::Merge(_));
        let merged = with.patches.iter().find(is_merge).map(|it| view.probe(it.commit()));
        without.extend(merged);
        let sides =
            Vec::from_iter(without.iter().map(|it| (it, State::Old)).chain([(&with, State::New)]));
        let is_refuted = |&(probe, state): &(&Probe, State)| {
            self.reading.states.get(probe).is_some_and(|seen| *seen != state)
        };
        // A patch on one side alone must not erase anything.
        let is_uneven = |side: &Probe| {
            side.patches.iter().any(|patch| !with.patches.contains(patch))
                && self.fit(side).is_none_or(|fit| fit.conflicts > 0)
        };
        if without.is_empty() || sides.iter().any(is_refuted) || without.iter().any(is_uneven) {
            return Ok(None);
        }
        sides.iter().try_for_each(|(probe, _)| self.state(probe).map(drop))?;
        let claim = Claim { with, without, undo: None, needs_redo: false };
        Ok(Some(Suspect { build, claim, view: view.clone(), failure_changed_at: None }))
    }

    /// Looks for the first build in the new state, and then for the first that is not in the old.
    fn open_step(&self, view: &View<'g>) -> Step<'g, Result<Suspect<'g>, Hidden>> {
        let is_plain = view.patches().next().is_none();
        let leaning = |verdict: Verdict| {
            move |_: &Probe, state| match state {
                State::Old => Verdict::Good,
                State::New => Verdict::Bad,
                State::Unknown if is_plain => Verdict::Unknown,
                _ => verdict,
            }
        };
        let mended = self.narrow(view, leaning(Verdict::Good))?.tip;
        if let Some(suspect) = self.step_at(view, mended)? {
            return Ok(Ok(suspect));
        }
        let candidates = self.up_to(view, mended).candidates;
        let mut broke = None;
        if !view.old_builds(&self.reading).is_empty() {
            let mut below = view.clone();
            below.top = mended;
            let search = self.narrow(&below, leaning(Verdict::Bad))?;
            if let Some(suspect) = self.step_at(view, search.tip)? {
                return Ok(Ok(suspect));
            }
            let (graph, cleared) = (self.graph, view.cleared(&self.reading));
            let is_broken = |&it: &usize| {
                let is = |build: usize, state| self.reading.is(&view.probe(build), state);
                let is_sound = |&it: &usize| is(it, State::Old) || view.floor.contains(&it);
                (is(it, State::Other) || is(it, State::Unknown))
                    && graph.parents(it).first().is_some_and(is_sound)
                    && !cleared[it]
            };
            broke = candidates.iter().copied().find(is_broken);
        }
        for side in broke.map(|broke| self.sides_beside(broke, &candidates)).unwrap_or_default() {
            self.state(&view.probe(side))?;
        }
        Ok(Err(Hidden { broke, mended, candidates }))
    }

    /// The newest commit of each branch that lacks `broke`. The bug may have come in with one.
    fn sides_beside(&self, broke: usize, candidates: &[usize]) -> Vec<usize> {
        let (is_broken, mut sides) = (self.graph.descendants(broke), Vec::new());
        let mut is_below = vec![false; self.graph.size()];
        for &build in candidates.iter().rev() {
            if !is_broken[build] && !is_below[build] {
                sides.push(build);
                self.graph.mark_ancestors(build, &mut is_below);
            }
        }
        if sides.len() > MOST_SIDES { Vec::new() } else { sides }
    }

    /// A bug may change its wording. An undo that erases no later work shows that it is the same.
    fn reworded(&self, view: &View<'g>, hidden: &Hidden) -> Step<'g, Option<Suspect<'g>>> {
        let (Some(commits), Some(broke)) = (self.commits, hidden.broke) else { return Ok(None) };
        let (find_fix, graph) = (self.first.options.find_fix, self.graph);
        let build = if find_fix { hidden.mended } else { broke };
        let with = view.probe(build);
        let without = Vec::from_iter(graph.parents(build).iter().map(|&it| view.probe(it)));
        let (failing, passing) = match find_fix {
            true => (without.clone(), vec![with.clone()]),
            false => (vec![with.clone()], without.clone()),
        };
        let passes = if find_fix { State::New } else { State::Old };
        let undo = view.and(Patch::Out(build)).probe(graph.bad_end());
        let is_own = || {
            self.fit(&undo).is_some_and(|fit| !fit.changes_nothing)
                && commits.writers(build, self.read).is_some_and(|it| it.is_empty())
        };
        let is_reworded = failing.iter().all(|it| self.reading.is(it, State::Other))
            && passing.iter().all(|it| self.reading.is(it, passes))
            && is_own()
            && self.state(&undo)? == State::Old;
        // It may only have called for what came later, and the bug lie between.
        let other = if find_fix { Patch::Out(broke) } else { Patch::Over(hidden.mended) };
        let across = view.and(other).probe(failing.first().map_or(build, |it| it.build));
        if !is_reworded || self.state(&across)? == passes {
            return Ok(None);
        }
        let claim = Claim { with, without, undo: None, needs_redo: false };
        let failure_changed_at = Some(if find_fix { broke } else { hidden.mended });
        Ok(Some(Suspect { build, claim, view: view.clone(), failure_changed_at }))
    }

    /// Searches the hidden commits with each patch that may make them run.
    fn uncover(
        &self,
        view: &View<'g>,
        hidden: &Hidden,
        patches_left: usize,
    ) -> Step<'g, Option<Suspect<'g>>> {
        if self.commits.is_none() || patches_left == 0 {
            return Ok(None);
        }
        let merge = self.sound_merge(view, hidden).map(Patch::Merge);
        let patches = [merge, hidden.broke.map(Patch::Out), Some(Patch::Over(hidden.mended))];
        for patch in patches.into_iter().flatten().filter(|&patch| !view.has(patch)) {
            let mut patched = view.and(patch);
            patched.floor = view.old_builds(&self.reading);
            patched.top = if let Patch::Merge(_) = patch { view.top } else { hidden.mended };
            let state = |build: usize| self.state(&patched.probe(build));
            let is_of_use = match patch {
                // That is its parent's files, so the test goes by something else.
                Patch::Out(broke) if state(broke)? != State::Old => return Ok(None),
                Patch::Out(_) => state(hidden.mended)? != State::Old,
                Patch::Over(_) => {
                    match hidden.candidates.first().and_then(|&it| self.graph.parents(it).first()) {
                        Some(&before) => state(before)? != State::New,
                        None => false,
                    }
                }
                _ => true,
            };
            let found = match is_of_use.then(|| self.open_step(&patched)).transpose()? {
                // The undo of a mend says nothing, so the commit that broke them is cleared first.
                Some(Ok(suspect))
                    if matches!(patch, Patch::Out(_)) && suspect.build == hidden.mended =>
                {
                    (state(self.graph.bad_end())? != State::Old).then_some(suspect)
                }
                // Its parent with it laid over has its own files.
                Some(Ok(suspect)) if patch == Patch::Over(suspect.build) => None,
                Some(Ok(suspect)) => Some(suspect),
                Some(Err(left)) if left.candidates != hidden.candidates => {
                    self.uncover(&patched, &left, patches_left - 1)?
                }
                _ => None,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Where the hidden commits branch off one that was broken, or off none: the newest commit in
    /// the old state that has the mend.
    fn sound_merge(&self, view: &View<'g>, hidden: &Hidden) -> Option<usize> {
        let (graph, cleared) = (self.graph, view.cleared(&self.reading));
        let mut old = view.old_builds(&self.reading).into_iter().rev();
        if hidden.candidates.iter().any(|&it| graph.parents(it).is_empty() && !cleared[it]) {
            return old.next();
        }
        let edge = hidden.candidates.iter().flat_map(|&it| graph.parents(it)).copied();
        let is_broken = |&it: &usize| {
            cleared[it]
                && self.reading.states.get(&view.probe(it)).is_some_and(|it| *it != State::Old)
        };
        let has_it = graph.descendants(edge.filter(is_broken).max()?);
        let is_on_the_way = graph.ancestors(graph.bad_end());
        old.find(|&it| has_it[it] && is_on_the_way[it])
    }

    fn cause_of(&self, view: &View<'g>, hidden: &Hidden) -> Option<Doubt> {
        let is_other = |it: &usize| self.reading.is(&view.probe(*it), State::Other);
        let other = hidden.candidates.iter().copied().find(is_other).map(Doubt::OtherFailure);
        let is_root = self.graph.parents(hidden.mended).is_empty();
        let root = is_root.then_some(Doubt::Root(hidden.mended));
        other.or(self.first.carrier().map(Doubt::OlderChange)).or(root)
    }
}
