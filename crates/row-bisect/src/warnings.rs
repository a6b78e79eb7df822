//! Reasons to distrust an answer that the probes alone would not show.

use firstbad_engine::Test;
use firstbad_results::{Check, RowRole};
use firstbad_search::rows::{Blame, Doubt, Findings, Fragment, Stop};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::{count, seconds};

use crate::runs::Runs;
use crate::subject::RowSubject;

/// So many culprits in a row look like one cause.
const CASCADE: usize = 5;

pub fn before(subject: &RowSubject) {
    let RowSubject { options, events, .. } = subject;
    subject.table.about.warnings.iter().for_each(|warning| events.warn(warning));
    let file = &options.file;
    let names_file =
        matches!(&options.loader.test, Some(Test::Loader(it)) if it.iter().any(|w| w == file));
    if subject.tester.judge.reads_stdin() && file.is_file() && names_file {
        events.warn(format!(
            "the command names {} itself; write {{}} for the fragment",
            file.display()
        ));
    }
}

pub fn after(runs: &Runs, findings: &Findings) {
    let (search, events) = (runs.subject.options.implied_search(), runs.subject.events);
    if let Some(Stop::NoBadRow(whole)) = &findings.stop {
        failed_otherwise(runs, whole, "the whole file");
        if runs.ledger.records.iter().any(|run| run.verdict == RunVerdict::Bad) {
            events.warn(
                "parts of the file fail although the whole does not: its rows may need each other",
            );
        }
    }
    let Some(first) = findings.culprits.first() else { return };
    let last = findings.culprits.last().unwrap_or(first).pieces().end - 1;
    let doubts = runs.subject.table.doubts(last, runs.subject.options.says_footer);
    doubts.iter().for_each(|it| events.warn(it));
    if findings.only_in_windows > 0 {
        events.warn(format!(
            "{} failed in windows, in the same way as others that prefixes confirmed. If a row can \
             need an earlier one, check them with --fragments prefix",
            count(findings.only_in_windows, "culprit")
        ));
    }
    findings.doubts.iter().flat_map(|it| doubt(runs, it)).for_each(|it| events.warn(it));
    if findings.ruling.is_some_and(|it| it.checks().good_run == Check::Open) {
        events.warn("no later run passed, so nothing shows that the loader still worked");
    }
    if findings.no_prefix_loaded
        && !runs.ledger.records.iter().any(|run| run.verdict == RunVerdict::Good)
    {
        events.warn(
            "no run of the loader passed, and the file has too few rows to try others: the loader \
             itself, or the header, may be at fault and not row 1. Read its error, try it on a \
             file that should load, or pin the error down with --match",
        );
    } else if findings.no_prefix_loaded && first.row == 1 {
        events.warn(
            "row 1 is blamed because no prefix loads. If the error is that of a file cut short, \
             such as a reference to a later row, pin the real one down with --match",
        );
    } else if !search.confirm && !search.prove {
        complaint_changed(runs, first);
    }
    failed_otherwise(runs, &first.before, "the prefix before the culprit");
    findings.culprits.iter().for_each(|blame| merely_slow(runs, blame));
    if let Some(least) = &findings.minimized {
        if !least.is_minimal {
            events.warn(format!(
                "--minimize stopped at {} (--max-bad): the culprit needs earlier ones too",
                count(least.rows.len(), "row")
            ));
        }
        if !runs.subject.has_pattern() && !runs.failed_alike(&least.failing, &first.failing) {
            events
                .warn("the smallest failing file gives another error; pin yours down with --match");
        }
    }
    if let Some((rest, loads)) = findings.rest.as_ref().filter(|_| findings.stop.is_none()) {
        failed_otherwise(runs, rest, "the file without the culprits");
        if !loads && findings.culprits.len() >= search.max_bad {
            events.warn(format!(
                "stopped at --max-bad {}: the rest still fails to load{}",
                search.max_bad,
                if runs.subject.options.clean.is_some() { ", and is all in --clean" } else { "" }
            ));
        } else if !loads && findings.doubts.iter().any(|it| matches!(it, Doubt::LeftOut(_))) {
            events.warn(
                "the rest still fails, but rows may need a culprit; mend it, and search again",
            );
        } else if !loads {
            events.warn("no row is left without the culprits, and the loader rejects that too");
        }
    }
    let are_adjacent = |a: &Blame, b: &Blame| a.row + 1 == b.row && !a.is_blank && !b.is_blank;
    let is_cascade = |run: &&[Blame]| run.len() >= CASCADE;
    if let Some(run) = findings.culprits.chunk_by(are_adjacent).find(is_cascade) {
        events.warn(format!(
            "rows {}-{} are all blamed. If each row builds on the last, as with a running total, \
             the later ones may fail only because the first is left out; --match tells errors apart",
            run[0].row,
            run[run.len() - 1].row
        ));
    }
}

