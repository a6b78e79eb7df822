//! A judge: a setup, then a command, and the rules that make a verdict of how they ended.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use firstbad_process::{Kind, Report, Stage, Task, Watch};
use firstbad_search::failure::{Failure, without_scratch};
use firstbad_verdict::secrets::{Secrets, Text};
use firstbad_verdict::text::{clipped, excerpt, shell_line};
use firstbad_verdict::{Error, Events, IoContext, Result, Verdict};

use crate::judged::Oddity;
use crate::messages::{EngineError, EngineWarning};
use crate::pipeline::{Pipeline, SCRIPT};
use crate::rules::{self, Fate, Rules};
use crate::toolchains::python::find_python;
use crate::toolchains::shell::{as_argument, script_text, scripts_among};
use crate::{JudgeOptions, Judged, Placeholders, RunOptions, Test};

/// A quoted line is cut there.
const LINE_CHARS: usize = 190;

pub struct Judge {
    pub options: JudgeOptions,
    pub(crate) timeout_is_bad: bool,
    timeout_is_unknown: bool,
    pub(crate) rules: &'static Rules,
    /// The command; nothing for a pipeline.
    pub words: Vec<OsString>,
    pub(crate) pipeline: Option<Pipeline>,
    secrets: Secrets,
}

impl Judge {
    /// The command as one text, in which to look for names.
    pub fn command_text(&self) -> String {
        self.words.join(" ".as_ref()).display().to_string()
    }

    /// Finds the interpreter, checks that the input or the script can be read, and learns the secrets.
    pub fn new(options: &JudgeOptions, probes: &RunOptions, events: &Events) -> Result<Self> {
        let (python, nothing) = (options.python.as_deref(), Test::Command(Vec::new()));
        let test = options.test.as_ref().or(options.by_hand.then_some(&nothing));
        let (rules, words, pipeline) = match test.ok_or(EngineError::NoTest)? {
            Test::Command(words) => (&rules::TEST, words.clone(), None),
            Test::Loader(words) => (&rules::LOADER, words.clone(), None),
            Test::Pipeline { input, expect } => {
                (&rules::TEST, Vec::new(), Some(Pipeline::new(input, expect, python)?))
            }
            Test::LoaderScript(script) => {
                File::open(script).cannot("read the loader", script)?;
                if script.is_dir() && !script.join("__main__.py").exists() {
                    return Err(std::io::ErrorKind::IsADirectory).cannot("run the loader", script);
                }
                let words = [find_python(python)?, as_argument(script)];
                (&rules::LOADER_SCRIPT, words.map(OsString::from).into(), None)
            }
        };
        let RunOptions { timeout_is_bad, timeout_is_unknown, .. } = *probes;
        let secrets = events.secrets.clone();
        let typed = words.iter().chain(&options.setup).map(|word| word.display().to_string());
        secrets.learn_command(&Vec::from_iter(typed));
        secrets.learn_command(&probes.command);
        let judge = Self {
            options: options.clone(),
            timeout_is_bad,
            timeout_is_unknown,
            rules,
            words,
            pipeline,
            secrets,
        };
        for script in judge.scripts().iter().filter_map(|it| script_text(it)) {
            judge.secrets.learn_script(&script);
        }
        Ok(judge)
    }

    pub(crate) fn is_loader(&self) -> bool {
        matches!(self.options.test, Some(Test::Loader(_) | Test::LoaderScript(_)))
    }

    /// Whether it gets `{}` on stdin, since it is a loader that names none.
    pub fn reads_stdin(&self) -> bool {
        matches!(&self.options.test, Some(Test::Loader(words)) if !Placeholders::has_path(words))
    }

    /// A program such as `./test.sh`: a path, and neither absolute nor made from a placeholder.
    pub(crate) fn relative_program(&self) -> Option<&Path> {
        let program = Path::new(self.words.first()?);
        let has = |byte: u8| program.as_os_str().as_encoded_bytes().contains(&byte);
        (program.is_relative() && has(b'/') && !has(b'{')).then_some(program)
    }

    /// The caller's scripts that the command and the setup name.
    pub fn scripts(&self) -> Vec<PathBuf> {
        let setup = self.options.setup.as_ref();
        match &self.options.test {
            Some(Test::LoaderScript(path)) => {
                [scripts_among(&[], setup), vec![path.clone()]].concat()
            }
            _ => scripts_among(&self.words, setup),
        }
    }

    pub(crate) fn input(&self) -> Option<&PathBuf> {
        self.pipeline.as_ref().map(|pipeline| &pipeline.input)
    }

