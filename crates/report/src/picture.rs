//! What the pictures show. Positions count builds or rows from 0.

use std::ops::Range;

use firstbad_results::RunVerdict;

use crate::document::Text;

pub struct Picture {
    pub caption: Text,
    pub axis: Axis,
    pub shape: Shape,
}

/// The builds or the rows, from left to right.
#[derive(Clone)]
pub struct Axis {
    pub length: usize,
    pub first: String,
    pub last: String,
    /// The culprit or the suspects, with a label.
    pub pointer: Option<(Range<usize>, String)>,
}

pub enum Shape {
    /// The verdicts; what has none was not asked.
    Strip(Vec<(Range<usize>, RunVerdict)>),
    /// What was left in doubt after each probe.
    Funnel(Vec<Step>),
    Scatter(Scatter),
    /// The probability of each stretch.
    Bars(Vec<(Range<usize>, f64)>),
}

pub struct Step {
    pub label: String,
    pub asked: Option<usize>,
    pub verdict: RunVerdict,
    pub doubt: Option<Range<usize>>,
    pub left: Option<usize>,
}

pub struct Scatter {
    pub dots: Vec<Dot>,
    /// The estimates on either side of the culprit.
    pub levels: Vec<(Range<usize>, f64)>,
    /// The values are shares, from 0 to 1.
    pub is_share: bool,
}

pub struct Dot {
    pub position: usize,
    pub value: f64,
    /// How many runs it stands for.
    pub runs: usize,
}

/// The positions from `first` to `last`, both included.
pub fn stretch(first: usize, last: usize) -> Range<usize> {
    first..last.saturating_add(1)
}

/// Four significant digits: more would be noise.
pub fn figure(value: f64) -> String {
    let size = value.abs();
    if value == 0.0 {
        "0".to_owned()
    } else if (1e-4..1e9).contains(&size) {
        format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize)
    } else {
        format!("{value:.3e}")
    }
}

/// A probability, never rounded up to a certainty.
pub fn chance(probability: f64) -> String {
    match probability {
        0.999.. => "over 99.9%".to_owned(),
        ..0.001 => "under 0.1%".to_owned(),
        _ => format!("{:.1}%", per_mille(probability) / 10.0),
    }
}

/// The chance of the opposite, rounded up.
pub fn chance_against(probability: f64) -> String {
    match probability {
        0.999.. | ..0.001 => chance(1.0 - probability),
        _ => format!("{:.1}%", (1000.0 - per_mille(probability)) / 10.0),
    }
}

/// Rounded down, so that no answer looks surer than it is.
fn per_mille(probability: f64) -> f64 {
    (probability * 1000.0 + 1e-9).floor()
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}
