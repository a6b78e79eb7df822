//! The one loop between a search and its probes: serial, parallel, resumed or remote.

mod backlog;
mod record;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;
use std::time::{Duration, Instant};

use backlog::{Backlog, Reuse};
use firstbad_cli::{Args, IoContext, OutputFile, Result, console, signals};
use firstbad_results::RunVerdict;
use firstbad_search::Search;
pub use record::Record;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use worker::Worker;

use crate::cancel::{self, Leash};
use crate::flags::{self, JOBS, JOURNAL, MOST_JOBS, RETRY_UNKNOWN, WORK_DIR};
use crate::journal::{Entry, Journal};
use crate::progress::Progress;
use crate::{Identity, Judged, Runner, Scratch, Ticket};

const REDRAW: Duration = Duration::from_millis(250);
const DESCRIPTORS_PER_JOB: u64 = 24;

/// Turns what a search asks for into a verdict.
pub trait Prober: Sync {
    type Probe: Clone + PartialEq + Send;
    /// What one worker keeps between its probes, such as a checkout.
    type Slot: Send;

    /// The slot of a new worker, which has the empty `directory` to itself.
    fn slot(&self, directory: &Path) -> Self::Slot;

    /// Prepares and runs one probe. After a failed launch, it is called again.
    fn run(&self, slot: &mut Self::Slot, probe: &Self::Probe, ticket: &Ticket) -> Result<Judged>;

    /// The probe's name for people.
    fn label(&self, probe: &Self::Probe) -> String;

    /// The probe's name in a journal, and the way back from it.
    fn key(&self, probe: &Self::Probe) -> String;
    fn probe_of(&self, key: &str) -> Option<Self::Probe>;

    /// What a journal must have been made for.
    fn identity(&self) -> Result<Identity>;
}

/// Why [`Driver::drive`] returned, other than for an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Done,
    /// The search wanted more than `max_probes`.
    OutOfProbes,
}

pub struct Driver<'a, P: Prober> {
    /// Every probe so far, in the order asked.
    pub records: Vec<Record<P::Probe>>,
    pub max_probes: usize,
    /// Whether the records keep each probe's output.
    pub keeps_output: bool,
    prober: &'a P,
    runner: &'a Runner,
    scratch: &'a Scratch,
    jobs: usize,
    idle: Vec<Worker<P>>,
    workers_made: usize,
    journal: Option<Journal>,
    backlog: Backlog,
    progress: Progress,
}

/// A probe in flight.
struct Flight {
    record: usize,
    label: String,
    start: Instant,
    /// `None` once it has been told to end.
    leash: Option<Leash>,
}

struct Landing<P: Prober> {
    record: usize,
    worker: Worker<P>,
    result: Result<Judged>,
}

impl Scratch {
    /// A searcher's scratch directory: in `--work-dir`, or else the temporary directory.
    pub fn from_args(args: &Args, inputs: &[PathBuf]) -> Result<Self> {
        let Some(work_dir) = args.path(&WORK_DIR) else {
            return Self::inside(&std::env::temp_dir());
        };
        OutputFile::keep_apart("--work-dir", &work_dir, inputs)?;
        std::fs::create_dir_all(&work_dir).cannot("make the work directory", &work_dir)?;
        Self::inside(&work_dir)
    }
}

impl<'a, P: Prober> Driver<'a, P> {
    /// Reads `--jobs` and opens `--journal`, which may not be one of `inputs`.
    pub fn from_args(
        args: &Args,
        inputs: &[PathBuf],
        prober: &'a P,
        runner: &'a Runner,
        scratch: &'a Scratch,
    ) -> Result<Self> {
        let jobs = args.count(&JOBS, 1..=MOST_JOBS)?.unwrap_or(1);
        allow_descriptors(jobs as u64 * DESCRIPTORS_PER_JOB);
        let reuse = Reuse {
            retry_unknown: args.has(&RETRY_UNKNOWN),
            timeout: runner.timeout.map(|timeout| timeout.as_secs_f64()),
            timeout_is_bad: flags::timeout_is_bad(args)?,
        };
        let (journal, entries) = match args.path(&JOURNAL) {
            Some(path) => {
                let mut taken = inputs.to_vec();
                taken.extend(args.path(&firstbad_cli::OUT));
                OutputFile::keep_apart("--journal", &path, &taken)?;
                let (journal, entries) = Journal::open(&path, prober.identity()?)?;
                (Some(journal), entries)
            }
            None => (args.forbid(&[RETRY_UNKNOWN], "needs --journal").map(|()| None)?, Vec::new()),
        };
        Ok(Self {
            records: Vec::new(),
            max_probes: usize::MAX,
            keeps_output: true,
            prober,
            runner,
            scratch,
            jobs,
            idle: Vec::new(),
            workers_made: 0,
            journal,
            backlog: Backlog::new(entries, &reuse),
            progress: Progress::new(jobs),
        })
    }

