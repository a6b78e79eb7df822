//! A verdict with its evidence.

use firstbad_process::{Kind, Report, Stage, Status};
use firstbad_search::Turn;
use firstbad_search::failure::Ending;
use firstbad_verdict::Verdict;
use serde::{Deserialize, Serialize};

/// What a judge made of one probe. The journal stores it as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    pub verdict: Verdict,
    /// Why, without naming the build, so that equal reasons can be grouped.
    pub reason: String,
    /// The end of the probe's output.
    #[serde(default)]
    pub output: String,
    /// What searches read in its place. It may hold credentials, so it is neither shown nor stored.
    #[serde(skip)]
    pub printed: String,
    /// The masks in `output` cover words that may tell this failure from another.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hides_words: bool,
    #[serde(default)]
    pub ending: Ending,
    /// The number that a metric took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The size of the fragment that a loader got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// Under `--match`: the command failed, but not in the way that was asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed_otherwise: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
    /// That, or its exit code, counts only because the user's whole ends so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ends_as_the_whole: bool,
    /// The files that it read, if that was watched. A resumed search makes its prior of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read: Option<Vec<String>>,
    /// Those of `--with` that changed its files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub laid_over: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reads_are_partial: bool,
    /// Only in a copy of the work tree, like the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<Turn>,
    /// The user's untracked files that it read, in their order.
    #[serde(skip)]
    pub old_reads: Vec<Read>,
    #[serde(skip)]
    pub oddity: Option<Oddity>,
    /// The seconds of its setup and of its command, if both ran here.
    #[serde(skip)]
    pub stages: Option<[f64; 2]>,
    /// Its cause may pass, and a retry is cheap, so it is not stored.
    #[serde(skip)]
    pub is_transient: bool,
}

/// An untracked file of the user's that a probe has read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Read {
    /// Its number among those that are watched.
    pub file: usize,
    /// Git ignores it, and no probe has written it.
    pub is_users_output: bool,
    pub is_rewritten: bool,
}

/// An ending that is no verdict, unless the user's whole ends so too.
#[derive(Clone, Debug, PartialEq)]
pub struct Oddity {
    /// The verdict if it does.
    pub verdict: Verdict,
    /// Why the search must stop if it does not.
    pub abort: Option<String>,
}

impl Judged {
    /// A verdict that no command was run for.
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into(), ..Self::default() }
    }

    /// A verdict on the run that `report` tells of.
    pub fn of(report: &Report, verdict: Verdict, reason: impl Into<String>) -> Self {
        let ending = match (&report.ending, report.ending.kind()) {
            (_, Kind::Crashed) => Ending::Crashed,
            (Status::Exited(code), _) => Ending::Exited(*code),
            (Status::TimedOut, _) => Ending::TimedOut,
            _ => Ending::Other,
        };
        Self {
            stages: report.setup_seconds.map(|setup| [setup, report.seconds]),
            ending,
            output: report.seen.tail.clone(),
            printed: report.seen.printed.clone(),
            timed_out: report.stage == Stage::Command && ending == Ending::TimedOut,
            ..Self::new(verdict, reason)
        }
    }

    /// Whether the command itself passed.
    pub fn is_pass(&self) -> bool {
        self.verdict == Verdict::Good && !self.failed_otherwise
    }
}
