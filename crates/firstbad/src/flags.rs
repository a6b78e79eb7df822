//! Each subcommand's words, as the options of the tool behind it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use firstbad_bisect_run::flags::{ASK, FIND_FIX};
use firstbad_bisect_run::hunks;
use firstbad_cli::{Args, Error, IoContext, Result};
use firstbad_harness::flags::INPUT;
use firstbad_history::Builds;
use firstbad_history::flags::{BAD, GIT, GOOD, HIST, LIST};
use firstbad_probe::flags::FRESH;
use firstbad_probe::through_shell;
use firstbad_report::flags::{DIR, RESULTS};
use firstbad_row_bisect::flags::{CSV, FIELD, FRAGMENTS, LOADER, NO_FIELD};
use firstbad_set_bisect::flags::{self as sets, HUNKS, ITEMS, NEW, OLD, UNCOMMITTED};
use firstbad_set_bisect::{ITEMS_MARK, Source};
use firstbad_words::SearchView;

use crate::request::Request;
use crate::state::State;
use crate::subcommands::{COMMIT, GIT_FIRSTBAD, HTML, HUNK};

/// Less than a person notices beside a search.
const REPEAT_SECONDS: f64 = 10.0;
/// Prefixes feed a loader the file about ten times over, which above this size takes minutes.
const LARGE_FILE_BYTES: u64 = 64 << 20;

pub fn commit(mut args: Args) -> Result<Request> {
    args.forbid(&[HIST, LIST], "is for `firstbad build`")?;
    let is_here = imply_commits(&mut args)?;
    let (mut options, request) = search(args)?;
    if options.is_noisy() && options.testbed.history.older.is_empty() {
        let advice = "name the older commit, as in `firstbad commit v1.2 …`";
        return Err(Error::Usage(format!("a noisy search cannot look back; {advice}")));
    }
    keep_subdirectory(&mut options.testbed, is_here);
    Ok(request(options))
}

pub fn build(mut args: Args) -> Result<Request> {
    args.forbid(&[GIT], "is for `firstbad commit`")?;
    if let Some(builds) = operand(&args)? {
        args.forbid(&[HIST, LIST], "names a second history")?;
        let is_folder =
            builds != "-" && Path::new(&builds).metadata().cannot("read", &builds)?.is_dir();
        args.imply(if is_folder { &HIST } else { &LIST }, builds);
    } else if !args.has(&HIST) && !args.has(&LIST) {
        return Err(Error::Usage("name a folder of builds, or a file that lists them".to_owned()));
    }
    let (mut options, request) = search(args)?;
    let is_checked_first = !options.is_noisy() && !options.lazy_ends;
    let history = &mut options.testbed.history;
    if is_checked_first && history.older.is_empty() && !history.looks_back {
        (history.looks_back, options.tries_oldest_first) = (true, true);
    }
    Ok(request(options))
}

type Search = firstbad_bisect_run::Options;

fn search(mut args: Args) -> Result<(Search, impl FnOnce(Search) -> Request)> {
    if args.command.is_empty() && !args.has(&ASK) && !args.has(&INPUT) {
        let missing = "name a test after `--`, or give --ask to be the judge yourself";
        return Err(Error::Usage(missing.to_owned()));
    }
    let (line, is_fresh) = (take_line(&mut args), args.has(&FRESH));
    let mut options = firstbad_bisect_run::flags::options(&args)?;
    options.repeat_seconds = REPEAT_SECONDS;
    Ok((options, move |options| Request::Search(Box::new(options), line, is_fresh)))
}

pub fn row(mut args: Args) -> Result<Request> {
    if let Some(file) = operand(&args)? {
        args.forbid(&[CSV], "names a second file")?;
        args.imply(&CSV, file);
    }
    if !args.has(&CSV) || args.command.is_empty() && !args.has(&LOADER) {
        return Err(Error::Usage("name the file, and after `--` the loader".to_owned()));
    }
    let line = take_line(&mut args);
    let mut options = firstbad_row_bisect::flags::options(&args)?;
    options.windows_above = (!args.has(&FRAGMENTS)).then_some(LARGE_FILE_BYTES);
    if args.last_of(&[FIELD, NO_FIELD]).is_none() {
        (options.search.fields, options.search.trusts_named_cell) = (true, true);
    }
    options.reading.opens_lone_object = true;
    Ok(Request::Rows(options.into(), line))
}

