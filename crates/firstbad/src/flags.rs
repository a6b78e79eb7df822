//! Each subcommand's words, as the options of the tool behind it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firstbad_bisect_run::hunks;
use firstbad_cli::flags::builds::{ASK, FIND_FIX};
use firstbad_cli::flags::rows::{CSV, FIELD, FRAGMENTS, LOADER, NO_FIELD};
use firstbad_cli::flags::sets::{HUNKS, ITEMS, NEW, OLD, UNCOMMITTED};
use firstbad_cli::flags::upgrades::SINCE;
use firstbad_cli::flags::{BAD, GIT, GOOD, HIST, INPUT, LIST};
use firstbad_cli::{Misuse, Request};
use firstbad_engine::toolchains::shell::through_shell;
use firstbad_report::flags::{DIR, RESULTS};
use firstbad_results::{Case, NEW_TESTS, Settings};
use firstbad_set_bisect::ITEMS_MARK;
use firstbad_verdict::{Error, IoContext, Result};

use crate::messages::FrontError;
use crate::state::{Remembered, State};
use crate::subcommands::{COMMIT, GIT_FIRSTBAD};

/// Less than a person notices beside a search.
const REPEAT_SECONDS: f64 = 10.0;
/// Prefixes feed a loader the file about ten times over, which above this size takes minutes.
const LARGE_FILE_BYTES: u64 = 64 << 20;

type Search = firstbad_bisect_run::Options;
type SetSearch = firstbad_set_bisect::Options;

pub fn commit(request: &mut Request) -> Result<Search> {
    request.forbid(&[HIST, LIST], "is for `firstbad build`")?;
    imply_commits(request)?;
    let options = search(request)?;
    if options.is_noisy() && options.testbed.history.looks_back {
        return Err(FrontError::NoisyLookBack.into());
    }
    Ok(options)
}

pub fn build(request: &mut Request) -> Result<Search> {
    request.forbid(&[GIT], "is for `firstbad commit`")?;
    if let Some(builds) = operand(request)? {
        request.forbid(&[HIST, LIST], "names a second history")?;
        let is_folder =
            builds != "-" && Path::new(&builds).metadata().cannot("read", &builds)?.is_dir();
        request.imply(if is_folder { &HIST } else { &LIST }, builds);
    } else if !request.has(&HIST) && !request.has(&LIST) {
        return Err(Misuse::Unfit("name a folder of builds, or a file that lists them").into());
    }
    let mut options = search(request)?;
    let is_checked_first = !options.is_noisy() && !options.lazy_ends;
    let history = &mut options.testbed.history;
    if is_checked_first && history.older.is_empty() && !history.looks_back {
        (history.looks_back, options.tries_oldest_first) = (true, true);
    }
    Ok(options)
}

fn search(request: &Request) -> Result<Search> {
    if request.command.is_empty() && !request.has(&ASK) && !request.has(&INPUT) {
        let missing = "name a test after `--`, or give --ask to be the judge yourself";
        return Err(Misuse::Unfit(missing).into());
    }
    let options = firstbad_bisect_run::flags::options(&as_run(request))?;
    Ok(Search { repeat_seconds: REPEAT_SECONDS, ..options })
}

pub fn row(request: &mut Request) -> Result<firstbad_row_bisect::Options> {
    if let Some(file) = operand(request)? {
        request.forbid(&[CSV], "names a second file")?;
        request.imply(&CSV, file);
    }
    if !request.has(&CSV) || request.command.is_empty() && !request.has(&LOADER) {
        return Err(Misuse::Unfit("name the file, and after `--` the loader").into());
    }
    let mut options = firstbad_row_bisect::flags::options(&as_run(request))?;
    options.windows_above = (!request.has(&FRAGMENTS)).then_some(LARGE_FILE_BYTES);
    if request.last_of(&[FIELD, NO_FIELD]).is_none() {
        (options.search.fields, options.search.trusts_named_cell) = (true, true);
    }
    options.search.spare_seconds = if options.search.fields { REPEAT_SECONDS } else { 0.0 };
    Ok(options)
}