    /// Leaves the word `good` out of the progress, for a judge that only takes numbers.
    pub fn only_measure(&mut self) {
        self.progress.only_measures = true;
    }

    pub fn reused(&self) -> usize {
        self.records.iter().filter(|record| record.reused).count()
    }

    /// Runs `search` until it wants no more. Whatever is returned, no probe is left running, and
    /// the records are whole. A signal gives `Error::Cancelled`.
    pub fn drive<S: Search<Probe = P::Probe>>(&mut self, search: &mut S) -> Result<Finish> {
        self.replay(search);
        let (sender, landings) = mpsc::channel();
        let finish = std::thread::scope(|scope| {
            let mut flights = Vec::new();
            let mut finish = self.fly(search, &mut flights, scope, &sender, &landings);
            for flight in &mut flights {
                if flight.leash.take().is_some() {
                    self.records[flight.record].judged.reason = "ended with the search".to_owned();
                }
            }
            while !flights.is_empty() {
                let landed = self.await_landing(search, &mut flights, &landings);
                finish = finish.and_then(|finish| landed.map(|()| finish));
            }
            finish
        });
        console::clear_status();
        signals::check().and(finish)
    }

    /// For a search that believes each verdict: if the journal holds a probe as good and as bad,
    /// the search hears both, although it would not ask twice.
    pub fn replay_with_dispute<S: Search<Probe = P::Probe>>(&mut self, search: &mut S) {
        let disputed = self.backlog.disputed().and_then(|key| self.prober.probe_of(key));
        self.replay(search);
        let Some(probe) = disputed else { return };
        for verdict in [RunVerdict::Good, RunVerdict::Bad] {
            let is_it = |record: &Record<_>| record.probe == probe && record.verdict == verdict;
            while !self.records.iter().any(is_it) && self.budget() > 0 && self.reuse(search, &probe)
            {
            }
        }
    }

    /// Takes from the journal all that is of use, wherever the search would have looked first.
    fn replay<S: Search<Probe = P::Probe>>(&mut self, search: &mut S) {
        for place in self.backlog.places() {
            let probe = self.backlog.probe_at(place).and_then(|key| self.prober.probe_of(key));
            if let Some(probe) = probe.filter(|probe| self.budget() > 0 && search.matters(probe)) {
                self.reuse(search, &probe);
            }
        }
    }

    fn reuse<S: Search<Probe = P::Probe>>(&mut self, search: &mut S, probe: &P::Probe) -> bool {
        let Some(entry) = self.backlog.take(&self.prober.key(probe)) else { return false };
        let started = Record::started(probe.clone());
        self.records.push(Record { seconds: entry.seconds, reused: true, ..started });
        self.close(search, self.records.len() - 1, Some(entry.judged));
        true
    }

    fn budget(&self) -> usize {
        self.max_probes.saturating_sub(self.records.len())
    }

