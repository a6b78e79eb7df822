//! The JSON result.

use firstbad_cli::text::count;
use firstbad_cli::{Args, Error, Result, console};
use firstbad_probe::Record;
use firstbad_probe::flags::JOURNAL;
use firstbad_results::{Culprit, Origin, RowResult, RowRun, RowStatus, RunVerdict};
use firstbad_row_bisect::search::{Blame, Findings, Plan, Probe, Stop, rows_in};

use crate::bench::RealBench;
use crate::flags::{self, CSV, SETUP};

fn empty(args: &Args) -> RowResult {
    let directory = std::env::current_dir().unwrap_or_default().display().to_string();
    RowResult {
        origin: Origin::new(args.words(), directory),
        file: args.value(&CSV).map(|file| file.display().to_string()),
        warnings: console::warnings(),
        ..RowResult::default()
    }
}

/// The result of a run that a signal ended before the first probe.
pub fn interrupted(args: &Args) -> RowResult {
    let reason = Some(Error::Cancelled.summary());
    RowResult { status: Some(RowStatus::Aborted), reason, ..empty(args) }
}

/// If the culprits can no longer be read, the findings become an abort.
pub fn of(args: &Args, bench: &RealBench, findings: &mut Findings, plan: Plan) -> RowResult {
    let culprits = findings.culprits.iter().map(|blame| culprit(bench, blame));
    let culprits = culprits.collect::<Result<Vec<_>>>().unwrap_or_else(|error| {
        findings.stop = Some(error.into());
        Vec::new()
    });
    let first = culprits.first().cloned();
    let mut bad_rows: Vec<_> = culprits.iter().map(|culprit| culprit.row).collect();
    bad_rows.dedup();
    let (status, reason) = match &findings.stop {
        None => (RowStatus::Found, None),
        Some(stop) => (status_of(stop), Some(reason_for(stop, args, bench))),
    };
    let error = match &findings.stop {
        Some(Stop::NotARow(failed) | Stop::Unstable { failed, .. }) => {
            Some(bench.error_of(failed).to_owned())
        }
        _ => first.as_ref().map(|first| first.error.clone()),
    };
    let rest_loads = findings.rest.as_ref().is_some_and(|(_, loads)| *loads);
    RowResult {
        status: Some(status),
        reason,
        bad_row: first.as_ref().map(|first| first.row),
        line: first.as_ref().map(|first| first.line),
        offset: first.as_ref().map(|first| first.offset),
        text: first.map(|first| first.text),
        error,
        rows: plan.rows,
        probe_count: bench.driver.records.len(),
        reused: bench.driver.reused(),
        bad_rows: plan.all.then_some(bad_rows),
        complete: plan.all.then_some(rest_loads || status == RowStatus::NoBadRow),
        culprits: if plan.all { culprits } else { Vec::new() },
        together_with: findings.minimized.as_ref().map(|least| least.rows.clone()),
        runs: bench.driver.records.iter().map(|record| run(bench, record)).collect(),
        ..empty(args)
    }
}

fn culprit(bench: &RealBench, blame: &Blame) -> Result<Culprit> {
    let piece = blame.pieces().end - 1;
    let (place, text) = bench.feeder.read(|table| Ok((table.place(piece)?, table.text(piece)?)))?;
    let error = bench.error_of(&blame.failing).to_owned();
    Ok(Culprit { row: blame.row, line: place.line, offset: place.offset, text, error })
}

fn run(bench: &RealBench, record: &Record<Probe>) -> RowRun {
    let pieces = bench.feeder.sets.pieces(&record.probe.fragment);
    RowRun {
        rows: rows_in(&pieces),
        // A probe that was cut short has no size on record, and its file may be gone.
        bytes: record.judged.bytes.or_else(|| bench.feeder.size_of(&pieces).ok()).unwrap_or(0),
        verdict: record.verdict,
        seconds: record.seconds,
        left: record.left,
        reason: record.judged.reason.clone(),
        role: record.probe.role,
        fragment: bench.feeder.words(&record.probe.fragment),
        span: record.span,
        reused: record.reused,
    }
}

