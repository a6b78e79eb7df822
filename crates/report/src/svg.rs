//! The pictures. Across, everything is in percent, and down in pixels, so that a picture fits any
//! screen while its text keeps its size. Their size does not grow with the history.

use std::collections::BTreeSet;
use std::ops::Range;

use firstbad_results::Probe;
use firstbad_verdict::RunVerdict::{self, Aborted, Bad, Cancelled, Good, Unknown};
use firstbad_words::{Text, Unit, clipped, percent};
use maud::{Markup, html};

const VERDICTS: [RunVerdict; 3] = [Good, Bad, Unknown];
const MOST_CELLS: usize = 128;
const MOST_STEPS: usize = 40;
const STRIP_HEIGHT: usize = 30;
const STEP_HEIGHT: usize = 19;
const PLOT_HEIGHT: usize = 130;
/// Room for the pointer's label above, and for the names of the ends below.
const MARGIN: usize = 22;
/// In percent: one build of 100,000 must still be seen.
const THINNEST: f64 = 0.5;

/// The hatching of unknown builds, which every picture shares.
pub fn patterns() -> Markup {
    html! {
        svg.patterns aria-hidden="true" {
            pattern #hatch width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)" {
                rect width="2" height="5" {}
            }
        }
    }
}

/// The builds or the rows, from left to right. Places count from 0.
pub struct Axis {
    pub length: usize,
    pub ends: [String; 2],
    /// The culprit or the suspects, with a label.
    pub pointer: Option<(Range<usize>, String)>,
}

impl Axis {
    fn figure(&self, class: &str, height: usize, caption: Text, parts: [Markup; 2]) -> Markup {
        let ([drawing, legend], caption) = (parts, caption.plain());
        html! {
            figure.picture {
                div class=(class) {
                    svg role="img" aria-label=(caption) width="100%" height=(height + 2 * MARGIN) {
                        g transform={ "translate(0 " (MARGIN) ")" } {
                            (pointer(self, if class == "strip" { 0 } else { height }))
                            (drawing)
                            text y=(height + 16) { (clipped(&self.ends[0], 14)) }
                            text.end x="100%" y=(height + 16) { (clipped(&self.ends[1], 14)) }
                        }
                    }
                }
                figcaption { (caption) " " (legend) }
            }
        }
    }

    fn share(&self, position: f64) -> f64 {
        (100.0 * position / self.length.max(1) as f64).min(100.0)
    }

    fn centre(&self, position: usize) -> String {
        across(self.share(position as f64 + 0.5))
    }

    /// Where a stretch starts, and how wide it is.
    fn extent(&self, stretch: &Range<usize>) -> (f64, f64) {
        let (start, end) = (self.share(stretch.start as f64), self.share(stretch.end as f64));
        let width = (end - start).max(THINNEST);
        ((start + end - width) / 2.0, width)
    }

    fn bar(&self, class: &str, stretch: &Range<usize>, y: usize, height: usize) -> Markup {
        let (x, width) = self.extent(stretch);
        html! { rect class=(class) x=(across(x)) y=(y) width=(across(width)) height=(height) {} }
    }
}

fn key(name: impl ToString, sample: Markup) -> Markup {
    html! { span.key { svg width="14" height="14" aria-hidden="true" { (sample) } (name.to_string()) } " " }
}

fn cell(class: impl ToString) -> Markup {
    html! { rect class=(class.to_string()) x="1" y="1" width="12" height="12" {} }
}

fn across(share: f64) -> String {
    format!("{}%", (share * 100.0).round() / 100.0)
}

fn pointer(axis: &Axis, reach: usize) -> Markup {
    let Some((stretch, label)) = &axis.pointer else { return html! {} };
    let (start, width) = axis.extent(stretch);
    let middle = start + width / 2.0;
    let (x, anchor) = match middle {
        ..25.0 => (start, "start"),
        75.0.. => (start + width, "end"),
        _ => (middle, "middle"),
    };
    html! {
        text class={ "pointer " (anchor) } x=(across(x)) y="-10" { (clipped(label, 24)) }
        rect.pointer x=(across(start)) y="-6" width=(across(width)) height="3" {}
        @if reach > 0 { (axis.bar("band", stretch, 0, reach)) }
    }
}

