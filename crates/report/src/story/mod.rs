//! The findings, told in the four sections of the fixed form, or as a [`bug`].

mod boundary;
pub mod bug;
mod change;
mod check;
mod commit;
mod narrowing;
mod noise;
mod parts;
mod repeat;
mod risks;
mod row_steps;
mod rows;
mod set_risks;
mod set_steps;
mod sets;
mod steps;
mod tries;

use firstbad_words::history;

use crate::document::{Block, Document, Section};
use crate::findings::Findings;

pub fn tell(findings: &Findings, korean: bool) -> Document {
    let section =
        |heading, english, blocks| Section { korean: korean.then_some(heading), english, blocks };
    Document {
        title: Some("Bisection report"),
        indents_headings: true,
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
        search.map(|search| boundary::checked(history::answer(search), findings, search)),
        alone.map(|alone| firstbad_words::check::answer(alone.result)),
        sets::answer(findings),
        findings.rows.map(firstbad_words::rows::answer),
    ];
    let mut blocks = vec![Block::Answers(answers.into_iter().flatten().collect())];
    blocks.extend(search.into_iter().flat_map(boundary::description));
    blocks.extend(change::blocks(findings, None));
    blocks.extend(findings.rows.into_iter().flat_map(rows::evidence));
    let missing = match (search, findings.rows) {
        (Some(_), Some(_)) => return blocks,
        (Some(_), None) => "There is no result of row-bisect, so nothing is said about rows.",
        (None, Some(_)) => "There is no result of bisect-run, so no history was searched.",
        (None, None) if findings.set.is_some() => {
            "There is no result of bisect-run or of row-bisect, so nothing is said about a history \
             or about rows."
        }
        (None, None) => "There is no result of bisect-run or of row-bisect, only one of verify.",
    };
    blocks.push(Block::Paragraph(missing.into()));
    blocks
}

fn how_narrowed(findings: &Findings) -> Vec<Block> {
    let mut blocks = narrowing::blocks(findings);
    blocks.extend(repeat::blocks(findings));
    blocks
}
