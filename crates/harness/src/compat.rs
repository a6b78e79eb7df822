//! Released items that the tools no longer use. They print, as they always did.

use std::path::PathBuf;

use firstbad_cli::console::shared_events;
use firstbad_cli::{Answer, Args, Flag, Result};
use firstbad_history::History;
use firstbad_probe::{Driver, Record, Runner, Scratch};
use firstbad_results::{Origin, Run};

use crate::testbed::keep_out_of;
use crate::{Harness, Judge, flags, run_of};

/// A [`Testbed`](crate::Testbed) that is made of flags.
pub struct Plan<'a> {
    pub args: &'a Args,
    pub history: History,
    pub judge: Judge,
    pub answer: Answer,
    pub scratch: Scratch,
    runner: Runner,
    inputs: Vec<PathBuf>,
}

impl<'a> Plan<'a> {
    pub fn new(args: &'a Args, history: History, judge: Judge) -> Result<Self> {
        let inputs = [history.inputs(), judge.inputs()].concat();
        keep_out_of(&history, &firstbad_probe::flags::options(args)?)?;
        let answer = Answer::from_args(args, &inputs)?;
        let runner = Runner::from_args(args, &inputs)?;
        let scratch = Scratch::from_args(args, &inputs)?;
        Ok(Self { args, history, judge, answer, scratch, runner, inputs })
    }

    pub fn driver<'d>(&'d self, harness: &'d Harness<'d>) -> Result<Driver<'d, Harness<'d>>> {
        Driver::from_args(self.args, &self.inputs, harness, &self.runner, &self.scratch)
    }

    pub fn origin(&self) -> Origin {
        let directory = std::env::current_dir().unwrap_or_default();
        Origin::new(self.args.words(), directory.to_string_lossy().into_owned())
    }

    pub fn names(&self, builds: impl IntoIterator<Item = usize>) -> Vec<String> {
        self.history.names(builds)
    }

    /// The part of a result's `runs` that both tools have.
    pub fn run(&self, record: &Record<usize>) -> Run {
        run_of(&self.history, record)
    }

    /// A line to paste: `tool` with those of `flags` that were given, `more`, and the same test.
    pub fn command_line(&self, tool: &str, flags: &[Flag], more: &[&str]) -> String {
        let keeps = |flag: &Flag| flags.iter().any(|kept| kept.long == flag.long);
        self.args.command_line().for_tool(tool, keeps, more)
    }
}

impl Judge {
    pub fn from_args(args: &Args) -> Result<Self> {
        Self::new(&flags::judge_of_builds(args)?, &firstbad_probe::flags::options(args)?)
    }
}

impl<'a> Harness<'a> {
    pub fn new(plan: &'a Plan, repeats_are_warm: bool) -> Result<Self> {
        let (subject, events) = ((&plan.history, &plan.judge), shared_events().clone());
        Self::prepared(subject, plan.scratch.path(), repeats_are_warm, events)
    }
}
