//! Whether the user's uncommitted tests are the ones in question shows only once a search has run.

use firstbad_engine::{HistorySubject, Record, Subject};
use firstbad_search::bisect::Probe;

/// Whether to search again with them or without them, if these `records` call for either.
pub fn other_choice(subject: &HistorySubject, records: &[Record<Probe>]) -> Option<bool> {
    let git = subject.history.git().filter(|it| it.takes_tests.is_none())?;
    let runs = records.iter().filter(|it| it.counts());
    let has_no_pass = !runs.clone().any(|it| it.judged.is_pass());
    if git.has_ignored_tests {
        let mut ends = runs.filter(|it| subject.shows_the_failure(&it.probe));
        let lacks_it =
            ends.next_back().is_some_and(|it| it.judged.is_pass() || it.failure.ran_no_test);
        (lacks_it || has_no_pass).then_some(true)
    } else {
        // One of them may only be half written.
        (git.new_tests().is_some() && has_no_pass).then_some(false)
    }
}

pub fn why(takes_them: bool) -> &'static str {
    match takes_them {
        true => "Without your uncommitted tests nothing changes, so the search begins anew.",
        false => "With your uncommitted tests no commit passes, so the search tries without them.",
    }
}
