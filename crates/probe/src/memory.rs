//! What a ledger keeps from one search to the next, though the user named no journal.
//!
//! The search does as well without it, so whatever goes wrong here is a warning.

use std::fmt::Display;
use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use firstbad_cli::{IoContext, Result};
use rustix::fs::{FlockOperation, flock};

use crate::journal::Journal;
use crate::notebook::Notebook;
use crate::{Identity, Judged, Ledger, Prober};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Memory {
    /// It exists, and only the user can read it.
    pub folder: PathBuf,
    /// Whether to begin without what it holds.
    pub is_fresh: bool,
}

impl Memory {
    pub fn new(folder: PathBuf, is_fresh: bool) -> Self {
        Self { folder, is_fresh }
    }
}

impl<P: Prober> Ledger<'_, P> {
    /// Gives what `judge` said in earlier searches, oldest first, and keeps what it says from now on.
    pub fn recall(&mut self, memory: &Memory, judge: Identity) -> Vec<(P::Probe, Judged)> {
        let path = memory.folder.join(judge.digest()).with_extension("verdicts");
        if memory.is_fresh {
            let _ = fs::remove_file(&path);
        }
        let opened = Notebook::open(&path).cannot("open", &path);
        let Some((notebook, entries)) = self.or_warn(opened) else { return Vec::new() };
        self.notebook = Some(notebook);
        let known =
            entries.into_iter().map(|it| Some((self.prober.probe_of(&it.probe)?, it.judged)));
        known.flatten().collect()
    }

    /// Drops what was recalled. With `keeps_own`, the verdicts of this search stay.
    pub fn forget(&mut self, keeps_own: bool) {
        let Some(notebook) = &self.notebook else { return };
        let own = self.records.iter().enumerate();
        let own = own.filter(|(_, record)| keeps_own && record.verdict.verdict().is_some());
        let mut own = own.map(|(place, record)| self.entry_of(place, record.judged.clone()));
        let rewritten = notebook.clear().and_then(|()| own.try_for_each(|it| notebook.add(&it)));
        self.or_warn(rewritten);
    }

    /// Takes a journal in `memory`, and gives its path, for removal once the search has its answer.
    pub fn resume(&mut self, memory: &Memory) -> Option<PathBuf> {
        let resumed = self.journal_in(memory);
        self.or_warn(resumed)
    }

    fn journal_in(&mut self, memory: &Memory) -> Result<PathBuf> {
        let identity = self.prober.identity()?;
        let path = memory.folder.join(identity.clone().digest()).with_extension("journal");
        let empty = |is_wanted: bool| {
            let file = File::options().append(true).create(true).mode(0o600).open(&path)?;
            // One that is in use stays as it is, and is then refused.
            let is_free = flock(&file, FlockOperation::NonBlockingLockExclusive).is_ok();
            if is_wanted && is_free { file.set_len(0) } else { Ok(()) }
        };
        empty(memory.is_fresh).cannot("open", &path)?;
        let (journal, entries) = Journal::open(&path, identity.clone()).or_else(|_| {
            empty(true).cannot("open", &path)?;
            Journal::open(&path, identity)
        })?;
        self.adopt(journal, entries);
        Ok(path)
    }

    pub(crate) fn or_warn<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        result
            .inspect_err(|why| self.events.warn(format!("this search is not remembered: {why}")))
            .ok()
    }
}
