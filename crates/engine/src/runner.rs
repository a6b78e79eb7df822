//! Runs tasks as the options say: here or through a launcher, with a timeout and a log.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use firstbad_process::cancel::Cancel;
use firstbad_process::launcher::Launcher;
use firstbad_process::{Chores, Kind, Report, RunSettings, Task, attended, signals};
use firstbad_verdict::{Error, Events, IoContext, Result};

use crate::RunOptions;
use crate::messages::EngineError;

pub struct Runner {
    timeout: Option<Duration>,
    logs: Option<PathBuf>,
    echo: bool,
    /// Whether tasks get the user's terminal.
    is_attended: bool,
    pub(crate) launcher: Option<Launcher>,
    pub(crate) events: Events,
    pub(crate) jobs: usize,
}

impl Runner {
    /// From here on, a signal waits for the caller to tidy up.
    pub fn new(options: &RunOptions, events: &Events) -> Result<Self> {
        let RunOptions { timeout, echo, ref logs, ref launcher, .. } = *options;
        let launcher =
            (!launcher.is_empty()).then(|| Launcher::new(launcher.clone())).transpose()?;
        signals::watch()?;
        let (logs, events) = (logs.clone(), events.clone());
        let (echo, is_attended) =
            (echo || options.by_hand, options.by_hand && attended::has_terminal());
        Ok(Self { timeout, logs, echo, is_attended, launcher, events, jobs: options.jobs() })
    }

    /// The ticket of a tool that runs one probe, and has no launcher.
    pub fn only_ticket<'a>(&'a self, label: &'a str) -> Ticket<'a> {
        self.ticket(1, label)
    }

    /// The ticket of a probe that runs on this thread, and that only a signal cancels.
    pub(crate) fn ticket<'a>(&'a self, number: usize, label: &'a str) -> Ticket<'a> {
        let (directory, stages) = (Path::new(""), Mutex::default());
        Ticket { runner: self, number, label, directory, cancel: None, is_last_try: true, stages }
    }
}

/// One worker's leave to run one probe.
pub struct Ticket<'a> {
    pub(crate) runner: &'a Runner,
    pub(crate) number: usize,
    pub(crate) label: &'a str,
    pub(crate) directory: &'a Path,
    pub(crate) cancel: Option<&'a Cancel>,
    pub(crate) is_last_try: bool,
    pub(crate) stages: Mutex<Option<[f64; 2]>>,
}

impl Ticket<'_> {
    pub fn run(&self, task: &Task) -> Result<Report> {
        self.run_within(task, self.runner.timeout)
    }

    /// The same with another time limit, or none.
    pub fn run_within(&self, task: &Task, timeout: Option<Duration>) -> Result<Report> {
        let Runner { echo, is_attended, ref logs, ref launcher, ref events, .. } = *self.runner;
        let timed = |(report, setup): (Report, Option<f64>)| {
            let stages = setup.map(|setup| [setup, report.seconds]);
            *self.stages.lock().unwrap_or_else(PoisonError::into_inner) = stages;
            report
        };
        if is_attended {
            return task.attend(timeout).map(timed);
        }
        let log = logs.as_ref().map(|logs| self.new_log(logs)).transpose()?;
        let (label, events) = (self.label.to_owned(), events.clone());
        let settings = RunSettings { label, timeout, log, echo, events };
        let Some(launcher) = launcher else { return task.run(&settings, self.cancel).map(timed) };
        let report = launcher.run(task, &settings, self.directory, self.cancel)?;
        // On a node, the likeliest killer is the scheduler.
        if report.ending.kind() == Kind::Killed
            && report.ending.tells_of_signal()
            && !self.is_last_try
        {
            return Err(Error::Launch(Box::new(EngineError::KilledOnNode(report.ending))));
        }
        Ok(report)
    }

    /// The seconds of the last task's setup and of its command, if both ran here.
    pub fn stages(&self) -> Option<[f64; 2]> {
        *self.stages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For the commands that prepare this probe.
    pub fn chores(&self) -> Chores {
        let Runner { timeout, ref events, .. } = *self.runner;
        let (label, cancel) = (self.label.to_owned(), self.cancel.cloned());
        Chores { label, timeout, cancel, events: events.clone() }
    }

    /// Makes a file under a name that no earlier log has.
    fn new_log(&self, logs: &Path) -> Result<PathBuf> {
        let plain = |c: char| if c.is_alphanumeric() || "._-".contains(c) { c } else { '_' };
        let label: String = self.label.chars().take(48).map(plain).collect();
        let stem = format!("{:03}-{label}", self.number);
        let (mut log, mut copy) = (logs.join(format!("{stem}.log")), 1);
        loop {
            match File::create_new(&log) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => copy += 1,
                made => return made.cannot("write the log", &log).map(|_| log),
            }
            log = logs.join(format!("{stem}~{copy}.log"));
        }
    }
}
