//! Later commits may have mended a suspect's bug, and made it again. Its undo then passes by
//! erasing their work.

use super::finding::Doubt;
use super::inquiry::{Halt, Inquiry, Step, Suspect, with_those};
use super::probe::{Patch, Probe, Writer};
use super::view::View;
use crate::proof::{Evidence, State};

/// A commit is always followed if this share of its lines repeat or revert the suspect's.
const CLEAR_LIKENESS: f64 = 0.5;
const MOST_CLEAR: usize = 3;

/// A commit that an experiment sets against the suspect, and the view in which to look again.
type Rival<'g> = Option<(usize, View<'g>)>;

fn is_clear(writer: &Writer) -> bool {
    writer.likeness >= CLEAR_LIKENESS
}

impl<'g> Inquiry<'_, 'g> {
    /// The likeliest to have made the bug again come first.
    pub(super) fn writers(&self, suspect: usize) -> Vec<Writer> {
        let writers = self.commits.and_then(|commits| commits.writers(suspect, self.read));
        let mut writers = writers.unwrap_or_default();
        writers.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        writers
    }

    /// The commits that would be good if `writer` had made it again. On another branch, it would be bad.
    /// `later` marks the suspect's descendants.
    pub(super) fn beside(
        &self,
        suspect: &Suspect<'g>,
        writer: usize,
        later: &[bool],
    ) -> Vec<Probe> {
        let parents = self.graph.parents(writer).iter().copied().filter(|&it| later[it]);
        let builds = if later[writer] { parents.collect() } else { vec![writer] };
        builds.into_iter().map(|build| suspect.view.probe(build)).collect()
    }

    /// Whether its undo has passed, and took back nothing but its own lines.
    pub(super) fn is_undone_alone(&self, suspect: &Suspect<'g>) -> bool {
        let writers = || self.commits.and_then(|commits| commits.writers(suspect.build, self.read));
        self.is_undone(suspect) && writers().is_some_and(|writers| writers.is_empty())
    }

    pub(super) fn is_undone(&self, suspect: &Suspect<'g>) -> bool {
        suspect.claim.undo.as_ref().is_some_and(|undo| self.reading.is(undo, State::Old))
    }

    /// The step at a commit that wrote what the undo takes back, if that may be where the bug is.
    pub(super) fn rival(
        &mut self,
        suspect: &Suspect<'g>,
        tried: &[usize],
    ) -> Step<'g, Option<Suspect<'g>>> {
        let Some((rival, view)) = self.follow_writers(suspect, tried)? else { return Ok(None) };
        let doubt = Some(Doubt::Rewritten { suspect: suspect.build, by: rival });
        match self.step(&view) {
            Ok(found) if tried.contains(&found.build) && view.top == rival => Ok(None),
            Ok(mut found) => {
                (found.view.floor, found.view.top) = (suspect.view.floor.clone(), suspect.view.top);
                Ok(Some(found))
            }
            // Another bug may fail alike, so only the bad end bounds it.
            Err(Halt::Range(..)) => {
                let sides = self.up_to(&suspect.view, self.graph.bad_end());
                Err(Halt::Range(with_those(sides, std::slice::from_ref(suspect)), doubt))
            }
            Err(halt) => Err(halt),
        }
    }

    /// Runs the commits beside those that changed the suspect's lines. A good one moves the search by
    /// itself. The rest is for where a broken build or another bug leaves none of them good.
    fn follow_writers(&self, suspect: &Suspect<'g>, tried: &[usize]) -> Step<'g, Rival<'g>> {
        let (Some(commits), false) = (self.commits, self.is_undone_alone(suspect)) else {
            return Ok(None);
        };
        let (writers, later) = (self.writers(suspect.build), self.graph.descendants(suspect.build));
        let due = writers.iter().filter(|it| is_clear(it)).count().clamp(1, MOST_CLEAR);
        for probe in writers.iter().take(due).flat_map(|it| self.beside(suspect, it.commit, &later))
        {
            self.state(&probe)?;
        }
        let mut reverters = commits.reverters(suspect.build, self.read);
        reverters.retain(|it| later[it.commit] && !suspect.view.has(Patch::Over(it.commit)));
        let mends = Vec::from_iter(reverters.iter().filter(|it| is_clear(it)).map(|it| it.commit));
        for &mend in mends.iter().take(MOST_CLEAR) {
            if let Some(cured) = self.cured_by(mend, suspect)? {
                return Ok(Some((mend, cured)));
            }
        }
        let mut view = suspect.view.clone();
        for (place, writer) in writers.iter().enumerate() {
            let commit = writer.commit;
            let is_new = |probe: &Probe| self.reading.is(probe, State::New);
            let has_bug = self.beside(suspect, commit, &later).iter().all(is_new);
            let has_come_back = || {
                writer.likeness > CLEAR_LIKENESS && reverters.iter().any(|it| it.commit < commit)
            };
            match later[commit] {
                _ if tried.contains(&commit) => continue,
                // Another branch has the bug too.
                false if has_bug => view.top = commit,
                true if place < due
                    && (has_come_back() || !has_bug && self.is_needed(writer, &view)?) =>
                {
                    view.floor.extend(self.graph.parents(commit));
                }
                _ => continue,
            }
            return Ok(Some((commit, view)));
        }
        // The redo cannot show that a bug outlived its revert.
        let undone = suspect.claim.undo.as_ref().and_then(|undo| self.reading.state(undo));
        let says_nothing = matches!(undone, Some(State::Other | State::Unknown));
        let mend = mends.into_iter().find(|&it| !suspect.step_view().has(Patch::Over(it)));
        view.floor.extend(mend);
        Ok(mend.filter(|_| says_nothing).map(|mend| (mend, view)))
    }

    /// The view with `mend` laid over, if that cures the suspect.
    fn cured_by(&self, mend: usize, suspect: &Suspect<'g>) -> Step<'g, Option<View<'g>>> {
        let (mut view, own) = (suspect.view.and(Patch::Over(mend)), suspect.view.probe(mend));
        // This has the mend's own files. If the two differ, the test goes by the commit's id.
        let twin = view.probe(self.graph.parents(mend)[0]);
        if self.state(&twin)? == State::Old && self.state(&own)? != State::Old {
            return Ok(None);
        }
        let state = self.state(&suspect.step_view().and(Patch::Over(mend)).probe(suspect.build))?;
        view.floor = suspect.view.old_builds(&self.reading);
        Ok((state == State::Old).then_some(view))
    }

    /// Whether the failure of the bad end needs `writer`, or may well.
    fn is_needed(&self, writer: &Writer, view: &View<'g>) -> Step<'g, bool> {
        let undo = view.and(Patch::Out(writer.commit)).probe(self.graph.bad_end());
        Ok(match self.state(&undo)? {
            State::Old => true,
            State::New => false,
            State::Other | State::Unknown => is_clear(writer),
        })
    }
}
