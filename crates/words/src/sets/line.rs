//! The answer, and what follows it on a terminal.

use firstbad_results::{BisectStatus, Change, CulpritRole, SetCulprit, SetResult};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::{clipped, count, inline, some_of};

use super::nouns::Nouns;

const MOST_LISTED: usize = 20;
/// The text of the causes is shown up to so many lines in all.
const MOST_LINES: usize = 16;
/// Why a culprit is needed is told of so many.
const MOST_EXPLAINED: usize = 3;
const LINE_CHARS: usize = 160;
/// The names are padded to the longest that has at most so many characters.
const WIDEST_NAME: usize = 56;

pub fn status(result: &SetResult) -> BisectStatus {
    result.status.unwrap_or(BisectStatus::Undecided)
}

/// It leads to the [`particulars`], unless it `stands_alone`.
pub fn line(result: &SetResult, stands_alone: bool) -> String {
    let (culprits, reason) = (&result.culprits, result.reason.as_deref().unwrap_or_default());
    let share = Nouns::of(&result.source, result.items).share(culprits.len());
    let probes = count(result.probe_count, "probe");
    let lead = match (status(result), culprits.len(), result.minimal) {
        (BisectStatus::NoBoundary | BisectStatus::Unstable, ..) => {
            return format!("No culprit. {reason}");
        }
        (BisectStatus::Found, 1, true) => format!("{share} causes it ({probes})"),
        (BisectStatus::Found, _, true) => format!("{share} cause it ({probes})"),
        (BisectStatus::Found, ..) => format!("The cause is among {share} ({probes})"),
        (_, 0, _) => return format!("Cannot tell. {reason}"),
        _ => return format!("Cannot tell. {reason} So far, it had failed with {share}."),
    };
    let names = Vec::from_iter(culprits.iter().map(|culprit| &culprit.name));
    if stands_alone { format!("{lead}: {}.", some_of(&names, MOST_LISTED)) } else { lead + ":" }
}

/// What a culprit has to do with the failure.
pub fn role(culprit: &SetCulprit, result: &SetResult) -> &'static str {
    let mut causes = result.culprits.iter().filter(|it| it.role == CulpritRole::Cause);
    match (culprit.role, causes.next().and(Some(causes.next().is_some()))) {
        _ if culprit.run_without.is_none() => "not yet left out",
        (CulpritRole::Cause, Some(true)) => "a cause, with the others",
        (CulpritRole::Cause, _) => "the cause",
        (_, Some(false)) => "needed by it",
        (_, Some(true)) => "needed by them",
        (_, None) if result.culprits.len() == 2 => "needed by the other",
        (_, None) => "needed by the others",
    }
}

/// The culprits with their roles, the causes first, then the text of the causes, and what
/// happens without the others.
pub fn particulars(result: &SetResult) -> Vec<String> {
    let mut culprits = Vec::from_iter(&result.culprits);
    culprits.retain(|_| status(result) == BisectStatus::Found);
    culprits.sort_by_key(|culprit| culprit.role != CulpritRole::Cause);
    let more = culprits.split_off(MOST_LISTED.min(culprits.len())).len();
    let names = Vec::from_iter(culprits.iter().map(|culprit| inline(&title(culprit))));
    let widths = names.iter().map(|name| name.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_NAME).max().unwrap_or(0);
    let listed = |(name, culprit): (&String, &&SetCulprit)| {
        format!("  {name:width$}    {}", role(culprit, result))
    };
    let mut lines = Vec::from_iter(names.iter().zip(&culprits).map(listed));
    lines.extend((more > 0).then(|| format!("  and {more} more")));

    let is_shown = |it: &&&SetCulprit| it.role == CulpritRole::Cause && it.text.starts_with("@@");
    let shown = Vec::from_iter(culprits.iter().filter(is_shown));
    for cause in &shown {
        let (text, most) = (Vec::from_iter(cause.text.lines()), MOST_LINES / shown.len());
        lines.push(format!("{}:", inline(&cause.name)));
        lines.extend(text.iter().take(most).map(|it| format!("    | {}", clipped(it, LINE_CHARS))));
        lines.extend((text.len() > most).then(|| "    | …".to_owned()));
    }
    let without =
        |it: &&SetCulprit| Some(format!("Without {}: {}", it.name, it.failure_without.as_ref()?));
    lines.extend(culprits.iter().filter_map(without).take(MOST_EXPLAINED).map(|it| inline(&it)));
    lines
}

/// Its name, or what became of a pin or a whole file.
fn title(SetCulprit { name, text, change, was, .. }: &SetCulprit) -> String {
    let is_pin = text.contains(name) && !text.starts_with("@@");
    let short = |line: &str| {
        clipped(line.lines().next().unwrap_or_default().trim_end_matches([' ', '\\']), LINE_CHARS)
    };
    let own = if is_pin { short(text) } else { name.clone() };
    match (change, was) {
        (Change::Added, _) => format!("{own} (new)"),
        (Change::Deleted, _) => format!("{own} (gone)"),
        (Change::Mode, _) => format!("{name} (its mode)"),
        (Change::Replaced | Change::Renamed, Some(was)) => format!("{own} (was {})", short(was)),
        _ => name.clone(),
    }
}

/// What was proved, and what the other items do.
pub fn proof(result: &SetResult) -> Vec<String> {
    let Some(checks) = result.checks else { return Vec::new() };
    let nouns = Nouns::of(&result.source, result.items);
    let [spare, alike] = match result.culprits.len() {
        1 => [format!("the test passes with {}", nouns.none()), "it fails".to_owned()],
        _ => ["none of them is spare".to_owned(), "they fail".to_owned()],
    };
    let alike = format!("{alike} as all the {}s do", nouns.one);
    let claims = [&*spare, &alike, "the test still worked after the failure"];
    let rest = result.run(result.rest_run).filter(|run| run.verdict == RunVerdict::Good);
    let rest = rest
        .filter(|run| run.items > 0)
        .map(|run| inline(&format!("The test passes with {}.", run.name)));
    [crate::proof::line(checks, claims, "--prove checks")].into_iter().chain(rest).collect()
}
