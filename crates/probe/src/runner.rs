//! Runs tasks as the flags say: here or through a launcher, with a timeout and a log.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use firstbad_cli::{Args, Error, IoContext, OutputFile, Result, VERBOSE, signals};

use crate::cancel::Cancel;
use crate::flags::{LAUNCHER, LOGS, TIMEOUT};
use crate::launcher::Launcher;
use crate::task::Terms;
use crate::{Kind, Report, Task};

pub struct Runner {
    pub(crate) timeout: Option<Duration>,
    logs: Option<PathBuf>,
    echo: bool,
    pub(crate) launcher: Option<Launcher>,
}

impl Runner {
    /// `inputs` are the user's files, which no log may touch.
    pub fn from_args(args: &Args, inputs: &[PathBuf]) -> Result<Self> {
        let timeout = args.duration(&TIMEOUT)?;
        let words = args.read(&LAUNCHER, "a command, quoted as in a shell", |line| {
            shlex::split(line).filter(|words| !words.is_empty())
        })?;
        let launcher = words.map(Launcher::new).transpose()?;
        let logs = args.path(&LOGS);
        if let Some(logs) = &logs {
            OutputFile::keep_apart("--logs", logs, inputs)?;
            fs::create_dir_all(logs).cannot("make the --logs directory", logs)?;
        }
        signals::watch()?;
        Ok(Self { timeout, logs, echo: args.has(&VERBOSE), launcher })
    }

    /// The ticket of a tool that runs one probe, and has no launcher.
    pub fn only_ticket<'a>(&'a self, label: &'a str) -> Ticket<'a> {
        let directory = Path::new("");
        Ticket { runner: self, number: 1, label, directory, cancel: None, is_last_try: true }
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
        let Runner { timeout, echo, ref logs, ref launcher } = *self.runner;
        let log = logs.as_ref().map(|logs| logs.join(self.log_name()));
        if let Some(log) = &log {
            File::create(log).cannot("write the log", log)?;
        }
        let terms = Terms { label: self.label.to_owned(), timeout, log, echo };
        let Some(launcher) = launcher else { return task.run(&terms, self.cancel) };
        let report = launcher.run(task, &terms, self.directory, self.cancel)?;
        // On a node, the likeliest killer is the scheduler.
        if report.ending.kind() == Kind::Killed
            && report.ending.tells_of_signal()
            && !self.is_last_try
        {
            return Err(Error::Launch(format!("on the node, the probe {}", report.ending)));
        }
        Ok(report)
    }

    fn log_name(&self) -> String {
        let plain = |c: char| if c.is_alphanumeric() || "._-".contains(c) { c } else { '_' };
        let label: String = self.label.chars().take(48).map(plain).collect();
        format!("{:03}-{label}.log", self.number)
    }
}
