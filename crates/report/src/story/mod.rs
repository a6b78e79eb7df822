//! The findings, told in the four sections of the fixed form, or as a bug.

mod commit;
mod evidence;
mod meaning;
mod narrowing;
mod noise;
mod pictures;
mod repeat;
mod risks;
mod rows;
mod sets;
mod tries;

use firstbad_results::{Case, Kind, Status};
use firstbad_verdict::text::count;
use firstbad_words::{Answer, Text, answer, proof, text, title};

use crate::cross_check::Relation;
use crate::document::{Block, Document, Section};
use crate::findings::Findings;

pub fn fixed_form(findings: &Findings, korean: bool) -> Document {
    let answers = answering(findings).into_iter().map(|it| in_context(findings, it, false));
    let mut broke = vec![Block::Answers(answers.collect())];
    broke.extend(answering(findings).iter().flat_map(|it| evidence::blocks(findings, it, false)));
    let missing = [(&findings.history, "bisect-run"), (&findings.rows, "row-bisect")];
    let missing = missing.map(|(case, tool)| text!("{tool}").when(case.is_none()));
    let missing = Text::joined(missing, " or of ");
    let said = text!("There is no result of {missing}, so nothing is said about such a search.");
    broke.push(Block::Paragraph(said.when(!missing.is_empty())));
    let narrowed = narrowing::blocks(findings).into_iter().chain(repeat::as_typed(findings));
    let section =
        |heading, english, blocks| Section { korean: korean.then_some(heading), english, blocks };
    let sections = vec![
        section("무엇이 깨졌나", "What broke", broke),
        section("어떻게 좁혔나", "How it was narrowed", narrowed.collect()),
        section("몇 번 만에", "In how many tries", tries::blocks(findings)),
        section("남은 위험", "Remaining risk", vec![Block::Points(risks::list(findings, true))]),
    ];
    Document { title: text!("Bisection report"), headline: headline(findings), sections }
}

/// The change first, and the search last.
pub fn bug(findings: &Findings) -> Document {
    let mut opening = Vec::new();
    for (place, case) in answering(findings).into_iter().enumerate() {
        let answer = in_context(findings, case, place == 0);
        opening.push(Block::Answers(vec![answer]));
        opening.extend(evidence::blocks(findings, case, true));
    }
    let cases = findings.with(findings.related_check());
    let probes = cases.iter().map(|case| case.probe_count).fold(0, usize::saturating_add);
    let summary = format!("How it was narrowed: {}", count(probes, "probe"));
    let sections = [
        ("", opening),
        ("To reproduce it", repeat::elsewhere(&cases)),
        ("Doubts and warnings", vec![Block::Points(risks::list(findings, false))]),
        (
            "",
            Vec::from_iter(
                (probes > 0).then(|| Block::Folded(summary, narrowing::blocks(findings))),
            ),
        ),
    ];
    let sections = sections.into_iter().filter(|(_, blocks)| !blocks.iter().all(Block::is_empty));
    let sections = sections.map(|(english, blocks)| Section { korean: None, english, blocks });
    let title = answering(findings).first().map(|case| title(case)).into();
    Document { title, headline: headline(findings), sections: sections.collect() }
}

/// Beside a search, `verify` has no answer of its own.
fn answering<'s>(findings: &'s Findings) -> Vec<&'s Case<'s>> {
    findings.with(findings.check.as_ref().filter(|_| findings.history.is_none()))
}

fn headline(findings: &Findings) -> String {
    let answers = answering(findings).into_iter().map(answer);
    Text::sentences(answers.map(|it| text!("{}: {}.", it.label, it.value))).plain()
}

/// With what the other results add to it.
fn in_context(findings: &Findings, case: &Case, is_in_title: bool) -> Answer {
    let mut answer = answer(case);
    answer.detail = Text::sentences([answer.lead.clone().when(!is_in_title), answer.detail]);
    answer.detail.add(match case.kind {
        Kind::History(result) => result.sides()[1].and_then(|_| checked(findings, case)).into(),
        Kind::Set(result) => sets::source(&result.source, findings.has_hunks_of_culprit()),
        _ => Text::default(),
    });
    answer.detail.add(proof(case));
    answer
}

/// What `verify` makes of it.
fn checked(findings: &Findings, search: &Case) -> Option<Text> {
    let (check, noun) = (findings.related_check()?, search.nouns.one);
    let is_refuted = check.mismatch().is_none() && check.case.status == Status::NoBoundary;
    if is_refuted || !check.disputed.is_empty() {
        return Some(text!("A check of every {noun} puts it in doubt: see the risks."));
    }
    let both = [search, &check.case];
    let is_sure = both.iter().all(|case| case.ran_with(|it| it.judge.digest.is_some()));
    let proviso = ", if no script was edited in between: these results do not record that";
    (check.relation == Relation::Same && both.iter().all(|case| case.status == Status::Found))
        .then(|| text!("A check of every {noun} confirms it{}.", (!is_sure).then_some(proviso)))
}
