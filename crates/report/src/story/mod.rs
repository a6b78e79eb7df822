//! The findings, told in four sections.

mod boundary;
mod check;
mod noise;
mod repeat;
mod risks;
mod row_steps;
mod rows;
mod steps;
mod tries;

use crate::document::{Block, Column, Document, Section, Table, Text, code, text};
use crate::findings::Findings;

/// How many names a sentence lists.
const MOST_NAMES: usize = 50;
/// How many probes a table lists.
const MOST_PROBES: usize = 250;

pub fn tell(findings: &Findings, korean: bool) -> Document {
    let section =
        |heading, english, blocks| Section { korean: korean.then_some(heading), english, blocks };
    Document {
        title: "Bisection report",
        sections: vec![
            section("무엇이 깨졌나", "What broke", what_broke(findings)),
            section("어떻게 좁혔나", "How it was narrowed", how_narrowed(findings)),
            section("몇 번 만에", "In how many tries", tries::blocks(findings)),
            section("남은 위험", "Remaining risk", vec![Block::Points(risks::list(findings))]),
        ],
    }
}

fn what_broke(findings: &Findings) -> Vec<Block> {
    let search = findings.search.as_ref();
    let alone = findings.check.as_ref().filter(|_| search.is_none());
    let answers = [
        search.map(|search| boundary::answer(findings, search)),
        alone.map(|alone| check::answer(findings, alone)),
        findings.rows.map(rows::answer),
    ];
    let mut blocks = vec![Block::Answers(answers.into_iter().flatten().collect())];
    blocks.extend(search.into_iter().flat_map(|search| boundary::evidence(findings, search)));
    blocks.extend(findings.rows.into_iter().flat_map(rows::evidence));
    let missing = match (search, findings.rows) {
        (Some(_), Some(_)) => return blocks,
        (Some(_), None) => "There is no result of row-bisect, so nothing is said about rows.",
        (None, Some(_)) => "There is no result of bisect-run, so no history was searched.",
        (None, None) => "There is no result of bisect-run or of row-bisect, only one of verify.",
    };
    blocks.push(Block::Paragraph(missing.into()));
    blocks
}

fn how_narrowed(findings: &Findings) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(search) = &findings.search {
        let tell = if search.is_noisy() { noise::blocks } else { steps::blocks };
        blocks.extend(tell(findings, search));
    }
    blocks.extend(findings.check.iter().flat_map(|check| check::blocks(findings, check)));
    blocks.extend(findings.rows.into_iter().flat_map(row_steps::blocks));
    blocks.extend(repeat::blocks(findings));
    blocks
}

/// A table of at most `most` rows, from the start and the end. `key` is where the result has all.
fn table(columns: &[Column], mut rows: Vec<Vec<Text>>, most: usize, key: &str) -> Vec<Block> {
    let omitted = rows.len().saturating_sub(most);
    let mut blocks = Vec::new();
    if omitted > 0 {
        rows.splice(most / 2..most / 2 + omitted, [vec![Text::from("…"); columns.len()]]);
        blocks.push(Block::Paragraph(text!(
            "The table leaves out {} of its lines; the result file has them, under {}.",
            omitted,
            code(key)
        )));
    }
    if !rows.is_empty() {
        blocks.insert(0, Block::Table(Table { columns: columns.to_vec(), rows }));
    }
    blocks
}

fn names<S: AsRef<str>>(findings: &Findings, names: &[S]) -> Text {
    Text::list(names.iter().map(|name| findings.name(name.as_ref())), MOST_NAMES)
}

/// What a probe gave, marked if it was not run this time.
fn outcome(outcome: impl Into<Text>, reused: bool) -> Text {
    text!("{}{}", outcome.into(), reused.then_some(" (journal)"))
}

/// A result's `reason`, as a sentence that can follow one of ours.
fn reason(reason: Option<&str>) -> Text {
    let reason = reason.map(|reason| reason.trim().trim_end_matches('.'));
    reason.filter(|reason| !reason.is_empty()).map(|reason| text!("Reason: {}.", reason)).into()
}
