//! Why the search of a set named no culprit, and what is doubtful about those that it named.

use firstbad_results::{Aside, CulpritRole, SetKind, SetResult};
use firstbad_search::sets::{Finding, Found, Subset};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::inline;

use super::nouns::Nouns;

/// So many culprits with no cause among them are suspect.
const MANY: usize = 4;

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
    let one = Nouns::of(&result.source, result.items).one;
    let with = |subset| inline(&name(subset));
    Some(match finding {
        Finding::Found(_) => return None,
        Finding::WrongEnd(end) => {
            let (does, advice) = match (end.count(), passing, &result.source) {
                (0, Passing::Unseen, _) => ("fails", UNSEEN),
                (_, Passing::Unseen, _) => ("passes", UNSEEN),
                (0, Passing::Arguments, source) if source.last.is_none() => (
                    "fails",
                    "It then had no arguments in place of {items}; name the item that fails with \
                     --last, which stays in every probe.",
                ),
                (0, _, source) if source.last.is_some() => (
                    "fails",
                    "So the last item fails by itself, or the first probe has left something \
                     behind, which --setup can reset.",
                ),
                (0, _, source) if source.repository.is_none() => (
                    "fails",
                    "So the cause lies elsewhere, or the first probe has left something behind; \
                     keep what it writes in {tmp}, or reset it in --setup.",
                ),
                (0, ..) => ("fails", "So the cause lies elsewhere, or the test cannot run there."),
                (.., source) if source.kind == SetKind::Uncommitted => (
                    "passes",
                    "So the cause is none of them. What `git status` does not show is left out.",
                ),
                _ => ("passes", "So the cause lies elsewhere, or the test does not show it."),
            };
            format!("The test {does} with {}. {advice}", with(end))
        }
        Finding::UnknownEnd(end) => format!("The test gives no verdict with {}.", with(end)),
        Finding::Changed(subset) => {
            let runs = result.runs.iter().filter(|run| run.name == name(subset));
            let mut runs = runs.filter(|run| run.verdict.verdict().is_some());
            let were_failures = runs.all(|run| run.verdict != RunVerdict::Good);
            format!(
                "The test ran twice with {}, and {}.",
                with(subset),
                match were_failures {
                    true =>
                        "failed in two ways: something around it changed, or its words vary. \
                             Say with --match what the failure is",
                    false =>
                        "passed only once: something around it changed, or it fails by chance. \
                              Mend that, or have the command repeat the test until it fails",
                }
            )
        }
        Finding::Lapsed(subset) => format!(
            "The test no longer gives a verdict with {}, so something around it has changed.",
            with(subset)
        ),
        _ => format!("The search ended before the test had run with every {one} and with none."),
    })
}

const UNSEEN: &str = "Its command has no {}, so it may not have been given them.";

pub fn warnings(found: &Found, result: &SetResult, ran_out_of_probes: bool) -> Vec<String> {
    let (one, mut warnings) = (Nouns::of(&result.source, result.items).one, Vec::new());
    if ran_out_of_probes {
        warnings.push(match found.is_minimal {
            true => "--max-probes was reached before every check of the answer had run".to_owned(),
            false => format!("--max-probes was reached, so some of these {one}s may be innocent"),
        });
    }
    if found.is_about_others {
        warnings.push(
            "the failure is about other items than --last, so the answer may be too; let the test \
             go on after a failure, or say with --match what the failure is"
                .to_owned(),
        );
    }
    if found.has_other_values {
        warnings.push(format!(
            "the culprits fail with other values than all the {one}s do, so that may be another \
             failure; --match can name the values"
        ));
    }
    let rest = result.run(result.rest_run).filter(|run| run.verdict == RunVerdict::Bad);
    if let Some(rest) = rest.filter(|run| run.aside != Some(Aside::OtherFailure)) {
        warnings.push(inline(&format!(
            "there is another cause: the test also fails with {}",
            rest.name
        )));
    }
    let has_cause = result.culprits.iter().any(|it| it.role == CulpritRole::Cause);
    if found.is_minimal && !has_cause && result.culprits.len() >= MANY {
        warnings.push(format!(
            "without any one of these {one}s, the test is unknown or fails in other words; if that \
             is the same failure, say with --match what it is, and fewer will remain"
        ));
    }
    warnings
}
