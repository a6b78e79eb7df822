//! Stands between a stage and its runs, which the proof keeps.

use std::ops::Range;

use super::{Fragment, Probe};
use crate::failure::Likeness;
use crate::proof::{Run, Runs};
use crate::{Observation, Search, Verdict};

/// The one failure that counts.
pub struct Sought {
    /// What failed so.
    pub whole: Fragment,
    /// What the loader must quote.
    pub values: Vec<String>,
}

/// What a stage is told of `run`. While one failure is `sought`, any other is good.
pub fn verdict_of(run: &Run<Fragment>, runs: &Runs<Fragment>, sought: Option<&Sought>) -> Verdict {
    let is_other = || {
        let (own, sought) = (run.failure.as_ref()?, sought?);
        let likeness = own.likeness(runs.failure(&sought.whole)?, &runs.passes);
        Some(likeness != Likeness::Same || !sought.values.iter().all(|it| own.gives(it)))
    };
    match run.verdict {
        Verdict::Bad if is_other() == Some(true) => Verdict::Good,
        verdict => verdict,
    }
}

pub struct Heard<'a> {
    pub stage: &'a mut dyn Search<Probe = Probe>,
    /// Only for a proof.
    pub runs: Option<&'a mut Runs<Fragment>>,
    pub sought: Option<&'a Sought>,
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
