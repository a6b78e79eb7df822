//! From the end of a search to its files and its result.

use firstbad_engine::{Finish, Workspace};
use firstbad_process::signals;
use firstbad_results::{Check, Checks, Difference, OtherTable, RowResult, RowStatus, Settings};
use firstbad_search::rows::Stop;
use firstbad_verdict::secrets::Text;
use firstbad_verdict::{Error, Result};

use crate::attempt::{Attempt, Inquiry};
use crate::files::Files;
use crate::good::Convicted;
use crate::tables::{Answer, Searched};
use crate::{cells, clues, kinds, result, warnings};

pub type Outcome = firstbad_engine::Outcome<RowResult, Hints>;

/// What bears on the answer and on the next command, beside the result.
#[derive(Default)]
pub struct Hints {
    /// A line that the witness names, and which line of the file that is, if another.
    pub moved_line: Option<[u64; 2]>,
    /// The line that it names and its text, if that lies deep in the culprit.
    pub inner_line: Option<(u64, String)>,
    pub has_timed_out: bool,
    pub is_at_max_bad: bool,
    /// What the name of another file of this kind would end in, with its dot.
    pub extension: String,
}

fn settings(Inquiry { subject, .. }: &Inquiry) -> Settings {
    subject.tester.settings(subject.options.file.as_os_str() == "-")
}

pub fn of_rows(
    inquiry: &mut Inquiry,
    mut answer: Answer,
    (workspace, files): (&Workspace, &Files),
    mut result: RowResult,
) -> Result<Outcome> {
    let scope = &answer.first.attempt.scope.clone();
    if signals::received().is_some() {
        scope.table.finish();
    }
    for Searched { attempt, .. } in answer.later.iter().chain([&answer.first]) {
        inquiry.adopt(&attempt.scope, attempt.whole)?;
    }
    let smallest =
        if files.has_repro() { inquiry.smallest(&mut answer)? } else { scope.table.clone() };
    let runs = inquiry.runs(scope);
    warnings::after(&runs, &answer.first.attempt.findings);

    let written = files.write(inquiry, &mut answer, &smallest);
    let Answer { tables, first: Searched { attempt, choice }, later, left_out } = answer;
    let Attempt { wanted, mut findings, .. } = attempt;
    let culprits = result::culprits(&runs, &findings).and_then(|culprits| {
        result.kinds = wanted.all.then(|| kinds::group(&runs, &findings)).transpose()?;
        for Searched { attempt: Attempt { scope, findings, .. }, choice } in &later {
            result.other_tables.push(OtherTable {
                table: tables.names(&[choice.table]).concat(),
                culprits: result::culprits(&inquiry.runs(scope), findings)?,
                dependants: findings.dependants.iter().map(|it| it.row).collect(),
            });
        }
        cells::fill(&mut result, &runs, wanted, &findings).map(|()| culprits)
    });
    let mut abort = |error| findings.stop = Some(Stop::Aborted(error));
    let written = written.map_err(&mut abort).unwrap_or_default();
    let culprits = culprits.map_err(&mut abort).unwrap_or_default();
    let settings = settings(inquiry);
    result::fill(&mut result, &runs, &findings, culprits, &settings);
    if tables.all.len() > 1 && result.status != Some(RowStatus::NoBadRow) {
        (result.table, result.emptied) =
            (tables.names(&[choice.table]).pop(), tables.names(&choice.emptied));
        let last = later.last().map_or(&findings, |it| &it.attempt.findings);
        let is_complete =
            left_out.is_empty() && findings.stop.is_none() && matches!(last.rest, Some((_, true)));
        result.complete = result.complete.and(Some(is_complete));
    }

    let witness = result::witness(&runs, &findings);
    let most = [&findings].into_iter().chain(later.iter().map(|it| &it.attempt.findings));
    let hints = Hints {
        moved_line: witness.and_then(clues::moved_line),
        inner_line: witness
            .zip(result.bad_row)
            .and_then(|(run, row)| clues::inner_line(run, row))
            .map(|(line, text)| (line, inquiry.subject.events.secrets.clean(&text, Text::Output))),
        has_timed_out: witness.is_some_and(|run| run.judged.timed_out),
        is_at_max_bad: most.map(|it| it.culprits.len().max(it.suspects.len())).max()
            >= Some(wanted.max_bad()),
        extension: scope.table.extension(),
    };
    let place = |run| runs.ledger.records.iter().position(|it| std::ptr::eq(it, run));
    let witness = witness.and_then(|run| Some((place(run)?, runs.ledger.shown(run))));
    let finish =
        if let Some(Stop::Aborted(error)) = findings.stop { Err(error) } else { Ok(Finish::Done) };
    Ok(Outcome { witness, written, hints, ..workspace.finish(result, settings, finish) })
}

pub fn of_differences(
    inquiry: &Inquiry,
    Convicted { differences, whole, is_of_all_rows }: Convicted,
    workspace: &Workspace,
    result: RowResult,
) -> Outcome {
    for Difference { name, here, good, .. } in &differences {
        [here, good]
            .iter()
            .for_each(|value| inquiry.subject.events.secrets.learn_cell(name, value));
    }
    let (held, run) = (Check::Held, inquiry.record(whole));
    let [undo, redo] = [is_of_all_rows, !is_of_all_rows].map(|it| it.then_some(held));
    let checks = Checks { before: held, same_failure: held, good_run: held, undo, redo };
    let result = RowResult {
        status: Some(RowStatus::Found),
        differences,
        error: Some(run.judged.output.trim_end().to_owned()),
        proved: Some(true),
        checks: Some(checks),
        ..with_runs(inquiry, result)
    };
    let witness = Some((whole, inquiry.engine.ledger.shown(run)));
    Outcome { witness, ..workspace.finish(result, settings(inquiry), Ok(Finish::Done)) }
}

/// Before any search of rows had ended.
pub fn aborted(
    inquiry: &Inquiry,
    error: Error,
    workspace: &Workspace,
    result: RowResult,
) -> Outcome {
    let result = RowResult {
        status: Some(RowStatus::Aborted),
        proved: Some(false),
        ..with_runs(inquiry, result)
    };
    workspace.finish(result, settings(inquiry), Err(error))
}

fn with_runs(inquiry: &Inquiry, result: RowResult) -> RowResult {
    let ledger = &inquiry.engine.ledger;
    let mut runs = ledger
        .records
        .first()
        .map_or(Vec::new(), |it| result::listed(&inquiry.runs(&it.probe.scope)));
    runs.iter_mut().for_each(|it| it.span = None);
    let rows = inquiry.subject.first_table().rows();
    RowResult { rows, probe_count: runs.len(), reused: ledger.reused(), runs, ..result }
}
