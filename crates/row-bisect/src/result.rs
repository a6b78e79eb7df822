//! The JSON result.

use firstbad_engine::Record;
use firstbad_results::{Culprit, Role, RowResult, RowRun, RowStatus, Settings};
use firstbad_search::failure::Ending;
use firstbad_search::proof::Ruling;
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Blame, Findings, Fragment, Options, Stop};
use firstbad_table::{Cell, Place, Sort};
use firstbad_verdict::{Result, RunVerdict};
use firstbad_words::rows::{Around, Cause, reason};

use crate::runs::Runs;
use crate::scope::Trial;

pub fn culprits(runs: &Runs, findings: &Findings) -> Result<Vec<Culprit>> {
    let culprit = |blame: &Blame| {
        let (piece, table) = (blame.pieces().end - 1, &runs.scope.table);
        let ((Place { line, offset }, part), text) = (table.place(piece)?, table.text(piece)?);
        let part = part.map(|part| part.display().to_string());
        for Cell { name, value, .. } in table.cells(blame.row).ok().flatten().unwrap_or_default() {
            runs.subject.events.secrets.learn_cell(&name, &value.unwrap_or_default());
        }
        let error = runs.error_of(&blame.failing).to_owned();
        Ok(Culprit { row: blame.row, part, line, offset, text, error })
    };
    findings.culprits.iter().map(culprit).collect()
}

pub fn fill(
    result: &mut RowResult,
    runs: &Runs,
    findings: &Findings,
    culprits: Vec<Culprit>,
    settings: &Settings,
) {
    let Options { all, prove, .. } = runs.subject.options.implied_search();
    let first = culprits.first().cloned();
    let mut bad_rows: Vec<_> = culprits.iter().map(|culprit| culprit.row).collect();
    bad_rows.dedup();
    let (status, cause) =
        findings.stop.as_ref().map_or((RowStatus::Found, None), |stop| why(stop, runs, findings));
    let error = match failure_behind_stop(findings) {
        Some(failed) => Some(runs.error_of(failed).to_owned()),
        None if first.is_none() && !findings.suspects.is_empty() => {
            runs.all().next().map(|whole| whole.judged.output.trim_end().to_owned())
        }
        None => first.as_ref().map(|first| first.error.clone()),
    };
    let rest_loads = findings.rest.as_ref().is_some_and(|(_, loads)| *loads);
    let ruling = findings.ruling.filter(|_| first.is_some());
    let mut listed = listed(runs);
    // Without `--all`, further searches only serve the proof of the first row.
    let is_own = runs.ledger.records.iter().map(|it| runs.is_own(it));
    let own = listed.iter_mut().zip(is_own).filter_map(|(run, is_own)| is_own.then_some(run));
    let proof = own.skip(1).skip_while(|run| run.role != Role::Confirm);
    for run in proof.filter(|run| prove && !all && run.role != Role::Minimize) {
        (run.role, run.span) = (Role::Confirm, None);
    }
    let part = match findings.stop {
        Some(Stop::NotARowButFile { row, .. }) => Some(part_of(runs, row)),
        _ => first.as_ref().and_then(|first| first.part.clone()),
    };
    *result = RowResult {
        status: Some(status),
        reason: cause.map(|cause| reason(cause, settings)),
        bad_row: first.as_ref().map(|first| first.row),
        part,
        rows_are_files: runs.scope.table.about.sort == Sort::Files && first.is_some(),
        line: first.as_ref().map(|first| first.line),
        offset: first.as_ref().map(|first| first.offset),
        text: first.map(|first| first.text),
        error,
        proved: Some(status == RowStatus::Found && ruling.is_some_and(Ruling::is_convicted)),
        checks: ruling.map(Ruling::checks),
        rows: runs.scope.table.rows(),
        probe_count: runs.ledger.records.len(),
        reused: runs.ledger.reused(),
        bad_rows: all.then_some(bad_rows),
        complete: all
            .then_some(rest_loads && status == RowStatus::Found || status == RowStatus::NoBadRow),
        culprits: if all { culprits } else { Vec::new() },
        together_with: findings.minimized.as_ref().map(|least| least.rows.clone()),
        suspects: findings.suspects.clone(),
        from_here_on: findings.culprits.first().is_some_and(|it| it.is_from_here_on),
        dependants: findings.dependants.iter().map(|it| it.row).collect(),
        limit: match findings.stop {
            Some(Stop::TooMany { counts, .. }) => Some(counts[0] - 1),
            _ => None,
        },
        runs: listed,
        ..std::mem::take(result)
    };
}

/// Every run. Only those of this scope say which of its rows were in doubt.
pub fn listed(runs: &Runs) -> Vec<RowRun> {
    let each = runs.ledger.records.iter().map(|record| match runs.is_own(record) {
        true => run(record),
        false => RowRun { role: Role::Premise, span: None, ..run(record) },
    });
    let mut all = Vec::from_iter(each);
    // A journal knows the whole file as a premise, with or without a proof.
    if let Some(whole) = all.first_mut().filter(|_| runs.subject.options.loader.proves()) {
        whole.role = Role::Confirm;
    }
    all
}