pub fn hunk(typed: Args) -> Result<Request> {
    typed.forbid(&[ITEMS], "is for `firstbad item`")?;
    typed.forbid(&[OLD, NEW], "is for `firstbad pin`")?;
    let is_recalled = typed.command.is_empty();
    let mut args = if is_recalled { with_last_test(&typed)? } else { typed };
    if !args.has(&GIT) {
        args.imply(&sets::GIT, ".");
    }
    match operand(&args)? {
        Some(revision) => {
            args.forbid(&[HUNKS, UNCOMMITTED], "cannot go with a commit")?;
            args.imply(&HUNKS, revision);
        }
        None if !args.has(&HUNKS) => args.imply(&UNCOMMITTED, ""),
        None => {}
    }
    let line = take_line(&mut args);
    set(&args, line, is_recalled)
}

/// `typed`, after the test of the last search here and, unless it names other hunks, its culprit.
fn with_last_test(typed: &Args) -> Result<Args> {
    let refuse = |why: &str| {
        Error::Usage(format!(
            "{why}; name a test after `--`, as in `firstbad hunk HEAD -- ./test.sh`"
        ))
    };
    let last = State::find().ok().and_then(|state| state.last_search());
    let last =
        last.ok_or_else(|| refuse("no search of commits is remembered for this directory"))?;
    if let Some(why) = hunks::obstacle(&last) {
        return Err(refuse(&format!("the last search here {why}")));
    }
    let search = SearchView::new(&last);
    let is_named = !typed.operands().is_empty() || typed.has(&HUNKS) || typed.has(&UNCOMMITTED);
    let culprit = search.culprit().filter(|_| !is_named).map(|id| search.names.short(id));
    if culprit.is_none() && !is_named && !search.has_old_newer_end() {
        return Err(refuse("the last search here found no commit"));
    }
    let earlier = &last.origin.command;
    let kind = if earlier.first().is_some_and(|it| it.ends_with("git-firstbad")) {
        GIT_FIRSTBAD
    } else {
        COMMIT
    };
    let earlier = Args::of_subcommand(&kind, earlier.iter().map(OsString::from))?;
    let words = hunks::command(&earlier.command_line(), culprit).into_iter().map(OsString::from);
    let mut words = Vec::from_iter(words);
    let test = words.split_off(words.len() - earlier.command.len() - 1);
    let (program, own) = typed.line.split_at(2);
    Args::of_subcommand(&HUNK, [program, &words[2..], own, &test].concat())
}

