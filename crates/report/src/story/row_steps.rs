//! Each run of the loader, and what it ruled out.

use firstbad_results::{RowResult, RowRole, RowRun};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::rows::{blamed, blanks, has_pattern};
use firstbad_words::{Text, text};

use super::parts::{MOST_PROBES, aside, outcome, table};
use crate::document::Block;
use crate::document::Column::{Number, Prose, Short};
use crate::picture::{Axis, Picture, Shape, Step};

pub fn blocks(result: &RowResult) -> Vec<Block> {
    let mut method = text!(
        "A probe gives the loader the header and a part of the file's {}, byte for byte. If that \
         loads (good), those rows are cleared; if it fails (bad), the first bad row is among them.",
        count(result.rows, "row")
    );
    if has_pattern(result) {
        method.add(text!("Here a probe is bad only if the loader's output matches a pattern, so a good one may have failed in another way."));
    }
    if result.runs.is_empty() {
        let probes = count(result.probe_count, "probe");
        method.add(text!("This result counts {}, and does not record them.", probes));
    }
    let mut blocks = vec![Block::Heading("The rows"), Block::Paragraph(method)];
    blocks.extend(pictures(result).into_iter().map(Block::Picture));
    let row = |(number, run): (usize, &RowRun)| {
        let given =
            if run.fragment.is_empty() { count(run.rows, "row") } else { run.fragment.clone() };
        let (verdict, meaning) =
            (outcome(run.verdict, run.reused), meaning(run, has_pattern(result)));
        vec![number.into(), given.into(), verdict, meaning, run.left.into()]
    };
    let columns =
        [Number("Probe"), Short("Given"), Short("Verdict"), Prose("What follows"), Number("Left")];
    blocks.extend(table(&columns, (1..).zip(&result.runs).map(row).collect(), MOST_PROBES, "runs"));
    blocks
}

fn meaning(run: &RowRun, has_pattern: bool) -> Text {
    if let Some(why) = run.aside {
        return text!("nothing: {}", aside(why));
    }
    let loads = match run.verdict {
        RunVerdict::Good => true,
        RunVerdict::Bad => false,
        RunVerdict::Cancelled => return text!("nothing: it was cut short"),
        _ => return text!("nothing: {}", run.reason.as_str()),
    };
    let doubt = run.span.map(|[first, last]| match first == last {
        true => format!("; row {first} remains"),
        false => format!("; rows {first} to {last} remain"),
    });
    match (run.role, loads) {
        (RowRole::Search, true) => text!("rules out these rows{}", doubt),
        (RowRole::Search, false) => text!("rules out the later rows{}", doubt),
        (RowRole::Premise, _) => text!("a check that the file fails, and that a row is the cause"),
        (RowRole::Blank, _) => text!("tells a blank line from the row after it"),
        (RowRole::Confirm, _) => text!("a check of the failure, or of one side of the answer"),
        (RowRole::Rest, true) if has_pattern => {
            text!("without the culprits, the output no longer matches")
        }
        (RowRole::Rest, true) => text!("without the culprits, the file loads"),
        (RowRole::Rest, false) => text!("without the culprits, the file still fails"),
        (RowRole::Minimize, true) if run.cells_from.is_some() => {
            text!("the failure needs a cell that was replaced")
        }
        (RowRole::Minimize, false) if run.cells_from.is_some() => {
            text!("it fails without the cells that were replaced")
        }
        (RowRole::Minimize, true) => text!("the failure needs a row that was left out"),
        (RowRole::Minimize, false) => text!("the failure needs none of the rows left out"),
    }
}

fn pictures(result: &RowResult) -> Vec<Picture> {
    let rows = blamed(result);
    let blanks = blanks(result);
    let pointed = |row: usize| match blanks.first() {
        Some(true) => (row.min(result.rows), "blank line".to_owned()),
        _ => (row, format!("row {row}")),
    };
    let places = |first: usize, last: usize| first.saturating_sub(1)..last;
    let axis = Axis {
        length: result.rows,
        first: "row 1".to_owned(),
        last: format!("row {}", result.rows),
        pointer: rows.first().map(|&row| pointed(row)).map(|(row, name)| (places(row, row), name)),
    };
    let mut pictures = Vec::new();
    if let [_, .., last] = rows[..] {
        let cleared = if result.complete == Some(true) { result.rows } else { last };
        let mut seen = vec![(last..cleared, RunVerdict::Good)];
        for (&after, &row) in [0].iter().chain(&rows).zip(&rows) {
            let bad = places(row, row);
            seen.extend([(after..bad.start, RunVerdict::Good), (bad, RunVerdict::Bad)]);
        }
        let caption = match blanks.contains(&true) {
            true => {
                text!("Where the culprits lie in the file; a blank line is drawn at the next row.")
            }
            false => text!("Where the bad rows lie in the file."),
        };
        pictures.push(Picture { caption, axis: axis.clone(), shape: Shape::Strip(seen) });
    }
    let first = (1usize..).zip(&result.runs).take_while(|(_, run)| run.role != RowRole::Rest);
    let steps = first.filter(|(_, run)| run.role == RowRole::Search).map(|(number, run)| {
        // The last row given borders on what remains in doubt.
        let last_given = run.span.and_then(|[first, last]| match run.verdict {
            RunVerdict::Good => first.checked_sub(1),
            RunVerdict::Bad => Some(last),
            _ => None,
        });
        let up_to = last_given.map(|row| format!("row {row}")).unwrap_or_default();
        Step {
            label: format!("#{number:<2} {up_to}"),
            asked: last_given.map(|row| row.saturating_sub(1)),
            verdict: run.verdict,
            doubt: run.span.map(|[first, last]| places(first, last)),
            left: Some(run.left),
        }
    });
    let steps: Vec<_> = steps.collect();
    if !steps.is_empty() {
        let caption = text!("Each probe on the way to the first bad row, at the last row it held.");
        pictures.push(Picture { caption, axis, shape: Shape::Funnel(steps) });
    }
    pictures
}
