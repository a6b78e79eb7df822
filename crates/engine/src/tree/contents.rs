//! What every copy holds, and which paths it replaces.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use firstbad_history::git::Repository;
use firstbad_verdict::{IoContext, Result};

use super::inventory::{self, Part, Wishes};
use super::mirror::Mirror;
use super::outside;
use super::paths::Relocation;
use super::samples::spellings_of;
use crate::messages::EngineError;
use crate::toolchains::commands::Commands;
use crate::toolchains::{cargo, python};

pub struct Contents {
    pub top: PathBuf,
    /// The tracked files first.
    pub parts: Vec<Part>,
    /// The largest first.
    pub left_out: Vec<PathBuf>,
    pub mirror: Mirror,
    /// Each way to spell something that is copied, with its real path.
    pub spellings: Vec<(PathBuf, PathBuf)>,
    /// The paths below those that no copy replaces.
    pub fixed: Vec<PathBuf>,
    /// The scripts outside, as they were at the start.
    pub snapshots: HashMap<PathBuf, PathBuf>,
    /// The environment that a manager of the test's uses, though it is not active.
    pub managed: Option<PathBuf>,
}

impl Contents {
    /// One copy may take so much `room`, in bytes.
    pub fn read(
        (repository, top): (&Repository, &Path),
        (commands, wishes): (&Commands, &Wishes),
        scratch: &Path,
        room: u64,
    ) -> Result<Self> {
        let mut parts = inventory::of_work_tree(repository, top, wishes)?;
        let folders = parts[1..].iter().filter(|it| it.size.files > 1).map(|it| &*it.path);
        let mut spellings =
            Vec::from_iter(spellings_of(top, folders).into_iter().map(|it| (it, top.to_owned())));
        let mut paths = Relocation::default();
        spellings.iter().for_each(|(spelling, _)| paths.add(spelling, top, None));
        let links = parts.iter().flat_map(|part| &part.entries).filter(|it| it.shape.is_symlink());
        let managed = python::managed_environment(commands);
        let mut found = outside::find(
            top,
            &paths,
            commands,
            links.map(|it| it.path.clone()).chain(managed.clone()),
        );
        // Other projects build there too, so each copy has an empty one.
        let shared = cargo::shared_folders(top);
        found.retain(|it| {
            !shared.iter().any(|(_, real)| it.path.starts_with(real) || real.starts_with(&it.path))
        });
        for it in &found {
            let is_inside = |other: &Path| it.path.starts_with(other) && it.path != other;
            if !found.iter().any(|other| is_inside(&other.path))
                && parts.iter().all(|part| part.path != it.path)
            {
                parts.push(Part::read(&it.path, it.kind, wishes)?);
            }
        }

        let left_out = inventory::leave_out(&mut parts, room);
        if let Some(it) = found.iter().find(|it| it.is_tied && left_out.contains(&it.path)) {
            return Err(EngineError::OutsideTooLarge(it.path.clone()).into());
        }
        let outside = || parts.iter().map(|part| &part.path).filter(|it| !it.starts_with(top));
        let roots = outside().chain(shared.iter().map(|(_, real)| real)).cloned();
        let mirror = Mirror::new(roots.chain([top.to_owned()]).collect());
        spellings.extend(shared.iter().flat_map(|it| [it.clone(), (it.1.clone(), it.1.clone())]));
        for it in found.into_iter().filter(|it| mirror.holds(&it.path)) {
            spellings.extend([(it.path.clone(), it.path.clone()), (it.spelling, it.path)]);
        }
        let mut snapshots = HashMap::new();
        for script in outside().filter(|it| it.is_file()) {
            let snapshot = scratch.join(format!("outside-{}", snapshots.len()));
            fs::copy(script, &snapshot).cannot("copy", script)?;
            snapshots.insert(script.clone(), snapshot);
        }

        // A file that is only named by way of the tree, or a script in `.git`, is used where it is.
        let stays = |file: &PathBuf| {
            let is_script = || commands.scripts.iter().any(|script| script == file);
            let is_uncopied = |real: PathBuf| {
                !mirror.holds(&real) || real.starts_with(top.join(".git")) && is_script()
            };
            file.starts_with(top) && file.is_file() && file.canonicalize().is_ok_and(is_uncopied)
        };
        let fixed = commands.paths().into_iter().filter(stays).chain([scratch.into()]).collect();
        Ok(Self { top: top.into(), parts, left_out, mirror, spellings, fixed, snapshots, managed })
    }

    /// Whether probes get a copy of the user's `path` or, for a part of an environment, of that.
    pub fn has(&self, path: &Path) -> bool {
        let real = python::environment_around(path).unwrap_or(path.into()).canonicalize();
        let is_left_out = |real: &Path| self.left_out.iter().any(|it| real.starts_with(it));
        !self.fixed.iter().any(|it| it == path)
            && real.is_ok_and(|real| self.mirror.holds(&real) && !is_left_out(&real))
    }

    /// Whether the test names a folder that two copies would both build in. The system's are only read.
    pub fn is_shared_by(&self, commands: &Commands) -> bool {
        let is_near = |real: &Path| real.iter().nth(1) == self.top.iter().nth(1);
        let mut named =
            commands.paths().into_iter().flat_map(|it| it.canonicalize()).filter(|it| it.is_dir());
        named.any(|it| is_near(&it) && !self.mirror.holds(&it) && !self.top.starts_with(&it))
    }
}
