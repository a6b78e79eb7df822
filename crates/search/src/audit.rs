//! The search of `verify`: ask every build once, then hold a boundary against the verdicts.

use crate::math::distinct;
use crate::{Graph, Observation, Search, Verdict};

/// Asks every build of a graph, oldest first.
pub struct Sweep<'g> {
    graph: &'g Graph,
    verdicts: Vec<Option<Verdict>>,
    /// Every build before this one has a verdict.
    done: usize,
    left: usize,
}

/// A change of verdict from a build to a descendant, with only unknown builds between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub from: usize,
    pub to: usize,
    pub broke: bool,
}

/// How a boundary stands up to the verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is bad, its parents are good, and nothing contradicts it.
    Holds,
    /// It is good.
    BoundaryIsGood,
    /// This parent of it is bad.
    ParentIsBad(usize),
    /// A build is good after it, or bad elsewhere.
    Contradicted,
    /// No bad build follows a good one, and unknown builds cannot hide one.
    NoBoundary,
    /// It could not be judged.
    BoundaryIsUnknown,
    /// This parent of it could not be judged.
    ParentIsUnknown(usize),
    /// The boundary is a good end, so nothing shows that it is the first bad build.
    NothingBefore,
    /// No bad build follows a good one, but unknown builds could hide one.
    BoundaryMayHide,
}

/// What the verdicts say about one boundary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audit {
    /// The build that was given, or else the earliest break.
    pub boundary: Option<usize>,
    pub boundary_bad: bool,
    /// Whether it has parents, and all were good.
    pub parents_good: bool,
    /// The builds that are good after it, or bad elsewhere.
    pub contradictions: Vec<usize>,
    pub changes: Vec<Change>,
    pub standing: Standing,
}

impl<'g> Sweep<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let builds = graph.builds();
        Self { graph, verdicts: vec![None; graph.size()], done: builds.start, left: builds.len() }
    }

    /// Holds `boundary`, or else the earliest break, against the verdicts so far.
    pub fn audit(&self, boundary: Option<usize>) -> Audit {
        let verdicts = self.all_verdicts();
        let changes = self.changes(&verdicts);
        let boundary =
            boundary.or(changes.iter().find(|change| change.broke).map(|change| change.to));
        let parents = boundary.map_or(&[][..], |boundary| self.graph.parents(boundary));
        let parent_that_is = |verdict| parents.iter().copied().find(|&p| verdicts[p] == verdict);
        let contradictions: Vec<usize> = match boundary {
            Some(boundary) => {
                let after = self.graph.descendants(boundary);
                let wrong = |build: usize| if after[build] { Verdict::Good } else { Verdict::Bad };
                self.graph.builds().filter(|&b| b != boundary && verdicts[b] == wrong(b)).collect()
            }
            // Without a boundary, a build that is good again still shows a history that is not
            // monotone.
            None => distinct(changes.iter().map(|change| change.from)),
        };
        let standing = match boundary.map(|boundary| (boundary, verdicts[boundary])) {
            None if self.may_hide_a_break(&verdicts) => Standing::BoundaryMayHide,
            None => Standing::NoBoundary,
            Some((_, Verdict::Good)) => Standing::BoundaryIsGood,
            Some((boundary, verdict)) => match parent_that_is(Verdict::Bad) {
                Some(parent) => Standing::ParentIsBad(parent),
                None if !contradictions.is_empty() => Standing::Contradicted,
                None if verdict == Verdict::Unknown => Standing::BoundaryIsUnknown,
                None if boundary < self.graph.candidates().start => Standing::NothingBefore,
                None => parent_that_is(Verdict::Unknown)
                    .map_or(Standing::Holds, Standing::ParentIsUnknown),
            },
        };
        Audit {
            boundary,
            boundary_bad: boundary.is_some_and(|boundary| verdicts[boundary] == Verdict::Bad),
            parents_good: !parents.is_empty()
                && parents.iter().all(|&p| verdicts[p] == Verdict::Good),
            contradictions,
            changes,
            standing,
        }
    }

    /// A build outside the search is not run: it is as good as a good end that descends from it.
    fn all_verdicts(&self) -> Vec<Verdict> {
        let mut verdicts: Vec<_> =
            self.verdicts.iter().map(|v| v.unwrap_or(Verdict::Unknown)).collect();
        for end in self.graph.good_ends().filter(|&end| self.verdicts[end] == Some(Verdict::Good)) {
            for ancestor in self.graph.outside_parents(end) {
                verdicts[ancestor] = Verdict::Good;
            }
        }
        verdicts
    }

    fn changes(&self, verdicts: &[Verdict]) -> Vec<Change> {
        // For each unknown build, the judged ancestors that it stands in for.
        let mut stand_ins: Vec<Vec<usize>> = vec![Vec::new(); verdicts.len()];
        let mut changes = Vec::new();
        for build in self.graph.builds() {
            let mut judged = Vec::new();
            for &parent in self.graph.parents(build) {
                match verdicts[parent] {
                    Verdict::Unknown => judged.extend_from_slice(&stand_ins[parent]),
                    _ => judged.push(parent),
                }
            }
            let judged = distinct(judged);
            match verdicts[build] {
                Verdict::Unknown => stand_ins[build] = judged,
                verdict => changes.extend(
                    (judged.into_iter().filter(|&from| verdicts[from] != verdict))
                        .map(|from| Change { from, to: build, broke: verdict == Verdict::Bad }),
                ),
            }
        }
        changes
    }

    fn may_hide_a_break(&self, verdicts: &[Verdict]) -> bool {
        self.graph.candidates().any(|build| {
            verdicts[build] != Verdict::Good
                && self.graph.parents(build).iter().any(|&parent| verdicts[parent] != Verdict::Bad)
        })
    }
}

impl Search for Sweep<'_> {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        let unasked = (self.done..self.graph.size()).filter(|build| self.matters(build));
        unasked.filter(|build| !running.contains(build)).take(free).collect()
    }

    fn record(&mut self, build: &usize, observation: Observation) {
        if self.matters(build) {
            self.verdicts[*build] = Some(observation.verdict);
            self.left -= 1;
        }
        while self.verdicts.get(self.done).is_some_and(Option::is_some) {
            self.done += 1;
        }
    }

    fn matters(&self, build: &usize) -> bool {
        self.graph.builds().contains(build) && self.verdicts[*build].is_none()
    }

    fn left(&self) -> usize {
        self.left
    }

    fn probes_to_go(&self) -> usize {
        self.left
    }
}
