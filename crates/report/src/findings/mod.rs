//! What the results mean when they are put together.

mod check;
mod command;
mod search;

use std::collections::HashSet;
use std::path::Path;

pub use check::{Bearing, Check};
pub use command::CommandLine;
use firstbad_results::{HistoryKind, RowResult, RowStatus};
pub use search::Search;

use crate::document::{Text, clipped, code, text};
use crate::read::Results;

const SHORT_ID: usize = 10;
const SUBJECT: usize = 60;

pub struct Findings<'a> {
    pub search: Option<Search<'a>>,
    pub rows: Option<&'a RowResult>,
    pub check: Option<Check<'a>>,
}

impl<'a> Findings<'a> {
    /// The builds in `hist` are counted only if no result gives their number.
    pub fn new(results: &'a Results, hist: &Path) -> Self {
        let mut search = results.bisect.as_ref().map(Search::new);
        let check = results.verify.as_ref().map(|result| Check::new(result, search.as_ref()));
        if let Some(search) = search.as_mut().filter(|search| search.builds.is_none()) {
            let checked = check.as_ref().and_then(Check::builds);
            let is_lab = search.result.origin.format == 0;
            search.builds = checked.or_else(|| is_lab.then(|| count_builds(hist))?);
        }
        Self { search, rows: results.rows.as_ref(), check }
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

    pub fn is_git(&self) -> bool {
        let history = match (&self.search, &self.check) {
            (Some(search), _) => search.result.history.as_ref(),
            (None, check) => check.as_ref().and_then(|check| check.result.history.as_ref()),
        };
        history.is_some_and(|history| history.kind == HistoryKind::Git)
    }

    /// What one version of this history is called.
    pub fn noun(&self) -> &'static str {
        if self.is_git() { "commit" } else { "build" }
    }

    /// A build's name, or the start of a commit's id.
    pub fn name(&self, name: &str) -> Text {
        code(name.get(..SHORT_ID).filter(|_| self.is_git()).unwrap_or(name))
    }

    /// The name with the commit's subject, where that is known.
    pub fn titled(&self, name: &str) -> Text {
        match self.search.as_ref().and_then(|search| search.result.subjects.get(name)) {
            Some(subject) => {
                text!("{} {}", self.name(name), clipped(subject, SUBJECT))
            }
            None => self.name(name),
        }
    }
}

/// The status of a row search, which a result with only the fixed keys lacks.
pub fn row_status(result: &RowResult) -> RowStatus {
    match (result.status, result.bad_row) {
        (None, Some(_)) => RowStatus::Found,
        (None, None) => RowStatus::Undecided,
        (Some(status), _) => status,
    }
}

/// Whether a fragment passed by not matching, which is less than loading.
pub fn has_pattern(result: &RowResult) -> bool {
    CommandLine::of(&result.origin).value("--match").is_some()
}

/// ⌈log₂ candidates⌉.
pub fn halvings(candidates: usize) -> usize {
    (usize::BITS - candidates.saturating_sub(1).leading_zeros()) as usize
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

#[cfg(test)]
mod tests {
    #[test]
    fn halvings_round_up() {
        let candidates = [0, 1, 2, 3, 63, 64, 65, 4096, 1_000_000];
        assert_eq!(candidates.map(super::halvings), [0, 0, 1, 2, 6, 6, 7, 12, 20]);
    }
}
