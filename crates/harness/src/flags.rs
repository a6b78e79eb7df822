//! The flags that describe a judge.

use std::ffi::OsString;

use firstbad_cli::{Args, Error, Flag, Group, Result};
use firstbad_probe::flags::{ON_TIMEOUT, PYTHON, TIMEOUT, pattern};
use firstbad_verdict::Direction;

use crate::measure::{Measure, finite};
use crate::{JudgeOptions, Options, Test};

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

pub fn options(args: &Args, direction: Direction) -> Result<Options> {
    Ok(Options {
        judge: judge_of_builds(args)?,
        history: firstbad_history::flags::options(args, direction)?,
        probes: firstbad_probe::flags::options(args)?,
    })
}

pub fn judge_of_builds(args: &Args) -> Result<JudgeOptions> {
    let mut test = None;
    if !args.command.is_empty() {
        args.forbid(&[INPUT, EXPECT], "is for pipelines, and cannot go with `-- COMMAND`")?;
        test = Some(Test::Command(args.command.clone()));
    } else if args.has(&INPUT) || args.has(&EXPECT) {
        args.forbid(&[&[MATCH, ON_TIMEOUT], NUMBERS.flags].concat(), "needs `-- COMMAND`")?;
        let (input, expect) = (args.required(&INPUT)?.into(), args.required(&EXPECT)?);
        test = Some(Test::Pipeline { input, expect: expect.display().to_string() });
    }
    judge(args, test)
}

/// `test`, with the flags that every judge takes.
pub fn judge(args: &Args, test: Option<Test>) -> Result<JudgeOptions> {
    Ok(JudgeOptions {
        test,
        setup: args.value(&SETUP).map(OsString::from),
        python: args.path(&PYTHON),
        pattern: pattern(args, &MATCH)?.map(|(pattern, _)| pattern),
        measure: measure(args)?,
        ..JudgeOptions::default()
    })
}

/// The last of `--prove` and `--no-prove`.
pub fn prove(args: &Args) -> Option<bool> {
    args.last_of(&[PROVE, NO_PROVE]).map(|flag| *flag == PROVE)
}

/// A pattern whose first group is a number.
pub fn number_pattern(args: &Args, flag: &Flag, example: &str) -> Result<Option<String>> {
    match pattern(args, flag)? {
        Some((_, 0)) => {
            Err(Error::Usage(format!("{flag} needs a group around the number, as in {example}")))
        }
        found => Ok(found.map(|(pattern, _)| pattern)),
    }
}

fn measure(args: &Args) -> Result<Option<Measure>> {
    args.at_most_one(&[METRIC, WALL_TIME, MATCH])?;
    if !args.has(&METRIC) && !args.has(&WALL_TIME) {
        args.forbid(&[BAD_ABOVE, BAD_BELOW], "needs --metric or --wall-time")?;
        return Ok(None);
    }
    let pattern = number_pattern(args, &METRIC, r"'took ([0-9.]+) ms'")?;
    let bad_above = args.read(&BAD_ABOVE, "a number", finite)?;
    let bad_below = args.read(&BAD_BELOW, "a number", finite)?;
    if bad_below.zip(bad_above).is_some_and(|(below, above)| below > above) {
        return Err(Error::Usage("--bad-below is over --bad-above, so nothing is good".to_owned()));
    }
    Ok(Some(Measure { pattern, bad_above, bad_below }))
}
