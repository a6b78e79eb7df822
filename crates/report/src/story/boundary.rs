//! What the search of the history found, and the evidence on either side.

use firstbad_cli::text::count;
use firstbad_results::{BisectStatus, Commit, Origin, RunVerdict};
use firstbad_words::history::{self, FEW};
use firstbad_words::{Answer, MOST_NAMES, SearchView, Text, clipped, code, prior, text};

use super::noise;
use super::parts::axis;
use crate::document::{Block, Quote};
use crate::findings::Findings;
use crate::picture::{Picture, Shape, stretch};

const MOST_FILES: usize = 20;

pub fn answer(findings: &Findings, search: &SearchView) -> Answer {
    let (mut answer, noun) = (history::answer(search), findings.names.noun());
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

pub fn evidence(search: &SearchView) -> Vec<Block> {
    let result = search.result;
    let mut blocks = Vec::new();
    if search.is_noisy() {
        blocks.extend(noise::values(search));
    } else if let Some(axis) = axis(search) {
        let seen = result.runs.iter().map(|run| (stretch(run.position, run.position), run.verdict));
        let builds = count(axis.length, search.names.noun());
        let caption = text!("The {}, oldest first, as the search saw them.", builds);
        blocks.push(Block::Picture(Picture { caption, axis, shape: Shape::Strip(seen.collect()) }));
    }
    if let Some(commit) = result.commit.as_ref().filter(|_| search.culprit().is_some()) {
        blocks.push(commit_facts(search, commit, result.landed_by.as_deref()));
    }
    let suspects = search.suspects();
    let is_listed = search.claims_change() && !search.names.is_git && suspects.len() <= FEW;
    if search.status == BisectStatus::Range && !is_listed && !suspects.is_empty() {
        let listed = Text::list(suspects.iter().map(|name| search.names.titled(name)), MOST_NAMES);
        let lead = if search.claims_change() { "The" } else { "If anything changed, the" };
        blocks.push(Block::Paragraph(text!("{} candidates, oldest first: {}.", lead, listed)));
    }
    blocks.extend(prior::likeliest(search).map(Block::Paragraph));
    let mut sides =
        [(RunVerdict::Good, &result.evidence.good), (RunVerdict::Bad, &result.evidence.bad)];
    sides.sort_by_key(|(verdict, _)| *verdict != search.old);
    if sides.iter().flat_map(|(_, side)| side.iter()).all(|side| side.output.trim().is_empty()) {
        return blocks;
    }
    let quotes = sides.into_iter().filter_map(|(verdict, excerpt)| {
        let excerpt = excerpt.as_ref()?;
        let side = match (&result.metric, verdict) {
            (Some(_), _) if !search.claims_change() => Text::default(),
            (Some(_), RunVerdict::Good) => text!(", at the old level"),
            (Some(_), _) => text!(", at the new level"),
            (None, _) => text!(", {}", verdict),
        };
        let caption = text!("Output of {}{}", search.names.code(&excerpt.name), side);
        Some(Quote::output(caption, &excerpt.output))
    });
    blocks.push(Block::Quotes(quotes.collect()));
    blocks
}

fn commit_facts(search: &SearchView, commit: &Commit, landed_by: Option<&str>) -> Block {
    let files = Text::list(commit.files.iter().map(|file| code(file)), MOST_FILES);
    let parents = if commit.parents.len() > 1 { "Merge of" } else { "Parent" };
    let mut facts = vec![
        ("Author", text!("{}, {}", clipped(&commit.author, 200), commit.date.as_str())),
        (parents, search.names.list(&commit.parents)),
        ("Changed files", if commit.files.is_empty() { text!("none") } else { files }),
    ];
    facts.extend(
        landed_by.map(|merge| ("Landed by", text!("the merge {}", search.names.titled(merge)))),
    );
    Block::Points(facts)
}
