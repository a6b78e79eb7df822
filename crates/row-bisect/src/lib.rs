//! `row-bisect`: finds the row of a file that breaks a loader.

mod answers;
mod cells;
mod clues;
mod compat;
mod files;
pub mod flags;
mod kinds;
mod options;
mod pace;
mod prober;
mod result;
mod runs;
pub mod terminal;
mod warnings;

use std::path::{Path, PathBuf};

use firstbad_cli::text::{count, inline, some_of};
use firstbad_cli::{Error, Events, IoContext, Result, ResultFile, signals};
use firstbad_harness::{Judge, Test};
use firstbad_probe::{Record, Workspace, script_of};
use firstbad_results::{RowResult, RowStatus};
use firstbad_search::rows::{Probe, Sets, Stop};
use firstbad_table::{Input, Unread};

use crate::files::Files;
use crate::pace::Paced;
use crate::prober::Loader;
use crate::runs::Runs;
pub use compat::{search, table};
pub use options::Options;

#[derive(Default)]
#[non_exhaustive]
pub struct Outcome {
    pub result: RowResult,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: ResultFile,
    /// Why the status is `aborted`.
    pub abort: Option<Error>,
    /// The run that says most about the result, and its rows in words.
    pub witness: Option<(Record<Probe>, String)>,
    /// A line that the loader names there, and which line of the file that is, if another.
    pub moved_line: Option<[u64; 2]>,
    /// The files that were written, each with its flag.
    pub written: Vec<(&'static str, PathBuf)>,
    /// What the name of another file of this kind would end in, with its dot.
    pub extension: String,
}

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let (events, path) = (&events.afresh(), &options.file);
    let judge = Judge::new(&options.loader, &options.probes)?;
    check_script(options)?;
    let (scripts, is_stdin) = (judge.scripts(), path == Path::new("-"));
    let mut inputs = scripts.clone();
    inputs.push(if is_stdin { "/dev/stdin".into() } else { path.clone() });
    let files = Files::check(options, &inputs)?;
    let input = Input::open(path)?;
    if input.is_folder && judge.reads_stdin() {
        let why = "is a folder, which cannot go on stdin; write {} for it in the command";
        return Err(Error::Usage(format!("{} {why}", path.display())));
    }
    let workspace = Workspace::open(&options.probes, &inputs, events)?;
    let origin = workspace.origin(judge.description(judge.identity(&scripts).ok()), is_stdin);
    let mut outcome = Outcome { out: workspace.out.clone(), ..Outcome::default() };
    (outcome.result.origin, outcome.result.file) = (origin, Some(path.display().to_string()));

    let searched = match input.read(workspace.scratch.path(), &options.implied_reading()) {
        Ok(table) => {
            let loader = Loader { options, events, table, judge, scripts, sets: Sets::default() };
            search(&for_its_journal(loader, &workspace), &workspace, &files, &mut outcome)
        }
        Err(Unread::Malformed(why)) => {
            let result = &mut outcome.result;
            (result.status, result.reason) = (Some(RowStatus::NotARow), Some(why));
            result.proved = Some(false);
            Ok(())
        }
        Err(Unread::Refused(error)) => Err(error),
    };
    match searched {
        // A refusal leaves an earlier result as it was. A signal is no refusal.
        Err(Error::Cancelled) => outcome.abort = Some(Error::Cancelled),
        searched => searched?,
    }
    if let Some(error) = &outcome.abort {
        outcome.result.status = Some(RowStatus::Aborted);
        outcome.result.reason = Some(error.summary());
    }
    outcome.result.warnings = events.warnings();
    Ok(outcome)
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
fn for_its_journal<'a>(mut loader: Loader<'a>, workspace: &Workspace) -> Loader<'a> {
    let Loader { options, events, .. } = loader;
    if options.probes.journal.as_ref().is_some_and(|path| path.is_file())
        && let Some(lines) = loader.table.as_lines(&options.reading)
    {
        let recognised = std::mem::replace(&mut loader.table, lines);
        if workspace.has_journal_of(&loader) {
            events.warn(
                "the file is read as lines, as it was for this journal; with a new journal, it is \
                 cut into its records",
            );
        } else {
            loader.table = recognised;
        }
    }
    loader
}

fn search(
    loader: &Loader,
    workspace: &Workspace,
    files: &Files,
    outcome: &mut Outcome,
) -> Result<()> {
    let (mut ledger, mut workers) = workspace.start(loader)?;
    let (table, mut wanted) = (&loader.table, loader.options.implied_search());
    (wanted.rows, wanted.first_after_blank) = (table.rows(), table.about.first_after_blank);
    wanted.has_frame = table.about.title_lines.is_none() || !table.about.other_tables.is_empty();
    wanted.is_malformed = table.about.flaw.is_some();
    wanted.fields &= !wanted.is_malformed;
    wanted.checks_keys_last = table.about.checks_keys_last;
    wanted.windows |= loader.options.windows_above.is_some_and(|most| table.size() > most);
    introduce(loader);
    warnings::before(loader);

    let mut paced = Paced::new(loader, wanted);
    let mut drive = || loop {
        workers.drive(&mut ledger, &mut paced)?;
        let Some(question) = paced.search.question() else { return Ok(()) };
        paced.search.answer(answers::to(question, &Runs::new(loader, &ledger))?);
    };
    outcome.abort = drive().err();
    if signals::received().is_some() {
        table.finish();
    }
    let (mut findings, runs) = (paced.search.into_findings(), Runs::new(loader, &ledger));
    warnings::after(&runs, &findings);

    let written = files.write(loader, &findings);
    let culprits = result::culprits(&runs, &findings).and_then(|culprits| {
        outcome.result.kinds = wanted.all.then(|| kinds::group(&runs, &findings)).transpose()?;
        cells::fill(&mut outcome.result, loader, wanted, &findings).map(|()| culprits)
    });
    let mut abort = |error| (outcome.abort, findings.stop) = (Some(error), Some(Stop::Unfinished));
    outcome.written = written.map_err(&mut abort).unwrap_or_default();
    let culprits = culprits.map_err(&mut abort).unwrap_or_default();
    result::fill(&mut outcome.result, &runs, &findings, culprits);
    let witness = result::witness(&runs, &findings);
    outcome.witness = witness.map(|run| (run.clone(), loader.words(&run.probe.fragment)));
    outcome.moved_line = witness.and_then(|run| clues::moved_line(loader, run));
    outcome.extension = table.extension();
    Ok(())
}

fn introduce(Loader { table, options, events, .. }: &Loader) {
    let (about, name) = (&table.about, inline(&options.file.to_string_lossy()));
    let name = if name == "-" { "The input" } else { &name };
    events.note(format!("{name} has {}{}.", count(table.rows(), "row"), about.rows_are));
    if !about.other_tables.is_empty() && options.reading.table.is_none() {
        events.note(format!("--table picks other rows: {}.", some_of(&about.other_tables, 5)));
    }
    about.notes.iter().for_each(|note| events.note(note));
}
