//! What a search is told of a run.

use std::sync::Arc;

use firstbad_verdict::Verdict;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;

#[derive(Clone, Copy, Debug, Default)]
pub struct Observation<'a> {
    pub verdict: Verdict,
    /// The finite number that a metric took from the probe.
    pub value: Option<f64>,
    /// How it ended and what it said, even if it passed.
    pub failure: Option<&'a Arc<Failure>>,
    /// The command failed, but not in the way that a pattern asks for.
    pub failed_otherwise: bool,
    /// How long it took, with its checkout and its setup.
    pub seconds: f64,
    /// The files that it read, if that was watched. None at all where the watch told nothing.
    pub files_read: Option<&'a [String]>,
    /// Whether those lack the files whose output was built already.
    pub reads_are_partial: bool,
    pub turn: Option<Turn>,
    /// `None` for a run that began after all earlier ones had ended.
    pub timing: Option<Timing>,
}

impl From<Verdict> for Observation<'_> {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, ..Self::default() }
    }
}

/// A run's place among those that shared a tree, where each finds the output of the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// Its number in that sitting. Tree 0 stays at the bad end.
    pub tree: usize,
    pub number: usize,
    /// Whether the tree held anything that the commit and the test do not.
    pub has_old_output: bool,
}

/// When a run took place, on a clock that ticks once for each verdict. A journal keeps that clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// The last tick before it began.
    pub began: usize,
    /// The tick of its own verdict.
    pub ended: usize,
    /// Which start of the tool made it. Between two sittings, the user may have mended something.
    pub sitting: usize,
    /// Whether that was an earlier one than the present.
    pub is_past: bool,
}
