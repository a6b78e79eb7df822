//! `row-bisect`: finds the row of a file that breaks a loader.

mod compat;
mod files;
pub mod flags;
mod options;
mod prober;
mod result;
mod runs;
pub mod terminal;
mod warnings;

use std::path::{Path, PathBuf};

use crate::files::Files;
use crate::prober::Loader;
use crate::runs::Runs;
pub use compat::{search, table};
use firstbad_cli::text::{count, inline};
use firstbad_cli::{Error, Events, IoContext, Result, ResultFile};
use firstbad_harness::{Judge, Test};
use firstbad_probe::{Ledger, Record, Workers, Workspace, script_of};
use firstbad_results::{RowResult, RowStatus};
use firstbad_search::rows::{Probe, RowSearch, Sets, Stop};
use firstbad_table::{Data, Input, Table};
pub use options::Options;

#[non_exhaustive]
pub struct Outcome {
    pub result: RowResult,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: ResultFile,
    /// Why the status is `aborted`.
    pub abort: Option<Error>,
    /// The run that says most about the result, and its rows in words.
    pub witness: Option<(Record<Probe>, String)>,
    /// The files that were written, each with its flag.
    pub written: Vec<(&'static str, PathBuf)>,
    /// What the name of another file of this kind would end in.
    pub extension: &'static str,
}

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let (events, path) = (&events.afresh(), &options.file);
    let judge = Judge::new(&options.loader, &options.probes)?;
    check_script(options)?;
    let (scripts, is_stdin) = (judge.scripts(), path == Path::new("-"));
    let inputs = [scripts.clone(), vec![if is_stdin { "/dev/stdin".into() } else { path.clone() }]];
    let files = Files::check(options, &inputs.concat())?;
    let input = Input::open(path)?;
    let workspace = Workspace::open(&options.probes, &inputs.concat(), events)?;
    let origin = workspace.origin(judge.description(judge.identity(&scripts).ok()), is_stdin);
    let result =
        RowResult { origin, file: Some(path.display().to_string()), ..RowResult::default() };
    let (out, (abort, witness, written)) = (workspace.out.clone(), Default::default());
    let mut outcome = Outcome { result, out, abort, witness, written, extension: "csv" };

    let searched =
        input.into_table(workspace.scratch.path(), options.overrides).and_then(|table| {
            let loader = Loader { table, judge, scripts, sets: Sets::default() };
            let engine = workspace.start(&loader)?;
            search(options, &loader, engine, &files, &mut outcome, events);
            Ok(())
        });
    match searched {
        // A refusal leaves an earlier result as it was. A signal is no refusal.
        Err(Error::Cancelled) => outcome.abort = Some(Error::Cancelled),
        searched => searched?,
    }
    if let Some(error) = &outcome.abort {
        (outcome.result.status, outcome.result.reason) =
            (Some(RowStatus::Aborted), Some(error.summary()));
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

fn search<'a>(
    options: &Options,
    loader: &'a Loader,
    (mut ledger, mut workers): (Ledger<'a, Loader>, Workers<'a, Loader>),
    files: &Files,
    outcome: &mut Outcome,
    events: &Events,
) {
    let (table, mut wanted) = (&loader.table, options.implied_search());
    (wanted.rows, wanted.first_after_blank) = (table.rows, table.first_after_blank);
    introduce(table, &options.file, events);
    warnings::before(options, loader, events);

    let mut search = RowSearch::new(&loader.sets, wanted);
    let mut drive = || {
        while let Some(question) =
            workers.drive(&mut ledger, &mut search).map(|_| search.question())?
        {
            search.answer(Runs { loader, records: ledger.records() }.answer(question)?);
        }
        Ok(())
    };
    outcome.abort = drive().err();
    let (mut findings, runs) = (search.into_findings(), Runs { loader, records: ledger.records() });
    warnings::after(options, &runs, &findings, events);
    match files.write(loader, &findings, events) {
        Ok(written) => outcome.written = written,
        Err(error) => (outcome.abort, findings.stop) = (Some(error), Some(Stop::Unfinished)),
    }
    let culprits = result::culprits(&runs, &findings).unwrap_or_else(|error| {
        (outcome.abort, findings.stop) = (Some(error), Some(Stop::Unfinished));
        Vec::new()
    });
    result::fill(&mut outcome.result, &runs, &findings, culprits, wanted.all);
    let witness = result::witness(&runs, &findings);
    outcome.witness = witness.map(|run| (run.clone(), loader.words(&run.probe.fragment)));
    outcome.extension = match (table.source.is_gzip, table.layout.is_json_lines) {
        (true, _) => "csv.gz",
        (_, true) => "jsonl",
        _ => "csv",
    };
}

fn introduce(table: &Table<Data>, path: &Path, events: &Events) {
    let (layout, name) = (&table.layout, inline(&path.to_string_lossy()));
    let name = if name == "-" { "The input" } else { &name };
    let kind = if layout.is_json_lines { " of JSON Lines" } else { "" };
    events.note(format!("{name} has {}{kind}.", count(table.rows, "row")));
    if table.hollow_rows > 0 {
        events.note(format!(
            "That includes {} of only spaces or delimiters.",
            count(table.hollow_rows, "line")
        ));
    }
    if layout.title_records > 0 {
        events.note(format!(
            "The header has a title of {} above it, which stays in every fragment (--header-rows \
             overrides this).",
            count(layout.title_records, "line")
        ));
    }
}
