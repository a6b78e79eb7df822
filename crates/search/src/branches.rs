//! Where a bug that was since fixed makes a bad verdict say nothing.

use crate::Graph;
use crate::math::distinct;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Descent {
    Unrelated,
    FromTheBug,
    FromItsFix,
}

/// The descendants of commits that are bad although a descendant is good, less those that descend
/// from such a good commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Branches(Vec<bool>);

impl Branches {
    /// Whether a history can have any. On a line, bad before good is a contradiction.
    pub fn can_be_in(graph: &Graph) -> bool {
        graph.builds().start > 0 || graph.has_merges()
    }

    pub fn new(graph: &Graph, carriers: &[usize], is_good: impl Fn(usize) -> bool) -> Self {
        let mut marks = Vec::new();
        for &carrier in carriers {
            marks.resize(graph.size(), false);
            let mut descents = vec![Descent::Unrelated; graph.size()];
            (descents[carrier], marks[carrier]) = (Descent::FromTheBug, true);
            for build in carrier + 1..graph.size() {
                let parents = graph.parents(build).iter().map(|&parent| descents[parent]);
                descents[build] = match parents.max().unwrap_or(Descent::Unrelated) {
                    Descent::FromTheBug if is_good(build) => Descent::FromItsFix,
                    inherited => inherited,
                };
                marks[build] |= descents[build] == Descent::FromTheBug;
            }
        }
        Self(marks)
    }

    pub fn hold(&self, build: usize) -> bool {
        self.0.get(build) == Some(&true)
    }

    /// What must be run before `candidates`, which ascend, are blamed: their parents outside them,
    /// and the last commit of each branch that is merged among them. The newest comes first.
    pub fn edge_of(&self, graph: &Graph, candidates: &[usize]) -> Vec<usize> {
        let mut edge = Vec::new();
        for &build in candidates {
            edge.extend(graph.parents(build).iter().copied().filter(|&parent| {
                candidates.binary_search(&parent).is_err() || self.hold(parent) && !self.hold(build)
            }));
        }
        distinct(edge).into_iter().rev().collect()
    }
}
