//! Stands between a stage and its runs, which the proof keeps.

use std::ops::Range;

use super::{Fragment, Probe};
use crate::failure::Failure;
use crate::proof::{Run, Runs};
use crate::{Observation, Search, Verdict};

/// What a stage is told of `run`. While one failure is `sought`, any other is good.
pub fn verdict_of(run: &Run<Fragment>, runs: &Runs<Fragment>, sought: Option<&Failure>) -> Verdict {
    match (run.verdict, run.failure.as_ref().zip(sought)) {
        (Verdict::Bad, Some((own, sought))) if !own.is_of_the_kind(sought, &runs.passes) => {
            Verdict::Good
        }
        (verdict, _) => verdict,
    }
}

pub struct Heard<'a> {
    pub stage: &'a mut dyn Search<Probe = Probe>,
    /// Only for a proof.
    pub runs: Option<&'a mut Runs<Fragment>>,
    pub sought: Option<&'a Failure>,
    /// A guess at the probes that follow this stage.
    pub probes_later: usize,
    /// A run has shown failures from a journal to be false.
    pub is_outdated: bool,
}

impl Search for Heard<'_> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        self.stage.next(running, free)
    }

    fn record(&mut self, probe: &Probe, mut observation: Observation) {
        if let Some(runs) = &mut self.runs {
            self.is_outdated |=
                runs.hear(probe.fragment.clone(), observation, !self.stage.matters(probe));
            let heard = runs.all.last().map(|run| verdict_of(run, runs, self.sought));
            observation.verdict = heard.unwrap_or(observation.verdict);
        }
        self.stage.record(probe, observation);
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.runs.as_mut().map(|runs| runs.take_withdrawn()).unwrap_or_default()
    }

    fn matters(&self, probe: &Probe) -> bool {
        self.stage.matters(probe)
    }

    fn left(&self) -> usize {
        self.stage.left()
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.stage.span()
    }

    fn probes_to_go(&self) -> usize {
        self.stage.probes_to_go() + self.probes_later
    }
}
