//! What the search of a history found.

mod reasons;

use firstbad_results::{BisectResult, Case, PriorBasis, PriorInfo, Status};
use firstbad_verdict::RunVerdict::{Bad, Good, Unknown};
use firstbad_verdict::text::{count, some_of};

pub use self::reasons::{Reasons, Stop};
use crate::names::{FEW, in_full, listed, short};
use crate::numbers::{chance, fine_percent};
use crate::{Answer, SUBJECT_CHARS, Text, Unit, clipped, code, cost, text};

/// How many candidates a terminal lists.
const MOST_LISTED: usize = 5;
const MOST_FILES: usize = 3;
pub const GUESS: &str = "As a guess from the test's files and words, the likeliest of them:";

pub fn prior(prior: &PriorInfo) -> String {
    let verb = if prior.suspects == 1 { "changes" } else { "change" };
    let files = match prior.basis {
        PriorBasis::Reads => "files that the test reads",
        PriorBasis::Paths => "files other than docs, tests and CI",
    };
    format!("{} of {} {verb} {files}.", prior.suspects, count(prior.commits, "commit"))
}

/// What was looked for.
pub fn change(case: &Case) -> &'static str {
    match case.history_result() {
        Some(result) if result.metric.is_some() => "step",
        Some(result) if result.find_fix => "fix",
        _ => "break",
    }
}

pub(crate) fn answer(case: &Case, result: &BisectResult) -> Answer {
    let (noun, [old, new], suspects) = (case.nouns.one, case.states(), &case.suspects[..]);
    let (listed, many) = (listed(case, suspects, FEW), suspects.len());
    let mut lead = Text::default();
    let (value, line, mut detail) = match (case.status, suspects) {
        (Status::Found, [culprit]) => {
            let sure = result.confidence.map(|p| format!(", with probability {}", fine_percent(p)));
            lead.add(case.commit.map(|it| text!("“{}”.", clipped(&it.subject, SUBJECT_CHARS))));
            let line = text!("First {new} {noun}{}: {}", sure, in_full(case, culprit));
            (code(culprit), line, Text::default())
        }
        (Status::Range, [oldest, .., newest]) => {
            let [oldest, newest] = [oldest, newest].map(|name| short(case, name));
            let line = text!("The first {new} {noun} is one of {oldest} to {newest}.");
            let detail = text!("No single {noun} is blamed. The candidates are {listed}.");
            (text!("in a range of {many}"), line, detail)
        }
        (Status::Range, [_]) => {
            let detail = text!("The one suspect is {listed}, but too few runs show that.");
            (
                text!("not settled"),
                text!("No {noun} is blamed. The one suspect is {listed}."),
                detail,
            )
        }
        _ => (text!("not settled"), Text::default(), Text::default()),
    };
    match (result.confidence, case.status, result.sides()) {
        (Some(confidence), Status::Found | Status::Range, _) => {
            let whose = if many > 1 { "Together their" } else { "Its" };
            detail.add(text!("{whose} probability is {}.", chance(confidence)));
        }
        (_, Status::Found, [Some(before), _]) if case.is_proved() => lead.add(parent(case, before)),
        (_, Status::Found, [Some(before), _]) => detail.add(parent(case, before)),
        (_, Status::Range | Status::Undecided | Status::Aborted, sides) if !case.is_noisy() => {
            for (name, verdict) in sides.into_iter().zip([old, new]) {
                let name = name.map(|name| short(case, name));
                detail.add(name.map(|name| text!("The nearest one seen {} is {name}.", verdict)));
            }
        }
        _ => {}
    }
    detail.add(case.culprit().and_then(|_| levels(case, result)));
    for remark in remarks(case, result) {
        detail.add(text!("{remark}{}", (!remark.plain().ends_with('.')).then_some(".")));
    }
    detail.add(case.is_by_hand().then_some("A person gave the verdicts."));
    let label = match result.metric {
        Some(_) => format!("First {noun} at the new level"),
        None => format!("First {new} {noun}"),
    };
    Answer { label, value, lead, detail, line, ..Answer::default() }
}

/// What else to know of a culprit.
fn remarks(case: &Case, result: &BisectResult) -> Vec<Text> {
    let Some(_) = case.culprit() else { return Vec::new() };
    let cause = |id: &String| text!("Another cause: {}", in_full(case, id));
    let test = |id: &String| text!("The test came later, with {}", in_full(case, id));
    let words = result.failure_changed_at.as_ref().filter(|_| result.proved == Some(true));
    let words = words.map(|id| text!("The failure changes its wording at {}.", short(case, id)));
    let generated =
        "It changes only generated files, so the fault may lie in what they are made of.";
    let generated = case.commit.filter(|commit| commit.only_generated).map(|_| generated.into());
    let others = result.also.iter().map(cause).chain(result.patched.tests_of.iter().map(test));
    others.chain(words).chain(generated).collect()
}

