//! The [`Case`] of each kind of result.

use std::collections::HashSet;

use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;

use crate::bisect::{BisectResult, BisectStatus as Status, by_number};
use crate::case::{Case, Kind, Nouns, Probe};
use crate::rows::{RowResult, RowRun, RowStatus};
use crate::{
    Aside, HistoryKind, Role, Run, SetKind, SetResult, VerifyResult, VerifyStatus, short_id,
};

/// A case with the keys that every result has, and nothing else yet.
macro_rules! blank {
    ($result:ident, $kind:path, $nouns:expr, $status:expr) => {
        Case {
            kind: $kind($result),
            nouns: $nouns,
            status: $status,
            reason: $result.reason.as_deref(),
            size: None,
            suspects: Vec::new(),
            checks: None,
            probe_count: 0,
            reused: $result.reused,
            probes: Vec::new(),
            evidence: None,
            commit: None,
            history: None,
            warnings: &$result.warnings,
            origin: &$result.origin,
            pinned_command: &[],
        }
    };
}

/// The same for one of its runs.
macro_rules! probe {
    ($number:expr, $run:ident, $label:expr, $role:expr) => {
        Probe {
            number: $number,
            label: $label,
            verdict: Some($run.verdict),
            reason: &$run.reason,
            role: $role,
            aside: $run.aside,
            left: $run.left.into(),
            seconds: Some($run.seconds),
            reused: $run.reused,
            ..Probe::default()
        }
    };
}

impl<'a> From<&'a BisectResult> for Case<'a> {
    fn from(result: &'a BisectResult) -> Self {
        // A noisy range has no sides while it is likelier that nothing changed.
        let is_open = result.is_noisy() && result.sides() == [None; 2];
        let status = result.status();
        let status = if status == Status::Range && is_open { Status::Undecided } else { status };
        let (culprit, history) = (result.culprit(), result.history.as_ref());
        let nouns = builds(history.map(|it| it.kind), "The history");
        let suspects = culprit.map_or_else(|| result.suspects(), |culprit| vec![culprit]);
        Self {
            size: result.revisions,
            suspects: suspects.into_iter().map(str::to_owned).collect(),
            checks: culprit.and(result.checks),
            probe_count: result.probe_count,
            probes: if result.runs.is_empty() { implied(result) } else { recorded(result) },
            evidence: Some(&result.evidence),
            commit: culprit.and(result.commit.as_ref()),
            history,
            pinned_command: &result.pinned_command,
            ..blank!(result, Kind::History, nouns, status)
        }
    }
}

impl<'a> From<&'a VerifyResult> for Case<'a> {
    fn from(result: &'a VerifyResult) -> Self {
        // In the fixed keys, a boundary that is not bad may be good or unknown.
        let status = match result.status {
            Some(VerifyStatus::Holds) => Status::Found,
            Some(VerifyStatus::Refuted) => Status::NoBoundary,
            Some(VerifyStatus::Aborted) => Status::Aborted,
            None if !result.monotone => Status::NoBoundary,
            None if result.boundary_bad && result.prev_good => Status::Found,
            _ => Status::Undecided,
        };
        let seen = result.runs.iter().map(|run| run.position.saturating_add(1)).max();
        let history = result.history.as_ref();
        let nouns = builds(history.map(|it| it.kind), "The cross-check");
        Self {
            size: seen.filter(|_| status != Status::Aborted),
            suspects: Vec::from_iter(result.boundary.clone()),
            probe_count: result.checked,
            probes: (1..).zip(&result.runs).map(of_build).collect(),
            history,
            ..blank!(result, Kind::Verify, nouns, status)
        }
    }
}

impl<'a> From<&'a RowResult> for Case<'a> {
    fn from(result: &'a RowResult) -> Self {
        let status = match result.status {
            Some(RowStatus::NoBadRow | RowStatus::NotARow) => Status::NoBoundary,
            Some(RowStatus::Unstable) => Status::Unstable,
            Some(RowStatus::Aborted) => Status::Aborted,
            Some(RowStatus::Found) | None if result.bad_row.is_some() => Status::Found,
            Some(RowStatus::Found) if !result.differences.is_empty() => Status::Found,
            _ => Status::Undecided,
        };
        let nouns = Nouns { one: "row", column: "Row", topic: "The rows" };
        Self {
            size: Some(result.rows),
            suspects: result
                .blamed()
                .iter()
                .map(usize::to_string)
                .chain(result.difference_names())
                .collect(),
            checks: result.checks,
            probe_count: result.probe_count,
            probes: (1..).zip(&result.runs).map(of_rows).collect(),
            ..blank!(result, Kind::Rows, nouns, status)
        }
    }
}

