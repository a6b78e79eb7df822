//! The flags that name a history, that describe a judge, and that say how probes run.

use crate::{EXIT_ZERO, Flag, Group, OUT, QUIET, VERBOSE};

pub const GIT: Flag = Flag::path("git", "REPO", "Search the commits of good..bad");
pub const HIST: Flag =
    Flag::path("hist", "DIR", "Search the subdirectories of DIR or, if it has none, its files");
pub const LIST: Flag = Flag::path("list", "FILE", "Search the lines of FILE, in order; - is stdin");
pub const GOOD: Flag = Flag::text(
    "good",
    "NAME",
    "The good end [default: the first build]; for git it may be repeated",
);
pub const BAD: Flag = Flag::text("bad", "NAME", "The bad end [default: the last build, or HEAD]");
pub const HISTORY: Group = Group { title: "History", flags: &[GIT, HIST, LIST, GOOD, BAD] };

pub const FIRST_PARENT: Flag = Flag::switch("first-parent", "Search the main line only");
pub const PATH: Flag =
    Flag::path("path", "PATH", "Suspect the commits that touch PATH first; may be repeated");
pub const COPY: Flag =
    Flag::path("copy", "PATH", "Lay this file or folder into every checkout; may be repeated");
pub const WITH: Flag = Flag::path(
    "with",
    "CHANGE",
    "Lay this commit, range or patch over every commit that lacks it; may be repeated",
);
pub const INCREMENTAL: Flag =
    Flag::switch("incremental", "Keep untracked build output between probes");
pub const FROM_SCRATCH: Flag =
    Flag::switch("from-scratch", "Build each commit from nothing, and not in a copy of your tree");
pub const NO_CHECKOUT: Flag =
    Flag::switch("no-checkout", "Check out no files; BISECT_HEAD names the commit");
pub const GIT_ONLY: Group = Group {
    title: "Git",
    flags: &[FIRST_PARENT, PATH, COPY, WITH, FROM_SCRATCH, INCREMENTAL, NO_CHECKOUT],
};

pub const INPUT: Flag =
    Flag::path("input", "CSV", "Judge a build by running its pipeline.py on this file");
pub const EXPECT: Flag = Flag::text("expect", "INTEGER", "The total that a good pipeline prints");
pub const SETUP: Flag = Flag::text(
    "setup",
    "SHELL",
    "Run this shell command before each probe; if it fails, the build is unknown",
);
pub const MATCH: Flag = Flag::text(
    "match",
    "REGEX",
    "A probe is bad if a line of its output matches; any other failure is unknown",
);
pub const METRIC: Flag = Flag::text(
    "metric",
    "REGEX",
    "Take a number from the output: the first group of the last match",
);
pub const WALL_TIME: Flag = Flag::switch("wall-time", "Take the command's own time, in seconds");
pub const BAD_ABOVE: Flag = Flag::text("bad-above", "X", "A number above X is bad");
pub const BAD_BELOW: Flag = Flag::text("bad-below", "X", "A number below X is bad");
pub const PROVE: Flag =
    Flag::switch("prove", "Check the answer before it is given [default with `-- COMMAND`]");
pub const NO_PROVE: Flag =
    Flag::switch("no-prove", "Trust each verdict, and save the checks of the answer");
pub const JUDGE: Group =
    Group { title: "Judge", flags: &[SETUP, MATCH, TIMEOUT, ON_TIMEOUT, INPUT, EXPECT, PYTHON] };

pub const NUMBERS: Group =
    Group { title: "Numbers", flags: &[METRIC, WALL_TIME, BAD_ABOVE, BAD_BELOW] };

pub const TIMEOUT: Flag =
    Flag::text("timeout", "TIME", "End a probe after this long: 90s, 10m, 0.5 [default: never]");
pub const ON_TIMEOUT: Flag = Flag::choice(
    "on-timeout",
    &["unknown", "bad"],
    "What a probe that times out counts as [default: bad if the bad end times out]",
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
