//! The JSON result.

use std::path::PathBuf;

use firstbad_engine::{Finish, Record, out_of_space};
use firstbad_history::git::way_up;
use firstbad_packages::Upstream;
use firstbad_results::{
    BisectStatus, Change, Check, CulpritRole, Evidence, Excerpt, Role, SetCulprit, SetResult,
    SetRun, Upgrade, short_id,
};
use firstbad_search::sets::Finding;
use firstbad_verdict::{Result, RunVerdict};
use firstbad_words::Reasons;
use firstbad_words::sets::{AnotherCause, Passing, reason};

use crate::mix::{Mix, Probe};
use crate::releases::Step;
use crate::search::Answer;
use crate::stage::{OnMixes, fails_as, place_of};

/// What bears on the next command, beside the result.
#[derive(Default)]
pub struct Hints {
    /// The repository of the one package at fault, and the range of its commits to search.
    pub upstream: Option<(Upstream, String)>,
    /// The way from here to the top of the work tree.
    pub way_up: PathBuf,
}

/// With the place of the run that says most about it.
pub fn of(
    engine: &OnMixes,
    answer: &Answer,
    finish: &Result<Finish>,
) -> (SetResult, Option<usize>, Hints) {
    let (subject, records, finding) =
        (engine.subject, &engine.ledger.records, &answer.causes.finding);
    let number = |mix: &Mix| place_of(engine, mix).map(|place| place + 1);
    let mut result = SetResult {
        status: Some(finding.status()),
        items: subject.upgrades.names.len(),
        source: subject.source.clone(),
        probe_count: records.len(),
        reused: engine.ledger.reused(),
        runs: (0..records.len()).map(|place| run(engine, answer, place)).collect(),
        ..SetResult::default()
    };
    let mut witness = finding.subset().map(|it| Mix::from(it.clone()));
    if let Finding::Found(found) | Finding::Suspected(found) = finding {
        (result.minimal, result.checks) = (found.is_minimal, Some(found.ruling.checks()));
        result.suspects =
            found.culprits.items().map(|it| subject.upgrades.names[it].clone()).collect();
        result.rest_run = answer.held.as_ref().and_then(number).or(answer
            .causes
            .rest
            .clone()
            .and_then(|it| number(&it.into())));
    }
    result.reason = reason(finding, &result, Passing::Path, &|it| subject.name(&it.clone().into()));
    result.reason =
        result.reason.take().into_iter().chain(answer.remark.clone()).reduce(|a, b| a + " " + &b);
    if let Some(unstable) = answer.steps.iter().find_map(|it| it.unstable.as_ref()) {
        let reason = format!("The test both passed and failed with {}.", subject.name(unstable));
        (result.status, result.reason, result.checks) =
            (Some(BisectStatus::Unstable), Some(reason), None);
        (witness, result.suspects) = (Some(unstable.clone()), Vec::new());
    } else if let (Some(first), Ok(_)) = (answer.steps.first(), finish) {
        witness = Some(first.bad.clone());
        blame(engine, answer, &mut result);
    } else if result.status == Some(BisectStatus::Found) {
        (result.status, result.reason) = (
            Some(BisectStatus::Undecided),
            Some("--max-probes was reached before the releases.".into()),
        );
    }
    let witness = witness.and_then(|it| place_of(engine, &it));
    result.culprits_run = witness.filter(|_| result.checks.is_some()).map(|it| it + 1);
    let full_disk = witness.filter(|_| matches!(finding, Finding::FullDisk(_)));
    let full_disk =
        full_disk.map(|at| out_of_space("the test", "upgrade", &records[at].judged.output));
    if let Some(error) = finish.as_ref().err().or(full_disk.as_ref()) {
        (result.status, result.reason, result.checks) =
            (Some(BisectStatus::Aborted), Some(Reasons::aborted(error)), None);
    }
    let good = answer.steps.first().map_or_else(|| subject.mix_of_none(), |it| it.good.clone());
    let excerpt = |place: Option<usize>, is_good: bool| {
        let place = place.filter(|&it| (records[it].verdict == RunVerdict::Good) == is_good)?;
        Some(Excerpt {
            name: result.runs[place].name.clone(),
            output: records[place].judged.output.clone(),
        })
    };
    result.evidence =
        Evidence { good: excerpt(place_of(engine, &good), true), bad: excerpt(witness, false) };
    let hints = Hints { upstream: upstream(engine, &result), way_up: way_up(&subject.here) };
    (result, witness, hints)
}

