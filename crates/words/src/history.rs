//! What the search of a history came to.

use firstbad_cli::text::{count, inline, some_of};
use firstbad_results::{BisectStatus, RunVerdict};
use firstbad_verdict::Direction;

use crate::numbers::{chance, figure, fine_percent, percent};
use crate::{Answer, NextStep, SearchView, Text, clipped, code, quoted_reason, text};

/// How many candidates the answer itself names.
pub const FEW: usize = 5;
/// How many a terminal lists.
const MOST_LISTED: usize = 20;

pub fn answer(search: &SearchView) -> Answer {
    use BisectStatus::{Aborted, NoBoundary, Range, Unstable};
    let (result, names, suspects) = (search.result, search.names, search.suspects());
    let (noun, new, change) = (names.noun(), search.new, search.change());
    let more = "Allow more probes, or make any unknown";
    // For each ending: how the line begins, the value, the detail, and the risk.
    let (lead, value, mut detail, risk) = match (search.culprit(), search.status, &suspects[..]) {
        (Some(culprit), ..) => {
            let sure = result.confidence.map(|p| format!(", with probability {}", fine_percent(p)));
            let title = names.in_full(culprit);
            let lead = format!("First {new} {noun}{}: {title}", sure.unwrap_or_default());
            (lead, code(culprit), found(search), None)
        }
        (_, Range, _) if !search.claims_change() => (
            "No change was shown, and none is ruled out.".to_owned(),
            text!("cannot tell"),
            text!("The search ended before it could tell whether there is a {} at all.", change),
            Some((
                "No answer",
                text!("There may be a {}, or none. {} {}s judgeable.", change, more, noun),
            )),
        ),
        (_, Range, [oldest, .., newest]) => (
            format!(
                "The first {new} {noun} is one of {} to {}.",
                names.short(oldest),
                names.short(newest)
            ),
            text!("in a range of {}", suspects.len()),
            range(search),
            Some((
                "A range",
                text!(
                    "Any of {} may be the one. To narrow it, make the unknown ones judgeable, or \
                     allow more probes if the search was limited.",
                    count(suspects.len(), noun)
                ),
            )),
        ),
        (_, Range, _) => (
            format!("Not sure of {}.", names.short(suspects.first().unwrap_or(&"any"))),
            text!("not settled"),
            range(search),
            Some((
                "Not settled",
                text!("No {} was shown to be the one. {} {}s judgeable.", noun, more, noun),
            )),
        ),
        (_, NoBoundary, _) if search.is_noisy() => (
            "No boundary.".to_owned(),
            text!("none"),
            text!("No {} is blamed.", noun),
            Some((
                "No boundary",
                text!("That no {} is blamed shows no more than the reason above says.", noun),
            )),
        ),
        (_, NoBoundary, _) => (
            "No boundary.".to_owned(),
            text!("none"),
            text!("No {} was seen between the two ends.", change),
            Some((
                "No boundary",
                text!("The {} may lie outside these ends, or the judge may not see it.", change),
            )),
        ),
        (_, Unstable, _) => (
            "Unstable.".to_owned(),
            text!("not named"),
            text!("The verdicts contradict each other, so none is blamed."),
            Some((
                "An unstable judge",
                text!(
                    "No verdict above can be relied on. For a flaky test, use {}.",
                    code("--flaky")
                ),
            )),
        ),
        (_, Aborted, _) => (
            format!("Aborted after {}.", count(result.probe_count, "probe")),
            text!("not reached"),
            text!("The search was stopped before it had an answer."),
            Some((
                "Not finished",
                text!("The verdicts so far stand, but the search must be run again."),
            )),
        ),
        _ if search.is_noisy() => (
            "Undecided.".to_owned(),
            text!("cannot tell"),
            text!("The runs do not show whether there is a {}, or where.", change),
            Some((
                "No answer",
                text!(
                    "No {} is blamed or cleared. Remove the cause named above, and search again.",
                    noun
                ),
            )),
        ),
        _ => (
            "Undecided.".to_owned(),
            text!("cannot tell"),
            text!("Too little could be judged to name one."),
            Some((
                "No answer",
                text!("A search needs a good {} and a bad one. Mend the unknown ones first.", noun),
            )),
        ),
    };
    if !search.is_noisy() && matches!(search.status, BisectStatus::Undecided | Aborted) {
        for (name, verdict) in [(search.before, search.old), (search.after, new)] {
            let seen = |name| text!("The nearest one seen {} is {}.", verdict, names.code(name));
            detail.add(name.map(seen).into());
        }
    }
    detail.add(quoted_reason(result.reason.as_deref()));
    // A terminal has shown the error of an abort already.
    let line = match result.reason.as_ref().filter(|_| search.status != Aborted) {
        Some(reason) => format!("{lead} {reason}"),
        None => lead,
    };
    let label = match result.metric {
        Some(_) => format!("First {noun} at the new level"),
        None => format!("First {new} {noun}"),
    };
    Answer { line, label, value, detail, is_found: search.culprit().is_some(), risk }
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
        let before = search.names.code(before);
        detail.add(text!("It is {}, and {}, {}, is {}.", search.new, relation, before, search.old));
    }
    detail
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
            "On either side, {} is {} and {} is {}.",
            before,
            search.old,
            after,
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
            text!("The level goes from {} to {}{}.", figure(old), figure(new), ratio)
        }
        None => {
            text!("About {} of runs fail before it, and {} from it on.", percent(old), percent(new))
        }
    };
    search.levels().map(say).into()
}

