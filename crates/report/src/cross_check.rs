//! What a result of `verify` has to do with the search beside it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use firstbad_results::{Case, JudgeInfo, Origin, Status, VerifyResult};
use firstbad_verdict::RunVerdict::{Bad, Good};

/// How the question of `verify` relates to that of the search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// Or there is no search to compare it with.
    Same,
    /// It has only the fixed keys, which do not name the boundary.
    Unnamed,
    OtherBoundary,
    OtherJudge,
    OtherHistory,
}

pub struct CrossCheck<'a> {
    pub result: &'a VerifyResult,
    pub case: Case<'a>,
    pub relation: Relation,
    /// The builds that the search saw good and `verify` bad, or the other way round.
    pub disputed: Vec<&'a str>,
}

impl<'a> CrossCheck<'a> {
    pub fn new(result: &'a VerifyResult, search: Option<&Case>) -> Self {
        let case = Case::from(result);
        let relation = search.map_or(Relation::Same, |search| relation(&case, search));
        let mut check = Self { result, case, relation, disputed: Vec::new() };
        if let Some(search) = search.filter(|search| check.is_related() && !search.is_noisy()) {
            check.disputed = disputed(result, search);
            // One that was stopped does not know how long the history is.
            check.case.size = check.case.size.or(search.size);
        }
        check
    }

    /// Whether it put the search's question to the search's builds, as far as can be told.
    pub fn is_related(&self) -> bool {
        !matches!(self.relation, Relation::OtherJudge | Relation::OtherHistory)
    }

    /// The number of builds in the history, if it ran them all.
    pub fn builds(&self) -> Option<usize> {
        (self.is_related() && self.case.status != Status::Aborted).then_some(self.result.checked)
    }

    /// Completes "it …", where it is about something else than the search.
    pub fn mismatch(&self) -> Option<&'static str> {
        match self.relation {
            Relation::OtherBoundary => Some("is about another boundary"),
            Relation::OtherJudge => Some("used another judge"),
            Relation::OtherHistory => Some("is about another history"),
            Relation::Same | Relation::Unnamed => None,
        }
    }
}

fn relation(check: &Case, search: &Case) -> Relation {
    let ends = |case: &Case| {
        let history = case.history?.clone();
        // Commit ids are the same in every clone; other names mean something only in their place.
        let place = (!case.is_git()).then(|| place(case.origin, &history.source));
        let older = BTreeSet::from_iter(history.older);
        Some((history.kind, place, older, history.newer, history.first_parent))
    };
    // In git, the good ends and `--path` make the two counts differ by right.
    let is_counted = !search.is_git() && check.status != Status::Aborted;
    let other_size = is_counted && search.size.is_some_and(|builds| builds != check.probe_count);
    let searched = search.history_result().filter(|result| !result.find_fix);
    if other_size || ends(search).zip(ends(check)).is_some_and(|(a, b)| a != b) {
        Relation::OtherHistory
    } else if judges_differ(search.origin, check.origin) {
        Relation::OtherJudge
    } else if check.suspects.is_empty() && check.origin.format == 0 {
        Relation::Unnamed
    } else if searched.is_some_and(|result| result.first_bad.as_slice() == check.suspects) {
        Relation::Same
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

fn disputed<'a>(check: &'a VerifyResult, search: &Case) -> Vec<&'a str> {
    let asked = search.history_result().into_iter().flat_map(|result| &result.runs);
    let asked = asked.filter(|run| run.patches.is_empty());
    let asked: HashMap<_, _> = asked.map(|run| (&run.name, run.verdict)).collect();
    let differ = |seen| matches!(seen, (Some(&Good), Bad) | (Some(&Bad), Good));
    let runs = check.runs.iter().filter(|run| differ((asked.get(&run.name), run.verdict)));
    runs.map(|run| run.name.as_str()).collect()
}
