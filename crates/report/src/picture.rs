//! What the pictures show. Positions count builds or rows from 0.

use std::ops::Range;

use firstbad_verdict::RunVerdict;
use firstbad_words::Text;
use firstbad_words::numbers::Unit;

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
    pub unit: Unit,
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
