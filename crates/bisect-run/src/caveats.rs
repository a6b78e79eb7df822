//! Warnings about what an answer leaves unproved, or passed over.

use firstbad_engine::{HistorySubject, Ledger, Record};
use firstbad_history::History;
use firstbad_results::BisectStatus::{Found, Range};
use firstbad_results::{Aside, Check};
use firstbad_verdict::{Events, RunVerdict};

use crate::result::Conclusion;

pub struct Caveats<'a> {
    pub history: &'a History,
    pub events: &'a Events,
    pub conclusion: &'a Conclusion,
    pub ledger: &'a Ledger<'a, HistorySubject<'a>>,
    /// `--max-probes` stopped the search, and a warning has said so.
    pub is_cut_short: bool,
}

impl Caveats<'_> {
    pub fn warn(&self) {
        let Self { history, events, .. } = self;
        let (graph, result) = (&history.graph, &self.conclusion.result);
        let [old, new] = history.direction.states();
        let is_unknown = |build: &usize| self.last(*build, RunVerdict::Unknown).is_some();
        for base in graph.bases().filter(|base| result.confidence.is_none() && is_unknown(base)) {
            events.warn(format!(
                "the merge base {} is unknown, so the search went on as if it were {old}; \
                 the change may be older than it",
                self.name(base)
            ));
        }
        let oldest =
            self.conclusion.candidates.first().filter(|it| graph.candidates().contains(it));
        let (Some(&oldest), Some(Found | Range)) = (oldest, result.status) else { return };
        if graph.parents(oldest).is_empty() {
            events.warn(format!(
                "{} is the root of another history that was merged in, where the test may fail \
                 only for lack of your files; search again with --first-parent, or use --match",
                self.name(oldest)
            ));
        }
        let has_verdict = |build| {
            [RunVerdict::Good, RunVerdict::Bad].iter().any(|&it| self.last(build, it).is_some())
        };
        let unjudged =
            graph.parents(oldest).iter().find(|&&it| is_unknown(&it) && !has_verdict(it));
        if let Some(&parent) = unjudged.filter(|_| result.status == Some(Found)) {
            events.warn(format!(
                "the parent {} could not be judged. A later commit is {old}, but the parent may \
                 have been {new} already",
                self.name(parent)
            ));
        }
        self.other_failures();
        let checks = result.checks.filter(|_| !self.is_cut_short).unwrap_or_default();
        if checks.same_failure == Check::Open {
            events.warn(
                "the bad end gave no verdict, so the culprit's failure may not be the one that you \
                 are after; --match pins that down",
            );
        }
        if checks.good_run == Check::Open {
            events.warn(
                "the last check gave no verdict, so nothing shows that the test still worked when \
                 it failed",
            );
        }
    }

    fn other_failures(&self) {
        let Conclusion { result, after, aside, hidden_from, .. } = self.conclusion;
        let events = self.events;
        let Some(end) = self.last(self.history.graph.bad_end(), RunVerdict::Bad) else {
            return;
        };
        let both = |build: usize| {
            let [own, end] = self.ledger.contrast([self.last(build, RunVerdict::Bad)?, end]);
            Some(format!(
                "{} fails in another way ({own}) than the bad end ({end})",
                self.name(build)
            ))
        };
        let is_unlike = result.checks.is_some_and(|it| it.same_failure == Check::Failed);
        let stands = after.filter(|_| is_unlike || self.conclusion.failure_changed_at.is_some());
        let passed_over = aside.iter().find(|(_, why)| *why == Aside::OtherFailure);
        if let Some(both) = stands.and_then(both) {
            let changed = self.conclusion.failure_changed_at.map(|it| self.name(it));
            let since = changed.map(|name| format!(", which fails so from {name} on"));
            events.warn(format!(
                "{both}{}. If those are two bugs, search again with --match",
                since.unwrap_or_default()
            ));
        } else if let Some(both) = hidden_from.and_then(both) {
            events.warn(format!("{both}; --match would pass such builds over as unknown"));
        } else if let Some(both) = passed_over.and_then(|(build, _)| both(*build)) {
            events.warn(format!("{both}, so that breakage was passed over"));
        }
    }

    fn name(&self, build: usize) -> &str {
        self.history.short_name(build)
    }

    fn last(&self, build: usize, verdict: RunVerdict) -> Option<&Record<usize>> {
        self.ledger.records.iter().rfind(|run| run.probe == build && run.verdict == verdict)
    }
}
