//! What the user's installed packages have to do with the answer of a search of commits.

use std::path::{Path, PathBuf};

use firstbad_engine::{Engine, HistorySubject, Installer, Record, Subject};
use firstbad_history::git::{GitHistory, Repository};
use firstbad_packages::{Lock, Project, is_requirements, locks_near};
use firstbad_results::{Aside, BisectStatus, short_id};
use firstbad_search::bisect::Probe;
use firstbad_verdict::{Events, RunVerdict};

use crate::Options;
use crate::result::Conclusion;

/// A package that the failing commit wants in another version than the user has. The test may
/// install the right one itself, but its words cannot show that.
pub struct Mismatch {
    lock: PathBuf,
    /// As a sentence.
    pub what: String,
    /// The later builds that change that package.
    upgrades: Vec<usize>,
    /// Whether the failure names it, or the diff of the commit that is blamed.
    is_named: bool,
    failed: Probe,
}

fn lock_at(project: &Project, repository: &Repository, commit: &str) -> Option<Lock> {
    project.read(&|file| repository.file_at(Some(commit), file))?.ok()
}

/// The lock files of the user's project.
pub fn locks(git: &GitHistory) -> Vec<PathBuf> {
    locks_near(git.repository.files_at(None).unwrap_or_default(), &git.subdirectory)
}

/// Whether `text` has `name` as an import or a path has it, and not as a word of a sentence.
fn names(text: &str, name: &str) -> bool {
    let starts = ["\"", "'", "import ", "from ", "node_modules/", "site-packages/"];
    let is_of_a_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let mut places =
        text.match_indices(name).map(|(at, _)| (&text[..at], &text[at + name.len()..]));
    places.any(|(before, after)| {
        starts.iter().any(|it| before.ends_with(it)) && !after.starts_with(is_of_a_name)
    })
}

impl Mismatch {
    /// Only one that is named, or that a later commit changes.
    pub fn find(
        subject: &HistorySubject,
        conclusion: &Conclusion,
        records: &[Record<Probe>],
    ) -> Option<Self> {
        let (history, judge) = (subject.history, subject.tester.judge);
        let git = history.git().filter(|it| it.own_lock.is_none() && it.superproject.is_none())?;
        let (repository, top) = (&git.repository, git.tree_to_copy()?);
        let build = conclusion.after.or(conclusion.witnesses.first().copied())?;
        let is_failure = |it: &&Record<Probe>| it.counts() && it.verdict == RunVerdict::Bad;
        let failures = records.iter().filter(is_failure).filter(|it| it.probe.build <= build);
        let failed = failures.max_by_key(|it| it.probe.build)?;
        let (id, scratch) = (history.name(build), subject.workspace.scratch.path());
        let of_lock = |place: PathBuf| {
            let project = Project::of_lock(top, &place).ok()?;
            let [lock, newest] = [build, history.graph.bad_end()]
                .map(|it| lock_at(&project, repository, history.name(it)));
            let (lock, newest) = lock.zip(newest)?;
            let diff = conclusion.after.and_then(|_| repository.details(id, scratch).ok()?.diff);
            let said = (diff.unwrap_or_default() + &failed.judged.printed).to_lowercase();
            let is_named = |name: &str| names(&said, name) || names(&said, &name.replace('-', "_"));
            let kept = newest.releases();
            let mut wanted = Vec::from_iter(lock.releases());
            wanted.retain(|it| !kept.contains(it) || is_named(it.0));
            wanted.first()?;
            let installer = Installer::new(&project, repository, [None; 2], judge).ok()?;
            let (installed, ecosystem) = (installer.project.users_packages(), project.ecosystem);
            // One that is not installed at all may only be for another platform.
            wanted.sort_by_cached_key(|it| {
                (!is_named(it.0), installed.iter().all(|own| own.name != it.0))
            });
            let (name, version) = wanted.into_iter().find(|&(name, version)| {
                let mut copies = installed.iter().filter(|it| it.name == name).peekable();
                let is_gone = !installed.is_empty() && newest.versions(name).is_empty();
                (is_gone || copies.peek().is_some())
                    && !copies.any(|it| ecosystem.is_same(version, &it.version))
            })?;
            let newer = history.name(history.graph.bad_end());
            let has_it = |commit: &str| {
                lock_at(&project, repository, commit)
                    .is_some_and(|it| it.versions(name).contains(version))
            };
            let changes = repository.changes_of(&[&format!("{id}..{newer}")], &[&place]);
            let upgrades = changes
                .iter()
                .rev()
                .skip_while(|it| has_it(it))
                .filter_map(|it| history.number(it))
                .collect();
            let what = format!("{} wants {name} {version}, which you do not have.", short_id(id));
            let (is_named, failed) = (is_named(name), failed.probe.clone());
            Some(Self { lock: place, what, upgrades, is_named, failed })
        };
        locks(git).into_iter().filter_map(of_lock).min_by_key(|it| !it.is_named)
    }

