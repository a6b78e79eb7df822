//! One verdict.

use std::path::PathBuf;

use firstbad_cli::{Events, Result};
use firstbad_harness::{Judge, JudgeOptions};
use firstbad_probe::{Judged, Placeholders, Runner, Scratch};

use crate::{Case, case};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Options {
    /// Run the judge once. A pipeline's needs a `build`.
    Probe {
        judge: Box<JudgeOptions>,
        build: Option<PathBuf>,
        probes: Box<firstbad_probe::Options>,
    },
    GitLab(Case),
}

pub fn run(options: &Options, events: &Events) -> Result<Judged> {
    let (judge, build, probes) = match options {
        Options::Probe { judge, build, probes } => (judge, build.as_deref(), probes),
        Options::GitLab(case) => return case::judge(case),
    };
    judge.require_verdicts()?;
    let (judge, runner) = (Judge::new(judge)?, Runner::new(probes, events)?);
    if let Some(unknown) = build.and_then(|build| judge.lacks_pipeline(build)) {
        return Ok(unknown);
    }
    let scratch =
        build.is_none().then(|| Scratch::new(&std::env::temp_dir(), events)).transpose()?;
    let tmp = scratch.as_ref().map(|scratch| scratch.path().as_os_str());
    let task = judge.task(&Placeholders { path: build.map(AsRef::as_ref), name: None, tmp });
    judge.verdict(&runner.only_ticket("the probe").run(&task)?, true)
}
