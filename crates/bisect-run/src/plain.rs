//! The search that believes each verdict.

use firstbad_engine::{Engine, Finish, HistorySubject, Record, Subject, WorkTree};
use firstbad_history::History;
use firstbad_history::git::patches::Patcher;
use firstbad_results::{BisectResult, BisectStatus};
use firstbad_search::Observation;
use firstbad_search::bisect::Premise::{BadEndIsGood, BaseIsBad, GoodEndIsBad};
use firstbad_search::bisect::{
    self, Detour, Finding, Probe, Proof, Proven, Rigour, Sides, Unstable,
};
use firstbad_search::proof::SpareTime;
use firstbad_verdict::{Direction, Result};
use firstbad_words::{Reasons, Stop};

use crate::result::{Conclusion, with_prior, with_reasons};
use crate::{Options, guide};

/// The name of a build, and what a run of it showed. It orders the probes, and proves nothing.
pub type Earlier<'a> = (&'a str, Observation<'a>);

pub fn earlier<'a>(history: &'a History, records: &'a [Record<Probe>]) -> Vec<Earlier<'a>> {
    let named = |it: &'a Record<Probe>| Some((history.name(it.probe.plain()?), it.observation()));
    records.iter().filter(|it| it.counts()).filter_map(named).collect()
}

pub fn search<'a>(
    subject: &HistorySubject,
    engine: &mut Engine<'a, HistorySubject<'a>>,
    options: &Options,
    earlier: &[Earlier],
) -> (Conclusion, Result<Finish>) {
    let (history, patcher) = (subject.history, subject.history.patcher());
    let is_built = subject.work_tree().is_some_and(WorkTree::is_built);
    let mut search = start(history, options, patcher.as_ref(), is_built);
    let judge = &options.testbed.judge;
    engine.ledger.compares_failures = judge.proves() && judge.takes_any_failure();
    if engine.ledger.records.is_empty() {
        for &(name, run) in earlier {
            history.number(name).into_iter().for_each(|build| search.recall(build, run));
        }
        for run in guide::recall(subject, &mut engine.ledger) {
            search.recall(run.probe.build, run.observation());
        }
    }
    let (finish, guess) = guide::run(subject, engine, &mut search, options.has_prior());
    let proven = search.proven();
    // A verdict may well change with the way of judging.
    let refuted_at = proven.refuted_at.filter(|_| earlier.is_empty());
    if let Some(build) = refuted_at {
        subject.workspace.events.note(format!(
            "The verdict on {} has changed since an earlier search, so that one is forgotten.",
            history.short_name(build)
        ));
    }
    let is_unstable = matches!(proven.finding, Finding::Unstable(_));
    if is_unstable || refuted_at.is_some() {
        engine.ledger.forget(!is_unstable);
    }
    let conclusion =
        with_reasons(&engine.ledger, history, &finish, |it| conclude(history, proven, it));
    (with_prior(history, conclusion, guess), finish)
}

pub fn start<'a>(
    history: &'a History,
    options: &Options,
    patcher: Option<&'a Patcher>,
    is_built: bool,
) -> Proof<'a> {
    let Options { detour, lazy_ends, confirm, repeat_seconds, tries_oldest_first, .. } = *options;
    let is_graph = history.git().is_some();
    let detour = if detour == Detour::Neighbours && is_graph { Detour::NextBest } else { detour };
    let find_fix = history.direction == Direction::Fix;
    let suspects = history.git().and_then(|git| git.suspects.clone());
    let judge = &options.testbed.judge;
    let rigour = Rigour::of(judge.proves(), judge.takes_any_failure());
    let spares_good_ends = is_built && !find_fix && !options.ends_first;
    let way = bisect::Options {
        detour,
        lazy_ends,
        spares_good_ends,
        confirm,
        find_fix,
        suspects,
        ..Default::default()
    };
    let mut search = Proof::new(&history.graph, way, rigour);
    search.spend(SpareTime {
        seconds: repeat_seconds,
        jobs: options.testbed.probes.jobs(),
        probes_build: is_built,
    });
    patcher.into_iter().for_each(|patcher| search.patch_with(patcher));
    if tries_oldest_first {
        search.try_oldest_first();
    }
    search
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

pub fn conclude(history: &History, mut proven: Proven, reasons: &Reasons) -> Conclusion {
    let was_quit = reasons.stop == Some(Stop::ByHand);
    proven.finding = qualified(history, proven.finding, was_quit);
    let result = BisectResult { reason: reasons.plain(&proven), ..BisectResult::default() };
    let Proven { finding, checks, conviction, doubt, check_runs, aside, full_disk, .. } = proven;
    let Proven { found_end, has_broken_down, lacks_history, .. } = proven;
    let mut it = Conclusion {
        result,
        conviction,
        doubt,
        check_runs,
        aside,
        full_disk,
        found_end,
        has_broken_down,
        lacks_history,
        ..Conclusion::default()
    };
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
            (it.result.checks, it.result.proved) = (Some(checks), Some(it.conviction.is_some()));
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