    /// The caller's files that the judge reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.scripts().into_iter().chain(self.input().cloned()).collect()
    }

    /// The verdict on a build that has no pipeline, and no setup to make one.
    pub fn lacks_pipeline(&self, build: &Path) -> Option<Judged> {
        (self.input().is_some() && self.options.setup.is_none() && !build.join(SCRIPT).is_file())
            .then(|| Judged::new(Verdict::Unknown, format!("the build has no {SCRIPT}")))
    }

    pub fn task(&self, values: &Placeholders) -> Task {
        let JudgeOptions { test, setup, pattern, measure, count, .. } = &self.options;
        let path = Path::new(values.path.unwrap_or_default());
        let command = match (&self.pipeline, test) {
            (Some(pipeline), _) => pipeline.command(path),
            (_, Some(Test::LoaderScript(_))) => [&self.words[..], &[path.into()]].concat(),
            _ => values.in_command(&self.words),
        };
        let metric = measure.as_ref().and_then(|measure| measure.pattern.clone()).or(count.clone());
        Task {
            setup: setup.as_ref().map(|setup| values.in_shell(setup)),
            command,
            environment: values.environment(),
            stdin: self.reads_stdin().then(|| path.to_owned()),
            watch: Watch { pattern: pattern.clone(), metric, totals: self.pipeline.is_some() },
            ..Task::default()
        }
    }

    /// `is_end` is true for a build where the judge must be able to run.
    pub fn verdict(&self, report: &Report, is_end: bool) -> Result<Judged> {
        let (rules, ending) = (self.rules, &report.ending);
        let subject = if report.stage == Stage::Setup { "the setup " } else { rules.subject };
        let judged =
            |(verdict, more)| Judged::of(report, verdict, format!("{subject}{ending}{more}"));
        let befall = |fate| match (fate, is_end) {
            (Fate::Abort(advice), _) | (Fate::AbortAtEnd(advice), true) => {
                Err(self.broken(report, advice))
            }
            _ => Ok(judged((Verdict::Unknown, ""))),
        };
        let kind = (rules.kind_of)(ending);
        match (report.stage, &self.pipeline) {
            (Stage::Setup, _) if kind == Kind::CannotRun => return befall(rules.setup_cannot_run),
            (Stage::Setup, _) => return befall(rules.setup_fails),
            (_, Some(pipeline)) => return pipeline.verdict(report),
            _ => {}
        }
        let JudgeOptions { pattern, measure, .. } = &self.options;
        let shows_it = self.compares_endings() && report.seen.matched && !ending.asks_to_abort();
        Ok(match (kind, measure, pattern) {
            (Kind::Killed | Kind::CannotRun | Kind::TimedOut, ..) if shows_it => {
                judged(rules.matches)
            }
            (Kind::Killed, ..) => befall(rules.killed)?,
            (Kind::CannotRun, ..) => befall(rules.cannot_run)?,
            (Kind::TimedOut, ..) if self.timeout_is_bad => judged((Verdict::Bad, "")),
            (Kind::TimedOut | Kind::Skipped, ..) => judged((Verdict::Unknown, "")),
            (Kind::Passed, Some(measure), _) => measure.verdict(report),
            (_, Some(_), _) => judged((Verdict::Unknown, ", so it gave no number")),
            _ if report.seen.matched => judged(rules.matches),
            (Kind::Passed, _, Some(_)) => judged(rules.passes_without_match),
            (_, _, Some(_)) => {
                Judged { failed_otherwise: true, ..judged(rules.fails_without_match) }
            }
            (Kind::Passed, ..) => judged((Verdict::Good, "")),
            (Kind::Failed | Kind::Crashed, ..) => judged((Verdict::Bad, "")),
        })
    }

    /// Whether a hang or a high exit code may be the failure that is looked for.
    fn compares_endings(&self) -> bool {
        let options = &self.options;
        options.proves()
            && options.measure.is_none()
            && matches!(options.test, Some(Test::Command(_)))
    }

    pub(crate) fn oddity(&self, report: &Report) -> Option<Oddity> {
        let ending = &report.ending;
        let is_odd = match ending.kind() {
            Kind::TimedOut => !self.timeout_is_bad && !self.timeout_is_unknown,
            kind => kind == Kind::Killed && !ending.tells_of_signal() && !ending.asks_to_abort(),
        };
        let verdict = if self.options.pattern.is_some() { Verdict::Unknown } else { Verdict::Bad };
        let is_open = report.stage == Stage::Command && !report.seen.matched;
        (is_odd && is_open && self.compares_endings()).then_some(Oddity { verdict, abort: None })
    }

    /// What to say of a probe that [`verdict`](Self::verdict) let pass as unknown.
    pub(crate) fn warning(&self, report: &Report) -> Option<EngineWarning> {
        let ending = &report.ending;
        (report.stage == Stage::Command
            && self.pipeline.is_none()
            && !report.seen.matched
            && (self.rules.kind_of)(ending) == Kind::CannotRun)
            .then(|| EngineWarning::SomeCannotRun { line: self.line(), ending: ending.clone() })
    }

    fn line(&self) -> String {
        let words = self.words.iter().map(|word| word.display().to_string());
        shell_line(self.secrets.clean_command(&Vec::from_iter(words)))
    }

    fn broken(&self, report: &Report, advice: &'static str) -> Error {
        let setup = self.options.setup.as_ref().filter(|_| report.stage == Stage::Setup);
        let who = match setup.map(|it| self.secrets.clean(&it.to_string_lossy(), Text::Output)) {
            Some(setup) => format!("the setup `{setup}`"),
            None if self.is_loader() => format!("the loader `{}`", self.line()),
            None => format!("the test `{}`", self.line()),
        };
        let output = Some(&report.seen.tail).filter(|output| !output.is_empty());
        let output = output.map(|it| format!("\n{}", quote(&Failure::of_output(it), 10)));
        let (ending, output) = (report.ending.clone(), output.unwrap_or_default());
        EngineError::Broken { who, ending, advice, output }.into()
    }
}

/// The abort for a full disk. `who` ran out of space, and a `suspect` is not to blame for it.
pub fn out_of_space(who: &str, suspect: &str, output: &str) -> Error {
    let (who, suspect) = (who.into(), suspect.into());
    EngineError::OutOfSpace { who, suspect, output: excerpt(output, 8) }.into()
}

/// About so many `lines` of a failure, indented so that they cannot pass for ours.
pub fn quote(failure: &Failure, lines: usize) -> String {
    let quote = without_scratch(&failure.quote(lines)).into_owned();
    excerpt(&Vec::from_iter(quote.lines().map(|it| clipped(it, LINE_CHARS))).join("\n"), lines)
}
