//! What the search of a set found.

mod reasons;
mod subsets;

use firstbad_results::{Case, Change, CulpritRole, SetCulprit, SetKind, SetResult, Status};
use firstbad_search::failure::without_scratch;
use firstbad_verdict::text::{clipped, count, inline};

pub use self::reasons::{AnotherCause, Passing, reason};
pub use self::subsets::{none, subset, with_tests};
use crate::{Answer, Text, code, listed, text};

/// How many culprits the answer itself names.
const FEW: usize = 3;
pub const MOST_LISTED: usize = 5;
/// The text of the causes is shown up to so many lines in all.
const MOST_LINES: usize = 6;
const LINE_CHARS: usize = 160;
/// The names are padded to the longest that has at most so many characters.
const WIDEST_NAME: usize = 56;

fn causes(result: &SetResult) -> impl Iterator<Item = &SetCulprit> {
    result.culprits.iter().filter(|culprit| culprit.role == CulpritRole::Cause)
}

/// For a set that fails, and that no experiment convicts.
fn suspects(case: &Case, result: &SetResult) -> Answer {
    let (one, many) = (case.nouns.one, case.suspects.len());
    let (all, probes) = (count(result.items, one), count(case.probe_count, "probe"));
    let value = listed(case, &case.suspects, MOST_LISTED);
    let detail = text!("The test fails with {many} of {all}, but no {one} is convicted.");
    let line = text!("No {one} is convicted ({probes}). Suspected, {many} of {all}: {value}.");
    let label = format!("Suspected {one}{}", if many > 1 { "s" } else { "" });
    Answer { label, value, detail, line, ..Answer::default() }
}

pub(crate) fn answer(case: &Case, result: &SetResult) -> Answer {
    if case.has_answer() && result.culprits.is_empty() {
        return suspects(case, result);
    }
    let (one, many, causes) = (case.nouns.one, case.suspects.len(), causes(result).count());
    let (all, probes) = (count(result.items, one), count(case.probe_count, "probe"));
    let named = if causes > 0 { causes } else { many };
    let others = count(many - named, &format!("other {one}"));
    let share = text!("{many} of {all}");
    let together = text!("Together, {share} make the test fail.");
    let detail = match (case.status, causes, many - named) {
        _ if many == 0 => Text::default(),
        (Status::Range, ..) => text!("The test fails with these, and may not need them all."),
        (Status::Found, ..) if many == 1 => text!("Of {all}, it is enough to make the test fail."),
        (Status::Found, 0, _) => text!(
            "{together} None stands out as the cause: without any one of them, the test is \
             unknown or fails in another way."
        ),
        (Status::Found, _, 0) => text!("{together} It passes without any one of them."),
        (Status::Found, 1, _) => text!("It needs {others}. {together}"),
        (Status::Found, ..) => text!("They need {others}. {together}"),
        _ => text!("So far, the test had failed with {share}."),
    };
    let (listed, among) = (listed(case, &case.suspects[..named], FEW), text!("among {share}"));
    let (value, line) = match (case.status, many) {
        (Status::Found, 1) => (listed, text!("{share} causes it ({probes}):")),
        (Status::Found, _) => (listed, text!("{share} cause it ({probes}):")),
        (Status::Range, _) => (among.clone(), text!("The cause is {among} ({probes}):")),
        _ => (listed, detail.clone()),
    };
    let plural = if case.status == Status::Found && named > 1 { "s" } else { "" };
    Answer { label: format!("Culprit {one}{plural}"), value, detail, line, ..Answer::default() }
}

/// What a culprit has to do with the failure.
pub fn role(culprit: &SetCulprit, result: &SetResult) -> &'static str {
    match (culprit.role, causes(result).take(2).count()) {
        _ if culprit.run_without.is_none() => "not yet left out",
        (CulpritRole::Cause, 2) => "a cause, with the others",
        (CulpritRole::Cause, _) => "the cause",
        (_, 1) => "needed by it",
        (_, 2) => "needed by them",
        _ if result.culprits.len() == 2 => "needed by the other",
        _ => "needed by the others",
    }
}

/// Its name, with what became of a pin or a whole file.
pub fn title(culprit: &SetCulprit, result: &SetResult) -> Text {
    let (name, was) = (code(&culprit.name), culprit.was.as_deref());
    // The lines that continue a pin hold its hashes.
    let line = |pin: &str| code(pin.lines().next().unwrap_or("").trim_end_matches([' ', '\\']));
    let pin = (result.source.kind == SetKind::Pins && !culprit.text.is_empty())
        .then(|| line(&culprit.text));
    match (pin, culprit.change, was) {
        (Some(pin), Change::Deleted, _) => text!("{pin} → (gone)"),
        (Some(pin), _, Some(was)) => text!("{} → {pin}", line(was)),
        (Some(pin), Change::Added, _) => text!("(absent) → {pin}"),
        (Some(pin), ..) => pin,
        (_, Change::Added, _) => text!("{name} (a new file)"),
        (_, Change::Deleted, _) => text!("{name} (deleted)"),
        (_, Change::Renamed, Some(was)) => text!("{name} (renamed from {})", code(was)),
        (_, Change::Renamed, None) => text!("{name} (renamed)"),
        (_, Change::Replaced, _) => text!("{name} (replaced as a whole)"),
        (_, Change::Mode, _) => text!("{name} (its mode)"),
        (_, Change::Submodule, _) => text!("{name} (a submodule)"),
        (_, Change::Hunk | Change::Line, _) => name,
    }
}

/// The items that were left out of the search, if any.
pub fn dropped(case: &Case, result: &SetResult) -> Option<Text> {
    let names = listed(case, &result.dropped, MOST_LISTED);
    let said = text!("Left out, for failing without the last item: {names}.");
    (!result.dropped.is_empty()).then_some(said)
}

/// The culprits with their roles, then the text of the causes, and what happens without the others.
pub fn particulars(case: &Case, result: &SetResult) -> Vec<String> {
    let mut culprits = if case.has_answer() { result.causes_first() } else { Vec::new() };
    let more = culprits.split_off(MOST_LISTED.min(culprits.len())).len();
    let names = Vec::from_iter(culprits.iter().map(|culprit| title(culprit, result).plain()));
    let widths = names.iter().map(|name| name.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_NAME).max().unwrap_or(0);
    let listed = names.iter().zip(culprits.iter().map(|culprit| role(culprit, result)));
    let mut lines = Vec::from_iter(listed.map(|(name, role)| format!("  {name:width$}    {role}")));
    lines.extend((more > 0).then(|| format!("  and {more} more")));

    let is_shown = |it: &&&SetCulprit| it.role == CulpritRole::Cause && it.text.starts_with("@@");
    let shown = Vec::from_iter(culprits.iter().filter(is_shown).take(2));
    for cause in &shown {
        let (text, most) = (Vec::from_iter(cause.text.lines().skip(1)), MOST_LINES / shown.len());
        lines.extend((culprits.len() > 1).then(|| format!("{}:", inline(&cause.name))));
        lines.extend(text.iter().take(most).map(|it| format!("    | {}", clipped(it, LINE_CHARS))));
        lines.extend((text.len() > most).then(|| "    | …".to_owned()));
    }
    let without =
        |it: &&SetCulprit| Some(format!("Without {}: {}", it.name, it.failure_without.as_ref()?));
    lines.extend(
        culprits
            .iter()
            .filter_map(without)
            .take(1)
            .map(|it| inline(&clipped(&without_scratch(&it), LINE_CHARS))),
    );
    lines.extend(dropped(case, result).map(|it| it.plain()));
    lines
}
