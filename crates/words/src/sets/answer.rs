//! The answer as it opens a report.

use firstbad_results::{BisectStatus, CulpritRole, SetCulprit, SetResult};
use firstbad_verdict::text::count;

use super::line::status;
use super::nouns::Nouns;
use crate::{Answer, Text, code, quoted_reason, text};

/// How many culprits the answer itself names.
const FEW: usize = 3;

pub fn causes_first(result: &SetResult) -> Vec<&SetCulprit> {
    let mut culprits = Vec::from_iter(&result.culprits);
    culprits.sort_by_key(|culprit| culprit.role != CulpritRole::Cause);
    culprits
}

pub fn answer(result: &SetResult) -> Answer {
    if status(result) != BisectStatus::Found {
        return without_culprit(result);
    }
    let nouns = Nouns::of(&result.source, result.items);
    let (one, many) = (nouns.one, result.culprits.len());
    let share = nouns.share(many);
    if !result.minimal {
        let advice = text!(
            "Not every one of these {one}s was left out in turn, so some may be innocent. A higher \
             `--max-probes` narrows them further."
        );
        return Answer {
            label: format!("Culprit {one}"),
            value: text!("among {share}"),
            detail: text!(
                "The test fails with these, and the search ended before it could tell which it \
                 needs."
            ),
            is_found: false,
            risk: Some(("Not minimal", advice)),
        };
    }
    let mut named = causes_first(result);
    let causes = named.iter().filter(|culprit| culprit.role == CulpritRole::Cause).count();
    named.truncate(if causes > 0 { causes } else { many });
    let others = count(many - named.len(), &format!("other {one}"));
    let detail = match (causes, many - named.len()) {
        _ if many == 1 => {
            text!("Of {}, it is enough to make the test fail.", count(result.items, one))
        }
        (0, _) => text!(
            "Together, {share} make the test fail. None stands out as the cause: without any one \
             of them, the test is unknown or fails in another way."
        ),
        (_, 0) => text!("Together, {share} make the test fail. It passes without any one of them."),
        (1, _) => text!("With {others} that it needs, it makes the test fail: {share} in all."),
        _ => text!("With {others} that they need, they make the test fail: {share} in all."),
    };
    Answer {
        label: format!("Culprit {one}{}", if named.len() == 1 { "" } else { "s" }),
        value: Text::list(named.iter().map(|culprit| code(&culprit.name)), FEW),
        detail,
        is_found: true,
        risk: None,
    }
}

fn without_culprit(result: &SetResult) -> Answer {
    let nouns = Nouns::of(&result.source, result.items);
    let one = nouns.one;
    let (value, mut detail, risk, advice) = match status(result) {
        BisectStatus::NoBoundary => (
            "none",
            text!("No {one} is blamed."),
            "No culprit",
            text!(
                "The search needs a test that passes with no {one} and fails with all of them. \
                 This one does not, so no single {one} is cleared either."
            ),
        ),
        BisectStatus::Unstable => (
            "none",
            text!("The verdicts contradict each other, so no {one} is blamed."),
            "Unstable",
            text!(
                "No probe of this search can be trusted. Make the test steady, and search again."
            ),
        ),
        BisectStatus::Aborted => (
            "cannot tell",
            text!("No {one} is blamed yet."),
            "Stopped",
            text!("The search did not finish, so no {one} is shown to be at fault. Run it again."),
        ),
        _ => (
            "cannot tell",
            text!("Too little could be judged."),
            "No answer",
            text!(
                "Any {one} may be at fault, or none. The search needs a verdict with no {one}, \
                 and one with all of them."
            ),
        ),
    };
    detail.add(quoted_reason(result.reason.as_deref()));
    if !result.culprits.is_empty() {
        detail
            .add(text!("So far, the test had failed with {}.", nouns.share(result.culprits.len())));
    }
    let label = format!("Culprit {one}");
    Answer { label, value: value.into(), detail, is_found: false, risk: Some((risk, advice)) }
}
