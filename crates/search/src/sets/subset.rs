//! Some of a search's items, by their numbers.

use std::ops::Range;

use fixedbitset::FixedBitSet;

/// A bit for each item of the search.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subset(FixedBitSet);

impl Subset {
    pub fn none_of(count: usize) -> Self {
        Self(FixedBitSet::with_capacity(count))
    }

    pub fn all_of(count: usize) -> Self {
        Self::none_of(count).with(0..count)
    }

    pub fn with(&self, items: impl IntoIterator<Item = usize>) -> Self {
        self.set(items, true)
    }

    pub fn without(&self, items: impl IntoIterator<Item = usize>) -> Self {
        self.set(items, false)
    }

    fn set(&self, items: impl IntoIterator<Item = usize>, is_in: bool) -> Self {
        let mut bits = self.0.clone();
        items.into_iter().for_each(|item| bits.set(item, is_in));
        Self(bits)
    }

    pub fn has(&self, item: usize) -> bool {
        self.0.contains(item)
    }

    pub fn count(&self) -> usize {
        self.0.count_ones(..)
    }

    /// In order.
    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.0.ones()
    }

    /// Those that `other` lacks, in order.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> {
        self.0.difference(&other.0)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    /// Its stretches of neighbours, in order.
    pub fn stretches(&self) -> Vec<Range<usize>> {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for item in self.items() {
            match stretches.last_mut() {
                Some(last) if last.end == item => last.end += 1,
                _ => stretches.push(item..item + 1),
            }
        }
        stretches
    }
}
