//! The ledger's account of each probe.

use std::time::Duration;

use firstbad_results::RunVerdict;
use firstbad_verdict::Verdict;

use crate::Judged;

/// A probe's time as a record has it: to the millisecond.
pub fn rounded_seconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e3).round() / 1e3
}

#[derive(Clone, Debug)]
pub struct Record<Probe> {
    pub probe: Probe,
    pub verdict: RunVerdict,
    /// Of a probe that was cancelled or aborted, only the `reason` means anything.
    pub judged: Judged,
    pub seconds: f64,
    /// What the search had left, and where, once this probe was over.
    pub left: usize,
    pub span: Option<[usize; 2]>,
    /// The verdict came from the journal.
    pub reused: bool,
}

impl<Probe> Record<Probe> {
    /// The record of a probe that has no verdict yet, and may never get one.
    pub(crate) fn started(probe: Probe) -> Self {
        Self {
            probe,
            verdict: RunVerdict::Cancelled,
            judged: Judged::new(Verdict::Unknown, "ended, since it could no longer matter"),
            seconds: 0.0,
            left: 0,
            span: None,
            reused: false,
        }
    }
}