/// Which verdicts were seen in each cell. In a long history, a cell stands for many builds.
fn cells(axis: &Axis, verdicts: &[(Range<usize>, RunVerdict)]) -> Vec<[bool; 3]> {
    let count = axis.length.clamp(1, MOST_CELLS);
    let cell = |position: usize| {
        let scaled = position as u128 * count as u128 / axis.length.max(1) as u128;
        scaled.min(count as u128 - 1) as usize
    };
    let mut cells = vec![[false; 3]; count];
    for (stretch, verdict) in verdicts.iter().filter(|(stretch, _)| !stretch.is_empty()) {
        if let Some(kind) = VERDICTS.iter().position(|known| known == verdict) {
            let covered = &mut cells[cell(stretch.start)..=cell(stretch.end - 1)];
            covered.iter_mut().for_each(|seen| seen[kind] = true);
        }
    }
    cells
}

/// What has no verdict was not asked.
pub fn strip(axis: &Axis, caption: Text, verdicts: &[(Range<usize>, RunVerdict)]) -> Markup {
    let cells = cells(axis, verdicts);
    let pitch = 100.0 / cells.len() as f64;
    // Gaps tell builds apart. Where a cell is not one build, like cells are joined.
    let is_exact = axis.length <= MOST_CELLS;
    let gap = if is_exact { (pitch * 0.25).min(0.5) } else { 0.0 };
    let mut at = 0;
    let groups = cells.chunk_by(|a, b| !is_exact && a == b).map(|group| {
        let x = across(at as f64 * pitch + gap / 2.0);
        let width = across(group.len() as f64 * pitch - gap);
        at += group.len();
        let seen = VERDICTS.into_iter().zip(group[0]).filter_map(|(it, seen)| seen.then_some(it));
        let seen: Vec<_> = seen.collect();
        html! {
            @if seen.is_empty() {
                rect.unasked x=(x) y=(STRIP_HEIGHT / 2 - 3) width=(width) height="6" {}
            }
            @for (layer, verdict) in seen.iter().enumerate() {
                @let height = STRIP_HEIGHT / seen.len();
                rect class=(verdict) x=(x) y=(layer * height) width=(width) height=(height) {}
            }
        }
    });
    let legend = html! {
        @for (kind, verdict) in VERDICTS.iter().enumerate() {
            @if cells.iter().any(|seen| seen[kind]) { (key(verdict, cell(verdict))) }
        }
        @if cells.contains(&[false; 3]) {
            (key("not asked", html! { rect.unasked y="4" width="14" height="6" {} }))
        }
    };
    axis.figure("strip", STRIP_HEIGHT, caption, [html! { @for it in groups { (it) } }, legend])
}

/// A ring, a dot or a question mark, which need no colour to be told apart.
fn mark(verdict: RunVerdict, x: &str, y: usize) -> Markup {
    html! {
        @match verdict {
            Good | Bad => circle class=(verdict) cx=(x) cy=(y) r="5" {},
            Unknown => text.query x=(x) y=(y + 5) { "?" },
            _ => text.middle x=(x) y=(y + 4) { "×" },
        }
    }
}

/// What was left in doubt after each of these probes, which come with their labels.
pub fn funnel(axis: &Axis, caption: Text, steps: &[(String, &Probe)]) -> Markup {
    let shown = steps.len().min(MOST_STEPS);
    let drawing = html! {
        text.end x="100%" dx="60" y="-10" { "left" }
        @for line in 0..shown {
            // An even sample of a long search, with its first and its last step.
            @let (label, step) = &steps[line * (steps.len() - 1) / (shown - 1).max(1)];
            @let y = line * STEP_HEIGHT;
            text x="-126" y=(y + 14) { (clipped(&format!("#{:<2} {label}", step.number), 16)) }
            rect.unasked y=(y + 9) width="100%" height="1" {}
            @if let Some(doubt) = &step.doubt { (axis.bar("doubt", doubt, y + 3, 13)) }
            @if let Some((at, seen)) = step.place.zip(step.verdict) { (mark(seen, &axis.centre(at), y + 9)) }
            @if let Some(left) = step.left { text.end x="100%" dx="60" y=(y + 14) { (left) } }
        }
    };
    let legend = html! {
        @for verdict in [Good, Bad, Unknown, Cancelled, Aborted] {
            @if steps.iter().any(|(_, it)| it.verdict == Some(verdict)) { (key(verdict, mark(verdict, "7", 7))) }
        }
        (key("still in doubt", cell("doubt")))
    };
    axis.figure("funnel", shown * STEP_HEIGHT, caption, [drawing, legend])
}

