//! What is blamed, and what the test printed with it and without.

use firstbad_results::{BisectResult, Case, Excerpt, Kind, Status};
use firstbad_verdict::RunVerdict::{Bad, Good};
use firstbad_words::history::{GUESS, change, seen};
use firstbad_words::{MOST_NAMES, Text, Unit, short, text, titled};

use super::{commit, noise, pictures, rows, sets};
use crate::document::Column::{Prose, Short};
use crate::document::{Block, Quote};
use crate::findings::Findings;

/// A report that `is_public` has less about a commit.
pub fn blocks(findings: &Findings, case: &Case, is_public: bool) -> Vec<Block> {
    // The hunks of the culprit go first, and the commit adds only what they leave unsaid.
    let searched = findings.history.as_ref().filter(|_| findings.has_hunks_of_culprit());
    let mut blocks = Vec::new();
    match case.kind {
        Kind::History(result) => {
            blocks.extend(match case.is_noisy() {
                true => noise::values(case, result),
                false => pictures::strip(case).filter(|_| !is_public || case.culprit().is_none()),
            });
            blocks.extend(commit::described(case, is_public));
            blocks.extend(candidates(case, result).into_iter().flatten());
            let change = outputs(case).into_iter().chain(commit::diff(case));
            blocks.extend(change.filter(|_| searched.is_none()));
        }
        Kind::Set(result) => {
            blocks.extend(commit::described(case, true).into_iter().filter(|_| searched.is_none()));
            blocks.extend(sets::culprits(case, result).into_iter().chain(outputs(case)));
            let test = |case: &Case| case.origin.settings.as_ref().map(|it| it.judge.test.clone());
            let has_failure = case.has_answer() && result.evidence.bad.is_some();
            let fails_otherwise = |search: &&Case| !has_failure || test(search) != test(case);
            blocks.extend(searched.filter(fails_otherwise).and_then(outputs));
            let quotes_all = (1..=sets::MOST_QUOTED).contains(&result.culprits.len());
            blocks.extend(searched.filter(|_| !quotes_all).and_then(commit::diff));
        }
        Kind::Rows(result) => blocks = rows::culprits(result),
        Kind::Verify(_) => {}
    }
    blocks
}

/// Those of a range, each with what was seen of it.
fn candidates(case: &Case, result: &BisectResult) -> Option<[Block; 4]> {
    case.suspects.first().filter(|_| result.status() == Status::Range)?;
    let lead = if case.has_answer() { "The" } else { "If anything changed, the" };
    let unit = &Unit::of(case);
    let row =
        |it: &String| [titled(case, it), case.probes.first().map(|_| seen(case, unit, it)).into()];
    let columns = [Short(case.nouns.column), Prose("Seen")];
    let [table, note] = Block::table(columns, &case.suspects, (MOST_NAMES, "candidates"), row);
    let likeliest = result.prior.as_ref().map_or(&[][..], |prior| &prior.likeliest);
    let names = Text::list(likeliest.iter().map(|name| titled(case, name)), MOST_NAMES);
    let guess = Block::Paragraph(text!("{GUESS} {names}.").when(!names.is_empty()));
    Some([Block::Paragraph(text!("{lead} candidates, oldest first:")), table, note, guess])
}

/// What the side without the culprit printed, and the side with it.
fn outputs(case: &Case) -> Option<Block> {
    let ([old, new], evidence) = (case.states(), case.evidence?);
    let side = |verdict| if verdict == Good { &evidence.good } else { &evidence.bad }.as_ref();
    let quote = |verdict| {
        let Excerpt { name, output } = side(verdict)?;
        let state = match (case.kind, change(case), verdict) {
            (Kind::Set(_), _, Good) => text!(", where the test passes"),
            (Kind::Set(_), ..) if case.has_answer() => text!(", where the test fails"),
            // Without an answer, this side may be a run that gave no verdict.
            (Kind::Set(_), ..) => text!(", where the test does not pass"),
            (_, "step", _) if !case.has_answer() => Text::default(),
            (_, "step", Bad) => text!(", at the new level"),
            (_, "step", _) => text!(", at the old level"),
            _ => text!(", {}", verdict),
        };
        let place = match case.kind {
            Kind::Set(it) if it.has_releases() && case.has_answer() => {
                text!("{} the upgrade", if verdict == Good { "before" } else { "after" })
            }
            Kind::Set(_) => text!("with {}", &**name),
            _ if !case.has_answer() => text!("of {}", short(case, name)),
            _ if verdict == old => text!("before, at {}", short(case, name)),
            _ => text!("after, at {}", short(case, name)),
        };
        Some(Quote::output(text!("Output {place}{state}"), output))
    };
    let has_output = [old, new].into_iter().filter_map(side).any(|it| !it.output.trim().is_empty());
    has_output.then(|| Block::Quotes([old, new].into_iter().filter_map(quote).collect()))
}
