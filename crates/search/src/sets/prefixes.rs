//! The way through items that are equally likely and need nothing of each other.
//!
//! A round bisects the prefixes of a failing set for the last item that the failure needs. That item
//! is kept, and the next round is about those before it. It ends when the kept items fail alone.

use super::Subset;

#[derive(Clone)]
pub struct Prefixes {
    count: usize,
    kept: Subset,
    /// How many items come before the kept ones.
    before: usize,
    /// The kept items fail with the first `failing` others. With the first `passing` they pass.
    passing: usize,
    failing: usize,
}

impl Prefixes {
    pub fn new(count: usize) -> Self {
        Self { count, kept: Subset::none_of(count), before: count, passing: 0, failing: count }
    }

    /// The kept items, and those in doubt in this round.
    pub fn left(&self) -> usize {
        self.kept.count() + self.failing - self.passing
    }

    /// `None` once the kept items have failed.
    pub fn next(&self) -> Option<Subset> {
        match self.failing - self.passing {
            0 => None,
            1 => Some(self.kept.with([self.passing])),
            _ => Some(self.kept.with(0..self.cut())),
        }
    }

    /// Takes in whether the [`next`](Self::next) subset fails.
    pub fn learn(&mut self, fails: bool) {
        match (self.failing - self.passing, fails) {
            (1, _) => {
                (self.kept, self.before) = (self.kept.with([self.passing]), self.passing);
                (self.passing, self.failing) = (0, if fails { 0 } else { self.passing });
            }
            (_, true) => self.failing = self.cut(),
            (_, false) => self.passing = self.cut(),
        }
    }

    /// The prefix that is as likely as not to hold all that is still needed. The items before the
    /// kept ones are taken to be as rich in those as the rest were, but for four finds by luck.
    fn cut(&self) -> usize {
        let passed = (self.count - self.before) as f64;
        let richness = self.kept.count().saturating_sub(4) as f64 / passed.max(1.0);
        let expected = (richness * self.before as f64).max(1.0);
        let low = self.passing as f64 / self.failing as f64;
        let cut = self.failing as f64 * ((1.0 + low.powf(expected)) / 2.0).powf(1.0 / expected);
        (cut.round() as usize).clamp(self.passing + 1, self.failing - 1)
    }
}
