//! The JSON result.

use std::collections::{HashMap, HashSet};

use firstbad_engine::{Finish, HistorySubject, Ledger, Record};
use firstbad_history::History;
use firstbad_results::{
    Aside, BisectResult, BisectStatus, Evidence, Excerpt, PriorInfo, Role, Run,
};
use firstbad_search::bisect::{Conviction, Doubt, Probe};
use firstbad_search::prior::Prior;
use firstbad_verdict::{Direction, Result, RunVerdict, Verdict};
use firstbad_words::{Reasons, Stop};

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
    /// Each run that only checked, with how many verdicts of that probe came before it.
    pub check_runs: Vec<(Probe, usize)>,
    /// The builds whose verdicts say nothing about the answer.
    pub aside: Vec<(usize, Aside)>,
    pub conviction: Option<Conviction>,
    pub doubt: Option<Doubt>,
    /// Whether the answer lies before the older ends.
    pub lacks_history: bool,
    /// The probe at which the search stopped for lack of space.
    pub full_disk: Option<Probe>,
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    /// The build in the old state that ended a look-back.
    pub found_end: Option<usize>,
}

impl Conclusion {
    /// Whether a run shows its build as the answer takes it: on a side of the step, or as it is.
    fn rests_on(&self, record @ Record { probe, .. }: &Record<Probe>) -> bool {
        let mut sides = self.conviction.iter().flat_map(|it| it.without.iter().chain([&it.with]));
        record.counts()
            && sides
                .find(|side| side.build == probe.build)
                .map_or(probe.patches.is_empty(), |it| it == probe)
    }
}

pub fn of(
    subject: &HistorySubject,
    conclusion: &Conclusion,
    ledger: &Ledger<HistorySubject>,
) -> BisectResult {
    let (history, records) = (subject.history, &ledger.records);
    let name = |build: Option<usize>| build.map(|build| history.name(build).to_owned());
    let find_fix = history.direction == Direction::Fix;
    let mut listed = HashSet::new();
    let unknown = records.iter().filter(|it| it.verdict == RunVerdict::Unknown && it.counts());
    let undecided =
        unknown.filter_map(|record| record.probe.plain()).filter(|&build| listed.insert(build));
    let runs = runs(subject, conclusion, records);
    let is_found = conclusion.result.status == Some(BisectStatus::Found);
    let conviction = conclusion.conviction.as_ref().filter(|_| is_found);
    let candidates = history.names(conclusion.candidates.iter().copied());
    let patches = |it: &Conviction| {
        let sides = [&it.with].into_iter().chain(&it.without);
        history.patches(sides.max_by_key(|side| side.patches.len()).unwrap_or(&it.with))
    };

    BisectResult {
        first_bad: name(conclusion.after.filter(|_| !find_fix)),
        last_good: name(conclusion.before.filter(|_| !find_fix)),
        find_fix,
        first_good: name(conclusion.after.filter(|_| find_fix)),
        last_bad: name(conclusion.before.filter(|_| find_fix)),
        suspects: Some(if is_found { Vec::new() } else { candidates.clone() }),
        candidates,
        also: history.names(conviction.iter().flat_map(|it| it.also.iter().copied())),
        patched: conviction.map(patches).unwrap_or_default(),
        test_brought_by: match conclusion.doubt {
            Some(Doubt::BringsTheTest(commit)) => name(Some(commit)),
            _ => None,
        },
        proved: Some(conclusion.result.proved == Some(true)),
        failure_changed_at: name(conviction.and_then(|it| it.failure_changed_at)),
        probes: history.names(records.iter().map(|record| record.probe.build)),
        probe_count: records.len(),
        end_checks: Some(runs.iter().filter(|run| run.role == Some(Role::End)).count()),
        reused: ledger.reused(),
        undecided: history.names(undecided),
        revisions: Some(history.graph.builds().len()),
        history: Some(history.description()),

        evidence: evidence(subject, conclusion, records),
        runs,
        ..conclusion.result.clone()
    }
}

/// Lends `conclude` the wording of why a search that has ended so names no culprit.
pub fn with_reasons(
    ledger: &Ledger<HistorySubject>,
    history: &History,
    finish: &Result<Finish>,
    conclude: impl FnOnce(&Reasons) -> Conclusion,
) -> Conclusion {
    conclude(&Reasons {
        graph: &history.graph,
        name: &|build| history.short_name(build),
        direction: history.direction,
        first_parent: history.git().is_some_and(|git| git.first_parent),
        is_cut_off: &|build| history.is_cut_off(build),
        stop: match finish {
            Ok(Finish::OutOfProbes) => Some(Stop::MaxProbes(ledger.max_probes)),
            Ok(Finish::Quit) => Some(Stop::ByHand),
            _ => None,
        },
    })
}

/// Adds what the prior did, with the candidates of a range that it puts above their mean.
pub fn with_prior(
    history: &History,
    mut conclusion: Conclusion,
    guess: Option<(Prior, PriorInfo)>,
) -> Conclusion {
    let Some((prior, mut info)) = guess else { return conclusion };
    let candidates = &conclusion.candidates;
    let odds = |build: &usize| prior.odds(*build);
    let differ = candidates.windows(2).any(|pair| odds(&pair[0]) != odds(&pair[1]));
    if differ && conclusion.result.status == Some(BisectStatus::Range) {
        let chance = |build: &usize| odds(build) * conclusion.posterior.get(*build).unwrap_or(&1.0);
        let mean = candidates.iter().map(chance).sum::<f64>() / candidates.len() as f64;
        let mut likely: Vec<_> = candidates.iter().filter(|it| chance(it) > mean).collect();
        likely.sort_by(|a, b| chance(b).total_cmp(&chance(a)));
        info.likeliest = history.names(likely.into_iter().copied().take(MOST_LIKELIEST));
    }
    conclusion.result.prior = Some(info);
    conclusion
}

