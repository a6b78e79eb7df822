//! The audit as a result, and in words.

use firstbad_cli::text::{count, inline, shell_line, some_of};
use firstbad_cli::{Error, console};
use firstbad_harness::Plan;
use firstbad_probe::Record;
use firstbad_results::{RunVerdict, Transition, TransitionKind, VerifyResult, VerifyStatus};
use firstbad_search::audit::{Audit, Change, Standing};

const MOST_SHOWN: usize = 10;

pub fn of(
    plan: &Plan,
    audit: &Audit,
    records: &[Record<usize>],
    abort: Option<Error>,
) -> (VerifyResult, VerifyStatus) {
    let name = |build: usize| plan.history.name(build).to_owned();
    let (status, reason) = match abort {
        Some(error) => (VerifyStatus::Aborted, Some(error.summary())),
        None => standing(plan, audit),
    };
    let unknown = records.iter().filter(|record| record.verdict == RunVerdict::Unknown);
    let mut unknown: Vec<usize> = unknown.map(|record| record.probe).collect();
    unknown.sort_unstable();
    let transition = |change: &Change| Transition {
        from: name(change.from),
        to: name(change.to),
        kind: if change.broke { TransitionKind::Broke } else { TransitionKind::Fixed },
    };
    let result = VerifyResult {
        origin: plan.origin(),
        status: Some(status),
        reason,
        boundary: audit.boundary.map(name),
        boundary_bad: audit.boundary_bad,
        prev_good: audit.parents_good,
        monotone: audit.contradictions.is_empty(),
        contradictions: plan.names(audit.contradictions.iter().copied()),
        checked: records.iter().filter(|record| record.verdict.verdict().is_some()).count(),
        reused: records.iter().filter(|record| record.reused).count(),
        unknown: Some(unknown.len()),
        unknown_builds: plan.names(unknown),
        transitions: audit.changes.iter().map(transition).collect(),
        history: Some(plan.history.info(plan.args)),
        warnings: console::warnings(),
        runs: records.iter().map(|record| plan.run(record)).collect(),
    };
    (result, status)
}

fn standing(plan: &Plan, audit: &Audit) -> (VerifyStatus, Option<String>) {
    use VerifyStatus::{Holds, Refuted, Undecided};
    let name = |build: usize| plan.history.short_name(build);
    let boundary = audit.boundary.map(name).unwrap_or_default();
    let (status, reason) = match audit.standing {
        Standing::Holds => return (Holds, None),
        Standing::BoundaryIsGood => (Refuted, format!("{boundary} is good.")),
        Standing::ParentIsBad(parent) => {
            (Refuted, format!("{}, just before {boundary}, is already bad.", name(parent)))
        }
        Standing::Contradicted => {
            let builds = count(audit.contradictions.len(), "build");
            (Refuted, format!("The boundary {boundary} is contradicted by {builds}."))
        }
        Standing::NoBoundary => (Refuted, "No bad build follows a good one.".to_owned()),
        Standing::BoundaryIsUnknown => (Undecided, format!("{boundary} could not be judged.")),
        Standing::ParentIsUnknown(parent) => {
            (Undecided, format!("{}, just before {boundary}, could not be judged.", name(parent)))
        }
        Standing::NothingBefore => {
            (Undecided, format!("{boundary} is bad, but no build before it was run."))
        }
        Standing::BoundaryMayHide => (
            Undecided,
            "No bad build follows a good one, but unknown builds could hide one.".into(),
        ),
    };
    (status, Some(reason))
}

pub fn conclude(plan: &Plan, result: &VerifyResult, status: VerifyStatus) {
    let short = |name: &str| match plan.history.git() {
        Some(_) => firstbad_history::git::short(name).to_owned(),
        None => inline(name),
    };
    let boundary = short(result.boundary.as_deref().unwrap_or_default());
    let reason = result.reason.as_deref().unwrap_or_default();
    let checked = count(result.checked, "build");
    console::note("");
    console::answer(match status {
        VerifyStatus::Holds => {
            format!("The boundary holds: {boundary} is the first bad of {checked}.")
        }
        VerifyStatus::Refuted => format!("Refuted. {reason}"),
        VerifyStatus::Undecided => format!("Undecided. {reason}"),
        VerifyStatus::Aborted => format!("Aborted after {checked}."),
    });
    for (title, names) in
        [("Contradictions", &result.contradictions), ("Unknown", &result.unknown_builds)]
    {
        if !names.is_empty() {
            let names: Vec<_> = names.iter().map(|name| short(name)).collect();
            console::note(format!("{title}: {}", some_of(&names, MOST_SHOWN)));
        }
    }
    if status != VerifyStatus::Holds {
        for Transition { from, to, kind } in result.transitions.iter().take(MOST_SHOWN) {
            let what = if *kind == TransitionKind::Broke { "broke" } else { "fixed" };
            console::note(format!("  {what} from {} to {}", short(from), short(to)));
        }
    }
    let out = plan.args.path(&firstbad_cli::OUT).filter(|out| out.as_os_str() != "-");
    if let Some(out) = out.filter(|out| status != VerifyStatus::Aborted && !out.starts_with("/dev"))
    {
        let words =
            [&plan.args.sibling("report"), "--html", "--verify-result", &out.to_string_lossy()];
        console::note(format!("\nWrite a report:\n  {}", shell_line(words)));
    }
}
