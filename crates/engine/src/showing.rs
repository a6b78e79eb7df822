//! A build that is put before a person, who is its judge.

use std::ffi::OsString;
use std::path::PathBuf;

use firstbad_process::{Kind, Stage, Task};
use firstbad_verdict::Result;

use crate::builds::MISSING;
use crate::{HistorySubject, Slot, Ticket};

/// How a build was shown.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// Its checkout, or its own file or folder.
    pub place: Option<PathBuf>,
    /// How the command ended, or else what kept it from running. It decides nothing.
    pub outcome: Option<String>,
    /// Whether the build could be had, and its setup passed.
    pub is_ready: bool,
}

impl HistorySubject<'_> {
    /// Runs the setup and the command. With `is_again` the checkout stays as the person left it.
    pub fn show(
        &self,
        slot: &mut Slot,
        build: usize,
        is_again: bool,
        ticket: &Ticket,
    ) -> Result<Shown> {
        let lacking = |why: &str| Shown { outcome: Some(why.to_owned()), ..Shown::default() };
        let (probe, version) = (&build.into(), self.version(&build.into()));
        if !is_again && let Some(unavailable) = self.prepare(slot, probe, ticket)? {
            return Ok(lacking(&unavailable.reason));
        }
        let Some(path) = self.path(slot, build) else { return Ok(lacking(MISSING)) };
        let task = self.task(slot, build, &path);
        let place = task.directory.clone().or(Some(path).filter(|path| path.exists()));
        if task.setup.is_none() && task.command.is_empty() {
            return Ok(Shown { place, outcome: None, is_ready: true });
        }
        let Some(report) = self.tester.perform((slot, version), task, ticket)? else {
            return self.show(slot, build, is_again, ticket);
        };
        let is_ready = report.stage == Stage::Command || report.ending.kind() == Kind::Passed;
        let subject = if report.stage == Stage::Setup { "setup" } else { "command" };
        Ok(Shown { place, outcome: Some(format!("the {subject} {}", report.ending)), is_ready })
    }

    /// Runs the user's shell in the build that was shown last, with a probe's variables.
    pub fn open_shell(
        &self,
        slot: &Slot,
        build: usize,
        shown: &Shown,
        ticket: &Ticket,
    ) -> Result<()> {
        let shell = std::env::var_os("SHELL").filter(|shell| !shell.is_empty());
        let path = self.path(slot, build).unwrap_or_default();
        let place = shown.place.as_ref().and_then(|place| place.canonicalize().ok());
        let task = Task {
            command: vec![shell.unwrap_or_else(|| OsString::from("/bin/sh"))],
            directory: place.filter(|place| place.is_dir()),
            environment: self.task(slot, build, &path).environment,
            ..Task::default()
        };
        ticket.run_within(&task, None).map(drop)
    }
}
