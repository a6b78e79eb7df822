//! What a proof needs to know of a run, besides its verdict.

use super::Echoes;

/// When a run took place, on a clock that ticks once for each verdict. A journal keeps that clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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

/// How a run went.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Account<'a> {
    /// The probe's name, which its output may repeat.
    pub name: &'a str,
    /// The words of what it may have been given, which its output may repeat too.
    pub echoes: Option<&'a Echoes>,
    /// How the command ended, in any words. Those of a crash say `crashed`.
    pub ending: &'a str,
    /// The end of what it printed.
    pub output: &'a str,
    /// The command failed, but not in the way that a pattern asks for.
    pub failed_otherwise: bool,
    /// How long it took, with its checkout and its setup.
    pub seconds: f64,
    /// The files that it read, if that was watched. None at all where the watch told nothing.
    pub files_read: Option<&'a [String]>,
    /// `None` for a run that began after all earlier ones had ended.
    pub timing: Option<Timing>,
}
