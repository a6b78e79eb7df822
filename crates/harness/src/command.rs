//! The judge of any command, by how it ends and what it prints.

use std::ffi::OsString;

use firstbad_cli::text::{excerpt, shell_line};
use firstbad_cli::{Args, Error, Result, console};
use firstbad_probe::flags::{pattern, timeout_is_bad};
use firstbad_probe::{Ending, Judged, Kind, Report};
use firstbad_verdict::Verdict;

use crate::flags::MATCH;
use crate::measure::Measure;

pub struct Command {
    pub words: Vec<OsString>,
    pub pattern: Option<String>,
    pub measure: Option<Measure>,
    timeout_is_bad: bool,
}

impl Command {
    pub fn from_args(args: &Args) -> Result<Self> {
        Ok(Self {
            words: args.command.clone(),
            pattern: pattern(args, &MATCH)?.map(|(pattern, _)| pattern),
            measure: Measure::from_args(args)?,
            timeout_is_bad: timeout_is_bad(args)?,
        })
    }

    /// At an end, a command that cannot run is the judge's fault, and no build's.
    pub fn verdict(&self, report: &Report, is_end: bool) -> Result<Judged> {
        let ending = &report.ending;
        let judged = |verdict, more: &str| Judged::of(report, verdict, format!("{ending}{more}"));
        Ok(match (ending.kind(), &self.measure) {
            (Kind::Killed, _) => {
                let advice = "That is no verdict. If it is the bug, have the test exit 1 for it.";
                return Err(self.broken(report, advice));
            }
            (Kind::CannotRun, _) if is_end => {
                let advice = "Check that the test and all that it calls exist and are executable, \
                              and that a script starts with #!.";
                return Err(self.broken(report, advice));
            }
            (Kind::CannotRun, _) => {
                console::warn(format!(
                    "in some builds {} {ending}; they are unknown",
                    self.shown()
                ));
                judged(Verdict::Unknown, "")
            }
            (Kind::TimedOut, _) if self.timeout_is_bad => judged(Verdict::Bad, ""),
            (Kind::TimedOut | Kind::Skipped, _) => judged(Verdict::Unknown, ""),
            (Kind::Passed, Some(measure)) => measure.verdict(report),
            (_, Some(_)) => judged(Verdict::Unknown, ", so it gave no number"),
            _ if report.seen.matched => judged(Verdict::Bad, ", and a line matches"),
            (Kind::Passed, _) => judged(Verdict::Good, ""),
            _ if self.pattern.is_some() => Judged {
                failed_otherwise: true,
                ..judged(Verdict::Unknown, ", but no line matches")
            },
            (Kind::Failed | Kind::Crashed, _) => judged(Verdict::Bad, ""),
        })
    }

    fn shown(&self) -> String {
        format!("`{}`", shell_line(self.words.iter().map(|word| word.to_string_lossy())))
    }

    fn broken(&self, report: &Report, advice: &str) -> Error {
        let output = match report.ending {
            Ending::NotStarted(_) => String::new(),
            _ => format!("{}\n", excerpt(&report.seen.tail, 10)),
        };
        Error::Input(format!("the test {} {}\n{output}{advice}", self.shown(), report.ending))
    }
}
