//! What the search of the history found, and the evidence on either side.

use firstbad_cli::text::count;
use firstbad_results::{BisectStatus, Commit, RunVerdict};

use super::{MOST_NAMES, names, noise, reason};
use crate::document::{Answer, Block, Quote, Text, clipped, code, text};
use crate::findings::{Findings, Search};
use crate::picture::{Axis, Picture, Shape, chance, stretch};

const MOST_FILES: usize = 20;
/// How many candidates the answer itself names.
const FEW: usize = 5;

pub fn answer(findings: &Findings, search: &Search) -> Answer {
    let noun = findings.noun();
    let label = match search.result.metric {
        Some(_) => format!("First {noun} at the new level"),
        None => format!("First {} {noun}", search.new),
    };
    let (value, mut detail) = match (search.culprit(), search.status) {
        (Some(culprit), _) => (code(culprit), found(findings, search)),
        (_, BisectStatus::Range) if !search.claims_change() => {
            let open = text!(
                "The search ended before it could tell whether there is a {} at all.",
                search.change()
            );
            (text!("cannot tell"), open)
        }
        (_, BisectStatus::Range) => match search.suspects().len() {
            0 | 1 => (text!("not settled"), range(findings, search)),
            many => (text!("in a range of {}", many), range(findings, search)),
        },
        (_, BisectStatus::NoBoundary) if search.is_noisy() => {
            (text!("none"), text!("No {} is blamed.", noun))
        }
        (_, BisectStatus::Undecided) if search.is_noisy() => (
            text!("cannot tell"),
            text!("The runs do not show whether there is a {}, or where.", search.change()),
        ),
        (_, BisectStatus::NoBoundary) => {
            (text!("none"), text!("No {} was seen between the two ends.", search.change()))
        }
        (_, BisectStatus::Unstable) => {
            (text!("not named"), text!("The verdicts contradict each other, so none is blamed."))
        }
        (_, BisectStatus::Aborted) => {
            (text!("not reached"), text!("The search was stopped before it had an answer."))
        }
        _ => (text!("cannot tell"), text!("Too little could be judged to name one.")),
    };
    if !search.is_noisy()
        && matches!(search.status, BisectStatus::Undecided | BisectStatus::Aborted)
    {
        for (name, verdict) in [(search.before, search.old), (search.after, search.new)] {
            let seen = |name| text!("The nearest one seen {} is {}.", verdict, findings.name(name));
            detail.add(name.map(seen).into());
        }
    }
    detail.add(reason(search.result.reason.as_deref()));
    match findings.related_check() {
        Some(check) if check.confirms() && search.culprit().is_some() => {
            detail.add(text!("A check of every {} confirms it.", noun));
        }
        Some(check) if check.casts_doubt() && search.after.is_some() => {
            detail.add(text!("A check of every {} puts it in doubt: see the risks.", noun));
        }
        _ => {}
    }
    Answer { label, value, detail, is_found: search.culprit().is_some() }
}

fn found(findings: &Findings, search: &Search) -> Text {
    let result = search.result;
    let subject = result.commit.as_ref().map(|commit| clipped(&commit.subject, 200));
    let mut detail = Text::from(subject.map(|subject| text!("“{}”.", subject)));
    if let Some(confidence) = result.confidence {
        detail.add(text!("Its probability is {}.", chance(confidence)));
        detail.add(noise::change(search));
    } else if let Some(before) = search.before {
        let relation = if findings.is_git() { "its parent" } else { "the build before it" };
        let before = findings.name(before);
        detail.add(text!("It is {}, and {}, {}, is {}.", search.new, relation, before, search.old));
    }
    detail
}