fn status_of(stop: &Stop) -> RowStatus {
    match stop {
        Stop::NoBadRow(_) => RowStatus::NoBadRow,
        Stop::NotARow(_) => RowStatus::NotARow,
        Stop::Unstable { .. } => RowStatus::Unstable,
        Stop::Undecided(_) => RowStatus::Undecided,
        Stop::Aborted(_) => RowStatus::Aborted,
    }
}

fn reason_for(stop: &Stop, args: &Args, bench: &RealBench) -> String {
    let feeder = bench.feeder;
    match stop {
        Stop::NoBadRow(_) if feeder.loader.has_pattern() => {
            "the loader's output for the whole file does not match --match".to_owned()
        }
        Stop::NoBadRow(_) => format!("the whole file loads ({})", count(feeder.table.rows, "row")),
        Stop::NotARow(_) => why_no_row(bench),
        Stop::Unstable { passed, failed } => {
            let what = match (feeder.words(passed), feeder.words(failed)) {
                (passed, failed) if passed == failed => format!("both passed and failed {passed}"),
                (passed, failed) => format!("passed {passed} but failed {failed}"),
            };
            let reset = if args.has(&SETUP) {
                "see that --setup resets all of it"
            } else {
                "reset it with --setup"
            };
            let apart = match flags::is_parallel(args) {
                Ok(true) => {
                    "; if parallel runs share a database, drop -j or give each its own in {tmp}"
                }
                _ => "",
            };
            format!("the loader {what}; if it keeps state between runs, {reset}{apart}")
        }
        Stop::Undecided(fragment) => {
            let judged = bench.run_of(fragment, RunVerdict::Unknown).map(|run| &run.judged);
            let what = judged.map_or("the loader gave no verdict", |judged| &judged.reason);
            let advice = if judged.is_some_and(|judged| judged.timed_out) {
                "raise --timeout, or use --on-timeout bad to find the row that makes it hang"
            } else {
                "if it ran out of memory, try --fragments window; if a watchdog ended it for \
                 hanging, use --timeout with --on-timeout bad"
            };
            let retry = if args.has(&JOURNAL) { " (--retry-unknown asks again)" } else { "" };
            format!("{what} on {}, which is no verdict; {advice}{retry}", feeder.words(fragment))
        }
        Stop::Aborted(error) => error.summary(),
    }
}

fn why_no_row(bench: &RealBench) -> String {
    let (table, runs) = (&bench.feeder.table, &bench.driver.records);
    let failures = runs.iter().filter(|run| run.verdict == RunVerdict::Bad);
    let timeouts = failures.clone().filter(|run| run.judged.timed_out).count();
    if timeouts > 0 && timeouts == failures.count() {
        return "every probe timed out, which --on-timeout bad counts as a failure; raise \
                --timeout, or see whether the loader hangs whatever it is given"
            .to_owned();
    }
    let mut why = match (table.rows, table.layout.title_records) {
        (0, _) => "the file has no rows, and fails all the same".to_owned(),
        (_, 0) => "every fragment fails, even single rows from the middle, so the header, the \
            encoding or the loader is at fault (if it needs a closing row, use --footer-rows; if \
            it needs other rows, pin the error down with --match)"
            .to_owned(),
        (_, title) => format!(
            "every fragment fails, even single rows from the middle, and each starts with what was \
             taken for a title ({}) and the header (line {}). If some of those lines are rows, say \
             how many come before row 1, as with --header-rows 1; otherwise the title, the header, \
             the encoding or the loader is at fault (see also --footer-rows and --match)",
            count(title, "line"),
            title + 1
        ),
    };
    if timeouts > 0 {
        why += &format!("; {} timed out, so a higher --timeout may help", count(timeouts, "probe"));
    }
    why
}
