//! Runs a judge on one version: in a private checkout, or else in the caller's directory.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use firstbad_history::git::{Checkout, Files, GitError, GitHistory};
use firstbad_process::{Report, Task, empty_directory, remove_tree};
use firstbad_results::Settings;
use firstbad_search::Turn;
use firstbad_search::prior::Words;
use firstbad_verdict::{Events, IoContext, Result, Verdict};

use crate::advice::Advice;
use crate::clues::{self, ReadRequests};
use crate::judged::Oddity;
use crate::messages::{EngineError, EngineWarning};
use crate::own_files::OwnFiles;
use crate::scripts::{self, Scripts};
use crate::toolchains::cargo;
use crate::toolchains::commands::Commands;
use crate::tree::{Site, TreeCopy, TreeUse, WorkTree};
use crate::{Identity, Judge, Judged, Placeholders, RunOptions, Ticket, Workspace};

/// What one probe is about.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    /// What `{name}` stands for. In git, it is the commit to check out.
    pub name: &'a str,
    /// Its name for people.
    pub label: &'a str,
    /// For an end, where the judge must be able to run, whether that is the newer one.
    pub is_newer_end: Option<bool>,
    /// What [`Tester::watch_reads`] knows it by.
    pub number: Option<usize>,
}

/// A judge, with all that it needs of the caller's files.
pub struct Tester<'a> {
    git: Option<&'a GitHistory>,
    pub judge: &'a Judge,
    own_files: Option<OwnFiles>,
    pub tree: Option<WorkTree>,
    /// The caller's test, for commits that lack it.
    spare_program: Option<PathBuf>,
    /// Whether the subdirectory in which probes run is no commit's, as one for build output.
    makes_subdirectory: bool,
    /// The caller's scripts that probes run, as absolute paths.
    scripts: Vec<PathBuf>,
    /// When each was last written, before the first probe.
    written: Vec<SystemTime>,
    watched: Scripts,
    /// The result and the journal both need it, and its files may be large.
    identity_of_judge: OnceLock<Identity>,
    /// What a result says of the judge, from before a probe could change its files.
    settings: Settings,
    reads: ReadRequests,
    advice: Option<Advice<'a>>,
    events: Events,
}

/// What one worker keeps between its probes.
pub struct Slot {
    /// Stands in for the folders that cargo would share. Like any build output, it outlasts a probe
    /// unless checkouts are clean.
    cargo: PathBuf,
    pub(crate) tmp: PathBuf,
    pub(crate) checkout: Option<Checkout>,
    copy: Option<TreeCopy>,
    /// Where that has changes that its commit has not: those of `--with` among them.
    pub(crate) patches: Option<Vec<String>>,
    /// The build whose checkout and setup are in place.
    pub(crate) ready: Option<usize>,
}

impl Slot {
    /// The top of its checkout.
    pub fn root(&self) -> Option<&Path> {
        self.checkout.as_ref().map(Checkout::root)
    }
}

