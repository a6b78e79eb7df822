//! `judge`: one build, one word.

mod case;
pub mod flags;
pub mod terminal;

use std::path::PathBuf;

use firstbad_engine::{Judge, JudgeOptions, Judged, Placeholders, Runner};
use firstbad_process::{Scratch, empty_directory};
use firstbad_verdict::{Events, Result};

pub use case::Case;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub judge: JudgeOptions,
    /// The folder of a pipeline.
    pub build: Option<PathBuf>,
    pub probes: firstbad_engine::RunOptions,
    /// A commit of the git lab, to judge in place of all that.
    pub case: Option<Case>,
}

pub fn run(options: &Options, events: &Events) -> Result<Judged> {
    if let Some(case) = &options.case {
        return case::judge(case);
    }
    let (Options { judge, probes, .. }, build) = (options, options.build.as_deref());
    judge.require_verdicts()?;
    let (judge, runner) = (Judge::new(judge, probes, events)?, Runner::new(probes, events)?);
    if let Some(unknown) = build.and_then(|build| judge.lacks_pipeline(build)) {
        return Ok(unknown);
    }
    let scratch =
        build.is_none().then(|| Scratch::for_probes(&std::env::temp_dir(), events)).transpose()?;
    let tmp = scratch.as_ref().map(|scratch| scratch.path().join("tmp"));
    tmp.as_deref().map(empty_directory).transpose()?;
    let tmp = tmp.as_deref().map(AsRef::as_ref);
    let task = judge.task(&Placeholders { path: build.map(AsRef::as_ref), name: None, tmp });
    judge.verdict(&runner.ticket(1, "the probe").run(&task)?, true)
}
