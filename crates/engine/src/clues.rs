//! What a test shows of itself: its words, its scripts, and the files that it reads.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use firstbad_history::git::{Checkout, GitHistory};
use firstbad_process::looks_like_script;
use firstbad_search::prior::Words;
use firstbad_search::test_code::is_test_file;
use firstbad_verdict::lock;
use firstbad_verdict::text::clipped;

use crate::judged::Read;
use crate::toolchains::shell::{files_among, script_text, scripts_among};
use crate::{Judge, WorkTree};

const MOST_FILES: usize = 16;

const MOST_SCRIPTS: usize = 4;
const MOST_SCRIPT_BYTES: u64 = 16 << 10;

pub fn test_words(
    git: Option<&GitHistory>,
    judge: &Judge,
    copied: &[PathBuf],
    tree: Option<&WorkTree>,
) -> Words {
    let mut words = Words::of(judge.options.pattern.as_deref().unwrap_or_default().as_bytes());
    judge.words.iter().for_each(|word| words.add(word.as_encoded_bytes()));
    let mut files = BTreeSet::from_iter(scripts_among(&judge.words, None));
    if let Some(git) = git {
        // A relative path is the repository's, wherever the search was started.
        let in_tree = |word| Some(git.repository.work_tree()?.join(&git.subdirectory).join(word));
        let named = judge.words.iter().map(Path::new).filter(|word| word.is_relative());
        files.extend(named.filter_map(in_tree).chain(copied.iter().cloned()));
        files.extend(tree.into_iter().flat_map(|tree| tree.new_files_called(&judge.words)));
    }
    let files = files.iter().filter(|file| file.is_file()).take(MOST_FILES);
    files.filter_map(|it| script_text(it)).for_each(|text| words.add(text.as_bytes()));
    words
}

/// The text of the scripts that the command names, and that a reader of the history lacks.
/// `lent` is the program, if commits that lack it get the caller's.
pub fn own_scripts(
    git: Option<&GitHistory>,
    judge: &Judge,
    copied: &[PathBuf],
    lent: Option<&Path>,
) -> BTreeMap<String, String> {
    let is_own = |file: &Path| {
        git.is_none_or(|_| {
            let is_copied = |copy: &PathBuf| {
                let [file, copy] = [file, copy].map(|path| path.canonicalize().ok());
                file.zip(copy).is_some_and(|(file, copy)| file.starts_with(copy))
            };
            file.is_absolute() || Some(file) == lent || copied.iter().any(is_copied)
        })
    };
    // What the user keeps out of git may be a secret.
    let is_private =
        |file: &Path| git.is_some_and(|git| git.repository.ignores(file).unwrap_or(true));
    let mut files = files_among(&judge.words);
    files.retain(|it| is_small(it) && looks_like_script(it) && is_own(it) && !is_private(it));
    let with_text =
        |file: &PathBuf| Some((file.display().to_string(), fs::read_to_string(file).ok()?));
    files.iter().filter_map(with_text).take(MOST_SCRIPTS).collect()
}

/// The builds whose next run is to be watched and, once that is over, what it read.
#[derive(Default)]
pub struct ReadRequests(Mutex<HashMap<usize, Vec<String>>>);

impl ReadRequests {
    pub fn ask(&self, build: usize) {
        lock(&self.0).entry(build).or_default();
    }

    /// Calls `run`, which runs `build` in `checkout`.
    pub fn during<T>(
        &self,
        build: Option<usize>,
        checkout: Option<&Checkout>,
        run: impl FnOnce() -> T,
    ) -> T {
        let Some(build) = build.filter(|build| lock(&self.0).contains_key(build)) else {
            return run();
        };
        let watch = checkout.and_then(Checkout::watch_reads);
        let outcome = run();
        if let Some((checkout, watch)) = checkout.zip(watch) {
            let files = checkout.files_read(watch);
            lock(&self.0).entry(build).and_modify(|read| read.extend(files));
        }
        outcome
    }

    pub fn take(&self, build: usize) -> Option<Vec<String>> {
        lock(&self.0).remove(&build)
    }
}

fn is_small(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.len() <= MOST_SCRIPT_BYTES)
}

/// The text of the untracked tests among those files of `tree` that a probe has `read`, by their
/// places. A runner finds them with no word of the command.
pub fn found_tests(tree: &WorkTree, top: &Path, read: &[Read]) -> Vec<(String, String)> {
    let old = &tree.old_output;
    let files = read.iter().filter(|it| !old.is_ignored(it.file)).map(|it| old.path(it.file));
    let with_text = |file: &Path| {
        let place = file.strip_prefix(top).ok()?.to_str()?;
        // Data and settings lie in folders of tests too, and may be private.
        let is_called_so = is_test_file(file.file_name()?.to_str()?, false);
        let is_test =
            is_called_so && looks_like_script(file) && is_small(file) && !place.contains("/.");
        Some((place.to_owned(), is_test.then(|| fs::read_to_string(file).ok())??))
    };
    files.filter_map(with_text).take(MOST_SCRIPTS).collect()
}

/// The part of `patch` about the files that the `command` or its `output` names. Other edits beside
/// the tests may be private.
pub fn named_part(patch: &[u8], command: &str, output: &str) -> Option<String> {
    let patch = format!("\n{}", String::from_utf8_lossy(patch));
    let is_named = |part: &&str| {
        let file = Path::new(part.lines().next().unwrap_or_default());
        let [name, stem] =
            [file.file_name(), file.file_stem()].map(|it| it.unwrap_or_default().to_string_lossy());
        !name.is_empty() && (output.contains(&*name) || command.contains(&*stem))
    };
    let parts = patch.split("\ndiff --git ").skip(1).filter(is_named);
    let named =
        String::from_iter(parts.map(|it| format!("diff --git {}\n", it.trim_end_matches('\n'))));
    (!named.is_empty()).then(|| clipped(&named, MOST_SCRIPT_BYTES as usize))
}
