//! The search that believes each verdict.

use firstbad_engine::{Engine, Finish, HistorySubject};
use firstbad_history::History;
use firstbad_results::{BisectStatus, Check};
use firstbad_search::bisect::Premise::{BadEndIsGood, BaseIsBad, GoodEndIsBad};
use firstbad_search::bisect::{
    self, Detour, Finding, HiddenBy, Proof, Proven, Rigour, Sides, Unstable,
};
use firstbad_verdict::{Direction, Result};
use firstbad_words::{Reasons, Stop};

use crate::result::{Conclusion, with_prior, with_reasons};
use crate::{Options, guide};

pub fn search<'a>(
    subject: &HistorySubject,
    engine: &mut Engine<'a, HistorySubject<'a>>,
    options: &Options,
) -> (Conclusion, Result<Finish>) {
    let (history, mut search) = (subject.history, start(subject.history, options));
    engine.ledger.compares_failures = options.testbed.judge.proves() && compares_failures(options);
    for run in guide::recall(subject, &mut engine.ledger) {
        search.recall(run.probe, run.observation());
    }
    let (finish, guess) = guide::run(subject, engine, &mut search, options.has_prior());
    let proven = search.proven();
    if let Some(build) = proven.refuted_at {
        subject.workspace.events.note(format!(
            "The verdict on {} has changed since an earlier search, so that one is forgotten.",
            history.short_name(build)
        ));
    }
    let is_unstable = matches!(proven.finding, Finding::Unstable(_));
    if is_unstable || proven.refuted_at.is_some() {
        engine.ledger.forget(!is_unstable);
    }
    let conclusion =
        with_reasons(&engine.ledger, history, &finish, |it| conclude(history, options, proven, it));
    (with_prior(history, conclusion, guess), finish)
}

pub fn start<'a>(history: &'a History, options: &Options) -> Proof<'a> {
    let Options { detour, lazy_ends, confirm, repeat_seconds, tries_oldest_first, .. } = *options;
    let is_graph = history.git().is_some();
    let detour = if detour == Detour::Neighbours && is_graph { Detour::NextBest } else { detour };
    let find_fix = history.direction == Direction::Fix;
    let suspects = history.git().and_then(|git| git.suspects.clone());
    let rigour = match options.testbed.judge.proves() {
        true if compares_failures(options) => Rigour::SameFailure,
        true => Rigour::AnyFailure,
        false => Rigour::Trusting,
    };
    let options = bisect::Options { detour, lazy_ends, confirm, find_fix, suspects };
    let mut search = Proof::new(&history.graph, options, rigour);
    search.repeat_for(repeat_seconds);
    if tries_oldest_first {
        search.try_oldest_first();
    }
    search
}

fn compares_failures(Options { testbed, .. }: &Options) -> bool {
    testbed.judge.takes_any_failure() && testbed.history.direction == Direction::Break
}

/// The finding, less what a shallow clone only seems to show, and as a person who stops takes it.
fn qualified(history: &History, finding: Finding, was_quit: bool) -> Finding {
    let graph = &history.graph;
    let cut_among = |builds: &[usize]| {
        builds.iter().copied().find(|&it| graph.parents(it).is_empty() && history.is_cut_off(it))
    };
    let cut = match &finding {
        Finding::Found { culprit, .. } => cut_among(&[*culprit]),
        Finding::Range(sides) if !was_quit => cut_among(sides.first_bad.as_slice()),
        _ => None,
    };
    match (finding, cut.filter(|_| graph.looks_back())) {
        (_, Some(cut)) => Finding::NoBoundary(GoodEndIsBad(cut)),
        // The ends that a person named hold until an answer rests on them.
        (Finding::Undecided(mut sides) | Finding::Range(mut sides), _)
            if was_quit && (sides.last_good.is_some() || !graph.looks_back()) =>
        {
            sides.candidates.retain(|build| graph.candidates().contains(build));
            Finding::Range(sides)
        }
        (finding, _) => finding,
    }
}

pub fn conclude(
    history: &History,
    options: &Options,
    mut proven: Proven,
    reasons: &Reasons,
) -> Conclusion {
    let mut it = Conclusion { found_end: proven.found_end, ..Conclusion::default() };
    let was_quit = reasons.stop == Some(Stop::ByHand);
    proven.finding = qualified(history, proven.finding, was_quit);
    it.result.reason = reasons.plain(&proven);
    let Proven { finding, ruling, hidden_by, .. } = proven;
    let mut checks = ruling.checks();
    (it.check_runs, it.aside) = (proven.check_runs, proven.aside);
    (it.failure_changed_at, it.full_disk) = (proven.failure_changed_at, proven.full_disk);
    it.has_broken_down = proven.has_broken_down;
    if let Some(HiddenBy::OtherFailure(first)) = hidden_by {
        it.hidden_from = Some(first);
    }
    if !compares_failures(options) {
        checks.same_failure = Check::Needless;
    }
    it.result.status = Some(match finding {
        Finding::Found { .. } => BisectStatus::Found,
        Finding::Range(_) => BisectStatus::Range,
        Finding::Undecided(_) => BisectStatus::Undecided,
        Finding::NoBoundary(_) => BisectStatus::NoBoundary,
        Finding::Unstable(_) => BisectStatus::Unstable,
    });
    match finding {
        Finding::Found { culprit, last_good } => {
            (it.before, it.after, it.candidates) = (last_good, Some(culprit), vec![culprit]);
            (it.result.checks, it.result.proved) = (Some(checks), Some(ruling.is_convicted()));
        }
        Finding::Range(sides) | Finding::Undecided(sides) => {
            Sides { last_good: it.before, first_bad: it.after, candidates: it.candidates } = sides;
        }
        Finding::NoBoundary(GoodEndIsBad(build) | BadEndIsGood(build) | BaseIsBad(build))
        | Finding::Unstable(Unstable::Changed { build, .. }) => it.witnesses = vec![build],
        Finding::Unstable(Unstable::Contradiction { bad, good }) => it.witnesses = vec![bad, good],
    }
    it
}