fn plot(axis: &Axis, caption: Text, scale: [String; 2], marks: Markup) -> Markup {
    let drawing = html! {
        @for (label, y) in scale.iter().zip([PLOT_HEIGHT, 0]) {
            rect.unasked y=(y) width="100%" height="1" {}
            text.end x="-8" y=(y + 4) { (label) }
        }
        (marks)
    };
    axis.figure("plot", PLOT_HEIGHT, caption, [drawing, html! {}])
}

/// A place, a value, and how many runs it stands for.
pub type Dot = (usize, f64, usize);
/// A stretch with its level, or with its probability.
pub type Level = (Range<usize>, f64);

/// Without a `unit`, the values are shares, from 0 to 1.
pub fn scatter(
    axis: &Axis,
    said: Text,
    dots: &[Dot],
    lines: &[Level],
    unit: Option<Unit>,
) -> Markup {
    let (low, high) = if unit.is_none() { (0.0, 1.0) } else { bounds(dots, lines) };
    let down = |value: f64| {
        let share = if high > low { (high - value) / (high - low) } else { 0.5 };
        (share.clamp(0.0, 1.0) * PLOT_HEIGHT as f64).round() as usize
    };
    // Dots that would cover each other are drawn once.
    let dots = dots.iter().map(|&(place, value, runs)| {
        let x = (axis.share(place as f64 + 0.5) * 4.0).round() as usize;
        let radius = (2.0 + (runs as f64).sqrt()).min(9.0) as usize;
        (x, down(value) / 2 * 2, radius, !(low..=high).contains(&value))
    });
    let marks = html! {
        @for (x, y, radius, is_outside) in dots.collect::<BTreeSet<_>>() {
            @let x = across(x as f64 / 4.0);
            @if is_outside { text.middle x=(x) y=(y + 4) { "×" } }
            @else { circle.dot cx=(x) cy=(y) r=(radius) {} }
        }
        @for (stretch, level) in lines { (axis.bar("level", stretch, down(*level), 2)) }
    };
    // Any other unit may be too long for the margin, and stands in the caption.
    let unit = unit.map(|unit| if unit == Unit::Time { unit } else { Unit::Unknown });
    let label = |value| unit.as_ref().map_or_else(|| percent(value), |unit| unit.show(value));
    plot(axis, said, [low, high].map(label), marks)
}

/// The range of the values without the far outliers, which would flatten the step.
fn bounds(dots: &[Dot], levels: &[Level]) -> (f64, f64) {
    let mut values: Vec<f64> = dots.iter().map(|(_, value, _)| *value).collect();
    values.sort_by(f64::total_cmp);
    let tenth = values.len() / 10;
    let levels = levels.iter().map(|(_, level)| *level);
    let span = |values: &mut dyn Iterator<Item = f64>| {
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
    };
    let usual = values[tenth..values.len() - tenth].iter().copied();
    let (low, high) = span(&mut usual.chain(levels.clone()));
    let near = low - (high - low)..=high + (high - low);
    span(&mut values.into_iter().filter(|value| near.contains(value)).chain(levels))
}

pub fn bars(axis: &Axis, caption: Text, chances: &[Level]) -> Markup {
    let marks = html! {
        @for (stretch, chance) in chances {
            @let height = (chance.clamp(0.0, 1.0) * PLOT_HEIGHT as f64).round() as usize;
            @if height > 0 { (axis.bar("chance", stretch, PLOT_HEIGHT - height, height)) }
        }
    };
    plot(axis, caption, [0.0, 1.0].map(percent), marks)
}