fn runs(subject: &HistorySubject, conclusion: &Conclusion, records: &[Record<Probe>]) -> Vec<Run> {
    let (graph, mut verdicts) = (&subject.history.graph, HashMap::<Probe, usize>::new());
    let run = |record: &Record<Probe>| {
        let (probe, has_verdict) = (&record.probe, record.counts());
        let earlier = verdicts.entry(probe.clone()).or_default();
        let role = match probe.plain().is_some_and(|build| graph.is_end(build)) {
            _ if matches!(record.aside, Some(Aside::Trial | Aside::OwnPackages)) => Role::Confirm,
            _ if conclusion.check_runs.contains(&(probe.clone(), *earlier)) => Role::Confirm,
            true => Role::End,
            false => Role::Search,
        };
        *earlier += usize::from(has_verdict);
        let aside =
            conclusion.aside.iter().find(|(it, _)| Some(*it) == probe.plain() && has_verdict);
        let is_abort =
            record.aside == Some(Aside::Withdrawn) && conclusion.full_disk.as_ref() == Some(probe);
        Run {
            verdict: if is_abort { RunVerdict::Aborted } else { record.verdict },
            left: Some(record.left),
            span: record.span.map(|span| span.map(|build| graph.position(build))),
            role: Some(role),
            aside: record.aside.or(aside.map(|(_, why)| *why)),
            ..subject.run_of(record)
        }
    };
    records.iter().map(run).collect()
}

fn evidence(
    subject: &HistorySubject,
    conclusion: &Conclusion,
    records: &[Record<Probe>],
) -> Evidence {
    let (history, [old, _]) = (subject.history, subject.history.direction.states());
    let only_measures = subject.tester.judge.options.only_measures();
    let side = |verdict: Verdict| {
        let edge = if verdict == old { conclusion.before } else { conclusion.after };
        let shown = RunVerdict::from(if only_measures { Verdict::Good } else { verdict });
        let mut fitting =
            records.iter().rev().filter(|it| it.verdict == shown && conclusion.rests_on(it));
        let record = match edge {
            // A parent may be good through a descendant, without a probe of its own.
            Some(edge) => fitting.min_by_key(|record| record.probe.build.abs_diff(edge)),
            None => fitting.find(|record| conclusion.witnesses.contains(&record.probe.build)),
        }?;
        let name = history.name(record.probe.build).to_owned();
        Some(Excerpt { name, output: record.judged.output.clone() })
    };
    Evidence { good: side(Verdict::Good), bad: side(Verdict::Bad) }
}

/// Adds what git knows of the commits.
pub fn describe(
    subject: &HistorySubject,
    conclusion: &Conclusion,
    result: &mut BisectResult,
) -> Result<()> {
    let history = subject.history;
    let Some(git) = history.git() else { return Ok(()) };
    let culprit = conclusion.after.filter(|_| result.status == Some(BisectStatus::Found));
    let merge = culprit.and_then(|culprit| history.graph.landed_by(culprit));
    result.landed_by = merge.map(|merge| history.name(merge).to_owned());

    let candidates = conclusion.candidates.iter().copied().take(MOST_CANDIDATE_SUBJECTS);
    let named =
        candidates.chain([conclusion.before, conclusion.after, merge].into_iter().flatten());
    let mut ids: Vec<&str> = named.map(|build| history.name(build)).collect();
    ids.extend(
        result
            .probes
            .iter()
            .chain(&result.also)
            .chain(&result.patched.tests_of)
            .map(String::as_str),
    );
    ids.extend(result.prior.iter().flat_map(|prior| &prior.likeliest).map(String::as_str));
    result.subjects = git.repository.subjects(&ids)?;
    let details =
        |culprit| git.repository.details(history.name(culprit), subject.workspace.scratch.path());
    result.commit = culprit.map(details).transpose()?;
    Ok(())
}

/// The place of the probe whose output says most about the conclusion.
pub fn witness(conclusion: &Conclusion, records: &[Record<Probe>]) -> Option<usize> {
    let (mut records, Conclusion { result, after, witnesses, .. }) = (records.iter(), conclusion);
    let says_why = |it: &Record<_>| it.verdict == RunVerdict::Bad && !it.judged.output.is_empty();
    match result.status? {
        BisectStatus::Found => records.rposition(|it| {
            Some(it.probe.build) == *after && conclusion.rests_on(it) && says_why(it)
        }),
        BisectStatus::Undecided => records.position(|it| it.verdict == RunVerdict::Unknown),
        BisectStatus::NoBoundary => {
            records.rposition(|it| it.counts() && witnesses.contains(&it.probe.build))
        }
        BisectStatus::Unstable => {
            records.rposition(|it| witnesses.contains(&it.probe.build) && says_why(it))
        }
        _ => None,
    }
}
