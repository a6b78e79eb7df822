//! Runs a judge on one build of a history.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use firstbad_history::git::GitHistory;
use firstbad_history::git::patches::Patched;
use firstbad_history::{History, Source};
use firstbad_packages::Project;
use firstbad_process::{Stage, Task};
use firstbad_results::{Run, Settings};
use firstbad_search::bisect::Probe;
use firstbad_verdict::text::some_of;
use firstbad_verdict::{Direction, Events, IoContext, Result, Verdict, lock};

use crate::messages::EngineError;
use crate::toolchains::shell::as_argument;
use crate::{
    Identity, Installer, Judge, Judged, Record, Slot, Subject, Testbed, Tester, Ticket, TreeUse,
    Version, WorkTree, Workspace, clues, identity,
};

const MOST_NAMED: usize = 3;
pub(crate) const MISSING: &str = "the build is missing";
/// It is 1 where a checkout has changes that its commit has not.
const PATCHED_VARIABLE: &str = "FIRSTBAD_PATCHED";

pub struct HistorySubject<'a> {
    pub tester: Arc<Tester<'a>>,
    pub history: &'a History,
    pub workspace: &'a Workspace,
    /// Whether a repeat of a build goes on where the last probe ended, with no setup.
    repeats_are_warm: bool,
    installer: Option<Arc<Installer>>,
    subjects: Mutex<HashMap<usize, Option<String>>>,
}

impl Testbed {
    /// Reads the history, and refuses any output that would change it or the judge.
    pub fn open(&self, events: &Events) -> Result<(History, Judge, Workspace)> {
        let judge = Judge::new(&self.judge, &self.probes, events)?;
        let mut history = History::read(&self.history, events)?;
        if let Some((flag, folder)) =
            self.probes.folders().find(|it| history.would_take_for_a_build(it.1))
        {
            return Err(EngineError::WouldBeABuild { flag, folder: folder.clone() }.into());
        }
        let inputs = [history.inputs(), judge.inputs()].concat();
        let workspace = Workspace::open(&self.probes, &inputs, events)?;
        allow_patches(&mut history, &judge, &workspace)?;
        history.git().filter(|it| it.own_lock.is_none()).inspect(|it| tell_of_changes(it, events));
        Ok((history, judge, workspace))
    }

    /// The same history as that of `subject`, with all the commits before its older ends.
    pub fn read_further_back(&self, subject: &HistorySubject) -> Result<History> {
        let (history, workspace) = (subject.history, subject.workspace);
        let newer = Some(history.name(history.graph.bad_end()).to_owned());
        let (older, looks_back) = (Vec::new(), true);
        let options =
            firstbad_history::Options { older, newer, looks_back, ..self.history.clone() };
        let mut history = History::read(&options, &workspace.events)?;
        allow_patches(&mut history, subject.tester.judge, workspace).map(|()| history)
    }
}

/// Says what becomes of the user's uncommitted changes.
fn tell_of_changes(git: &GitHistory, events: &Events) {
    let tests = git.new_tests().map_or(&[][..], |it| &it.files);
    for (what, files, fate) in [
        ("tests in", tests, "are laid over every commit"),
        ("changes to", &git.ignored_changes, "are no part of the search"),
    ] {
        let names = Vec::from_iter(files.iter().map(|it| it.to_string_lossy()));
        if !names.is_empty() {
            events.note(format!("Your uncommitted {what} {} {fate}.", some_of(&names, MOST_NAMED)));
        }
    }
}

fn allow_patches(history: &mut History, judge: &Judge, workspace: &Workspace) -> Result<()> {
    history.allow_patches(&workspace.scratch.path().join("patches"), judge.command_text())
}

impl<'a> HistorySubject<'a> {
    pub fn new(
        (history, judge, workspace): &'a (History, Judge, Workspace),
        is_proved: bool,
        repeats_are_warm: bool,
    ) -> Result<Self> {
        let git = history.git().map(GitHistory::checked_out);
        let installer = git.and_then(|git| {
            let (top, lock) = git.repository.work_tree().zip(git.own_lock.as_ref())?;
            Some(
                Project::of_lock(top, lock)
                    .and_then(|it| Installer::new(&it, &git.repository, [None; 2], judge)),
            )
        });
        let installer = installer.transpose()?.map(Arc::new);
        let replaced = installer.as_ref().map(|it| it.replaced.clone());
        let usage = TreeUse { is_proved, comes_back: true, commit: None, replaced };
        let (tester, subjects) =
            (Tester::new(git, judge, workspace, usage)?.into(), Mutex::default());
        Ok(Self { tester, history, workspace, repeats_are_warm, installer, subjects })
    }