    fn fly<'scope, S: Search<Probe = P::Probe>>(
        &mut self,
        search: &mut S,
        flights: &mut Vec<Flight>,
        scope: &'scope Scope<'scope, '_>,
        sender: &Sender<Landing<P>>,
        landings: &Receiver<Landing<P>>,
    ) -> Result<Finish>
    where
        'a: 'scope,
    {
        loop {
            signals::check()?;
            let mut running = Vec::new();
            for flight in flights.iter_mut().filter(|flight| flight.leash.is_some()) {
                match &self.records[flight.record].probe {
                    probe if search.matters(probe) => running.push(probe.clone()),
                    _ => flight.leash = None,
                }
            }
            // A local probe holds its share of the machine until it is gone. A launcher may take
            // long to cancel its job, and the search does not wait for that.
            let at_once = if self.runner.launcher.is_some() { 2 * self.jobs } else { self.jobs };
            let free = (self.jobs - running.len()).min(at_once - flights.len());
            let wanted = match free.min(self.budget()) {
                0 => Vec::new(),
                free => search.next(&running, free),
            };
            if wanted.is_empty() && running.is_empty() && free > 0 {
                let is_done = self.budget() > 0 || search.next(&[], 1).is_empty();
                return Ok(if is_done { Finish::Done } else { Finish::OutOfProbes });
            }
            if wanted.iter().any(|probe| self.reuse(search, probe)) {
                continue;
            }
            for probe in wanted {
                flights.push(self.launch(probe, scope, sender.clone())?);
            }
            self.await_landing(search, flights, landings)?;
        }
    }

    fn launch<'scope>(
        &mut self,
        probe: P::Probe,
        scope: &'scope Scope<'scope, '_>,
        sender: Sender<Landing<P>>,
    ) -> Result<Flight>
    where
        'a: 'scope,
    {
        let mut worker = self.worker_for(&probe)?;
        let (leash, cancel) = cancel::pair()?;
        let (record, label) = (self.records.len(), self.prober.label(&probe));
        let flight =
            Flight { record, label: label.clone(), start: Instant::now(), leash: Some(leash) };
        let started = Record::started(probe.clone());
        let tools = (self.prober, self.runner);
        let work = move || {
            let result = worker.run(tools, &probe, record + 1, &label, &cancel);
            // The driver outlives its workers, and listens until the last has landed.
            let _ = sender.send(Landing { record, worker, result });
        };
        std::thread::Builder::new().spawn_scoped(scope, work).cannot("start", "a worker")?;
        self.records.push(started);
        Ok(flight)
    }

    /// Prefers the worker that ran this probe last, then the one that was used last.
    fn worker_for(&mut self, probe: &P::Probe) -> Result<Worker<P>> {
        let warm = self.idle.iter().rposition(|worker| worker.last.as_ref() == Some(probe));
        if let Some(place) = warm.or(self.idle.len().checked_sub(1)) {
            return Ok(self.idle.remove(place));
        }
        self.workers_made += 1;
        let directory = self.scratch.path().join(format!("worker-{}", self.workers_made));
        std::fs::create_dir(&directory).cannot("make the scratch directory", &directory)?;
        Ok(Worker { slot: self.prober.slot(&directory), directory, last: None })
    }

    /// Waits for one probe, and takes in any others that are over by then.
    fn await_landing<S: Search<Probe = P::Probe>>(
        &mut self,
        search: &mut S,
        flights: &mut Vec<Flight>,
        landings: &Receiver<Landing<P>>,
    ) -> Result<()> {
        let first = loop {
            if !console::is_live() {
                break landings.recv().ok();
            }
            let running = flights.iter().map(|flight| (flight.label.as_str(), flight.start));
            self.progress.show(running, search.left(), search.probes_to_go());
            if let Ok(landing) = landings.recv_timeout(REDRAW) {
                break Some(landing);
            }
        };
        for landing in first.into_iter().chain(landings.try_iter()) {
            if let Some(place) = flights.iter().position(|flight| flight.record == landing.record) {
                self.land(search, &flights.remove(place), landing)?;
            }
        }
        Ok(())
    }

    fn land<S: Search<Probe = P::Probe>>(
        &mut self,
        search: &mut S,
        flight: &Flight,
        landing: Landing<P>,
    ) -> Result<()> {
        self.idle.push(landing.worker);
        let record = &mut self.records[flight.record];
        record.seconds = (flight.start.elapsed().as_secs_f64() * 1e3).round() / 1e3;
        let (judged, outcome) = match landing.result {
            Ok(judged) => {
                let entry = Entry {
                    probe: self.prober.key(&record.probe),
                    seconds: record.seconds,
                    timeout: self.runner.timeout.map(|timeout| timeout.as_secs_f64()),
                    judged,
                };
                let kept = self.journal.as_mut().map_or(Ok(()), |journal| journal.append(&entry));
                (Some(entry.judged), kept)
            }
            Err(_) if signals::received().is_some() => {
                record.judged.reason = "interrupted".to_owned();
                (None, Ok(()))
            }
            Err(_) if flight.leash.is_none() => (None, Ok(())),
            Err(error) => {
                record.verdict = RunVerdict::Aborted;
                record.judged.reason = error.summary();
                (None, Err(error))
            }
        };
        self.close(search, flight.record, judged);
        outcome
    }

    /// Tells the search, completes the record and shows it.
    fn close<S: Search<Probe = P::Probe>>(
        &mut self,
        search: &mut S,
        place: usize,
        judged: Option<Judged>,
    ) {
        let record = &mut self.records[place];
        if let Some(judged) = judged {
            search.record(&record.probe, judged.observation());
            record.verdict = judged.verdict.into();
            record.judged = judged;
        }
        (record.left, record.span) = (search.left(), search.span());
        self.progress.tell(place + 1, || self.prober.label(&record.probe), record);
        if !self.keeps_output {
            record.judged.output = String::new();
        }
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
