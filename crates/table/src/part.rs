//! The rows that one file adds to a table.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use firstbad_search::rows::pieces::{Pieces, end_of};
use firstbad_verdict::Result;

use crate::archive::Archive;
use crate::data::{Data, OrSignal};
use crate::packing::Codec;
use crate::records::{About, Records};

#[derive(Clone)]
pub(crate) enum Packing {
    None,
    Stream(Codec),
    /// As this entry.
    Zip(Archive, usize),
}

#[derive(Clone)]
pub(crate) struct Part {
    /// After decompression.
    pub data: Data,
    pub packing: Packing,
    pub records: Arc<dyn Records>,
    pub about: About,
    /// In a package: its file's number and path there, and the table's rows in the parts before it.
    pub member: usize,
    pub path: Option<PathBuf>,
    pub rows_before: usize,
    /// The name by which its kind was told.
    pub name: String,
}

impl Part {
    pub fn new(data: Data, packing: Packing, records: Arc<dyn Records>) -> Self {
        let (about, name) = (records.about(), String::new());
        Self { data, packing, records, about, member: 0, path: None, rows_before: 0, name }
    }

    /// What the user has of it.
    pub fn file(&self) -> &Data {
        match &self.packing {
            Packing::Zip(archive, _) => &archive.packed,
            _ => &self.data,
        }
    }

    pub fn identity(&self) -> String {
        let name = self.path.as_ref().map(|path| format!(" {}", path.display()));
        self.about.identity.clone() + &name.unwrap_or_default()
    }

    pub fn last_row(&self) -> usize {
        self.rows_before + self.records.rows()
    }

    /// Its share of these pieces. Blank lines between two parts are in both shares.
    pub fn share(&self, pieces: &[Pieces]) -> Vec<Pieces> {
        let (first, rows) = (end_of(self.rows_before), self.records.rows());
        let own = |piece: usize| piece.saturating_sub(first).min(end_of(rows) + 1);
        let from = pieces.partition_point(|run| run.end <= first);
        let runs = pieces[from..].iter().map(|run| own(run.start)..own(run.end));
        let mut share = Vec::from_iter(runs.take_while(|run| run.start <= end_of(rows)));
        share.retain(|run| !run.is_empty());
        share
    }

    /// Reads from the file, which must not have changed since it was indexed.
    pub fn checked<T>(&self, read: impl FnOnce(&dyn Records) -> io::Result<T>) -> Result<T> {
        let value = read(&*self.records);
        self.file().check_unchanged()?;
        value.or_signal("read", &self.data.path)
    }
}
