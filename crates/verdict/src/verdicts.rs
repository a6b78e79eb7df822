//! Good, bad, unknown, and every exit code. No other crate spells them as numbers.

use std::fmt;

use serde::{Deserialize, Serialize};

const UNKNOWN_CODE: u8 = 125;
const ABORT_CODE: u8 = 128;

/// What one probe says about one build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Good,
    Bad,
    /// Missing information: it never counts as good or as bad.
    #[default]
    Unknown,
}

impl Verdict {
    /// The verdict with good and bad swapped, for a search that looks for a fix.
    pub fn flipped(self) -> Self {
        match self {
            Self::Good => Self::Bad,
            Self::Bad => Self::Good,
            Self::Unknown => Self::Unknown,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Unknown => "unknown",
        })
    }
}

/// How a probe ended: with a verdict, or cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunVerdict {
    Good,
    Bad,
    Unknown,
    /// Ended by us: it could no longer matter, or the search was stopped.
    Cancelled,
    /// The judge itself failed, which stopped the search.
    Aborted,
}

impl RunVerdict {
    /// The verdict, unless the probe was cut short.
    pub fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Good => Some(Verdict::Good),
            Self::Bad => Some(Verdict::Bad),
            Self::Unknown => Some(Verdict::Unknown),
            Self::Cancelled | Self::Aborted => None,
        }
    }
}

impl From<Verdict> for RunVerdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Good => Self::Good,
            Verdict::Bad => Self::Bad,
            Verdict::Unknown => Self::Unknown,
        }
    }
}

impl fmt::Display for RunVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.verdict() {
            Some(verdict) => verdict.fmt(f),
            None if *self == Self::Cancelled => f.pad("cancelled"),
            None => f.pad("aborted"),
        }
    }
}

/// Which change a search looks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Break,
    Fix,
}

impl Direction {
    /// Turns a real verdict into that of a search for a break, and back.
    pub fn orient(self, verdict: Verdict) -> Verdict {
        if self == Self::Fix { verdict.flipped() } else { verdict }
    }

    /// The verdicts before the boundary, and from it on.
    pub fn states(self) -> [Verdict; 2] {
        [Verdict::Good, Verdict::Bad].map(|verdict| self.orient(verdict))
    }

    /// Turns a pair for good and bad into one for older and newer, and back.
    pub fn order<T>(self, [good, bad]: [T; 2]) -> [T; 2] {
        if self == Self::Fix { [bad, good] } else { [good, bad] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Good, found, holds, done.
    Yes,
    /// Bad, no culprit, refuted.
    No,
    /// Unknown, a range, undecided.
    CannotTell,
    /// The tool itself failed. `git bisect run` would read any lower code as a verdict.
    Abort,
}

impl Exit {
    pub const fn code(self) -> u8 {
        match self {
            Self::Yes => 0,
            Self::No => 1,
            Self::CannotTell => UNKNOWN_CODE,
            Self::Abort => ABORT_CODE,
        }
    }

    /// The exit under `--exit-zero`: only an abort stays.
    pub fn zeroed(self) -> Self {
        if self == Self::Abort { self } else { Self::Yes }
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Good => Self::Yes,
            Verdict::Bad => Self::No,
            Verdict::Unknown => Self::CannotTell,
        }
    }
}

/// What another program's exit code means, by the conventions of shells and `git bisect run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Passed,
    /// Exits 1 to 124.
    Failed,
    /// Exit 125: the program cannot tell.
    Skipped,
    /// A shell could not find or execute a program.
    CannotRun,
    /// A shell's report that its child died of this signal; 0 is a plain request to abort.
    Signal(i32),
}

impl Code {
    pub fn of(code: i32) -> Self {
        const UNKNOWN: i32 = UNKNOWN_CODE as i32;
        const ABORT: i32 = ABORT_CODE as i32;
        match code {
            0 => Self::Passed,
            UNKNOWN => Self::Skipped,
            126 | 127 => Self::CannotRun,
            ABORT.. => Self::Signal(code - ABORT),
            _ => Self::Failed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exit_zero_keeps_only_an_abort() {
        let exits = [Exit::Yes, Exit::No, Exit::CannotTell, Exit::Abort];
        assert_eq!(exits.map(Exit::code), [0, 1, 125, 128]);
        assert_eq!(exits.map(|exit| exit.zeroed().code()), [0, 0, 0, 128]);
    }

    #[test]
    fn codes_change_meaning_at_the_documented_edges() {
        use Code::*;
        assert_eq!(
            [0, 1, 124, 125, 126, 127, 128, 139].map(Code::of),
            [Passed, Failed, Failed, Skipped, CannotRun, CannotRun, Signal(0), Signal(11)]
        );
    }
}
