//! Runs a judge on one build of a history.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use firstbad_cli::{Error, Events, IoContext, Result};
use firstbad_history::git::{Checkout, Copies, Files, GitError, GitHistory};
use firstbad_history::{History, Source};
use firstbad_probe::{
    Identity, Judged, Placeholders, Prober, Report, Stage, Task, Ticket, as_argument,
    empty_directory, remove_tree,
};
use firstbad_results::{JudgeInfo, Origin};
use firstbad_search::prior::Words;
use firstbad_verdict::Verdict;

use crate::advice::Advice;
use crate::clues::{self, ReadRequests};
use crate::scripts::{self, Scripts};
use crate::{Judge, cargo, identity};

/// The reason for an unknown that no journal keeps: its cause may pass, and a retry is cheap.
const NO_CHECKOUT: &str = "it cannot be checked out";
pub(crate) const MISSING: &str = "the build is missing";

pub struct Harness<'a> {
    pub(crate) history: &'a History,
    pub(crate) judge: &'a Judge,
    /// Whether a repeat of a build goes on where the last probe ended, with no setup.
    repeats_are_warm: bool,
    copies: Option<Copies>,
    /// The caller's test, for commits that lack it.
    pub(crate) spare_program: Option<PathBuf>,
    /// Whether the subdirectory in which probes run is no commit's, as one for build output.
    makes_subdirectory: bool,
    /// The caller's scripts that probes run, as absolute paths.
    scripts: Vec<PathBuf>,
    /// When each was last written, before the first probe.
    written: Vec<SystemTime>,
    watched: Scripts,
    /// The result and the journal both need it, and its files may be large.
    identity_of_judge: OnceLock<Identity>,
    reads: ReadRequests,
    advice: Option<Advice<'a>>,
    subjects: Mutex<HashMap<usize, Option<String>>>,
    events: Events,
}

pub struct Slot {
    /// Stands in for the folders that cargo would share. Like any build output, it outlasts a probe
    /// only under `--incremental`.
    cargo: PathBuf,
    tmp: PathBuf,
    checkout: Option<Checkout>,
    /// The build whose checkout and setup are in place.
    ready: Option<usize>,
}

impl<'a> Harness<'a> {
    /// Takes a snapshot of the caller's test into `scratch`.
    pub(crate) fn prepared(
        (history, judge): (&'a History, &'a Judge),
        scratch: &Path,
        repeats_are_warm: bool,
        events: Events,
    ) -> Result<Self> {
        let (mut copies, mut spare_program, mut makes_subdirectory) = (None, None, false);
        if let Some(git) = history.git() {
            copies = Some(Copies::take(git, scratch.join("copies"))?);
            let program = judge.relative_program().filter(|program| program.is_file());
            if let Some(program) = program.filter(|_| git.files != Files::None) {
                spare_program = spare(git, program, scratch)?;
            }
            if let Some(top) = git.repository.work_tree().filter(|_| history.has_subdirectory()) {
                let is_tracked = git.repository.tracks(&top.join(&history.subdirectory))?;
                makes_subdirectory = git.files == Files::None || !is_tracked;
            }
        }
        let (scripts, written) = callers_scripts(history, judge);
        // The spare program is watched too, where it runs in place.
        let outside = judge
            .relative_program()
            .filter(|_| spare_program.as_ref().is_some_and(|spare| !spare.starts_with(scratch)));
        let typed = scripts::named(history, judge).into_iter().chain(outside.map(Path::to_owned));
        Ok(Self {
            watched: Scripts::watch(typed, (history, judge), scratch, &events)?,
            history,
            judge,
            repeats_are_warm,
            copies,
            spare_program,
            makes_subdirectory,
            scripts,
            written,
            identity_of_judge: OnceLock::new(),
            reads: ReadRequests::default(),
            advice: Advice::new(history, judge, &events),
            subjects: Mutex::default(),
            events,
        })
    }

    fn identity_of_judge(&self) -> Result<Identity> {
        if let Some(known) = self.identity_of_judge.get() {
            return Ok(known.clone());
        }
        let mut identity = self.judge.identity(self.scripts.iter().chain(&self.spare_program))?;
        if let Some(copies) = &self.copies {
            identity.add_contents("--copy", copies.snapshot())?;
        }
        if self.history.has_subdirectory() {
            identity
                .add("the subdirectory", self.history.subdirectory.as_os_str().as_encoded_bytes());
        }
        Ok(self.identity_of_judge.get_or_init(|| identity).clone())
    }

    /// What makes a verdict of one search of use to another. A commit is the same anywhere, and a
    /// build's name only in its place.
    pub fn identity_for_memory(&self) -> Result<Identity> {
        let mut identity = self.identity_of_judge()?;
        let place = match &self.history.source {
            Source::Git(_) => return Ok(identity),
            Source::Directory(directory) => directory,
            Source::List(_) => Path::new("."),
        };
        let place = place.canonicalize().cannot("find", place)?;
        identity.add("the place", place.as_os_str().as_encoded_bytes());
        Ok(identity)
    }

