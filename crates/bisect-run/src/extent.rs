//! The result of a look-back, which is about the builds that it came to and not the whole history.

use firstbad_history::History;
use firstbad_results::{BisectResult, Role};
use firstbad_search::Stretch;

use crate::Options;
use crate::result::Conclusion;

/// Counts from the good build that was found or, if there is none, from the oldest that was asked.
pub fn narrow(
    history: &History,
    conclusion: &Conclusion,
    options: &Options,
    result: &mut BisectResult,
) {
    let (graph, found_end) = (&history.graph, conclusion.found_end);
    if !graph.looks_back() {
        return;
    }
    let asked = result.probes.iter().filter_map(|name| history.number(name));
    let start = found_end.or_else(|| asked.min()).unwrap_or(graph.bad_end());
    // A test that came later puts even good builds in doubt.
    let doubted = conclusion.candidates.first().filter(|_| result.test_brought_by.is_some());
    let start = doubted.map_or(start, |&oldest| start.min(oldest));
    let stretch = Stretch::new(graph, start, graph.bad_end());
    let size = stretch.graph().size();
    result.looked_back = !(options.tries_oldest_first && found_end == Some(0));
    result.revisions = Some(size);
    if let Some(info) = &mut result.history {
        info.older = history.names(found_end.filter(|&end| end != graph.bad_end()));
        info.merges = stretch.graph().has_merges();
    }
    // Until a build is good, all of the history is in doubt, and a list of it says nothing.
    if found_end.is_none() {
        result.candidates.clear();
    }
    let place = |position: usize| stretch.position(position + graph.builds().start);
    for run in &mut result.runs {
        let is_oldest = options.tries_oldest_first && run.position == 0;
        if is_oldest && run.role == Some(Role::Search) {
            run.role = Some(Role::End);
        }
        run.position = place(run.position);
        run.span = run.span.map(|span| span.map(|it| place(it).max(1).min(size - 1)));
        run.left = run.left.map(|left| left.min(size - 1));
    }
    let ends = result.runs.iter().filter(|run| run.role == Some(Role::End));
    result.end_checks = Some(ends.count());
}
