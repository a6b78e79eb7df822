//! Runs a judge on one build of a history.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use firstbad_cli::{Error, Events, IoContext, Result};
use firstbad_history::git::{Checkout, Copies, Files, GitError, GitHistory};
use firstbad_history::{History, Source};
use firstbad_probe::{
    Identity, Judged, Placeholders, Prober, Stage, Task, Ticket, as_argument, empty_directory,
    remove_tree,
};
use firstbad_results::{JudgeInfo, Origin};
use firstbad_search::prior::Words;
use firstbad_verdict::Verdict;

use crate::clues::{self, ReadRequests};
use crate::scripts::{self, Scripts};
use crate::{Judge, advice, cargo, identity};

/// The reason for an unknown that no journal keeps: its cause may pass, and a retry is cheap.
const NO_CHECKOUT: &str = "it cannot be checked out";

pub struct Harness<'a> {
    history: &'a History,
    judge: &'a Judge,
    /// Whether a repeat of a build goes on where the last probe ended, with no setup.
    repeats_are_warm: bool,
    copies: Option<Copies>,
    /// The caller's test, for commits that lack it.
    spare_program: Option<PathBuf>,
    /// The caller's scripts that probes run, as absolute paths.
    scripts: Vec<PathBuf>,
    /// When each was last written, before the first probe.
    written: Vec<SystemTime>,
    watched: Scripts,
    /// The result and the journal both need it, and its files may be large.
    identity_of_judge: OnceLock<Identity>,
    reads: ReadRequests,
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
        let (mut copies, mut spare_program) = (None, None);
        if let Some(git) = history.git() {
            copies = Some(Copies::take(git, scratch.join("copies"))?);
            let program = judge.relative_program().filter(|program| program.is_file());
            if let Some(program) = program.filter(|_| git.files != Files::None) {
                spare_program = spare(git, program, scratch)?;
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
            scripts,
            written,
            identity_of_judge: OnceLock::new(),
            reads: ReadRequests::default(),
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
        Ok(self.identity_of_judge.get_or_init(|| identity).clone())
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
    fn prepare(&self, slot: &mut Slot, build: usize, ticket: &Ticket) -> Result<Option<Judged>> {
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
        self.copies.iter().try_for_each(|copies| copies.lay(checkout.root()))?;
        if build == self.history.graph.bad_end() && git.files == Files::Clean {
            advice::on_differing_scripts(git, self.judge, checkout.root(), &self.events);
        }
        Ok(None)
    }

    fn task(&self, slot: &Slot, build: usize, path: &Path) -> Task {
        let values = Placeholders {
            path: Some(path.as_os_str()),
            name: Some(OsStr::new(self.history.name(build))),
            tmp: Some(slot.tmp.as_os_str()),
        };
        let mut task = self.judge.task(&values);
        task.needs.extend(self.scripts.iter().chain(self.judge.input()).cloned());
        task.needs.extend(std::path::absolute(path).ok().filter(|path| path.exists()));
        if let Some(git) = self.history.git() {
            task.directory = Some(path.to_owned());
            task.environment.extend(git.repository.environment_of_probes());
            let inner = slot.checkout.as_ref().map(|checkout| checkout.folders_with(".cargo"));
            task.environment.extend(cargo::unshared(path, &inner.unwrap_or_default(), &slot.cargo));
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
        let name = self.history.name(build);
        let path = match (&self.history.source, &slot.checkout) {
            (_, Some(checkout)) => checkout.root().to_owned(),
            (Source::Directory(directory), _) if !directory.join(name).exists() => {
                return Ok(Judged::new(Verdict::Unknown, "the build is missing"));
            }
            (Source::Directory(directory), _) => as_argument(&directory.join(name)),
            _ => PathBuf::from(name),
        };
        if let Some(unknown) = self.judge.lacks_pipeline(&path) {
            return Ok(unknown);
        }
        let mut task = self.task(slot, build, &path);
        task.setup.take_if(|_| is_warm);
        let visit = self.watched.begin(&mut task)?;
        let report = self.reads.during(build, slot.checkout.as_ref(), || ticket.run(&task));
        if !self.watched.end(visit, report.as_ref().ok())? && report.is_ok() {
            return self.run(slot, &build, ticket);
        }
        let report = report?;
        slot.ready = (report.stage == Stage::Command).then_some(build);

        let judged = self.judge.verdict(&report, self.is_end(build));
        if let (Ok(_), Some(warning)) = (&judged, self.judge.warning(&report)) {
            self.events.warn(warning);
        }
        let passed = judged.as_ref().is_ok_and(|judged| judged.verdict == Verdict::Good);
        if let Some(git) = self.history.git().filter(|_| self.is_end(build) && !passed) {
            let is_lent = self.spare_program.is_some();
            advice::on_missing_files(git, self.judge, &path, is_lent, &self.events);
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