    /// The same search, where each commit gets its own packages.
    pub fn with_own_packages(&self, options: &Options) -> Options {
        options.judging_otherwise(|git| git.own_lock = Some(self.lock.clone()))
    }

    /// Whether the answer is in doubt. Where nothing points to the package, one more run decides that.
    pub fn matters(
        &self,
        subject: &HistorySubject,
        records: &mut Vec<Record<Probe>>,
        options: &Options,
        events: &Events,
    ) -> bool {
        if self.is_named {
            return true;
        }
        events.note(format!("{} So it runs once with its own packages.", self.what));
        let Some(mut run) = self.run_with_own(subject, records.len(), options, events) else {
            return false;
        };
        let has_passed = run.verdict == RunVerdict::Good;
        (run.probe, run.aside) = (self.failed.clone(), Some(Aside::OwnPackages));
        (run.left, run.span) = records.last().map_or((0, None), |it| (it.left, it.span));
        records.push(run);
        has_passed
    }

    /// Where the search has made `probes` already.
    fn run_with_own(
        &self,
        subject: &HistorySubject,
        probes: usize,
        options: &Options,
        events: &Events,
    ) -> Option<Record<Probe>> {
        let mut testbed = self.with_own_packages(options).testbed;
        testbed.probes.max_probes = testbed.probes.max_probes.map(|it| it.saturating_sub(probes));
        if subject.history.graph.looks_back() {
            (testbed.history.older, testbed.history.looks_back) = (Vec::new(), true);
        }
        let opened @ (_, _, workspace) = &testbed.open(events).ok()?;
        let own = &HistorySubject::new(opened, false, false).ok()?;
        let mut engine = Engine::start(workspace, own).ok()?;
        engine.ask(own.probe_of(&subject.key(&self.failed))?).ok()?;
        engine.ledger.records.pop()
    }

    /// Where the commits cannot be judged with their own packages, the upgrades are suspects too.
    pub fn acquit(self, conclusion: &mut Conclusion, why: &str) {
        let result = &mut conclusion.result;
        let reasons = [result.reason.as_deref(), Some(&self.what), Some(why)];
        result.reason = Some(Vec::from_iter(reasons.into_iter().flatten()).join(" "));
        if matches!(result.status, Some(BisectStatus::Found | BisectStatus::Range)) {
            (result.status, result.checks, result.proved) =
                (Some(BisectStatus::Range), None, Some(false));
            conclusion.candidates.extend(self.upgrades);
            conclusion.candidates.sort_unstable();
            conclusion.candidates.dedup();
            (conclusion.conviction, conclusion.after) =
                (None, conclusion.candidates.last().copied());
        }
    }
}

/// Whether the project names packages, and leaves their versions to the day of the install.
pub fn is_unlocked(git: &GitHistory, locks: &[PathBuf]) -> bool {
    let has_project = |top: &Path| {
        git.subdirectory.ancestors().any(|it| Project::lock_for(&top.join(it)).is_some())
    };
    git.tree_to_copy().is_some_and(has_project) && locks.iter().all(|it| is_requirements(it))
}
