//! One probe as data: a setup and a command. It runs the same here and on a cluster's node.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use firstbad_verdict::{Events, IoContext, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::cancel::Cancel;
use crate::capture::Capture;
use crate::child::{self, Limits};
use crate::{Kind, Seen, Status, Watch, attended};

/// These decide which files a journal is made for, so one more would refuse some stored journals.
const EXTENSIONS: &[&str] = &["sh", "bash", "py", "js", "mjs", "ts", "pl", "rb", "sql", "awk"];

/// Variables to set, or with `None` to remove.
pub type Environment = Vec<(OsString, Option<OsString>)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Task {
    /// A shell command to run first.
    pub setup: Option<OsString>,
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// Where both run, if not in the caller's directory.
    pub directory: Option<PathBuf>,
    pub environment: Environment,
    /// The command's stdin, if not null.
    pub stdin: Option<PathBuf>,
    /// Stands in for a relative program that is still missing after the setup.
    pub spare_program: Option<PathBuf>,
    /// The caller's files that a node must see. Without them a command could fail and look bad.
    pub needs: Vec<PathBuf>,
    pub watch: Watch,
}

/// What the options and the workers add to a task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSettings {
    pub label: String,
    pub timeout: Option<Duration>,
    pub log: Option<PathBuf>,
    pub echo: bool,
    /// A node has a listener of its own.
    #[serde(skip)]
    pub events: Events,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Setup,
    Command,
}

/// How the command ended or, if the setup did not pass, how that ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub stage: Stage,
    pub ending: Status,
    /// The time of that stage alone.
    pub seconds: f64,
    /// That of the setup before it, if both ran here.
    #[serde(skip)]
    pub setup_seconds: Option<f64>,
    pub seen: Seen,
}

impl Task {
    pub fn run(&self, settings: &RunSettings, cancel: Option<&Cancel>) -> Result<Report> {
        let slow = "has run for a minute; --timeout sets a limit for each probe";
        self.run_stages(|command, watch| {
            let limits = Limits {
                timeout: &|| settings.timeout,
                cancel,
                announce: &|| settings.events.note(format!("{} {slow}", settings.label)),
                ..Limits::default()
            };
            let mut capture =
                Capture::new(watch, settings.log.as_deref(), &settings.events, settings.echo)?;
            let (ending, took) =
                child::run(command, &limits, &mut |stream, chunk| capture.take(stream, chunk))?;
            Ok((ending, took, capture.finish()))
        })
    }

    /// The same on the user's terminal, where nothing of the output is kept.
    pub fn attend(&self, timeout: Option<Duration>) -> Result<Report> {
        self.run_stages(|command, _| {
            attended::run(command, timeout).map(|(ending, took)| (ending, took, Seen::default()))
        })
    }

    fn run_stages(
        &self,
        run: impl Fn(&mut Command, &Watch) -> Result<(Status, Duration, Seen)>,
    ) -> Result<Report> {
        let run = |stage, command: &mut Command, watch, setup_seconds| -> Result<_> {
            let (ending, took, seen) = run(command, watch)?;
            Ok(Report { stage, ending, seconds: took.as_secs_f64(), setup_seconds, seen })
        };
        let (nothing, mut setup_seconds) = (Watch::default(), None);
        if let Some(setup) = &self.setup {
            let report =
                run(Stage::Setup, self.start("/bin/sh").arg("-c").arg(setup), &nothing, None)?;
            if report.ending.kind() != Kind::Passed || self.command.is_empty() {
                return Ok(report);
            }
            setup_seconds = Some(report.seconds);
        }
        let (program, _loan) = self.program()?;
        let mut command = self.start(program);
        command.args(self.command.iter().skip(1));
        if let Some(path) = &self.stdin {
            command.stdin(File::open(path).cannot("read", path)?);
        }
        run(Stage::Command, &mut command, &self.watch, setup_seconds)
    }

    fn start(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        // Python would write into the user's builds, and trust a stale cache in a reused checkout.
        command.stdin(Stdio::null()).env("PYTHONDONTWRITEBYTECODE", "1");
        if let Some(directory) = &self.directory {
            command.current_dir(directory).env("PWD", directory);
        }
        set_environment(&mut command, &self.environment);
        command
    }

    /// A spare program in a checkout goes again, lest an incremental build take it for its output.
    fn program(&self) -> Result<(PathBuf, Option<TempPath>)> {
        let typed = self.command.first().map(PathBuf::from).unwrap_or_default();
        let is_path = typed.as_os_str().as_encoded_bytes().contains(&b'/');
        let Some(directory) = self.directory.as_ref().filter(|_| is_path) else {
            return Ok((typed, None));
        };
        let program = directory.join(&typed);
        let Some(spare) = self.spare_program.as_ref().filter(|_| !program.exists()) else {
            return Ok((program, None));
        };
        if !stays_inside(directory, &typed) {
            return Ok((spare.clone(), None));
        }
        let folder = program.parent().unwrap_or(directory);
        let copied = fs::create_dir_all(folder).and_then(|()| fs::copy(spare, &program));
        let loan = copied.and_then(|_| TempPath::try_from_path(&program));
        Ok((program.clone(), Some(loan.cannot("copy the test to", &program)?)))
    }
}

pub fn set_environment(command: &mut Command, environment: &Environment) {
    for (name, value) in environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
}

/// Whether a file made at `relative` would lie in `directory`, with no `..` or link on the way.
fn stays_inside(directory: &Path, relative: &Path) -> bool {
    !relative.components().any(|part| part == Component::ParentDir)
        && !relative.ancestors().any(|part| directory.join(part).is_symlink())
}

/// By its first line or its extension.
pub fn looks_like_script(path: &Path) -> bool {
    let mut start = [0; 2];
    let was_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    (was_read && &start == b"#!")
        || path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|e| extension == *e))
}
