//! The two executables: what each subcommand does, and what goes to stdout.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use firstbad_bisect_run::hunks;
use firstbad_cli::flags::FRESH;
use firstbad_cli::flags::upgrades::PROJECT;
use firstbad_cli::{Action, Request, console};
use firstbad_engine::{EngineWarning, Memory, Outcome, RunOptions};
use firstbad_process::{OutputFile, print};
use firstbad_results::{RowResult, Stored, is_blank_line};
use firstbad_set_bisect::Source;
use firstbad_verdict::secrets::Secrets;
use firstbad_verdict::text::inline;
use firstbad_verdict::{Exit, IoContext, Result};
use firstbad_words::upgrades;

use crate::messages::FrontWarning;
use crate::state::{Remembered, State};
use crate::subcommands::{
    BUILD, COMMIT, DEPS, FIRSTBAD, GIT_FIRSTBAD, HTML, HUNK, ITEM, JUDGE, LAB, PIN, REPORT, ROW,
    VERIFY,
};
use crate::{flags, uvx, work_tree};

const FIND_COMMIT: Action = |mut request| search(flags::commit(&mut request)?, &request);

pub fn main() -> ExitCode {
    uvx::step_aside();
    let actions: [(_, Action); 11] = [
        (COMMIT, FIND_COMMIT),
        (BUILD, |mut request| search(flags::build(&mut request)?, &request)),
        (ROW, row),
        (HUNK, hunk),
        (DEPS, deps),
        (ITEM, |mut request| search_set(flags::item(&mut request)?, &request)),
        (PIN, |mut request| search_set(flags::pin(&mut request)?, &request)),
        (REPORT, |request| report(flags::report(&request)?, request.path(&HTML).as_deref())),
        (VERIFY, verify),
        (JUDGE, |request| firstbad_judge::terminal::run(&flags::judge(&request)?)),
        (LAB, |request| firstbad_gen_history::terminal::run(&request)),
    ];
    firstbad_cli::run_suite(&FIRSTBAD, &actions)
}

pub fn main_for_git() -> ExitCode {
    uvx::step_aside();
    firstbad_cli::run_alone(&GIT_FIRSTBAD, FIND_COMMIT)
}

fn search(mut options: firstbad_bisect_run::Options, request: &Request) -> Result<Exit> {
    work_tree::adapt_history(&mut options.testbed)?;
    let state = open_state(&mut options.testbed.probes, request);
    let outcome = firstbad_bisect_run::terminal::search(&options, request)?;
    let result = &outcome.result;
    let is_head_good = options.testbed.history.newer.as_deref().is_none_or(|it| it == "HEAD")
        && result.has_old_newer_end();
    if outcome.hints.has_ignored_changes && is_head_good {
        let command = match hunks::obstacle(result) {
            None => hunks::request(&request.masked(&outcome.secrets), None).to_string(),
            Some(_) => "git diff HEAD".to_owned(),
        };
        let old = result.states()[0];
        console::note(format!(
            "\nHEAD itself is {old}, so look at your uncommitted changes:\n  {command}"
        ));
    }
    keep(state, |state| state.keep(&Remembered { result, typed: request.typed.clone() }));
    deliver(&outcome, request, result.culprit())
}

fn row(mut request: Request) -> Result<Exit> {
    let mut options = flags::row(&mut request)?;
    let outcome = firstbad_row_bisect::terminal::search(&options, &request)?;
    keep(open_state(&mut options.probes, &request), |state| state.keep(&outcome.result));
    deliver(&outcome, &request, bad_rows(&outcome.result))
}

fn hunk(mut request: Request) -> Result<Exit> {
    let (is_recalled, options) = (request.command.is_empty(), flags::hunk(&mut request)?);
    tell_if_recalled(is_recalled, &request);
    search_set(options, &request)
}

fn tell_if_recalled(is_recalled: bool, request: &Request) {
    if is_recalled {
        let shown = request.anywhere().masked(&Secrets::default());
        console::note(inline(&format!("As the last search: {shown}")));
    }
}

