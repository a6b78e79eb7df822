//! The hypotheses, grouped so that the data is weighed once for all that explain it alike.

use crate::Graph;

/// The prior probability that no candidate is the culprit. It is a choice: people mostly search when
/// something did change.
pub const UNCHANGED: f64 = 0.2;

/// Hypotheses that agree on which of the builds with data have changed.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// Ascending.
    pub candidates: Vec<usize>,
    /// Roots: the change came with that root or before it, so no candidate is to blame.
    pub roots: Vec<usize>,
    /// Whether "no build has changed" is here.
    pub never: bool,
    /// For each sample, whether its build has changed.
    pub changed: Vec<bool>,
}

impl Cell {
    /// Whether "nothing changed" is among its hypotheses.
    pub fn acquits(&self) -> bool {
        self.never || !self.roots.is_empty()
    }

    pub fn holds(&self, build: usize) -> bool {
        self.candidates.binary_search(&build).is_ok() || self.roots.binary_search(&build).is_ok()
    }

    pub fn builds(&self) -> impl Iterator<Item = usize> {
        self.roots.iter().chain(&self.candidates).copied()
    }
}

/// All cells, by their oldest build.
#[derive(Clone, Debug)]
pub struct Cells {
    pub all: Vec<Cell>,
    pub size: usize,
    pub candidate_prior: f64,
    pub root_prior: f64,
}

impl Cells {
    pub fn new(graph: &Graph) -> Self {
        let before_bad = graph.ancestors(graph.bad_end());
        let mut testable = vec![false; graph.size()];
        for end in (graph.bases().start..graph.good_ends().end).filter(|&end| before_bad[end]) {
            graph.mark_ancestors(end, &mut testable);
        }
        let roots: Vec<usize> = (0..graph.size()).filter(|&root| testable[root]).collect();
        let candidates = graph.candidates().collect();
        Self {
            size: graph.size(),
            candidate_prior: (1.0 - UNCHANGED) / graph.candidates().len().max(1) as f64,
            root_prior: UNCHANGED / 2.0 / roots.len().max(1) as f64,
            all: vec![Cell { candidates, roots, never: true, changed: Vec::new() }],
        }
    }

    /// Drops the hypotheses that blame one of these builds.
    pub fn acquit(&mut self, builds: &[bool]) {
        self.all.iter_mut().for_each(|cell| cell.candidates.retain(|&build| !builds[build]));
    }

    /// The prior probability of the cell's ways to say that nothing changed.
    pub fn unchanged_prior(&self, cell: &Cell) -> f64 {
        cell.roots.len() as f64 * self.root_prior + f64::from(cell.never) * UNCHANGED / 2.0
    }

    pub fn prior(&self, cell: &Cell) -> f64 {
        cell.candidates.len() as f64 * self.candidate_prior + self.unchanged_prior(cell)
    }

    /// Makes room for a new sample, from the build that has these `ancestors`.
    pub fn split(&mut self, ancestors: &[bool]) {
        for mut cell in std::mem::take(&mut self.all) {
            let older = |builds: &mut Vec<usize>| -> Vec<usize> {
                builds.extract_if(.., |&mut build| ancestors[build]).collect()
            };
            let changed = Cell {
                candidates: older(&mut cell.candidates),
                roots: older(&mut cell.roots),
                never: false,
                changed: [&cell.changed[..], &[true]].concat(),
            };
            cell.changed.push(false);
            let filled = |cell: &Cell| cell.acquits() || !cell.candidates.is_empty();
            self.all.extend([changed, cell].into_iter().filter(filled));
        }
        self.all.sort_by_key(|cell| cell.builds().next().unwrap_or(usize::MAX));
    }
}
