//! What `bisect-run` and `verify` both set up before the first probe.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use firstbad_cli::{Error, Events, Result};
use firstbad_history::{History, Source};
use firstbad_probe::{Record, Workspace, files_among, looks_like_script};
use firstbad_results::{Origin, Run};

use crate::{Harness, Judge, Options};

const MOST_SCRIPTS: usize = 4;
const MOST_SCRIPT_BYTES: u64 = 16 << 10;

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
        let mut origin = self.workspace.origin(harness.description(), stdin);
        if let Some(settings) = &mut origin.settings {
            let subdirectory = self.history.subdirectory.display().to_string();
            settings.subdirectory = self.history.has_subdirectory().then_some(subdirectory);
            settings.scripts = self.own_scripts(&harness);
        }
        Ok((harness, origin))
    }

    /// The text of the scripts that the command names, and that a reader of the history lacks.
    fn own_scripts(&self, harness: &Harness) -> BTreeMap<String, String> {
        let lent = self.judge.relative_program().filter(|_| harness.spare_program.is_some());
        let is_own = |file: &Path| {
            self.history.git().is_none_or(|git| {
                let is_copied = |copy: &PathBuf| {
                    let [file, copy] = [file, copy].map(|path| path.canonicalize().ok());
                    file.zip(copy).is_some_and(|(file, copy)| file.starts_with(copy))
                };
                file.is_absolute() || Some(file) == lent || git.copies.iter().any(is_copied)
            })
        };
        let is_small = |file: &Path| file.metadata().is_ok_and(|it| it.len() <= MOST_SCRIPT_BYTES);
        // What the user keeps out of git may be a secret.
        let is_private = |file: &Path| {
            self.history.git().is_some_and(|git| git.repository.ignores(file).unwrap_or(true))
        };
        let mut files = files_among(&self.judge.words);
        files.retain(|it| is_small(it) && looks_like_script(it) && is_own(it) && !is_private(it));
        let with_text =
            |file: &PathBuf| Some((file.display().to_string(), fs::read_to_string(file).ok()?));
        files.iter().filter_map(with_text).take(MOST_SCRIPTS).collect()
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
