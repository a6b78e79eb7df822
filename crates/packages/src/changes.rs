//! How two locks differ.

use std::collections::BTreeSet;

use crate::Lock;

/// One version in the place of another. A package that comes or goes has only one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Change {
    pub fn all([old, new]: [&Lock; 2]) -> Vec<Self> {
        let mut changes = BTreeSet::new();
        let version = |lock: &Lock, at: usize| lock.entry(at).version.clone();
        for package in &new.packages {
            let before = old.twin(&package.entry).map_or(&[][..], |at| &old.packages[at].edges);
            for edge in package.edges.iter().filter(|it| !new.entry(it.to).is_local) {
                let (name, now) = (&new.entry(edge.to).name, version(new, edge.to));
                let was = before.iter().filter(|it| it.alias == edge.alias);
                let was = Vec::from_iter(was.map(|it| version(old, it.to)));
                let change =
                    |was| Self { name: name.clone(), old: Some(was), new: Some(now.clone()) };
                if !was.contains(&now) {
                    changes.extend(was.into_iter().map(change));
                }
            }
        }
        let explained =
            BTreeSet::from_iter(changes.iter().map(|it| (it.name.clone(), it.new.clone())));
        for entry in new.packages.iter().map(|it| &it.entry).filter(|it| !it.is_local) {
            let (name, now) = (entry.name.clone(), Some(entry.version.clone()));
            let was = old.twin(entry).map(|at| version(old, at));
            if was != now && !entry.is_bundled && !explained.contains(&(name.clone(), now.clone()))
            {
                changes.insert(Self { name, old: was, new: now });
            }
        }
        let gone = old.releases().into_iter().filter(|(name, _)| new.versions(name).is_empty());
        changes.extend(gone.map(|(name, was)| Self {
            name: name.into(),
            old: Some(was.into()),
            new: None,
        }));
        Vec::from_iter(changes)
    }
}
