//! One worker's place, and its run of one probe.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use firstbad_process::Stopwatch;
use firstbad_process::cancel::Cancel;
use firstbad_search::Turn;
use firstbad_verdict::{Error, Result};

use crate::messages::EngineError;
use crate::{Judged, Runner, Subject, Ticket};

const LAUNCH_TRIES: usize = 3;

/// A directory and what a subject keeps there, used by one probe at a time.
pub struct Worker<S: Subject> {
    pub directory: PathBuf,
    pub slot: S::Slot,
    pub last: Option<S::Probe>,
    /// Whether it has run any other probe than its first.
    pub has_moved: bool,
    /// That of its last run.
    pub turn: Turn,
}

impl<S: Subject> Worker<S> {
    /// Runs the probe, from a fresh checkout or fragment again if its launch fails, or if a pause
    /// may be why it failed.
    pub fn run(
        &mut self,
        (subject, runner): (&S, &Runner),
        probe: &S::Probe,
        number: usize,
        label: &str,
        cancel: &Cancel,
    ) -> Result<Judged> {
        self.has_moved |= self.last.replace(probe.clone()).is_some_and(|last| last != *probe);
        let mut tries = 0;
        loop {
            tries += 1;
            self.turn.number += 1;
            let is_last_try = tries == LAUNCH_TRIES;
            let (directory, cancel) = (&*self.directory, Some(cancel));
            let ticket = Ticket { directory, cancel, is_last_try, ..runner.ticket(number, label) };
            let run = AssertUnwindSafe(|| subject.run(&mut self.slot, probe, &ticket));
            let clock = Stopwatch::start();
            let is_spoiled = |judged: &Judged| {
                clock.was_paused()
                    && runner.launcher.is_none()
                    && (!judged.is_pass() || judged.value.is_some())
            };
            match catch_unwind(run) {
                // The test's own timers and connections did not stand still.
                Ok(Ok(judged)) if is_spoiled(&judged) => {
                    runner.events.note(format!("{label} runs again, since a pause may spoil it"));
                    tries -= 1;
                }
                Ok(Err(Error::Launch(why))) if is_last_try => {
                    let (label, why) = (label.into(), why.to_string());
                    return Err(Error::Launch(Box::new(EngineError::GaveUp { label, tries, why })));
                }
                Ok(Err(Error::Launch(why))) => {
                    runner.events.note(format!("{label} will be tried again: {why}"));
                }
                Ok(Ok(judged)) => {
                    let turn = judged
                        .turn
                        .map(|it| Turn { has_old_output: it.has_old_output, ..self.turn });
                    return Ok(Judged { turn, ..judged });
                }
                Ok(result) => return result,
                Err(_) => return Err(EngineError::WorkerFailed(label.into()).into()),
            }
        }
    }
}
