//! What is known of one probe.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use firstbad_results::{Aside, Role, SetRun};
use firstbad_search::failure::Failure;
use firstbad_search::{Observation, Timing};
use firstbad_verdict::{RunVerdict, Verdict};

use crate::Judged;

/// The account of one probe.
#[derive(Clone, Debug)]
pub struct Record<Probe> {
    pub probe: Probe,
    pub verdict: RunVerdict,
    /// Of a probe that was cancelled or aborted, only the `reason` means anything.
    pub judged: Judged,
    /// For searches alone. What is shown comes from [`Ledger::shown`].
    pub failure: Arc<Failure>,
    pub seconds: f64,
    /// What the search had left, and where, once this probe was over.
    pub left: usize,
    pub span: Option<[usize; 2]>,
    /// The verdict came from the journal.
    pub reused: bool,
    /// Why it no longer counts, or never did.
    pub aside: Option<Aside>,

    pub(crate) timing: Timing,
    /// Where its verdict is in the journal.
    pub(crate) line: Option<Range<u64>>,
}

impl<Probe> Record<Probe> {
    /// Of a probe that has no verdict yet, and may never get one.
    pub(crate) fn begun(probe: Probe, timing: Timing, aside: Option<Aside>) -> Self {
        let judged = Judged::new(Verdict::Unknown, "ended, since it could no longer matter");
        let (failure, seconds, left, span, reused, line) = Default::default();
        let verdict = RunVerdict::Cancelled;
        Self { probe, verdict, judged, timing, failure, seconds, left, span, reused, aside, line }
    }

    /// Whether it has a verdict, and is a run of the search as that now goes.
    pub fn counts(&self) -> bool {
        self.verdict.verdict().is_some() && !self.is_of_another_tree()
    }

    pub fn is_of_another_tree(&self) -> bool {
        matches!(self.aside, Some(Aside::OldOutput | Aside::Trial | Aside::OwnPackages))
    }

    pub fn observation(&self) -> Observation<'_> {
        let Judged { verdict, value, failed_otherwise, reads_are_partial, turn, .. } = self.judged;
        let (failure, files_read, timing) =
            (Some(&self.failure), self.judged.read.as_deref(), Some(self.timing));
        Observation {
            verdict,
            value,
            failure,
            failed_otherwise,
            seconds: self.seconds,
            files_read,
            reads_are_partial,
            turn,
            timing,
        }
    }

    /// As the result of a set has it. `fails_otherwise` is asked only of a run that failed.
    pub fn as_set_run(
        &self,
        (name, items, role): (String, usize, Role),
        fails_otherwise: impl FnOnce() -> bool,
    ) -> SetRun {
        let Self { verdict, seconds, left, reused, .. } = *self;
        let is_other = verdict == RunVerdict::Bad && fails_otherwise();
        let aside = self.aside.or(is_other.then_some(Aside::OtherFailure));
        let reason = self.judged.reason.clone();
        SetRun { name, items, verdict, reason, seconds, left, role, aside, reused }
    }

    pub(crate) fn took(&mut self, time: Duration) {
        self.seconds = (time.as_secs_f64() * 1e3).round() / 1e3;
    }

    /// The one place where a run's output is read. `name` is the probe's.
    pub(crate) fn take(&mut self, judged: Judged, name: &str) {
        self.failure = Failure::read(judged.ending, &judged.printed, name).into();
        (self.verdict, self.judged) = (judged.verdict.into(), judged);
    }
}
