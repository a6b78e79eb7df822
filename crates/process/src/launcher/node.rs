//! The work of a node: runs the task in a mailbox, and leaves its outcome there.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use firstbad_verdict::{Error, Events, IoContext, Result};
use rustix::fs::{FlockOperation, flock};

use super::mailbox::{NODE_FLAG, ORDER, OUTCOME, Order, Reply, STARTED, soon, work_directory};
use crate::cancel::{self, Cancel};
use crate::messages::ProcessError;
use crate::{OutputFile, signals};

/// A scheduler signals a job's processes one by one; Slurm's `proctrack/linuxproc` takes children
/// first. So a test may fail, or pass, because of a signal that has yet to reach us. Every outcome
/// is held back this long, and dropped if a signal comes.
const SETTLE: Duration = Duration::from_millis(250);
/// How often to look whether the caller still wants the outcome.
const CHECK_BACK: Duration = Duration::from_millis(500);

/// Does a node's work, if that is what this process was started for. Call it first in `main`.
pub fn serve(events: impl FnOnce() -> Events) -> Option<Result<()>> {
    let [_, mailbox] = <[OsString; 2]>::try_from(Vec::from_iter(std::env::args_os().skip(1)))
        .ok()
        .filter(|[flag, _]| flag == NODE_FLAG)?;
    let stopped =
        |signal| Error::Launch(Box::new(ProcessError::JobSignalled(signals::name(signal))));
    Some(work(mailbox.as_ref(), events()).map_err(|it| signals::received().map_or(it, stopped)))
}

fn work(mailbox: &Path, events: Events) -> Result<()> {
    signals::watch()?;
    let order_file = mailbox.join(ORDER);
    let order = soon(&order_file, fs::read).map_err(|error| {
        Error::from(ProcessError::HiddenFromNode { folder: work_directory(mailbox).into(), error })
    })?;
    let Order { task, mut settings } =
        serde_json::from_slice(&order).cannot("read", &order_file)?;
    let words = task.command.iter().chain(&task.setup).map(|word| word.display().to_string());
    events.secrets.learn_command(&Vec::from_iter(words));
    settings.events = events;
    let started = match File::create_new(mailbox.join(STARTED)) {
        // The launcher started several copies of us, and one is enough.
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
        result => result.cannot("write, from the node, in the work directory", mailbox)?,
    };
    // Some cluster file systems have no locks. The caller then cannot wait for us to stop.
    let _ = flock(&started, FlockOperation::LockExclusive);
    let cancel = watch_for_withdrawal(order_file)?;

    let mut needed = task.directory.iter().chain(&task.needs);
    let outcome: Reply = match needed.find(|path| soon(path, fs::metadata).is_err()) {
        Some(path) => Err(format!(
            "the node cannot see {}; put it on a file system that the nodes share",
            path.display()
        )),
        None => task.run(&settings, Some(&cancel)).map_err(|error| format!("on the node: {error}")),
    };
    std::thread::sleep(SETTLE);
    signals::check()?;
    OutputFile::Regular(mailbox.join(OUTCOME)).write_json(&outcome)
}

/// A launcher such as `ssh` passes on no signal, and any launcher may die before its job.
fn watch_for_withdrawal(order_file: PathBuf) -> Result<Cancel> {
    // Opened, since an NFS client would answer a mere look from its cache.
    let is_withdrawn = move || {
        let gone = [ErrorKind::NotFound, ErrorKind::StaleNetworkFileHandle];
        File::open(&order_file).is_err_and(|error| gone.contains(&error.kind()))
    };
    if is_withdrawn() {
        return Err(Error::Cancelled);
    }
    let (guard, cancel) = cancel::pair()?;
    let watch = move || {
        while !is_withdrawn() {
            std::thread::sleep(CHECK_BACK);
        }
        drop(guard);
    };
    std::thread::Builder::new().spawn(watch).cannot("start", "a thread on the node")?;
    Ok(cancel)
}
