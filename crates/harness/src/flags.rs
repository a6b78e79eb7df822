//! The flags that describe a judge.

use firstbad_cli::{Flag, Group};
use firstbad_probe::flags::{ON_TIMEOUT, PYTHON, TIMEOUT};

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

pub const JUDGE: Group =
    Group { title: "Judge", flags: &[SETUP, MATCH, TIMEOUT, ON_TIMEOUT, INPUT, EXPECT, PYTHON] };
pub const NUMBERS: Group =
    Group { title: "Numbers", flags: &[METRIC, WALL_TIME, BAD_ABOVE, BAD_BELOW] };
