//! What the probes of a search went to.

use std::collections::BTreeMap;

use firstbad_results::{Case, Role};
use firstbad_verdict::RunVerdict::{Aborted, Cancelled, Unknown};

pub fn purpose(role: Role) -> &'static str {
    match role {
        Role::Search => "to narrow the search",
        Role::LookBack => "to look back",
        Role::End => "to check the ends",
        Role::Premise => "to check that a row is the cause",
        Role::Blank => "to tell a blank line from the next row",
        Role::Confirm => "to check the answer",
        Role::Rest => "to try the rest of the file",
        Role::Minimize => "to find the smallest failing file",
        Role::Cells => "to find the cells at fault",
    }
}

/// Follows the number of probes, as `: 6 to narrow the search, 2 to check the ends` does.
pub fn shares(case: &Case) -> String {
    let mut others = BTreeMap::<_, usize>::new();
    for probe in &case.probes {
        let why = match (probe.role, probe.verdict) {
            (Role::Search, Some(Unknown)) => "with an unknown verdict",
            (Role::Search, Some(Cancelled | Aborted)) => "cut short",
            (Role::Search, _) => continue,
            (other, _) => purpose(other),
        };
        *others.entry((probe.role == Role::Search, probe.role, why)).or_default() += 1;
    }
    let narrowing = case.probe_count.saturating_sub(others.values().sum());
    let others = String::from_iter(others.iter().map(|((.., why), n)| format!(", {n} {why}")));
    if others.is_empty() { others } else { format!(": {narrowing} to narrow the search{others}") }
}
