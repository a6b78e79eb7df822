//! What the results mean when they are put together.

use std::collections::HashSet;
use std::path::Path;

use firstbad_results::{Case, SetKind};

use crate::cross_check::CrossCheck;
use crate::read::Results;

pub struct Findings<'a> {
    pub results: &'a Results,
    pub history: Option<Case<'a>>,
    pub check: Option<CrossCheck<'a>>,
    pub set: Option<Case<'a>>,
    pub rows: Option<Case<'a>>,
}

impl<'a> Findings<'a> {
    /// The builds in `hist` are counted only if no result gives their number.
    pub fn new(results: &'a Results, hist: Option<&Path>) -> Self {
        let mut history = results.bisect.as_ref().map(Case::from);
        let check = results.verify.as_ref().map(|result| CrossCheck::new(result, history.as_ref()));
        if let Some(search) = history.as_mut().filter(|search| search.size.is_none()) {
            let checked = check.as_ref().and_then(CrossCheck::builds);
            let lab = hist.filter(|_| search.origin.format == 0);
            search.size = checked.or_else(|| count_builds(lab?));
        }
        let (set, rows) = (results.set.as_ref(), results.rows.as_ref());
        Self { results, history, check, set: set.map(Case::from), rows: rows.map(Case::from) }
    }

    /// The searches whose candidates have an order, which the fixed totals count.
    pub fn halvings(&self) -> impl Iterator<Item = &Case<'a>> {
        self.history.iter().chain(&self.rows)
    }

    /// The searches, with this `check` after that of the history.
    pub fn with<'s>(&'s self, check: Option<&'s CrossCheck<'a>>) -> Vec<&'s Case<'a>> {
        let check = check.map(|check| &check.case);
        self.history.iter().chain(check).chain(&self.set).chain(&self.rows).collect()
    }

    /// The check, unless it says nothing about the builds that were searched.
    pub fn related_check(&self) -> Option<&CrossCheck<'a>> {
        self.check.as_ref().filter(|check| check.is_related())
    }

    /// Whether the items of the set are the hunks of the commit that is blamed.
    pub fn has_hunks_of_culprit(&self) -> bool {
        let (Some(search), Some(set)) = (&self.history, &self.results.set) else { return false };
        // `A..B` also ends at B, and may hold the hunks of many commits.
        let (source, parent) = (&set.source, search.commit.and_then(|it| it.parents.first()));
        matches!(source.kind, SetKind::Hunks | SetKind::Upgrades)
            && search.culprit().is_some_and(|culprit| source.newer.as_deref() == Some(culprit))
            && (source.commit.is_some() || source.older.as_ref() == parent)
    }

    /// The builds that the search or `verify` saw unknown, each once.
    pub fn unknown_builds(&self) -> Vec<&'a str> {
        let checked = self.related_check().map(|check| &check.result.unknown_builds);
        let searched = self.results.bisect.as_ref().map(|result| &result.undecided);
        let mut seen = HashSet::new();
        let names = checked.into_iter().chain(searched).flatten().map(String::as_str);
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// Unknown if the number of builds is.
    pub fn sequential_total(&self) -> Option<usize> {
        self.halvings().map(Case::candidates).reduce(|a, b| Some(a?.saturating_add(b?)))?
    }

    pub fn bisect_total(&self) -> Option<usize> {
        self.halvings().map(|case| case.probe_count).reduce(usize::saturating_add)
    }
}

/// As `--hist` counts them: the subdirectories that are not hidden or, without any, the files.
fn count_builds(hist: &Path) -> Option<usize> {
    let entries = std::fs::read_dir(hist).ok()?.flatten();
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let (folders, files): (Vec<_>, Vec<_>) = shown.partition(|entry| entry.path().is_dir());
    [folders.len(), files.len()].into_iter().find(|&count| count > 0)
}
