//! Runs tasks as the options say: here or through a launcher, with a timeout and a log.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use firstbad_process::cancel::Cancel;
use firstbad_process::launcher::Launcher;
use firstbad_process::{Chores, Kind, Report, RunSettings, Task, attended, signals};
use firstbad_verdict::{Error, Events, IoContext, Result};

use crate::RunOptions;
use crate::messages::EngineError;

pub struct Runner {
    pub options: RunOptions,
    pub events: Events,
    pub(crate) launcher: Option<Launcher>,
}

impl Runner {
    /// From here on, a signal waits for the caller to tidy up.
    pub fn new(options: &RunOptions, events: &Events) -> Result<Self> {
        let launcher = (!options.launcher.is_empty())
            .then(|| Launcher::new(options.launcher.clone()))
            .transpose()?;
        signals::watch()?;
        Ok(Self { options: options.clone(), events: events.clone(), launcher })
    }

    /// The ticket of a probe that runs on this thread, and that only a signal cancels.
    pub fn ticket<'a>(&'a self, number: usize, label: &'a str) -> Ticket<'a> {
        Ticket {
            runner: self,
            number,
            label,
            directory: "".as_ref(),
            cancel: None,
            is_last_try: true,
        }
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
}

impl Ticket<'_> {
    pub fn run(&self, task: &Task) -> Result<Report> {
        self.run_within(task, self.runner.options.timeout)
    }

    /// The same with another time limit, or none.
    pub fn run_within(&self, task: &Task, timeout: Option<Duration>) -> Result<Report> {
        let Runner { options, events, launcher } = self.runner;
        if options.by_hand && attended::has_terminal() {
            return task.attend(timeout);
        }
        let log = options.logs.as_ref().map(|logs| self.new_log(logs)).transpose()?;
        let (label, echo) = (self.label.to_owned(), options.echo || options.by_hand);
        let settings = RunSettings { label, timeout, log, echo, events: events.clone() };
        let Some(launcher) = launcher else { return task.run(&settings, self.cancel) };
        let report = launcher.run(task, &settings, self.directory, self.cancel)?;
        // On a node, the likeliest killer is the scheduler.
        let is_killed = report.ending.kind() == Kind::Killed && report.ending.tells_of_signal();
        if is_killed && !self.is_last_try {
            return Err(Error::Launch(Box::new(EngineError::KilledOnNode(report.ending))));
        }
        Ok(report)
    }

    /// For the commands that prepare this probe.
    pub fn chores(&self) -> Chores {
        let (timeout, events) = (self.runner.options.timeout, &self.runner.events);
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
