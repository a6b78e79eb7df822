//! Each probe of a plain search, and what it ruled out.

use std::collections::HashSet;

use firstbad_results::{Role, Run};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::{SearchView, Text, prior, text};

use super::parts::{MOST_PROBES, aside, axis, build_column, outcome, scope, table};
use crate::document::Column::{Number, Prose, Short};
use crate::document::{Block, Column};
use crate::picture::{Picture, Shape, Step, stretch};

pub fn blocks(search: &SearchView) -> Vec<Block> {
    let mut method = scope(search);
    let noun = search.names.noun();
    method.add(match search.is_by_hand() {
        true => text!("In a probe, a person judges one {noun}: good, bad or unknown."),
        false => {
            text!("A probe runs the test, called the judge, on one {noun}: good, bad or unknown.")
        }
    });
    if !search.lacks_older_end() {
        method.add(text!(
            "The search aims to halve the {} with each one; after an unknown verdict, it tries \
             another.",
            if search.result.prior.is_some() { "probability that is left" } else { "candidates" }
        ));
    }
    method.add(prior::method(search));
    let mut blocks = vec![Block::Heading("The history"), Block::Paragraph(method)];
    if search.result.runs.is_empty() {
        blocks.extend(names_only(search));
        return blocks;
    }
    let [old, new] = [search.old, search.new].map(Text::from);
    let back = text!(
        "To find a {old} {noun}, it stepped back from the newer end. A stretch that is {old} \
         between two steps would not be seen:"
    );
    blocks.extend(listed(search, search.steps_back().into_iter(), back));
    let ends = match search.result.looked_back {
        true => text!("These runs were at an end too:"),
        false => text!(
            "The end checks ask whether the older end is really {old}, and the newer one {new}:"
        ),
    };
    blocks.extend(listed(search, search.runs(Role::End), ends));
    if !search.lacks_older_end() {
        blocks.extend(narrowing(search));
    }
    let repeats = text!("These runs only checked the answer:");
    blocks.extend(listed(search, search.runs(Role::Confirm), repeats));
    blocks
}

fn listed<'a>(
    search: &SearchView,
    runs: impl Iterator<Item = (usize, &'a Run)>,
    lead: Text,
) -> Vec<Block> {
    let rows: Vec<_> = runs.map(|(number, run)| cells(search, number, run)).collect();
    let columns = columns(search);
    let mut blocks = Vec::from_iter((!rows.is_empty()).then_some(Block::Paragraph(lead)));
    blocks.extend(table(&columns, rows, MOST_PROBES, "runs"));
    blocks
}

fn columns(search: &SearchView) -> [Column; 4] {
    [Number("Probe"), build_column(search), Short("Verdict"), Prose("Why")]
}

fn cells(search: &SearchView, number: usize, run: &Run) -> Vec<Text> {
    let verdict = outcome(run.verdict, run.reused);
    let why =
        text!("{}{}", search.unit.reason(run), run.aside.map(|it| format!("; {}", aside(it))));
    vec![number.into(), search.names.titled(&run.name), verdict, why]
}

fn narrowing(search: &SearchView) -> Vec<Block> {
    let is_parallel = search.result.origin.settings.as_ref().is_some_and(|it| it.jobs > 1);
    // A look-back leaves fewer candidates than lie between its two ends.
    let at_first = search.candidates().filter(|_| !search.result.looked_back);
    let searched: HashSet<_> = search.runs(Role::Search).map(|(number, _)| number).collect();
    let mut left = at_first;
    let (mut rows, mut steps) = (Vec::new(), Vec::new());
    for (number, run) in (1usize..).zip(&search.result.runs) {
        let before = left.filter(|_| !is_parallel);
        let is_step = searched.contains(&number);
        left = run.left.filter(|_| is_step || !search.result.looked_back).or(left);
        if !is_step {
            continue;
        }
        let effect = vec![ruled_out(search, run, before), run.left.into()];
        rows.push([cells(search, number, run), effect].concat());
        steps.push(Step {
            label: format!("#{number:<2} {}", search.names.code(&run.name).plain()),
            asked: Some(run.position),
            verdict: run.verdict,
            doubt: run.span.map(|[first, last]| stretch(first, last)),
            left: run.left,
        });
    }
    if rows.is_empty() {
        return vec![Block::Paragraph(text!(
            "Nothing{} between the ends was asked.",
            search.result.looked_back.then_some(" else")
        ))];
    }
    let start = at_first.map(|n| format!(" began with {}, and", count(n, "candidate")));
    let start = start.unwrap_or(if search.result.looked_back { " then" } else { "" }.into());
    let mut lead = text!("The search{} took {}.", start, count(rows.len(), "probe"));
    if is_parallel {
        lead.add(text!("Several ran at once; what is left is counted from when each one ended."));
    }
    let mut blocks = vec![Block::Paragraph(lead)];
    if let Some(axis) = axis(search) {
        let caption = if search.has_merges() {
            "Each probe, and the stretch that holds the candidates after it. With merges, not \
             every commit in that stretch is one."
        } else {
            "Each probe, and the candidates after it."
        };
        let shape = Shape::Funnel(steps);
        blocks.push(Block::Picture(Picture { caption: caption.into(), axis, shape }));
    }
    let columns = [&columns(search)[..], &[Prose("What follows"), Number("Left")]].concat();
    blocks.extend(table(&columns, rows, MOST_PROBES, "runs"));
    blocks
}

fn scope_of(search: &SearchView, verdict: RunVerdict) -> &'static str {
    match (verdict == search.old, search.has_merges()) {
        (true, false) => "it and all before it",
        (true, true) => "it and its ancestors",
        (false, false) => "all after it",
        (false, true) => "all but it and its ancestors",
    }
}

/// `before` is how many candidates there were before the probe, where that is known.
fn ruled_out(search: &SearchView, run: &Run, before: Option<usize>) -> Text {
    let which = match run.verdict {
        _ if run.aside.is_some() => return text!("nothing about the answer"),
        RunVerdict::Unknown => return text!("rules out nothing"),
        RunVerdict::Cancelled => return text!("nothing: it was cut short"),
        RunVerdict::Aborted => return text!("nothing: the judge failed"),
        verdict => scope_of(search, verdict),
    };
    match before.zip(run.left) {
        Some((before, left)) if left > before => text!("rules out {which}, but the search widens"),
        Some((before, left)) => text!("rules out {}: {} fewer", which, before - left),
        None => text!("rules out {}", which),
    }
}

/// The probes of a result that has only the fixed keys.
fn names_only(search: &SearchView) -> Vec<Block> {
    if search.result.probes.is_empty() {
        return vec![Block::Paragraph(text!("No probe was finished."))];
    }
    let row = |(number, (name, implied)): (usize, (&str, Option<RunVerdict>))| {
        let meaning = match implied {
            _ if number <= 2 => text!("an end check"),
            None | Some(RunVerdict::Unknown) => text!("rules out nothing"),
            Some(verdict) => text!("rules out {}", scope_of(search, verdict)),
        };
        let verdict = implied.map_or(text!("not recorded"), Text::from);
        vec![number.into(), search.names.code(name), verdict, meaning]
    };
    let lead =
        "This result lists only the builds asked. The verdicts are those its answer implies.";
    let columns = [Number("Probe"), Short("Build"), Short("Verdict"), Prose("What follows")];
    let rows = (1..).zip(search.implied_verdicts()).map(row).collect();
    let mut blocks = vec![Block::Paragraph(lead.into())];
    blocks.extend(table(&columns, rows, MOST_PROBES, "probes"));
    blocks
}
