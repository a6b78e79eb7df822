//! What is still unsure after the search of a set.

use firstbad_results::{BisectStatus, Check, Role, SetCulprit, SetKind, SetResult};
use firstbad_verdict::RunVerdict;
use firstbad_words::sets::{Nouns, answer, proof, status};
use firstbad_words::{MOST_NAMES, Risk, Text, code, text};

use crate::findings::Findings;

/// Those that these runs gave cause for, the gravest first.
pub fn real(findings: &Findings) -> Vec<Risk> {
    let Some(result) = findings.set else { return Vec::new() };
    let mut risks = Vec::from_iter(answer(result).risk);
    risks.extend(other_commit(findings, result));
    if status(result) == BisectStatus::Found && result.minimal {
        risks.extend(
            [open_checks(result), other_sets(result), unjudged(result)].into_iter().flatten(),
        );
    }
    risks
}

fn other_commit(findings: &Findings, result: &SetResult) -> Option<Risk> {
    let search = findings.search.as_ref().filter(|search| search.names.is_git)?;
    let culprit = search.names.code(search.culprit()?);
    let said =
        text!("The hunks that were searched are not just those of {culprit}, which is blamed.");
    let is_other = result.source.kind == SetKind::Hunks && findings.hunks_of_culprit().is_none();
    is_other.then_some(("Other hunks", said))
}

/// A check that was tried, and did not hold or was cut short.
fn open_checks(result: &SetResult) -> Option<Risk> {
    let checks = result.checks?;
    let gravest = checks.before.max(checks.same_failure).max(checks.good_run);
    let line = proof(result).into_iter().next().filter(|_| gravest > Check::Off)?;
    Some(("The checks", line.into()))
}

fn other_sets(result: &SetResult) -> Option<Risk> {
    let one = Nouns::of(&result.source, result.items).one;
    let mut said = match result.culprits.len() {
        all if all == result.items && all == 1 => return None,
        1 => text!("This {one} need not be the only one that makes the test fail."),
        _ => text!(
            "None of these {one}s is spare, but they need not be the smallest set that fails, or \
             the only one."
        ),
    };
    said.add(match result.run(result.rest_run) {
        None => text!("The other {one}s were not seen to pass without what is blamed."),
        Some(run) => {
            let does = match (run.verdict, run.aside) {
                // One of several causes may fail with some other item too.
                (RunVerdict::Good, _) if run.items + 1 < result.items => "passes",
                (RunVerdict::Good, _) => return None,
                (RunVerdict::Bad, None) => "fails too",
                (RunVerdict::Bad, Some(_)) => "fails in another way, which may hide a second cause",
                _ => "gives no verdict, which may hide a second cause",
            };
            text!("With {}, the test {does}.", &*run.name)
        }
    });
    Some(("Other causes", said))
}

/// The culprits that stay only because the test gave no verdict without them.
fn unjudged(result: &SetResult) -> Option<Risk> {
    let is_unknown = |culprit: &&SetCulprit| {
        result.run(culprit.run_without).is_some_and(|run| run.verdict == RunVerdict::Unknown)
    };
    let culprits = Vec::from_iter(result.culprits.iter().filter(is_unknown));
    let names = Text::list(culprits.iter().map(|culprit| code(&culprit.name)), MOST_NAMES);
    let (which, it) = match culprits.len() {
        0 => return None,
        1 => (names, "It"),
        _ => (text!("any one of {names}"), "Each"),
    };
    let said = text!(
        "Without {which}, the test gives no verdict. {it} may be needed only to build or to run \
         the test, and have no part in the failure."
    );
    Some(("Unknown without it", said))
}

/// What an answer rests on without having shown it.
pub fn asked_once(result: &SetResult) -> Option<Risk> {
    let is_repeated = result.run(result.culprits_run).is_some_and(|run| run.role == Role::Confirm);
    let said = text!(
        "The culprits were seen to fail in one run, so a flaky test would mislead. `--confirm` \
         asks again."
    );
    (status(result) == BisectStatus::Found && !is_repeated).then_some(("One run", said))
}
