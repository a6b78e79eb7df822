//! `verify`: runs every build once, and holds a boundary against what it saw.

pub mod flags;
pub mod terminal;

use firstbad_cli::{Error, Events, Result, ResultFile};
use firstbad_harness::{Testbed, run_of};
use firstbad_history::History;
use firstbad_probe::Record;
use firstbad_results::{RunVerdict, Transition, TransitionKind, VerifyResult, VerifyStatus};
use firstbad_search::audit::{Audit, Change, Standing, Sweep};

#[non_exhaustive]
pub struct Outcome {
    pub result: VerifyResult,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: ResultFile,
    /// Why the status is `aborted`.
    pub abort: Option<Error>,
}

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let events = &events.afresh();
    options.testbed.judge.require_verdicts()?;
    let testbed = Testbed::open(&options.testbed, events)?;
    let history = &testbed.history;
    let boundary = options.boundary.as_ref().map(|name| history.build_named("--boundary", name));
    let boundary = boundary.transpose()?;
    if history.git().is_some_and(|git| git.suspects.is_some()) {
        events.warn("--path is only a hint for a search; verify runs every commit");
    }
    let (harness, origin) = testbed.harness(false)?;
    let (mut ledger, mut workers) = testbed.workspace.start(&harness)?;
    ledger.keeps_output = false;

    let mut sweep = Sweep::new(&history.graph);
    let abort = workers.drive(&mut ledger, &mut sweep).err();
    let mut result = result(history, &sweep.audit(boundary), ledger.records());
    (result.origin, result.warnings) = (harness.rig.reviewed(origin), events.warnings());
    if let Some(error) = &abort {
        (result.status, result.reason) = (Some(VerifyStatus::Aborted), Some(error.summary()));
    }
    Ok(Outcome { result, out: testbed.workspace.out.clone(), abort })
}

fn result(history: &History, audit: &Audit, records: &[Record<usize>]) -> VerifyResult {
    use Standing::{BoundaryIsGood, Contradicted, NoBoundary, ParentIsBad};
    let name = |build: usize| history.name(build).to_owned();
    let status = match audit.standing {
        Standing::Holds => VerifyStatus::Holds,
        BoundaryIsGood | ParentIsBad(_) | Contradicted | NoBoundary => VerifyStatus::Refuted,
        _ => VerifyStatus::Undecided,
    };
    let unknown = records.iter().filter(|record| record.verdict == RunVerdict::Unknown);
    let mut unknown: Vec<usize> = unknown.map(|record| record.probe).collect();
    unknown.sort_unstable();
    let transition = |change: &Change| Transition {
        from: name(change.from),
        to: name(change.to),
        kind: if change.broke { TransitionKind::Broke } else { TransitionKind::Fixed },
    };
    VerifyResult {
        status: Some(status),
        reason: firstbad_words::check::reason(audit, |build| history.short_name(build)),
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
        runs: records.iter().map(|record| run_of(history, record)).collect(),
        ..VerifyResult::default()
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub testbed: firstbad_harness::Options,
    /// By default, the earliest bad build that follows a good one.
    pub boundary: Option<String>,
}
