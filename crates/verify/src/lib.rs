//! `verify`: runs every build once, and holds a boundary against what it saw.

pub mod flags;
pub mod terminal;

use firstbad_engine::{Engine, Finish, HistorySubject, Outcome, Record};
use firstbad_results::{Transition, TransitionKind, VerifyResult, VerifyStatus};
use firstbad_search::audit::{Audit, Change, Standing, Sweep};
use firstbad_search::bisect::{Probe, Unpatched};
use firstbad_verdict::{Events, Result, RunVerdict};

#[derive(Debug, thiserror::Error)]
#[error("--path is only a hint for a search; verify runs every commit")]
struct NeedlessPath;

impl firstbad_verdict::Warning for NeedlessPath {}

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome<VerifyResult>> {
    let events = &events.afresh();
    options.testbed.judge.require_verdicts()?;
    let testbed @ (history, _, workspace) = &options.testbed.open(events)?;
    let boundary = options.boundary.as_ref().map(|name| history.build_named("--boundary", name));
    let boundary = boundary.transpose()?;
    if history.git().is_some_and(|git| git.suspects.is_some()) {
        events.warn(NeedlessPath);
    }
    let subject = HistorySubject::new(testbed, false, false)?;
    let (mut engine, mut sweep) = (Engine::start(workspace, &subject)?, Sweep::new(&history.graph));
    engine.ledger.keeps_output = false;
    let mut finish = engine.run(&mut Unpatched(&mut sweep));
    if matches!(finish, Ok(Finish::Anew)) {
        sweep = Sweep::new(&history.graph);
        finish = engine.run(&mut Unpatched(&mut sweep));
    }
    engine.ledger.records.retain(|record| !record.is_of_another_tree());
    let result = result(&subject, &sweep.audit(boundary), &engine.ledger.records);
    Ok(workspace.finish(result, subject.settings(), finish))
}

fn result(subject: &HistorySubject, audit: &Audit, records: &[Record<Probe>]) -> VerifyResult {
    use Standing::{BoundaryIsGood, Contradicted, NoBoundary, ParentIsBad};
    let history = subject.history;
    let name = |build: usize| history.name(build).to_owned();
    let status = match audit.standing {
        Standing::Holds => VerifyStatus::Holds,
        BoundaryIsGood | ParentIsBad(_) | Contradicted | NoBoundary => VerifyStatus::Refuted,
        _ => VerifyStatus::Undecided,
    };
    let unknown = records.iter().filter(|record| record.verdict == RunVerdict::Unknown);
    let mut unknown: Vec<usize> = unknown.map(|record| record.probe.build).collect();
    unknown.sort_unstable();
    let transition = |change: &Change| Transition {
        from: name(change.from),
        to: name(change.to),
        kind: if change.broke { TransitionKind::Broke } else { TransitionKind::Fixed },
    };
    VerifyResult {
        status: Some(status),
        reason: firstbad_words::verify::reason(audit, |build| history.short_name(build)),
        boundary: audit.boundary.map(name),
        boundary_bad: audit.boundary_bad,
        prev_good: audit.parents_good,
        monotone: audit.contradictions.is_empty(),
        contradictions: history.names(audit.contradictions.iter().copied()),
        checked: records.iter().filter(|record| record.verdict.verdict().is_some()).count(),
        reused: records.iter().filter(|record| record.reused).count(),
        unknown: Some(unknown.len()),
        unknown_builds: history.names(unknown),
        transitions: audit.changes.iter().map(transition).collect(),
        history: Some(history.description()),
        runs: records.iter().map(|record| subject.run_of(record)).collect(),
        ..VerifyResult::default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub testbed: firstbad_engine::Testbed,
    /// By default, the earliest bad build that follows a good one.
    pub boundary: Option<String>,
}
