//! Sends a task through `--launcher`, and runs it at the other end.
//!
//! A launcher's exit code mixes its own failures with the job's, so it is never read as a verdict.
//! The node runs this same executable, which leaves its report in a shared directory.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use firstbad_cli::text::{excerpt, shell_line};
use firstbad_cli::{Error, IoContext, OutputFile, Result, console, signals};
use firstbad_verdict::Exit;
use serde::{Deserialize, Serialize};

use crate::cancel::Cancel;
use crate::capture::Capture;
use crate::process::{self, Limits};
use crate::task::{GRACE, Terms};
use crate::{Kind, Report, Scratch, Task, Watch};

const NODE_FLAG: &str = "--run-task";
const ORDER: &str = "order.json";
const STARTED: &str = "started";
const OUTCOME: &str = "outcome.json";
const LOG: &str = "log";

/// A shared file system may show a new file late.
const LATENESS: Duration = Duration::from_secs(2);
/// A scheduler signals a job's processes one by one, so a test may fail of a signal that has yet
/// to reach us.
const SETTLE: Duration = Duration::from_millis(250);

#[derive(Serialize, Deserialize)]
struct Order {
    task: Task,
    terms: Terms,
}

/// The report, or why the node could not make one.
type Outcome = Result<Report, String>;

pub(crate) struct Launcher {
    words: Vec<String>,
    executable: PathBuf,
    caller_directory: PathBuf,
}

impl Launcher {
    pub fn new(words: Vec<String>) -> Result<Self> {
        which::which(&words[0]).map_err(|_| {
            Error::Input(format!("cannot find the launcher `{}`; check --launcher", words[0]))
        })?;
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
        terms: &Terms,
        shared: &Path,
        cancel: Option<&Cancel>,
    ) -> Result<Report> {
        let mailbox = Scratch::inside(shared)?;
        let mailbox = mailbox.path();
        let mut order = Order { task: task.clone(), terms: terms.clone() };
        order.task.directory.get_or_insert_with(|| self.caller_directory.clone());
        order.terms.log = terms.log.as_ref().map(|_| mailbox.join(LOG));
        OutputFile::Regular(mailbox.join(ORDER)).write_json(&order)?;

        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg(&self.executable).arg(NODE_FLAG).arg(mailbox);
        let label = format!("{}, with its time in the queue,", terms.label);
        // Killed too early, a launcher would leave its job running.
        let grace = GRACE * 5;
        let limits =
            Limits { timeout: None, grace, yields_to_insistence: false, cancel, label: &label };
        let mut capture = Capture::new(&Watch::default(), None, terms.echo)?;
        let launched = process::run(command.stdin(Stdio::null()), &limits, &mut capture);
        let outcome = launched.as_ref().ok().and_then(|_| read_soon(&mailbox.join(OUTCOME)));
        if let Some(log) = terms.log.as_ref().filter(|_| mailbox.join(LOG).exists()) {
            fs::copy(mailbox.join(LOG), log).cannot("write the log", log)?;
        }
        let (ending, _) = launched?;
        signals::check()?;
        if let Some(Ok(outcome)) = outcome.map(|bytes| serde_json::from_slice::<Outcome>(&bytes)) {
            return outcome.map_err(Error::Launch);
        }
        let cause = if mailbox.join(STARTED).exists() {
            "The job was ended before the probe finished.".to_owned()
        } else {
            format!(
                "The probe never started. Besides what the launcher says, check that the node can \
                 see the executable {} and the work directory {} (--work-dir).",
                self.executable.display(),
                shared.ancestors().nth(2).unwrap_or(shared).display()
            )
        };
        Err(Error::Launch(format!(
            "the launcher `{}` {ending} and left no outcome:\n{}\n{cause}",
            shell_line(&self.words),
            excerpt(&capture.finish().tail, 8)
        )))
    }
}

fn read_soon(path: &Path) -> Option<Vec<u8>> {
    let start = Instant::now();
    loop {
        match fs::read(path) {
            Err(_) if start.elapsed() < LATENESS && signals::received().is_none() => {
                std::thread::sleep(LATENESS / 40);
                // Listing the folder makes an NFS client forget that the file was missing.
                let _ = path.parent().map(fs::read_dir);
            }
            result => return result.ok(),
        }
    }
}

/// Does a node's work, if that is what this process was started for. Call it first in `main`.
pub fn serve() -> Option<ExitCode> {
    let [flag, mailbox] = <[OsString; 2]>::try_from(Vec::from_iter(std::env::args_os().skip(1)))
        .ok()
        .filter(|[flag, _]| flag == NODE_FLAG)?;
    let exit = match work(Path::new(&mailbox)) {
        Ok(()) => Exit::Yes,
        Err(error) => {
            console::error(format!("{} on the node: {error}", flag.display()));
            Exit::Abort
        }
    };
    Some(ExitCode::from(exit.code()))
}

fn work(mailbox: &Path) -> Result<()> {
    signals::watch()?;
    let order = read_soon(&mailbox.join(ORDER)).ok_or_else(|| {
        Error::Input(format!(
            "the node cannot see the work directory {}; name a shared one with --work-dir",
            mailbox.display()
        ))
    })?;
    let Order { task, terms } =
        serde_json::from_slice(&order).cannot("read", mailbox.join(ORDER))?;
    match File::create_new(mailbox.join(STARTED)) {
        // The launcher started several copies of us, and one is enough.
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
        result => result.cannot("write in the work directory", mailbox)?,
    };
    let unseen = task.directory.iter().chain(&task.needs).find(|path| !path.exists());
    let outcome: Outcome = match unseen {
        Some(path) => Err(format!(
            "the node cannot see {}; put it on a file system that the nodes share",
            path.display()
        )),
        None => task.run(&terms, None).map_err(|error| format!("on the node: {error}")),
    };
    if outcome.as_ref().is_ok_and(|report| report.ending.kind() != Kind::Passed) {
        std::thread::sleep(SETTLE);
    }
    signals::check()?;
    OutputFile::Regular(mailbox.join(OUTCOME)).write_json(&outcome)
}
