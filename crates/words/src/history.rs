//! What the search of a history came to.

use firstbad_results::{BisectStatus, Role, Run};
use firstbad_verdict::text::{count, inline, some_of};
use firstbad_verdict::{Direction, RunVerdict};

use crate::numbers::{Unit, chance, fine_percent, percent};
use crate::{Answer, NextStep, SearchView, Text, clipped, code, prior, proof, quoted_reason, text};

/// How many candidates the answer itself names.
pub const FEW: usize = 5;
/// How many a terminal lists.
const MOST_LISTED: usize = 20;

pub fn answer(search: &SearchView) -> Answer {
    let mut answer = claim(search);
    answer.detail.add(proof::of_build(search).map(Text::from).into());
    answer
}

/// The answer, without the account of what was proved.
pub fn claim(search: &SearchView) -> Answer {
    use BisectStatus::{Aborted, NoBoundary, Range, Unstable};
    let (result, names, many) = (search.result, search.names, search.suspects().len());
    let (noun, new, change) = (names.noun(), search.new, search.change());
    let more = text!("Allow more probes, or make any unknown {noun}s judgeable.");
    let is_veiled = |run: &Run| run.aside.is_some() && result.candidates.contains(&run.name);
    let (value, mut detail, risk, advice) = match (search.culprit(), search.status) {
        (Some(culprit), _) => (code(culprit), found(search), "", Text::default()),
        (_, Range) if !search.claims_change() => (
            text!("cannot tell"),
            text!("The search ended before it could tell whether there is a {change} at all."),
            "No answer",
            text!("There may be a {change}, or none. {more}"),
        ),
        (_, Range) if many > 1 && result.runs.iter().any(is_veiled) => (
            text!("in a range of {many}"),
            range(search),
            "A range",
            text!(
                "Any of {many} {noun}s may be the one. Some of them fail for another reason. To \
                 narrow it, mend that in the setup, or use a test that it does not affect."
            ),
        ),
        (_, Range) if many > 1 => (
            text!("in a range of {many}"),
            range(search),
            "A range",
            text!(
                "Any of {many} {noun}s may be the one. To narrow it, make the unknown ones \
                 judgeable, or allow more probes if the search was limited."
            ),
        ),
        (_, Range) => {
            let advice = text!("No {noun} was shown to be the one. {more}");
            (text!("not settled"), range(search), "Not settled", advice)
        }
        (_, NoBoundary) if search.is_noisy() => {
            let advice =
                text!("That no {noun} is blamed shows no more than the reason above says.");
            (text!("none"), text!("No {noun} is blamed."), "No boundary", advice)
        }
        (_, NoBoundary) if search.lacks_older_end() => (
            text!("none"),
            text!("Looking back from the newer end, the search saw no {change}."),
            "No boundary",
            text!("The {change} may be older than this history, or the judge may not see it."),
        ),
        (_, NoBoundary) => (
            text!("none"),
            text!("No {change} was seen between the two ends."),
            "No boundary",
            text!("The {change} may lie outside these ends, or the judge may not see it."),
        ),
        (_, Unstable) if search.is_by_hand() => (
            text!("not named"),
            text!("The answers contradict each other, so none is blamed."),
            "Answers that differ",
            text!("An answer was mistaken, or the failure comes and goes."),
        ),
        (_, Unstable) => (
            text!("not named"),
            text!("The verdicts contradict each other, so none is blamed."),
            "An unstable judge",
            text!("No verdict above can be relied on. For a flaky test, use `--flaky`."),
        ),
        (_, Aborted) => (
            text!("not reached"),
            text!("The search was stopped before it had an answer."),
            "Not finished",
            text!("The verdicts so far stand, but the search must be run again."),
        ),
        _ if search.is_noisy() => (
            text!("cannot tell"),
            text!("The runs do not show whether there is a {change}, or where."),
            "No answer",
            text!(
                "No {noun} is blamed or cleared. Remove the cause named above, and search again."
            ),
        ),
        _ => (
            text!("cannot tell"),
            text!("Too little could be judged to name one."),
            "No answer",
            text!("A search needs a good {noun} and a bad one. Mend the unknown ones first."),
        ),
    };
    if !search.is_noisy() && matches!(search.status, BisectStatus::Undecided | Aborted) {
        for (name, verdict) in [(search.before, search.old), (search.after, new)] {
            let seen = |name| text!("The nearest one seen {} is {}.", verdict, names.code(name));
            detail.add(name.map(seen).into());
        }
    }
    detail.add(quoted_reason(result.reason.as_deref()));
    detail.add(search.is_by_hand().then_some("A person gave the verdicts.").into());
    let label = match result.metric {
        Some(_) => format!("First {noun} at the new level"),
        None => format!("First {new} {noun}"),
    };
    let is_found = search.culprit().is_some();
    Answer { label, value, detail, is_found, risk: (!is_found).then_some((risk, advice)) }
}

