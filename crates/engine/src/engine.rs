//! Runs a search with commands: serial, parallel or remote.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;
use std::time::{Duration, Instant};

use firstbad_process::cancel::{self, CancelGuard};
use firstbad_process::{Stopwatch, signals};
use firstbad_search::Turn;
use firstbad_verdict::{Event, IoContext, Result, RunVerdict};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::worker::Worker;
use crate::{Finish, Judged, Ledger, SearchOn, Subject, Workspace};

const REDRAW: Duration = Duration::from_millis(250);
const DESCRIPTORS_PER_JOB: u64 = 24;

/// Runs the probes that a search wants, and cancels those that cease to matter.
pub struct Engine<'a, S: Subject> {
    pub ledger: Ledger<'a, S>,
    pub subject: &'a S,
    pub(crate) workspace: &'a Workspace,
    pub(crate) idle: Vec<Worker<S>>,
    made: usize,
    /// Whether it was tried if old output is why probes give no verdict.
    pub(crate) has_stumbled: bool,
    /// When a run from scratch that no answer needs is given up.
    pub(crate) deadline: Option<Instant>,
}

struct Running {
    /// Its place in the ledger.
    place: usize,
    label: String,
    start: Stopwatch,
    /// `None` once it has been told to end.
    guard: Option<CancelGuard>,
}

struct Finished<S: Subject> {
    place: usize,
    worker: Worker<S>,
    result: Result<Judged>,
}

/// A search, while it runs.
struct Round<'r, 'a, S: Subject> {
    engine: &'r mut Engine<'a, S>,
    search: &'r mut SearchOn<'r, S>,
    running: Vec<Running>,
    /// Those of them that are over, and wait for the run that shows what the failure is.
    waiting: Vec<Finished<S>>,
    channel: (Sender<Finished<S>>, Receiver<Finished<S>>),
}

impl<'a, S: Subject> Engine<'a, S> {
    /// Opens the journal, which is the last thing that can be refused.
    pub fn start(workspace: &'a Workspace, subject: &'a S) -> Result<Self> {
        let ledger = Ledger::open(subject, &workspace.options, &workspace.events)?;
        workspace.keep_new_folders();
        allow_descriptors(workspace.options.jobs() as u64 * DESCRIPTORS_PER_JOB);
        Ok(Self {
            ledger,
            subject,
            workspace,
            idle: Vec::new(),
            made: 0,
            has_stumbled: false,
            deadline: None,
        })
    }

    /// Runs `search` until it wants no more. Whatever is returned, no probe is left running, and
    /// the records are whole. A signal gives `Error::Cancelled`.
    pub fn run(&mut self, search: &mut SearchOn<S>) -> Result<Finish> {
        self.ledger.catch_up(search);
        let finish = self.round(search)?;
        match self.stumble() {
            Some(place) if self.review_stumble(place)? => Ok(Finish::Anew),
            Some(_) => self.round(search),
            // A run that ended meanwhile has broken the row of unknowns.
            None if finish == Finish::Anew => self.run(search),
            None => Ok(finish),
        }
    }

    /// The same for a search that follows others. It first hears all that those were told.
    pub fn run_next(&mut self, search: &mut SearchOn<S>) -> Result<Finish> {
        self.ledger.retell(search);
        self.run(search)
    }

    pub(crate) fn round(&mut self, search: &mut SearchOn<S>) -> Result<Finish> {
        let (running, waiting, channel) = (Vec::new(), Vec::new(), mpsc::channel());
        let mut round = Round { engine: self, search, running, waiting, channel };
        let finish = std::thread::scope(|scope| {
            let finish = round.keep_busy(scope);
            let ended = round.end_all();
            finish.and_then(|finish| ended.map(|()| finish))
        });
        self.workspace.events.tell(Event::Idle);
        signals::check().and(finish)
    }

    /// Goes on with a `subject` that has more probes, and the same slots.
    pub fn move_to(&mut self, subject: &'a S) {
        self.subject = subject;
        self.ledger.move_to(subject);
    }

    /// Prefers the worker that ran this probe last, then the one that was used last.
    fn worker_for(&mut self, probe: &S::Probe, follows_the_last: bool) -> Result<Worker<S>> {
        // Once tree 0 has made the undo, it takes the far probes, and the other stays at the step.
        let is_free = self.idle.iter().any(|it| it.turn.tree == 0 && it.has_moved);
        let is_near = |it: &Worker<S>| {
            it.turn.tree != 0 && it.last.iter().all(|last| self.subject.are_neighbours(last, probe))
        };
        let is_far = is_free && !self.idle.iter().any(is_near);
        let stays = (self.subject.stays(probe) || is_far) && !follows_the_last;
        let fits = |worker: &Worker<S>| (worker.turn.tree == 0) == stays;
        let follows = follows_the_last && self.subject.work_tree().is_some();
        let is_warm = |it: &Worker<S>| fits(it) && !follows && it.last.as_ref() == Some(probe);
        let warm = self.idle.iter().rposition(is_warm);
        if let Some(place) = warm.or(self.idle.iter().rposition(fits)) {
            return Ok(self.idle.remove(place));
        }
        self.made += 1;
        let directory = self.workspace.scratch.path().join(format!("worker-{}", self.made));
        std::fs::create_dir(&directory).cannot("make the scratch directory", &directory)?;
        let turn = Turn { tree: if stays { 0 } else { self.made }, ..Turn::default() };
        Ok(Worker {
            slot: self.subject.slot(&directory),
            directory,
            last: None,
            has_moved: false,
            turn,
        })
    }
}

