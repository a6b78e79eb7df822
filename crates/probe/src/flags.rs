//! The flags that say how probes run, and readers for those that need one.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use firstbad_cli::{Args, EXIT_ZERO, Error, Flag, Group, OUT, QUIET, Result, VERBOSE};
use regex::bytes::Regex;

pub use crate::as_argument;
use crate::{Options, find_python};

pub const MOST_JOBS: usize = 1024;

pub const TIMEOUT: Flag =
    Flag::text("timeout", "TIME", "End a probe after this long: 90s, 10m, 0.5 [default: never]");
pub const ON_TIMEOUT: Flag = Flag::choice(
    "on-timeout",
    &["unknown", "bad"],
    "What a probe that times out counts as [default: unknown]",
);
pub const PYTHON: Flag =
    Flag::path("python", "PATH", "The interpreter for pipelines and loaders [default: python3]");
pub const LOGS: Flag = Flag::path("logs", "DIR", "Keep each probe's whole output in a file here");
pub const JOBS: Flag = Flag::text("jobs", "N", "Run N probes at once [default: 1]").short('j');
pub const JOURNAL: Flag =
    Flag::path("journal", "FILE", "Record each verdict here, and reuse those already recorded");
pub const RETRY_UNKNOWN: Flag =
    Flag::switch("retry-unknown", "Ask again where the journal says unknown");
pub const LAUNCHER: Flag = Flag::text(
    "launcher",
    "COMMAND",
    "Send every probe through this command, such as 'srun -N1 -n1 --exact'",
);
pub const WORK_DIR: Flag = Flag::path(
    "work-dir",
    "DIR",
    "Put checkouts and scratch files here, where all nodes see them [default: $TMPDIR]",
);

/// Only a subcommand has it.
pub const FRESH: Flag = Flag::switch("fresh", "Begin without what earlier searches have seen");

/// The flags that every searcher has.
pub const MANY_PROBES: Group = Group {
    title: "Many probes",
    flags: &[JOBS, JOURNAL, RETRY_UNKNOWN, LOGS, LAUNCHER, WORK_DIR],
};

/// Those that are of no use to someone else who repeats a search.
pub const LOCAL: [Flag; 10] =
    [OUT, JOURNAL, RETRY_UNKNOWN, LOGS, WORK_DIR, LAUNCHER, QUIET, VERBOSE, EXIT_ZERO, FRESH];

/// Reads all of them but those that belong to the judge.
pub fn options(args: &Args) -> Result<Options> {
    if !args.has(&JOURNAL) {
        args.forbid(&[RETRY_UNKNOWN], "needs --journal")?;
    }
    let launcher = args.read(&LAUNCHER, "a command, quoted as in a shell", |line| {
        shlex::split(line).filter(|words| !words.is_empty())
    })?;
    Ok(Options {
        timeout: args.duration(&TIMEOUT)?,
        timeout_is_bad: timeout_is_bad(args)?,
        echo: args.has(&VERBOSE),
        tells_subjects: !args.has(&QUIET),
        by_hand: false,
        jobs: args.count(&JOBS, 1..=MOST_JOBS)?.and_then(NonZeroUsize::new),
        journal: args.path(&JOURNAL),
        retry_unknown: args.has(&RETRY_UNKNOWN),
        logs: args.path(&LOGS),
        launcher: launcher.unwrap_or_default(),
        work_dir: args.path(&WORK_DIR),
        out: args.out(),
        command: args.words(),
    })
}

/// The interpreter of `--python`, as an absolute path.
pub fn python(args: &Args) -> Result<PathBuf> {
    find_python(args.path(&PYTHON).as_deref())
}

/// The value of a flag that takes a regular expression, and how many groups it has.
pub fn pattern(args: &Args, flag: &Flag) -> Result<Option<(String, usize)>> {
    let Some(pattern) = args.text(flag)? else { return Ok(None) };
    match Regex::new(&pattern) {
        Ok(regex) => Ok(Some((pattern, regex.captures_len() - 1))),
        Err(error) => Err(Error::Usage(format!("{flag} is no regular expression: {error}"))),
    }
}

pub fn timeout_is_bad(args: &Args) -> Result<bool> {
    let is_bad = args.choice(&ON_TIMEOUT)? == Some("bad");
    if is_bad && !args.has(&TIMEOUT) {
        return Err(Error::Usage("--on-timeout bad needs --timeout".to_owned()));
    }
    Ok(is_bad)
}
