//! The verdicts that outlast a run: in the user's journal or, where there is none, in the memory.
//!
//! A search does as well without the memory, so whatever goes wrong with that is a warning.

mod backlog;
mod entry;
mod identity;
mod journal;
mod memory;

use std::fmt::Display;
use std::fs::{self, File};
use std::ops::Range;

use firstbad_verdict::{Events, Result};

use self::backlog::Backlog;
use crate::messages::EngineWarning;
use crate::{Judged, RunOptions};
pub use entry::Entry;
pub use identity::Identity;
pub use journal::Journal;
pub use memory::Memory;

#[derive(Default)]
pub struct Store {
    pub backlog: Backlog,
    /// How many verdicts there have been, with those of the journal.
    pub clock: usize,
    /// How many earlier starts of the tool left verdicts there.
    pub sitting: usize,
    options: RunOptions,
    events: Events,
    journal: Option<Journal>,
    /// The memory's file of this judge's verdicts, which several searches may write at once.
    verdicts: Option<File>,
}

impl Store {
    /// Opens and locks the journal, if `options` name one.
    pub fn open(
        options: &RunOptions,
        events: &Events,
        identity: impl Fn() -> Result<Identity>,
    ) -> Result<Self> {
        let mut store =
            Self { options: options.clone(), events: events.clone(), ..Self::default() };
        if let Some(path) = &options.journal {
            store.options.memory = None;
            store.adopt(Journal::open(path, identity()?)?);
        }
        Ok(store)
    }

    fn adopt(&mut self, (journal, entries): (Journal, Vec<Entry>)) {
        let sittings = entries.iter().map(|entry| entry.sitting.saturating_add(1));
        (self.clock, self.sitting) = (entries.len(), sittings.max().unwrap_or(0));
        (self.backlog, self.journal) = (Backlog::new(entries, &self.options), Some(journal));
    }

    /// Takes the memory's journal of this search, and says whether there is one.
    pub fn resume(&mut self, identity: impl Fn() -> Result<Identity>) -> bool {
        let Some(memory) = &self.options.memory else { return false };
        let opened = self.or_warn(identity().and_then(|search| memory.journal_of(search)));
        opened.map(|opened| self.adopt(opened)).is_some()
    }

    /// Removes the journal that [`resume`](Self::resume) took. If that fails, it only steers the next search.
    pub fn end_resumed(&mut self) {
        let resumed = self.journal.take_if(|_| self.options.memory.is_some());
        resumed.inspect(|journal| drop(fs::remove_file(&journal.path)));
    }

    /// Gives what `judge` said in earlier searches, oldest first, and keeps what it says from now on.
    pub fn recall(&mut self, judge: impl Fn() -> Result<Identity>) -> Vec<Entry> {
        let opened =
            self.options.memory.as_ref().and_then(|it| Some(it.verdicts_of(judge().ok()?)));
        let (verdicts, entries) = opened.and_then(|opened| self.or_warn(opened)).unzip();
        self.verdicts = verdicts;
        entries.into_iter().flatten().map(|entry| self.cleaned(entry)).collect()
    }

    /// Uses up the journal's oldest entry for the probe of this name that `is_of_use`.
    pub fn take(&mut self, name: &str, is_of_use: impl Fn(&Entry) -> bool) -> Option<Entry> {
        let entry = std::iter::from_fn(|| self.backlog.take(name)).find(is_of_use)?;
        Some(self.cleaned(entry))
    }

    /// It may have been stored as it was printed.
    fn cleaned(&self, mut entry: Entry) -> Entry {
        let Judged { printed, output, .. } = &mut entry.judged;
        [*printed, *output] = self.events.secrets.compared_and_cleaned(output);
        entry
    }

    /// Puts `entries` in the place of all that was recalled.
    pub fn replace_recalled(&self, mut entries: impl Iterator<Item = Entry>) {
        let Some(file) = &self.verdicts else { return };
        self.or_warn(
            file.set_len(0).and_then(|()| entries.try_for_each(|it| memory::append(file, it))),
        );
    }

    /// Stores a verdict, and gives its place in the journal.
    pub fn add(&mut self, entry: &Entry) -> Result<Option<Range<u64>>> {
        self.clock += 1;
        if entry.judged.is_transient {
            return Ok(None);
        } else if let Some(file) = &self.verdicts {
            self.or_warn(memory::append(file, entry.clone()));
        }
        self.journal.as_mut().map(|journal| journal.append(entry)).transpose()
    }

    pub fn withdraw(&self, line: &Range<u64>) -> Result<()> {
        self.journal.as_ref().map_or(Ok(()), |journal| journal.withdraw(line))
    }

    fn or_warn<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|why| self.events.warn(EngineWarning::NotRemembered(why.to_string()))).ok()
    }
}
