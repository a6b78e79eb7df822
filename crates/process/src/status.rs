//! How a command ended, and what kind of ending that is.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use firstbad_verdict::Code;
use rustix::process::Signal;
use serde::{Deserialize, Serialize};

use crate::signals;

const LAST_SIGNAL: i32 = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    /// With the system's reason.
    NotStarted(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Passed,
    Failed,
    /// The command's own way to say "cannot tell".
    Skipped,
    /// It did not start, or a shell inside it found no program.
    CannotRun,
    /// It died of its own fault, as of a segmentation fault.
    Crashed,
    TimedOut,
    /// Something outside ended it, or it asked for an abort.
    Killed,
}

impl Status {
    pub fn kind(&self) -> Kind {
        match *self {
            Self::Exited(code) => match Code::of(code) {
                Code::Passed => Kind::Passed,
                Code::Failed => Kind::Failed,
                Code::Skipped => Kind::Skipped,
                Code::CannotRun => Kind::CannotRun,
                Code::Signal(signal) => kind_of_signal(signal),
            },
            Self::Signalled(signal) => kind_of_signal(signal),
            Self::TimedOut => Kind::TimedOut,
            Self::NotStarted(_) => Kind::CannotRun,
        }
    }

    pub fn asks_to_abort(&self) -> bool {
        matches!(*self, Self::Exited(code) if Code::of(code) == Code::Signal(0))
    }

    /// False for codes such as 255, which are the command's own choice and no shell's report.
    pub fn tells_of_signal(&self) -> bool {
        match *self {
            Self::Exited(code) => matches!(Code::of(code), Code::Signal(1..=LAST_SIGNAL)),
            _ => matches!(self, Self::Signalled(_)),
        }
    }
}

fn kind_of_signal(signal: i32) -> Kind {
    let faults = [Signal::SEGV, Signal::ABORT, Signal::BUS, Signal::FPE, Signal::ILL, Signal::TRAP];
    if faults.iter().any(|fault| fault.as_raw() == signal) { Kind::Crashed } else { Kind::Killed }
}

impl From<ExitStatus> for Status {
    fn from(status: ExitStatus) -> Self {
        status.code().map_or_else(|| Self::Signalled(status.signal().unwrap_or(0)), Self::Exited)
    }
}

/// Completes "the command …".
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.kind()) {
            (&Self::Exited(code), kind) => match (Code::of(code), kind) {
                (Code::Signal(signal), Kind::Crashed) => {
                    write!(f, "exited {code} (crashed with {})", signals::name(signal))
                }
                _ => write!(f, "exited {code}"),
            },
            (&Self::Signalled(n), Kind::Crashed) => write!(f, "crashed with {}", signals::name(n)),
            (&Self::Signalled(n), _) => write!(f, "was killed by {}", signals::name(n)),
            (Self::TimedOut, _) => f.write_str("timed out"),
            (Self::NotStarted(why), _) => write!(f, "could not be started: {why}"),
        }
    }
}
