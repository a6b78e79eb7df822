//! The search that believes each verdict.

use firstbad_history::History;
use firstbad_results::BisectStatus;
use firstbad_search::bisect::{self, Bisect, Detour, Finding, Premise, Sides, Unstable};
use firstbad_verdict::Direction;
use firstbad_words::Reasons;

use crate::Options;
use crate::conclusion::Conclusion;

pub fn start<'a>(history: &'a History, options: &Options) -> Bisect<'a> {
    let &Options { detour, lazy_ends, confirm, .. } = options;
    let is_graph = history.git().is_some();
    let detour = if detour == Detour::Neighbours && is_graph { Detour::NextBest } else { detour };
    let find_fix = options.testbed.history.direction == Direction::Fix;
    let suspects = history.git().and_then(|git| git.suspects.clone());
    Bisect::new(&history.graph, bisect::Options { detour, lazy_ends, confirm, find_fix, suspects })
}

pub fn conclude(search: &Bisect, reasons: &Reasons) -> Conclusion {
    let finding = search.finding();
    let reason = reasons.plain(&finding);
    let none = Sides { last_good: None, first_bad: None, candidates: Vec::new() };
    let (status, sides, witnesses) = match finding {
        Finding::Found { culprit, last_good } => {
            let sides = Sides { last_good, first_bad: Some(culprit), candidates: vec![culprit] };
            (BisectStatus::Found, sides, vec![])
        }
        Finding::Range(sides) => (BisectStatus::Range, sides, vec![]),
        Finding::Undecided(sides) => (BisectStatus::Undecided, sides, vec![]),
        Finding::NoBoundary(
            Premise::GoodEndIsBad(end) | Premise::BadEndIsGood(end) | Premise::BaseIsBad(end),
        ) => (BisectStatus::NoBoundary, none, vec![end]),
        Finding::Unstable(Unstable::Contradiction { bad, good }) => {
            (BisectStatus::Unstable, none, vec![bad, good])
        }
        Finding::Unstable(Unstable::Changed { build, .. }) => {
            (BisectStatus::Unstable, none, vec![build])
        }
    };
    let Sides { last_good: before, first_bad: after, candidates } = sides;
    let confirmed = search.confirmed().to_vec();
    Conclusion { status, reason, before, after, candidates, witnesses, confirmed, noise: None }
}