fn deps(mut request: Request) -> Result<Exit> {
    let (is_recalled, mut options) = (request.command.is_empty(), flags::deps(&mut request)?);
    tell_if_recalled(is_recalled, &request);
    if let Some(project) = request.path(&PROJECT) {
        std::env::set_current_dir(&project).cannot("go to", project)?;
    }
    work_tree::adapt(&options.git, &mut options.judge)?;
    if options.tried.is_some() {
        return firstbad_deps::terminal::try_source(&options);
    }
    let state = open_state(&mut options.probes, &request);
    let outcome = firstbad_deps::terminal::search(&options, &request)?;
    keep(state, |state| state.keep_set(&outcome.result));
    deliver(&outcome, &request, outcome.result.culprits.iter().map(upgrades::release))
}

fn search_set(mut options: firstbad_set_bisect::Options, request: &Request) -> Result<Exit> {
    if let Some(Source::Hunks { git, .. }) = &mut options.source {
        work_tree::adapt(git, &mut options.judge)?;
    }
    let state = open_state(&mut options.probes, request);
    let outcome = firstbad_set_bisect::terminal::search(&options, request)?;
    keep(state, |state| state.keep_set(&outcome.result));
    deliver(&outcome, request, outcome.result.culprits.iter().map(|culprit| &culprit.name))
}

fn verify(mut request: Request) -> Result<Exit> {
    let mut options = flags::verify(&mut request)?;
    work_tree::adapt_history(&mut options.testbed)?;
    let outcome = firstbad_verify::terminal::search(&options, &request)?;
    let state = open_state(&mut options.testbed.probes, &request);
    keep(state, |state| state.keep_check(&outcome.result));
    deliver(&outcome, &request, &outcome.result.boundary)
}

/// Where the answer is yes, stdout has what was `found`, unless the result goes there.
fn deliver<R: Stored, H>(
    outcome: &Outcome<R, H>,
    request: &Request,
    found: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Exit> {
    if outcome.result.exit() == Exit::Yes && !matches!(outcome.out, Some(OutputFile::Stdout)) {
        print(&found.into_iter().map(|line| inline(line.as_ref()) + "\n").collect::<String>())?;
    }
    outcome.deliver(request)
}

/// A blank line is no row, and the number that it is counted with is an innocent row's.
fn bad_rows(result: &RowResult) -> Vec<String> {
    let blamed = result.blamed().into_iter().zip(result.blanks());
    let later = result.other_tables.iter().flat_map(|it| &it.culprits);
    let blamed = blamed.chain(later.map(|it| (it.row, is_blank_line(&it.text))));
    let rows = blamed.filter(|(_, is_blank)| !is_blank).map(|(row, _)| row.to_string());
    rows.chain(result.difference_names().iter().map(|it| inline(it))).collect()
}

fn report(mut results: Vec<PathBuf>, page: Option<&Path>) -> Result<Exit> {
    if results.is_empty() {
        results = State::find()?.last_results()?;
    }
    let file = page.map(|page| OutputFile::check("--html", page, &results)).transpose()?;
    let report = firstbad_report::about_the_bug(&results)?;
    let Some((file, page)) = file.zip(page) else {
        return print(&report.markdown()).map(|()| Exit::Yes);
    };
    file.write(|out| out.write_all(report.html().as_bytes()))?;
    if !matches!(file, OutputFile::Stdout) {
        console::note(inline(&format!("Wrote {}", page.display())));
    }
    Ok(Exit::Yes)
}

/// Gives `options` its memory too.
fn open_state(options: &mut RunOptions, request: &Request) -> Option<State> {
    let state = State::open()
        .inspect_err(|why| console::events().warn(EngineWarning::NotRemembered(why.to_string())))
        .ok()?;
    options.memory = Some(Memory { folder: state.folder.clone(), is_fresh: request.has(&FRESH) });
    Some(state)
}

fn keep(state: Option<State>, write: impl FnOnce(State) -> Result<()>) {
    if let Some(Err(why)) = state.map(write) {
        console::events().warn(FrontWarning::NotKept(why));
    }
}
