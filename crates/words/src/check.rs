//! What the check of a boundary came to.

use firstbad_results::{TransitionKind, VerifyResult, VerifyStatus};
use firstbad_search::audit::{Audit, Standing};
use firstbad_verdict::text::{count, inline, some_of};

use crate::{Answer, Names, code, quoted_reason, text};

const MOST_SHOWN: usize = 10;

/// `name` gives a build's short name.
pub fn reason<'a>(audit: &Audit, name: impl Fn(usize) -> &'a str) -> Option<String> {
    let boundary = audit.boundary.map(&name).unwrap_or_default();
    Some(match audit.standing {
        Standing::Holds => return None,
        Standing::BoundaryIsGood => format!("{boundary} is good."),
        Standing::ParentIsBad(parent) => {
            format!("{}, just before {boundary}, is already bad.", name(parent))
        }
        Standing::Contradicted => {
            let builds = count(audit.contradictions.len(), "build");
            format!("The boundary {boundary} is contradicted by {builds}.")
        }
        Standing::NoBoundary => "No bad build follows a good one.".to_owned(),
        Standing::BoundaryIsUnknown => format!("{boundary} could not be judged."),
        Standing::ParentIsUnknown(parent) => {
            format!("{}, just before {boundary}, could not be judged.", name(parent))
        }
        Standing::NothingBefore => format!("{boundary} is bad, but no build before it was run."),
        Standing::BoundaryMayHide => {
            "No bad build follows a good one, but unknown builds could hide one.".to_owned()
        }
    })
}

/// The result's own status, or the one that its fixed keys imply. In those, a boundary that is not
/// bad may be good or unknown.
pub fn status(result: &VerifyResult) -> VerifyStatus {
    result.status.unwrap_or(match (result.monotone, result.boundary_bad && result.prev_good) {
        (false, _) => VerifyStatus::Refuted,
        (true, true) => VerifyStatus::Holds,
        (true, false) => VerifyStatus::Undecided,
    })
}

pub fn answer(result: &VerifyResult) -> Answer {
    let (names, status) = (Names::new(result.history.as_ref(), None), status(result));
    let boundary = result.boundary.as_deref().map(|name| text!("{} ", code(name)));
    let mut detail = text!("Verify ran {}.", count(result.checked, names.noun()));
    detail.add(quoted_reason(result.reason.as_deref()));
    let (value, is_found) = (text!("{}{}", boundary, fate(status)), status == VerifyStatus::Holds);
    Answer { label: "Boundary".to_owned(), value, detail, is_found, risk: None }
}

pub fn line(result: &VerifyResult) -> String {
    let [boundary, reason] =
        [&result.boundary, &result.reason].map(|it| it.as_deref().unwrap_or(""));
    let boundary = Names::new(result.history.as_ref(), None).short(boundary);
    let checked = count(result.checked, "build");
    match status(result) {
        VerifyStatus::Holds => {
            format!("The boundary holds: {boundary} is the first bad of {checked}.")
        }
        VerifyStatus::Refuted => format!("Refuted. {reason}"),
        VerifyStatus::Undecided => format!("Undecided. {reason}"),
        VerifyStatus::Aborted => format!("Aborted after {checked}."),
    }
}

/// Completes "the boundary …".
pub fn fate(status: VerifyStatus) -> &'static str {
    match status {
        VerifyStatus::Holds => "holds",
        VerifyStatus::Refuted => "is refuted",
        VerifyStatus::Undecided => "is not settled",
        VerifyStatus::Aborted => "was not checked to the end",
    }
}

/// The lines that follow the answer on a terminal.
pub fn particulars(result: &VerifyResult) -> Vec<String> {
    let (names, mut lines) = (Names::new(result.history.as_ref(), None), Vec::new());
    let lists = [("Contradictions", &result.contradictions), ("Unknown", &result.unknown_builds)];
    for (title, builds) in lists.into_iter().filter(|(_, builds)| !builds.is_empty()) {
        let builds: Vec<_> = builds.iter().map(|name| names.short(name)).collect();
        lines.push(format!("{title}: {}", some_of(&builds, MOST_SHOWN)));
    }
    let shown = if status(result) == VerifyStatus::Holds { 0 } else { MOST_SHOWN };
    for change in result.transitions.iter().take(shown) {
        let what = if change.kind == TransitionKind::Broke { "broke" } else { "fixed" };
        let (from, to) = (names.short(&change.from), names.short(&change.to));
        lines.push(inline(&format!("  {what} from {from} to {to}")));
    }
    lines
}
