//! Reads the commits' changes beside the probes, within the time that the search can spare.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::Scope;
use std::time::{Duration, Instant};

use firstbad_history::git::Log;
use firstbad_process::signals;
use firstbad_verdict::Events;

const GLANCE: Duration = Duration::from_millis(20);
const ANNOUNCE_AFTER: Duration = Duration::from_secs(2);

/// The list of commits is the first job. Each other is the diffs for a set of files that were read.
type Job = Option<BTreeSet<String>>;

pub struct Reader<'a> {
    log: &'a Log<'a>,
    jobs: Sender<Job>,
    done: Receiver<()>,
    asked: usize,
    answered: usize,
}

impl<'a> Reader<'a> {
    /// One that has no job yet; `None` if there is no thread to be had.
    pub fn new(log: &'a Log<'a>, scope: &'a Scope<'a, '_>) -> Option<Self> {
        let ((jobs, due), (finished, done)) = (mpsc::channel::<Job>(), mpsc::channel());
        let work = move || {
            for job in due {
                match job {
                    Some(read) => log.diff(&read),
                    None if log.list() => {}
                    None => return,
                }
                let _ = finished.send(());
            }
        };
        std::thread::Builder::new().spawn_scoped(scope, work).ok()?;
        Some(Self { log, jobs, done, asked: 0, answered: 0 })
    }

    pub fn start_list(&mut self) {
        if self.asked == 0 {
            self.ask(None);
        }
    }

    pub fn start_diffs(&mut self, read: &BTreeSet<String>) {
        self.start_list();
        self.ask(Some(read.clone()));
    }

    fn ask(&mut self, job: Job) {
        self.asked += usize::from(self.jobs.send(job).is_ok());
    }

    /// Waits for all jobs, and halts the reading for good if they need more than `patience`.
    /// True if every commit is listed, with whatever diffs.
    pub fn finish(&mut self, patience: Duration, events: &Events) -> bool {
        let (start, mut is_announced) = (Instant::now(), false);
        while self.answered < self.asked {
            let left = patience.saturating_sub(start.elapsed());
            match self.done.recv_timeout(left.min(GLANCE)) {
                Ok(()) => self.answered += 1,
                Err(RecvTimeoutError::Timeout)
                    if !left.is_zero() && signals::received().is_none() => {}
                Err(_) => {
                    self.log.halt();
                    break;
                }
            }
            if start.elapsed() > ANNOUNCE_AFTER && !std::mem::replace(&mut is_announced, true) {
                events.note("Reading the commits, to ask the likely ones first.");
            }
        }
        self.answered > 0
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.log.halt();
    }
}
