//! Why the search of a set named no culprit, or not the only one.

use firstbad_results::{Check, Nouns, SetKind, SetResult, SetSource};
use firstbad_search::sets::{Finding, Found, Subset};
use firstbad_verdict::text::inline;
use firstbad_verdict::{RunVerdict, Warning};

/// How the command gets the items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As `{items}`.
    Arguments,
    /// As `{}`, or as its checkout.
    Path,
    /// It names neither, and may not get them at all.
    Unseen,
}

/// `None` if culprits were found. `name` gives a subset in words.
pub fn reason(
    finding: &Finding,
    result: &SetResult,
    passing: Passing,
    name: &dyn Fn(&Subset) -> String,
) -> Option<String> {
    let one = Nouns::from(result.source.kind).one;
    let with = |subset| inline(&name(subset));
    Some(match finding {
        Finding::Found(_) => return None,
        Finding::Suspected(found) => missing(found, result),
        Finding::PassesWithAll(end) if !result.dropped.is_empty() => format!(
            "The test passes with {}. So no item was seen to make the last one fail.",
            with(end)
        ),
        Finding::PassesWithAll(end) => {
            format!(
                "The test passes with {}. {}",
                with(end),
                advice(false, passing, &result.source)
            )
        }
        Finding::FailsWithNone(end) => {
            format!("The test fails with {}. {}", with(end), advice(true, passing, &result.source))
        }
        Finding::UnknownEnd(end) => format!("The test gives no verdict with {}.", with(end)),
        Finding::Changed(subset) => {
            let runs = result.runs.iter().filter(|run| run.name == name(subset));
            let mut runs = runs.filter(|run| run.verdict.verdict().is_some());
            let how = if runs.all(|run| run.verdict != RunVerdict::Good) {
                "failed in two ways: something around it changed, or its words vary. Say with \
                 --match what the failure is"
            } else {
                "passed only once, by chance or by what a probe left behind. Mend that, or have \
                 the command repeat the test"
            };
            format!("The test ran twice with {}, and {how}.", with(subset))
        }
        Finding::Lapsed(subset) => format!(
            "The test no longer gives a verdict with {}, so something around it has changed.",
            with(subset)
        ),
        _ => format!("The search ended before the test had run with every {one} and with none."),
    })
}

/// The experiment that the suspects lack.
fn missing(found: &Found, result: &SetResult) -> String {
    let lack = match (found.is_cut_short, found.is_minimal) {
        (true, false) => "--max-probes was reached before the step: not each was left out",
        (true, true) if result.rest_run.is_none() => {
            "--max-probes was reached before the undo and the redo"
        }
        (true, true) => "--max-probes was reached before the redo, or a repeat that is due",
        _ if found.ruling.checks().before == Check::Held => {
            "The redo is missing: they were not seen to fail again after a run that passed"
        }
        _ if found.culprits.count() == 1 => {
            "The step is missing: without it, the test is unknown or fails in another way"
        }
        _ => {
            "The step is missing: without any one of them, the test is unknown or fails in another way"
        }
    };
    format!("{lack}.")
}

/// For a test that fails with no item, or else passes with all.
fn advice(fails: bool, passing: Passing, source: &SetSource) -> &'static str {
    match (fails, passing, &source.last) {
        (true, ..) if source.kind == SetKind::Upgrades => {
            "So the cause is older, or lies elsewhere, or the project needs one of the upgrades."
        }
        (_, Passing::Unseen, _) => "Its command has no {}, so it may not have been given them.",
        (true, Passing::Arguments, None) => {
            "It then had no arguments in place of {items}; name the item that fails with --last, \
             which stays in every probe."
        }
        (true, _, Some(_)) => {
            "So the last item fails by itself, or the first probe has left something behind, which \
             --setup can reset."
        }
        (true, ..) if source.repository.is_none() => {
            "So the cause lies elsewhere, or the first probe has left something behind; keep what \
             it writes in {tmp}, or reset it in --setup."
        }
        (true, ..) if source.test_hunks.is_some() => {
            "So they show a fault that is older, or their own."
        }
        (true, ..) => "So the cause lies elsewhere, or the test cannot run there.",
        _ if source.kind == SetKind::Uncommitted => {
            "So the cause is none of them. What `git status` does not show is left out."
        }
        _ => "So the cause lies elsewhere, or the test does not show it.",
    }
}

/// The undo fails as before, with the subset of this name.
#[derive(Debug, thiserror::Error)]
#[error("there is another cause: the test also fails with {}", inline(.0))]
pub struct AnotherCause(pub String);

impl Warning for AnotherCause {}
