//! The test of whether one build is like the older or the newer side.
//!
//! The model takes a parent to be like any unchanged build that descends from it. If something got
//! better between the two, the first commit of the branch looks like a step that it never made.
//! An old parent may have any level, so each run counts only as high or low. The tests of old
//! parents hold the cases that the limits must get right.

/// After this many unknowns in a row, a descendant must vouch for the build after all.
const PATIENCE: usize = 3;
/// Overturning the search takes this many times less doubt than upholding it.
const RELUCTANCE: f64 = 5.0;
/// No one run is taken as proof.
const LEAST_CHANCE: f64 = 0.01;

/// A value, and the chance of one above it on the older and on the newer side.
pub type Cut = (f64, [f64; 2]);

/// A sequential test.
#[derive(Clone, Debug, Default)]
pub struct Fork {
    pub build: usize,
    cut: f64,
    /// The chance of a value above the cut, on the older and on the newer side.
    high: [f64; 2],
    doubt: f64,
    /// For the build being like the newer side.
    pub log_odds: f64,
    unknowns_in_a_row: usize,
    /// The model takes it for the culprit, and not for a build before that.
    is_suspect: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForkState {
    Open,
    /// It is as the model says, or cannot be judged.
    Upheld,
    AlreadyChanged,
    /// The suspect is like the older builds.
    Innocent,
}

impl Fork {
    pub fn new(
        build: usize,
        (cut, high): Cut,
        confidence: f64,
        answers: impl Iterator<Item = Option<f64>>,
    ) -> Self {
        let high = high.map(|high| LEAST_CHANCE + high * (1.0 - 2.0 * LEAST_CHANCE));
        let doubt = 1.0 - confidence;
        let mut fork = Self { build, cut, high, doubt, ..Self::default() };
        answers.for_each(|value| fork.weigh(value));
        fork
    }

    pub fn of_suspect(self) -> Self {
        Self { is_suspect: true, ..self }
    }

    pub fn record(&mut self, build: usize, value: Option<f64>) {
        if build == self.build && self.state() == ForkState::Open {
            self.weigh(value);
        }
    }

    fn weigh(&mut self, value: Option<f64>) {
        self.unknowns_in_a_row = if value.is_some() { 0 } else { self.unknowns_in_a_row + 1 };
        if let Some(value) = value {
            let [older, newer] =
                self.high.map(|high| if value > self.cut { high } else { 1.0 - high });
            self.log_odds += (newer / older).ln();
        }
    }

    /// Whether its own runs show it to be like the older builds.
    pub fn is_cleared(&self) -> bool {
        self.log_odds <= self.doubt.ln()
    }

    pub fn state(&self) -> ForkState {
        let against = if self.is_suspect { -self.log_odds } else { self.log_odds };
        if against >= (RELUCTANCE / self.doubt).ln() {
            if self.is_suspect { ForkState::Innocent } else { ForkState::AlreadyChanged }
        } else if against <= self.doubt.ln() || self.unknowns_in_a_row >= PATIENCE {
            ForkState::Upheld
        } else {
            ForkState::Open
        }
    }
}

/// The value that best tells the two sides apart, and the share of each that lies above it.
pub fn best_cut(mut sides: [Vec<f64>; 2]) -> Cut {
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