fn range(findings: &Findings, search: &Search) -> Text {
    let listed = Text::list(search.suspects().into_iter().map(|name| findings.name(name)), FEW);
    let is_alone = search.suspects().len() < 2;
    let mut detail = match search.suspects().len() {
        0 => text!("No {} is blamed.", findings.noun()),
        1 => text!("The one candidate is {}, but the probes do not suffice to blame it.", listed),
        _ => text!("No single {} is blamed. The candidates are {}.", findings.noun(), listed),
    };
    if let Some(confidence) = search.result.confidence {
        let whose = if is_alone { "Its" } else { "Together their" };
        detail.add(text!("{} probability is {}.", whose, chance(confidence)));
    } else if let Some((before, after)) = search.before.zip(search.after) {
        let (before, after) = (findings.name(before), findings.name(after));
        detail.add(text!(
            "On either side, {} is {} and {} is {}.",
            before,
            search.old,
            after,
            search.new
        ));
    }
    detail
}

/// The builds that were searched, with a pointer at the answer.
pub fn axis(findings: &Findings, search: &Search) -> Option<Axis> {
    let length = search.builds.filter(|_| !search.result.runs.is_empty())?;
    let history = search.result.history.as_ref();
    let label = |name: &str| findings.name(name).plain();
    let pointer = match search.culprit() {
        Some(culprit) => search.position(culprit).map(|at| (stretch(at, at), label(culprit))),
        None if search.claims_change() => {
            let runs = search.result.runs.iter();
            let left = search.suspects().len();
            let span = runs.rev().filter(|run| run.left == Some(left)).find_map(|run| run.span);
            span.map(|[first, last]| (stretch(first, last), count(left, "candidate")))
        }
        None => None,
    };
    Some(Axis {
        length,
        first: history
            .and_then(|history| history.older.first())
            .map_or_else(String::new, |name| label(name)),
        last: history.map_or_else(String::new, |history| label(&history.newer)),
        pointer,
    })
}

pub fn evidence(findings: &Findings, search: &Search) -> Vec<Block> {
    let result = search.result;
    let mut blocks = Vec::new();
    if search.is_noisy() {
        blocks.extend(noise::values(findings, search));
    } else if let Some(axis) = axis(findings, search) {
        let seen = result.runs.iter().map(|run| (stretch(run.position, run.position), run.verdict));
        let builds = count(axis.length, findings.noun());
        let caption = text!("The {}, oldest first, as the search saw them.", builds);
        blocks.push(Block::Picture(Picture { caption, axis, shape: Shape::Strip(seen.collect()) }));
    }
    if let Some(commit) = result.commit.as_ref().filter(|_| search.culprit().is_some()) {
        blocks.push(commit_facts(findings, commit, result.landed_by.as_deref()));
    }
    let suspects = search.suspects();
    let is_listed = search.claims_change() && !findings.is_git() && suspects.len() <= FEW;
    if search.status == BisectStatus::Range && !is_listed && !suspects.is_empty() {
        let listed = Text::list(suspects.iter().map(|name| findings.titled(name)), MOST_NAMES);
        let lead = if search.claims_change() { "The" } else { "If anything changed, the" };
        blocks.push(Block::Paragraph(text!("{} candidates, oldest first: {}.", lead, listed)));
    }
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
        let caption = text!("Output of {}{}", findings.name(&excerpt.name), side);
        Some(Quote::output(caption, &excerpt.output))
    });
    blocks.push(Block::Quotes(quotes.collect()));
    blocks
}

fn commit_facts(findings: &Findings, commit: &Commit, landed_by: Option<&str>) -> Block {
    let files = Text::list(commit.files.iter().map(|file| code(file)), MOST_FILES);
    let parents = if commit.parents.len() > 1 { "Merge of" } else { "Parent" };
    let mut facts = vec![
        ("Author", text!("{}, {}", clipped(&commit.author, 200), commit.date.as_str())),
        (parents, names(findings, &commit.parents)),
        ("Changed files", if commit.files.is_empty() { text!("none") } else { files }),
    ];
    facts.extend(
        landed_by.map(|merge| ("Landed by", text!("the merge {}", findings.titled(merge)))),
    );
    Block::Points(facts)
}
