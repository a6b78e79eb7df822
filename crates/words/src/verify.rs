//! What the check of a boundary came to.

use firstbad_results::{Case, Status, Transition, TransitionKind, VerifyResult};
use firstbad_search::audit::{Audit, Standing};
use firstbad_verdict::text::count;

use crate::{Answer, Text, code, listed, short, text};

const MOST_SHOWN: usize = 10;

/// `name` gives a build's short name.
pub fn reason<'a>(audit: &Audit, name: impl Fn(usize) -> &'a str) -> Option<String> {
    let boundary = audit.boundary.map(&name).unwrap_or_default();
    let just_before = |parent, what| format!("{}, just before {boundary}, {what}.", name(parent));
    Some(match audit.standing {
        Standing::Holds => return None,
        Standing::BoundaryIsGood => format!("{boundary} is good."),
        Standing::ParentIsBad(parent) => just_before(parent, "is already bad"),
        Standing::Contradicted => {
            let builds = count(audit.contradictions.len(), "build");
            format!("The boundary {boundary} is contradicted by {builds}.")
        }
        Standing::NoBoundary => "No bad build follows a good one.".to_owned(),
        Standing::BoundaryIsUnknown => format!("{boundary} could not be judged."),
        Standing::ParentIsUnknown(parent) => just_before(parent, "could not be judged"),
        Standing::NothingBefore => format!("{boundary} is bad, but no build before it was run."),
        Standing::BoundaryMayHide => {
            "No bad build follows a good one, but unknown builds could hide one.".to_owned()
        }
    })
}

pub(crate) fn answer(case: &Case) -> Answer {
    let (fate, checked) = (fate(case), count(case.probe_count, case.nouns.one));
    let (boundary, detail) = (case.suspects.first(), text!("Verify ran {checked}."));
    let line = match case.culprit().map(|name| short(case, name)) {
        Some(name) => text!("The boundary holds: {name} is the first bad of {checked}."),
        None => text!("The boundary {fate}. {detail}"),
    };
    let value = Text::sentences([boundary.map(|name| code(name)).into(), fate.into()]);
    Answer { label: "Boundary".to_owned(), value, detail, line, ..Answer::default() }
}

/// Completes "the boundary …".
pub fn fate(case: &Case) -> &'static str {
    match case.status {
        Status::Found => "holds",
        Status::NoBoundary => "is refuted",
        Status::Aborted => "was not checked to the end",
        _ => "is not settled",
    }
}

pub fn transition(case: &Case, Transition { from, to, kind }: &Transition) -> Text {
    let what = if *kind == TransitionKind::Broke { "broke" } else { "was fixed" };
    text!("{what} from {} to {}", short(case, from), short(case, to))
}

pub(crate) fn particulars(case: &Case, result: &VerifyResult) -> Vec<String> {
    let lists = [("Contradictions", &result.contradictions), ("Unknown", &result.unknown_builds)];
    let lists = lists.into_iter().filter(|(_, builds)| !builds.is_empty());
    let lists = lists.map(|(title, all)| text!("{title}: {}", listed(case, all, MOST_SHOWN)));
    let changes = result.transitions.iter().filter(|_| case.status != Status::Found);
    let changes = changes.take(MOST_SHOWN).map(|change| text!("  {}", transition(case, change)));
    lists.chain(changes).map(|line| line.plain()).collect()
}
