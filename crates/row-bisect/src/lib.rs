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

use firstbad_cli::text::{count, inline};
use firstbad_cli::{Error, Events, IoContext, Result, ResultFile};
use firstbad_harness::{Judge, Test};
use firstbad_probe::{Record, Workspace, script_of};
use firstbad_results::{RowResult, RowStatus};
use firstbad_search::rows::{Probe, RowSearch, Sets, Stop};
use firstbad_table::Input;

use crate::files::Files;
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
    let mut inputs = scripts.clone();
    inputs.push(if is_stdin { "/dev/stdin".into() } else { path.clone() });
    let files = Files::check(options, &inputs)?;
    let input = Input::open(path)?;
    let workspace = Workspace::open(&options.probes, &inputs, events)?;
    let origin = workspace.origin(judge.description(judge.identity(&scripts).ok()), is_stdin);
    let mut outcome = Outcome { out: workspace.out.clone(), ..Outcome::default() };
    (outcome.result.origin, outcome.result.file) = (origin, Some(path.display().to_string()));

    let table = input.into_table(workspace.scratch.path(), options.overrides);
    let loader =
        table.map(|table| Loader { options, events, table, judge, scripts, sets: Sets::default() });
    match loader.and_then(|loader| search(&loader, &workspace, &files, &mut outcome)) {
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

fn search(
    loader: &Loader,
    workspace: &Workspace,
    files: &Files,
    outcome: &mut Outcome,
) -> Result<()> {
    let (mut ledger, mut workers) = workspace.start(loader)?;
    let (table, mut wanted) = (&loader.table, loader.options.implied_search());
    (wanted.rows, wanted.first_after_blank) = (table.rows, table.first_after_blank);
    introduce(loader);
    warnings::before(loader);

    let mut search = RowSearch::new(&loader.sets, wanted);
    let mut drive = || loop {
        workers.drive(&mut ledger, &mut search)?;
        let Some(question) = search.question() else { return Ok(()) };
        search.answer(Runs::new(loader, &ledger).answer(question)?);
    };
    outcome.abort = drive().err();
    let (mut findings, runs) = (search.into_findings(), Runs::new(loader, &ledger));
    warnings::after(&runs, &findings);

    let (written, culprits) = (files.write(loader, &findings), result::culprits(&runs, &findings));
    let mut abort = |error| (outcome.abort, findings.stop) = (Some(error), Some(Stop::Unfinished));
    outcome.written = written.map_err(&mut abort).unwrap_or_default();
    let culprits = culprits.map_err(&mut abort).unwrap_or_default();
    result::fill(&mut outcome.result, &runs, &findings, culprits);
    let witness = result::witness(&runs, &findings);
    outcome.witness = witness.map(|run| (run.clone(), loader.words(&run.probe.fragment)));
    outcome.extension = match (table.source.is_gzip, table.layout.is_json_lines) {
        (true, _) => "csv.gz",
        (_, true) => "jsonl",
        _ => "csv",
    };
    Ok(())
}

fn introduce(Loader { table, options, events, .. }: &Loader) {
    let (layout, name) = (&table.layout, inline(&options.file.to_string_lossy()));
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
