//! What `bisect-run` and `verify` both make of their flags before the first probe.

use std::path::PathBuf;

use firstbad_cli::text::shell_line;
use firstbad_cli::{Answer, Args, Error, Flag, Result};
use firstbad_history::History;
use firstbad_probe::flags::{LOGS, WORK_DIR};
use firstbad_probe::{Driver, Record, Runner, Scratch};
use firstbad_results::{Origin, Run};

use crate::{Harness, Judge};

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
        for (flag, folder) in [LOGS, WORK_DIR].iter().filter_map(|f| Some((f, args.path(f)?))) {
            if history.would_take_for_a_build(&folder) {
                let folder = folder.display();
                return Err(Error::Input(format!(
                    "{flag} {folder} would change the history, as one more build; name another place"
                )));
            }
        }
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
        builds.into_iter().map(|build| self.history.name(build).to_owned()).collect()
    }

    /// The part of a result's `runs` that both tools have.
    pub fn run(&self, record: &Record<usize>) -> Run {
        Run {
            name: self.history.name(record.probe).to_owned(),
            position: self.history.graph.position(record.probe),
            verdict: record.verdict,
            reason: record.judged.reason.clone(),
            seconds: record.seconds,
            left: None,
            span: None,
            role: None,
            value: record.judged.value,
            reused: record.reused,
        }
    }

    /// A line to paste: `tool` with those of `flags` that were given, `more`, and the same test.
    pub fn command_line(&self, tool: &str, flags: &[Flag], more: &[&str]) -> String {
        let mut words = vec![self.args.sibling(tool)];
        words.extend(self.args.repeat(flags));
        words.extend(more.iter().map(|&word| word.to_owned()));
        if !self.args.command.is_empty() {
            words.push("--".to_owned());
            words.extend(self.args.command.iter().map(|word| word.to_string_lossy().into_owned()));
        }
        shell_line(words)
    }
}
