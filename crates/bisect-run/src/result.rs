//! The JSON result.

use std::collections::HashSet;

use firstbad_cli::{Result, console, signals};
use firstbad_harness::Plan;
use firstbad_history::git::GitHistory;
use firstbad_probe::Record;
use firstbad_results::{BisectResult, BisectStatus, Evidence, Excerpt, Role, Run, RunVerdict};
use firstbad_verdict::Verdict;

use crate::conclusion::{Conclusion, states};
use crate::flags::FIND_FIX;

const MOST_CANDIDATE_SUBJECTS: usize = 200;

pub fn of(plan: &Plan, conclusion: &Conclusion, records: &[Record<usize>]) -> BisectResult {
    let name = |build: Option<usize>| build.map(|build| plan.history.name(build).to_owned());
    let find_fix = plan.args.has(&FIND_FIX);
    let mut listed = HashSet::new();
    let unknown = records.iter().filter(|record| record.verdict == RunVerdict::Unknown);
    let undecided = unknown.map(|record| record.probe).filter(|&build| listed.insert(build));
    let runs = runs(plan, conclusion, records);
    let noise = conclusion.noise.as_ref();
    let mut result = BisectResult {
        origin: plan.origin(),
        status: Some(conclusion.status),
        reason: conclusion.reason.clone(),
        first_bad: name(conclusion.after.filter(|_| !find_fix)),
        last_good: name(conclusion.before.filter(|_| !find_fix)),
        find_fix,
        first_good: name(conclusion.after.filter(|_| find_fix)),
        last_bad: name(conclusion.before.filter(|_| find_fix)),
        candidates: plan.names(conclusion.candidates.iter().copied()),
        probes: plan.names(records.iter().map(|record| record.probe)),
        probe_count: records.len(),
        end_checks: Some(runs.iter().filter(|run| run.role == Some(Role::End)).count()),
        reused: records.iter().filter(|record| record.reused).count(),
        undecided: plan.names(undecided),
        revisions: Some(plan.history.graph.builds().len()),
        history: Some(plan.history.info(plan.args)),
        confidence: noise.map(|noise| noise.confidence),
        rates: noise.and_then(|noise| noise.rates),
        metric: noise.and_then(|noise| noise.metric),
        posterior: noise.map(|noise| noise.posterior.clone()),
        evidence: evidence(plan, conclusion, records),
        runs,
        ..BisectResult::default()
    };
    // Hours of probes must not be lost over a description.
    if let Some(git) = plan.history.git().filter(|_| signals::received().is_none())
        && let Err(error) = describe_commits(plan, git, conclusion, &mut result)
    {
        console::warn(format!("cannot describe the commits: {error}"));
    }
    BisectResult { warnings: console::warnings(), ..result }
}

fn runs(plan: &Plan, conclusion: &Conclusion, records: &[Record<usize>]) -> Vec<Run> {
    let graph = &plan.history.graph;
    let run = |record: &Record<usize>| Run {
        left: Some(record.left),
        span: record.span.map(|span| span.map(|build| graph.position(build))),
        role: Some(if graph.is_end(record.probe) { Role::End } else { Role::Search }),
        ..plan.run(record)
    };
    let mut runs: Vec<Run> = records.iter().map(run).collect();
    for &build in &conclusion.confirmed {
        if let Some(last) = records.iter().rposition(|record| record.probe == build) {
            runs[last].role = Some(Role::Confirm);
        }
    }
    runs
}

fn evidence(plan: &Plan, conclusion: &Conclusion, records: &[Record<usize>]) -> Evidence {
    let (old, _) = states(plan.args);
    let only_measures = plan.judge.only_measures();
    let side = |verdict: Verdict| {
        let edge = if verdict == old { conclusion.before } else { conclusion.after };
        let shown = RunVerdict::from(if only_measures { Verdict::Good } else { verdict });
        let mut fitting = records.iter().rev().filter(|record| record.verdict == shown);
        let record = match edge {
            // A parent may be good through a descendant, without a probe of its own.
            Some(edge) => fitting.min_by_key(|record| record.probe.abs_diff(edge)),
            None => fitting.find(|record| conclusion.witnesses.contains(&record.probe)),
        }?;
        let name = plan.history.name(record.probe).to_owned();
        Some(Excerpt { name, output: record.judged.output.clone() })
    };
    Evidence { good: side(Verdict::Good), bad: side(Verdict::Bad) }
}

fn describe_commits(
    plan: &Plan,
    git: &GitHistory,
    conclusion: &Conclusion,
    result: &mut BisectResult,
) -> Result<()> {
    let history = &plan.history;
    let culprit = conclusion.after.filter(|_| conclusion.status == BisectStatus::Found);
    let merge = culprit.and_then(|culprit| history.graph.landed_by(culprit));
    result.landed_by = merge.map(|merge| history.name(merge).to_owned());

    let candidates = conclusion.candidates.iter().copied().take(MOST_CANDIDATE_SUBJECTS);
    let named =
        candidates.chain([conclusion.before, conclusion.after, merge].into_iter().flatten());
    let mut ids: Vec<&str> = named.map(|build| history.name(build)).collect();
    ids.extend(result.probes.iter().map(String::as_str));
    result.subjects = git.repository.subjects(&ids)?;
    let details = |culprit| git.repository.details(history.name(culprit), plan.scratch.path());
    result.commit = culprit.map(details).transpose()?;
    Ok(())
}
