//! Reasons to distrust an answer that the probes alone would not show.

use firstbad_engine::Test;
use firstbad_results::Role;
use firstbad_search::rows::{Blame, Findings, Fragment, Minimized, Stop};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::{count, seconds};

use crate::messages::RowWarning;
use crate::runs::Runs;
use crate::subject::RowSubject;

/// So many culprits in a row look like one cause.
const CASCADE: usize = 5;

pub fn before(subject: &RowSubject) {
    let RowSubject { options, events, .. } = subject;
    let file = &options.file;
    let names_file =
        matches!(&options.loader.test, Some(Test::Loader(it)) if it.iter().any(|w| w == file));
    if subject.tester.judge.reads_stdin() && file.is_file() && names_file {
        events.warn(RowWarning::NamesTheFile(file.clone()));
    }
}

pub fn after(runs: &Runs, findings: &Findings) {
    let (search, events) = (runs.subject.options.implied_search(), runs.subject.events);
    if let Some(Stop::NoBadRow(whole)) = &findings.stop {
        failed_otherwise(runs, whole, "the whole file");
    }
    let Some(first) = findings.culprits.first() else { return };
    let last = findings.culprits.last().unwrap_or(first).pieces().end - 1;
    let doubts = runs.scope.table.doubts(last, runs.subject.options.says_footer || search.prove);
    doubts.iter().for_each(|it| events.warn(it));
    if !search.prove {
        unproved(runs, findings, first);
    }
    if let Some(least) = findings.minimized.as_ref().filter(|it| !it.is_minimal) {
        events.warn(RowWarning::NotMinimal(count(least.rows.len(), "row")));
    }
    if let Some((rest, loads)) =
        findings.rest.as_ref().filter(|_| search.all && findings.stop.is_none())
    {
        failed_otherwise(runs, rest, "the file without the culprits");
        if !loads && findings.culprits.len() >= search.max_bad() {
            events.warn(RowWarning::MaxBad(search.max_bad()));
        } else if !loads && runs.scope.sets.contents(rest).rows() == 0 {
            events.warn(RowWarning::NoRest);
        }
    }
}

/// What the proof would settle.
fn unproved(runs: &Runs, findings: &Findings, first: &Blame) {
    let events = runs.subject.events;
    if findings.only_in_windows > 0 {
        events.warn(RowWarning::OnlyInWindows(count(findings.only_in_windows, "culprit")));
    }
    if findings.no_prefix_loaded && !runs.all().any(|run| run.verdict == RunVerdict::Good) {
        events.warn(RowWarning::NoPass);
    } else if findings.no_prefix_loaded && first.row == 1 {
        events.warn(RowWarning::NoPrefixLoads);
    } else if !runs.subject.options.implied_search().confirm {
        complaint_changed(runs, first);
    }
    failed_otherwise(runs, &first.before, "the prefix before the culprit");
    findings.culprits.iter().for_each(|blame| merely_slow(runs, blame));
    let is_other = |it: &Minimized| !runs.failed_alike(&it.failing, &first.failing);
    if !runs.subject.has_pattern() && findings.minimized.as_ref().is_some_and(is_other) {
        events.warn(RowWarning::OtherSmallestError);
    }
    let are_adjacent = |a: &Blame, b: &Blame| a.row + 1 == b.row && !a.is_blank && !b.is_blank;
    let is_cascade = |run: &&[Blame]| run.len() >= CASCADE;
    if let Some(run) = findings.culprits.chunk_by(are_adjacent).find(is_cascade) {
        events.warn(RowWarning::Cascade { first: run[0].row, last: run[run.len() - 1].row });
    }
}

fn failed_otherwise(runs: &Runs, fragment: &Fragment, name: &'static str) {
    let run = runs.run_of(fragment, RunVerdict::Good);
    if let Some(run) = run.filter(|run| run.judged.failed_otherwise) {
        let last_line = runs.ledger.shown(run).headline().unwrap_or(&run.judged.reason).to_owned();
        runs.subject.events.warn(RowWarning::FailedOtherwise { name, last_line });
    }
}

/// A loader that breaks down in mid-search fails all that follows, with a new error.
fn complaint_changed(runs: &Runs, blame: &Blame) {
    let searching = runs.all().take_while(|run| run.probe.role == Role::Search);
    let mut verdicts = searching.filter(|run| run.verdict != RunVerdict::Cancelled);
    let Some(earliest) = verdicts.find(|run| run.verdict == RunVerdict::Bad) else { return };
    let mut later = runs.all().skip_while(|run| run.probe.fragment != blame.failing);
    if !later.any(|run| run.verdict == RunVerdict::Good)
        && !runs.failed_alike(&blame.failing, &earliest.probe.fragment)
    {
        let fragment = runs.scope.words(&earliest.probe.fragment);
        runs.subject.events.warn(RowWarning::ErrorChanged(fragment));
    }
}

/// A loader that is only slow runs out of time at some row, too.
fn merely_slow(runs: &Runs, blame: &Blame) {
    let Some(timeout) = runs.subject.options.probes.timeout else { return };
    if runs.run_of(&blame.failing, RunVerdict::Bad).is_some_and(|run| run.judged.timed_out)
        && let Some(before) = runs.run_of(&blame.before, RunVerdict::Good)
        && before.seconds > timeout.as_secs_f64() / 2.0
    {
        let time = seconds(before.seconds);
        runs.subject.events.warn(RowWarning::MerelySlow { row: blame.row, time });
    }
}
