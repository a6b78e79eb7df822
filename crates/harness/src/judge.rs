//! A judge: a setup, then the pipeline or a command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firstbad_cli::text::excerpt;
use firstbad_cli::{Args, Error, Result};
use firstbad_probe::flags::ON_TIMEOUT;
use firstbad_probe::{Judged, Kind, Placeholders, Report, Stage, Task, Watch, scripts_among};
use firstbad_verdict::Verdict;

use crate::command::Command;
use crate::flags::{EXPECT, INPUT, MATCH, NUMBERS, SETUP};
use crate::pipeline::{Pipeline, SCRIPT};

pub(crate) enum Test {
    Pipeline(Pipeline),
    Command(Command),
}

pub struct Judge {
    pub(crate) setup: Option<OsString>,
    pub(crate) test: Test,
}

impl Judge {
    pub fn from_args(args: &Args) -> Result<Self> {
        let test = if !args.command.is_empty() {
            args.forbid(&[INPUT, EXPECT], "is for pipelines, and cannot go with `-- COMMAND`")?;
            Test::Command(Command::from_args(args)?)
        } else if args.has(&INPUT) || args.has(&EXPECT) {
            args.forbid(&[&[MATCH, ON_TIMEOUT], NUMBERS.flags].concat(), "needs `-- COMMAND`")?;
            Test::Pipeline(Pipeline::from_args(args)?)
        } else {
            let missing = "name a test with `-- COMMAND`, or give --input CSV --expect INTEGER";
            return Err(Error::Usage(missing.to_owned()));
        };
        Ok(Self { setup: args.value(&SETUP).map(OsString::from), test })
    }

    /// Whether probes give only numbers, and no good or bad.
    pub fn only_measures(&self) -> bool {
        matches!(&self.test, Test::Command(Command { measure: Some(m), .. }) if !m.has_threshold())
    }

    /// The command as it was typed; nothing for a pipeline.
    pub(crate) fn words(&self) -> &[OsString] {
        if let Test::Command(command) = &self.test { &command.words } else { &[] }
    }

    /// A program such as `./test.sh`: a path, and neither absolute nor made from a placeholder.
    pub(crate) fn relative_program(&self) -> Option<&Path> {
        let program = Path::new(self.words().first()?);
        let has = |byte: u8| program.as_os_str().as_encoded_bytes().contains(&byte);
        (program.is_relative() && has(b'/') && !has(b'{')).then_some(program)
    }

    /// The caller's scripts that the command and the setup name.
    pub(crate) fn scripts(&self) -> Vec<PathBuf> {
        scripts_among(self.words(), self.setup.as_ref())
    }

    pub(crate) fn input(&self) -> Option<&PathBuf> {
        if let Test::Pipeline(pipeline) = &self.test { Some(&pipeline.input) } else { None }
    }

    /// The caller's files that the judge reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.scripts().into_iter().chain(self.input().cloned()).collect()
    }

    /// The verdict on a build that has no pipeline, and no setup to make one.
    pub fn lacks_pipeline(&self, build: &Path) -> Option<Judged> {
        (self.input().is_some() && self.setup.is_none() && !build.join(SCRIPT).is_file())
            .then(|| Judged::new(Verdict::Unknown, format!("the build has no {SCRIPT}")))
    }

    pub fn task(&self, values: &Placeholders) -> Task {
        let (command, watch) = match &self.test {
            Test::Pipeline(pipeline) => (
                pipeline.command(Path::new(values.path.unwrap_or_default())),
                Watch { totals: true, ..Watch::default() },
            ),
            Test::Command(command) => {
                let metric = command.measure.as_ref().and_then(|measure| measure.pattern.clone());
                let watch = Watch { pattern: command.pattern.clone(), metric, totals: false };
                (values.in_command(&command.words), watch)
            }
        };
        let setup = self.setup.as_ref().map(|setup| values.in_shell(setup));
        Task { setup, command, watch, environment: values.environment(), ..Task::default() }
    }

    /// `is_end` is true for a build where the judge must be able to run.
    pub fn verdict(&self, report: &Report, is_end: bool) -> Result<Judged> {
        let ending = &report.ending;
        match (report.stage, &self.test) {
            (Stage::Setup, _) if is_end && ending.kind() == Kind::CannotRun => {
                Err(Error::Input(format!(
                    "the setup {ending}\n{}\nCheck that all that --setup calls exists and is executable.",
                    excerpt(&report.seen.tail, 10)
                )))
            }
            (Stage::Setup, _) => {
                Ok(Judged::of(report, Verdict::Unknown, format!("the setup {ending}")))
            }
            (Stage::Command, Test::Pipeline(pipeline)) => pipeline.verdict(report),
            (Stage::Command, Test::Command(command)) => command.verdict(report, is_end),
        }
    }
}
