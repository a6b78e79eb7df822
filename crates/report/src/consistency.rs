//! Results that contradict themselves, as one that was edited or made by another program may.

use firstbad_results::Status::{Found, NoBoundary, Unstable};
use firstbad_results::{
    BisectResult, Case, Kind, RowResult, RowStatus, SetResult, Status, VerifyResult,
};

/// Each way in which a result could contradict itself, and whether it does.
type Faults = Vec<(bool, &'static str)>;

pub fn contradiction(case: &Case) -> Option<&'static str> {
    let is_blamed = !case.suspects.is_empty();
    // A result need not list its probes.
    let (mut faults, is_blamed, listed) = match case.kind {
        Kind::History(it) => (of_history(it), case.status == Found, it.probes.len()),
        Kind::Verify(it) => (of_verify(case, it), false, 0),
        Kind::Rows(it) => (of_rows(it), is_blamed, it.runs.len()),
        Kind::Set(it) => (of_set(it), is_blamed, it.runs.len()),
    };
    let (blames_none, count) = (matches!(case.status, NoBoundary | Unstable), case.probe_count);
    faults.extend([
        (is_blamed && blames_none, "it has a culprit, and a `status` that blames none"),
        (is_blamed && count == 0, "it has a culprit without a probe"),
        (listed > 0 && listed != count, "`probe_count` is not the number of `runs` or `probes`"),
    ]);
    faults.into_iter().find_map(|(is_so, fault)| is_so.then_some(fault))
}

fn of_history(result: &BisectResult) -> Faults {
    let ([before, after], candidates) = (result.sides(), &result.candidates);
    let is_found = result.status == Some(Status::Found);
    let is_blamed = after.is_some() && (is_found || result.status.is_none());
    let has_others = candidates.iter().any(|name| Some(name.as_str()) != after);
    let has_none = result.status == Some(Status::NoBoundary);
    let builds = result.revisions.unwrap_or(usize::MAX);
    let is_chance = result.confidence.is_none_or(|chance| (0.0..=1.0 + 1e-6).contains(&chance));
    vec![
        (is_found && after.is_none(), "it is `found`, and names no build"),
        (is_blamed && before == after, "one build is on both sides of the boundary"),
        (is_found && has_others, "it is `found`, with other `candidates`"),
        (has_none && after.is_some(), "it is `no_boundary`, and names one"),
        (builds < candidates.len(), "it has more `candidates` than `revisions`"),
        (!is_chance, "`confidence` is no probability"),
    ]
}

fn of_verify(case: &Case, result: &VerifyResult) -> Faults {
    let is_sound = result.boundary_bad && result.prev_good && result.monotone;
    let (against, unknown) = (result.contradictions.len(), result.unknown_builds.len());
    let unsound = "it `holds`, but `boundary_bad`, `prev_good` or `monotone` is false";
    vec![
        (result.monotone && against > 0, "it is `monotone`, with `contradictions`"),
        (case.status == Found && !is_sound, unsound),
        (against + unknown > result.checked, "it names more builds than were `checked`"),
    ]
}

fn of_rows(result: &RowResult) -> Faults {
    let (first, all) = (result.bad_row, result.blamed());
    let mut named = first.iter().chain(&all).chain(result.culprits.iter().map(|it| &it.row));
    // A blank line at the end counts as the row after the last.
    let has_text = result.text.as_deref().is_some_and(|text| !text.trim().is_empty());
    let is_outside = named.any(|&row| row == 0 || row - 1 > result.rows)
        || has_text && first > Some(result.rows);
    let is_found = result.status == Some(RowStatus::Found);
    let is_late = |&row: &usize| first.is_some_and(|first| !(1..first).contains(&row));
    let has_late = result.together_with.iter().flatten().any(is_late);
    vec![
        (is_outside, "a bad row is not among its `rows`"),
        (
            is_found && first.is_none() && result.differences.is_empty(),
            "it is `found`, with no `bad_row`",
        ),
        (all.first() != first.as_ref(), "`bad_row` is not the first of `bad_rows`"),
        (has_late, "`together_with` holds a row that is not before `bad_row`"),
    ]
}

fn of_set(result: &SetResult) -> Faults {
    let (many, is) = (result.culprits.len(), |status| result.status == Some(status));
    let without = result.culprits.iter().map(|culprit| culprit.run_without);
    let mut numbers = without.chain([result.culprits_run, result.rest_run]).flatten();
    let is_lost = numbers.any(|number| !(1..=result.probe_count).contains(&number));
    vec![
        (is(Status::Found) && many == 0, "it is `found`, with no `culprits`"),
        (is(Status::Range), "it is a `range`, which no search of a set gives"),
        (many > result.items && !result.has_releases(), "it has more `culprits` than `items`"),
        (is_lost, "`culprits_run`, `rest_run` or a `run_without` is not the number of a run"),
    ]
}
