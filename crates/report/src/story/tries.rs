//! What the searches cost, beside trying one candidate after another.

use firstbad_results::{Role, RowResult, RowRole, SetResult};
use firstbad_search::halvings;
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::{count, seconds};
use firstbad_words::sets::Nouns;
use firstbad_words::{SearchView, Text, text};

use super::parts::set_titles;
use crate::counts::MILLION;
use crate::document::Column::{Number, Short};
use crate::document::{Block, Table};
use crate::findings::Findings;

pub fn blocks(findings: &Findings) -> Vec<Block> {
    let Some(set) = findings.set else { return halving(findings) };
    let is_alone = findings.bisect_total().is_none() && findings.check.is_none();
    let mut said = text!("{} took {}", set_titles(set).search, subsets(set));
    if findings.bisect_total().is_some() {
        said.add(text!("The totals above do not count this search."));
    }
    let mut blocks = if is_alone { Vec::new() } else { halving(findings) };
    blocks.push(Block::Paragraph(said));
    blocks
}

/// The searches whose candidates have an order.
fn halving(findings: &Findings) -> Vec<Block> {
    let probes = findings.bisect_total().map(|probes| count(probes, "probe"));
    let totals = match (probes, findings.sequential_total()) {
        (Some(probes), Some(worst)) => text!(
            "It took {probes} in all. Trying each candidate once, one after another, takes up \
             to {worst}."
        ),
        (Some(probes), None) => {
            text!("It took {probes} in all. No result gives the number of builds.")
        }
        (None, _) if findings.set.is_some() => text!("No history and no rows were searched."),
        (None, _) => text!("No search was run."),
    };

    let line = |what: &str, candidates: Option<usize>, measured: Option<usize>| {
        vec![what.into(), candidates.into(), candidates.map(halvings).into(), measured.into()]
    };
    let search = findings.search.as_ref();
    let rows = [
        search.map(|search| line("History", search.candidates(), Some(search.result.probe_count))),
        findings.rows.map(|rows| line("Rows", Some(rows.rows), Some(rows.probe_count))),
        Some(line("A million, for scale", Some(MILLION), None)),
    ];
    let columns = vec![
        Short("Search"),
        Number("One by one, at worst"),
        Number("Halving, at worst"),
        Number("Measured"),
    ];

    let checked = findings.related_check().map(|check| count(check.result.checked, "run"));
    let points = [
        search.map(|search| ("History", history(search))),
        findings.rows.map(|rows| ("Rows", loads(rows))),
        checked.map(|checked| ("Cross-check", text!("{}, not counted above.", checked))),
    ];
    vec![
        Block::Paragraph(totals),
        Block::Table(Table { columns, rows: rows.into_iter().flatten().collect() }),
        Block::Points(points.into_iter().flatten().collect()),
    ]
}

fn history(search: &SearchView) -> Text {
    let result = search.result;
    let time = result.runs.iter().map(|run| run.seconds).reduce(|a, b| a + b);
    if search.is_noisy() {
        let mut said = sum(result.probe_count, &[], time, result.reused);
        said.add(text!("The worst cases assume that one run settles a build; here it does not."));
        return said;
    }
    let searched =
        |verdict| search.runs(Role::Search).filter(|(_, run)| run.verdict == verdict).count();
    let implied = search.implied_verdicts().skip(2).filter(|it| it.1 == Some(RunVerdict::Unknown));
    let unknown =
        if result.runs.is_empty() { implied.count() } else { searched(RunVerdict::Unknown) };
    let ends = match result.looked_back {
        true => search.runs(Role::End).count(),
        false => result.end_checks.unwrap_or(result.probe_count.min(2)),
    };
    let extras = [
        (search.steps_back().len(), "to look back"),
        (ends, "to check the ends"),
        (unknown, "with an unknown verdict"),
        (searched(RunVerdict::Cancelled) + searched(RunVerdict::Aborted), "cut short"),
        (search.runs(Role::Confirm).count(), "to confirm the answer"),
    ];
    sum(result.probe_count, &extras, time, result.reused)
}

fn loads(result: &RowResult) -> Text {
    let with = |role| result.runs.iter().filter(|run| run.role == role).count();
    let for_cells = result.runs.iter().filter(|run| run.cells_from.is_some()).count();
    let extras = [
        (with(RowRole::Premise), "to check that a row is the cause"),
        (with(RowRole::Blank), "for blank lines"),
        (with(RowRole::Confirm), "to confirm the answer"),
        (with(RowRole::Rest), "to try the rest of the file"),
        (with(RowRole::Minimize).saturating_sub(for_cells), "to find the smallest failing file"),
        (for_cells, "to find the cells at fault"),
    ];
    let time = result.runs.iter().map(|run| run.seconds).reduce(|a, b| a + b);
    let mut said = sum(result.probe_count, &extras, time, result.reused);
    if result.bad_rows.as_ref().is_some_and(|rows| rows.len() > 1) {
        said.add(text!("The worst case of halving is for one bad row; each has its own search."));
    }
    said
}

fn subsets(result: &SetResult) -> Text {
    let with = |role| result.runs.iter().filter(|run| run.role == role).count();
    let extras =
        [(with(Role::End), "to check the ends"), (with(Role::Confirm), "to check the answer")];
    let time = result.runs.iter().map(|run| run.seconds).reduce(|a, b| a + b);
    let mut said = sum(result.probe_count, &extras, time, result.reused);
    let (one, items) = (Nouns::of(&result.source, result.items).one, result.items);
    said.add(text!("Leaving out each {one} in turn takes {items}, besides the ends."));
    said
}

/// `extras` are the probes that did something else than narrow the search.
fn sum(probes: usize, extras: &[(usize, &str)], time: Option<f64>, reused: usize) -> Text {
    let mut said = Text::from(count(probes, "probe"));
    let narrowing = extras.iter().fold(probes, |rest, (number, _)| rest.saturating_sub(*number));
    if narrowing < probes {
        said.push(text!(": {} to narrow the search", narrowing));
        for &(number, why) in extras.iter().filter(|(number, _)| *number > 0) {
            said.push(text!(", {} {}", number, why));
        }
    }
    said.push(text!("."));
    if let Some(time) = time {
        said.add(text!("Their times add up to {}.", seconds(time)));
    }
    if reused > 0 {
        said.add(text!("{} came from the journal of an earlier run.", reused));
    }
    said
}
