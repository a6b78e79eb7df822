//! The JSON result.

use std::collections::{HashMap, HashSet};

use firstbad_cli::Result;
use firstbad_harness::{Harness, Testbed, run_of};
use firstbad_history::History;
use firstbad_probe::{Ledger, Record};
use firstbad_results::{
    Aside, BisectResult, BisectStatus, Checks, Evidence, Excerpt, PriorInfo, Role, Run, RunVerdict,
};
use firstbad_search::prior::Prior;
use firstbad_verdict::{Direction, Verdict};

const MOST_CANDIDATE_SUBJECTS: usize = 200;
const MOST_LIKELIEST: usize = 5;

/// What a search of either kind comes to, in the graph's own numbers.
#[derive(Default)]
pub struct Conclusion {
    /// The part that needs no names: the status, the reason, and the keys of noise.
    pub result: BisectResult,
    /// The last build in the old state, and the first in the new.
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub candidates: Vec<usize>,
    /// For each build, how far the runs of a noisy search speak against it.
    pub posterior: Vec<f64>,
    /// The builds whose output explains a conclusion that has no two sides.
    pub witnesses: Vec<usize>,
    /// Each run that only checked: its build, and how many verdicts of that came before it.
    pub check_runs: Vec<(usize, usize)>,
    /// The builds whose verdicts say nothing about the answer.
    pub aside: Vec<(usize, Aside)>,
    pub failure_changed_at: Option<usize>,
    /// The build from which another failure hides the culprit.
    pub hidden_from: Option<usize>,
    /// The build at which the search stopped for lack of space.
    pub full_disk: Option<usize>,
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    /// The build in the old state that ended a look-back.
    pub found_end: Option<usize>,
}

pub fn of(testbed: &Testbed, conclusion: &Conclusion, ledger: &Ledger<Harness>) -> BisectResult {
    let (history, records) = (&testbed.history, ledger.records());
    let name = |build: Option<usize>| build.map(|build| history.name(build).to_owned());
    let find_fix = history.direction == Direction::Fix;
    let mut listed = HashSet::new();
    let unknown = records.iter().filter(|record| record.verdict == RunVerdict::Unknown);
    let undecided = unknown.map(|record| record.probe).filter(|&build| listed.insert(build));
    let runs = runs(history, conclusion, ledger);

    BisectResult {
        first_bad: name(conclusion.after.filter(|_| !find_fix)),
        last_good: name(conclusion.before.filter(|_| !find_fix)),
        find_fix,
        first_good: name(conclusion.after.filter(|_| find_fix)),
        last_bad: name(conclusion.before.filter(|_| find_fix)),
        candidates: history.names(conclusion.candidates.iter().copied()),
        proved: Some(conclusion.result.checks.is_some_and(Checks::prove)),
        failure_changed_at: name(conclusion.failure_changed_at),
        probes: history.names(records.iter().map(|record| record.probe)),
        probe_count: records.len(),
        end_checks: Some(runs.iter().filter(|run| run.role == Some(Role::End)).count()),
        reused: records.iter().filter(|record| record.reused).count(),
        undecided: history.names(undecided),
        revisions: Some(history.graph.builds().len()),
        history: Some(history.description()),

        evidence: evidence(testbed, conclusion, records),
        runs,
        ..conclusion.result.clone()
    }
}

/// What the prior did, with the candidates of a range that it puts above their mean.
pub fn prior(history: &History, conclusion: &Conclusion, guess: (Prior, PriorInfo)) -> PriorInfo {
    let ((prior, mut info), candidates) = (guess, &conclusion.candidates);
    let odds = |build: &usize| prior.odds(*build);
    let differ = candidates.windows(2).any(|pair| odds(&pair[0]) != odds(&pair[1]));
    if differ && conclusion.result.status == Some(BisectStatus::Range) {
        let chance = |build: &usize| odds(build) * conclusion.posterior.get(*build).unwrap_or(&1.0);
        let mean = candidates.iter().map(chance).sum::<f64>() / candidates.len() as f64;
        let mut likely: Vec<_> = candidates.iter().filter(|it| chance(it) > mean).collect();
        likely.sort_by(|a, b| chance(b).total_cmp(&chance(a)));
        info.likeliest = history.names(likely.into_iter().copied().take(MOST_LIKELIEST));
    }
    info
}

