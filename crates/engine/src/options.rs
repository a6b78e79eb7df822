//! What judges, and what it judges.

use std::ffi::OsString;
use std::path::PathBuf;

use firstbad_verdict::Result;

use crate::Measure;
use crate::messages::EngineError;

/// A history, its judge, and how probes run: what `bisect-run` and `verify` both need.
#[derive(Clone, Debug, Default)]
pub struct Testbed {
    pub history: firstbad_history::Options,
    pub judge: JudgeOptions,
    pub probes: crate::RunOptions,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// A program and its arguments, which judge a build.
    Command(Vec<OsString>),
    /// A build's `pipeline.py`, which must print this total for this input.
    Pipeline { input: PathBuf, expect: String },
    /// A program and its arguments, which load a fragment.
    Loader(Vec<OsString>),
    /// A Python script that loads a fragment.
    LoaderScript(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub struct JudgeOptions {
    pub test: Option<Test>,
    /// A shell command to run before it.
    pub setup: Option<OsString>,
    /// By default `python3`.
    pub python: Option<PathBuf>,
    /// The failure that counts is a line that matches. Like the next, not for a pipeline.
    pub pattern: Option<String>,
    pub measure: Option<Measure>,
    /// For a loader: the first group of the last match must be the number of the fragment's rows.
    pub count: Option<String>,
    /// A person gives the verdicts, after the test, if there is one, has run.
    pub by_hand: bool,
    /// Whether to check the answer; by default for a command, and not for a pipeline or a script.
    pub prove: Option<bool>,
}

impl JudgeOptions {
    /// Refuses a judge that gives only numbers, for a tool that needs good and bad.
    pub fn require_verdicts(&self) -> Result<()> {
        if self.only_measures() { Err(EngineError::NoThreshold.into()) } else { Ok(()) }
    }

    /// The probe counts of pipelines and loader scripts are fixed, so by default theirs do not.
    pub fn proves(&self) -> bool {
        !self.by_hand
            && self.prove.unwrap_or(matches!(self.test, Some(Test::Command(_) | Test::Loader(_))))
    }

    /// Whether any failure is bad, and not only a match, a number or a wrong total.
    pub fn takes_any_failure(&self) -> bool {
        let is_pipeline = matches!(self.test, Some(Test::Pipeline { .. }));
        self.pattern.is_none() && self.measure.is_none() && !is_pipeline
    }

    /// Whether probes give only numbers, and no good or bad.
    pub fn only_measures(&self) -> bool {
        self.measure.as_ref().is_some_and(|measure| !measure.has_threshold())
    }
}