    /// The same judge, on more of the same repository.
    pub fn with_history(&self, history: &'a History) -> Self {
        let (tester, installer) = (self.tester.clone(), self.installer.clone());
        Self { tester, history, installer, subjects: Mutex::default(), ..*self }
    }

    /// The judge's, with all else that is the same for every commit.
    fn identity_of_probes(&self) -> Result<Identity> {
        let (mut identity, git) = (self.tester.identity()?, self.history.git());
        git.iter()
            .flat_map(|it| &it.superproject)
            .for_each(|it| identity.add("--submodule", &it.commit));
        self.installer.iter().for_each(|_| identity.add("the packages", "each commit's own"));
        Ok(identity)
    }

    /// For the result, after the last probe.
    pub fn settings(&self) -> Settings {
        self.tester.settings(matches!(self.history.source, Source::List(None)))
    }

    /// Adds the uncommitted and the untracked tests of the run that `failed` to `settings`.
    pub fn add_found_tests(&self, settings: &mut Settings, failed: &Judged) {
        let (tests, command) =
            (self.history.git().and_then(GitHistory::new_tests), settings.judge.test.join(" "));
        settings.new_tests =
            tests.and_then(|it| clues::named_part(&it.patch, &command, &failed.output));
        let top = self.history.git().and_then(|git| git.checked_out().repository.work_tree());
        let Some((tree, top)) = self.work_tree().zip(top) else { return };
        for (place, text) in clues::found_tests(tree, top, &failed.old_reads) {
            if !settings.scripts.values().any(|it| *it == text) {
                settings.scripts.insert(place, text);
            }
        }
    }

    /// The part of a result's `runs` that both tools have.
    pub fn run_of(&self, record: &Record<Probe>) -> Run {
        let Record { ref probe, verdict, seconds, reused, ref judged, .. } = *record;
        let mut patches = self.history.patches(probe);
        patches.laid_over.extend(judged.laid_over.iter().cloned());
        let (name, position) =
            (self.history.name(probe.build).to_owned(), self.history.graph.position(probe.build));
        let (reason, value, (left, span, role, aside)) =
            (judged.reason.clone(), judged.value, Default::default());
        Run {
            name,
            patches,
            position,
            verdict,
            reason,
            seconds,
            left,
            span,
            role,
            aside,
            value,
            reused,
        }
    }

    /// What makes a verdict of one search of use to another. A commit is the same anywhere, and a
    /// build's name only in its place.
    pub fn identity_for_memory(&self) -> Result<Identity> {
        let mut identity = self.identity_of_probes()?;
        let place = match &self.history.source {
            Source::Git(_) => return Ok(identity),
            Source::Directory(directory) => directory,
            Source::List(_) => Path::new("."),
        };
        let place = place.canonicalize().cannot("find", place)?;
        identity.add("the place", place.as_os_str().as_encoded_bytes());
        Ok(identity)
    }

