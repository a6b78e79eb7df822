//! In one line: what was proved of a culprit, and what was not.

use firstbad_results::{BisectResult, Case, Check, Checks, Kind, short_id};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::{inline, some_of};

use crate::sets::none;

pub fn proof(case: &Case) -> Option<String> {
    let checks = case.checks?;
    if case.is_proved() && checks.undo.or(checks.redo).is_some() {
        return Some(experiments(case, checks));
    }
    let all = [checks.before, checks.same_failure, checks.good_run];
    let listed = |is_wanted: fn(Check) -> bool, word: &str| {
        let wanted = claims(case).into_iter().zip(all).filter(|(_, check)| is_wanted(*check));
        let mut claims = Vec::from_iter(wanted.map(|(claim, _)| claim));
        let last = claims.pop().unwrap_or_default();
        if claims.is_empty() { last } else { format!("{}, {word} {last}", claims.join(", ")) }
    };
    let held = listed(|check| check == Check::Held, "and");
    if case.is_proved() {
        return Some(format!("Proved: {held}."));
    }
    let remedy = match all.contains(&Check::Off) {
        false => "",
        true if case.is_by_hand() => " (a search by hand does not check that)",
        true if case.is_noisy() => " (a noisy search does not check that)",
        true => " (--prove checks that)",
    };
    let shown = if held.is_empty() { held } else { format!(" Shown: {held}.") };
    let open = listed(|check| check > Check::Held, "or that");
    Some(format!("Not proved: that {open}{remedy}.{shown}"))
}

/// The patches on both sides of the step, if it had any.
pub(crate) fn both_run(result: &BisectResult) -> Option<String> {
    let mut patches = result.patched.clone();
    let given = result.origin.settings.iter().flat_map(|settings| &settings.judge.with);
    let was_laid = |name: &&String| {
        let mut sides = result.runs.iter().filter(|it| result.sides().contains(&Some(&it.name)));
        sides.any(|run| run.patches.laid_over.contains(name))
    };
    patches.laid_over.extend(given.filter(was_laid).cloned());
    (!patches.is_empty()).then(|| patches.label("both run"))
}

/// Those that were made and held, and no others.
fn experiments(case: &Case, checks: Checks) -> String {
    let ([mut step, ..], one, result) = (claims(case), case.nouns.one, case.history_result());
    let is_one = case.suspects.len() < 2;
    let (mut undo, mut redo) = match is_one {
        true => (format!("all the other {one}s pass"), "it"),
        false => (format!("the {one}s pass without the causes"), "they"),
    };
    if matches!(case.kind, Kind::Set(it) if !it.dropped.is_empty()) {
        undo += " once those that fail by themselves are left out";
    }
    if matches!(case.kind, Kind::Set(it) if it.has_releases()) {
        step = format!(
            "the same packages pass without {} change",
            if is_one { "that" } else { "each" }
        );
        undo = format!("the new lock passes with {} held back", if is_one { "it" } else { "them" });
    }
    if let Kind::Rows(it) = case.kind {
        let (its, does) = if is_one {
            ("it", "it fails as the whole file does")
        } else {
            ("them", "each fails when it is put back")
        };
        step = match checks.undo {
            Some(_) => does.to_owned(),
            None => format!("{does}, the same rows load without {its}"),
        };
        let how = if it
            .runs
            .iter()
            .any(|run| run.stand_in.is_some() && run.verdict == RunVerdict::Good)
        {
            ", or with a sound row in its place"
        } else {
            ""
        };
        (undo, redo) =
            (format!("the file loads without {its}{how}"), if is_one { "it" } else { "they" });
        if !it.emptied.is_empty() {
            step = format!("with {} emptied, {step}", some_of(&it.emptied, 3));
        } else if !it.differences.is_empty() {
            let does = if is_one {
                "it fails as the whole file does"
            } else {
                "each fails without the other"
            };
            undo = format!("the file loads with {its} undone");
            step =
                checks.undo.map_or(format!("{does}, the same rows load with {its} undone"), |_| {
                    does.to_owned()
                });
        }
    }
    if let Some(result) = result {
        step.extend(both_run(result).map(|words| format!(", {words}")));
        let end = case.history.and_then(|it| it.newer_as_typed.as_deref()).map(short_id);
        let does = if result.find_fix { "fails" } else { "passes" };
        let also = String::from_iter(result.also.iter().map(|id| format!(" and {}", short_id(id))));
        undo = format!("{} {does} with it{also} taken out", end.unwrap_or("the newer end"));
        redo = if result.find_fix { "the one before it" } else { "it" };
    }
    let redo = format!("{redo} failed again after a run that passed");
    let held = [(checks.undo, undo), (checks.redo, redo)].into_iter();
    let mut held = Vec::from_iter(held.filter(|(it, _)| *it == Some(Check::Held)).map(|it| it.1));
    let last = held.pop().unwrap_or_default();
    inline(&format!("Proved: {}, and {last}.", [vec![step], held].concat().join(", ")))
}

/// What each of the three checks shows, if it holds.
fn claims(case: &Case) -> [String; 3] {
    let ([old, new], one, is_one) = (case.states(), case.nouns.one, case.suspects.len() < 2);
    let before = match (case.kind, case.commit.map(|commit| commit.parents.len())) {
        (Kind::Set(it), _) if is_one && it.source.test_hunks > Some(0) => {
            "the test passes with only the hunks of tests".into()
        }
        (Kind::Set(it), _) if is_one => format!("the test passes with {}", none(it.source.kind)),
        (Kind::Set(_), _) => "none of them is spare".into(),
        (Kind::Rows(_), _) if is_one => "the row before it is not at fault".into(),
        (Kind::Rows(_), _) => "the row before each is not at fault".into(),
        (Kind::History(result), _) if result.metric.is_some() => "its parents were measured".into(),
        (_, None) => format!("the build before it is {old}"),
        (_, Some(1)) => format!("its parent is {old}"),
        (_, Some(_)) => format!("no parent of it is {new}"),
    };
    let alike = match case.kind {
        Kind::Set(_) if is_one => format!("it fails as all the {one}s do"),
        Kind::Set(_) => format!("they fail as all the {one}s do"),
        Kind::Rows(_) if is_one => "it fails as the whole file does".into(),
        Kind::Rows(_) => "each fails as the rest of the file does".into(),
        _ => "it fails as the bad end does".into(),
    };
    let judge = if let Kind::Rows(_) = case.kind { "loader" } else { "test" };
    [before, alike, format!("the {judge} still worked after the failure")]
}
