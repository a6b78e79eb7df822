//! What earlier searches saw. It chooses the probes, and the answer rests on none of it.

use std::sync::Arc;

use super::{Bisect, Proof, Rigour};
use crate::failure::{Failure, Likeness};
use crate::{Observation, Search, Verdict};

impl Proof<'_> {
    /// Takes in the verdict that an earlier search had for `build`. Call it before the first probe.
    /// All such are dropped as soon as a run disagrees with one.
    pub fn recall(&mut self, build: usize, Observation { verdict, failure, .. }: Observation) {
        let failure = (verdict == Verdict::Bad).then(|| failure.cloned().unwrap_or_default());
        self.remembered.insert(build, (verdict, failure));
        self.first.trusted_ends.retain(|&end| end != build);
        // One good build shows that the test can pass, so an end is asked only if the answer needs it.
        if verdict == self.old_state() {
            let is_doubted =
                |end: &usize| self.remembered.get(end).is_some_and(|it| it.0 != verdict);
            let ends = self.first.graph.good_ends().filter(|end| !is_doubted(end));
            self.first.trusted_ends = ends.collect();
        }
    }

    pub(super) fn check_remembered(&mut self, build: usize, verdict: Verdict) {
        let was = self.remembered.get(&build).map(|(was, _)| *was);
        if verdict != Verdict::Unknown && was == Some(verdict.flipped()) {
            self.remembered.clear();
            self.first.trusted_ends.clear();
            self.refuted_at = Some(build);
        }
    }

    /// What the search would ask if the remembered verdicts were true, and then what that answer rests on.
    /// `None` once the remembered verdicts have no more to offer.
    pub(super) fn steered(&self, running: &[usize], free: usize) -> Option<Vec<usize>> {
        let search = Some(&self.first).filter(|it| !self.remembered.is_empty() && !it.is_over())?;
        let mut believer = self.believer(search);
        let is_open = believer.is_narrowing() || !believer.due_ends().is_empty();
        let mut wanted = match is_open {
            true => believer.next(running, free),
            false => {
                let edge = believer.branches.edge_of(search.graph, &believer.open);
                [vec![believer.tip], edge].concat()
            }
        };
        wanted.retain(|build| search.matters(build));
        let has_more = !wanted.is_empty() || is_open && !running.is_empty();
        has_more.then(|| wanted.into_iter().filter(|it| !running.contains(it)).take(free).collect())
    }

    /// `search`, after it has been told all the remembered verdicts that fit what it knows.
    fn believer<'g>(&self, search: &Bisect<'g>) -> Bisect<'g> {
        let (mut believer, old) = (search.clone(), self.old_state());
        let (graph, sought) = (search.graph, self.runs.failure(&search.graph.bad_end().into()));
        let is_other = |failure: &Option<Arc<Failure>>| {
            let pair = failure.as_ref().zip(sought).filter(|_| self.rigour == Rigour::SameFailure);
            pair.is_some_and(|(own, end)| own.likeness(end, &self.runs.passes) != Likeness::Same)
        };
        // The newest good build and the oldest bad one come first, and spare most of the others.
        let good = self.remembered.iter().rev().filter(|(_, (verdict, _))| *verdict == old);
        let others = self.remembered.iter().filter(|(_, (verdict, _))| *verdict != old);
        for (&build, (verdict, failure)) in good.chain(others) {
            let is_of_use = believer.is_open(build) && believer.is_askable(build)
                || believer.trusted_ends.contains(&build);
            let verdict = match is_of_use && is_other(failure) {
                true if believer.is_looking_back() => Verdict::Unknown,
                _ => *verdict,
            };
            if is_of_use && build != graph.bad_end() && believer.verdicts[build].is_none() {
                believer.record(&build, verdict.into());
            }
        }
        believer
    }
}
