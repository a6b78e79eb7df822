//! The workers that drive a ledger.

mod builds;

use std::num::NonZeroUsize;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use builds::*;
use firstbad_cli::Misuse;
use firstbad_engine::{Engine, Finish, Judged, Record, RunOptions, Ticket, Workspace};
use firstbad_process::Task;
use firstbad_search::audit::Sweep;
use firstbad_search::{Graph, Observation, Search};
use firstbad_verdict::RunVerdict::{Aborted, Bad, Cancelled, Good};
use firstbad_verdict::{Error, Events, Result};

/// Runs each of `stages` in turn.
fn drive_all(
    jobs: usize,
    stages: &mut [&mut dyn Search<Probe = usize>],
    judge: impl Fn(usize, &Ticket) -> Result<Judged> + Sync,
) -> (Result<Finish>, Vec<Record<usize>>) {
    let options = RunOptions { jobs: NonZeroUsize::new(jobs), ..RunOptions::default() };
    let builds = Builds { judge, name: "builds" };
    let workspace = Workspace::open(&options, &[], &Events::default()).unwrap();
    let mut engine = Engine::start(&workspace, &builds).unwrap();
    let finish = stages.iter_mut().try_fold(Finish::Done, |_, stage| engine.run(*stage));
    (finish, engine.ledger.records)
}

fn drive(
    jobs: usize,
    search: &mut impl Search<Probe = usize>,
    judge: impl Fn(usize, &Ticket) -> Result<Judged> + Sync,
) -> (Result<Finish>, Vec<Record<usize>>) {
    drive_all(jobs, &mut [search], judge)
}

/// Returns only when the probe is cancelled.
fn hang(ticket: &Ticket) -> Result<Judged> {
    let task = Task { command: vec!["sleep".into(), "600".into()], ..Task::default() };
    Err(ticket.run(&task).expect_err("a cancelled probe"))
}

#[test]
fn one_worker_asks_what_a_person_is_asked() {
    let (finish, records) = drive(1, &mut bisect(&Graph::line(16)), BUILDS.judge);
    assert_eq!(finish.unwrap(), Finish::Done);
    assert_eq!(Vec::from_iter(records.iter().map(|record| record.probe)), [0, 15, 7, 3, 5, 6]);
}

#[test]
fn as_many_probes_run_at_once_as_there_are_jobs() {
    let (together, busy, most) = (Barrier::new(4), AtomicUsize::new(0), AtomicUsize::new(0));
    let (finish, records) = drive(4, &mut Sweep::new(&Graph::line(16)), |build, _| {
        most.fetch_max(busy.fetch_add(1, SeqCst) + 1, SeqCst);
        together.wait();
        busy.fetch_sub(1, SeqCst);
        Ok(truth(build))
    });
    assert_eq!((finish.unwrap(), records.len(), most.into_inner()), (Finish::Done, 16, 4));
}

#[test]
fn a_probe_that_ceases_to_matter_is_cancelled() {
    let judge = |build, ticket: &Ticket| if build == 12 { hang(ticket) } else { Ok(truth(build)) };
    let (finish, records) = drive(4, &mut bisect(&Graph::line(19)), judge);
    assert_eq!(finish.unwrap(), Finish::Done);
    let first = records[..4].iter().map(|record| (record.probe, record.verdict));
    assert_eq!(Vec::from_iter(first), [(0, Good), (18, Bad), (6, Bad), (12, Cancelled)]);
}

#[test]
fn an_error_ends_the_other_probes_and_is_no_verdict() {
    let (finish, records) = drive(2, &mut bisect(&Graph::line(16)), |build, ticket| match build {
        0 => hang(ticket),
        _ => Err(Misuse::Unfit("the judge is broken").into()),
    });
    assert_eq!(finish.unwrap_err().to_string(), "the judge is broken");
    assert_eq!(Vec::from_iter(records.iter().map(|record| record.verdict)), [Cancelled, Aborted]);
}

#[test]
fn a_failed_launch_is_tried_three_times() {
    for (failures, verdict) in [(2, Good), (3, Aborted)] {
        let tries = AtomicUsize::new(0);
        let (_, records) = drive(1, &mut bisect(&Graph::line(2)), |build, _| {
            match tries.fetch_add(1, SeqCst) < failures {
                true => Err(Error::Launch(Box::new(Misuse::Unfit("no node")))),
                false => Ok(truth(build)),
            }
        });
        assert_eq!(records[0].verdict, verdict);
    }
}

/// Asks these probes, and is content with the first to end.
struct FirstOf(Vec<usize>);

impl Search for FirstOf {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        (0..3).filter(|probe| self.matters(probe) && !running.contains(probe)).take(free).collect()
    }

    fn record(&mut self, _: &usize, _: Observation) {
        self.0.clear();
    }

    fn matters(&self, probe: &usize) -> bool {
        self.0.contains(probe)
    }

    fn left(&self) -> usize {
        1
    }
}

#[test]
fn a_stage_begins_only_when_every_probe_of_the_last_has_ended() {
    let ended = AtomicUsize::new(0);
    let (mut first, mut second) = (FirstOf(vec![0, 1]), FirstOf(vec![2]));
    let (finish, records) = drive_all(3, &mut [&mut first, &mut second], |probe, ticket| {
        assert!(probe < 2 || ended.load(SeqCst) == 2);
        let judged = if probe == 1 { hang(ticket) } else { Ok(truth(probe)) };
        ended.fetch_add(1, SeqCst);
        judged
    });
    assert_eq!(finish.unwrap(), Finish::Done);
    assert_eq!(
        Vec::from_iter(records.iter().map(|record| record.verdict)),
        [Good, Cancelled, Good]
    );
}
