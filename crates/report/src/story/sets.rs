//! The hunks, pins or items that are blamed, and what the test printed.

use firstbad_results::{
    BisectStatus, Change, CulpritRole, Excerpt, SetCulprit, SetKind, SetResult, short_id,
};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::sets::{causes_first, proof, role, status};
use firstbad_words::{Answer, MOST_NAMES, Text, clipped, code, text};

use super::commit::SUBJECT_CHARS;
use super::parts::{portable, set_titles};
use crate::document::Column::{Prose, Short};
use crate::document::{Block, Quote, Table};
use crate::findings::Findings;

const MOST_QUOTED: usize = 10;

/// With where the items came from.
pub fn answer(findings: &Findings) -> Option<Answer> {
    let result = findings.set?;
    let mut answer = firstbad_words::sets::answer(result);
    answer.detail.add(match findings.hunks_of_culprit() {
        Some(_) => text!("The hunks are those of that commit."),
        None => source(result),
    });
    Some(answer)
}

fn source(result: &SetResult) -> Text {
    let source = &result.source;
    let [older, newer] = [source.older.as_deref(), source.newer.as_deref()];
    let (id, file) = (|id| code(short_id(id)), |path| code(portable(path)));
    let mut said = match (source.kind, older, newer, &source.commit) {
        (SetKind::Hunks, .., Some(commit)) => text!(
            "The hunks are those of the commit {}, “{}”.",
            id(&commit.id),
            clipped(&commit.subject, SUBJECT_CHARS)
        ),
        (SetKind::Hunks, Some(older), Some(newer), _) => {
            text!("The hunks are those between the commits {} and {}.", id(older), id(newer))
        }
        (SetKind::Hunks, None, Some(newer), _) => {
            text!("The hunks are those of the commit {}.", id(newer))
        }
        (SetKind::Uncommitted, older, ..) => {
            let base = older.map(|older| text!(" on top of {}", id(older)));
            text!("The hunks are uncommitted changes{}.", base)
        }
        (SetKind::Pins, Some(old), Some(new), _) => {
            text!("The pins are those that differ between {} and {}.", file(old), file(new))
        }
        (SetKind::Items, _, Some("-"), _) => text!("The items are lines from stdin."),
        (SetKind::Items, _, Some(list), _) => text!("The items are lines of {}.", file(list)),
        _ => Text::default(),
    };
    said.add(
        source.last.as_deref().map(|last| text!("Every probe ended with {}.", code(last))).into(),
    );
    said
}

pub fn evidence(result: &SetResult) -> Vec<Block> {
    let culprits = causes_first(result);
    let mut blocks = listed(result, &culprits);
    blocks.extend(hunks(result, &culprits));
    blocks.extend(outputs(result));
    blocks.extend(proof(result).into_iter().map(|line| Block::Paragraph(line.into())));
    blocks
}

fn has_hunks(result: &SetResult) -> bool {
    matches!(result.source.kind, SetKind::Hunks | SetKind::Uncommitted)
}

pub fn quotes_every_hunk(result: &SetResult) -> bool {
    (1..=MOST_QUOTED).contains(&result.culprits.len())
}

fn listed(result: &SetResult, culprits: &[&SetCulprit]) -> Vec<Block> {
    // The answer names a lone item or hunk, and there is no more to say of its role.
    let is_told = |it: &SetCulprit| {
        result.source.kind != SetKind::Pins && matches!(it.change, Change::Hunk | Change::Line)
    };
    let is_found = status(result) == BisectStatus::Found && result.minimal;
    if culprits.is_empty() || matches!(culprits, [only] if is_found && is_told(only)) {
        return Vec::new();
    }
    let row = |culprit: &&SetCulprit| {
        vec![title(result, culprit), role(culprit, result).into(), without(result, culprit)]
    };
    let columns = vec![Short(set_titles(result).column), Short("Role"), Prose("Without it")];
    let rows = culprits.iter().take(MOST_NAMES).map(row).collect();
    let mut blocks = vec![Block::Table(Table { columns, rows })];
    if culprits.len() > MOST_NAMES {
        let more = culprits.len() - MOST_NAMES;
        let said = text!("The result file has the other {more}, under `culprits`.");
        blocks.push(Block::Paragraph(said));
    }
    blocks
}

