//! What a result of `verify` has to do with the search beside it.

use std::collections::{BTreeSet, HashMap};

use firstbad_results::{HistoryKind, RunVerdict, VerifyResult, VerifyStatus};

use super::{CommandLine, Search};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    /// There is no search to compare it with.
    Alone,
    SameBoundary,
    /// It has only the fixed keys, which do not name the boundary.
    Unnamed,
    OtherBoundary,
    OtherJudge,
    OtherHistory,
}

pub struct Check<'a> {
    pub result: &'a VerifyResult,
    pub status: VerifyStatus,
    pub bearing: Bearing,
    /// The builds that the search saw good and `verify` bad, or the other way round.
    pub disputed: Vec<&'a str>,
}

impl<'a> Check<'a> {
    pub fn new(result: &'a VerifyResult, search: Option<&Search<'a>>) -> Self {
        // In the fixed keys, a boundary that is not bad may be good or unknown.
        let implied = match (result.monotone, result.boundary_bad && result.prev_good) {
            (false, _) => VerifyStatus::Refuted,
            (true, true) => VerifyStatus::Holds,
            (true, false) => VerifyStatus::Undecided,
        };
        let status = result.status.unwrap_or(implied);
        let bearing = search.map_or(Bearing::Alone, |search| bearing(result, search));
        let mut check = Self { result, status, bearing, disputed: Vec::new() };
        if let Some(search) = search.filter(|search| check.is_related() && !search.is_noisy()) {
            check.disputed = disputed(result, search);
        }
        check
    }

    /// Whether it put the search's question to the search's builds, as far as can be told.
    pub fn is_related(&self) -> bool {
        !matches!(self.bearing, Bearing::OtherJudge | Bearing::OtherHistory)
    }

    pub fn confirms(&self) -> bool {
        self.bearing == Bearing::SameBoundary
            && self.status == VerifyStatus::Holds
            && self.disputed.is_empty()
    }

    /// Whether it speaks against the search's answer.
    pub fn casts_doubt(&self) -> bool {
        !self.disputed.is_empty()
            || (self.mismatch().is_none() && self.status == VerifyStatus::Refuted)
    }

    /// The number of builds in the history, if it ran them all.
    pub fn builds(&self) -> Option<usize> {
        (self.is_related() && self.status != VerifyStatus::Aborted).then_some(self.result.checked)
    }

    /// Completes "it …", where it is about something else than the search.
    pub fn mismatch(&self) -> Option<&'static str> {
        match self.bearing {
            Bearing::OtherBoundary => Some("is about another boundary"),
            Bearing::OtherJudge => Some("used another judge"),
            Bearing::OtherHistory => Some("is about another history"),
            Bearing::Alone | Bearing::SameBoundary | Bearing::Unnamed => None,
        }
    }
}

fn bearing(check: &VerifyResult, search: &Search) -> Bearing {
    let searched = search.result;
    let (ours, theirs) = (CommandLine::of(&searched.origin), CommandLine::of(&check.origin));
    let other_ends = searched.history.as_ref().zip(check.history.as_ref()).is_some_and(|(a, b)| {
        // Commit ids are the same in every clone; other names mean something only in their place.
        let elsewhere =
            a.kind != HistoryKind::Git && ours.place(&a.source) != theirs.place(&b.source);
        let older = |names: &[String]| names.iter().cloned().collect::<BTreeSet<_>>();
        elsewhere
            || (a.kind, older(&a.older), &a.newer, a.first_parent)
                != (b.kind, older(&b.older), &b.newer, b.first_parent)
    });
    // In git, the good ends and `--path` make the two counts differ by right.
    let is_git = searched.history.as_ref().is_some_and(|history| history.kind == HistoryKind::Git);
    let other_size = !is_git
        && check.status != Some(VerifyStatus::Aborted)
        && searched.revisions.is_some_and(|builds| builds != check.checked);
    if other_ends || other_size {
        Bearing::OtherHistory
    } else if ours.judges_otherwise(&theirs) {
        Bearing::OtherJudge
    } else if check.boundary.is_none() && check.origin.format == 0 {
        Bearing::Unnamed
    } else if check.boundary == searched.first_bad && !searched.find_fix {
        Bearing::SameBoundary
    } else {
        Bearing::OtherBoundary
    }
}

fn disputed<'a>(check: &'a VerifyResult, search: &Search) -> Vec<&'a str> {
    let asked = search.result.runs.iter().map(|run| (run.name.as_str(), run.verdict));
    let asked: HashMap<_, _> = asked.collect();
    let differs = |name: &str, verdict| {
        use RunVerdict::{Bad, Good};
        matches!((asked.get(name), verdict), (Some(Good), Bad) | (Some(Bad), Good))
    };
    let runs = check.runs.iter().filter(|run| differs(&run.name, run.verdict));
    runs.map(|run| run.name.as_str()).collect()
}
