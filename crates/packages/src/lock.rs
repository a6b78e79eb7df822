//! A lock file of any manager, as a graph.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use crate::ecosystem::series;

/// What a lock says of one package, apart from where its edges lead.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub name: String,
    pub version: String,
    /// What tells it from another copy of the same version, such as its path.
    pub id: String,
    /// It is the project, or one of its members.
    pub is_local: bool,
    /// It comes inside the archive of another.
    pub is_bundled: bool,
    /// In the manager's own terms.
    pub raw: Value,
    /// The versions that each alias had in the lock that this comes from.
    pub had: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    /// What the dependent calls it.
    pub alias: String,
    /// The section that names it.
    pub kind: String,
    /// What the dependent asks for, in the manager's own terms, if that is known.
    pub range: Option<String>,
    pub to: usize,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub entry: Arc<Entry>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default)]
pub struct Lock {
    pub(crate) packages: Vec<Package>,
    /// All else that the file holds.
    pub(crate) frame: Arc<Value>,
    /// Whether the project has an edge to every package, since the file does not say which it needs.
    pub(crate) lists_all: bool,
    by_name: HashMap<String, Vec<usize>>,
}

/// A release that is to take the place of another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pin {
    pub name: String,
    pub from: String,
    pub to: String,
}

/// A package in one of two locks: that lock's number, and its own.
pub(crate) type Node = (usize, usize);

impl Lock {
    pub(crate) fn new(entries: Vec<(Entry, Vec<Edge>)>, frame: Value) -> Self {
        let versions = Vec::from_iter(entries.iter().map(|(entry, _)| entry.version.clone()));
        let package = |(mut entry, edges): (Entry, Vec<Edge>)| {
            for edge in &edges {
                entry.had.entry(edge.alias.clone()).or_default().insert(versions[edge.to].clone());
            }
            Package { entry: entry.into(), edges }
        };
        Self { frame: frame.into(), ..Self::default() }.holding(entries.into_iter().map(package))
    }

    /// For a file that has one list of packages, each with the names of those that it needs.
    pub(crate) fn of_list(entries: Vec<(Entry, Vec<String>)>, frame: Value) -> Self {
        let mut places = HashMap::<String, Vec<usize>>::new();
        for (at, (entry, _)) in entries.iter().enumerate() {
            places.entry(entry.name.clone()).or_default().push(at);
        }
        let all = BTreeSet::from_iter(entries.iter().map(|(entry, _)| entry.name.clone()));
        let project = (Entry { is_local: true, ..Entry::default() }, Vec::from_iter(all));
        let edges = |alias: String| {
            let targets = places.get(&alias).into_iter().flatten();
            targets.map(move |&to| Edge { alias: alias.clone(), to, ..Edge::default() })
        };
        let linked =
            |(entry, names): (_, Vec<_>)| (entry, names.into_iter().flat_map(edges).collect());
        let entries = entries.into_iter().chain([project]).map(linked).collect();
        Self { lists_all: true, ..Self::new(entries, frame) }
    }

    fn holding(&self, packages: impl IntoIterator<Item = Package>) -> Self {
        let (packages, mut by_name) = (Vec::from_iter(packages), HashMap::<_, Vec<_>>::new());
        for (at, package) in packages.iter().enumerate() {
            by_name.entry(package.entry.name.clone()).or_default().push(at);
        }
        Self { packages, by_name, frame: self.frame.clone(), lists_all: self.lists_all }
    }

    pub(crate) fn entry(&self, at: usize) -> &Entry {
        &self.packages[at].entry
    }