/// The same answer on one line, for a terminal.
pub fn line(search: &SearchView) -> String {
    let (result, names) = (search.result, search.names);
    let first = format!("{} {}", search.new, names.noun());
    let reason = result.reason.as_deref().unwrap_or_default();
    match (search.status, &result.candidates[..]) {
        (BisectStatus::Found, [culprit]) => {
            let sure = result.confidence.map(|p| format!(", with probability {}", fine_percent(p)));
            format!("First {first}{}: {}", sure.unwrap_or_default(), names.in_full(culprit))
        }
        (BisectStatus::Range, _) if !search.claims_change() => {
            format!("No change was shown, and none is ruled out. {reason}")
        }
        (BisectStatus::Range, [only]) => format!("Not sure of {}. {reason}", names.short(only)),
        (BisectStatus::Range, [oldest, .., newest]) => {
            let (oldest, newest) = (names.short(oldest), names.short(newest));
            format!("The first {first} is one of {oldest} to {newest}. {reason}")
        }
        (BisectStatus::NoBoundary, _) => format!("No boundary. {reason}"),
        (BisectStatus::Unstable, _) => format!("Unstable. {reason}"),
        (BisectStatus::Aborted, _) => {
            format!("Aborted after {}.", count(result.probe_count, "probe"))
        }
        _ => format!("Undecided. {reason}"),
    }
}

fn found(search: &SearchView) -> Text {
    let result = search.result;
    let subject = result.commit.as_ref().map(|commit| clipped(&commit.subject, 200));
    let mut detail = Text::from(subject.map(|subject| text!("“{}”.", subject)));
    if let Some(confidence) = result.confidence {
        detail.add(text!("Its probability is {}.", chance(confidence)));
        detail.add(change(search));
    } else if let Some(before) = search.before {
        let relation = if search.names.is_git { "its parent" } else { "the build before it" };
        let (new, old, name) = (search.new, search.old, search.names.code(before));
        detail.add(match is_unjudged(search, before) {
            true => text!(
                "It is {}. Its parent, {name}, could not be judged, but a descendant of that is {}.",
                new,
                old
            ),
            false => text!("It is {}, and {relation}, {name}, is {}.", new, old),
        });
        detail.add(crossing(search).into());
    }
    detail
}

/// Whether `build` was run, and never got a verdict.
fn is_unjudged(search: &SearchView, build: &str) -> bool {
    let mut own = search.result.runs.iter().filter(|run| run.name == build).peekable();
    own.peek().is_some() && own.all(|run| run.verdict == RunVerdict::Unknown)
}

fn range(search: &SearchView) -> Text {
    let listed = Text::list(search.suspects().into_iter().map(|name| search.names.code(name)), FEW);
    let is_alone = search.suspects().len() < 2;
    let mut detail = match search.suspects().len() {
        0 => text!("No {} is blamed.", search.names.noun()),
        1 => text!("The one candidate is {}, but the probes do not suffice to blame it.", listed),
        _ => text!("No single {} is blamed. The candidates are {}.", search.names.noun(), listed),
    };
    if let Some(confidence) = search.result.confidence {
        let whose = if is_alone { "Its" } else { "Together their" };
        detail.add(text!("{} probability is {}.", whose, chance(confidence)));
    } else if let Some((before, after)) = search.before.zip(search.after) {
        let (before, after) = (search.names.code(before), search.names.code(after));
        detail.add(text!(
            "On either side, {before} is {} and {after} is {}.",
            search.old,
            search.new
        ));
    }
    detail
}

/// One sentence on what changed at the culprit.
fn change(search: &SearchView) -> Text {
    let say = |[old, new]: [f64; 2]| match search.result.metric {
        Some(metric) => {
            let ratio = metric.ratio.map(|ratio| format!(", {ratio:.2} times as much"));
            shift(search, [old, new], ratio)
        }
        None => {
            text!("About {} of runs fail before it, and {} from it on.", percent(old), percent(new))
        }
    };
    search.levels().map(say).into()
}

/// The same for a number that is judged by a threshold.
fn crossing(search: &SearchView) -> Option<Text> {
    let value = |name| search.result.runs.iter().rfind(|run| run.name == name)?.value;
    let judge = &search.result.origin.settings.as_ref()?.judge;
    let limits = ["below", "above"].into_iter().zip(judge.thresholds);
    let limits = limits.filter_map(|(side, it)| Some(format!("{side} {}", search.unit.show(it?))));
    let limits: Vec<_> = limits.collect();
    let limits = (!limits.is_empty()).then(|| format!(", and {} is bad", limits.join(" or ")));
    Some(shift(search, [value(search.before?)?, value(search.after?)?], limits))
}

fn shift(search: &SearchView, values: [f64; 2], remark: Option<String>) -> Text {
    let what = if search.unit == Unit::Time { "command's time" } else { "level" };
    let [old, new] = search.unit.show_apart(values);
    let mut said = text!("The {what} goes from {} to {}{}.", old, new, remark);
    let meaning = |pattern| text!("That is the number that {} finds in the output.", code(pattern));
    said.add(unexplained(search).map(meaning).into());
    said
}