impl<'a, S: Subject> Round<'_, 'a, S> {
    fn keep_busy<'scope>(&mut self, scope: &'scope Scope<'scope, '_>) -> Result<Finish>
    where
        'a: 'scope,
    {
        let (runner, jobs) = (&**self.engine.workspace, self.engine.workspace.options.jobs());
        loop {
            signals::check()?;
            if self.engine.stumble().is_some() {
                return Ok(Finish::Anew);
            }
            let mut wanted = Vec::new();
            for running in self.running.iter_mut().filter(|running| running.guard.is_some()) {
                match &self.engine.ledger.records[running.place].probe {
                    probe if self.search.matters(probe) => wanted.push(probe.clone()),
                    _ => running.guard = None,
                }
            }
            // A local probe holds its share of the machine until it is gone. A launcher may take
            // long to cancel its job, and the search does not wait for that.
            let at_once = if runner.launcher.is_some() { 2 * jobs } else { jobs };
            let free = (jobs - wanted.len()).min(at_once - self.running.len());
            let Some(probes) = self.engine.ledger.due(self.search, &wanted, free) else { continue };
            if probes.is_empty() && wanted.is_empty() && free > 0 {
                return Ok(self.engine.ledger.finish(self.search));
            }
            probes.into_iter().try_for_each(|probe| self.start(probe, scope))?;
            self.wait()?;
        }
    }

    fn start<'scope>(&mut self, probe: S::Probe, scope: &'scope Scope<'scope, '_>) -> Result<()>
    where
        'a: 'scope,
    {
        let mut worker = self.engine.worker_for(&probe, self.search.follows_the_last(&probe))?;
        let (guard, cancel) = cancel::pair()?;
        let (subject, runner) = (self.engine.subject, &**self.engine.workspace);
        let (place, label) =
            (self.engine.ledger.records.len(), runner.events.clean(subject.label(&probe)));
        let running =
            Running { place, label: label.clone(), start: Stopwatch::start(), guard: Some(guard) };
        let (own, sender) = (probe.clone(), self.channel.0.clone());
        let work = move || {
            let result = worker.run((subject, runner), &own, place + 1, &label, &cancel);
            // The round listens until its last probe is over.
            let _ = sender.send(Finished { place, worker, result });
        };
        std::thread::Builder::new().spawn_scoped(scope, work).cannot("start", "a worker")?;
        self.engine.ledger.begin(probe);
        self.running.push(running);
        Ok(())
    }

    /// Cancels what still runs, waits for all of it, and gives the first error.
    fn end_all(&mut self) -> Result<()> {
        for running in &mut self.running {
            if running.guard.take().is_some() {
                self.engine.ledger.records[running.place].judged.reason =
                    "ended with the search".into();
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
            self.engine.workspace.events.tell(Event::Waiting {
                label: &oldest.label,
                time: oldest.start.elapsed(),
                running: self.running.len(),
                jobs: self.engine.workspace.options.jobs(),
                left: self.search.left(),
                probes_to_go: self.search.probes_to_go(),
            });
            finished = self.channel.1.recv_timeout(REDRAW).ok();
            if oldest.guard.is_some() && self.engine.deadline.is_some_and(|it| it <= Instant::now())
            {
                break;
            }
        }
        while let Some(over) = finished {
            let running = Vec::from_iter(self.running.iter().map(|running| running.place));
            let at = running.iter().position(|&place| place == over.place);
            if over
                .result
                .as_ref()
                .is_ok_and(|it| self.engine.ledger.must_wait(over.place, it, &running))
            {
                self.waiting.push(over);
            } else if let Some(running) = at.map(|at| self.running.remove(at)) {
                self.engine.idle.push(over.worker);
                self.waiting.drain(..).for_each(|waiting| drop(self.channel.0.send(waiting)));
                self.take_in(&running, over.result)?;
            }
            finished = self.channel.1.try_recv().ok();
        }
        Ok(())
    }

    fn take_in(&mut self, running: &Running, result: Result<Judged>) -> Result<()> {
        let result = result.and_then(|judged| self.engine.ledger.weigh(running.place, judged));
        let record = &mut self.engine.ledger.records[running.place];
        record.took(running.start.elapsed());
        let mut outcome = Ok(());
        match result {
            Ok(judged) => return self.engine.ledger.settle(self.search, running.place, judged),
            Err(_) if signals::received().is_some() => record.judged.reason = "interrupted".into(),
            Err(_) if running.guard.is_none() => {}
            Err(error) => {
                (record.verdict, record.judged.reason) = (RunVerdict::Aborted, error.summary());
                outcome = Err(error);
            }
        }
        self.engine.ledger.close(self.search, running.place, None);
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