    /// The packages of this name that are not the project's own.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = usize> + Clone {
        self.by_name.get(name).into_iter().flatten().copied().filter(|&at| !self.entry(at).is_local)
    }

    pub(crate) fn entries_named(&self, name: &str) -> impl Iterator<Item = &Entry> {
        self.named(name).map(|at| self.entry(at))
    }

    pub fn versions(&self, name: &str) -> BTreeSet<&str> {
        self.entries_named(name).map(|it| &*it.version).collect()
    }

    /// The name and the version of each package that is not the project's own.
    pub fn releases(&self) -> BTreeSet<(&str, &str)> {
        let entries = self.packages.iter().map(|it| &it.entry).filter(|it| !it.is_local);
        entries.map(|it| (&*it.name, &*it.version)).collect()
    }

    pub(crate) fn locals(&self) -> impl Iterator<Item = usize> {
        (0..self.packages.len()).filter(|&at| self.entry(at).is_local)
    }

    /// The package that is most like `entry` of another lock.
    pub(crate) fn twin(&self, entry: &Entry) -> Option<usize> {
        if entry.is_local {
            return self.locals().find(|&at| self.entry(at).id == entry.id);
        }
        self.named(&entry.name).filter(|&at| !self.entry(at).is_bundled).max_by_key(|&at| {
            let own = self.entry(at);
            let is_in_series = series(&own.version) == series(&entry.version);
            (own.version == entry.version, is_in_series, own.id == entry.id)
        })
    }

    /// The aliases of `package` that lead elsewhere than in its own lock, each with its edges now.
    pub(crate) fn moved<'a>(&self, package: &'a Package) -> BTreeMap<&'a str, Vec<&'a Edge>> {
        let had = &package.entry.had;
        let mut now = BTreeMap::from_iter(had.keys().map(|alias| (&**alias, Vec::new())));
        package.edges.iter().for_each(|edge| now.entry(&edge.alias).or_default().push(edge));
        now.retain(|alias, edges| {
            let versions = BTreeSet::from_iter(edges.iter().map(|it| &self.entry(it.to).version));
            had.get(*alias).is_none_or(|had| !had.iter().eq(versions))
        });
        now
    }

    /// For each package, those that have an edge to it.
    pub(crate) fn dependents(&self) -> Vec<Vec<usize>> {
        let mut dependents = vec![Vec::new(); self.packages.len()];
        for (at, package) in self.packages.iter().enumerate() {
            package.edges.iter().for_each(|edge| dependents[edge.to].push(at));
        }
        dependents
    }

    /// The names of all that the packages called `name` need, however remotely.
    pub fn needed_by(&self, name: &str) -> BTreeSet<&str> {
        self.reached(name, |at| self.packages[at].edges.iter().map(|it| it.to).collect())
    }

    /// The names of all that need those.
    pub fn needing(&self, name: &str) -> BTreeSet<&str> {
        let dependents = self.dependents();
        self.reached(name, |at| dependents[at].clone())
    }

    fn reached(&self, name: &str, next: impl Fn(usize) -> Vec<usize>) -> BTreeSet<&str> {
        let (mut due, mut seen) = (Vec::from_iter(self.named(name)), BTreeSet::new());
        while let Some(at) = due.pop() {
            due.extend(
                next(at).into_iter().filter(|&it| !self.entry(it).is_local && seen.insert(it)),
            );
        }
        seen.into_iter().map(|at| &*self.entry(at).name).collect()
    }

    /// The shortest way by which the project comes to need this release, without the two ends.
    pub fn way_to(&self, name: &str, version: &str) -> Vec<String> {
        let dependents = self.dependents();
        let starts = self.named(name).filter(|&at| self.entry(at).version == version);
        let mut due = VecDeque::from_iter(starts.map(|at| (at, Vec::new())));
        let mut seen = BTreeSet::new();
        while let Some((at, way)) = due.pop_front() {
            let mut is_local = dependents[at].iter().map(|&it| self.entry(it).is_local);
            if if self.lists_all { is_local.all(|it| it) } else { is_local.any(|it| it) } {
                return way;
            }
            for &next in dependents[at].iter().filter(|&&it| !self.entry(it).is_local) {
                let longer = || [vec![self.entry(next).name.clone()], way.clone()].concat();
                due.extend(seen.insert(next).then(|| (next, longer())));
            }
        }
        Vec::new()
    }

    /// All that the second lock's project reaches, where `follow` says where a package's edges lead.
    /// A release that both locks have becomes one package, since two copies need not work together.
    pub(crate) fn walk<'a>(
        locks: [&'a Self; 2],
        follow: impl Fn(Node) -> Vec<(&'a Edge, Node)>,
    ) -> Self {
        let key = |(side, at): Node| {
            let entry = locks[side].entry(at);
            let has_copies = |lock: &&Self| {
                lock.entries_named(&entry.name).filter(|it| it.version == entry.version).count() > 1
            };
            match entry.is_local {
                true => ("", "", &*entry.id),
                false if entry.is_bundled || locks.iter().any(has_copies) => {
                    (&*entry.name, &*entry.version, &*entry.id)
                }
                false => (&*entry.name, &*entry.version, ""),
            }
        };
        let mut nodes = Vec::from_iter(locks[1].locals().map(|at| (1, at)));
        let mut places: HashMap<_, _> = nodes.iter().map(|&it| key(it)).zip(0..).collect();
        let mut packages = Vec::new();
        while let Some(&(side, at)) = nodes.get(packages.len()) {
            let edge = |(edge, target): (&Edge, Node)| {
                let to = *places.entry(key(target)).or_insert_with(|| {
                    nodes.push(target);
                    nodes.len() - 1
                });
                Edge { to, ..edge.clone() }
            };
            let edges = follow((side, at)).into_iter().map(edge).collect();
            packages.push(Package { entry: locks[side].packages[at].entry.clone(), edges });
        }
        locks[1].holding(packages)
    }

    /// This lock with the release of `pin` as `other` has it, and with what that needs.
    /// With `is_flat`, those take the place of their namesakes too.
    pub(crate) fn grafted(
        &self,
        other: &Self,
        Pin { name, from, to }: &Pin,
        is_flat: bool,
    ) -> Self {
        let wanted = match is_flat {
            true => Vec::from_iter(other.named(name)),
            false => Vec::from_iter(other.named(name).find(|&at| other.entry(at).version == *to)),
        };
        let locks = [other, self];
        let own_if_any = |at: usize| {
            let twin = self.twin(other.entry(at));
            twin.filter(|&it| self.entry(it).version == other.entry(at).version)
                .map_or((0, at), |it| (1, it))
        };
        Self::walk(locks, |(side, at)| {
            let targets = |edge: &Edge| -> Vec<Node> {
                let target = locks[side].entry(edge.to);
                let namesakes = Vec::from_iter(other.named(&target.name).map(own_if_any));
                match side {
                    0 => vec![own_if_any(edge.to)],
                    _ if target.is_local || target.is_bundled => vec![(1, edge.to)],
                    _ if target.name == *name && target.version == *from => {
                        wanted.iter().map(|&it| own_if_any(it)).collect()
                    }
                    _ if is_flat && !namesakes.is_empty() => namesakes,
                    _ => vec![(1, edge.to)],
                }
            };
            let edges = locks[side].packages[at].edges.iter();
            edges.flat_map(|edge| targets(edge).into_iter().map(move |it| (edge, it))).collect()
        })
    }
}
