//! Where patched trees are made, and what has been worked out there.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use firstbad_search::bisect::{Fit, Probe, Writer};
use firstbad_verdict::{Result, lock};

use super::super::Repository;
use super::super::objects::{Entry, Objects};

/// A git that takes longer costs the undo, and the redo stands in for that.
const PATIENCE: Duration = Duration::from_secs(30);

type Known<K, V> = Mutex<HashMap<K, Option<V>>>;

/// What a history needs to be patched.
pub struct Workshop {
    pub(super) objects: Objects,
    /// The words of the test, which may name files.
    pub(super) command: String,
    pub(super) made: Known<Probe, (String, Fit)>,
    pub(super) tests: Known<[usize; 2], [Vec<Entry>; 2]>,
    pub(super) reverters: Known<usize, Vec<Writer>>,
    pub(super) writers: Known<usize, Vec<Writer>>,
}

impl Workshop {
    pub(super) fn open(
        repository: &mut Repository,
        folder: &Path,
        command: String,
    ) -> Result<Self> {
        let mut objects = Objects::open(repository, None, folder)?;
        objects.reader = objects.reader.within(PATIENCE);
        let (made, tests, reverters, writers) = Default::default();
        Ok(Self { objects, command, made, tests, reverters, writers })
    }
}

/// The proof asks again after each run, and must get the same answer.
pub(super) fn once<K: Clone + Eq + Hash, V: Clone>(
    known: &Mutex<HashMap<K, V>>,
    key: &K,
    make: impl FnOnce() -> V,
) -> V {
    let old = lock(known).get(key).cloned();
    old.unwrap_or_else(|| {
        let value = make();
        lock(known).entry(key.clone()).or_insert(value).clone()
    })
}