pub fn hunk(request: &mut Request) -> Result<SetSearch> {
    request.forbid(&[ITEMS], "is for `firstbad item`")?;
    request.forbid(&[OLD, NEW], "is for `firstbad pin`")?;
    let is_recalled = request.command.is_empty();
    if is_recalled {
        let is_named = request.has(&HUNKS) || request.has(&UNCOMMITTED);
        *request = with_last_test(request, is_named, hunks::request)?;
    }
    if !request.has(&GIT) {
        request.imply(&GIT, ".");
    }
    match operand(request)? {
        Some(revision) => {
            request.forbid(&[HUNKS, UNCOMMITTED], "cannot go with a commit")?;
            request.imply(&HUNKS, revision);
        }
        None if !request.has(&HUNKS) => request.imply(&UNCOMMITTED, ""),
        None => {}
    }
    let mut options = set(&as_run(request))?;
    if let Some(firstbad_set_bisect::Source::Hunks { git, .. }) = &mut options.source {
        let last = State::find().ok().filter(|_| is_recalled).and_then(|it| it.last_search());
        let had_them = |it: &Settings| it.judge.with.iter().any(|it| it == NEW_TESTS);
        git.takes_tests = last.map(|it| Case::from(&it.result).ran_with(had_them));
    }
    Ok(options)
}

/// `typed`, after the test of the last search here and, unless it `is_named` what to search, its
/// culprit. `deeper` makes a request of those two.
fn with_last_test(
    typed: &Request,
    is_named: bool,
    deeper: fn(&Request, Option<&str>) -> Request,
) -> Result<Request> {
    let refuse = |why: &str| {
        Error::from(FrontError::NoLastTest { why: why.into(), name: typed.name.clone() })
    };
    let last = State::find().ok().and_then(|state| state.last_search());
    let Remembered { result: last, typed: earlier } =
        last.ok_or_else(|| refuse("no search of commits is remembered for this directory"))?;
    if let Some(why) = hunks::obstacle(&last) {
        return Err(refuse(&format!("the last search here {why}")));
    }
    let search = Case::from(&last);
    let is_named = is_named || !typed.operands().is_empty();
    let culprit = search.culprit().filter(|_| !is_named).map(|id| search.short(id));
    if culprit.is_none() && !is_named && !last.has_old_newer_end() {
        return Err(refuse("the last search here found no commit"));
    }
    let earlier = if earlier.is_empty() { &last.origin.command } else { &earlier };
    let is_gits = earlier.first().is_some_and(|it| it.ends_with("git-firstbad"));
    let kind = if is_gits { GIT_FIRSTBAD } else { COMMIT };
    let earlier = Request::of_subcommand(&kind, earlier.iter().map(OsString::from))?;
    Ok(deeper(&earlier, culprit).followed_by(typed.clone()))
}

pub fn deps(request: &mut Request) -> Result<firstbad_deps::Options> {
    if request.command.is_empty() {
        *request = with_last_test(request, request.has(&SINCE), hunks::request_for_upgrades)?;
    }
    request.imply(&GIT, ".");
    firstbad_deps::flags::options(&as_run(request), ends(request)?)
}

