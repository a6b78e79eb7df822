//! The two executables: what each request does, and what goes to stdout.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use firstbad_bisect_run::hunks;
use firstbad_cli::text::{inline, shell_line};
use firstbad_cli::{Action, CommandLine, OutputFile, Result, console, print};
use firstbad_probe::launcher;
use firstbad_results::{BisectStatus, RowResult, RowStatus};
use firstbad_set_bisect::Source;
use firstbad_verdict::Exit;
use firstbad_words::{SearchView, rows};

use crate::request::Request;
use crate::state::State;
use crate::subcommands::{
    BUILD, COMMIT, FIRSTBAD, GIT_FIRSTBAD, HUNK, ITEM, JUDGE, LAB, PIN, REPORT, ROW, VERIFY,
};
use crate::{flags, uvx, work_tree};

const FIND_COMMIT: Action = |words| serve(flags::commit(words)?);

pub fn main() -> ExitCode {
    uvx::step_aside();
    let actions: [(_, Action); 10] = [
        (COMMIT, FIND_COMMIT),
        (BUILD, |words| serve(flags::build(words)?)),
        (ROW, |words| serve(flags::row(words)?)),
        (HUNK, |words| serve(flags::hunk(words)?)),
        (ITEM, |words| serve(flags::item(words)?)),
        (PIN, |words| serve(flags::pin(words)?)),
        (REPORT, |words| serve(flags::report(words)?)),
        (VERIFY, |words| serve(flags::verify(words)?)),
        (JUDGE, |words| serve(flags::judge(words)?)),
        (LAB, |words| serve(flags::lab(words)?)),
    ];
    launcher::serve().unwrap_or_else(|| firstbad_cli::run_suite(&FIRSTBAD, &actions))
}

pub fn main_for_git() -> ExitCode {
    uvx::step_aside();
    launcher::serve().unwrap_or_else(|| firstbad_cli::run_alone(&GIT_FIRSTBAD, FIND_COMMIT))
}

fn serve(request: Request) -> Result<Exit> {
    match request {
        Request::Search(options, line, is_fresh) => search(*options, &line, is_fresh),
        Request::Rows(options, line) => {
            let outcome = firstbad_row_bisect::terminal::search(&options, &line)?;
            keep(open_state(), |state| state.keep(&outcome.result));
            print_found(&options.probes, bad_rows(&outcome.result))?;
            firstbad_row_bisect::terminal::finish(outcome, &line)
        }
        Request::Set { options, line, is_fresh, is_recalled } => {
            if is_recalled {
                console::note(inline(&format!(
                    "As the last search: {}",
                    line.anywhere().again(|_| true, &[])
                )));
            }
            search_set(*options, &line, is_fresh)
        }
        Request::Verify(mut options, line) => {
            work_tree::adapt_history(&mut options.testbed, &console::events())?;
            let outcome = firstbad_verify::terminal::sweep(&options, &line)?;
            keep(open_state(), |state| state.keep_check(&outcome.result));
            let holds = firstbad_words::check::status(&outcome.result).exit() == Exit::Yes;
            print_found(
                &options.testbed.probes,
                outcome.result.boundary.clone().filter(|_| holds),
            )?;
            firstbad_verify::terminal::finish(&outcome, &line)
        }
        Request::Report { results, page } => report(results, page.as_deref()),
        Request::Judge(options) => firstbad_judge::terminal::run(&options),
        Request::Lab(options, line) => firstbad_gen_history::terminal::run(&options, &line),
    }
}

fn search(
    mut options: firstbad_bisect_run::Options,
    line: &CommandLine,
    is_fresh: bool,
) -> Result<Exit> {
    let has_changes = work_tree::adapt_history(&mut options.testbed, &console::events())?;
    let state = open_state();
    options.memory = state.as_ref().map(|state| state.memory(is_fresh));
    let outcome = firstbad_bisect_run::terminal::search(&options, line)?;
    let (result, search) = (&outcome.result, SearchView::new(&outcome.result));
    let is_head_good = options.testbed.history.newer.as_deref().is_none_or(|it| it == "HEAD")
        && search.has_old_newer_end();
    if has_changes && is_head_good {
        let command = match hunks::obstacle(result) {
            None => shell_line(hunks::command(line, None)),
            Some(_) => "git diff HEAD".to_owned(),
        };
        let old = search.old;
        console::note(format!(
            "\nHEAD itself is {old}, so look at your uncommitted changes:\n  {command}"
        ));
    }
    keep(state, |state| state.keep(result));
    print_found(&options.testbed.probes, search.culprit().map(str::to_owned))?;
    firstbad_bisect_run::terminal::finish(&outcome, line)
}

fn search_set(
    mut options: firstbad_set_bisect::Options,
    line: &CommandLine,
    is_fresh: bool,
) -> Result<Exit> {
    if let Some(Source::Hunks { git, .. }) = &mut options.source {
        work_tree::adapt(git, &mut options.judge, &console::events())?;
    }
    let state = open_state();
    options.memory = state.as_ref().map(|state| state.memory(is_fresh));
    let outcome = firstbad_set_bisect::terminal::search(&options, line)?;
    keep(state, |state| state.keep_set(&outcome.result));
    let is_found = outcome.result.status == Some(BisectStatus::Found);
    let culprits = outcome.result.culprits.iter().filter(|_| is_found);
    print_found(&options.probes, culprits.map(|culprit| culprit.name.clone()))?;
    firstbad_set_bisect::terminal::finish(&outcome, line)
}

/// A blank line is no row, and the number that it is counted with is an innocent row's.
fn bad_rows(result: &RowResult) -> Vec<String> {
    let blamed = rows::blamed(result).into_iter().zip(rows::blanks(result));
    let is_found = rows::status_of(result) == RowStatus::Found;
    blamed.filter(|(_, is_blank)| is_found && !is_blank).map(|(row, _)| row.to_string()).collect()
}

fn print_found(
    options: &firstbad_probe::Options,
    found: impl IntoIterator<Item = String>,
) -> Result<()> {
    let is_stdout =
        |path: &PathBuf| matches!(OutputFile::check("", path, &[]), Ok(OutputFile::Stdout));
    if options.out.as_ref().is_some_and(is_stdout) {
        return Ok(());
    }
    print(&found.into_iter().map(|line| inline(&line) + "\n").collect::<String>())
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

fn open_state() -> Option<State> {
    State::open()
        .inspect_err(|why| console::events().warn(format!("this search is not remembered: {why}")))
        .ok()
}

fn keep(state: Option<State>, write: impl FnOnce(State) -> Result<()>) {
    if let Some(Err(why)) = state.map(write) {
        console::events().warn(format!("`firstbad report` will not have this result: {why}"));
    }
}