impl<'a> Tester<'a> {
    /// Takes a snapshot of the caller's test. With `git`, the judge runs in its checkouts.
    pub fn new(
        git: Option<&'a GitHistory>,
        judge: &'a Judge,
        workspace: &Workspace,
        usage: TreeUse,
    ) -> Result<Self> {
        let (scratch, events) = (workspace.scratch.path(), workspace.events.clone());
        let (mut own_files, mut tree, mut spare_program, mut makes_subdirectory) =
            (None, None, None, false);
        if let Some(git @ GitHistory { subdirectory, .. }) = git {
            let own = own_files.insert(OwnFiles::take(git, judge, scratch.join("copies"))?);
            if let Some(top) = git.tree_to_copy() {
                own.wishes.skipped.extend(workspace.own_files());
                own.wishes.skipped.extend(usage.replaced.iter().flatten().cloned());
                let commands = Commands::of(&judge.words, judge.options.setup.as_ref());
                let site = Site { scratch, jobs: workspace.options.jobs(), events: &events };
                tree = Some(WorkTree::read((git, top), (&commands, &own.wishes), usage, site)?);
            }
            let program = judge.relative_program().filter(|program| program.is_file());
            if let Some(program) = program.filter(|_| git.files != Files::None) {
                spare_program = spare(git, program, scratch)?;
            }
            if let Some(top) = git.repository.work_tree().filter(|_| subdirectory != "") {
                let is_tracked = git.repository.tracks(&top.join(subdirectory))?;
                makes_subdirectory = git.files == Files::None || !is_tracked;
            }
        }

        let (scripts, written) = callers_scripts(git, judge);
        // The spare program is watched too, where it runs in place.
        let outside = judge
            .relative_program()
            .filter(|_| spare_program.as_ref().is_some_and(|spare| !spare.starts_with(scratch)));
        let typed = scripts::named(git, judge).into_iter().chain(outside.map(Path::to_owned));
        let typed = Vec::from_iter(
            typed.filter(|it| !tree.as_ref().is_some_and(|tree| tree.has_copy_of(it))),
        );
        let mut tester = Self {
            settings: Settings::default(),
            watched: Scripts::watch(typed.into_iter(), (git, judge), scratch, &events)?,
            git,
            judge,
            own_files,
            tree,
            spare_program,
            makes_subdirectory,
            scripts,
            written,
            identity_of_judge: OnceLock::new(),
            reads: ReadRequests::default(),
            advice: git.map(|git| Advice::new(git, judge, &events)),
            events,
        };
        tester.settings = tester.describe(&workspace.options);
        Ok(tester)
    }

    fn subdirectory(&self) -> Option<&Path> {
        self.git.map(|git| &*git.subdirectory).filter(|folder| *folder != "")
    }

    /// All that decides a verdict, but the version.
    pub fn identity(&self) -> Result<Identity> {
        if let Some(known) = self.identity_of_judge.get() {
            return Ok(known.clone());
        }
        let mut identity = self.judge.identity(self.scripts.iter().chain(&self.spare_program))?;
        if let Some(own) = &self.own_files {
            identity.add_contents("--copy", own.copies.snapshot())?;
        }
        self.git
            .iter()
            .flat_map(|git| &git.with)
            .for_each(|it| identity.add(it.part(), it.identity()));
        if let Some(subdirectory) = self.subdirectory() {
            identity.add("the subdirectory", subdirectory.as_os_str().as_encoded_bytes());
        }
        Ok(self.identity_of_judge.get_or_init(|| identity).clone())
    }

    /// Those of the caller's that every checkout has, whatever their place.
    fn copied(&self) -> &[PathBuf] {
        self.own_files.as_ref().map_or(&[], |own| &own.paths)
    }

    /// The caller's files that the test names, and that `--copy` would give to every checkout.
    pub fn files_to_copy(&self) -> Vec<PathBuf> {
        self.advice.as_ref().map(Advice::files_to_copy).unwrap_or_default()
    }

    fn describe(&self, options: &RunOptions) -> Settings {
        let mut judge = self.judge.description(self.identity().ok());
        if let Some(git) = self.git {
            judge.copy = self.copied().iter().map(|path| path.display().to_string()).collect();
            judge.with = git.with.iter().map(|given| given.name().to_owned()).collect();
            judge.no_checkout = git.files == Files::None;
        }
        let lent = self.judge.relative_program().filter(|_| self.spare_program.is_some());
        let scripts = (!self.judge.is_loader())
            .then(|| clues::own_scripts(self.git, self.judge, self.copied(), lent));
        Settings {
            jobs: options.jobs(),
            journal: options.journal.is_some(),
            judge,
            by_hand: self.judge.options.by_hand,
            subdirectory: self.subdirectory().map(|it| it.display().to_string()),
            scripts: scripts.unwrap_or_default(),
            ..Settings::default()
        }
    }

    /// For the result, after the last probe. `stdin` says that the list or the file came from there.
    pub fn settings(&self, stdin: bool) -> Settings {
        let mut settings = Settings { stdin, ..self.settings.clone() };
        // A setup that writes the script which then runs leaves another one behind each time, so the
        // digest from before would set equal judges apart.
        let (scripts, written) = callers_scripts(self.git, self.judge);
        let has_changed = scripts != self.scripts || written != self.written;
        settings.judge.digest.take_if(|_| has_changed && self.judge.options.setup.is_some());
        settings
    }

