//! Which parts of the file a probe holds. Journals store keys and set ids, so neither may change.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::Mutex;

use firstbad_results::Role;
use firstbad_verdict::lock;

use super::pieces::{Pieces, end_of, joined, piece_of, pieces_of, rows_before, rows_in};

/// A set of pieces in [`Sets`], named by a digest that is the same in every run. 0 is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SetId(u64);

/// A set that many probes share, and one run more. It stays small however many rows are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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

    /// Without the blank lines before it.
    pub(super) fn of_row(row: usize) -> Self {
        Self::only(piece_of(row)..end_of(row))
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Swap {
    pub row: usize,
    pub donor: usize,
    /// Their columns, from 1 and ascending.
    pub columns: Vec<usize>,
}

/// A copy of the `donor` in the place of each of these rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StandIn {
    pub rows: Range<usize>,
    pub donor: usize,
}

/// What a fragment holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contents {
    /// In file order, none empty and none touching the next.
    pub pieces: Vec<Pieces>,
    /// They ascend, and their rows are among the `pieces`.
    pub stand_ins: Vec<StandIn>,
    pub swap: Option<Swap>,
    /// It is the very file that the user gets of these rows.
    pub is_as_written: bool,
}

impl Contents {
    pub fn rows(&self) -> usize {
        rows_in(&self.pieces)
    }
}

/// How a fragment differs from an earlier one.
#[derive(Clone)]
pub(super) enum Change {
    With(Pieces),
    /// This and the next take effect in their order, after all that is `With`.
    Without(Pieces),
    Back(Pieces),
    Cells(Swap),
    /// Each of so many rows that is left out gives way to a copy of the last one that is not,
    /// which keeps their order, or else of the first.
    Padded(usize),
    /// These two rows, which ascend, change places.
    Exchanged([usize; 2]),
    AsWritten,
    StandIn(StandIn),
}

/// Every set so far, each as an earlier set and one change.
#[derive(Default)]
pub struct Sets {
    links: Mutex<HashMap<SetId, (SetId, Change)>>,
    summaries: Mutex<HashMap<Fragment, (u64, usize)>>,
}

fn mix(digest: u64, number: usize) -> u64 {
    (digest ^ (number as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

impl Sets {
    pub(super) fn changed(&self, fragment: &Fragment, change: Change) -> Fragment {
        let old = fragment.fixed.0;
        let (start, numbers) = match &change {
            Change::With(run) | Change::Without(run) | Change::Back(run) if run.is_empty() => {
                return fragment.clone();
            }
            Change::With(run) => (old, vec![run.start, run.end]),
            Change::Cells(it) => (!old, [&[it.row, it.donor, 0], &it.columns[..]].concat()),
            Change::Without(run) => (!old, vec![0, 1, run.start, run.end]),
            Change::Back(run) => (!old, vec![0, 2, run.start, run.end]),
            Change::Padded(_) => (!old, vec![0, 3]),
            Change::Exchanged([row, other]) => (!old, vec![0, 4, *row, *other]),
            Change::AsWritten => (!old, vec![0, 5]),
            Change::StandIn(it) => (!old, vec![0, 6, it.rows.start, it.rows.end, it.donor]),
        };
        let fixed = SetId(numbers.into_iter().fold(start, mix));
        lock(&self.links).insert(fixed, (fragment.fixed, change));
        Fragment { fixed, ..fragment.clone() }
    }

    pub fn of(&self, pieces: &[Pieces]) -> Fragment {
        Fragment::new(
            pieces.iter().fold(SetId::default(), |set, run| self.with(set, run.clone())),
            0..0,
        )
    }

    pub fn swapped(&self, fragment: &Fragment, swap: Swap) -> Fragment {
        self.changed(fragment, Change::Cells(swap))
    }

    pub fn replaced(&self, fragment: &Fragment, row: usize, donor: usize) -> Fragment {
        self.changed(fragment, Change::StandIn(StandIn { rows: row..row + 1, donor }))
    }

    /// A file of so many `rows`, each of which is a copy of one.
    pub fn copies(&self, row: usize, rows: usize) -> Fragment {
        self.changed(&Fragment::of_row(row), Change::Padded(rows))
    }

    pub fn with(&self, set: SetId, run: Pieces) -> SetId {
        self.changed(&Fragment::new(set, 0..0), Change::With(run)).fixed
    }

    /// What `fragment` holds in its own places, and its changes from the first to the last.
    fn unfold(&self, fragment: &Fragment) -> (Vec<Pieces>, Vec<Change>) {
        let (links, left_out) = (lock(&self.links), fragment.without.map(pieces_of));
        let (mut pieces, mut changes) = (vec![fragment.run.clone()], Vec::new());
        for (_, change) in std::iter::successors(links.get(&fragment.fixed), |it| links.get(&it.0))
        {
            match change {
                Change::With(run) if Some(run) == left_out.as_ref() => {}
                Change::With(run) => pieces.push(run.clone()),
                _ => changes.push(change.clone()),
            }
        }
        changes.reverse();
        for change in &changes {
            if let Change::Back(run) = change {
                pieces.push(run.clone());
            } else if let Change::Without(hole) = change {
                let sides = |it: &Pieces| {
                    [it.start..it.end.min(hole.start), it.start.max(hole.end)..it.end]
                };
                pieces = pieces.iter().flat_map(sides).filter(|it| !it.is_empty()).collect();
            }
        }
        (joined(pieces), changes)
    }

    /// Its runs as in [`Contents`], without the places that only stand-ins fill.
    pub fn pieces(&self, fragment: &Fragment) -> Vec<Pieces> {
        self.unfold(fragment).0
    }

    /// A digest of its contents, and how many rows they have. With many culprits, those are long.
    pub fn summary(&self, fragment: &Fragment) -> (u64, usize) {
        *lock(&self.summaries).entry(fragment.clone()).or_insert_with(|| {
            let contents = self.contents(fragment);
            (BuildHasherDefault::<DefaultHasher>::new().hash_one(&contents), contents.rows())
        })
    }

    pub fn contents(&self, fragment: &Fragment) -> Contents {
        let (pieces, changes) = self.unfold(fragment);
        let mut it = Contents { pieces, ..Contents::default() };
        let mut places = Vec::new();
        for change in changes {
            match change {
                Change::Cells(swap) => it.swap = Some(swap),
                Change::StandIn(stand_in) => it.stand_ins.push(stand_in),
                Change::AsWritten => it.is_as_written = true,
                Change::Exchanged([row, other]) => it.stand_ins.extend(
                    [(row, other), (other, row)]
                        .map(|(row, donor)| StandIn { rows: row..row + 1, donor }),
                ),
                Change::Padded(rows) if rows_in(&it.pieces) > 0 => {
                    let held = it.pieces.iter().map(|run| [run.start, run.end].map(rows_before));
                    let held = Vec::from_iter(held.filter(|it| it[0] < it[1]));
                    let (mut next, mut donor) = (1, held[0][0] + 1);
                    for [before, last] in held.into_iter().chain([[rows; 2]]) {
                        if next <= before {
                            it.stand_ins.push(StandIn { rows: next..before + 1, donor });
                            places.push(end_of(next) - 1..end_of(before));
                        }
                        (next, donor) = (last + 1, last);
                    }
                }
                _ => {}
            }
        }
        it.stand_ins.sort_by_key(|it| it.rows.start);
        Contents { pieces: joined([it.pieces, places].concat()), ..it }
    }
}
