//! The probes of a search along its builds or rows.

use std::ops::Range;

use firstbad_results::{Case, Kind, Probe, Role, Status};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::{short, text};

use crate::document::Block;
use crate::svg::{self, Axis};

fn at(place: usize) -> Range<usize> {
    place..place.saturating_add(1)
}

/// With a pointer at the answer.
pub fn axis(case: &Case) -> Option<Axis> {
    if let Kind::Rows(result) = case.kind {
        let pointer = result.bad_row.map(|row| match result.blanks().first() {
            Some(true) => (at(row.min(result.rows).saturating_sub(1)), "blank line".to_owned()),
            _ => (at(row.saturating_sub(1)), format!("row {row}")),
        });
        let ends = [1, result.rows].map(|row| format!("row {row}"));
        return Some(Axis { length: result.rows, ends, pointer });
    }
    let is_open = case.history_result().is_some_and(|result| result.lacks_older_end());
    let has_places = case.probes.iter().any(|probe| probe.place.is_some());
    let (label, left) = (|name: &String| short(case, name).plain(), case.suspects.len());
    let pointer = case.probes.iter().rev().find_map(|probe| match (case.status, case.kind) {
        (Status::Range, _) if probe.left == Some(left) => {
            Some((probe.doubt.clone()?, count(left, "candidate")))
        }
        (Status::Found, _) | (_, Kind::Verify(_)) => {
            let is_patched = |name| probe.label.starts_with(&format!("{} with", case.short(name)));
            let name = case.suspects.iter().find(|it| **it == probe.label || is_patched(it))?;
            Some((at(probe.place?), label(name)))
        }
        _ => None,
    });
    let ends = [case.history.and_then(|it| it.older.first()), case.history.map(|it| &it.newer)];
    let ends = ends.map(|name| name.map(label).unwrap_or_default());
    Some(Axis { length: case.size.filter(|_| has_places && !is_open)?, ends, pointer })
}

/// The verdict of each build that was asked.
pub fn strip(case: &Case) -> Option<Block> {
    let seen = case.probes.iter().filter_map(|probe| Some((at(probe.place?), probe.verdict?)));
    let caption = text!("The {}, oldest first, as seen.", count(case.size?, case.nouns.one));
    Some(Block::Picture(svg::strip(&axis(case)?, caption, &Vec::from_iter(seen))))
}

/// Where several culprits lie, and the rows between them that were cleared.
pub fn bad_rows(case: &Case) -> Option<Block> {
    let Kind::Rows(result) = case.kind else { return None };
    let rows = result.blamed();
    let [_, .., last] = rows[..] else { return None };
    let cleared = if result.complete == Some(true) { result.rows } else { last };
    let mut seen = vec![(last..cleared, RunVerdict::Good)];
    for (&after, row) in [0].iter().chain(&rows).zip(rows.iter().map(|it| it.saturating_sub(1))) {
        seen.extend([(after..row, RunVerdict::Good), (at(row), RunVerdict::Bad)]);
    }
    let blank = text!("; a blank line is at the next row").when(result.blanks().contains(&true));
    let caption = text!("Where the culprits lie in the file{blank}.");
    Some(Block::Picture(svg::strip(&axis(case)?, caption, &seen)))
}

/// What was in doubt after each step towards the first culprit.
pub fn funnel(case: &Case) -> Option<Block> {
    let label = |probe: &Probe| match case.kind {
        Kind::Rows(_) => probe.place.map(|at| format!("row {}", at + 1)).unwrap_or_default(),
        _ => short(case, &probe.label).plain(),
    };
    let first = case.probes.iter().take_while(|probe| probe.role != Role::Rest);
    let steps = first.filter(|probe| probe.role == Role::Search).map(|probe| (label(probe), probe));
    let steps = Vec::from_iter(steps);
    let caption = match (case.kind, case.history.is_some_and(|history| history.merges)) {
        _ if steps.is_empty() || case.is_noisy() => return None,
        (Kind::Rows(_), _) => "Each probe towards the first bad row, at the last row it held.",
        (_, true) => "Each probe, and the stretch after it. With merges, not all are candidates.",
        (_, false) => "Each probe, and the candidates after it.",
    };
    Some(Block::Picture(svg::funnel(&axis(case)?, caption.into(), &steps)))
}