fn upstream(engine: &OnMixes, result: &SetResult) -> Option<(Upstream, String)> {
    let [SetCulprit { name, upgrade: Some(upgrade), .. }] = &result.culprits[..] else {
        return None;
    };
    let revision = |version: &Option<String>| {
        let commit = engine.subject.upstream(name, version).and_then(|it| it.commit);
        commit.map(|it| short_id(&it).to_owned()).or(Some(format!("v{}", version.as_ref()?)))
    };
    let range = format!("{}..{}", revision(&upgrade.last_good)?, revision(&upgrade.first_bad)?);
    Some((engine.subject.upstream(name, &upgrade.first_bad)?, range))
}

fn blame(engine: &OnMixes, answer: &Answer, result: &mut SetResult) {
    let subject = engine.subject;
    let culprit = |step: &Step, (name, upgrade): &(String, Upgrade)| {
        let repository = subject.upstream(name, &upgrade.first_bad).map(|it| it.url);
        SetCulprit {
            name: name.clone(),
            text: upgrade.first_bad.clone().unwrap_or_default(),
            was: upgrade.last_good.clone(),
            role: CulpritRole::Cause,
            change: match (&upgrade.last_good, &upgrade.first_bad) {
                (None, _) => Change::Added,
                (_, None) => Change::Deleted,
                _ => Change::Replaced,
            },
            run_without: place_of(engine, &step.good).map(|place| place + 1),
            failure_without: None,
            upgrade: Some(Upgrade { repository, ..upgrade.clone() }),
        }
    };
    result.culprits = answer
        .steps
        .iter()
        .flat_map(|step| step.packages.iter().map(|it| culprit(step, it)))
        .collect();
    result.hold_back.clone_from(&answer.hold_back);
    match (&mut result.checks, &answer.held, result.rest_run.map(|it| &result.runs[it - 1])) {
        (Some(checks), Some(_), _) if checks.undo.is_some() => checks.undo = Some(Check::Held),
        (_, None, Some(rest)) if rest.verdict == RunVerdict::Bad => {
            subject.workspace.events.warn(AnotherCause(rest.name.clone()))
        }
        _ => {}
    }
    if result.culprits.iter().flat_map(|it| &it.upgrade).all(Upgrade::is_exact) {
        (result.proved, result.suspects) = (result.checks.is_some_and(|it| it.prove()), Vec::new());
    } else {
        result.suspects = result.culprits.iter().map(|it| it.name.clone()).collect();
        let obstacle = answer.steps.iter().find_map(|it| it.obstacle.as_ref());
        (result.status, result.reason, result.checks) =
            (Some(BisectStatus::Undecided), obstacle.map(|it| format!("{it}.")), None);
    }
}

fn run(engine: &OnMixes, answer: &Answer, place: usize) -> SetRun {
    let (subject, records) = (engine.subject, &engine.ledger.records);
    let record @ Record { probe: Probe { mix, role }, .. } = &records[place];
    let mut sought = answer.steps.iter().map(|it| it.bad.clone()).chain([subject.mix_of_all()]);
    let is_repeat = records[..place].iter().any(|it| it.counts() && it.probe.mix == *mix);
    let role = if is_repeat { Role::Confirm } else { *role };
    let fails_otherwise = || !sought.any(|it| it == *mix || fails_as(engine, record, &it));
    record.as_set_run((subject.name(mix), mix.upgrades.count(), role), fails_otherwise)
}
