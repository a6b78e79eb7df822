//! Runs a search with several workers, whose probes finish in any order.

use std::collections::BTreeSet;

use fastrand::Rng;
use firstbad_search::bisect::{Finding, Options, Proof, Rigour};
use firstbad_search::proof::{Account, Timing};
use firstbad_search::{Graph, Search, Verdict};

/// A run's verdict, its ending and its output.
#[derive(Clone)]
pub struct Said(pub Verdict, pub &'static str, pub String);

pub fn pass() -> Said {
    Said(Verdict::Good, "exited 0", "starting".into())
}

pub fn fail(ending: &'static str, output: &str) -> Said {
    Said(Verdict::Bad, ending, format!("starting\n{output}"))
}

pub fn bug() -> Said {
    fail("exited 1", "assertion failed: total is 41")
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
    drive(search, 1, &mut Rng::with_seed(0), |&build, _| judge(build), &mut (0, 0))
}

pub fn different(builds: &[usize]) -> usize {
    BTreeSet::from_iter(builds).len()
}

pub fn skip() -> Said {
    Said(Verdict::Unknown, "exited 125", String::new())
}

/// Each culprit, with the first run and the length of each short outage.
pub fn outages(candidates: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    let spells = || (0..10).flat_map(|from| (1..6).map(move |length| (from, length)));
    (1..=candidates).flat_map(move |bad| spells().map(move |(from, length)| (bad, from, length)))
}

/// `judge` is asked when a probe starts, with how many have started before it. Gives the probes
/// that were heard.
pub fn drive<S: Search>(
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
            if search.advance() {
                continue;
            }
            return heard;
        }
        let mut finished = vec![running.swap_remove(rng.usize(..running.len()))];
        while let Some((probe, Said(verdict, ending, output), began)) = finished.pop() {
            *clock += 1;
            let (mut account, mut timing) = (Account::default(), Timing::default());
            (timing.began, timing.ended) = (began, *clock);
            (account.ending, account.output, account.timing) = (ending, &output, Some(timing));
            account.failed_otherwise = verdict == Verdict::Good && ending != "exited 0";
            search.hear(&probe, verdict.into(), &account);
            heard.push(probe);
            // One that is cancelled may have finished first.
            let cancelled = running.extract_if(.., |it| !search.matters(&it.0));
            finished.extend(cancelled.filter(|_| rng.bool()));
        }
    }
}
