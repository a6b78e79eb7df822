//! What the search of the history found, and the evidence on either side.

use firstbad_results::{BisectStatus, Origin};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::history::{self, FEW};
use firstbad_words::{Answer, MOST_NAMES, SearchView, Text, prior, text};

use super::parts::{axis, build_column, table};
use super::{commit, noise};
use crate::document::Column::Prose;
use crate::document::{Block, Quote};
use crate::findings::Findings;
use crate::picture::{Picture, Shape, stretch};

/// `answer`, with what `verify` makes of it.
pub fn checked(mut answer: Answer, findings: &Findings, search: &SearchView) -> Answer {
    let noun = findings.names.noun();
    match findings.related_check() {
        Some(check) if check.confirms() && search.culprit().is_some() => {
            let has_digest =
                |origin: &Origin| origin.settings.iter().any(|it| it.judge.digest.is_some());
            let is_sure = has_digest(&search.result.origin) && has_digest(&check.result.origin);
            let proviso = ", if no script was edited in between: these results do not record that";
            let proviso = (!is_sure).then_some(proviso);
            answer.detail.add(text!("A check of every {} confirms it{}.", noun, proviso));
        }
        Some(check) if check.casts_doubt() && search.after.is_some() => {
            answer.detail.add(text!("A check of every {} puts it in doubt: see the risks.", noun));
        }
        _ => {}
    }
    answer
}

/// The builds that are blamed.
pub fn description(search: &SearchView) -> Vec<Block> {
    let picture = if search.is_noisy() { noise::values(search) } else { strip(search) };
    let mut blocks = Vec::from_iter(picture);
    blocks.extend(commit::in_full(search));
    let suspects = search.suspects();
    let is_listed = search.claims_change() && !search.names.is_git && suspects.len() <= FEW;
    if search.status == BisectStatus::Range && !is_listed && !suspects.is_empty() {
        let listed = Text::list(suspects.iter().map(|name| search.names.titled(name)), MOST_NAMES);
        let lead = if search.claims_change() { "The" } else { "If anything changed, the" };
        blocks.push(Block::Paragraph(text!("{} candidates, oldest first: {}.", lead, listed)));
    }
    blocks.extend(prior::likeliest(search).map(Block::Paragraph));
    blocks
}

pub fn strip(search: &SearchView) -> Option<Block> {
    let axis = axis(search)?;
    let runs = search.result.runs.iter().filter(|run| !search.is_beyond_ends(run));
    let seen = runs.map(|run| (stretch(run.position, run.position), run.verdict));
    let builds = count(axis.length, search.names.noun());
    let caption = text!("The {}, oldest first, as the search saw them.", builds);
    Some(Block::Picture(Picture { caption, axis, shape: Shape::Strip(seen.collect()) }))
}

/// The candidates of a range, each with what was seen of it.
pub fn candidate_table(search: &SearchView) -> Vec<Block> {
    let suspects = search.suspects();
    if search.status != BisectStatus::Range || !search.claims_change() {
        return Vec::new();
    }
    // The table leaves out the middle, so the runs are not searched for it.
    let is_shown = |at: usize| at < MOST_NAMES || at + MOST_NAMES >= suspects.len();
    let row = |(at, name): (usize, &&str)| {
        let has_runs = is_shown(at) && !search.result.runs.is_empty();
        vec![search.names.titled(name), has_runs.then(|| history::seen(search, name)).into()]
    };
    let rows = suspects.iter().enumerate().map(row).collect();
    let mut blocks = table(&[build_column(search), Prose("Seen")], rows, MOST_NAMES, "candidates");
    blocks.extend(prior::likeliest(search).map(Block::Paragraph));
    blocks
}

/// What the older side printed, and the newer.
pub fn outputs(search: &SearchView) -> Option<Block> {
    let result = search.result;
    let mut sides =
        [(RunVerdict::Good, &result.evidence.good), (RunVerdict::Bad, &result.evidence.bad)];
    sides.sort_by_key(|(verdict, _)| *verdict != search.old);
    if sides.iter().flat_map(|(_, side)| side.iter()).all(|side| side.output.trim().is_empty()) {
        return None;
    }
    let quotes = sides.into_iter().filter_map(|(verdict, excerpt)| {
        let excerpt = excerpt.as_ref()?;
        let side = match (&result.metric, verdict) {
            (Some(_), _) if !search.claims_change() => Text::default(),
            (Some(_), RunVerdict::Good) => text!(", at the old level"),
            (Some(_), _) => text!(", at the new level"),
            (None, _) => text!(", {}", verdict),
        };
        let when = if verdict == search.old { "before, at" } else { "after, at" };
        let when = if search.claims_change() { when } else { "of" };
        let caption = text!("Output {when} {}{}", search.names.code(&excerpt.name), side);
        Some(Quote::output(caption, &excerpt.output))
    });
    Some(Block::Quotes(quotes.collect()))
}
