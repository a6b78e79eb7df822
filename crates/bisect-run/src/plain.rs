//! The search that believes each verdict.

use firstbad_history::History;
use firstbad_results::BisectStatus;
use firstbad_search::bisect::Premise::{BadEndIsGood, BaseIsBad, GoodEndIsBad};
use firstbad_search::bisect::{self, Bisect, Detour, Finding, Sides, Unstable};
use firstbad_verdict::Direction;
use firstbad_words::Reasons;

use crate::Options;
use crate::result::Conclusion;

pub fn start<'a>(history: &'a History, options: &Options) -> Bisect<'a> {
    let &Options { detour, lazy_ends, confirm, .. } = options;
    let is_graph = history.git().is_some();
    let detour = if detour == Detour::Neighbours && is_graph { Detour::NextBest } else { detour };
    let find_fix = history.direction == Direction::Fix;
    let suspects = history.git().and_then(|git| git.suspects.clone());
    Bisect::new(&history.graph, bisect::Options { detour, lazy_ends, confirm, find_fix, suspects })
}

pub fn conclude(search: &Bisect, reasons: &Reasons) -> Conclusion {
    let (finding, mut it) = (search.finding(), Conclusion::default());
    (it.result.reason, it.confirmed) = (reasons.plain(&finding), search.confirmed().to_vec());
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