    /// Has the next run of the version with this `number` note which files of its checkout it reads.
    pub fn watch_reads(&self, number: usize) {
        self.reads.ask(number);
    }

    /// The words of the command, and of the scripts and tests that it names.
    pub fn test_words(&self) -> Words {
        clues::test_words(self.git, self.judge, self.copied(), self.tree.as_ref())
    }

    /// For a new worker, which has the empty `directory` to itself.
    pub fn slot(&self, directory: &Path) -> Slot {
        let both = self.tree.as_ref().zip(self.git);
        let (copy, checkout) = both.map(|(tree, git)| tree.copy(&git.repository)).unzip();
        let checkout = checkout.or(self.git.map(|git| Checkout::new(&git.repository, directory)));
        let (cargo, tmp) = (directory.join("cargo"), directory.join("tmp"));
        Slot { cargo, tmp, checkout, copy, patches: None, ready: None }
    }

    /// Makes the slot ready for `version`, or gives the verdict on one that cannot be had.
    pub fn prepare(
        &self,
        slot: &mut Slot,
        version: Version,
        ticket: &Ticket,
    ) -> Result<Option<Judged>> {
        empty_directory(&slot.tmp)?;
        let is_incremental = self.git.is_some_and(|git| git.files == Files::Incremental);
        if slot.copy.as_ref().map_or(!is_incremental, |copy| copy.is_from_scratch) {
            remove_tree(&slot.cargo)?;
        }
        let (Some(git @ GitHistory { subdirectory, .. }), Some(checkout)) =
            (self.git, &mut slot.checkout)
        else {
            return Ok(None);
        };
        let moved = match self.tree.as_ref().zip(slot.copy.as_mut()) {
            Some((tree, copy)) => tree.check_out((copy, checkout), version.name, &ticket.chores()),
            None => checkout.check_out(version.name, git.files, &ticket.chores()),
        };
        match moved {
            Err(GitError::Refused(why) | GitError::Hung(why)) if version.is_newer_end.is_none() => {
                let (name, output) = (version.label.into(), why.to_string());
                self.events.warn(EngineWarning::NoCheckout { name, why: output.clone() });
                let unknown = Judged::new(Verdict::Unknown, "it cannot be checked out");
                return Ok(Some(Judged { output, is_transient: true, ..unknown }));
            }
            switched => switched?,
        }
        let root = checkout.root();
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
        self.own_files
            .iter()
            .try_for_each(|own| own.lay(checkout, self.tree.as_ref().zip(slot.copy.as_ref())))?;
        if version.is_newer_end == Some(true) {
            self.advise_on_scripts(slot);
        }
        Ok(None)
    }

    fn advise_on_scripts(&self, slot: &Slot) {
        let (Some(advice), Some(checkout)) = (&self.advice, &slot.checkout) else { return };
        let folder = checkout.root().join(self.subdirectory().unwrap_or("".as_ref()));
        let place_of = |script: &Path| self.git?.repository.place_of(script);
        // In a copy of the work tree, any other script differs only by its paths.
        let tracks =
            |it: &Path| slot.copy.is_none() || place_of(it).is_some_and(|it| checkout.tracks(&it));
        advice.on_differing_scripts(&folder, tracks);
    }

    /// The judge's task, in which `{}` stands for `path`.
    pub fn task(&self, slot: &Slot, name: &str, path: &Path) -> Task {
        let values = Placeholders {
            path: Some(path.as_os_str()),
            name: Some(OsStr::new(name)),
            tmp: Some(slot.tmp.as_os_str()),
        };
        let mut task = self.judge.task(&values);
        if let Some((tree, copy)) = self.tree.as_ref().zip(slot.copy.as_ref()) {
            tree.adapt(copy, &mut task);
        }
        let in_copy = |folder: &Path| slot.copy.as_ref()?.place_of(folder);
        task.needs.extend(self.scripts.iter().chain(self.judge.input()).cloned());
        task.needs.extend(std::path::absolute(path).ok().filter(|path| path.exists()));
        if let Some(git @ GitHistory { subdirectory, .. }) = self.git {
            task.directory = Some(path.iter().chain(subdirectory).collect());
            task.environment.extend(git.repository.environment_of_probes());
            let inner = slot.checkout.as_ref().map(|checkout| checkout.folders_with(".cargo"));
            task.environment.extend(cargo::unshared(
                path,
                &inner.unwrap_or_default(),
                &slot.cargo,
                in_copy,
            ));
            task.spare_program.clone_from(&self.spare_program);
            if git.files == Files::None {
                // With no files checked out, the judge has only the objects that it borrows.
                task.needs.push(git.repository.objects());
                if let Some(Ok(callers)) = self.judge.relative_program().map(std::path::absolute) {
                    task.command[0] = callers.into();
                }
            }
        } else if let Ok(project) = path.join("Cargo.toml").canonicalize() {
            task.environment.extend(cargo::unshared(
                &project.with_file_name(""),
                &[],
                &slot.cargo,
                in_copy,
            ));
        }
        task
    }