/// The lines that follow the answer on a terminal.
pub fn particulars(search: &SearchView) -> Vec<String> {
    let lines = match search.status {
        BisectStatus::Found => facts(search),
        BisectStatus::Range => candidates(search),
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
        fact(&format!("last {}", search.old), search.names.in_full(before));
    }
    if let Some([good, bad]) = result.rates.map(|rates| [rates.good, rates.bad].map(fine_percent)) {
        fact("fails", format!("{good} when good, {bad} when bad"));
    }
    if let (Some(metric), Some(levels)) = (result.metric, search.levels()) {
        let ratio = metric.ratio.map(|ratio| format!(" (x{ratio:.3})")).unwrap_or_default();
        let [good, bad] = levels.map(|level| level as f32);
        fact("level", format!("{good} when good, {bad} when bad{ratio}"));
    }
    let ends = result.end_checks.unwrap_or(0);
    fact("probes", format!("{}, {ends} of them at the ends", result.probe_count));
    facts
}

/// Each with its verdict or, under noise, the tally of its runs.
fn candidates(search: &SearchView) -> Vec<String> {
    let result = search.result;
    let line = |name: &String| {
        let own = || result.runs.iter().filter(|run| run.name == *name);
        let [good, bad] = [RunVerdict::Good, RunVerdict::Bad]
            .map(|verdict| own().filter(|run| run.verdict == verdict).count());
        let seen = match own().next_back() {
            None => "not asked".to_owned(),
            Some(_) if good > 0 && result.metric.is_some() => count(good, "measurement"),
            Some(_) if good + bad > 0 && search.is_noisy() => {
                format!("failed {bad} of {}", count(good + bad, "run"))
            }
            Some(run) => format!("{}: {}", run.verdict, run.reason),
        };
        format!("{} ({seen})", search.names.in_full(name))
    };
    let more = result.candidates.len().saturating_sub(MOST_LISTED);
    let more = (more > 0).then(|| format!("and {more} more"));
    result.candidates.iter().take(MOST_LISTED).map(line).chain(more).collect()
}

pub fn next_step(search: &SearchView, ran_out_of_probes: bool) -> Option<NextStep> {
    // Stdin cannot be read a second time.
    let settings = search.result.origin.settings.as_ref().filter(|settings| !settings.stdin)?;
    let is_plain_break = !search.is_noisy() && search.result.direction() == Direction::Break;
    match search.status {
        BisectStatus::Found if search.names.is_git => Some(NextStep::ShowCommit),
        BisectStatus::Found => is_plain_break.then_some(NextStep::Verify),
        BisectStatus::Aborted => settings.journal.then_some(NextStep::Resume),
        BisectStatus::Unstable => Some(NextStep::AsFlaky),
        _ if ran_out_of_probes => Some(NextStep::MoreProbes),
        BisectStatus::Range if settings.journal => Some(NextStep::RetryUnknown),
        BisectStatus::Range => Some(NextStep::ShowOutput),
        BisectStatus::NoBoundary | BisectStatus::Undecided => Some(NextStep::RepeatProbe),
    }
}
