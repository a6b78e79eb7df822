//! What a result of `verify` has to do with the search beside it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use firstbad_results::{HistoryKind, JudgeInfo, Origin, VerifyResult, VerifyStatus};
use firstbad_verdict::RunVerdict;
use firstbad_words::SearchView;

/// How the question of `verify` relates to that of the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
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
    pub relation: Relation,
    /// The builds that the search saw good and `verify` bad, or the other way round.
    pub disputed: Vec<&'a str>,
}

impl<'a> Check<'a> {
    pub fn new(result: &'a VerifyResult, search: Option<&SearchView<'a>>) -> Self {
        let status = firstbad_words::check::status(result);
        let relation = search.map_or(Relation::Alone, |search| relation(result, search));
        let mut check = Self { result, status, relation, disputed: Vec::new() };
        if let Some(search) = search.filter(|search| check.is_related() && !search.is_noisy()) {
            check.disputed = disputed(result, search);
        }
        check
    }

    /// Whether it put the search's question to the search's builds, as far as can be told.
    pub fn is_related(&self) -> bool {
        !matches!(self.relation, Relation::OtherJudge | Relation::OtherHistory)
    }

    pub fn confirms(&self) -> bool {
        self.relation == Relation::SameBoundary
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
        match self.relation {
            Relation::OtherBoundary => Some("is about another boundary"),
            Relation::OtherJudge => Some("used another judge"),
            Relation::OtherHistory => Some("is about another history"),
            Relation::Alone | Relation::SameBoundary | Relation::Unnamed => None,
        }
    }
}

fn relation(check: &VerifyResult, search: &SearchView) -> Relation {
    let searched = search.result;
    let (ours, theirs) = (&searched.origin, &check.origin);
    let other_ends = searched.history.as_ref().zip(check.history.as_ref()).is_some_and(|(a, b)| {
        // Commit ids are the same in every clone; other names mean something only in their place.
        let elsewhere =
            a.kind != HistoryKind::Git && place(ours, &a.source) != place(theirs, &b.source);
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
        Relation::OtherHistory
    } else if judges_differ(ours, theirs) {
        Relation::OtherJudge
    } else if check.boundary.is_none() && check.origin.format == 0 {
        Relation::Unnamed
    } else if check.boundary == searched.first_bad && !searched.find_fix {
        Relation::SameBoundary
    } else {
        Relation::OtherBoundary
    }
}

/// A path that a command gave, in a form that can be compared with another command's.
fn place(origin: &Origin, path: &str) -> PathBuf {
    let path = Path::new(&origin.directory).join(path);
    path.canonicalize().unwrap_or(path)
}

/// By their digests where both have one, or else by all that is known of them.
fn judges_differ(ours: &Origin, theirs: &Origin) -> bool {
    let Some((a, b)) = ours.settings.as_ref().zip(theirs.settings.as_ref()) else { return false };
    let (a, b) = (&a.judge, &b.judge);
    if a.digest.is_some() && b.digest.is_some() {
        return (&a.digest, a.timeout_is_bad, a.no_checkout)
            != (&b.digest, b.timeout_is_bad, b.no_checkout);
    }
    let described = |origin, judge: &JudgeInfo| {
        let mut judge = judge.clone();
        judge.digest = None;
        for path in judge.input.iter_mut().chain(&mut judge.copy) {
            *path = place(origin, path).display().to_string();
        }
        judge.copy.sort_unstable();
        judge.copy.dedup();
        judge
    };
    described(ours, a) != described(theirs, b)
}

fn disputed<'a>(check: &'a VerifyResult, search: &SearchView) -> Vec<&'a str> {
    let asked = search.result.runs.iter().map(|run| (run.name.as_str(), run.verdict));
    let asked: HashMap<_, _> = asked.collect();
    let differs = |name: &str, verdict| {
        use RunVerdict::{Bad, Good};
        matches!((asked.get(name), verdict), (Some(Good), Bad) | (Some(Bad), Good))
    };
    let runs = check.runs.iter().filter(|run| differs(&run.name, run.verdict));
    runs.map(|run| run.name.as_str()).collect()
}
