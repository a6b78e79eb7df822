//! What to tell a user whose test names files that a checkout lacks, or whose setup is slow.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use firstbad_history::git::{Files, GitHistory};
use firstbad_process::looks_like_script;
use firstbad_search::failure::missing_files;
use firstbad_verdict::text::shell_line;
use firstbad_verdict::{Events, lock};

use crate::Judge;
use crate::messages::EngineWarning;
use crate::toolchains::shell::files_among;

/// Setups that have taken less than this in all are not worth a word.
const SLOW_SETUP_SECONDS: f64 = 1.0;

pub struct Advice<'a> {
    git: &'a GitHistory,
    judge: &'a Judge,
    events: Events,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// The caller's files that some checkout lacked, or had another version of.
    files: BTreeSet<PathBuf>,
    /// The seconds of all setups, and of all tests.
    stages: [f64; 2],
    has_named_incremental: bool,
}

impl<'a> Advice<'a> {
    pub fn new(git: &'a GitHistory, judge: &'a Judge, events: &Events) -> Self {
        Self { git, judge, events: events.clone(), seen: Mutex::default() }
    }

    fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        files_among(&self.judge.words).into_iter().chain(self.judge.scripts())
    }

    /// If the commit in `folder` `tracks` a script of the same name as the caller's, but not the same.
    pub fn on_differing_scripts(&self, folder: &Path, tracks: impl Fn(&Path) -> bool) {
        if self.git.files != Files::Clean {
            return;
        }
        let scripts = self.named_files().filter(|file| file.is_relative());
        let known = self.judge.scripts();
        let is_script = |file: &PathBuf| looks_like_script(file) || known.contains(file);
        for script in scripts.filter(is_script) {
            if let (Ok(callers), Ok(commits)) = (fs::read(&script), fs::read(folder.join(&script)))
                && callers != commits
                && tracks(&script)
            {
                let [name, remedy] = self.remedy(&script);
                self.events.warn(EngineWarning::OwnScriptRuns { name, remedy });
                lock(&self.seen).files.insert(script);
            }
        }
    }

    /// The caller's files that git knows nothing of, and that `output` says are not there.
    fn files_missed_in(&self, output: &str, folder: &Path) -> Vec<PathBuf> {
        let paths = missing_files(output).map(Path::new);
        let paths = paths.map(|it| it.strip_prefix(folder).or(it.strip_prefix(".")).unwrap_or(it));
        let is_own = |file: &&Path| {
            file.is_file()
                && !folder.join(file).exists()
                && !self.git.repository.claims(file).unwrap_or(true)
        };
        paths.filter(is_own).map(Into::into).collect()
    }

    /// After a probe that did not pass. `is_lent` says that the program was the caller's.
    pub fn on_missing_files(&self, folder: &Path, output: &str, is_lent: bool, is_end: bool) {
        let lent =
            self.judge.relative_program().filter(|_| is_lent || self.git.files == Files::None);
        let missing = self.named_files().filter(|file| !folder.join(file).exists());
        let missing = missing.chain(self.files_missed_in(output, folder));
        for file in missing.filter(|file| Some(&**file) != lent) {
            let [name, remedy] = self.remedy(&file);
            if is_end {
                self.events.warn(EngineWarning::NotInCheckout { name, remedy });
            }
            lock(&self.seen).files.insert(file);
        }
    }

    pub fn on_times(&self, [setup, test]: [f64; 2]) {
        let mut seen = lock(&self.seen);
        seen.stages = [seen.stages[0] + setup, seen.stages[1] + test];
        let is_slow = seen.stages[0] > seen.stages[1].max(SLOW_SETUP_SECONDS);
        if is_slow && self.git.files == Files::Clean && !seen.has_named_incremental {
            seen.has_named_incremental = true;
            self.events.note(
                "The setup takes most of the time. With --incremental, each build starts from the \
                 output of the last.",
            );
        }
    }

    /// The files for which `--copy` alone is the mend. What git ignores is one version's output.
    pub fn files_to_copy(&self) -> Vec<PathBuf> {
        let repository = &self.git.repository;
        let is_source = |file: &Path| {
            let is_unignored = || repository.ignores(file).is_ok_and(|is_ignored| !is_ignored);
            repository.tracks(file).is_ok_and(|is_tracked| is_tracked || is_unignored())
        };
        let mut files = Vec::from_iter(lock(&self.seen).files.iter().cloned());
        files.retain(|file| self.other_place(file).is_none() && is_source(file));
        files
    }

    /// Where a copy would be laid, if the command would not find it there.
    fn other_place(&self, file: &Path) -> Option<PathBuf> {
        let mut sought = self.git.subdirectory.clone();
        for part in file.components().filter(|part| *part != Component::CurDir) {
            if part != Component::ParentDir || !sought.pop() {
                sought.push(part);
            }
        }
        self.git.repository.place_of(file).filter(|place| *place != sought)
    }

    /// The file's name, and how to make probes use the caller's.
    fn remedy(&self, file: &Path) -> [String; 2] {
        let quoted = |path: &Path| shell_line([path.to_string_lossy()]);
        let copy = format!("--copy {}", quoted(file));
        let remedy = match self.other_place(file) {
            Some(place) => format!(
                "call it {} and give {copy}, since probes run at the top of the checkout",
                quoted(&Path::new(".").join(place))
            ),
            None => format!("add {copy}"),
        };
        [quoted(file), remedy]
    }
}
