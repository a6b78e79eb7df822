//! Warnings about what a search passed over, and what one without the proof takes on trust.

use firstbad_engine::{HistorySubject, Ledger, Record};
use firstbad_history::History;
use firstbad_results::Aside;
use firstbad_results::BisectStatus::{Found, Range};
use firstbad_search::bisect::{Doubt, Probe};
use firstbad_search::failure::without_scratch;
use firstbad_verdict::text::clipped;
use firstbad_verdict::{Events, RunVerdict};

use crate::messages::{BisectWarning, OtherFailure};
use crate::result::Conclusion;

const FAILURE_CHARS: usize = 160;

pub struct Caveats<'a> {
    pub history: &'a History,
    pub events: &'a Events,
    pub conclusion: &'a Conclusion,
    pub ledger: &'a Ledger<'a, HistorySubject<'a>>,
}

impl Caveats<'_> {
    pub fn warn(&self) {
        if self.conclusion.conviction.is_none() {
            self.on_trust();
        }
        if matches!(self.conclusion.result.status, Some(Found | Range)) {
            self.on_other_failures();
        }
    }

    fn on_trust(&self) {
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
        if graph.parents(oldest).is_empty() && self.conclusion.doubt.is_none() {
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
    }

    fn on_other_failures(&self) {
        let (Conclusion { aside, doubt, found_end, .. }, graph) =
            (self.conclusion, &self.history.graph);
        let older = graph.good_ends().next().or(*found_end);
        let [_, end] = self.history.direction.order([older, Some(graph.bad_end())]);
        let both = |build: usize| {
            let runs = [self.last(build, RunVerdict::Bad)?, self.last(end?, RunVerdict::Bad)?];
            let ([own, end], name) = (self.ledger.contrast(runs), self.name(build));
            let [own, end] = [own, end].map(|it| clipped(&without_scratch(&it), FAILURE_CHARS));
            Some(OtherFailure { name, own, end })
        };
        let passed_over = aside.iter().find(|(_, why)| *why == Aside::OtherFailure);
        let warning = match (doubt, passed_over) {
            (Some(Doubt::OtherFailure(build)), _) => both(*build).map(BisectWarning::HiddenByOther),
            (_, Some((build, _))) => both(*build).map(BisectWarning::PassedOver),
            _ => None,
        };
        warning.into_iter().for_each(|warning| self.events.warn(warning));
    }

    fn name(&self, build: usize) -> String {
        self.history.short_name(build).to_owned()
    }

    fn last(&self, build: usize, verdict: RunVerdict) -> Option<&Record<Probe>> {
        self.ledger
            .records
            .iter()
            .rfind(|run| run.probe.plain() == Some(build) && run.verdict == verdict)
    }
}