    /// The caller's files that the test names, and that `--copy` would give to every checkout.
    pub fn files_to_copy(&self) -> Vec<PathBuf> {
        self.advice.as_ref().map(Advice::files_to_copy).unwrap_or_default()
    }

    /// What a result says of the judge. Ask before the first probe, which may change its files.
    pub fn description(&self) -> JudgeInfo {
        let mut info = self.judge.description(self.identity_of_judge().ok());
        if let Some(git) = self.history.git() {
            info.copy = git.copies.iter().map(|path| path.display().to_string()).collect();
            info.no_checkout = git.files == Files::None;
        }
        info
    }

    /// `origin` after the last probe. A setup that writes the script which then runs leaves another
    /// one behind each time, so the digest from before would set equal judges apart.
    pub fn reviewed(&self, mut origin: Origin) -> Origin {
        let (scripts, written) = callers_scripts(self.history, self.judge);
        let has_changed = scripts != self.scripts || written != self.written;
        if let Some(settings) = &mut origin.settings {
            settings.judge.digest.take_if(|_| has_changed && self.judge.options.setup.is_some());
        }
        origin
    }

    /// Has the next run of `build` note which files of its checkout it reads.
    pub fn watch_reads(&self, build: usize) {
        self.reads.ask(build);
    }

    /// The words of the command, and of the scripts and tests that it names.
    pub fn test_words(&self) -> Words {
        clues::test_words(self.history, self.judge)
    }

    /// Whether the judge must be able to run here. A merge base may well be too old for it.
    fn is_end(&self, build: usize) -> bool {
        self.history.graph.is_end(build) && !self.history.graph.bases().contains(&build)
    }

    /// Makes the slot ready for `build`, or gives the verdict on a build that cannot be had.
    pub(crate) fn prepare(
        &self,
        slot: &mut Slot,
        build: usize,
        ticket: &Ticket,
    ) -> Result<Option<Judged>> {
        empty_directory(&slot.tmp)?;
        if self.history.git().is_none_or(|git| git.files != Files::Incremental) {
            remove_tree(&slot.cargo)?;
        }
        let (Some(git), Some(checkout)) = (self.history.git(), &mut slot.checkout) else {
            return Ok(None);
        };
        match checkout.check_out(self.history.name(build), git.files, &ticket.chores()) {
            Err(GitError::Refused(why) | GitError::Hung(why)) if !self.is_end(build) => {
                let name = self.history.short_name(build);
                self.events.warn(format!("{name} cannot be checked out, so it is unknown: {why}"));
                let unknown = Judged::new(Verdict::Unknown, NO_CHECKOUT);
                return Ok(Some(Judged { output: why, ..unknown }));
            }
            switched => switched?,
        }
        let (root, subdirectory) = (checkout.root(), &self.history.subdirectory);
        let folder = root.join(subdirectory);
        let mut links = subdirectory.ancestors().filter(|part| part.file_name().is_some());
        // A link may lead to the user's own files.
        let is_linked = links.any(|part| root.join(part).is_symlink());
        if is_linked
            || !(folder.is_dir() || self.makes_subdirectory && fs::create_dir_all(&folder).is_ok())
        {
            let reason = format!("it has no folder {}", subdirectory.display());
            return Ok(Some(Judged::new(Verdict::Unknown, reason)));
        }
        self.copies.iter().try_for_each(|copies| copies.lay(root))?;
        if build == self.history.graph.bad_end() {
            self.advice.iter().for_each(|advice| advice.on_differing_scripts(&folder));
        }
        Ok(None)
    }

    /// What `{}` stands for; `None` if the build is missing.
    pub(crate) fn path(&self, slot: &Slot, build: usize) -> Option<PathBuf> {
        let name = self.history.name(build);
        match (&self.history.source, &slot.checkout) {
            (_, Some(checkout)) => Some(checkout.root().to_owned()),
            (Source::Directory(directory), _) => {
                Some(as_argument(&directory.join(name))).filter(|path| path.exists())
            }
            _ => Some(PathBuf::from(name)),
        }
    }

    /// Runs `task` with the caller's scripts as they were. `None` if it must be run again for that.
    pub(crate) fn perform(
        &self,
        (slot, build): (&Slot, usize),
        mut task: Task,
        ticket: &Ticket,
    ) -> Result<Option<Report>> {
        let visit = self.watched.begin(&mut task)?;
        let report = self.reads.during(build, slot.checkout.as_ref(), || ticket.run(&task));
        if !self.watched.end(visit, report.as_ref().ok())? && report.is_ok() {
            return Ok(None);
        }
        if let Some((advice, stages)) = self.advice.as_ref().zip(ticket.stages()) {
            advice.on_times(stages);
        }
        report.map(Some)
    }

