//! What is still unsure, the gravest first.

use firstbad_results::{Role, RowResult, RowStatus, TransitionKind, VerifyStatus};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::numbers::chance_against;
use firstbad_words::rows::{blamed, ends_with_blank, has_pattern, only_blanks, status_of};
use firstbad_words::{MOST_NAMES, Risk, SearchView, Text, history, proof, text};

use super::set_risks;
use crate::findings::{Check, Findings, Relation};

/// Contradictions and transitions are what `verify` is run for, so more of them are listed.
const MOST_CONTRADICTIONS: usize = 500;

pub fn list(findings: &Findings) -> Vec<Risk> {
    let search = findings.search.as_ref();
    let mut risks = about_the_boundary(findings);
    risks.extend(unknown_builds(findings));
    risks.extend(search.into_iter().flat_map(|search| assumptions(findings, search)));
    risks.extend(search.and_then(merge));
    risks.extend(set_risks::real(findings));
    risks.extend(findings.set.and_then(set_risks::asked_once));
    risks.extend(findings.rows.into_iter().flat_map(rows));
    risks.extend(warnings(findings));
    let cause = if search.is_none() && findings.rows.is_none() && findings.set.is_some() {
        "A search finds only which changes make this test fail. Why they do is still to be \
         explained, and the fault may lie in what they bring to light."
    } else {
        "A search finds only where this judge or loader changes its verdict. The cause is still to \
         be explained, and another test may put the boundary elsewhere."
    };
    risks.push(("The cause", cause.into()));
    risks
}

/// Only those that these runs gave cause for, and none that would hold for any search.
pub fn real(findings: &Findings) -> Vec<Risk> {
    let search = findings.search.as_ref();
    let mut risks = about_the_boundary(findings);
    match search.filter(|search| search.claims_change()) {
        // The unknown builds that matter then are candidates, which are listed.
        Some(search) => {
            risks.extend(failed_proof(search));
            risks.extend(merge(search).filter(|_| is_merge(search)));
        }
        None => risks.extend(unknown_builds(findings)),
    }
    risks.extend(set_risks::real(findings));
    risks.extend(findings.rows.and_then(|rows| firstbad_words::rows::answer(rows).risk));
    risks.extend(warnings(findings));
    risks
}

/// What the search or `verify` says against there being one boundary, and this one.
fn about_the_boundary(findings: &Findings) -> Vec<Risk> {
    let search = findings.search.as_ref();
    let mut risks = Vec::from_iter(search.and_then(|search| history::answer(search).risk));
    risks.extend(findings.check.as_ref().and_then(not_confirmed));
    risks.extend(findings.related_check().into_iter().flat_map(|check| disorder(findings, check)));
    risks
}

/// A check of the culprit that was tried, and did not hold or was cut short.
fn failed_proof(search: &SearchView) -> Option<Risk> {
    let checks = search.result.checks?;
    let gravest = checks.before.max(checks.same_failure).max(checks.good_run);
    let line = proof::of_build(search).filter(|_| gravest > firstbad_results::Check::Off)?;
    Some(("The checks", line.into()))
}

fn warnings(findings: &Findings) -> Vec<Risk> {
    let search = findings.search.as_ref();
    let warnings = [
        search.map(|search| &search.result.warnings),
        findings.related_check().map(|check| &check.result.warnings),
        findings.set.map(|set| &set.warnings),
        findings.rows.map(|rows| &rows.warnings),
    ];
    let warnings = warnings.into_iter().flatten().flatten().take(MOST_NAMES);
    warnings.map(|warning| ("Warning", warning.as_str().into())).collect()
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
        _ if check.relation == Relation::Unnamed => {
            text!("The result of verify does not name its boundary; check that it is this one.")
        }
        _ => return None,
    };
    Some(("Not confirmed", said))
}

