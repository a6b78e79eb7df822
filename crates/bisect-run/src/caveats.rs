//! Warnings about an answer that the shape of the history puts in doubt.

use firstbad_harness::Testbed;
use firstbad_probe::Record;
use firstbad_results::BisectStatus::{Found, Range};
use firstbad_results::RunVerdict;

use crate::result::Conclusion;

pub fn warn(testbed: &Testbed, conclusion: &Conclusion, records: &[Record<usize>]) {
    let Testbed { history, events, .. } = testbed;
    let (graph, status) = (&history.graph, conclusion.result.status);
    let name = |build| history.short_name(build);
    let [old, new] = history.direction.states();
    let unknown = records.iter().filter(|record| record.verdict == RunVerdict::Unknown);
    let bases = unknown.map(|record| record.probe).filter(|build| graph.bases().contains(build));
    for base in bases.filter(|_| conclusion.result.confidence.is_none()) {
        events.warn(format!(
            "the merge base {} is unknown, so the search went on as if it were {old}; \
             the change may be older than it",
            name(base)
        ));
    }
    let oldest = conclusion.candidates.first().filter(|build| graph.candidates().contains(build));
    let (Some(&oldest), Some(Found | Range)) = (oldest, status) else {
        return;
    };
    if graph.parents(oldest).is_empty() {
        events.warn(format!(
            "{} is the root of another history that was merged in, where the test may fail only \
             for lack of your files; search again with --first-parent, or use --match",
            name(oldest)
        ));
    }
    let was_judged = |build: usize| {
        let has_verdict =
            |run: &Record<_>| matches!(run.verdict, RunVerdict::Good | RunVerdict::Bad);
        records.iter().any(|run| run.probe == build && has_verdict(run))
    };
    if status == Some(Found)
        && let Some(parent) = graph.outside_parents(oldest).find(|&parent| !was_judged(parent))
    {
        let was_asked = records.iter().any(|run| run.probe == parent);
        events.warn(format!(
            "the parent {} is older than the {old} end and {}, so it may have been {new} already{}",
            name(parent),
            if was_asked { "could not be judged" } else { "was not run" },
            if was_asked { "" } else { "; --confirm runs it" }
        ));
    }
}
