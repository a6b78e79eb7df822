//! Runs a judge on one build of a history.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use firstbad_history::{History, Source};
use firstbad_process::Stage;
use firstbad_results::{Run, Settings};
use firstbad_verdict::{Events, IoContext, Result, Verdict, lock};

use crate::messages::EngineError;
use crate::toolchains::shell::as_argument;
use crate::{
    Identity, Judge, Judged, Record, Slot, Subject, Testbed, Tester, Ticket, Version, Workspace,
    identity,
};

pub(crate) const MISSING: &str = "the build is missing";

pub struct HistorySubject<'a> {
    pub tester: Tester<'a>,
    pub history: &'a History,
    pub workspace: &'a Workspace,
    /// Whether a repeat of a build goes on where the last probe ended, with no setup.
    repeats_are_warm: bool,
    subjects: Mutex<HashMap<usize, Option<String>>>,
}

impl Testbed {
    /// Reads the history, and refuses any output that would change it or the judge.
    pub fn open(&self, events: &Events) -> Result<(History, Judge, Workspace)> {
        let judge = Judge::new(&self.judge, &self.probes, events)?;
        let history = History::read(&self.history, events)?;
        if let Some((flag, folder)) =
            self.probes.folders().find(|it| history.would_take_for_a_build(it.1))
        {
            return Err(EngineError::WouldBeABuild { flag, folder: folder.clone() }.into());
        }
        let inputs = [history.inputs(), judge.inputs()].concat();
        Ok((history, judge, Workspace::open(&self.probes, &inputs, events)?))
    }
}

impl<'a> HistorySubject<'a> {
    pub fn new(
        (history, judge, workspace): &'a (History, Judge, Workspace),
        repeats_are_warm: bool,
    ) -> Result<Self> {
        let tester = Tester::new(history.git(), judge, workspace)?;
        Ok(Self { tester, history, workspace, repeats_are_warm, subjects: Mutex::default() })
    }

    /// For the result, after the last probe.
    pub fn settings(&self) -> Settings {
        self.tester.settings(matches!(self.history.source, Source::List(None)))
    }

    /// The part of a result's `runs` that both tools have.
    pub fn run_of(&self, record: &Record<usize>) -> Run {
        let Record { probe, verdict, seconds, reused, ref judged, .. } = *record;
        let (name, position) =
            (self.history.name(probe).to_owned(), self.history.graph.position(probe));
        let (reason, value, (left, span, role, aside)) =
            (judged.reason.clone(), judged.value, Default::default());
        Run { name, position, verdict, reason, seconds, left, span, role, aside, value, reused }
    }

    /// What makes a verdict of one search of use to another. A commit is the same anywhere, and a
    /// build's name only in its place.
    pub fn identity_for_memory(&self) -> Result<Identity> {
        let mut identity = self.tester.identity()?;
        let place = match &self.history.source {
            Source::Git(_) => return Ok(identity),
            Source::Directory(directory) => directory,
            Source::List(_) => Path::new("."),
        };
        let place = place.canonicalize().cannot("find", place)?;
        identity.add("the place", place.as_os_str().as_encoded_bytes());
        Ok(identity)
    }

    pub(crate) fn version(&self, build: usize) -> Version<'a> {
        let (history, graph) = (self.history, &self.history.graph);
        // A merge base may well be too old for the judge.
        let is_end = graph.is_end(build) && !graph.bases().contains(&build);
        Version {
            name: history.real_name(build),
            label: history.short_name(build),
            is_newer_end: is_end.then(|| build == graph.bad_end()),
            number: Some(build),
        }
    }

    /// What `{}` stands for; `None` if the build is missing.
    pub(crate) fn path(&self, slot: &Slot, build: usize) -> Option<PathBuf> {
        let name = self.history.real_name(build);
        match (&self.history.source, slot.root()) {
            (_, Some(root)) => Some(root.to_owned()),
            (Source::Directory(directory), _) => {
                Some(as_argument(&directory.join(name))).filter(|path| path.exists())
            }
            _ => Some(PathBuf::from(name)),
        }
    }
}

impl Subject for HistorySubject<'_> {
    type Probe = usize;
    type Slot = Slot;

    fn slot(&self, directory: &Path) -> Slot {
        self.tester.slot(directory)
    }

    fn run(&self, slot: &mut Slot, &build: &usize, ticket: &Ticket) -> Result<Judged> {
        let version = self.version(build);
        let is_warm = slot.ready.take() == Some(build) && self.repeats_are_warm;
        if !is_warm && let Some(unavailable) = self.tester.prepare(slot, version, ticket)? {
            return Ok(unavailable);
        }
        let Some(path) = self.path(slot, build) else {
            return Ok(Judged::new(Verdict::Unknown, MISSING));
        };
        if let Some(unknown) = self.tester.judge.lacks_pipeline(&path) {
            return Ok(unknown);
        }
        let mut task = self.tester.task(slot, version.name, &path);
        task.setup.take_if(|_| is_warm);
        let Some(report) = self.tester.perform((slot, version), task, ticket)? else {
            return self.run(slot, &build, ticket);
        };
        slot.ready = (report.stage == Stage::Command).then_some(build);
        self.tester.verdict((slot, version), &report)
    }

    fn label(&self, &build: &usize) -> String {
        self.history.short_name(build).to_owned()
    }

    fn title(&self, &build: &usize) -> Option<String> {
        let (git, id) = (self.history.git()?, self.history.name(build));
        let subject = || git.repository.subjects(&[id]).ok()?.remove(id);
        lock(&self.subjects).entry(build).or_insert_with(subject).clone()
    }

    fn key(&self, &build: &usize) -> String {
        self.history.name(build).to_owned()
    }

    fn probe_of(&self, key: &str) -> Option<usize> {
        self.history.number(key)
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = self.tester.identity()?;
        identity::add_history(&mut identity, self.history, self.tester.judge)?;
        Ok(identity)
    }
}
