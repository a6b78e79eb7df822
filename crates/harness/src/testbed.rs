//! What `bisect-run` and `verify` both set up before the first probe.

use firstbad_cli::{Error, Events, Result};
use firstbad_history::{History, Source};
use firstbad_probe::{Record, Workspace};
use firstbad_results::{Origin, Run};

use crate::{Harness, Judge, Options};

/// A history, its judge, and the place where they meet.
pub struct Testbed {
    pub history: History,
    pub judge: Judge,
    pub workspace: Workspace,
    pub events: Events,
}

impl Testbed {
    pub fn open(options: &Options, events: &Events) -> Result<Self> {
        let judge = Judge::new(&options.judge, &options.probes)?;
        let history = History::read(&options.history, events)?;
        keep_out_of(&history, &options.probes)?;
        let inputs = [history.inputs(), judge.inputs()].concat();
        let workspace = Workspace::open(&options.probes, &inputs, events)?;
        Ok(Self { history, judge, workspace, events: events.clone() })
    }

    /// The prober, and what opens the result. With `repeats_are_warm`, a repeat of a build goes on
    /// where the last probe ended, with no setup.
    pub fn harness(&self, repeats_are_warm: bool) -> Result<(Harness<'_>, Origin)> {
        let (scratch, events) = (self.workspace.scratch.path(), self.events.clone());
        let harness =
            Harness::prepared((&self.history, &self.judge), scratch, repeats_are_warm, events)?;
        let stdin = matches!(self.history.source, Source::List(None));
        let origin = harness.rig.origin(&self.workspace, stdin);
        Ok((harness, origin))
    }
}

pub(crate) fn keep_out_of(history: &History, options: &firstbad_probe::Options) -> Result<()> {
    match options.folders().find(|(_, folder)| history.would_take_for_a_build(folder)) {
        Some((flag, folder)) => Err(Error::Input(format!(
            "{flag} {} would change the history, as one more build; name another place",
            folder.display()
        ))),
        None => Ok(()),
    }
}

/// The part of a result's `runs` that both tools have.
pub fn run_of(history: &History, record: &Record<usize>) -> Run {
    Run {
        name: history.name(record.probe).to_owned(),
        position: history.graph.position(record.probe),
        verdict: record.verdict,
        reason: record.judged.reason.clone(),
        seconds: record.seconds,
        left: None,
        span: None,
        role: None,
        aside: None,
        value: record.judged.value,
        reused: record.reused,
    }
}
