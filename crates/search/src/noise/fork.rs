//! The check of a culprit's parents that lie outside the search.
//!
//! The model takes such a parent to be like the good end that descends from it. If something got
//! better between the two, the first commit of the branch looks like a step that it never made.
//! An old parent may have any level, so each run counts only as high or low.

/// After this many unknowns in a row, the good end must vouch for the parent after all.
const PATIENCE: usize = 3;
/// Overturning the search takes this many times less doubt than upholding it.
const RELUCTANCE: f64 = 5.0;
/// No one run is taken as proof.
const LEAST_CHANCE: f64 = 0.01;

/// A sequential test of whether the parent is like the older or the newer side.
#[derive(Clone, Debug)]
pub struct Fork {
    pub parent: usize,
    cut: f64,
    /// The chance of a value above the cut, on the older and on the newer side.
    high: [f64; 2],
    doubt: f64,
    /// The odds that the parent is like the newer side.
    odds: f64,
    unknowns_in_a_row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForkState {
    Open,
    /// The parent is like the older builds, or cannot be judged.
    Upheld,
    AlreadyChanged,
}

impl Fork {
    /// `high` has the chances of a value above `cut`, on the older and on the newer side.
    pub fn new(parent: usize, (cut, high): (f64, [f64; 2]), confidence: f64) -> Self {
        let high = high.map(|high| LEAST_CHANCE + high * (1.0 - 2.0 * LEAST_CHANCE));
        Self { parent, cut, high, doubt: 1.0 - confidence, odds: 1.0, unknowns_in_a_row: 0 }
    }

    pub fn record(&mut self, build: usize, value: Option<f64>) {
        if build != self.parent || self.state() != ForkState::Open {
            return;
        }
        self.unknowns_in_a_row = if value.is_some() { 0 } else { self.unknowns_in_a_row + 1 };
        if let Some(value) = value {
            let [older, newer] =
                self.high.map(|high| if value > self.cut { high } else { 1.0 - high });
            self.odds *= newer / older;
        }
    }

    pub fn state(&self) -> ForkState {
        if self.odds >= RELUCTANCE / self.doubt {
            ForkState::AlreadyChanged
        } else if self.odds <= self.doubt || self.unknowns_in_a_row >= PATIENCE {
            ForkState::Upheld
        } else {
            ForkState::Open
        }
    }
}

/// The value that best tells the two sides apart, and the share of each that lies above it.
pub fn best_cut(mut sides: [Vec<f64>; 2]) -> (f64, [f64; 2]) {
    let mut all = sides.concat();
    for values in sides.iter_mut().chain([&mut all]) {
        values.sort_by(f64::total_cmp);
    }
    let shares = |cut: f64| {
        sides.each_ref().map(|side| {
            let above = side.len() - side.partition_point(|&value| value <= cut);
            (above as f64 + 0.5) / (side.len() as f64 + 1.0)
        })
    };
    let gap = |(_, [older, newer]): &(f64, [f64; 2])| (newer - older).abs();
    // The middle of two neighbouring numbers may round up to the higher.
    let cuts = all.windows(2).map(|pair| pair[0].midpoint(pair[1]).min(pair[1].next_down()));
    let best = cuts.map(|cut| (cut, shares(cut))).min_by(|a, b| gap(b).total_cmp(&gap(a)));
    best.unwrap_or((0.0, [0.5; 2]))
}