/// The run whose output says most about the findings.
pub fn witness<'a>(runs: &'a Runs, findings: &Findings) -> Option<&'a Record<Trial>> {
    if let Some(failed) = failure_behind_stop(findings) {
        return runs.run_of(failed, RunVerdict::Bad);
    }
    match (&findings.stop, &findings.culprits[..]) {
        (Some(Stop::Undecided(fragment)), _) => runs.run_of(fragment, RunVerdict::Unknown),
        (Some(Stop::Suspects(..)), []) => {
            runs.all().next().filter(|it| it.verdict == RunVerdict::Bad)
        }
        (_, [only]) => runs.run_of(&only.failing, RunVerdict::Bad),
        _ => None,
    }
}

fn failure_behind_stop(findings: &Findings) -> Option<&Fragment> {
    match findings.stop.as_ref()? {
        Stop::NotARow(failed)
        | Stop::NotARowOfPart { failed, .. }
        | Stop::NotARowButFile { failed, .. }
        | Stop::TooMany { failed, .. }
        | Stop::Unstable { failed, .. }
        | Stop::NotAsWritten(failed)
        | Stop::Changed(failed) => Some(failed),
        _ => None,
    }
}

fn run(record: &Record<Trial>) -> RowRun {
    let scope = &record.probe.scope;
    let contents = scope.sets.contents(&record.probe.fragment);
    RowRun {
        rows: scope.rows(&contents),
        // A probe that was cut short has no size on record, and its file may be gone.
        bytes: record
            .judged
            .bytes
            .or_else(|| scope.table.size_of(&contents.pieces).ok())
            .unwrap_or(0),
        verdict: record.verdict,
        seconds: record.seconds,
        left: record.left,
        reason: record.judged.reason.clone(),
        role: record.probe.role,
        fragment: scope.words(&record.probe.fragment),
        stand_in: contents.stand_ins.first().map(|it| it.donor),
        cells_from: contents.swap.map(|swap| swap.donor),
        counted: record.judged.value.map(|count| count as u64),
        span: record.span,
        aside: record.aside,
        reused: record.reused,
    }
}

fn part_of(runs: &Runs, row: usize) -> String {
    let part = runs.scope.table.place(piece_of(row)).ok().and_then(|(_, part)| part);
    part.map(|part| part.display().to_string()).unwrap_or_default()
}

fn why<'a>(stop: &Stop, runs: &'a Runs, findings: &'a Findings) -> (RowStatus, Option<Cause<'a>>) {
    let (scope, rows) = (runs.scope, runs.scope.table.rows());
    let (status, cause) = match stop {
        Stop::NoBadRow(_) => (RowStatus::NoBadRow, Cause::Loads { rows }),
        Stop::NotARow(_) if scope.table.about.flaw.is_some() => (
            RowStatus::NotARow,
            Cause::Malformed(scope.table.about.flaw.iter().map(|it| it.to_string()).collect()),
        ),
        Stop::NotARowOfPart { row, .. } => {
            (RowStatus::NotARow, Cause::PartFails(part_of(runs, *row)))
        }
        Stop::NotARowButFile { row, .. } => {
            (RowStatus::NotARow, Cause::FileFails(part_of(runs, *row)))
        }
        Stop::NotARow(_) => {
            let failed = runs.all().filter(|run| run.verdict == RunVerdict::Bad);
            let timeouts = failed.clone().filter(|run| run.judged.timed_out).count();
            let (about, failures) = (&scope.table.about, failed.count());
            let around = match about.title_lines {
                Some(lines) => Around::Header(lines),
                _ if about.is_dump => Around::Dump,
                _ => Around::Document,
            };
            (RowStatus::NotARow, Cause::NothingLoads { rows, around, failures, timeouts })
        }
        Stop::Unstable { passed, failed } => {
            let [passed, failed] = [passed, failed].map(|fragment| scope.words(fragment));
            (RowStatus::Unstable, Cause::Unstable { passed, failed })
        }
        Stop::Changed(fragment) => {
            (RowStatus::Unstable, Cause::Changed { fragment: scope.words(fragment) })
        }
        Stop::Undecided(fragment) => {
            let judged = runs.run_of(fragment, RunVerdict::Unknown).map(|run| &run.judged);
            let reason = judged.map_or("the loader gave no verdict", |judged| &judged.reason);
            let timed_out = judged.is_some_and(|judged| judged.timed_out);
            // A loader that passes gives no verdict only for lack of a count.
            let is_uncounted = judged.is_some_and(|judged| judged.ending == Ending::Exited(0));
            let fragment = scope.words(fragment);
            (RowStatus::Undecided, Cause::NoVerdict { fragment, reason, timed_out, is_uncounted })
        }
        Stop::TooMany { counts, .. } => (RowStatus::NotARow, Cause::TooMany(*counts)),
        Stop::Suspects(_, doubt) => {
            (RowStatus::Undecided, Cause::Suspects(&findings.suspects, *doubt))
        }
        Stop::Incomplete => (RowStatus::Undecided, Cause::Incomplete),
        Stop::NotAsWritten(_) => (RowStatus::Undecided, Cause::NotAsWritten),
        Stop::Aborted(_) => return (RowStatus::Aborted, None),
    };
    (status, Some(cause))
}
