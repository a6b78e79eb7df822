//! Sends a task through `--launcher`.
//!
//! A launcher's exit code mixes its own failures with the job's, so it is never read as a verdict.
//! The node runs this same executable, which leaves its report in a shared directory.
//!
//! What `srun` does, by the manual and the source of Slurm 22.05 and by trials on it:
//!
//! - It exits with the job's code, or 1 for its own errors. A cancelled job whose command catches
//!   TERM can give 0.
//! - On TERM it withdraws a job that waits, but can miss a TERM that comes while it submits.
//! - On TERM it kills a running job's processes with KILL at once.
//! - `scancel` and a time limit send TERM to the job's processes, and KILL after `KillWait`.

mod mailbox;
mod node;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use firstbad_verdict::secrets::Text;
use firstbad_verdict::text::{excerpt, shell_line};
use firstbad_verdict::{Error, IoContext, Result};
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use self::mailbox::{
    GLANCE, LOG, NODE_FLAG, ORDER, OUTCOME, Order, Reply, STARTED, soon, work_directory,
};
use crate::cancel::Cancel;
use crate::capture::Capture;
use crate::child::{self, Limits};
use crate::messages::{ProcessError, ProcessWarning};
use crate::task::RunSettings;
use crate::{OutputFile, Report, Scratch, Status, Task, Watch, signals};
pub use node::serve;

/// Killed too early, a launcher would leave its job running.
const GRACE: Duration = Duration::from_secs(10);

pub struct Launcher {
    words: Vec<String>,
    executable: PathBuf,
    caller_directory: PathBuf,
}

impl Launcher {
    pub fn new(words: Vec<String>) -> Result<Self> {
        which::which(&words[0]).or(Err(ProcessError::NoLauncher(words[0].clone())))?;
        Ok(Self {
            words,
            executable: std::env::current_exe().cannot("find", "this executable")?,
            caller_directory: std::env::current_dir().cannot("find", "the current directory")?,
        })
    }

    /// Runs `task` on a node, by way of a new folder in `shared`.
    pub fn run(
        &self,
        task: &Task,
        settings: &RunSettings,
        shared: &Path,
        cancel: Option<&Cancel>,
    ) -> Result<Report> {
        let still_wanted = || match cancel {
            Some(cancel) if cancel.is_requested() => Err(Error::Cancelled),
            _ => signals::check(),
        };
        still_wanted()?;
        let mailbox = Scratch::new(shared, &settings.events)?;
        let mailbox = mailbox.path();
        OutputFile::Regular(mailbox.join(ORDER))
            .write_json(&self.order(task, settings, mailbox))?;

        let mut capture = Capture::new(&Watch::default(), None, &settings.events, settings.echo)?;
        let launched = self.launch(mailbox, settings, cancel, &mut capture);
        let outcome = (launched.as_ref().ok())
            .and_then(|_| soon(&mailbox.join(OUTCOME), fs::read).ok())
            .and_then(|bytes| serde_json::from_slice::<Reply>(&bytes).ok());
        if outcome.is_none() && !withdraw(mailbox) {
            settings.events.warn(ProcessWarning::JobMayRun(settings.label.clone()));
        }
        if let Some(log) = settings.log.as_ref().filter(|_| mailbox.join(LOG).exists()) {
            fs::copy(mailbox.join(LOG), log).cannot("write the log", log)?;
        }
        let ending = launched?;
        signals::check()?;
        if let Some(outcome) = outcome {
            // A node knows only the secrets of its own environment, and of the command.
            let mut report =
                outcome.map_err(|why| Error::Launch(Box::new(ProcessError::OnNode(why))))?;
            report.seen.tail = settings.events.secrets.clean(&report.seen.tail, Text::Output);
            return Ok(report);
        }
        still_wanted()?;
        Err(Error::Launch(Box::new(ProcessError::NoOutcome {
            line: shell_line(settings.events.secrets.clean_command(&self.words)),
            output: excerpt(&capture.finish().tail, 8),
            advice: self.advice(mailbox, &ending),
            ending: ending.to_string(),
        })))
    }

    fn order(&self, task: &Task, settings: &RunSettings, mailbox: &Path) -> Order {
        let (mut task, mut settings) = (task.clone(), settings.clone());
        let directory = task.directory.get_or_insert_with(|| self.caller_directory.clone());
        // A test that misses a file named on its command line would fail, and look bad.
        let named = task.command.iter().skip(1).map(|word| directory.join(word));
        task.needs.extend(named.filter(|path| path.exists()));
        settings.log = settings.log.map(|_| mailbox.join(LOG));
        Order { task, settings }
    }

    fn launch(
        &self,
        mailbox: &Path,
        settings: &RunSettings,
        cancel: Option<&Cancel>,
        capture: &mut Capture,
    ) -> Result<Status> {
        let announce = || {
            let state = if mailbox.join(STARTED).exists() { "is running" } else { "still waits" };
            settings.events.note(format!(
                "{} was launched a minute ago, and {state}; --timeout counts from its start on \
                 a node",
                settings.label
            ));
        };
        let limits = Limits {
            timeout: &|| None,
            grace: GRACE,
            yields_to_insistence: false,
            cancel,
            announce: &announce,
            // A launcher that dies may leave a helper, which gives back its place in the cluster.
            left_work: &|| !mailbox.join(OUTCOME).exists(),
            // The job is out of our reach, and keeps its own time.
            stops_with_us: false,
        };
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg(&self.executable).arg(NODE_FLAG).arg(mailbox);
        let sink = &mut |stream, chunk: &[u8]| capture.take(stream, chunk);
        child::run(command.stdin(Stdio::null()), &limits, sink).map(|(ending, _)| ending)
    }

    fn advice(&self, mailbox: &Path, ending: &Status) -> String {
        let mut advice = if mailbox.join(STARTED).exists() {
            "The job was ended before the probe finished.".to_owned()
        } else {
            format!(
                "The probe never started. Check that the node can see the executable {} and the \
                 work directory {} (--work-dir).",
                self.executable.display(),
                work_directory(mailbox).display()
            )
        };
        if *ending == Status::Exited(0) {
            advice += "\nA launcher must run the words that are added to it, and wait for them.";
        }
        advice
    }
}

/// Calls off a job that may have outlived its launcher, and waits until it has stopped: the next
/// probe will use the same checkout. False if it did not stop.
fn withdraw(mailbox: &Path) -> bool {
    // If this fails, so will the removal of the whole mailbox, which is reported.
    let _ = fs::remove_file(mailbox.join(ORDER));
    let Ok(started) = File::open(mailbox.join(STARTED)) else { return true };
    let asked = Instant::now();
    while flock(&started, FlockOperation::NonBlockingLockShared) == Err(Errno::WOULDBLOCK) {
        if asked.elapsed() > GRACE {
            return false;
        }
        std::thread::sleep(GLANCE);
    }
    true
}