fn doubt(runs: &Runs, doubt: &Doubt) -> Option<String> {
    Some(match doubt {
        Doubt::Forgiven(row) => format!(
            "row {row} loads while it comes last, but not with any row after it. Those rows load \
             without it, so it is the one that is blamed"
        ),
        Doubt::LastTwo(row) => format!(
            "row {row} fails only after row {0}. If the loader forgives whatever comes last, row \
             {0} is the one at fault",
            row - 1
        ),
        Doubt::Grouped { first, row } => format!(
            "rows load only in groups: the file fails if it ends at row {first}, and loads with a \
             few more. Row {row} starts a group that did not load, but the fault may be in a later \
             row; pin the error down with --match"
        ),
        Doubt::LeftOut(row) => format!(
            "the rows before row {row} do not load without later ones. It is blamed because the \
             load fails as the file does once it is in; without it, the file still fails. --table \
             searches one table, and keeps the others whole"
        ),
        Doubt::MayNeedLater(row) => format!(
            "row {row} may only need a row that comes later in the dump. --table searches one \
             table, and keeps the others whole"
        ),
        Doubt::NothingToCompare(whole) => format!(
            "the loader gave no verdict on {}, so the culprit's error may not be the one that you \
             are after; --match pins that down",
            runs.subject.words(whole)
        ),
        Doubt::OtherFailure { row, failing, later } => {
            let [own, _] = runs.both_failures([failing, later])?;
            format!(
                "the load also fails if it ends at row {row}, but in another way ({own}). That \
                 row may need a later one, and is not blamed"
            )
        }
        Doubt::FailsOtherwise { row, failing, later_row, later } => {
            let [own, wanted] = runs.both_failures([failing, later])?;
            format!(
                "row {row} fails in another way ({own}) than the file, which fails so from row \
                 {later_row} on ({wanted}). Row {row} may only need a later row; pin the error \
                 down with --match"
            )
        }
    })
}

fn failed_otherwise(runs: &Runs, fragment: &Fragment, name: &str) {
    let run = runs.run_of(fragment, RunVerdict::Good);
    if let Some(run) = run.filter(|run| run.judged.failed_otherwise) {
        let last_line = run.failure.headline().unwrap_or(&run.judged.reason);
        runs.subject
            .events
            .warn(format!("{name} failed in another way than --match asks for: {last_line}"));
    }
}

/// A loader that breaks down in mid-search fails all that follows, with a new error.
fn complaint_changed(runs: &Runs, blame: &Blame) {
    let searching = runs.ledger.records.iter().take_while(|run| run.probe.role == RowRole::Search);
    let mut verdicts = searching.filter(|run| run.verdict != RunVerdict::Cancelled);
    let Some(earliest) = verdicts.find(|run| run.verdict == RunVerdict::Bad) else { return };
    let mut later =
        runs.ledger.records.iter().skip_while(|run| run.probe.fragment != blame.failing);
    if !later.any(|run| run.verdict == RunVerdict::Good)
        && !runs.failed_alike(&blame.failing, &earliest.probe.fragment)
    {
        runs.subject.events.warn(format!(
            "the error for {} was another one. The file may have several faults, or the loader \
             may have broken down since; --prove or --confirm tells which",
            runs.subject.words(&earliest.probe.fragment)
        ));
    }
}

/// A loader that is only slow runs out of time at some row, too.
fn merely_slow(runs: &Runs, blame: &Blame) {
    let Some(timeout) = runs.subject.options.probes.timeout else { return };
    if runs.run_of(&blame.failing, RunVerdict::Bad).is_some_and(|run| run.judged.timed_out)
        && let Some(before) = runs.run_of(&blame.before, RunVerdict::Good)
        && before.seconds > timeout.as_secs_f64() / 2.0
    {
        runs.subject.events.warn(format!(
            "the rows before row {} already take {}, so the loader may be slow and not hung; \
             raise --timeout",
            blame.row,
            seconds(before.seconds)
        ));
    }
}