    /// Runs `task` with the caller's scripts as they were. `None` if it must be run again for that.
    pub fn perform(
        &self,
        (slot, version): (&Slot, Version),
        mut task: Task,
        ticket: &Ticket,
    ) -> Result<Option<Report>> {
        let visit = self.watched.begin(&mut task)?;
        // Each build reads only the sources that have changed, so all of them are watched.
        if self.tree.as_ref().is_some_and(WorkTree::is_built) {
            version.number.into_iter().for_each(|number| self.reads.ask(number));
        }
        let report =
            self.reads.during(version.number, slot.checkout.as_ref(), || ticket.run(&task));
        if !self.watched.end(visit, report.as_ref().ok())? && report.is_ok() {
            return Ok(None);
        }

        let report = report?;
        if let Some((advice, setup)) = self.advice.as_ref().zip(report.setup_seconds)
            && self.tree.is_none()
        {
            advice.on_times([setup, report.seconds]);
        }
        Ok(Some(report))
    }

    /// The verdict on what was performed, after any advice that it calls for.
    pub fn verdict(&self, (slot, version): (&Slot, Version), report: &Report) -> Result<Judged> {
        let tree = self.tree.as_ref().zip(slot.copy.as_ref());
        let old_reads = tree.map(|(tree, copy)| tree.after_probe(copy)).unwrap_or_default();
        // Such a checkout may lack the test itself, which is then lent.
        let is_fallback = slot.copy.as_ref().is_some_and(|copy| copy.is_from_scratch)
            && self.git.is_some_and(|git| !git.from_scratch);
        let is_end = version.is_newer_end.is_some() && !is_fallback;
        let judged = self.judge.verdict(report, is_end);
        if let (Ok(_), Some(warning), false) = (&judged, self.judge.warning(report), is_fallback) {
            self.events.warn(warning);
        }

        let passed = judged.as_ref().is_ok_and(|judged| judged.verdict == Verdict::Good);
        if let (Some(advice), Some(root), false) =
            (&self.advice, slot.root(), passed || is_fallback)
        {
            let folder = root.join(self.subdirectory().unwrap_or("".as_ref()));
            let output = judged.as_ref().map_or("", |judged| &judged.output);
            if version.is_newer_end == Some(false) {
                self.advise_on_scripts(slot);
            }
            advice.on_missing_files(&folder, output, self.spare_program.is_some(), is_end);
        }
        let at = |why| EngineError::At { label: self.events.clean(version.label), why };
        let judged = match (judged.map_err(|why| at(why.into())), self.judge.oddity(report)) {
            (Err(error), Some(oddity)) => {
                let oddity = Some(Oddity { abort: Some(error.to_string()), ..oddity });
                Judged { oddity, ..Judged::of(report, Verdict::Unknown, report.ending.to_string()) }
            }
            (judged, oddity) => Judged { oddity, ..judged? },
        };
        Ok(Judged {
            read: version.number.and_then(|it| self.reads.take(it)),
            reads_are_partial: tree.is_some_and(|(tree, _)| tree.is_built()),
            turn: tree.map(|(_, it)| Turn { has_old_output: it.has_old_output, ..Turn::default() }),
            old_reads,
            ..judged
        })
    }
}

/// The caller's scripts that probes run, as absolute paths, and when each was last written.
fn callers_scripts(git: Option<&GitHistory>, judge: &Judge) -> (Vec<PathBuf>, Vec<SystemTime>) {
    let scripts = scripts::named(git, judge);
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