fn runs(history: &History, conclusion: &Conclusion, ledger: &Ledger<Harness>) -> Vec<Run> {
    let (graph, mut verdicts) = (&history.graph, HashMap::<usize, usize>::new());
    let mut run = |(place, record): (usize, &Record<usize>)| {
        let (build, has_verdict) = (record.probe, record.verdict.verdict().is_some());
        let earlier = verdicts.entry(build).or_default();
        let role = match graph.is_end(build) {
            _ if conclusion.check_runs.contains(&(build, *earlier)) => Role::Confirm,
            true => Role::End,
            false => Role::Search,
        };
        *earlier += usize::from(has_verdict);
        let aside = conclusion.aside.iter().find(|(it, _)| *it == build && has_verdict);
        let withdrawn = ledger.withdrawn().contains(&place).then_some(Aside::Withdrawn);
        let is_abort = withdrawn.is_some() && conclusion.full_disk == Some(build);
        Run {
            verdict: if is_abort { RunVerdict::Aborted } else { record.verdict },
            left: Some(record.left),
            span: record.span.map(|span| span.map(|build| graph.position(build))),
            role: Some(role),
            aside: withdrawn.or(aside.map(|(_, why)| *why)),
            ..run_of(history, record)
        }
    };
    ledger.records().iter().enumerate().map(&mut run).collect()
}

fn evidence(testbed: &Testbed, conclusion: &Conclusion, records: &[Record<usize>]) -> Evidence {
    let (history, [old, _]) = (&testbed.history, testbed.history.direction.states());
    let only_measures = testbed.judge.only_measures();
    let side = |verdict: Verdict| {
        let edge = if verdict == old { conclusion.before } else { conclusion.after };
        let shown = RunVerdict::from(if only_measures { Verdict::Good } else { verdict });
        let mut fitting = records.iter().rev().filter(|record| record.verdict == shown);
        let record = match edge {
            // A parent may be good through a descendant, without a probe of its own.
            Some(edge) => fitting.min_by_key(|record| record.probe.abs_diff(edge)),
            None => fitting.find(|record| conclusion.witnesses.contains(&record.probe)),
        }?;
        let name = history.name(record.probe).to_owned();
        Some(Excerpt { name, output: record.judged.output.clone() })
    };
    Evidence { good: side(Verdict::Good), bad: side(Verdict::Bad) }
}

/// Adds what git knows of the commits.
pub fn describe(
    testbed: &Testbed,
    conclusion: &Conclusion,
    result: &mut BisectResult,
) -> Result<()> {
    let history = &testbed.history;
    let Some(git) = history.git() else { return Ok(()) };
    let culprit = conclusion.after.filter(|_| result.status == Some(BisectStatus::Found));
    let merge = culprit.and_then(|culprit| history.graph.landed_by(culprit));
    result.landed_by = merge.map(|merge| history.name(merge).to_owned());

    let candidates = conclusion.candidates.iter().copied().take(MOST_CANDIDATE_SUBJECTS);
    let named =
        candidates.chain([conclusion.before, conclusion.after, merge].into_iter().flatten());
    let mut ids: Vec<&str> = named.map(|build| history.name(build)).collect();
    ids.extend(result.probes.iter().map(String::as_str));
    ids.extend(result.prior.iter().flat_map(|prior| &prior.likeliest).map(String::as_str));
    result.subjects = git.repository.subjects(&ids)?;
    let details =
        |culprit| git.repository.details(history.name(culprit), testbed.workspace.scratch.path());
    result.commit = culprit.map(details).transpose()?;
    Ok(())
}

/// The place of the probe whose output says most about the conclusion.
pub fn witness(conclusion: &Conclusion, records: &[Record<usize>]) -> Option<usize> {
    let (mut records, Conclusion { result, after, witnesses, .. }) = (records.iter(), conclusion);
    match result.status? {
        BisectStatus::Found => records.rposition(|record| {
            Some(record.probe) == *after
                && record.verdict == RunVerdict::Bad
                && !record.judged.output.is_empty()
        }),
        BisectStatus::Undecided => records.position(|record| record.verdict == RunVerdict::Unknown),
        BisectStatus::NoBoundary => records.rposition(|record| witnesses.contains(&record.probe)),
        BisectStatus::Unstable => records.rposition(|record| {
            witnesses.contains(&record.probe)
                && record.verdict == RunVerdict::Bad
                && !record.judged.output.is_empty()
        }),
        _ => None,
    }
}
