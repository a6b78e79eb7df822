//! Reads the flags that the searches share.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use firstbad_cli::flags::*;
use firstbad_cli::{Flag, Misuse, QUIET, Request, VERBOSE};
use firstbad_history::git::Files;
use firstbad_history::{Builds, GitOptions};
use firstbad_verdict::{Direction, Result};
use regex::bytes::Regex;

use crate::measure::{Measure, finite};
use crate::messages::EngineError;
use crate::{JudgeOptions, RunOptions, Test, Testbed};

const MOST_JOBS: usize = 1024;

pub fn testbed(request: &Request, direction: Direction) -> Result<Testbed> {
    Ok(Testbed {
        judge: judge_of_builds(request)?,
        history: history(request, direction)?,
        probes: probes(request)?,
    })
}

pub fn judge_of_builds(request: &Request) -> Result<JudgeOptions> {
    let mut test = None;
    if !request.command.is_empty() {
        request.forbid(&[INPUT, EXPECT], "is for pipelines, and cannot go with `-- COMMAND`")?;
        test = Some(Test::Command(request.command.clone()));
    } else if request.has(&INPUT) || request.has(&EXPECT) {
        request.forbid(&[&[MATCH, ON_TIMEOUT], NUMBERS.flags].concat(), "needs `-- COMMAND`")?;
        let (input, expect) = (request.required(&INPUT)?.into(), request.required(&EXPECT)?);
        test = Some(Test::Pipeline { input, expect: expect.display().to_string() });
    }
    judge(request, test)
}

/// `test`, with the flags that every judge takes.
pub fn judge(request: &Request, test: Option<Test>) -> Result<JudgeOptions> {
    Ok(JudgeOptions {
        test,
        setup: request.value(&SETUP).map(OsString::from),
        python: request.path(&PYTHON),
        pattern: pattern(request, &MATCH)?.map(|(pattern, _)| pattern),
        measure: measure(request)?,
        prove: request.last_of(&[PROVE, NO_PROVE]).map(|flag| *flag == PROVE),
        ..JudgeOptions::default()
    })
}

/// A pattern whose first group is a number.
pub fn number_pattern(
    request: &Request,
    flag: &Flag,
    example: &'static str,
) -> Result<Option<String>> {
    match pattern(request, flag)? {
        Some((_, 0)) => Err(EngineError::NoGroup { flag: *flag, example }.into()),
        found => Ok(found.map(|(pattern, _)| pattern)),
    }
}

fn measure(request: &Request) -> Result<Option<Measure>> {
    request.at_most_one(&[METRIC, WALL_TIME, MATCH])?;
    if !request.has(&METRIC) && !request.has(&WALL_TIME) {
        request.forbid(&[BAD_ABOVE, BAD_BELOW], "needs --metric or --wall-time")?;
        return Ok(None);
    }
    let pattern = number_pattern(request, &METRIC, r"'took ([0-9.]+) ms'")?;
    let bad_above = request.read(&BAD_ABOVE, "a number", finite)?;
    let bad_below = request.read(&BAD_BELOW, "a number", finite)?;
    if bad_below.zip(bad_above).is_some_and(|(below, above)| below > above) {
        return Err(Misuse::Unfit("--bad-below is over --bad-above, so nothing is good").into());
    }
    Ok(Some(Measure { pattern, bad_above, bad_below }))
}

fn history(request: &Request, direction: Direction) -> Result<firstbad_history::Options> {
    request.at_most_one(&[HIST, LIST, GIT])?;
    let in_line =
        request.path(&HIST).map(Builds::Directory).or(request.path(&LIST).map(Builds::List));
    let builds = git(request)?.map(Builds::Git).or(in_line);
    let [older, newer] = direction.order([GOOD, BAD]);
    let older = request.all(&older).map(|typed| typed.to_string_lossy().into_owned()).collect();
    Ok(firstbad_history::Options {
        builds,
        older,
        newer: request.text(&newer)?,
        direction,
        looks_back: false,
    })
}

/// `--git`, and the flags that need it.
pub fn git(request: &Request) -> Result<Option<GitOptions>> {
    let Some(repository) = request.path(&GIT) else {
        return request.forbid(GIT_ONLY.flags, "needs --git").map(|()| None);
    };
    request.at_most_one(&[NO_CHECKOUT, INCREMENTAL, FROM_SCRATCH])?;
    let files = match (request.has(&NO_CHECKOUT), request.has(&INCREMENTAL)) {
        (true, _) => Files::None,
        (_, true) => Files::Incremental,
        _ => Files::Clean,
    };
    request.at_most_one(&[NO_CHECKOUT, WITH, builds::SUBMODULE])?;
    let [paths, copies, with] =
        [PATH, COPY, WITH].map(|flag| request.all(&flag).map(PathBuf::from).collect());
    // Where no repository was named, it is the one around the user.
    let (first_parent, is_at_hand) = (request.has(&FIRST_PARENT), request.implies(&GIT));
    Ok(Some(GitOptions {
        repository,
        first_parent,
        paths,
        copies,
        with,
        files,
        is_at_hand,
        from_scratch: request.has(&FROM_SCRATCH),
        submodule: request.path(&builds::SUBMODULE),
        own_lock: None,
        takes_tests: None,
    }))
}

/// Reads all of them but those that belong to the judge.
pub fn probes(request: &Request) -> Result<RunOptions> {
    if !request.has(&JOURNAL) {
        request.forbid(&[RETRY_UNKNOWN], "needs --journal")?;
    }
    let launcher = request.read(&LAUNCHER, "a command, quoted as in a shell", |line| {
        shlex::split(line).filter(|words| !words.is_empty())
    })?;
    Ok(RunOptions {
        timeout: request.duration(&TIMEOUT)?,
        timeout_is_bad: timeout_is_bad(request)?,
        timeout_is_unknown: request.choice(&ON_TIMEOUT)? == Some("unknown"),
        echo: request.has(&VERBOSE),
        tells_subjects: !request.has(&QUIET),
        by_hand: false,
        memory: None,
        max_probes: request.count(&builds::MAX_PROBES, 1..=usize::MAX)?,
        jobs: request.count(&JOBS, 1..=MOST_JOBS)?.and_then(NonZeroUsize::new),
        journal: request.path(&JOURNAL),
        retry_unknown: request.has(&RETRY_UNKNOWN),
        logs: request.path(&LOGS),
        launcher: launcher.unwrap_or_default(),
        work_dir: request.path(&WORK_DIR),
        out: request.out(),
        command: request.typed.clone(),
    })
}

/// The value of a flag that takes a regular expression, and how many groups it has.
fn pattern(request: &Request, flag: &Flag) -> Result<Option<(String, usize)>> {
    let Some(pattern) = request.text(flag)? else { return Ok(None) };
    match Regex::new(&pattern) {
        Ok(regex) => Ok(Some((pattern, regex.captures_len() - 1))),
        Err(error) => Err(EngineError::NoPattern { flag: *flag, error }.into()),
    }
}

fn timeout_is_bad(request: &Request) -> Result<bool> {
    let is_bad = request.choice(&ON_TIMEOUT)? == Some("bad");
    if is_bad && !request.has(&TIMEOUT) {
        return Err(Misuse::Unfit("--on-timeout bad needs --timeout").into());
    }
    Ok(is_bad)
}
