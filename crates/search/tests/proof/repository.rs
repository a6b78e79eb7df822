//! Random repositories in which older bugs came and went.

use fastrand::Rng;
use firstbad_search::{Graph, Roots};

pub struct Repository {
    pub graph: Graph,
    /// The commit with the bug that the bad end shows.
    pub culprit: usize,
    /// For each commit, whether it has that bug, and whether it has an older one.
    pub has_bug: Vec<bool>,
    pub has_old_bug: Vec<bool>,
    /// The commits that brought those in.
    pub old_culprits: Vec<usize>,
}

/// A main line, and topics that fork a while back and may merge the main line in on their way.
pub fn commits(rng: &mut Rng) -> (Graph, Vec<usize>) {
    let (mut all, mut main) = (Graph::new(Roots::default()), vec![0]);
    all.push([]);
    for _ in 0..rng.usize(12..50) {
        let mut parents = vec![main[main.len() - 1]];
        if rng.u8(..3) == 0 {
            let mut tip = main[rng.usize(main.len().saturating_sub(12)..main.len())];
            for _ in 0..rng.usize(1..=6) {
                let update = Some(parents[0]).filter(|&it| it != tip && rng.u8(..12) == 0);
                all.push([tip].into_iter().chain(update));
                tip = all.bad_end();
            }
            parents.push(tip);
        }
        all.push(parents);
        main.push(all.bad_end());
    }
    (all, main)
}

impl Repository {
    pub fn random(rng: &mut Rng, old_bugs: usize) -> Self {
        loop {
            if let Some(repository) = Self::attempt(rng, old_bugs) {
                return repository;
            }
        }
    }

    fn attempt(rng: &mut Rng, old_bugs: usize) -> Option<Self> {
        let (all, main) = commits(rng);
        let good = main[rng.usize(..main.len() / 2)];
        let (mut has_old_bug, mut old_culprits) = (vec![false; all.size()], Vec::new());
        for _ in 0..old_bugs {
            let bug = rng.usize(..all.bad_end());
            let has_it = all.descendants(bug);
            let later: Vec<_> = (bug + 1..all.size()).filter(|&it| has_it[it]).take(12).collect();
            let is_fixed = all.descendants(later[rng.usize(..later.len())]);
            (0..all.size()).for_each(|it| has_old_bug[it] |= has_it[it] && !is_fixed[it]);
            old_culprits.push(bug);
        }
        if has_old_bug[good] {
            return None;
        }

        let is_older = all.ancestors(good);
        let inside: Vec<_> = (0..all.size()).filter(|&it| !is_older[it]).collect();
        let is_fork = |&it: &usize| inside.iter().any(|&child| all.parents(child).contains(&it));
        let outside: Vec<_> = (0..good).filter(|&it| is_older[it]).filter(is_fork).collect();
        let order = [&outside[..], &[good], &inside].concat();
        let number = |commit: &usize| order.iter().position(|it| it == commit);
        let mut graph = Graph::new(Roots { outside: outside.len(), bases: 0, good: 1 });
        outside.iter().for_each(|_| graph.push([]));
        graph.push(0..outside.len());
        inside.iter().for_each(|&it| graph.push(all.parents(it).iter().filter_map(number)));
        let culprit = rng.usize(graph.candidates());
        Some(Self {
            has_bug: graph.descendants(culprit),
            has_old_bug: order.iter().map(|&it| has_old_bug[it]).collect(),
            old_culprits: old_culprits.iter().filter_map(number).collect(),
            graph,
            culprit,
        })
    }

    pub fn is_bad(&self, commit: usize) -> bool {
        self.has_bug[commit] || self.has_old_bug[commit]
    }

    /// Whether it is really bad, and its parents are really good.
    pub fn is_boundary(&self, commit: usize) -> bool {
        self.is_bad(commit) && !self.graph.parents(commit).iter().any(|&it| self.is_bad(it))
    }

    /// An older bug that began under yet another has no boundary of its own.
    pub fn holds_a_cause(&self, candidates: &[usize]) -> bool {
        let is_cause = |it: &usize| *it == self.culprit || self.old_culprits.contains(it);
        candidates.iter().any(|it| is_cause(it) || self.is_boundary(*it))
    }
}
