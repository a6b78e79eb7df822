//! What a test shows of where to look: its words, and the files that it reads.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use firstbad_history::History;
use firstbad_history::git::Checkout;
use firstbad_probe::scripts_among;
use firstbad_search::prior::Words;

use crate::Judge;

const MOST_FILES: usize = 16;
const MOST_BYTES: u64 = 64 << 10;

pub fn test_words(history: &History, judge: &Judge) -> Words {
    let mut words = Words::of(judge.options.pattern.as_deref().unwrap_or_default().as_bytes());
    judge.words.iter().for_each(|word| words.add(word.as_encoded_bytes()));
    let mut files = BTreeSet::from_iter(scripts_among(&judge.words, None));
    if let Some(git) = history.git() {
        // A relative path is the repository's, wherever the search was started.
        let in_tree =
            |word| Some(git.repository.work_tree()?.join(&history.subdirectory).join(word));
        let named = judge.words.iter().map(Path::new).filter(|word| word.is_relative());
        files.extend(named.filter_map(in_tree).chain(git.copies.iter().cloned()));
    }
    let texts = files.iter().filter(|file| file.is_file()).take(MOST_FILES).filter_map(start_of);
    texts.filter(|text| !text.contains(&0)).for_each(|text| words.add(&text));
    words
}

fn start_of(file: &PathBuf) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    File::open(file).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut text)).ok()?;
    Some(text)
}

/// The builds whose next run is to be watched and, once that is over, what it read.
#[derive(Default)]
pub struct ReadRequests(Mutex<HashMap<usize, Vec<String>>>);

impl ReadRequests {
    fn all(&self) -> MutexGuard<'_, HashMap<usize, Vec<String>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ask(&self, build: usize) {
        self.all().entry(build).or_default();
    }

    /// Calls `run`, which runs `build` in `checkout`.
    pub fn during<T>(
        &self,
        build: usize,
        checkout: Option<&Checkout>,
        run: impl FnOnce() -> T,
    ) -> T {
        let checkout = checkout.filter(|_| self.all().contains_key(&build));
        let watch = checkout.and_then(Checkout::watch_reads);
        let outcome = run();
        if let Some((checkout, watch)) = checkout.zip(watch) {
            let files = checkout.files_read(watch);
            self.all().entry(build).and_modify(|read| read.extend(files));
        }
        outcome
    }

    pub fn take(&self, build: usize) -> Option<Vec<String>> {
        self.all().remove(&build)
    }
}
