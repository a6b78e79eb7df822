//! Which parts of the file a probe holds. Journals store keys and set ids, so neither may change.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use firstbad_results::Role;

use super::pieces::{Pieces, end_of, joined, piece_of, pieces_of};

/// A set of pieces in [`Sets`], named by a digest that is the same in every run. 0 is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SetId(u64);

/// A set that many probes share, and one run more. It stays small however many rows are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fragment {
    pub fixed: SetId,
    pub run: Pieces,
    /// A row of `fixed` to leave out.
    pub without: Option<usize>,
}

impl Fragment {
    pub fn new(fixed: SetId, run: Pieces) -> Self {
        Self { fixed, run, without: None }
    }

    pub fn only(run: Pieces) -> Self {
        Self::new(SetId::default(), run)
    }
}

/// One run of the loader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    pub role: Role,
    pub fragment: Fragment,
}

impl Probe {
    /// Its name in a journal.
    pub fn key(&self) -> String {
        let Fragment { fixed, run, without } = &self.fragment;
        serde_json::json!([self.role, run.start, run.end, fixed.0, without]).to_string()
    }

    pub fn from_key(key: &str) -> Option<Self> {
        let (role, start, end, fixed, without) = serde_json::from_str(key).ok()?;
        Some(Self { role, fragment: Fragment { fixed: SetId(fixed), run: start..end, without } })
    }
}

/// A row with some cells of another in the place of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Swap {
    pub row: usize,
    pub donor: usize,
    /// Their columns, from 1 and ascending.
    pub columns: Vec<usize>,
}

/// Every set so far, each as an earlier set and one run or one swap.
#[derive(Default)]
pub struct Sets {
    links: Mutex<HashMap<SetId, (SetId, Pieces)>>,
    swaps: Mutex<HashMap<SetId, Swap>>,
}

fn mix(digest: u64, number: usize) -> u64 {
    (digest ^ (number as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sets {
    /// The same fragment, with one row changed.
    pub(super) fn swapped(&self, fragment: &Fragment, swap: Swap) -> Fragment {
        let numbers = [swap.row, swap.donor, 0].into_iter().chain(swap.columns.iter().copied());
        let fixed = SetId(numbers.fold(!fragment.fixed.0, mix));
        locked(&self.links).insert(fixed, (fragment.fixed, 0..0));
        locked(&self.swaps).insert(fixed, swap);
        Fragment { fixed, ..fragment.clone() }
    }

    pub fn swap(&self, fragment: &Fragment) -> Option<Swap> {
        locked(&self.swaps).get(&fragment.fixed).cloned()
    }

    pub fn with(&self, set: SetId, run: Pieces) -> SetId {
        if run.is_empty() {
            return set;
        }
        let id = SetId(mix(mix(set.0, run.start), run.end));
        locked(&self.links).insert(id, (set, run));
        id
    }

    /// The same fragment without `row`, if that is in its run.
    pub(super) fn without(&self, fragment: &Fragment, row: usize) -> Fragment {
        let Fragment { fixed, run, .. } = fragment;
        if !run.contains(&piece_of(row)) {
            return fragment.clone();
        }
        let earlier = self.with(*fixed, run.start..pieces_of(row).start);
        Fragment::new(earlier, end_of(row)..run.end)
    }

    /// The fragment's runs in file order, none empty and none touching the next.
    pub fn pieces(&self, fragment: &Fragment) -> Vec<Pieces> {
        let links = locked(&self.links);
        let chain = std::iter::successors(links.get(&fragment.fixed), |(set, _)| links.get(set));
        let left_out = fragment.without.map(pieces_of);
        let fixed = chain.map(|(_, run)| run).filter(|run| Some(*run) != left_out.as_ref());
        joined(fixed.chain([&fragment.run]).cloned().collect())
    }
}