/// The pattern, where it is all that says what the number is.
fn unexplained<'a>(search: &SearchView<'a>) -> Option<&'a str> {
    let pattern = search.result.origin.settings.as_ref()?.judge.metric.as_deref();
    pattern.filter(|_| search.unit == Unit::Unknown)
}

/// The lines that follow the answer on a terminal.
pub fn particulars(search: &SearchView) -> Vec<String> {
    let lines = match search.status {
        BisectStatus::Found => facts(search),
        BisectStatus::Range => [candidates(search), prior::likeliest_lines(search)].concat(),
        _ => Vec::new(),
    };
    lines.iter().map(|line| format!("  {}", inline(line))).collect()
}

fn facts(search: &SearchView) -> Vec<String> {
    let (result, mut facts) = (search.result, Vec::new());
    let mut fact = |label: &str, text: String| facts.push(format!("{label:<10} {text}"));
    if let Some(commit) = &result.commit {
        fact("author", format!("{}, {}", commit.author, commit.date));
        fact("files", some_of(&commit.files, FEW));
    }
    if let Some(merge) = &result.landed_by {
        fact("landed by", search.names.in_full(merge));
    }
    if let Some(before) = search.before {
        match is_unjudged(search, before) {
            true => fact("parent", format!("{} (unknown)", search.names.in_full(before))),
            false => fact(&format!("last {}", search.old), search.names.in_full(before)),
        }
    }
    if let Some([good, bad]) = result.rates.map(|rates| [rates.good, rates.bad].map(fine_percent)) {
        fact("fails", format!("{good} when good, {bad} when bad"));
    }
    if let (Some(metric), Some(levels)) = (result.metric, search.levels()) {
        let ratio = metric.ratio.map(|ratio| format!(" (x{ratio:.3})")).unwrap_or_default();
        let [good, bad] = search.unit.show_apart(levels);
        let source =
            unexplained(search).map(|it| format!(", as found by {it}")).unwrap_or_default();
        fact("level", format!("{good} when good, {bad} when bad{ratio}{source}"));
    }
    let ends = match (result.looked_back, result.end_checks.unwrap_or(0)) {
        (true, _) => format!("{} of them to look back", search.steps_back().len()),
        (false, 0) => "none of them at the ends".to_owned(),
        (false, ends) => format!("{ends} of them at the ends"),
    };
    let checks = search.runs(Role::Confirm).count();
    let checks =
        if checks > 0 { format!(" and {checks} to check the answer") } else { String::new() };
    fact("probes", format!("{}, {ends}{checks}", result.probe_count));
    facts.extend(proof::of_build(search));
    facts
}

/// A build's verdict or, under noise, the tally of its runs.
pub fn seen(search: &SearchView, name: &str) -> String {
    let own = || search.result.runs.iter().filter(|run| run.name == name);
    let [good, bad] = [RunVerdict::Good, RunVerdict::Bad]
        .map(|verdict| own().filter(|run| run.verdict == verdict).count());
    match own().next_back() {
        None => "not asked".to_owned(),
        Some(_) if good > 0 && search.result.metric.is_some() => count(good, "measurement"),
        Some(_) if good + bad > 0 && search.is_noisy() => {
            format!("failed {bad} of {}", count(good + bad, "run"))
        }
        Some(run) => format!("{}: {}", run.verdict, search.unit.reason(run)),
    }
}

fn candidates(search: &SearchView) -> Vec<String> {
    let result = search.result;
    let line = |name: &String| format!("{} ({})", search.names.in_full(name), seen(search, name));
    let more = result.candidates.len().saturating_sub(MOST_LISTED);
    let more = (more > 0).then(|| format!("and {more} more"));
    result.candidates.iter().take(MOST_LISTED).map(line).chain(more).collect()
}

pub fn next_step(
    search: &SearchView,
    ran_out_of_probes: bool,
    has_broken_down: bool,
) -> Option<NextStep> {
    // Stdin cannot be read a second time.
    let settings = search.result.origin.settings.as_ref().filter(|settings| !settings.stdin)?;
    let is_plain_break = !search.is_noisy() && search.result.direction() == Direction::Break;
    match search.status {
        BisectStatus::Found if search.names.is_git => Some(NextStep::ShowCommit),
        BisectStatus::Found => is_plain_break.then_some(NextStep::Verify),
        BisectStatus::Aborted => settings.journal.then_some(NextStep::Resume),
        BisectStatus::Unstable if has_broken_down => Some(NextStep::Mend),
        BisectStatus::Unstable => Some(NextStep::AsFlaky),
        _ if ran_out_of_probes => Some(NextStep::MoreProbes),
        BisectStatus::Range if search.result.undecided.is_empty() => None,
        BisectStatus::Range if settings.journal => Some(NextStep::RetryUnknown),
        BisectStatus::Range => Some(NextStep::ShowOutput),
        BisectStatus::NoBoundary | BisectStatus::Undecided => Some(NextStep::RepeatProbe),
    }
}
