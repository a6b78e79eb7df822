//! A noisy search: what each build's runs gave, and where the probability lies.

use std::collections::BTreeMap;

use firstbad_results::{BisectResult, Case, PosteriorBin, Role, Run, Status};
use firstbad_search::middle_pair;
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::history::change;
use firstbad_words::{Text, Unit, chance, percent, short, text, titled};

use super::pictures::axis;
use crate::document::Block;
use crate::document::Column::{Number, Short};
use crate::svg;

const MOST_BUILDS: usize = 100;
const LIKELIEST: usize = 3;

/// The runs of each build. Parents from before the older end share its position, and go first.
fn by_build(result: &BisectResult) -> Vec<Vec<&Run>> {
    let mut builds = BTreeMap::<_, Vec<_>>::new();
    for run in &result.runs {
        builds.entry((run.position, run.role == Some(Role::End), &run.name)).or_default().push(run);
    }
    builds.into_values().collect()
}

/// How many failed, how many gave a verdict at all, and the rate.
fn failures(runs: &[&Run]) -> (usize, usize, Option<f64>) {
    let with = |verdict| runs.iter().filter(|run| run.verdict == verdict).count();
    let (failed, judged) = (with(RunVerdict::Bad), with(RunVerdict::Bad) + with(RunVerdict::Good));
    (failed, judged, (judged > 0).then(|| failed as f64 / judged as f64))
}

fn has_values(result: &BisectResult) -> bool {
    result.metric.is_some() || result.runs.iter().any(|run| run.value.is_some())
}

/// The picture of the measurements, or of the failure rates.
pub fn values(case: &Case, result: &BisectResult) -> Option<Block> {
    let (noun, axis) = (case.nouns.one, axis(case)?);
    let unit = has_values(result).then(|| Unit::of(case));
    let rate = |own: &Vec<&Run>| Some((own[0].position, failures(own).2?, failures(own).1));
    let dots: Vec<_> = match unit {
        None => by_build(result).iter().filter_map(rate).collect(),
        Some(_) => result.runs.iter().filter_map(|it| Some((it.position, it.value?, 1))).collect(),
    };
    let outliers = text!("by {noun}; any × lies off the scale");
    let mut caption = match &unit {
        _ if dots.is_empty() => return None,
        None => text!("The share of failures by {noun}; a larger dot is more runs."),
        Some(Unit::Time) => text!("The time of each run, {outliers}."),
        Some(Unit::Named(unit)) => text!("The value of each run in {}, {outliers}.", &**unit),
        Some(Unit::Unknown) => text!("The value of each run, {outliers}."),
    };
    let mut levels = Vec::new();
    if let (Some([old, new]), Some((answer, _))) = (result.levels(), &axis.pointer) {
        caption.add("The lines are the estimates for the two sides.");
        levels = vec![(0..answer.start, old), (answer.end - 1..axis.length, new)];
    }
    Some(Block::Picture(svg::scatter(&axis, caption, &dots, &levels, unit)))
}

/// All that comes before the table of the probes.
pub fn blocks(case: &Case, result: &BisectResult) -> Vec<Block> {
    // These end with a reason that the probabilities would blur, as when every run failed.
    let is_moot = matches!(result.status(), Status::NoBoundary | Status::Undecided);
    let bins = result.posterior.iter().filter(|_| !is_moot);
    let mut blocks = Vec::from_iter(bins.flat_map(|bins| posterior(case, bins)));
    let (builds, unit, has_values) = (by_build(result), Unit::of(case), has_values(result));
    let row = |runs: &Vec<&Run>| {
        let (failed, judged, rate) = failures(runs);
        let middle = middle_pair(&Vec::from_iter(runs.iter().filter_map(|run| run.value)));
        let seen = match has_values {
            true => middle.map(|[lower, upper]| unit.show(upper.midpoint(lower))),
            false => rate.map(|rate| format!("{failed} ({})", percent(rate))),
        };
        [titled(case, &runs[0].name), runs.len().into(), seen.into(), (runs.len() - judged).into()]
    };
    let seen = Number(if has_values { "Median" } else { "Failed" });
    let columns = [Short(case.nouns.column), Number("Runs"), seen, Number("No verdict")];
    let lead = text!("The runs went to {}, oldest first:", count(builds.len(), case.nouns.one));
    blocks.push(Block::Paragraph(lead));
    blocks.extend(Block::table(columns, &builds, (MOST_BUILDS, "runs"), row));
    let lead = "In the order asked, with the number of likely candidates left after each:";
    blocks.push(Block::Paragraph(lead.into()));
    blocks
}

fn posterior(case: &Case, bins: &[PosteriorBin]) -> Vec<Block> {
    let mut likeliest: Vec<_> = bins.iter().filter(|bin| bin.probability >= 0.001).collect();
    likeliest.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let each = Text::sentences(likeliest.iter().take(LIKELIEST).map(|bin| {
        let many = (bin.builds > 1).then(|| format!("the {} that start at ", bin.builds));
        text!("{} for {}{},", chance(bin.probability), many, short(case, &bin.name))
    }));
    let each = likeliest.first().map(|_| text!("{each} and "));
    let nothing = chance(1.0 - bins.iter().map(|bin| bin.probability).sum::<f64>());
    let said = text!("In the end, the probability was {}{nothing} that nothing changed.", each);
    let stretch = |bin: &PosteriorBin| bin.position..bin.position.saturating_add(bin.builds);
    let bars = Vec::from_iter(bins.iter().map(|bin| (stretch(bin), bin.probability)));
    let proviso = (!case.has_answer()).then_some(", if there is one");
    let caption = text!("Where the {} probably is{}.", change(case), proviso);
    let bars = axis(case).map(|axis| Block::Picture(svg::bars(&axis, caption, &bars)));
    [Block::Paragraph(said)].into_iter().chain(bars).collect()
}
