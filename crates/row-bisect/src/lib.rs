//! `row-bisect`: finds the row of a file that breaks a loader.

mod attempt;
mod cells;
mod choosing;
mod clues;
mod conclusion;
mod files;
pub mod flags;
mod good;
mod kinds;
mod loader;
mod messages;
mod options;
mod other_tables;
mod pace;
mod readings;
mod references;
mod repro;
mod result;
mod runs;
mod scope;
mod subject;
mod tables;
pub mod terminal;
mod warnings;

use std::path::Path;

use firstbad_engine::toolchains::shell::script_of;
use firstbad_engine::{Engine, Finish, Judge, Test, Tester, Workspace};
use firstbad_results::{RowResult, RowStatus};
use firstbad_table::{Input, Pair, Unread};
use firstbad_verdict::{Error, Events, IoContext, Result};

use crate::attempt::Inquiry;
use crate::files::Files;
use crate::good::Blamed;
use crate::messages::{RowError, RowWarning};
use crate::subject::RowSubject;
pub use conclusion::{Hints, Outcome};
pub use options::Options;

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let (events, path) = (&events.afresh(), &options.file);
    let judge = Judge::new(&options.loader, &options.probes, events)?;
    check_script(options)?;
    let (mut inputs, is_stdin) = (judge.scripts(), path == Path::new("-"));
    inputs.push(if is_stdin { "/dev/stdin".into() } else { path.clone() });
    inputs.extend(options.good.clone());
    let files = Files::check(options, &inputs)?;
    let (input, good) = (Input::open(path)?, options.good.as_deref().map(Input::open).transpose()?);
    if input.is_folder && judge.reads_stdin() {
        return Err(RowError::FolderOnStdin(path.clone()).into());
    }
    let workspace = Workspace::open(&options.probes, &inputs, events)?;
    let tester = &Tester::new(None, &judge, &workspace, Default::default())?;
    let [file, good_file] =
        [Some(path), options.good.as_ref()].map(|it| Some(it?.display().to_string()));
    let mut result = RowResult { file, good: good_file, ..RowResult::default() };
    let searched = match input.read(workspace.scratch.path(), &options.implied_reading()) {
        Ok(readings) => {
            let (has_other_journal, scopes) = Default::default();
            let subject =
                RowSubject { options, events, tester, readings, has_other_journal, scopes };
            let subject = &for_its_journal(subject, &workspace);
            let pair = good.map(|it| subject.first_table().beside_good(it, &options.reading));
            pair.transpose()
                .and_then(|pair| search(subject, pair, &workspace, &files, result.clone()))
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
    let fits = |tables: &[_]| workspace.has_journal_of(|| subject.identity_of(tables));
    if fits(&subject.readings[0]) == Some(false) {
        let lines = subject.first_table().as_lines(&subject.options.reading).map(|it| vec![it]);
        match lines.filter(|it| fits(it) == Some(true)) {
            Some(lines) => {
                subject.events.warn(RowWarning::ReadAsLines);
                subject.readings = vec![lines];
            }
            None => subject.has_other_journal = true,
        }
    }
    subject
}

fn search(
    subject: &RowSubject,
    pair: Option<Pair>,
    workspace: &Workspace,
    files: &Files,
    result: RowResult,
) -> Result<Outcome> {
    let mut inquiry = Inquiry { subject, engine: Engine::start(workspace, subject)? };
    inquiry.engine.ledger.compares_failures = !subject.has_pattern();
    warnings::before(subject);
    let blamed = match pair {
        Some(pair) => good::search(&mut inquiry, pair),
        None => inquiry.answer(None).map(|it| Blamed::Rows(Box::new(it))),
    };
    let concluded = blamed.and_then(|blamed| match blamed {
        Blamed::Rows(answer) => {
            conclusion::of_rows(&mut inquiry, *answer, (workspace, files), result.clone())
        }
        Blamed::Differences(found) => {
            Ok(conclusion::of_differences(&inquiry, found, workspace, result.clone()))
        }
    });
    Ok(concluded.unwrap_or_else(|error| conclusion::aborted(&inquiry, error, workspace, result)))
}
