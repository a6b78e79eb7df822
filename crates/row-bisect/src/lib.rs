//! `row-bisect`: finds the row of a file that breaks a loader.

mod cells;
mod clues;
mod files;
pub mod flags;
mod kinds;
mod loader;
mod messages;
mod options;
mod pace;
mod result;
mod runs;
mod subject;
pub mod terminal;
mod warnings;

use std::path::Path;

use firstbad_engine::toolchains::shell::script_of;
use firstbad_engine::{Engine, Finish, Judge, Test, Tester, Workspace};
use firstbad_process::signals;
use firstbad_results::{RowResult, RowStatus};
use firstbad_search::rows::{self, Sets, Stop};
use firstbad_table::{Input, Unread};
use firstbad_verdict::text::{count, inline, some_of};
use firstbad_verdict::{Error, Events, IoContext, Result};

use crate::files::Files;
use crate::loader::Loading;
use crate::messages::{RowError, RowWarning};
use crate::pace::Pace;
use crate::subject::RowSubject;
pub use options::Options;

pub type Outcome = firstbad_engine::Outcome<RowResult, Hints>;

/// What bears on the answer and on the next command, beside the result.
#[derive(Default)]
pub struct Hints {
    /// A line that the witness names, and which line of the file that is, if another.
    pub moved_line: Option<[u64; 2]>,
    pub has_timed_out: bool,
    pub is_at_max_bad: bool,
    /// What the name of another file of this kind would end in, with its dot.
    pub extension: String,
}

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let (events, path) = (&events.afresh(), &options.file);
    let judge = Judge::new(&options.loader, &options.probes, events)?;
    check_script(options)?;
    let (mut inputs, is_stdin) = (judge.scripts(), path == Path::new("-"));
    inputs.push(if is_stdin { "/dev/stdin".into() } else { path.clone() });
    let files = Files::check(options, &inputs)?;
    let input = Input::open(path)?;
    if input.is_folder && judge.reads_stdin() {
        return Err(RowError::FolderOnStdin(path.clone()).into());
    }
    let workspace = Workspace::open(&options.probes, &inputs, events)?;
    let tester = &Tester::new(None, &judge, &workspace, Default::default())?;
    let mut result = RowResult { file: Some(path.display().to_string()), ..RowResult::default() };
    let searched = match input.read(workspace.scratch.path(), &options.implied_reading()) {
        Ok(table) => {
            let subject = RowSubject { options, events, table, tester, sets: Sets::default() };
            search(&for_its_journal(subject, &workspace), &workspace, &files, result.clone())
        }
        Err(Unread::Malformed(why)) => {
            (result.status, result.reason, result.proved) =
                (Some(RowStatus::NotARow), Some(why.to_string()), Some(false));
            return Ok(workspace.finish(result, tester.settings(is_stdin), Ok(Finish::Done)));
        }
        Err(Unread::Refused(error)) => Err(error),
    };
    match searched {
        // A refusal leaves an earlier result as it was. A signal is no refusal.
        Err(Error::Cancelled) => {
            Ok(workspace.finish(result, tester.settings(is_stdin), Err(Error::Cancelled)))
        }
        searched => searched,
    }
}

/// Without its script, an interpreter exits with a code that would pass for a failed load.
fn check_script(options: &Options) -> Result<()> {
    // The setup may make the script, and another machine may have it.
    if let (Some(Test::Loader(words)), None) = (&options.loader.test, &options.loader.setup)
        && let Some(script) = script_of(words).filter(|_| options.probes.launcher.is_empty())
    {
        script.metadata().cannot("read the loader", script)?;
    }
    Ok(())
}

/// A journal may be from a search that read this file as lines, and then it is read so again.
fn for_its_journal<'a>(mut subject: RowSubject<'a>, workspace: &Workspace) -> RowSubject<'a> {
    let RowSubject { options, events, .. } = subject;
    if options.probes.journal.as_ref().is_some_and(|path| path.is_file())
        && let Some(lines) = subject.table.as_lines(&options.reading)
    {
        let recognised = std::mem::replace(&mut subject.table, lines);
        if workspace.has_journal_of(&subject) {
            events.warn(RowWarning::ReadAsLines);
        } else {
            subject.table = recognised;
        }
    }
    subject
}

fn search(
    subject: &RowSubject,
    workspace: &Workspace,
    files: &Files,
    mut result: RowResult,
) -> Result<Outcome> {
    let mut engine = Engine::start(workspace, subject)?;
    engine.ledger.compares_failures = !subject.has_pattern();
    let (table, mut wanted) = (&subject.table, subject.options.implied_search());
    (wanted.rows, wanted.first_after_blank) = (table.rows(), table.about.first_after_blank);
    wanted.has_frame = table.about.title_lines.is_none() || !table.about.other_tables.is_empty();
    wanted.is_malformed = table.about.flaw.is_some();
    wanted.rewrites_rest = table.about.is_rewritten && subject.options.clean.is_some();
    wanted.fields &= !wanted.is_malformed;
    wanted.windows |= subject.options.windows_above.is_some_and(|most| table.size() > most);
    introduce(subject);
    warnings::before(subject);

    let mut loading = Loading { subject, engine, pace: Pace::new(subject, wanted.windows) };
    let mut findings = rows::search(&mut loading, &subject.sets, wanted);
    findings.withdrawn.iter().for_each(|ticks| loading.engine.ledger.withdraw(ticks));
    if signals::received().is_some() {
        table.finish();
    }
    let runs = loading.runs();
    warnings::after(&runs, &findings);

    let written = files.write(&runs, &mut findings);
    let culprits = result::culprits(&runs, &findings).and_then(|culprits| {
        result.kinds = wanted.all.then(|| kinds::group(&runs, &findings)).transpose()?;
        cells::fill(&mut result, subject, wanted, &findings).map(|()| culprits)
    });
    let mut abort = |error| findings.stop = Some(Stop::Aborted(error));
    let written = written.map_err(&mut abort).unwrap_or_default();
    let culprits = culprits.map_err(&mut abort).unwrap_or_default();
    let settings = subject.tester.settings(subject.options.file == Path::new("-"));
    result::fill(&mut result, &runs, &findings, culprits, &settings);

    let witness = result::witness(&runs, &findings);
    let hints = Hints {
        moved_line: witness.and_then(|run| clues::moved_line(subject, run)),
        has_timed_out: witness.is_some_and(|run| run.judged.timed_out),
        is_at_max_bad: findings.culprits.len().max(findings.suspects.len()) >= wanted.max_bad(),
        extension: table.extension(),
    };
    let place = |run| runs.ledger.records.iter().position(|it| std::ptr::eq(it, run));
    let witness = witness.and_then(|run| Some((place(run)?, runs.ledger.shown(run))));
    let finish =
        if let Some(Stop::Aborted(error)) = findings.stop { Err(error) } else { Ok(Finish::Done) };
    Ok(Outcome { witness, written, hints, ..workspace.finish(result, settings, finish) })
}

fn introduce(RowSubject { table, options, events, .. }: &RowSubject) {
    let (about, name) = (&table.about, inline(&options.file.to_string_lossy()));
    let name = if name == "-" { "The input" } else { &name };
    events.note(format!("{name} has {}{}.", count(table.rows(), "row"), about.rows_are));
    if !about.other_tables.is_empty() && options.reading.table.is_none() {
        events.note(format!("--table picks other rows: {}.", some_of(&about.other_tables, 5)));
    }
    about.notes.iter().for_each(|note| events.note(note));
}