pub fn item(request: &mut Request) -> Result<SetSearch> {
    request.forbid(&[GIT, OLD, NEW], "is not for a list of items")?;
    if let Some(file) = operand(request)? {
        request.forbid(&[ITEMS], "names a second list")?;
        request.imply(&ITEMS, file);
    } else if !request.has(&ITEMS) {
        return Err(Misuse::Unfit("name a file with an item on each line").into());
    }
    let (is_one_line, mut request) = (request.command.len() == 1, as_run(request));
    // In a line for the shell, the items must stay apart, and stay text.
    if let ([_, _, script], true) = (&mut request.command[..], is_one_line)
        && let Some(text) =
            script.to_str().filter(|text| text.split(' ').any(|it| it == ITEMS_MARK))
    {
        *script = text.replace(&format!(" {ITEMS_MARK}"), r#" "$@""#).into();
        request.command.extend(["sh", ITEMS_MARK].map(OsString::from));
    }
    set(&request)
}

pub fn pin(request: &mut Request) -> Result<SetSearch> {
    request.forbid(&[GIT, ITEMS], "is not for pins")?;
    match request.operands().to_vec()[..] {
        [ref old, ref new] => {
            request.forbid(&[OLD, NEW], "names a third file")?;
            request.imply(&OLD, old);
            request.imply(&NEW, new);
        }
        [] if request.has(&OLD) || request.has(&NEW) => {}
        _ => {
            let wanted = "name two files: the pins with which the test passes, and then those with \
                          which it fails";
            return Err(Misuse::Unfit(wanted).into());
        }
    }
    set(&as_run(request))
}

fn set(request: &Request) -> Result<SetSearch> {
    let options = firstbad_set_bisect::flags::options(request)?;
    Ok(SetSearch { repeat_seconds: REPEAT_SECONDS, ..options })
}

pub fn verify(request: &mut Request) -> Result<firstbad_verify::Options> {
    if !(request.has(&HIST) || request.has(&LIST)) || !request.operands().is_empty() {
        imply_commits(request)?;
    }
    if request.has(&GIT) && !request.has(&GOOD) {
        return Err(Misuse::Unfit("name a good commit, as in `firstbad verify v1.2 -- …`").into());
    }
    firstbad_verify::flags::options(&as_run(request))
}

/// The results to report on. With none, it is about the last search here.
pub fn report(request: &Request) -> Result<Vec<PathBuf>> {
    let mut results: Vec<PathBuf> = request.operands().iter().map(PathBuf::from).collect();
    for (flag, name) in RESULTS {
        let usual = request.path(&DIR).map(|dir| dir.join(name));
        results.extend(request.path(&flag).or(usual.filter(|path| path.exists())));
    }
    if let Some(dir) = request.path(&DIR).filter(|_| results.is_empty()) {
        return Err(FrontError::NoResult(dir).into());
    }
    Ok(results)
}

pub fn judge(request: &Request) -> Result<firstbad_judge::Options> {
    firstbad_judge::flags::options(&as_run(request))
}

/// With the command as it is to run.
fn as_run(request: &Request) -> Request {
    let mut request = request.clone();
    request.command = through_shell(request.command);
    request
}

fn operand(request: &Request) -> Result<Option<OsString>> {
    match request.operands() {
        [_, second, ..] => Err(FrontError::OneWordTooMany(second.display().to_string()).into()),
        operands => Ok(operands.first().cloned()),
    }
}

/// Stands for `--git` and both ends.
fn imply_commits(request: &mut Request) -> Result<()> {
    if !request.has(&GIT) {
        request.imply(&GIT, ".");
    }
    let ends = ends(request)?;
    let flags = if request.has(&FIND_FIX) { [&BAD, &GOOD] } else { [&GOOD, &BAD] };
    if ends[1].is_some() {
        request.forbid(&[*flags[1]], "names a second newer end, beside that of the range")?;
    }
    for (flag, end) in flags.into_iter().zip(ends) {
        end.into_iter().for_each(|end| request.imply(flag, end));
    }
    Ok(())
}

/// The older and the newer end of the range, as far as they were typed.
fn ends(request: &Request) -> Result<[Option<String>; 2]> {
    let range = operand(request)?.unwrap_or_default().display().to_string();
    if range.contains("...") && !range.starts_with(":/") {
        return Err(FrontError::ThreeDots(range).into());
    }
    let ends = range.split_once("..").filter(|_| !range.starts_with(":/"));
    let ends: [&str; 2] = ends.unwrap_or((&range, "")).into();
    Ok(ends.map(|end| (!end.is_empty()).then(|| end.to_owned())))
}