impl<'a> From<&'a SetResult> for Case<'a> {
    fn from(result: &'a SetResult) -> Self {
        let culprits = result.causes_first().into_iter().map(|culprit| culprit.name.clone());
        let (status, suspects) = match result.status.unwrap_or(Status::Undecided) {
            Status::Undecided if !result.suspects.is_empty() => {
                (Status::Range, result.suspects.clone())
            }
            Status::Found if !result.minimal => (Status::Range, culprits.collect()),
            own => (own, culprits.collect()),
        };
        let runs = (1..).zip(&result.runs);
        Self {
            size: Some(result.items),
            suspects,
            checks: result.checks,
            probe_count: result.probe_count,
            probes: runs
                .map(|(number, run)| probe!(number, run, run.name.clone(), run.role))
                .collect(),
            evidence: Some(&result.evidence),
            commit: result.source.commit.as_ref(),
            pinned_command: &result.pinned_command,
            ..blank!(result, Kind::Set, result.source.kind.into(), status)
        }
    }
}

impl From<SetKind> for Nouns {
    fn from(kind: SetKind) -> Self {
        let [one, column, topic] = match kind {
            SetKind::Hunks | SetKind::Uncommitted => ["hunk", "Hunk", "The hunks"],
            SetKind::Pins => ["pin", "Pin", "The pins"],
            SetKind::Upgrades => ["upgrade", "Upgrade", "The upgrades"],
            SetKind::Items => ["item", "Item", "The items"],
        };
        Self { one, column, topic }
    }
}

fn builds(kind: Option<HistoryKind>, topic: &'static str) -> Nouns {
    let commits = Nouns { one: "commit", column: "Commit", topic };
    let builds = Nouns { one: "build", column: "Build", topic };
    if kind == Some(HistoryKind::Git) { commits } else { builds }
}

fn of_build((number, run): (usize, &Run)) -> Probe<'_> {
    Probe {
        place: Some(run.position),
        doubt: run.span.map(|[first, last]| first..last.saturating_add(1)),
        value: run.value,
        ..probe!(number, run, run.name.clone(), run.role.unwrap_or_default())
    }
}

fn recorded(result: &BisectResult) -> Vec<Probe<'_>> {
    let mut probes = Vec::from_iter((1..).zip(&result.runs).map(of_build));
    let everywhere = result.origin.settings.iter().flat_map(|settings| &settings.judge.with);
    for (probe, run) in probes.iter_mut().zip(&result.runs) {
        let mut own = run.patches.clone();
        own.laid_over.retain(|name| !everywhere.clone().any(|it| it == name));
        if !own.is_empty() {
            probe.label = own.label(short_id(&run.name));
            // The undo says nothing of the bad end as it is.
            probe.place.take_if(|_| probe.role == Role::Confirm && run.patches != result.patched);
        }
    }
    let is_end = |probe: &Probe| result.older_ends().contains(&result.runs[probe.number - 1].name);
    let found = probes.iter().position(is_end).unwrap_or(probes.len());
    // With a test that came later, the look-back begins in the middle of the search.
    let is_late = result.runs.iter().take(found + 1).any(|run| !run.patches.tests_of.is_empty());
    for probe in probes.iter_mut().filter(|_| result.looked_back) {
        let is_early = probe.number <= found + 1 || probe.aside == Some(Aside::SteppedOver);
        if is_early && !is_late && probe.role != Role::Confirm {
            probe.role = Role::LookBack;
        }
        // What is older than the end that it settled on has no place in the history.
        probe.place = probe.place.filter(|&place| place > 0 || is_end(probe));
    }
    probes
}

/// The fixed keys name the builds, with the ends first. The answer implies most of the verdicts.
fn implied(result: &BisectResult) -> Vec<Probe<'_>> {
    let (unknown, [old, new]) = (HashSet::<_>::from_iter(&result.undecided), result.states());
    let probe = |(number, name): (usize, &String)| {
        let verdict = match result.sides() {
            _ if unknown.contains(name) => Some(RunVerdict::Unknown),
            [Some(before), _] if by_number(name, before).is_le() => Some(old),
            [_, after] => after.filter(|after| by_number(name, after).is_ge()).map(|_| new),
        };
        let role = if number <= 2 { Role::End } else { Role::Search };
        Probe { number, label: name.clone(), verdict, role, ..Probe::default() }
    };
    (1..).zip(&result.probes).map(probe).collect()
}

fn of_rows((number, run): (usize, &RowRun)) -> Probe<'_> {
    let role = if run.cells_from.is_some() { Role::Cells } else { run.role };
    let doubt = run.span.map(|[first, last]| first.saturating_sub(1)..last);
    // The last row that it held borders on what remains in doubt.
    let place = doubt.as_ref().and_then(|doubt| match run.verdict {
        RunVerdict::Good => doubt.start.checked_sub(1),
        RunVerdict::Bad => doubt.end.checked_sub(1),
        _ => None,
    });
    let label = if run.fragment.is_empty() { count(run.rows, "row") } else { run.fragment.clone() };
    Probe { place, doubt, ..probe!(number, run, label, role) }
}
