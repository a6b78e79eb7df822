//! The few of many items that fail together: of a list, of the rows before a row, or of its cells.
//!
//! A round bisects the prefixes of a failing set for the last item that the failure needs. That item
//! is kept, and the next round is about those before it. It ends when the kept items fail alone.

#[derive(Clone, Default)]
pub struct Minimiser {
    count: usize,
    /// Ascending.
    pub kept: Vec<usize>,
    /// The kept items fail with the first `failing` others. With the first `passing` they pass.
    passing: usize,
    pub failing: usize,
    /// Whether an item has just been kept, so that they may now fail alone.
    has_grown: bool,
}

impl Minimiser {
    /// All `count` items are known to fail, and none of them to pass.
    pub fn new(count: usize) -> Self {
        let mut minimiser = Self { count, ..Self::default() };
        minimiser.narrow(0, count);
        minimiser
    }

    /// The kept items, and those in doubt in this round.
    pub fn left(&self) -> usize {
        self.kept.len() + if self.has_grown { 0 } else { self.failing - self.passing }
    }

    /// How many of the first items to try beside the kept ones. `None` once those have failed alone.
    pub fn next(&self) -> Option<usize> {
        (self.failing > 0).then(|| if self.has_grown { 0 } else { self.cut() })
    }

    /// Takes in whether the kept items fail with the first `prefix` others.
    pub fn learn(&mut self, prefix: usize, fails: bool) {
        if fails { self.narrow(self.passing, prefix) } else { self.narrow(prefix, self.failing) }
    }

    /// Goes on until it has ended or keeps the `most` items. Gives those of `all` that still fail.
    pub fn run<E>(
        mut self,
        all: &[usize],
        most: usize,
        mut fails: impl FnMut(&[usize]) -> Result<bool, E>,
    ) -> Result<Vec<usize>, E> {
        let with_first = |it: &Self, prefix: usize| {
            Vec::from_iter((0..prefix).chain(it.kept.iter().copied()).map(|place| all[place]))
        };
        while let Some(prefix) = self.next().filter(|_| self.kept.len() < most) {
            let has_failed = fails(&with_first(&self, prefix))?;
            self.learn(prefix, has_failed);
        }
        Ok(with_first(&self, self.failing))
    }

    /// Takes in the longest prefix that passes, and the shortest that fails.
    pub fn narrow(&mut self, passing: usize, failing: usize) {
        (self.passing, self.failing, self.has_grown) = (passing, failing, false);
        if self.failing == self.passing + 1 {
            self.kept.insert(0, self.passing);
            (self.passing, self.failing, self.has_grown) = (0, self.passing, true);
        }
    }

    /// The prefix that is as likely as not to hold all that is still needed. The items before the
    /// kept ones are taken to be as rich in those as the rest were, but for four finds by luck.
    fn cut(&self) -> usize {
        let before = self.kept.first().copied().unwrap_or(self.count);
        let passed = (self.count - before) as f64;
        let richness = self.kept.len().saturating_sub(4) as f64 / passed.max(1.0);
        let expected = (richness * before as f64).max(1.0);
        let low = self.passing as f64 / self.failing as f64;
        let cut = self.failing as f64 * ((1.0 + low.powf(expected)) / 2.0).powf(1.0 / expected);
        (cut.round() as usize).clamp(self.passing + 1, self.failing - 1)
    }
}
