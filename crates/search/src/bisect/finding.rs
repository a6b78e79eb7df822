//! What the plain search knows, at any moment.

use super::Bisect;
use crate::Verdict;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The culprit was seen bad, and each of its parents is good. A root commit has none.
    Found {
        culprit: usize,
        last_good: Option<usize>,
    },
    /// The culprit is one of several.
    Range(Sides),
    /// No build was seen good, or none bad.
    Undecided(Sides),
    NoBoundary(Premise),
    Unstable(Unstable),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    pub last_good: Option<usize>,
    pub first_bad: Option<usize>,
    /// Ascending. A root among them stands for its ancestors too.
    pub candidates: Vec<usize>,
}

/// The end that was not what it was taken to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Premise {
    GoodEndIsBad(usize),
    BadEndIsGood(usize),
    BaseIsBad(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unstable {
    /// `bad` is an ancestor of `good`.
    Contradiction {
        bad: usize,
        good: usize,
    },
    Changed {
        build: usize,
        was: Verdict,
        verdict: Verdict,
    },
}

impl Bisect<'_> {
    pub fn finding(&self) -> Finding {
        if let Some(premise) = self.false_premise {
            return Finding::NoBoundary(premise);
        } else if let Some(unstable) = self.unstable {
            return Finding::Unstable(unstable);
        }
        let candidates = [self.doubtful_roots(), self.open.clone()].concat();
        let first_bad = Some(self.tip).filter(|&tip| self.verdicts[tip] == Some(Verdict::Bad));
        if first_bad.is_none() || self.newest_good.is_none() {
            return Finding::Undecided(Sides {
                last_good: self.newest_good,
                first_bad,
                candidates,
            });
        }
        let last_good = self.open.iter().find_map(|&oldest| self.good_parent(oldest));
        match candidates[..] {
            [culprit] => Finding::Found { culprit, last_good },
            _ => Finding::Range(Sides { last_good, first_bad, candidates }),
        }
    }

    /// The first parent that is cleared; one that was itself unknown only if there is no other.
    fn good_parent(&self, build: usize) -> Option<usize> {
        let cleared = self.graph.parents(build).iter().copied().filter(|&p| self.cleared[p]);
        cleared.min_by_key(|&parent| self.verdicts[parent] == Some(Verdict::Unknown))
    }
}
