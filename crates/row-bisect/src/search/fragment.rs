//! Which parts of the file a probe holds.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use firstbad_cli::text::some_of;
use firstbad_results::RowRole;

/// A run of the pieces between header and footer. Piece 2r - 1 is row r, and piece 2r - 2 is the
/// blank lines before it, which are mostly none. The last piece is the blank lines at the end.
pub type Pieces = Range<usize>;

/// A row with the blank lines that travel with it.
pub fn pieces_of(row: usize) -> Pieces {
    2 * row - 2..2 * row
}

pub fn rows_in(pieces: &[Pieces]) -> usize {
    pieces.iter().map(|run| run.end / 2 - run.start / 2).sum()
}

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    pub role: RowRole,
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

/// Every set so far, each as an earlier set and one run.
#[derive(Default)]
pub struct Sets(Mutex<HashMap<SetId, (SetId, Pieces)>>);

impl Sets {
    fn links(&self) -> MutexGuard<'_, HashMap<SetId, (SetId, Pieces)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with(&self, set: SetId, run: Pieces) -> SetId {
        if run.is_empty() {
            return set;
        }
        let mix = |digest: u64, number: usize| {
            (digest ^ (number as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        let id = SetId(mix(mix(set.0, run.start), run.end));
        self.links().insert(id, (set, run));
        id
    }

    /// The fragment's runs in file order, none empty and none touching the next.
    pub fn pieces(&self, fragment: &Fragment) -> Vec<Pieces> {
        let links = self.links();
        let chain = std::iter::successors(links.get(&fragment.fixed), |(set, _)| links.get(set));
        let left_out = fragment.without.map(pieces_of);
        let fixed = chain.map(|(_, run)| run).filter(|run| Some(*run) != left_out.as_ref());
        let mut runs: Vec<_> = fixed.chain([&fragment.run]).cloned().collect();
        runs.retain(|run| !run.is_empty());
        runs.sort_by_key(|run| run.start);
        runs.dedup_by(|next, run| {
            let touches = run.end == next.start;
            run.end = if touches { next.end } else { run.end };
            touches
        });
        runs
    }
}

/// Such as `rows 1-2048 without row 17`.
pub fn in_words(pieces: &[Pieces], has_blank_before: impl Fn(usize) -> bool) -> String {
    let (mut held, mut bare): (Vec<[usize; 2]>, Vec<_>) = Default::default();
    for run in pieces.iter().filter(|run| run.end / 2 > run.start / 2) {
        let first = run.start / 2 + 1;
        if run.start % 2 == 1 && has_blank_before(first) {
            bare.push([first, first]);
        }
        match held.last_mut() {
            Some([_, last]) if *last + 1 == first => *last = run.end / 2,
            _ => held.push([first, run.end / 2]),
        }
    }
    let gaps: Vec<_> = held.windows(2).map(|pair| [pair[0][1] + 1, pair[1][0] - 1]).collect();
    let mut words = match held[..] {
        [] => "the header".to_owned(),
        [[first, _], .., [_, last]] if size(&gaps) < size(&held) => {
            format!("{} without {}", listed(&[[first, last]]), listed(&gaps))
        }
        _ => listed(&held),
    };
    if pieces.last().is_some_and(|run| run.end % 2 == 1) {
        words += " and the next blank line";
    }
    match bare.len() {
        0 => words,
        1 => format!("{words}, less the blank line before {}", listed(&bare)),
        _ => format!("{words}, less the blank lines before {}", listed(&bare)),
    }
}

fn size(spans: &[[usize; 2]]) -> usize {
    spans.iter().map(|[first, last]| last - first + 1).sum()
}

fn listed(spans: &[[usize; 2]]) -> String {
    let name = |[first, last]: &[usize; 2]| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let names: Vec<_> = spans.iter().map(name).collect();
    format!("{} {}", if size(spans) == 1 { "row" } else { "rows" }, some_of(&names, 5))
}
