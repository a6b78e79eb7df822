//! What journals and results call a probe.

use firstbad_results::Patches;
use firstbad_search::bisect::{Patch, Probe};

use crate::History;

impl History {
    pub fn patches(&self, probe: &Probe) -> Patches {
        let mut patches = Patches::default();
        for &patch in &probe.patches {
            let kind = match patch {
                Patch::Out(_) => &mut patches.taken_out,
                Patch::Merge(_) => &mut patches.merged_with,
                Patch::Over(_) => &mut patches.laid_over,
                Patch::Tests { .. } => &mut patches.tests_of,
            };
            kind.push(self.name(patch.commit()).to_owned());
        }
        patches
    }

    /// The build's name, and a word for each patch. Journals store it, so it may not change.
    pub fn key(&self, probe: &Probe) -> String {
        let word = |&patch: &Patch| {
            let mark = match patch {
                Patch::Out(_) => "out",
                Patch::Merge(_) => "merge",
                Patch::Over(_) => "over",
                Patch::Tests { parent, .. } => self.name(parent),
            };
            format!(" {mark}:{}", self.name(patch.commit()))
        };
        self.name(probe.build).to_owned() + &String::from_iter(probe.patches.iter().map(word))
    }

    pub fn probe_of(&self, key: &str) -> Option<Probe> {
        let Some((id, words)) = key.split_once(' ').filter(|_| self.git().is_some()) else {
            return self.number(key).map(Probe::from);
        };
        let patch = |word: &str| {
            let (mark, id) = word.split_once(':')?;
            let commit = self.number(id)?;
            Some(match mark {
                "out" => Patch::Out(commit),
                "merge" => Patch::Merge(commit),
                "over" => Patch::Over(commit),
                parent => Patch::Tests { commit, parent: self.number(parent)? },
            })
        };
        Some(Probe {
            build: self.number(id)?,
            patches: words.split(' ').map(patch).collect::<Option<_>>()?,
        })
    }
}
