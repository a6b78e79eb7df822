//! Warnings about an answer that the shape of the history puts in doubt.

use firstbad_cli::console;
use firstbad_harness::Plan;
use firstbad_probe::Record;
use firstbad_results::{BisectStatus, RunVerdict};

use crate::conclusion::{Conclusion, states};

pub fn warn(plan: &Plan, conclusion: &Conclusion, records: &[Record<usize>]) {
    let graph = &plan.history.graph;
    let name = |build| plan.history.short_name(build);
    let oldest = conclusion.candidates.first().filter(|build| graph.candidates().contains(build));
    let (Some(&oldest), BisectStatus::Found | BisectStatus::Range) = (oldest, conclusion.status)
    else {
        return;
    };
    if graph.parents(oldest).is_empty() {
        console::warn(format!(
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
    if conclusion.status == BisectStatus::Found
        && let Some(parent) = graph.outside_parents(oldest).find(|&parent| !was_judged(parent))
    {
        let (old, new) = states(plan.args);
        let was_asked = records.iter().any(|run| run.probe == parent);
        console::warn(format!(
            "the parent {} is older than the {old} end and {}, so it may have been {new} already{}",
            name(parent),
            if was_asked { "could not be judged" } else { "was not run" },
            if was_asked { "" } else { "; --confirm runs it" }
        ));
    }
}
