//! Exact sums over the ancestors of every build at once.

use crate::{Graph, Roots};

const NONE: usize = usize::MAX;

/// A set of builds, prepared for adding up a mass over each one's ancestors within the set.
///
/// Each build hangs from its deepest parent, which makes a forest. A walk through that forest
/// keeps the current build's ancestors marked, so a merge costs only what its other parents add.
/// That is near-linear in histories that people make, where a walk from each merge is quadratic.
#[derive(Clone, Debug)]
pub struct AncestorSums {
    /// The members by their places in the set, each with its deepest parent first.
    pub(crate) graph: Graph,
    first_child: Vec<usize>,
    next_sibling: Vec<usize>,
}

impl AncestorSums {
    /// `members` ascend, and hold every build on a path between two of them.
    pub fn new(graph: &Graph, members: &[usize]) -> Self {
        let oldest = members.first().copied().unwrap_or(0);
        let mut index = vec![NONE; members.last().map_or(0, |newest| newest + 1 - oldest)];
        let (mut depth, mut parents) = (Vec::with_capacity(members.len()), Vec::new());
        let mut sums = Self {
            graph: Graph::new(Roots::default()),
            first_child: vec![NONE; members.len()],
            next_sibling: vec![NONE; members.len()],
        };
        for (member, &build) in members.iter().enumerate() {
            index[build - oldest] = member;
            let inside = graph.parents(build).iter().filter_map(|parent| {
                Some(index[parent.checked_sub(oldest)?]).filter(|&parent| parent != NONE)
            });
            parents.extend(inside);
            parents.sort_by_key(|&parent| std::cmp::Reverse(depth[parent]));
            depth.push(parents.first().map_or(0_usize, |&deepest| depth[deepest] + 1));
            if let Some(&deepest) = parents.first() {
                sums.next_sibling[member] = sums.first_child[deepest];
                sums.first_child[deepest] = member;
            }
            sums.graph.push(parents.drain(..));
        }
        sums
    }

    /// For each member, its own `mass` plus that of its children.
    pub(crate) fn with_children(&self, mass: &[f64]) -> Vec<f64> {
        let mut sums = mass.to_vec();
        for (child, mass) in mass.iter().enumerate() {
            self.graph.parents(child).iter().for_each(|&parent| sums[parent] += mass);
        }
        sums
    }

    /// For each member, its own `mass` plus that of its ancestors. Both go by the members' order.
    pub fn of(&self, mass: &[f64]) -> Vec<f64> {
        let members = self.graph.size();
        let mut sums = vec![0.0; members];
        let mut marked = vec![false; members];
        let mut trail = Vec::new();
        // Each visit remembers how much of the trail belongs to the build that it hangs from.
        let roots = (0..members).filter(|&member| self.graph.parents(member).is_empty());
        let mut visits: Vec<(usize, usize)> = roots.map(|root| (root, 0)).collect();
        while let Some((member, inherited)) = visits.pop() {
            for left_behind in trail.drain(inherited..) {
                marked[left_behind] = false;
            }
            let mut sum = self.graph.parents(member).first().map_or(0.0, |&deepest| sums[deepest]);
            marked[member] = true;
            trail.push(member);
            let mut added = inherited;
            while let Some(&ancestor) = trail.get(added) {
                sum += mass[ancestor];
                for &parent in self.graph.parents(ancestor) {
                    if !std::mem::replace(&mut marked[parent], true) {
                        trail.push(parent);
                    }
                }
                added += 1;
            }
            sums[member] = sum;
            let mut child = self.first_child[member];
            while child != NONE {
                visits.push((child, trail.len()));
                child = self.next_sibling[child];
            }
        }
        sums
    }
}
