//! Drives a ledger with commands: serial, parallel or remote.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;
use std::time::Duration;

use firstbad_cli::{Event, IoContext, Result, signals};
use firstbad_results::RunVerdict;
use firstbad_search::Search;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::cancel::{self, CancelGuard};
use crate::session::Stopwatch;
use crate::worker::Worker;
use crate::{Finish, Judged, Ledger, Prober, Runner, Scratch, rounded_seconds};

const REDRAW: Duration = Duration::from_millis(250);
const DESCRIPTORS_PER_JOB: u64 = 24;

/// Runs the probes that a search wants, and cancels those that cease to matter.
pub struct Workers<'a, P: Prober> {
    prober: &'a P,
    runner: &'a Runner,
    scratch: &'a Scratch,
    idle: Vec<Worker<P>>,
    made: usize,
}

struct Running {
    /// Its place in the ledger.
    place: usize,
    label: String,
    start: Stopwatch,
    /// `None` once it has been told to end.
    guard: Option<CancelGuard>,
}

struct Finished<P: Prober> {
    place: usize,
    worker: Worker<P>,
    result: Result<Judged>,
}

/// One stage of a search, while it is driven.
struct Round<'r, 'a, P: Prober, S> {
    workers: &'r mut Workers<'a, P>,
    ledger: &'r mut Ledger<'a, P>,
    search: &'r mut S,
    running: Vec<Running>,
    channel: (Sender<Finished<P>>, Receiver<Finished<P>>),
}

impl<'a, P: Prober> Workers<'a, P> {
    pub(crate) fn new(prober: &'a P, runner: &'a Runner, scratch: &'a Scratch) -> Self {
        allow_descriptors(runner.jobs as u64 * DESCRIPTORS_PER_JOB);
        Self { prober, runner, scratch, idle: Vec::new(), made: 0 }
    }

