//! Runs a judge on one build of a history.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use firstbad_cli::{Events, IoContext, Result};
use firstbad_history::{History, Source};
use firstbad_probe::{Identity, Judged, Prober, Stage, Ticket, as_argument};
use firstbad_verdict::Verdict;

use crate::{Judge, Rig, Site, Slot, Version, identity};

pub(crate) const MISSING: &str = "the build is missing";

pub struct Harness<'a> {
    pub rig: Rig<'a>,
    history: &'a History,
    judge: &'a Judge,
    /// Whether a repeat of a build goes on where the last probe ended, with no setup.
    repeats_are_warm: bool,
    subjects: Mutex<HashMap<usize, Option<String>>>,
}

impl<'a> Harness<'a> {
    /// Takes a snapshot of the caller's test into `scratch`.
    pub(crate) fn prepared(
        (history, judge): (&'a History, &'a Judge),
        scratch: &Path,
        repeats_are_warm: bool,
        events: Events,
    ) -> Result<Self> {
        let site = history.git().map(|git| Site { git, subdirectory: &history.subdirectory });
        let rig = Rig::new(site, judge, scratch, events)?;
        Ok(Self { rig, history, judge, repeats_are_warm, subjects: Mutex::default() })
    }

    /// What makes a verdict of one search of use to another. A commit is the same anywhere, and a
    /// build's name only in its place.
    pub fn identity_for_memory(&self) -> Result<Identity> {
        let mut identity = self.rig.identity()?;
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
            name: history.name(build),
            label: history.short_name(build),
            is_newer_end: is_end.then(|| build == graph.bad_end()),
            number: Some(build),
        }
    }

    /// What `{}` stands for; `None` if the build is missing.
    pub(crate) fn path(&self, slot: &Slot, build: usize) -> Option<PathBuf> {
        let name = self.history.name(build);
        match (&self.history.source, slot.root()) {
            (_, Some(root)) => Some(root.to_owned()),
            (Source::Directory(directory), _) => {
                Some(as_argument(&directory.join(name))).filter(|path| path.exists())
            }
            _ => Some(PathBuf::from(name)),
        }
    }
}

impl Prober for Harness<'_> {
    type Probe = usize;
    type Slot = Slot;

    fn slot(&self, directory: &Path) -> Slot {
        self.rig.slot(directory)
    }

    fn run(&self, slot: &mut Slot, &build: &usize, ticket: &Ticket) -> Result<Judged> {
        let version = self.version(build);
        let is_warm = slot.ready.take() == Some(build) && self.repeats_are_warm;
        if !is_warm && let Some(unavailable) = self.rig.prepare(slot, version, ticket)? {
            return Ok(unavailable);
        }
        let Some(path) = self.path(slot, build) else {
            return Ok(Judged::new(Verdict::Unknown, MISSING));
        };
        if let Some(unknown) = self.judge.lacks_pipeline(&path) {
            return Ok(unknown);
        }
        let mut task = self.rig.task(slot, version.name, &path);
        task.setup.take_if(|_| is_warm);
        let Some(report) = self.rig.perform((slot, version), task, ticket)? else {
            return self.run(slot, &build, ticket);
        };
        slot.ready = (report.stage == Stage::Command).then_some(build);
        self.rig.verdict((slot, version), &report)
    }

    fn is_lasting(&self, judged: &Judged) -> bool {
        Rig::is_lasting(judged)
    }

    fn take_files_read(&self, &build: &usize) -> Option<Vec<String>> {
        self.rig.take_files_read(build)
    }

    fn label(&self, &build: &usize) -> String {
        self.history.short_name(build).to_owned()
    }

    fn subject(&self, &build: &usize) -> Option<String> {
        let (git, id) = (self.history.git()?, self.history.name(build));
        let mut known = self.subjects.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(build)
            .or_insert_with(|| git.repository.subjects(&[id]).ok()?.remove(id))
            .clone()
    }

    fn key(&self, &build: &usize) -> String {
        self.history.name(build).to_owned()
    }

    fn probe_of(&self, key: &str) -> Option<usize> {
        self.history.number(key)
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = self.rig.identity()?;
        identity::add_history(&mut identity, self.history, self.judge)?;
        Ok(identity)
    }
}
