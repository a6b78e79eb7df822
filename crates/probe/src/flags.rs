//! The flags that say how probes run, and readers for those that need one.

use std::path::{Path, PathBuf};

use firstbad_cli::{Args, Error, Flag, Group, Result};
use regex::bytes::Regex;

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
pub const LAUNCHER: Flag =
    Flag::text("launcher", "COMMAND", "Send every probe through this command, such as 'srun -N1'");
pub const WORK_DIR: Flag = Flag::path(
    "work-dir",
    "DIR",
    "Put checkouts and scratch files here, where all nodes see them [default: $TMPDIR]",
);

/// The flags that [`Driver`](crate::Driver) reads, for every searcher.
pub const MANY_PROBES: Group = Group {
    title: "Many probes",
    flags: &[JOBS, JOURNAL, RETRY_UNKNOWN, LOGS, LAUNCHER, WORK_DIR],
};

/// The interpreter of `--python`, as an absolute path.
pub fn python(args: &Args) -> Result<PathBuf> {
    let name = args.path(&PYTHON).unwrap_or_else(|| "python3".into());
    let found = which::which(&name).ok().and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| {
        Error::Input(format!(
            "cannot find the interpreter `{}`; install it, or name one with --python",
            name.display()
        ))
    })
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

/// `path` in a form that no program takes for a flag.
pub fn as_argument(path: &Path) -> PathBuf {
    let looks_like_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    if looks_like_flag { Path::new(".").join(path) } else { path.to_owned() }
}
