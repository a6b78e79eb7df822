//! The answer, and what follows from there being no culprit. A kind words only what it found.

use firstbad_results::Status::{Aborted, Found, NoBoundary, Range, Undecided, Unstable};
use firstbad_results::{Case, Kind, RowStatus};
use firstbad_verdict::text::count;

use crate::{Answer, Text, history, quoted_reason, rows, sets, text, upgrades, verify};

/// A label, and what is still unsure.
pub type Risk = (&'static str, Text);

pub fn answer(case: &Case) -> Answer {
    let own = match case.kind {
        Kind::History(result) => history::answer(case, result),
        Kind::Verify(_) => verify::answer(case),
        Kind::Rows(result) => rows::answer(case, result),
        Kind::Set(result) if result.has_releases() => upgrades::answer(case, result),
        Kind::Set(result) => sets::answer(case, result),
    };
    let (ending, reason) = (ending(case), quoted_reason(case.reason));
    // A terminal has just shown the error.
    let told = reason.clone().when(case.status != Aborted);
    Answer {
        value: ending.as_ref().map_or(own.value, |(value, _)| Text::from(*value)),
        line: match &ending {
            Some((_, gist)) => Text::sentences([gist.clone(), told, own.line]),
            None => Text::sentences([own.line, told]),
        },
        lead: ending.as_ref().map_or(own.lead, |(_, gist)| gist.clone()),
        detail: match ending {
            Some(_) => Text::sentences([reason, own.detail]),
            None => Text::sentences([own.detail, reason]),
        },
        is_found: case.status == Found,
        ..own
    }
}

/// What stands in the place of a culprit, and the same as a sentence.
fn ending(case: &Case) -> Option<(&'static str, Text)> {
    let (one, probes) = (case.nouns.one, count(case.probe_count, "probe"));
    Some(match case.status {
        _ if matches!(case.kind, Kind::Verify(_)) => return None,
        Found | Range => return None,
        NoBoundary => ("none", text!("No {one} is blamed.")),
        Unstable => ("not named", text!("The verdicts contradict each other.")),
        Undecided if case.is_noisy() => {
            ("cannot tell", text!("No change was shown, and none is ruled out."))
        }
        Undecided if matches!(case.kind, Kind::Rows(it) if it.bad_row.is_some()) => {
            ("not all found", text!("The search ended early."))
        }
        Undecided if matches!(case.kind, Kind::Rows(it) if !it.suspects.is_empty()) => {
            ("cannot tell", text!("No experiment convicts a row."))
        }
        Undecided => ("cannot tell", text!("Too little could be judged.")),
        Aborted => ("not reached", text!("Aborted after {probes}.")),
    })
}

pub fn risk(case: &Case) -> Option<Risk> {
    let one = case.nouns.one;
    let open = text!("Any {one} that was not cleared may be at fault, or none.");
    let (label, lead) = match case.status {
        Found => return None,
        Range => ("Not settled", Text::default()),
        NoBoundary => ("No culprit", Text::default()),
        Unstable => ("Unstable", text!("No verdict above can be relied on.")),
        Undecided => ("No answer", open),
        Aborted => ("Not finished", text!("{open} The verdicts so far stand; search again.")),
    };
    Some((label, Text::sentences([lead, advice(case)])))
}

fn advice(case: &Case) -> Text {
    let (one, many, change) = (case.nouns.one, case.suspects.len(), history::change(case));
    let more = text!("Allow more probes, or make any unknown {one}s judgeable.");
    let mut aside = case.probes.iter().filter(|probe| probe.aside.is_some());
    let is_hidden = aside.any(|probe| case.suspects.contains(&probe.label));
    match (case.status, case.kind) {
        (Range, Kind::Set(result)) if result.has_releases() => {
            text!("Any release after the good one, up to the bad one, may be the first that fails.")
        }
        (Range, Kind::Set(result)) if result.culprits.is_empty() => {
            text!(
                "An experiment is missing, as the reason above says, so any suspect may be innocent."
            )
        }
        (Range, Kind::Set(_)) => text!(
            "Not every one of these {one}s was left out in turn, so some may be innocent. A higher \
             `--max-probes` narrows them further."
        ),
        (Range, _) if many < 2 => text!("No {one} was shown to be the one. {more}"),
        (Range, _) if is_hidden => text!(
            "Any of {many} {one}s may be the one. Some of them fail for another reason. To narrow \
             it, mend that in the setup, or use a test that it does not affect."
        ),
        (Range, _) => text!("Any of {many} {one}s may be the one. {more}"),

        (NoBoundary, _) if case.is_noisy() => {
            text!("That no {one} is blamed shows no more than the reason above says.")
        }
        (NoBoundary, Kind::History(result)) if result.lacks_older_end() => text!(
            "Looking back from the newer end, the search saw no {change}. It may be older than \
             this history, or the judge may not see it."
        ),
        (NoBoundary, Kind::History(_)) => text!(
            "No {change} was seen between the two ends. It may lie outside them, or the judge may \
             not see it."
        ),
        (NoBoundary, Kind::Rows(result)) if result.limit.is_some() => {
            text!("Load the file in batches. A later row may still be bad.")
        }
        (NoBoundary, Kind::Rows(result)) if result.status == Some(RowStatus::NotARow) => text!(
            "The load fails because of something that every fragment shares. Any row that was not \
             seen to load may be bad."
        ),
        (NoBoundary, Kind::Rows(_)) if case.has_pattern() => {
            text!("The load gives no matching failure, but it may fail in another way.")
        }
        (NoBoundary, Kind::Rows(_)) => {
            text!("This loader accepts the whole file. A load that fails must differ from it.")
        }
        (NoBoundary | Undecided, Kind::Set(_)) => text!(
            "The search needs a test that passes with no {one} and fails with all of them. \
             Without that, no single {one} is cleared."
        ),

        (Unstable, _) if case.is_by_hand() => text!("An answer was wrong, or the failure varies."),
        (Unstable, Kind::History(_)) => text!("For a flaky test, use `--flaky`."),
        (Unstable, Kind::Rows(_)) => text!("If the loader remembers runs, `--setup` can reset it."),
        (Unstable, _) => text!("Make the test steady, and search again."),

        (Undecided, _) if case.is_noisy() => text!("Remove the cause named above. {more}"),
        (Undecided, Kind::History(_)) => {
            text!("It takes a good {one} and a bad one. {more}")
        }
        _ => Text::default(),
    }
}