    /// Runs `search` until it wants no more. Whatever is returned, no probe is left running, and
    /// the records are whole. A signal gives `Error::Cancelled`.
    pub fn drive<S>(&mut self, ledger: &mut Ledger<'a, P>, search: &mut S) -> Result<Finish>
    where
        S: Search<Probe = P::Probe>,
    {
        loop {
            ledger.catch_up(search);
            let (running, channel) = (Vec::new(), mpsc::channel());
            let mut round = Round { workers: self, ledger, search, running, channel };
            let finish = std::thread::scope(|scope| {
                let finish = round.keep_busy(scope);
                let ended = round.end_all();
                finish.and_then(|finish| ended.map(|()| finish))
            });
            self.runner.events.tell(Event::Idle);
            let finish = signals::check().and(finish)?;
            if finish == Finish::OutOfProbes || !ledger.advance(search) {
                return Ok(finish);
            }
        }
    }

    /// Prefers the worker that ran this probe last, then the one that was used last.
    fn worker_for(&mut self, probe: &P::Probe) -> Result<Worker<P>> {
        let warm = self.idle.iter().rposition(|worker| worker.last.as_ref() == Some(probe));
        if let Some(place) = warm.or(self.idle.len().checked_sub(1)) {
            return Ok(self.idle.remove(place));
        }
        self.made += 1;
        let directory = self.scratch.path().join(format!("worker-{}", self.made));
        std::fs::create_dir(&directory).cannot("make the scratch directory", &directory)?;
        Ok(Worker { slot: self.prober.slot(&directory), directory, last: None, stages: None })
    }
}

impl<'a, P: Prober, S: Search<Probe = P::Probe>> Round<'_, 'a, P, S> {
    fn keep_busy<'scope>(&mut self, scope: &'scope Scope<'scope, '_>) -> Result<Finish>
    where
        'a: 'scope,
    {
        let (runner, jobs) = (self.workers.runner, self.workers.runner.jobs);
        loop {
            signals::check()?;
            let mut wanted = Vec::new();
            for running in self.running.iter_mut().filter(|running| running.guard.is_some()) {
                match &self.ledger.records[running.place].probe {
                    probe if self.search.matters(probe) => wanted.push(probe.clone()),
                    _ => running.guard = None,
                }
            }
            // A local probe holds its share of the machine until it is gone. A launcher may take
            // long to cancel its job, and the search does not wait for that.
            let at_once = if runner.launcher.is_some() { 2 * jobs } else { jobs };
            let free = (jobs - wanted.len()).min(at_once - self.running.len());
            let Some(probes) = self.ledger.due(self.search, &wanted, free) else { continue };
            if probes.is_empty() && wanted.is_empty() && free > 0 {
                return Ok(self.ledger.finish(self.search));
            }
            probes.into_iter().try_for_each(|probe| self.start(probe, scope))?;
            self.wait()?;
        }
    }

    fn start<'scope>(&mut self, probe: P::Probe, scope: &'scope Scope<'scope, '_>) -> Result<()>
    where
        'a: 'scope,
    {
        let mut worker = self.workers.worker_for(&probe)?;
        let (guard, cancel) = cancel::pair()?;
        let Workers { prober, runner, .. } = *self.workers;
        let (place, label) = (self.ledger.records.len(), prober.label(&probe));
        let running =
            Running { place, label: label.clone(), start: Stopwatch::start(), guard: Some(guard) };
        let (own, sender) = (probe.clone(), self.channel.0.clone());
        let work = move || {
            let result = worker.run((prober, runner), &own, place + 1, &label, &cancel);
            // The round listens until its last probe is over.
            let _ = sender.send(Finished { place, worker, result });
        };
        std::thread::Builder::new().spawn_scoped(scope, work).cannot("start", "a worker")?;
        self.ledger.begin(probe);
        self.running.push(running);
        Ok(())
    }

    /// Cancels what still runs, waits for all of it, and gives the first error.
    fn end_all(&mut self) -> Result<()> {
        for running in &mut self.running {
            if running.guard.take().is_some() {
                self.ledger.records[running.place].judged.reason = "ended with the search".into();
            }
        }
        let mut outcome = Ok(());
        while !self.running.is_empty() {
            outcome = outcome.and(self.wait());
        }
        outcome
    }

    /// Waits for one probe, and takes in any others that are over by then.
    fn wait(&mut self) -> Result<()> {
        let mut finished = None;
        while let (None, Some(oldest)) = (&finished, self.running.first()) {
            self.workers.runner.events.tell(Event::Waiting {
                label: &oldest.label,
                time: oldest.start.elapsed(),
                running: self.running.len(),
                jobs: self.workers.runner.jobs,
                left: self.search.left(),
                probes_to_go: self.search.probes_to_go(),
            });
            finished = self.channel.1.recv_timeout(REDRAW).ok();
        }
        while let Some(Finished { place, worker, result }) = finished {
            self.ledger.time_stages(place, worker.stages);
            self.workers.idle.push(worker);
            if let Some(at) = self.running.iter().position(|running| running.place == place) {
                let running = self.running.remove(at);
                self.take_in(&running, result)?;
            }
            finished = self.channel.1.try_recv().ok();
        }
        Ok(())
    }

    fn take_in(&mut self, running: &Running, result: Result<Judged>) -> Result<()> {
        let record = &mut self.ledger.records[running.place];
        record.seconds = rounded_seconds(running.start.elapsed());
        let mut outcome = Ok(());
        match result {
            Ok(judged) => return self.ledger.settle(self.search, running.place, judged),
            Err(_) if signals::received().is_some() => record.judged.reason = "interrupted".into(),
            Err(_) if running.guard.is_none() => {}
            Err(error) => {
                (record.verdict, record.judged.reason) = (RunVerdict::Aborted, error.summary());
                outcome = Err(error);
            }
        }
        self.ledger.close(self.search, running.place, None);
        outcome
    }
}

/// Raises the soft limit on open files where the usual 1024 are too few.
fn allow_descriptors(needed: u64) {
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < needed) {
        let current = Some(limit.maximum.map_or(needed, |most| most.min(needed)));
        // If it stays too low, the probe that runs out says so.
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
}