    pub(crate) fn task(&self, slot: &Slot, build: usize, path: &Path) -> Task {
        let values = Placeholders {
            path: Some(path.as_os_str()),
            name: Some(OsStr::new(self.history.name(build))),
            tmp: Some(slot.tmp.as_os_str()),
        };
        let mut task = self.judge.task(&values);
        task.needs.extend(self.scripts.iter().chain(self.judge.input()).cloned());
        task.needs.extend(std::path::absolute(path).ok().filter(|path| path.exists()));
        if let Some(git) = self.history.git() {
            task.directory = Some(path.iter().chain(&self.history.subdirectory).collect());
            task.environment.extend(git.repository.environment_of_probes());
            let inner = slot.checkout.as_ref().map(|checkout| checkout.folders_with(".cargo"));
            task.environment.extend(cargo::unshared(path, &inner.unwrap_or_default(), &slot.cargo));
            task.environment.extend(self.judge.search_paths(path));
            task.spare_program.clone_from(&self.spare_program);
            if git.files == Files::None {
                // With no files checked out, the judge has only the objects that it borrows.
                task.needs.push(git.repository.objects());
            }
            if git.files == Files::None
                && let Some(Ok(callers)) = self.judge.relative_program().map(std::path::absolute)
            {
                task.command[0] = callers.into();
            }
        } else if let Ok(project) = path.join("Cargo.toml").canonicalize() {
            task.environment.extend(cargo::unshared(&project.with_file_name(""), &[], &slot.cargo));
        }
        task
    }
}

/// The caller's scripts that probes run, as absolute paths, and when each was last written.
fn callers_scripts(history: &History, judge: &Judge) -> (Vec<PathBuf>, Vec<SystemTime>) {
    let scripts = scripts::named(history, judge);
    let written = scripts.iter().flat_map(|script| script.metadata()?.modified()).collect();
    (scripts.iter().flat_map(std::path::absolute).collect(), written)
}

fn spare(git: &GitHistory, program: &Path, scratch: &Path) -> Result<Option<PathBuf>> {
    if git.repository.claims(program)? {
        return Ok(None);
    } else if program.components().any(|part| part == Component::ParentDir) {
        // It has no place in a checkout, so it runs where it is, beside whatever it needs.
        return std::path::absolute(program).map(Some).cannot("find", program);
    }
    let snapshot = scratch.join("spare-program");
    fs::copy(program, &snapshot).cannot("copy the test", program)?;
    Ok(Some(snapshot))
}

impl Prober for Harness<'_> {
    type Probe = usize;
    type Slot = Slot;

    fn slot(&self, directory: &Path) -> Slot {
        let checkout = self.history.git().map(|git| Checkout::new(&git.repository, directory));
        Slot { cargo: directory.join("cargo"), tmp: directory.join("tmp"), checkout, ready: None }
    }

    fn run(&self, slot: &mut Slot, &build: &usize, ticket: &Ticket) -> Result<Judged> {
        let is_warm = slot.ready.take() == Some(build) && self.repeats_are_warm;
        if !is_warm && let Some(unavailable) = self.prepare(slot, build, ticket)? {
            return Ok(unavailable);
        }
        let Some(path) = self.path(slot, build) else {
            return Ok(Judged::new(Verdict::Unknown, MISSING));
        };
        if let Some(unknown) = self.judge.lacks_pipeline(&path) {
            return Ok(unknown);
        }
        let mut task = self.task(slot, build, &path);
        task.setup.take_if(|_| is_warm);
        let Some(report) = self.perform((slot, build), task, ticket)? else {
            return self.run(slot, &build, ticket);
        };
        slot.ready = (report.stage == Stage::Command).then_some(build);

        let judged = self.judge.verdict(&report, self.is_end(build));
        if let (Ok(_), Some(warning)) = (&judged, self.judge.warning(&report)) {
            self.events.warn(warning);
        }
        let passed = judged.as_ref().is_ok_and(|judged| judged.verdict == Verdict::Good);
        if let Some(advice) = self.advice.as_ref().filter(|_| !passed) {
            let folder = path.join(&self.history.subdirectory);
            let output = judged.as_ref().map_or("", |judged| &judged.output);
            if self.history.graph.good_ends().contains(&build) {
                advice.on_differing_scripts(&folder);
            }
            let is_lent = self.spare_program.is_some();
            advice.on_missing_files(&folder, output, is_lent, self.is_end(build));
        }
        judged.map_err(|why| Error::Input(format!("at {}, {why}", self.history.short_name(build))))
    }

    fn is_lasting(&self, judged: &Judged) -> bool {
        judged.reason != NO_CHECKOUT
    }

    fn take_files_read(&self, &build: &usize) -> Option<Vec<String>> {
        self.reads.take(build)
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
        let mut identity = self.identity_of_judge()?;
        identity::add_history(&mut identity, self.history, self.judge)?;
        Ok(identity)
    }
}
