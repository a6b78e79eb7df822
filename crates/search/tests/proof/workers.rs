//! Runs a search with several workers, whose probes finish in any order.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use firstbad_search::bisect::{Finding, Options, Proof, Rigour};
use firstbad_search::failure::{Ending, Failure};
use firstbad_search::{Graph, Observation, Search, Timing, Verdict};

/// A run's verdict, its exit code and its output.
#[derive(Clone)]
pub struct Said(pub Verdict, pub i32, pub String);

impl Said {
    pub fn failure(&self) -> Arc<Failure> {
        Failure::read(Ending::Exited(self.1), &self.2, "").into()
    }
}

pub fn pass() -> Said {
    Said(Verdict::Good, 0, "starting".into())
}

pub fn fail(code: i32, output: &str) -> Said {
    Said(Verdict::Bad, code, format!("starting\n{output}"))
}

pub fn bug() -> Said {
    fail(1, "assertion failed: total is 41")
}

/// For a line that is bad from `culprit` on.
pub fn truth(culprit: usize) -> impl Fn(usize) -> Said {
    move |build| if build < culprit { pass() } else { bug() }
}

pub fn found(culprit: usize) -> Finding {
    Finding::Found { culprit, last_good: Some(culprit - 1) }
}

pub fn proof(graph: &Graph) -> Proof<'_> {
    Proof::new(graph, Options::default(), Rigour::SameFailure)
}

/// Drives `search` with one worker.
pub fn serially(search: &mut Proof, mut judge: impl FnMut(usize) -> Said) -> Vec<usize> {
    on_builds(search, 1, &mut Rng::with_seed(0), |&build, _| judge(build))
}

/// Drives a search that has no patches.
pub fn on_builds(
    search: &mut Proof,
    workers: usize,
    rng: &mut Rng,
    mut judge: impl FnMut(&usize, usize) -> Said,
) -> Vec<usize> {
    let asked = drive(search, workers, rng, |probe, run| judge(&probe.build, run), &mut (0, 0));
    asked.iter().map(|probe| probe.plain().unwrap()).collect()
}

pub fn different(builds: &[usize]) -> usize {
    BTreeSet::from_iter(builds).len()
}

pub fn skip() -> Said {
    Said(Verdict::Unknown, 125, String::new())
}

/// Each culprit, with the first run and the length of each short outage.
pub fn outages(candidates: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    let spells = || (0..10).flat_map(|from| (1..6).map(move |length| (from, length)));
    (1..=candidates).flat_map(move |bad| spells().map(move |(from, length)| (bad, from, length)))
}

/// `judge` is asked when a probe starts, with how many have started before it. Gives the probes
/// that were heard.
pub fn drive<S: Search + ?Sized>(
    search: &mut S,
    workers: usize,
    rng: &mut Rng,
    mut judge: impl FnMut(&S::Probe, usize) -> Said,
    (started, clock): &mut (usize, usize),
) -> Vec<S::Probe> {
    let (mut running, mut heard) = (Vec::<(S::Probe, Said, usize)>::new(), Vec::new());
    loop {
        let probes: Vec<_> = running.iter().map(|it| it.0.clone()).collect();
        for probe in search.next(&probes, workers - running.len()) {
            assert!(search.matters(&probe) && *started < 50_000);
            running.push((probe.clone(), judge(&probe, *started), *clock));
            *started += 1;
        }
        if running.is_empty() {
            return heard;
        }
        let mut finished = vec![running.swap_remove(rng.usize(..running.len()))];
        while let Some((probe, said @ Said(verdict, code, _), began)) = finished.pop() {
            *clock += 1;
            let (failure, timing) =
                (Some(&said.failure()), Some(Timing { began, ended: *clock, ..Timing::default() }));
            let failed_otherwise = verdict == Verdict::Good && code != 0;
            search.record(
                &probe,
                Observation { failure, timing, failed_otherwise, ..verdict.into() },
            );
            heard.push(probe);
            // One that is cancelled may have finished first.
            let cancelled = running.extract_if(.., |it| !search.matters(&it.0));
            finished.extend(cancelled.filter(|_| rng.bool()));
        }
    }
}
