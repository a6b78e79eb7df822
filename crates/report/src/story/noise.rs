//! A noisy search: what each build's runs gave, and where the probability lies.

use std::collections::BTreeMap;

use firstbad_results::{BisectStatus, Role, Run};
use firstbad_search::middle_pair;
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::numbers::{Unit, chance, percent};
use firstbad_words::{SearchView, Text, prior, text};

use super::parts::{axis, build_column, outcome, scope, table};
use crate::document::Block;
use crate::document::Column::{Number, Short};
use crate::picture::{Dot, Picture, Scatter, Shape};

const MOST_BUILDS: usize = 100;
const MOST_RUNS: usize = 60;
const LIKELIEST: usize = 3;

/// All the runs of one build.
#[derive(Default)]
struct Tally<'a> {
    name: &'a str,
    judged: usize,
    failed: usize,
    /// Unknown, or cut short.
    silent: usize,
    values: Vec<f64>,
}

impl Tally<'_> {
    fn failure_rate(&self) -> Option<f64> {
        (self.judged > 0).then(|| self.failed as f64 / self.judged as f64)
    }

    fn median(&self) -> Option<f64> {
        middle_pair(&self.values).map(|[lower, upper]| upper.midpoint(lower))
    }
}

/// By position. Parents from before the older end share its position, and go ahead of it.
fn tallies<'a>(search: &SearchView<'a>) -> BTreeMap<(usize, bool, &'a str), Tally<'a>> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for run in &search.result.runs {
        let tally =
            tallies.entry((run.position, run.role == Some(Role::End), &*run.name)).or_default();
        tally.name = &run.name;
        tally.values.extend(run.value);
        tally.failed += usize::from(run.verdict == RunVerdict::Bad);
        match run.verdict {
            RunVerdict::Good | RunVerdict::Bad => tally.judged += 1,
            _ => tally.silent += 1,
        }
    }
    tallies
}

fn has_values(search: &SearchView) -> bool {
    search.result.metric.is_some() || search.result.runs.iter().any(|run| run.value.is_some())
}

/// The picture of the measurements, or of the failure rates.
pub fn values(search: &SearchView) -> Option<Block> {
    let noun = search.names.noun();
    let axis = axis(search)?;
    let is_share = !has_values(search);
    let (dots, mut caption): (Vec<_>, _) = if is_share {
        let dot = |((position, ..), tally): ((usize, _, _), Tally)| {
            Some(Dot { position, value: tally.failure_rate()?, runs: tally.judged })
        };
        let caption = text!("The share of failures by {}; a larger dot is more runs.", noun);
        (tallies(search).into_iter().filter_map(dot).collect(), caption)
    } else {
        let dot = |run: &Run| Some(Dot { position: run.position, value: run.value?, runs: 1 });
        let what = match &search.unit {
            Unit::Time => text!("time of each run"),
            Unit::Named(unit) => text!("value of each run in {}", unit.as_str()),
            _ => text!("value of each run"),
        };
        let caption = text!("The {what}, by {noun}; any × lies off the scale.");
        (search.result.runs.iter().filter_map(dot).collect(), caption)
    };
    let levels = match (search.levels(), &axis.pointer) {
        (Some([old, new]), Some((answer, _))) => {
            caption.add(text!("The lines are the estimates for the two sides."));
            vec![(0..answer.start, old), (answer.end - 1..axis.length, new)]
        }
        _ => Vec::new(),
    };
    let has_dots = !dots.is_empty();
    let shape = Shape::Scatter(Scatter { dots, levels, is_share, unit: search.unit.clone() });
    has_dots.then_some(Block::Picture(Picture { caption, axis, shape }))
}

pub fn blocks(search: &SearchView) -> Vec<Block> {
    let mut method = scope(search);
    method.add(text!(
        "The {} noisy, so no one run rules anything out. Each run shifts the probability between \
         the candidates and “nothing changed”, and the next goes where it should teach the most. \
         The ends are asked in the same way, not checked apart.",
        if has_values(search) { "measurements are" } else { "test is" }
    ));
    method.add(prior::method(search));
    let mut blocks = vec![Block::Heading("The history"), Block::Paragraph(method)];
    if !search.result.runs.is_empty() {
        blocks.extend(posterior(search));
        blocks.extend(by_build(search));
        blocks.extend(in_order(search));
    }
    blocks
}

fn posterior(search: &SearchView) -> Vec<Block> {
    // These end with a reason that the probabilities would blur, as when every run failed.
    let is_moot = matches!(search.status, BisectStatus::NoBoundary | BisectStatus::Undecided);
    let Some(bins) = search.result.posterior.as_ref().filter(|_| !is_moot) else {
        return Vec::new();
    };
    let mut likeliest: Vec<_> = bins.iter().filter(|bin| bin.probability >= 0.001).collect();
    likeliest.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let mut said = text!("In the end, the probability was");
    for bin in likeliest.iter().take(LIKELIEST) {
        let many = (bin.builds > 1).then(|| format!("the {} that start at ", bin.builds));
        let (chance, name) = (chance(bin.probability), search.names.code(&bin.name));
        said.push(text!(" {chance} for {}{name},", many));
    }
    let nothing = 1.0 - bins.iter().map(|bin| bin.probability).sum::<f64>();
    let and = (!likeliest.is_empty()).then_some(" and");
    said.push(text!("{} {} that nothing changed.", and, chance(nothing)));

    let mut blocks = vec![Block::Paragraph(said)];
    if let Some(axis) = axis(search) {
        let bars = bins
            .iter()
            .map(|bin| (bin.position..bin.position.saturating_add(bin.builds), bin.probability));
        let proviso = (!search.claims_change()).then_some(", if there is one");
        let caption = text!("Where the {} probably is{}.", search.change(), proviso);
        blocks.push(Block::Picture(Picture { caption, axis, shape: Shape::Bars(bars.collect()) }));
    }
    blocks
}

fn by_build(search: &SearchView) -> Vec<Block> {
    let has_values = has_values(search);
    let row = |tally: Tally| {
        let seen = match tally.failure_rate() {
            _ if has_values => tally.median().map(|median| search.unit.show(median)),
            rate => rate.map(|rate| format!("{} ({})", tally.failed, percent(rate))),
        };
        let runs = tally.judged + tally.silent;
        vec![search.names.titled(tally.name), runs.into(), seen.into(), tally.silent.into()]
    };
    let rows: Vec<_> = tallies(search).into_values().map(row).collect();
    let seen = Number(if has_values { "Median" } else { "Failed" });
    let columns = [build_column(search), Number("Runs"), seen, Number("No verdict")];
    let lead = text!("The runs went to {}, oldest first:", count(rows.len(), search.names.noun()));
    let mut blocks = vec![Block::Paragraph(lead)];
    blocks.extend(table(&columns, rows, MOST_BUILDS, "runs"));
    blocks
}

fn in_order(search: &SearchView) -> Vec<Block> {
    let row = |(number, run): (usize, &Run)| {
        let seen =
            run.value.map_or(Text::from(run.verdict), |value| search.unit.show(value).into());
        let name = search.names.code(&run.name);
        vec![number.into(), name, outcome(seen, run.reused), run.left.into()]
    };
    let lead = "In the order asked, with the number of likely candidates left after each:";
    let columns = [Number("Probe"), build_column(search), Short("Outcome"), Number("Left")];
    let rows = (1..).zip(&search.result.runs).map(row).collect();
    let mut blocks = vec![Block::Paragraph(lead.into())];
    blocks.extend(table(&columns, rows, MOST_RUNS, "runs"));
    blocks
}
