//! What the first search is told of the runs. That may change once the failure in question is known.

use super::probe::Probe;
use super::proof::{Proof, Rigour};
use super::reading::Reading;
use crate::proof::{Evidence, Run, State};
use crate::{Search, Verdict};

impl Proof<'_> {
    /// The place of the run that ended a look-back.
    pub(super) fn end_of_look_back(&self) -> Option<usize> {
        let mut runs = self.runs.all.iter().take_while(|_| self.first.graph.looks_back());
        let reading = self.reading_against(self.first.graph.bad_end());
        let is_old = |run: &Run<Probe>| match self.first.options.find_fix {
            true => run.verdict == Verdict::Bad,
            false => run.verdict == Verdict::Good || reading.is(&run.key, State::Old),
        };
        runs.position(|run| run.key.patches.is_empty() && is_old(run))
    }

    /// The end that shows what the failure is.
    pub(super) fn failing_end(&self) -> usize {
        let graph = self.first.graph;
        let found = || self.end_of_look_back().map(|place| self.runs.all[place].key.build);
        let older = || graph.good_ends().next().or_else(found);
        self.first.options.find_fix.then(older).flatten().unwrap_or(graph.bad_end())
    }

    fn reading_against(&self, end: usize) -> Reading<'_> {
        let sought = (self.rigour == Rigour::SameFailure).then(|| end.into());
        Reading::new(&self.runs, sought, self.first.options.find_fix)
    }

    pub(super) fn reading(&self) -> Reading<'_> {
        self.reading_against(self.failing_end())
    }

    /// A look-back passes over other failures. Once it has found a good build, those after that
    /// build count again, and no failure that it saw before that build does.
    fn stepped_over(&self, reading: &Reading) -> Vec<usize> {
        let (graph, runs) = (self.first.graph, &self.runs.all);
        let end = self.end_of_look_back().map(|at| (at, graph.ancestors(runs[at].key.build)));
        let is_passed = |&(place, run, build): &(usize, &Run<Probe>, usize)| match &end {
            _ if run.verdict != self.old_state().flipped() || build == graph.bad_end() => false,
            Some((at, is_older)) => {
                (place < *at || run.is_late) && is_older[build] && run.key != runs[*at].key
            }
            None => graph.looks_back() && reading.is(&run.key, State::Other),
        };
        let plain =
            runs.iter().enumerate().filter_map(|(at, run)| Some((at, run, run.key.plain()?)));
        plain.filter(is_passed).map(|(.., build)| build).collect()
    }

    /// Tells the first search of the new runs, or of all if older ones now read otherwise.
    pub(super) fn tell_first(&mut self) {
        let (reading, graph) = (self.reading(), self.first.graph);
        let (stepped_over, breaks) = (self.stepped_over(&reading), !self.first.options.find_fix);
        let read = |run: &Run<Probe>| {
            let build = run.key.plain()?;
            let verdict = match (run.verdict, reading.state(&run.key)?) {
                _ if stepped_over.contains(&build) => Verdict::Unknown,
                // A merge base may well be too old for the test.
                (_, State::Other) if breaks && graph.bases().contains(&build) => Verdict::Unknown,
                (Verdict::Bad, State::Old) if breaks && run.ran_no_test => Verdict::Good,
                (verdict, _) => verdict,
            };
            Some((build, verdict))
        };
        let told = Vec::from_iter(self.runs.all.iter().filter_map(read));
        if !told.starts_with(&self.told) {
            (self.first, self.told) = (self.first.afresh(), Vec::new());
        }
        for &(build, verdict) in &told[self.told.len()..] {
            // A check without a verdict contradicts nothing, but `--confirm` wants the same twice.
            if verdict != Verdict::Unknown
                || self.first.verdicts[build].is_none()
                || self.first.due_confirmations().contains(&build)
                || self.rigour == Rigour::Trusting
            {
                self.first.record(&build, verdict.into());
            }
        }
        (self.told, self.stepped_over) = (told, stepped_over);
    }
}
