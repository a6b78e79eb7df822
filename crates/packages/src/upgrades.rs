//! The packages in which two locks differ, and the lock that has only some of them from the newer.
//!
//! A mix is written, never resolved: a manager that repairs a half-made lock brings in versions
//! from neither side. What only one side's version of a package needs comes and goes with that.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::ecosystem::series;
use crate::lock::{Edge, Node};
use crate::{Ecosystem, Lock};

pub struct Upgrades {
    locks: [Lock; 2],
    ecosystem: Ecosystem,
    /// Each comes after those that it needs, so the first few mostly fit the old rest.
    pub names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Upgrades {
    pub fn new([old, new]: [Lock; 2], ecosystem: Ecosystem) -> Self {
        let locks = [without_riders(&old, &new), without_riders(&new, &old)];
        let mut upgrades = Self { locks, ecosystem, names: Vec::new(), numbers: HashMap::new() };
        let mut movable = HashSet::new();
        for (side, lock) in upgrades.locks.iter().enumerate() {
            for (at, package) in lock.packages.iter().enumerate() {
                for edge in &package.edges {
                    let target = lock.entry(edge.to);
                    let is_same = |&(side, at): &Node| {
                        upgrades.locks[side].entry(at).version == target.version
                    };
                    if !upgrades.across((side, at), edge).iter().any(is_same) {
                        movable.insert(&*target.name);
                    }
                }
            }
        }
        let in_order = upgrades.locks.iter().rev().flat_map(needed_first);
        upgrades.names = in_order.filter(|it| movable.remove(it)).map(str::to_owned).collect();
        upgrades.numbers = upgrades.names.iter().cloned().zip(0..).collect();
        upgrades
    }

    /// The old and the new.
    pub fn locks(&self) -> [&Lock; 2] {
        self.locks.each_ref()
    }

    /// Where `edge` of a package leads if its target is to be the other lock's.
    fn across(&self, (side, at): Node, edge: &Edge) -> Vec<Node> {
        let (lock, other, own) = (&self.locks[side], &self.locks[1 - side], vec![(side, edge.to)]);
        let (parent, target) = (lock.entry(at), lock.entry(edge.to));
        if target.is_local || target.is_bundled {
            return own;
        }
        let twin = other.twin(parent);
        let twins = twin.into_iter().flat_map(|it| &other.packages[it].edges);
        let twins = twins.filter(|it| it.alias == edge.alias).map(|it| it.to).next();
        let theirs = |at: usize| (1 - side, at);
        let is_in_series =
            |&at: &usize| series(&other.entry(at).version) == series(&target.version);
        if self.ecosystem == Ecosystem::Python {
            let all = Vec::from_iter(other.named(&target.name).map(theirs));
            return if all.is_empty() && !parent.is_local { own } else { all };
        }
        match twin.map(|it| &other.entry(it).version) {
            Some(_) if parent.is_local => twins.map(theirs).into_iter().collect(),
            Some(version) if *version == parent.version && twins.is_some() => {
                Vec::from_iter(twins.map(theirs))
            }
            // A package and its parts, such as a binary for each system, are released as one.
            Some(version)
                if self.ecosystem == Ecosystem::Node
                    && parent.version == target.version
                    && twins.is_some_and(|it| other.entry(it).version == *version) =>
            {
                own
            }
            _ => {
                let alike = twins.filter(is_in_series).or(other.twin(target).filter(is_in_series));
                alike.map_or(own, |it| vec![theirs(it)])
            }
        }
    }

    /// The lock with those [`names`](Self::names) from the new side that are `chosen`.
    pub fn mix(&self, chosen: &[bool]) -> Lock {
        let mut chosen = chosen.to_vec();
        // One upgrade alone is asked for to see it fail, and any other set to see what it lacks.
        let adds = chosen.iter().filter(|it| **it).count() == 1 && chosen.len() > 2;
        loop {
            let lock = self.as_chosen(&chosen);
            if self.ecosystem != Ecosystem::Rust || !self.mend(&lock, &mut chosen, adds) {
                return lock;
            }
        }
    }

    fn as_chosen(&self, chosen: &[bool]) -> Lock {
        let side_of = |lock: &Lock, edge: &Edge| {
            self.numbers.get(&lock.entry(edge.to).name).map(|&it| usize::from(chosen[it]))
        };
        Lock::walk(self.locks(), |(side, at)| {
            let (lock, old, mut edges) = (&self.locks[side], &self.locks[0], Vec::new());
            let package = &lock.packages[at];
            let twin = old.twin(&package.entry).filter(|_| package.entry.is_local);
            let olds = twin.map_or(&[][..], |it| &old.packages[it].edges);
            for edge in &package.edges {
                if side_of(lock, edge).is_none_or(|it| it == side) {
                    edges.push((edge, (side, edge.to)));
                } else if !olds.iter().any(|it| it.alias == edge.alias) {
                    edges.extend(self.across((side, at), edge).into_iter().map(|it| (edge, it)));
                }
            }
            // The project asks for an old package as it did then.
            let olds =
                olds.iter().filter(|it| side_of(old, it) == Some(0) && !old.entry(it.to).is_local);
            edges.extend(olds.map(|edge| (edge, (0, edge.to))));
            edges
        })
    }

    /// Cargo installs no mix that breaks a range, so one of the two packages must change sides.
    /// Says whether any did.
    fn mend(&self, lock: &Lock, chosen: &mut [bool], side: bool) -> bool {
        let (dependents, mut flipped) = (lock.dependents(), BTreeSet::new());
        for (at, package) in lock.packages.iter().enumerate().filter(|it| !it.1.entry.is_local) {
            let moved = lock.moved(package).into_values().flatten();
            let fits = |edge: &&Edge| {
                edge.range
                    .as_ref()
                    .is_none_or(|it| self.ecosystem.fits(it, &lock.entry(edge.to).version))
            };
            for edge in moved.filter(|it| !fits(it)) {
                let flips = |at: usize| {
                    self.numbers.get(&lock.entry(at).name).filter(|&&it| chosen[it] != side)
                };
                let mut due = vec![if flips(edge.to).is_some() { edge.to } else { at }];
                let mut seen = BTreeSet::new();
                while let Some(at) = due.pop() {
                    match flips(at) {
                        Some(&upgrade) => _ = flipped.insert(upgrade),
                        None => due.extend(dependents[at].iter().filter(|&&it| seen.insert(it))),
                    }
                }
            }
        }
        flipped.iter().for_each(|&it| chosen[it] = side);
        !flipped.is_empty()
    }
}

/// Where a file lists all packages, the project is not taken to need one that only this side has,
/// and that another package accounts for.
fn without_riders(lock: &Lock, other: &Lock) -> Lock {
    let (dependents, mut lock) = (lock.dependents(), lock.clone());
    let rides = |at: usize| {
        let name = &lock.entry(at).name;
        other.versions(name).is_empty()
            && dependents[at].iter().any(|&it| !lock.entry(it).is_local)
            && !lock.needed_by(name).contains(&**name)
    };
    let riders: HashSet<_> =
        (0..dependents.len()).filter(|&at| lock.lists_all && rides(at)).collect();
    for package in lock.packages.iter_mut().filter(|it| it.entry.is_local) {
        package.edges.retain(|edge| !riders.contains(&edge.to));
    }
    lock
}

/// The name of every package, after those of the packages that it needs.
fn needed_first(lock: &Lock) -> Vec<&str> {
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    let mut way = Vec::from_iter(lock.locals().map(|at| (at, 0)));
    while let Some((at, next)) = way.pop() {
        match lock.packages[at].edges.get(next) {
            Some(edge) => {
                way.push((at, next + 1));
                way.extend(seen.insert(edge.to).then_some((edge.to, 0)));
            }
            None => names.push(&*lock.entry(at).name),
        }
    }
    names
}