fn parent(case: &Case, before: &str) -> Text {
    let ([old, new], name) = (case.states().map(Text::from), short(case, before));
    if let Some(patches) = case.history_result().and_then(crate::proof::both_run).map(Text::from) {
        return text!("It is {new}, and its parent, {name}, is {old}, {patches}.");
    }
    match (is_unjudged(case, before), case.is_git()) {
        (true, _) => text!(
            "It is {new}. Its parent, {name}, could not be judged, but a descendant of that is {old}."
        ),
        (_, true) => text!("It is {new}, and its parent, {name}, is {old}."),
        (_, false) => text!("It is {new}, and the build before it, {name}, is {old}."),
    }
}

/// Whether `build` was run, and never got a verdict.
fn is_unjudged(case: &Case, build: &str) -> bool {
    let mut own = case.probes.iter().filter(|probe| probe.label == build).peekable();
    own.peek().is_some() && own.all(|probe| probe.verdict == Some(Unknown))
}

/// How the failure rate or the number changes at the culprit.
fn levels(case: &Case, result: &BisectResult) -> Option<Text> {
    if result.rates.is_some() && result.metric.is_none() {
        let [old, new] = result.levels()?.map(fine_percent);
        return Some(text!("About {old} of runs fail before it, and {new} from it on."));
    }
    let (unit, judge) = (Unit::of(case), case.origin.settings.as_ref().map(|it| &it.judge));
    let value = |name| result.runs.iter().rfind(|run| Some(&*run.name) == name)?.value;
    let [before, after] = result.sides();
    let values = result.levels().or_else(|| Some([value(before)?, value(after)?]))?;
    let limits = ["below", "above"].into_iter().zip(judge.map_or([None; 2], |it| it.thresholds));
    let limits = limits.filter_map(|(side, it)| Some(text!("{side} {}", unit.show(it?))));
    let remark = match (result.metric, Text::joined(limits, " or ")) {
        (Some(metric), _) => metric.ratio.map(|ratio| text!(", {ratio:.3} times as much")).into(),
        (None, limits) => text!(", and {limits} is bad").when(!limits.is_empty()),
    };
    let what = if unit == Unit::Time { "command's time" } else { "level" };
    let [old, new] = unit.show_apart(values);
    let mut said = text!("The {what} goes from {} to {}{}.", old, new, remark);
    // Without a unit, the pattern is all that says what the number is.
    let pattern = judge.and_then(|judge| judge.metric.as_deref()).filter(|_| unit == Unit::Unknown);
    said.add(pattern.map(|it| text!("That is the number that {} finds in the output.", code(it))));
    Some(said)
}

/// A build's verdict or, under noise, the tally of its runs.
pub fn seen(case: &Case, unit: &Unit, name: &str) -> String {
    let own = || case.probes.iter().filter(|probe| probe.label == name);
    let [good, bad] = [Good, Bad].map(|it| own().filter(|probe| probe.verdict == Some(it)).count());
    match own().next_back().and_then(|probe| Some((probe.verdict?, probe))) {
        None => "not asked".to_owned(),
        Some(_) if good > 0 && change(case) == "step" => count(good, "measurement"),
        Some(_) if good + bad > 0 && case.is_noisy() => {
            format!("failed {bad} of {}", count(good + bad, "run"))
        }
        Some((verdict, probe)) if probe.reason.is_empty() => verdict.to_string(),
        Some((verdict, probe)) => format!("{verdict}: {}", unit.reason(probe)),
    }
}

pub fn particulars(case: &Case, result: &BisectResult, proof: Vec<String>) -> Vec<String> {
    let mut lines = Vec::new();
    if case.status == Status::Found {
        let mut fact = |label: &str, text: Text| lines.push(text!("{label:<10} {text}"));
        if let Some(commit) = case.commit {
            fact("author", text!("{}, {}", &*commit.author, &*commit.date));
            fact("files", some_of(&commit.files, MOST_FILES).into());
        }
        result.landed_by.iter().for_each(|merge| fact("landed by", in_full(case, merge)));
        if let [Some(before), _] = result.sides() {
            match is_unjudged(case, before) {
                true => fact("parent", text!("{} (unknown)", in_full(case, before))),
                false => fact(&format!("last {}", case.states()[0]), in_full(case, before)),
            }
        }
        fact("probes", text!("{}{}", case.probe_count, cost::shares(case)));
        lines.extend(levels(case, result).into_iter().chain(proof.into_iter().map(Text::from)));
        lines.extend(remarks(case, result));
    } else if result.status() == Status::Range {
        let unit = &Unit::of(case);
        let line = |name: &String| text!("{} ({})", in_full(case, name), seen(case, unit, name));
        let likeliest = result.prior.as_ref().map_or(&[][..], |prior| &prior.likeliest);
        let more = case.suspects.len().saturating_sub(MOST_LISTED);
        if more > 0 && !likeliest.is_empty() {
            lines.extend([Text::from(GUESS)].into_iter().chain(likeliest.iter().map(line)));
        } else {
            lines.extend(case.suspects.iter().take(MOST_LISTED).map(line));
            lines.extend((more > 0).then(|| text!("and {more} more")));
        }
    }
    lines.iter().map(|line| format!("  {}", line.plain())).collect()
}