    pub(crate) fn version(&self, probe: &Probe) -> Version<'a> {
        let (history, graph, build) = (self.history, &self.history.graph, probe.build);
        // A merge base may well be too old for the judge.
        let is_end =
            probe.patches.is_empty() && graph.is_end(build) && !graph.bases().contains(&build);
        Version {
            name: history.real_name(build),
            label: history.short_name(build),
            is_newer_end: is_end.then(|| build == graph.bad_end()),
            number: probe.plain(),
        }
    }

    /// Makes the slot ready for `probe`, or gives the verdict on one that cannot be had.
    pub(crate) fn prepare(
        &self,
        slot: &mut Slot,
        probe: &Probe,
        ticket: &Ticket,
    ) -> Result<Option<Judged>> {
        let version = self.version(probe);
        let patched = self.history.patcher().map(|patcher| patcher.make(probe)).transpose()?;
        slot.patches = None;
        if let Some(around) = self.history.git().and_then(|git| git.superproject.as_ref()) {
            return self.tester.prepare(
                slot,
                Version { name: &around.with(version.name)?, ..version },
                ticket,
            );
        }
        match patched.unwrap_or(Patched::AsItIs) {
            Patched::AsItIs => self.tester.prepare(slot, version, ticket),
            Patched::Unfit(what) => {
                Ok(Some(Judged::new(Verdict::Unknown, format!("{what} does not apply"))))
            }
            Patched::Commit(commit, laid_over) => {
                let unavailable =
                    self.tester.prepare(slot, Version { name: &commit, ..version }, ticket)?;
                if let Some(checkout) = slot.checkout.as_ref().filter(|_| unavailable.is_none()) {
                    checkout.put_head_at(version.name)?;
                }
                slot.patches = Some(laid_over);
                Ok(unavailable)
            }
        }
    }

    pub(crate) fn task(&self, slot: &Slot, build: usize, path: &Path) -> Task {
        let mut task = self.tester.task(slot, self.history.real_name(build), path);
        task.environment.push((PATCHED_VARIABLE.into(), slot.patches.as_ref().map(|_| "1".into())));
        task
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
    type Probe = Probe;
    type Slot = Slot;

    fn slot(&self, directory: &Path) -> Slot {
        self.tester.slot(directory)
    }

    fn run(&self, slot: &mut Slot, probe: &Probe, ticket: &Ticket) -> Result<Judged> {
        let (version, build) = (self.version(probe), probe.build);
        let is_warm = slot.ready.take() == Some(build) && self.repeats_are_warm;
        if !is_warm && let Some(unavailable) = self.prepare(slot, probe, ticket)? {
            return Ok(unavailable);
        }
        let Some(path) = self.path(slot, build) else {
            return Ok(Judged::new(Verdict::Unknown, MISSING));
        };
        if let Some(unknown) = self.tester.judge.lacks_pipeline(&path) {
            return Ok(unknown);
        }
        let mut task = self.task(slot, build, &path);
        task.setup.take_if(|_| is_warm);
        let installed = self.installer.as_ref().map(|it| it.install_own(slot, &mut task, ticket));
        let laid = match installed.transpose() {
            Err(error) if version.is_newer_end == Some(true) => return Err(error),
            Err(error) => return Installer::failed(&error, ticket),
            Ok(laid) => laid,
        };
        let Some(report) = self.tester.perform((slot, version), task, ticket)? else {
            drop(laid);
            return self.run(slot, probe, ticket);
        };
        slot.ready = (report.stage == Stage::Command).then_some(build);
        let laid_over = slot.patches.clone().unwrap_or_default();
        Ok(Judged { laid_over, ..self.tester.verdict((slot, version), &report)? })
    }

    fn shows_the_failure(&self, probe: &Probe) -> bool {
        let graph = &self.history.graph;
        probe.plain().is_some_and(|build| match self.history.direction {
            Direction::Break => build == graph.bad_end(),
            Direction::Fix => {
                graph.good_ends().contains(&build) || graph.looks_back() && build == 0
            }
        })
    }

    fn whole(&self) -> Option<Probe> {
        Some(self.history.graph.bad_end().into()).filter(|it| self.shows_the_failure(it))
    }

    fn work_tree(&self) -> Option<&WorkTree> {
        self.tester.tree.as_ref()
    }

    fn stays(&self, probe: &Probe) -> bool {
        let has_two = |it: &WorkTree| it.has_two_copies && !it.old_output.is_from_scratch();
        probe.build == self.history.graph.bad_end() && self.work_tree().is_some_and(has_two)
    }

    fn are_neighbours(&self, one: &Probe, other: &Probe) -> bool {
        let leads_to =
            |a: &Probe, b: &Probe| self.history.graph.parents(b.build).contains(&a.build);
        one.build == other.build || leads_to(one, other) || leads_to(other, one)
    }

    fn label(&self, probe: &Probe) -> String {
        self.history.patches(probe).label(self.history.short_name(probe.build))
    }

    fn title(&self, probe: &Probe) -> Option<String> {
        let (git, id) = (self.history.git()?, self.history.name(probe.build));
        let subject = || git.repository.subjects(&[id]).ok()?.remove(id);
        lock(&self.subjects).entry(probe.build).or_insert_with(subject).clone()
    }

    fn key(&self, probe: &Probe) -> String {
        self.history.key(probe)
    }

    fn probe_of(&self, key: &str) -> Option<Probe> {
        self.history.probe_of(key)
    }

    fn stamp(&self, &Probe { build, .. }: &Probe) -> Option<String> {
        self.tester.judge.options.by_hand.then(|| crate::stamp::of_build(self.history, build))?
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = self.identity_of_probes()?;
        identity::add_history(&mut identity, self.history, self.tester.judge)?;
        Ok(identity)
    }
}