pub fn item(mut args: Args) -> Result<Request> {
    args.forbid(&[GIT, OLD, NEW], "is not for a list of items")?;
    if let Some(file) = operand(&args)? {
        args.forbid(&[ITEMS], "names a second list")?;
        args.imply(&ITEMS, file);
    } else if !args.has(&ITEMS) {
        return Err(Error::Usage("name a file with an item on each line".to_owned()));
    }
    let (is_one_line, line) = (args.command.len() == 1, take_line(&mut args));
    // In a line for the shell, the items must stay apart, and stay text.
    if let ([_, _, script], true) = (&mut args.command[..], is_one_line)
        && let Some(text) =
            script.to_str().filter(|text| text.split(' ').any(|it| it == ITEMS_MARK))
    {
        *script = text.replace(&format!(" {ITEMS_MARK}"), r#" "$@""#).into();
        args.command.extend(["sh", ITEMS_MARK].map(OsString::from));
    }
    set(&args, line, false)
}

pub fn pin(mut args: Args) -> Result<Request> {
    args.forbid(&[GIT, ITEMS], "is not for pins")?;
    match args.operands().to_vec()[..] {
        [ref old, ref new] => {
            args.forbid(&[OLD, NEW], "names a third file")?;
            args.imply(&OLD, old);
            args.imply(&NEW, new);
        }
        [] if args.has(&OLD) || args.has(&NEW) => {}
        _ => {
            let wanted = "name two files: the pins with which the test passes, and then those with \
                          which it fails";
            return Err(Error::Usage(wanted.to_owned()));
        }
    }
    let line = take_line(&mut args);
    set(&args, line, false)
}

fn set(args: &Args, line: firstbad_cli::CommandLine, is_recalled: bool) -> Result<Request> {
    let mut options = sets::options(args)?;
    options.repeat_seconds = REPEAT_SECONDS;
    if let Some(Source::Hunks { git, .. }) = &mut options.source {
        git.keeps_subdirectory = line.implies(&sets::GIT);
    }
    Ok(Request::Set { options: options.into(), line, is_fresh: args.has(&FRESH), is_recalled })
}

pub fn verify(mut args: Args) -> Result<Request> {
    let is_here = match args.has(&HIST) || args.has(&LIST) {
        true if args.operands().is_empty() => false,
        _ => imply_commits(&mut args)?,
    };
    if args.has(&GIT) && !args.has(&GOOD) {
        return Err(Error::Usage("name a good commit, as in `firstbad verify v1.2 -- …`".into()));
    }
    let line = take_line(&mut args);
    let mut options = firstbad_verify::flags::options(&args)?;
    keep_subdirectory(&mut options.testbed, is_here);
    Ok(Request::Verify(options.into(), line))
}

pub fn report(args: Args) -> Result<Request> {
    let mut results: Vec<PathBuf> = args.operands().iter().map(PathBuf::from).collect();
    for (flag, name) in RESULTS {
        let usual = args.path(&DIR).map(|dir| dir.join(name));
        results.extend(args.path(&flag).or(usual.filter(|path| path.exists())));
    }
    if let Some(dir) = args.path(&DIR).filter(|_| results.is_empty()) {
        return Err(Error::Input(format!("{} holds no result; name the file", dir.display())));
    }
    Ok(Request::Report { results, page: args.path(&HTML) })
}

pub fn judge(mut args: Args) -> Result<Request> {
    take_line(&mut args);
    Ok(Request::Judge(firstbad_judge::flags::options(&args)?.into()))
}

pub fn lab(args: Args) -> Result<Request> {
    Ok(Request::Lab(firstbad_gen_history::flags::options(&args)?.into(), args.command_line()))
}

/// Gives the command line as it was typed, and leaves the command as it is to run.
fn take_line(args: &mut Args) -> firstbad_cli::CommandLine {
    let line = args.command_line();
    args.command = through_shell(std::mem::take(&mut args.command));
    line
}

fn operand(args: &Args) -> Result<Option<OsString>> {
    match args.operands() {
        [_, second, ..] => Err(Error::Usage(format!(
            "`{}` is one word too many; a range is GOOD..BAD, and a command comes after `--`",
            second.display()
        ))),
        operands => Ok(operands.first().cloned()),
    }
}

/// Stands for `--git` and both ends. True if the repository is the one around the user.
fn imply_commits(args: &mut Args) -> Result<bool> {
    let is_here = !args.has(&GIT);
    if is_here {
        args.imply(&GIT, ".");
    }
    let Some(range) = operand(args)? else { return Ok(is_here) };
    let range = range.to_string_lossy();
    if range.contains("...") && !range.starts_with(":/") {
        return Err(Error::Usage(format!("write the range `{range}` with two dots, as GOOD..BAD")));
    }
    let ends = range.split_once("..").filter(|_| !range.starts_with(":/"));
    let (older, newer) = ends.unwrap_or((&range, ""));
    let flags = if args.has(&FIND_FIX) { [&BAD, &GOOD] } else { [&GOOD, &BAD] };
    if !newer.is_empty() {
        args.forbid(&[*flags[1]], "names a second newer end, beside that of the range")?;
    }
    for (flag, end) in flags.into_iter().zip([older, newer]).filter(|(_, end)| !end.is_empty()) {
        args.imply(flag, OsStr::new(end));
    }
    Ok(is_here)
}

fn keep_subdirectory(options: &mut firstbad_harness::Options, is_here: bool) {
    if let Some(Builds::Git(git)) = &mut options.history.builds {
        git.keeps_subdirectory = is_here;
    }
}
