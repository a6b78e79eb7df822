//! What is still unsure, the gravest first.

use firstbad_cli::text::count;
use firstbad_results::{
    BisectStatus, Role, RowResult, RowStatus, RunVerdict, TransitionKind, VerifyStatus,
};

use super::rows::{blamed, ends_with_blank, only_blanks};
use super::{MOST_NAMES, names};
use crate::document::{Text, code, text};
use crate::findings::{Bearing, Check, CommandLine, Findings, Search, has_pattern, row_status};
use crate::picture::chance_against;

/// Contradictions and transitions are what `verify` is run for, so more of them are listed.
const MOST_CONTRADICTIONS: usize = 500;

type Risk = (&'static str, Text);

pub fn list(findings: &Findings) -> Vec<Risk> {
    let search = findings.search.as_ref();
    let mut risks = Vec::from_iter(search.and_then(|search| no_answer(findings, search)));
    risks.extend(findings.check.as_ref().and_then(not_confirmed));
    risks.extend(findings.related_check().into_iter().flat_map(|check| disorder(findings, check)));
    risks.extend(unknown_builds(findings));
    risks.extend(search.into_iter().flat_map(|search| assumptions(findings, search)));
    risks.extend(search.and_then(merge));
    risks.extend(findings.rows.into_iter().flat_map(rows));

    let warnings = [
        search.map(|search| &search.result.warnings),
        findings.related_check().map(|check| &check.result.warnings),
        findings.rows.map(|rows| &rows.warnings),
    ];
    let warnings = warnings.into_iter().flatten().flatten().take(MOST_NAMES);
    risks.extend(warnings.map(|warning| ("Warning", warning.as_str().into())));
    let cause = "A search finds only where this judge or loader changes its verdict. The cause is \
                 still to be explained, and another test may put the boundary elsewhere.";
    risks.push(("The cause", cause.into()));
    risks
}

fn no_answer(findings: &Findings, search: &Search) -> Option<Risk> {
    let noun = findings.noun();
    Some(match search.status {
        BisectStatus::Found => return None,
        BisectStatus::Range if !search.claims_change() => (
            "No answer",
            text!(
                "There may be a {}, or none. Allow more probes, or make any unknown {}s judgeable.",
                search.change(),
                noun
            ),
        ),
        BisectStatus::Range if search.suspects().len() < 2 => (
            "Not settled",
            text!(
                "No {} was shown to be the one. Allow more probes, or make any unknown {}s judgeable.",
                noun,
                noun
            ),
        ),
        BisectStatus::NoBoundary if search.is_noisy() => (
            "No boundary",
            text!("That no {} is blamed shows no more than the reason above says.", noun),
        ),
        BisectStatus::Undecided if search.is_noisy() => (
            "No answer",
            text!(
                "No {} is blamed or cleared. Remove the cause named above, and search again.",
                noun
            ),
        ),
        BisectStatus::Range => (
            "A range",
            text!(
                "Any of {} may be the one. To narrow it, make the unknown ones judgeable, or \
                 allow more probes if the search was limited.",
                count(search.suspects().len(), noun)
            ),
        ),
        BisectStatus::NoBoundary => (
            "No boundary",
            text!(
                "The {} may lie outside these ends, or the judge may not see it.",
                search.change()
            ),
        ),
        BisectStatus::Unstable => (
            "An unstable judge",
            text!("No verdict above can be relied on. For a flaky test, use {}.", code("--flaky")),
        ),
        BisectStatus::Undecided => (
            "No answer",
            text!("A search needs a good {} and a bad one. Mend the unknown ones first.", noun),
        ),
        BisectStatus::Aborted => {
            ("Not finished", text!("The verdicts so far stand, but the search must be run again."))
        }
    })
}

fn not_confirmed(check: &Check) -> Option<Risk> {
    let said = match (check.mismatch(), check.status) {
        (Some(mismatch), _) => text!("The result of verify {}.", mismatch),
        (_, VerifyStatus::Aborted) => text!("Verify was stopped before it had run everything."),
        _ if check.result.boundary.is_none() && check.result.origin.format > 0 => {
            text!("Verify saw nothing bad follow anything good, so it had no boundary to check.")
        }
        (_, VerifyStatus::Refuted) => {
            text!("Verify refutes the boundary: not all is good before it, and bad from it on.")
        }
        (_, VerifyStatus::Undecided) => {
            text!("Verify did not see both a bad boundary and a good side just before it.")
        }
        _ if check.bearing == Bearing::Unnamed => {
            text!("The result of verify does not name its boundary; check that it is this one.")
        }
        _ => return None,
    };
    Some(("Not confirmed", said))
}

/// Where the history is not simply good, then bad.
fn disorder(findings: &Findings, check: &Check) -> Vec<Risk> {
    let result = check.result;
    let mut risks = Vec::new();
    if !check.disputed.is_empty() {
        let said = text!(
            "The search and verify gave opposite verdicts for {}. The judge is flaky, or \
             something changed between the runs.",
            names(findings, &check.disputed)
        );
        risks.push(("Verdicts that differ", said));
    }
    if !result.contradictions.is_empty() {
        let all = result.contradictions.iter().map(|name| findings.name(name));
        let all = Text::list(all, MOST_CONTRADICTIONS);
        let boundary =
            result.boundary.as_deref().map_or(text!("the boundary"), |name| findings.name(name));
        risks
            .push(("Contradictions", text!("Bad before {}, or good after it: {}.", boundary, all)));
    }
    if result.transitions.len() > 1 && check.status != VerifyStatus::Holds {
        let all = result.transitions.iter().map(|change| {
            let kind = match change.kind {
                TransitionKind::Broke => "broke",
                TransitionKind::Fixed => "was fixed",
            };
            text!("{} from {} to {}", kind, findings.name(&change.from), findings.name(&change.to))
        });
        let said = text!(
            "The verdict changes {} times, and a search finds only one of them. It {}.",
            result.transitions.len(),
            Text::list(all, MOST_CONTRADICTIONS)
        );
        risks.push(("Transitions", said));
    }
    risks
}

fn unknown_builds(findings: &Findings) -> Option<Risk> {
    let unknown = findings.unknown_builds();
    if unknown.is_empty() {
        return None;
    }
    let mut said = text!(
        "{} gave no verdict, which counts as neither good nor bad: {}.",
        count(unknown.len(), findings.noun()),
        names(findings, &unknown)
    );
    let searched = findings.search.iter().flat_map(|search| &search.result.runs);
    let checked = findings.related_check().into_iter().flat_map(|check| &check.result.runs);
    let mut runs = searched.chain(checked);
    if let Some(run) = runs.find(|run| run.verdict == RunVerdict::Unknown && !run.reason.is_empty())
    {
        said.add(text!("For {}: {}.", findings.name(&run.name), run.reason.trim_end_matches('.')));
    }
    Some(("Unknown verdicts", said))
}

/// What an answer rests on without having shown it.
fn assumptions(findings: &Findings, search: &Search) -> Vec<Risk> {
    let result = search.result;
    let has_answer = search.claims_change();
    if let Some(confidence) = result.confidence {
        let said = text!(
            "The chance that this is wrong is {}, if there is at most one {} and the noise does \
             not drift. Two changes, or a machine whose load changed, break that assumption.",
            chance_against(confidence),
            search.change()
        );
        let mut risks = Vec::from_iter(has_answer.then_some(("Noise", said)));
        risks.extend(result.metric.iter().flat_map(|_| measurement(findings)));
        return risks;
    }
    let mut risks = Vec::new();
    let check = findings.related_check().filter(|check| check.builds().is_some());
    if has_answer && check.is_none() {
        let said = text!(
            "A search runs few of the {}s. Without verify, which runs them all, an earlier {} \
             again stays unseen.",
            findings.noun(),
            if result.find_fix { "fix that broke" } else { "break that was fixed" }
        );
        risks.push(("Not verified", said));
        if CommandLine::of(&result.origin).value("--ends") == Some("lazy") {
            risks.push(("The ends", text!("An end was checked only if the answer rested on it.")));
        }
    }
    let is_repeated = search.runs(Role::Confirm).next().is_some();
    if has_answer && !is_repeated && check.is_none_or(|check| check.result.reused > 0) {
        let said = text!(
            "Each verdict comes from one run, so a flaky judge would mislead. {} asks again.",
            code("--confirm")
        );
        risks.push(("Asked once", said));
    }
    risks
}

/// What moves a number without any change in the code.
fn measurement(findings: &Findings) -> [Risk; 2] {
    let luck = text!(
        "Luck that is fixed when a {} is built, such as the layout of its code, moves every run \
         of it alike, so repeats do not average it out. Rebuild both sides, and measure again.",
        findings.noun()
    );
    let load = text!(
        "If the machine's load or temperature changed during the search, that can pass for a \
         step, or hide one. Measure again on a quiet machine."
    );
    [("Luck at build time", luck), ("A changing load", load)]
}

fn merge(search: &Search) -> Option<Risk> {
    let result = search.result;
    let is_merge = result.commit.as_ref().is_some_and(|commit| commit.parents.len() > 1);
    if result.history.as_ref()?.first_parent {
        let said = text!(
            "With {}, only the main line was searched: the answer {} a merge, not the change \
             inside it.",
            code("--first-parent"),
            if is_merge { "is" } else { "may be" }
        );
        return Some(("Main line only", said));
    }
    let said = text!("Look at how its branches combine, and at the merge's own changes.");
    is_merge.then_some(("A merge", said))
}

fn rows(result: &RowResult) -> Vec<Risk> {
    let last = match (row_status(result), blamed(result).last()) {
        // The row after a blank line is not cleared with it.
        (RowStatus::Found, Some(&last)) => last - usize::from(ends_with_blank(result)),
        (RowStatus::NoBadRow, _) if has_pattern(result) => {
            let said =
                text!("Only {} was looked for; the load may fail in another way.", code("--match"));
            return vec![("No bad row", said)];
        }
        (RowStatus::NoBadRow, _) => {
            let said =
                text!("This loader accepts the file. A load that fails must differ from it.");
            return vec![("No bad row", said)];
        }
        (RowStatus::Unstable, _) => {
            let said = text!("It may remember earlier runs; {} can reset it.", code("--setup"));
            return vec![("An unstable loader", said)];
        }
        _ => {
            return vec![(
                "Rows not cleared",
                text!("Any row that was not seen to load may be bad."),
            )];
        }
    };
    let mut risks = Vec::new();
    if has_pattern(result) {
        let said = text!(
            "Only failures that match {} were looked for; other rows may fail in another way.",
            code("--match")
        );
        risks.push(("Other failures", said));
    }
    if last < result.rows && result.complete != Some(true) {
        let flag = match result.complete {
            Some(_) => text!("A higher {}", code("--max-bad")),
            None => code("--all"),
        };
        let later = count(result.rows - last, "row");
        let said = text!("The {} after row {} may hold more. {} finds them.", later, last, flag);
        risks.push(("Later rows", said));
    }
    if result.together_with.is_none() && last > 1 && !only_blanks(result) {
        let said = text!(
            "A row may fail only together with an earlier one, as a duplicate key does. {} tells.",
            code("--minimize")
        );
        risks.push(("Earlier rows", said));
    }
    risks
}
