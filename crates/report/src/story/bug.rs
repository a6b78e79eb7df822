//! The findings, told as a bug: the change first, and the search last.

use firstbad_verdict::text::count;
use firstbad_words::{history, proof};

use super::{boundary, change, commit, narrowing, noise, repeat, risks, rows, sets};
use crate::document::{Block, Document, Section};
use crate::findings::Findings;

pub fn tell(findings: &Findings) -> Document {
    let search = findings.search.as_ref();
    let mut opening = Vec::new();
    if let Some(search) = search {
        let answer = boundary::checked(history::claim(search), findings, search);
        opening.push(Block::Answers(vec![answer]));
        opening.extend(commit::in_brief(search));
        opening.extend(boundary::candidate_table(search));
        opening.extend(match search.is_noisy() {
            true => noise::values(search),
            false => boundary::strip(search).filter(|_| search.culprit().is_none()),
        });
    } else if let Some(check) = &findings.check {
        opening.push(Block::Answers(vec![firstbad_words::check::answer(check.result)]));
    }
    let set_answer = sets::answer(findings).map(|answer| Block::Answers(vec![answer]));
    opening.extend(change::blocks(findings, set_answer));
    if let Some(result) = findings.rows {
        opening.push(Block::Answers(vec![firstbad_words::rows::answer(result)]));
        opening.extend(rows::evidence(result));
    }

    let doubts = risks::real(findings);
    let doubts = Vec::from_iter((!doubts.is_empty()).then_some(Block::Points(doubts)));
    let checked = findings.related_check().map_or(0, |check| check.result.checked);
    let probes = findings.bisect_total().unwrap_or(0).saturating_add(checked);
    let probes = probes.saturating_add(findings.set.map_or(0, |set| set.probe_count));
    let summary = format!("How it was narrowed: {}", count(probes, "probe"));
    let proved = search.and_then(proof::of_build).map(|line| Block::Paragraph(line.into()));
    let account = proved.into_iter().chain(narrowing::blocks(findings));
    let folded = (probes > 0).then(|| Block::Folded(summary, account.collect()));
    let sections = [
        ("", opening),
        ("To reproduce it", repeat::elsewhere(findings)),
        ("Doubts and warnings", doubts),
        ("", Vec::from_iter(folded)),
    ];
    let sections = sections.into_iter().filter(|(_, blocks)| !blocks.is_empty());
    let sections = sections.map(|(english, blocks)| Section { korean: None, english, blocks });
    Document { title: None, sections: sections.collect(), indents_headings: findings.set.is_some() }
}