/// Where the history is not simply good, then bad.
fn disorder(findings: &Findings, check: &Check) -> Vec<Risk> {
    let (result, names) = (check.result, findings.names);
    let mut risks = Vec::new();
    if !check.disputed.is_empty() {
        let said = text!(
            "The search and verify gave opposite verdicts for {}. The judge is flaky, or \
             something changed between the runs.",
            names.list(&check.disputed)
        );
        risks.push(("Verdicts that differ", said));
    }
    if !result.contradictions.is_empty() {
        let all = result.contradictions.iter().map(|name| names.code(name));
        let all = Text::list(all, MOST_CONTRADICTIONS);
        let boundary =
            result.boundary.as_deref().map_or(text!("the boundary"), |name| names.code(name));
        risks.push(("Contradictions", text!("Bad before {boundary}, or good after it: {all}.")));
    }
    if result.transitions.len() > 1 && check.status != VerifyStatus::Holds {
        let all = result.transitions.iter().map(|change| {
            let kind = match change.kind {
                TransitionKind::Broke => "broke",
                TransitionKind::Fixed => "was fixed",
            };
            text!("{kind} from {} to {}", names.code(&change.from), names.code(&change.to))
        });
        let (times, all) = (result.transitions.len(), Text::list(all, MOST_CONTRADICTIONS));
        let said = text!(
            "The verdict changes {times} times, and a search finds only one of them. It {all}."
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
    let (names, many) = (findings.names, count(unknown.len(), findings.names.noun()));
    let listed = names.list(&unknown);
    let mut said = text!("{many} gave no verdict, which counts as neither good nor bad: {listed}.");
    let searched = findings.search.iter().flat_map(|search| &search.result.runs);
    let checked = findings.related_check().into_iter().flat_map(|check| &check.result.runs);
    let mut runs = searched.chain(checked);
    if let Some(run) = runs.find(|run| run.verdict == RunVerdict::Unknown && !run.reason.is_empty())
    {
        said.add(text!("For {}: {}.", names.code(&run.name), run.reason.trim_end_matches('.')));
    }
    Some(("Unknown verdicts", said))
}

/// What an answer rests on without having shown it.
fn assumptions(findings: &Findings, search: &SearchView) -> Vec<Risk> {
    let (result, noun, change) = (search.result, search.names.noun(), search.change());
    let has_answer = search.claims_change();
    if let Some(confidence) = result.confidence {
        let said = text!(
            "The chance that this is wrong is {}, if there is at most one {change} and the noise \
             does not drift. Two changes, or a machine whose load changed, break that assumption.",
            chance_against(confidence)
        );
        let mut risks = Vec::from_iter(has_answer.then_some(("Noise", said)));
        risks.extend(result.metric.iter().flat_map(|_| measurement(noun)));
        return risks;
    }
    let mut risks = Vec::new();
    let check = findings.related_check().filter(|check| check.builds().is_some());
    if has_answer && check.is_none() {
        let said = text!(
            "A search runs few of the {noun}s. Without verify, which runs them all, an earlier {} \
             again stays unseen.",
            if result.find_fix { "fix that broke" } else { "break that was fixed" }
        );
        risks.push(("Not verified", said));
        let is_lazy = result.origin.settings.as_ref().is_some_and(|settings| settings.lazy_ends);
        if is_lazy && !result.looked_back {
            risks.push(("The ends", text!("An end was checked only if the answer rested on it.")));
        }
    }
    let is_repeated = search.runs(Role::Confirm).any(|(_, run)| Some(&*run.name) == search.after);
    if has_answer && !is_repeated && check.is_none_or(|check| check.result.reused > 0) {
        let said = match search.is_by_hand() {
            true => text!("Each verdict is one answer by a person, so one slip would mislead."),
            false => text!(
                "Each verdict comes from one run, so a flaky judge would mislead. `--confirm` asks \
                 again."
            ),
        };
        risks.push(("Asked once", said));
    }
    risks
}

/// What moves a number without any change in the code.
fn measurement(noun: &str) -> [Risk; 2] {
    let luck = text!(
        "Luck that is fixed when a {noun} is built, such as the layout of its code, moves every \
         run of it alike, so repeats do not average it out. Rebuild both sides, and measure again."
    );
    let load = text!(
        "If the machine's load or temperature changed during the search, that can pass for a \
         step, or hide one. Measure again on a quiet machine."
    );
    [("Luck at build time", luck), ("A changing load", load)]
}

fn is_merge(search: &SearchView) -> bool {
    search.result.commit.as_ref().is_some_and(|commit| commit.parents.len() > 1)
}

fn merge(search: &SearchView) -> Option<Risk> {
    let (result, is_merge) = (search.result, is_merge(search));
    if result.history.as_ref()?.first_parent {
        let said = text!(
            "With `--first-parent`, only the main line was searched: the answer {} a merge, not \
             the change inside it.",
            if is_merge { "is" } else { "may be" }
        );
        return Some(("Main line only", said));
    }
    let said = text!("Look at how its branches combine, and at the merge's own changes.");
    is_merge.then_some(("A merge", said))
}

fn rows(result: &RowResult) -> Vec<Risk> {
    let Some(&last) = blamed(result).last().filter(|_| status_of(result) == RowStatus::Found)
    else {
        return Vec::from_iter(firstbad_words::rows::answer(result).risk);
    };
    // The row after a blank line is not cleared with it.
    let last = last - usize::from(ends_with_blank(result));
    let mut risks = Vec::new();
    if has_pattern(result) {
        let said = text!(
            "Only failures that match `--match` were looked for; other rows may fail in another way."
        );
        risks.push(("Other failures", said));
    }
    if last < result.rows && result.complete != Some(true) {
        let flag = if result.complete.is_some() { "A higher `--max-bad`" } else { "`--all`" };
        let later = count(result.rows - last, "row");
        risks.push((
            "Later rows",
            text!("The {later} after row {last} may hold more. {flag} finds them."),
        ));
    }
    if result.together_with.is_none() && last > 1 && !only_blanks(result) {
        let said = text!(
            "A row may fail only together with an earlier one, as a duplicate key does. \
             `--minimize` tells."
        );
        risks.push(("Earlier rows", said));
    }
    risks
}
