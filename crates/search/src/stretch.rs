//! The part of a history that a look-back has come to.

use crate::Graph;

/// An older build, and the builds after it up to a newer one, as a graph of their own.
#[derive(Clone, Debug)]
pub struct Stretch {
    graph: Graph,
    builds: Vec<usize>,
}

impl Stretch {
    /// `older` becomes the good end, and stands for every parent that is left out.
    pub fn new(whole: &Graph, older: usize, newer: usize) -> Self {
        let (is_old, is_reached) = (whole.ancestors(older), whole.ancestors(newer));
        let after = whole.candidates().filter(|&build| is_reached[build] && !is_old[build]);
        let builds = [older].into_iter().chain(after).collect();
        let mut stretch = Self { graph: Graph::line(1), builds };
        for &build in &stretch.builds[1..] {
            let parents: Vec<_> =
                whole.parents(build).iter().map(|&parent| stretch.position(parent)).collect();
            stretch.graph.push(parents);
        }
        stretch
    }

    /// Its builds go by their [positions](Self::position).
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// For each position, the build's number in the whole history.
    pub fn builds(&self) -> &[usize] {
        &self.builds
    }

    /// The place of a build of the whole history; 0 for one that is left out.
    pub fn position(&self, build: usize) -> usize {
        self.builds[1..].binary_search(&build).map_or(0, |at| at + 1)
    }
}
