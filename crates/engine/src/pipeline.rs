//! The judge of a build's `pipeline.py`. Nothing but a wrong total is bad.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use firstbad_process::{Kind, Report, Status, integer};
use firstbad_verdict::text::clipped;
use firstbad_verdict::{IoContext, Result, Verdict};

use crate::Judged;
use crate::messages::EngineError;
use crate::toolchains::python::find_python;
use crate::toolchains::shell::as_argument;

pub const SCRIPT: &str = "pipeline.py";
const LONGEST_SHOWN: usize = 60;

pub struct Pipeline {
    python: PathBuf,
    pub input: PathBuf,
    pub expected: String,
}

impl Pipeline {
    pub fn new(input: &Path, expect: &str, python: Option<&Path>) -> Result<Self> {
        let expected = integer(expect.as_bytes()).ok_or(EngineError::NoInteger(expect.into()))?;
        if !fs::metadata(input).cannot("read --input", input)?.is_file() {
            return Err(EngineError::InputIsNoFile(input.into()).into());
        }
        File::open(input).cannot("read --input", input)?;
        Ok(Self {
            python: find_python(python)?,
            input: std::path::absolute(input).cannot("read --input", input)?,
            expected,
        })
    }

    pub fn command(&self, build: &Path) -> Vec<OsString> {
        let script = as_argument(&build.join(SCRIPT));
        vec![self.python.clone().into(), script.into(), "--in".into(), self.input.clone().into()]
    }

    pub fn verdict(&self, report: &Report) -> Result<Judged> {
        let shown = |integer: &str| clipped(integer, LONGEST_SHOWN);
        let (verdict, reason) = match (&report.ending, &report.seen.totals[..]) {
            (Status::NotStarted(why), _) => {
                let (python, why) = (self.python.clone(), why.clone());
                return Err(EngineError::InterpreterFails { python, why }.into());
            }
            (ending, _) if ending.kind() != Kind::Passed => {
                (Verdict::Unknown, format!("the pipeline {ending}"))
            }
            (_, []) => (Verdict::Unknown, "the pipeline printed no total".to_owned()),
            (_, [total]) if *total == self.expected => {
                (Verdict::Good, format!("total={}, as expected", shown(total)))
            }
            (_, [total]) => (
                Verdict::Bad,
                format!("total={}, expected {}", shown(total), shown(&self.expected)),
            ),
            (_, [one, other, ..]) => (
                Verdict::Unknown,
                format!("its totals disagree: {} and {}", shown(one), shown(other)),
            ),
        };
        Ok(Judged::of(report, verdict, reason))
    }
}
