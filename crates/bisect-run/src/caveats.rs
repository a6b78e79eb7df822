//! Warnings about what an answer leaves unproved, or passed over.

use firstbad_engine::{HistorySubject, Ledger, Record};
use firstbad_history::History;
use firstbad_results::BisectStatus::{Found, Range};
use firstbad_results::{Aside, Check};
use firstbad_verdict::{Events, RunVerdict};

use crate::messages::BisectWarning;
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
            events.warn(BisectWarning::UnknownBase { base: self.name(base), old });
        }
        let oldest =
            self.conclusion.candidates.first().filter(|it| graph.candidates().contains(it));
        let (Some(&oldest), Some(Found | Range)) = (oldest, result.status) else { return };
        if graph.parents(oldest).is_empty() {
            events.warn(BisectWarning::ForeignRoot(self.name(oldest)));
        }
        let has_verdict = |build| {
            [RunVerdict::Good, RunVerdict::Bad].iter().any(|&it| self.last(build, it).is_some())
        };
        let unjudged =
            graph.parents(oldest).iter().find(|&&it| is_unknown(&it) && !has_verdict(it));
        if let Some(&parent) = unjudged.filter(|_| result.status == Some(Found)) {
            events.warn(BisectWarning::UnknownParent { parent: self.name(parent), old, new });
        }
        self.other_failures();
        let checks = result.checks.filter(|_| !self.is_cut_short).unwrap_or_default();
        if checks.same_failure == Check::Open {
            events.warn(BisectWarning::UnknownBadEnd);
        }
        if checks.good_run == Check::Open {
            events.warn(BisectWarning::UnknownLastCheck);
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
            let name = self.name(build);
            Some(format!("{name} fails in another way ({own}) than the bad end ({end})"))
        };
        let is_unlike = result.checks.is_some_and(|it| it.same_failure == Check::Failed);
        let stands = after.filter(|_| is_unlike || self.conclusion.failure_changed_at.is_some());
        let passed_over = aside.iter().find(|(_, why)| *why == Aside::OtherFailure);
        if let Some(both) = stands.and_then(both) {
            let changed = self.conclusion.failure_changed_at.map(|it| self.name(it));
            let since = changed.map(|name| format!(", which fails so from {name} on"));
            events.warn(BisectWarning::TwoBugs { both, since: since.unwrap_or_default() });
        } else if let Some(both) = hidden_from.and_then(both) {
            events.warn(BisectWarning::HiddenByOther(both));
        } else if let Some(both) = passed_over.and_then(|(build, _)| both(*build)) {
            events.warn(BisectWarning::PassedOver(both));
        }
    }

    fn name(&self, build: usize) -> String {
        self.history.short_name(build).to_owned()
    }

    fn last(&self, build: usize, verdict: RunVerdict) -> Option<&Record<usize>> {
        self.ledger.records.iter().rfind(|run| run.probe == build && run.verdict == verdict)
    }
}
