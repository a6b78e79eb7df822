//! What the results mean when they are put together.

mod check;

use std::collections::HashSet;
use std::path::Path;

use firstbad_results::{RowResult, SetKind, SetResult};
use firstbad_words::{Names, SearchView};

use crate::read::Results;
pub use check::{Check, Relation};

pub struct Findings<'a> {
    pub search: Option<SearchView<'a>>,
    pub rows: Option<&'a RowResult>,
    pub check: Option<Check<'a>>,
    pub set: Option<&'a SetResult>,
    pub names: Names<'a>,
}

impl<'a> Findings<'a> {
    /// The builds in `hist` are counted only if no result gives their number.
    pub fn new(results: &'a Results, hist: Option<&Path>) -> Self {
        let mut search = results.bisect.as_ref().map(SearchView::new);
        let check = results.verify.as_ref().map(|result| Check::new(result, search.as_ref()));
        if let Some(search) = search.as_mut().filter(|search| search.builds.is_none()) {
            let checked = check.as_ref().and_then(Check::builds);
            let is_lab = search.result.origin.format == 0;
            search.builds = checked.or_else(|| count_builds(hist.filter(|_| is_lab)?));
        }
        let checked = results.verify.as_ref().and_then(|result| result.history.as_ref());
        let names = search.as_ref().map_or(Names::new(checked, None), |search| search.names);
        Self { search, rows: results.rows.as_ref(), check, set: results.set.as_ref(), names }
    }

    /// The search of a set, if its items are the hunks of the commit that is blamed.
    pub fn hunks_of_culprit(&self) -> Option<&'a SetResult> {
        let (search, set) = (self.search.as_ref()?, self.set?);
        let (source, culprit) = (&set.source, search.culprit()?);
        // `A..B` also ends at B, and may hold the hunks of many commits.
        let parent = search.result.commit.as_ref().and_then(|commit| commit.parents.first());
        let is_one_commit = source.commit.is_some() || source.older.as_ref() == parent;
        let ends_there = source.kind == SetKind::Hunks && source.newer.as_deref() == Some(culprit);
        (ends_there && is_one_commit).then_some(set)
    }

    /// The check, unless it says nothing about the builds that were searched.
    pub fn related_check(&self) -> Option<&Check<'a>> {
        self.check.as_ref().filter(|check| check.is_related())
    }

    /// The builds that the search or `verify` saw unknown, each once.
    pub fn unknown_builds(&self) -> Vec<&'a str> {
        let checked = self.related_check().map(|check| &check.result.unknown_builds);
        let searched = self.search.as_ref().map(|search| &search.result.undecided);
        let mut seen = HashSet::new();
        let names = checked.into_iter().chain(searched).flatten().map(String::as_str);
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// Over the searches that have a result. Unknown if the number of builds is.
    pub fn sequential_total(&self) -> Option<usize> {
        let builds = match &self.search {
            Some(search) => Some(search.candidates()?),
            None => None,
        };
        total([builds, self.rows.map(|rows| rows.rows)])
    }

    pub fn bisect_total(&self) -> Option<usize> {
        let builds = self.search.as_ref().map(|search| search.result.probe_count);
        total([builds, self.rows.map(|rows| rows.probe_count)])
    }
}

fn total(parts: [Option<usize>; 2]) -> Option<usize> {
    parts.into_iter().flatten().reduce(usize::saturating_add)
}

/// As `--hist` counts them: the subdirectories that are not hidden or, without any, the files.
fn count_builds(hist: &Path) -> Option<usize> {
    let entries = std::fs::read_dir(hist).ok()?.flatten();
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let (folders, files): (Vec<_>, Vec<_>) = shown.partition(|entry| entry.path().is_dir());
    [folders.len(), files.len()].into_iter().find(|&count| count > 0)
}
