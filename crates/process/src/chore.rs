//! The commands that prepare a probe, such as a checkout. They may be slow, but may not hang.

use std::cell::Cell;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use firstbad_verdict::secrets::Text;
use firstbad_verdict::{Events, Result};

use crate::Status;
use crate::cancel::Cancel;
use crate::child::{self, Limits};
use crate::session::Stopwatch;

/// The least silence that counts as a hang. A test's `--timeout` may be a fraction of a second.
const LEAST_PATIENCE: Duration = Duration::from_secs(3);
const MOST_COMPLAINT_BYTES: usize = 64 << 10;

/// How one probe's chores run. The default waits without limit, and only a signal ends them.
#[derive(Clone, Debug, Default)]
pub struct Chores {
    pub label: String,
    pub timeout: Option<Duration>,
    pub cancel: Option<Cancel>,
    pub events: Events,
}

/// How a chore went.
pub struct Done {
    pub ending: Status,
    pub stdout: Vec<u8>,
    /// The end of it, without the lines of a progress meter.
    pub stderr: String,
}

impl From<Output> for Done {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        Self { ending: status.into(), stdout, stderr: String::from_utf8_lossy(&stderr).into() }
    }
}

impl Chores {
    /// Whether the probe has ceased to matter.
    pub fn are_called_off(&self) -> bool {
        self.cancel.as_ref().is_some_and(Cancel::is_requested)
    }

    /// The time limit counts from the last step of a progress meter. A chore that is called off
    /// goes on while that moves, since the worker's next probe builds on it.
    pub fn run(&self, command: &mut Command) -> Result<Done> {
        let (clock, last_step) = (Stopwatch::start(), Cell::new(Duration::ZERO));
        let patience = || match self.are_called_off() {
            true => Some(LEAST_PATIENCE),
            false => self.timeout.map(|timeout| timeout.max(LEAST_PATIENCE)),
        };
        let slow = "is still being prepared after a minute; --timeout ends a checkout that hangs";
        let limits = Limits {
            timeout: &|| Some(patience()?.saturating_add(last_step.get())),
            announce: &|| self.events.note(format!("{} {slow}", self.label)),
            ..Limits::default()
        };
        let mut output = [Vec::new(), Vec::new()];
        let (ending, _) =
            child::run(command.stdin(Stdio::null()), &limits, &mut |stream, chunk| {
                output[stream].extend(chunk);
                if let (1, [_, stderr]) = (stream, &mut output) {
                    stderr.drain(..stderr.len().saturating_sub(MOST_COMPLAINT_BYTES));
                    if chunk.contains(&b'\r') {
                        last_step.set(clock.elapsed());
                    }
                }
                Ok(())
            })?;
        let [stdout, stderr] = output;
        let stderr = self.events.secrets.clean(&String::from_utf8_lossy(&stderr), Text::Output);
        Ok(Done { ending, stdout, stderr: without_meters(&stderr) })
    }
}

/// A meter ends each step with a bare carriage return.
fn without_meters(text: &str) -> String {
    let lines = text.lines().filter_map(|line| line.rsplit('\r').next());
    lines.filter(|line| !line.is_empty() && !line.contains("% (")).collect::<Vec<_>>().join("\n")
}
