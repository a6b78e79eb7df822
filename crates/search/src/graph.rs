//! A history as a graph of numbered builds.

use std::ops::Range;

/// How many of a graph's first builds lie on the good side, by kind and in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roots {
    /// Ancestors of a good end from which some candidate branches off. They stand for all older
    /// history, and do not count as builds of the search.
    pub outside: usize,
    /// Merge bases of the bad end and those good ends that are not its ancestors.
    pub bases: usize,
    /// The builds taken to be good.
    pub good: usize,
}

/// Builds numbered so that parents come before children: the [`Roots`], then the candidates.
///
/// The last build is the bad end, and every candidate is its ancestor. Among the roots, an edge
/// means "ancestor" and not only "parent".
#[derive(Clone, Debug)]
pub struct Graph {
    roots: Roots,
    starts: Vec<usize>,
    parents: Vec<usize>,
}

impl Graph {
    /// A graph without builds, to be filled by [`push`](Self::push).
    pub fn new(roots: Roots) -> Self {
        Self { roots, starts: vec![0], parents: Vec::new() }
    }

    /// A history without merges, from the good end to the bad one.
    pub fn line(builds: usize) -> Self {
        let mut graph = Self::new(Roots { good: 1, ..Roots::default() });
        for build in 0..builds {
            graph.push(build.checked_sub(1));
        }
        graph
    }

    /// The same with no build taken to be good, so that a search [looks back](Self::looks_back).
    pub fn open_line(builds: usize) -> Self {
        Self { roots: Roots::default(), ..Self::line(builds) }
    }

    /// Whether it has no good end, so that a plain search must step back to find one.
    pub fn looks_back(&self) -> bool {
        self.roots.good == 0
    }

    /// The bad end, its first parent, and so on.
    pub(crate) fn main_line(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.bad_end()), |&child| self.parents(child).first().copied())
    }

    /// Adds the next build, its first parent first.
    pub fn push(&mut self, parents: impl IntoIterator<Item = usize>) {
        let build = self.size();
        self.parents.extend(parents);
        self.starts.push(self.parents.len());
        debug_assert!(self.parents(build).iter().all(|&parent| parent < build));
    }

    /// The number of builds, those outside included.
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// Its first parent comes first.
    pub fn parents(&self, build: usize) -> &[usize] {
        &self.parents[self.starts[build]..self.starts[build + 1]]
    }

    /// Those of its parents that lie [outside](Roots::outside) the search.
    pub fn outside_parents(&self, build: usize) -> impl Iterator<Item = usize> {
        self.parents(build).iter().copied().filter(|&parent| parent < self.roots.outside)
    }

    /// Every build but those outside.
    pub fn builds(&self) -> Range<usize> {
        self.roots.outside..self.size()
    }

    pub fn bases(&self) -> Range<usize> {
        self.roots.outside..self.roots.outside + self.roots.bases
    }

    pub fn good_ends(&self) -> Range<usize> {
        self.bases().end..self.bases().end + self.roots.good
    }

    /// The builds that may be the culprit before any probe.
    pub fn candidates(&self) -> Range<usize> {
        self.good_ends().end..self.size()
    }

    pub fn bad_end(&self) -> usize {
        self.size() - 1
    }

    /// Whether `build` is a good end, a merge base or the bad end.
    pub fn is_end(&self, build: usize) -> bool {
        (self.bases().start..self.good_ends().end).contains(&build) || build == self.bad_end()
    }

    /// The place of `build` among [`builds`](Self::builds); 0 for one outside.
    pub fn position(&self, build: usize) -> usize {
        build.saturating_sub(self.roots.outside)
    }

    /// Whether any candidate has several parents.
    pub fn has_merges(&self) -> bool {
        self.candidates().any(|build| self.parents(build).len() > 1)
    }

    /// Marks `build` and its ancestors, going no further where a mark is already set.
    pub fn mark_ancestors(&self, build: usize, marks: &mut [bool]) {
        let mut pending = vec![build];
        while let Some(build) = pending.pop() {
            if !std::mem::replace(&mut marks[build], true) {
                pending.extend_from_slice(self.parents(build));
            }
        }
    }

    /// For each build, whether it is `build` or one of its ancestors.
    pub fn ancestors(&self, build: usize) -> Vec<bool> {
        let mut marks = vec![false; self.size()];
        self.mark_ancestors(build, &mut marks);
        marks
    }

    /// For each build, whether it is `build` or one of its descendants.
    pub fn descendants(&self, build: usize) -> Vec<bool> {
        let mut marks = vec![false; self.size()];
        marks[build] = true;
        for later in build + 1..self.size() {
            marks[later] = self.parents(later).iter().any(|&parent| marks[parent]);
        }
        marks
    }

    /// The merge that brought `build` to the bad end's line of first parents, unless it is on it.
    pub fn landed_by(&self, build: usize) -> Option<usize> {
        let descendants = self.descendants(build);
        self.main_line()
            .take_while(|&on_line| descendants[on_line])
            .last()
            .filter(|&oldest| oldest != build)
    }
}