/// Its name, with what became of a pin or a whole file.
fn title(result: &SetResult, culprit: &SetCulprit) -> Text {
    let (name, was) = (code(&culprit.name), culprit.was.as_deref());
    if result.source.kind == SetKind::Pins && !culprit.text.is_empty() {
        // The lines that continue a pin hold its hashes.
        let line =
            |pin: &str| code(pin.lines().next().unwrap_or_default().trim_end_matches([' ', '\\']));
        return match (culprit.change, was) {
            (Change::Deleted, _) => text!("{} → (gone)", line(&culprit.text)),
            (_, Some(was)) => text!("{} → {}", line(was), line(&culprit.text)),
            (Change::Added, None) => text!("(absent) → {}", line(&culprit.text)),
            (_, None) => line(&culprit.text),
        };
    }
    match culprit.change {
        Change::Added => text!("{name} (a new file)"),
        Change::Deleted => text!("{name} (deleted)"),
        Change::Renamed => text!("{name} (renamed{})", was.map(|was| text!(" from {}", code(was)))),
        Change::Replaced => text!("{name} (replaced as a whole)"),
        Change::Mode => text!("{name} (its mode)"),
        Change::Submodule => text!("{name} (a submodule)"),
        _ => name,
    }
}

/// What the other culprits do.
fn without(result: &SetResult, culprit: &SetCulprit) -> Text {
    let Some(number) = culprit.run_without else { return Text::default() };
    let does = match (culprit.role, result.run(Some(number)).map(|run| run.verdict)) {
        (CulpritRole::Cause, _) => "passes",
        (_, Some(RunVerdict::Unknown)) => "gives no verdict",
        (_, Some(RunVerdict::Bad)) => "fails in another way",
        _ => "does not pass",
    };
    let how = culprit.failure_without.as_deref().map(|how| text!(": {}", code(how)));
    text!("the test {does} (probe {number}){}", how)
}

fn hunks(result: &SetResult, culprits: &[&SetCulprit]) -> Vec<Block> {
    let has_text = |culprit: &&&SetCulprit| has_hunks(result) && !culprit.text.trim().is_empty();
    let mut all = culprits.iter().filter(has_text);
    let quote = |culprit: &&SetCulprit| {
        let caption = text!("{}, {}", title(result, culprit), role(culprit, result));
        Block::Quotes(vec![Quote::diff(caption, &culprit.text)])
    };
    let mut blocks = Vec::from_iter(all.by_ref().take(MOST_QUOTED).map(quote));
    let more = all.count();
    let said = text!("The result file has the text of {}.", count(more, "more hunk"));
    blocks.extend((more > 0).then_some(Block::Paragraph(said)));
    blocks
}

/// What a subset that passed printed, and one that did not.
fn outputs(result: &SetResult) -> Option<Block> {
    // Without an answer, the other side may be a run that gave no verdict.
    let other = if status(result) == BisectStatus::Found { "fails" } else { "does not pass" };
    let sides = [(&result.evidence.good, "passes"), (&result.evidence.bad, other)];
    let quote = |(side, does): (&Option<Excerpt>, &str)| {
        let side = side.as_ref().filter(|side| !side.output.trim().is_empty())?;
        let caption = text!("Output with {}, where the test {does}", &*side.name);
        Some(Quote::output(caption, &side.output))
    };
    let quotes = Vec::from_iter(sides.into_iter().filter_map(quote));
    (!quotes.is_empty()).then_some(Block::Quotes(quotes))
}
