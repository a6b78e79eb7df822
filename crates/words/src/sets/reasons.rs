//! Why the search of a set named no culprit, and what is doubtful about those that it named.

use firstbad_results::{Aside, CulpritRole, Nouns, SetKind, SetResult, SetSource};
use firstbad_search::sets::{Finding, Found, Subset};
use firstbad_verdict::text::inline;
use firstbad_verdict::{RunVerdict, Warning};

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
    let one = Nouns::from(result.source.kind).one;
    let with = |subset| inline(&name(subset));
    Some(match finding {
        Finding::Found(_) => return None,
        Finding::WrongEnd(end) => {
            let does = if end.count() == 0 { "fails" } else { "passes" };
            let advice = advice(end.count() == 0, passing, &result.source);
            format!("The test {does} with {}. {advice}", with(end))
        }
        Finding::UnknownEnd(end) => format!("The test gives no verdict with {}.", with(end)),
        Finding::Changed(subset) => {
            let runs = result.runs.iter().filter(|run| run.name == name(subset));
            let mut runs = runs.filter(|run| run.verdict.verdict().is_some());
            let how = if runs.all(|run| run.verdict != RunVerdict::Good) {
                "failed in two ways: something around it changed, or its words vary. Say with \
                 --match what the failure is"
            } else {
                "passed only once: something around it changed, or it fails by chance. Mend that, \
                 or have the command repeat the test until it fails"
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

/// For a test that fails with no item, or else passes with all.
fn advice(fails: bool, passing: Passing, source: &SetSource) -> &'static str {
    match (fails, passing, &source.last) {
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
        (true, ..) => "So the cause lies elsewhere, or the test cannot run there.",
        _ if source.kind == SetKind::Uncommitted => {
            "So the cause is none of them. What `git status` does not show is left out."
        }
        _ => "So the cause lies elsewhere, or the test does not show it.",
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SetWarning {
    #[error("--max-probes was reached before every check of the answer had run")]
    ChecksCutShort,
    #[error("--max-probes was reached, so some of these {0}s may be innocent")]
    NotMinimal(&'static str),
    #[error(
        "the failure is about other items than --last, so the answer may be too; let the test go \
         on after a failure, or say with --match what the failure is"
    )]
    AboutOthers,
    #[error(
        "the culprits fail with other values than all the {0}s do, so that may be another \
         failure; --match can name the values"
    )]
    OtherValues(&'static str),
    #[error("there is another cause: the test also fails with {}", inline(.0))]
    AnotherCause(String),
    #[error(
        "without any one of these {0}s, the test is unknown or fails in other words; if that is \
         the same failure, say with --match what it is, and fewer will remain"
    )]
    NoCause(&'static str),
}

impl Warning for SetWarning {}

pub fn warnings(found: &Found, result: &SetResult, ran_out_of_probes: bool) -> Vec<SetWarning> {
    use SetWarning::*;
    let one = Nouns::from(result.source.kind).one;
    let rest = result.run(result.rest_run).filter(|run| run.verdict == RunVerdict::Bad);
    let rest = rest.filter(|run| run.aside != Some(Aside::OtherFailure));
    let has_cause = result.culprits.iter().any(|it| it.role == CulpritRole::Cause);
    let warnings = [
        ran_out_of_probes.then_some(if found.is_minimal {
            ChecksCutShort
        } else {
            NotMinimal(one)
        }),
        found.is_about_others.then_some(AboutOthers),
        found.has_other_values.then_some(OtherValues(one)),
        rest.map(|run| AnotherCause(run.name.clone())),
        (found.is_minimal && !has_cause && result.culprits.len() >= MANY).then_some(NoCause(one)),
    ];
    warnings.into_iter().flatten().collect()
}
