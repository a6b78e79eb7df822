//! What git has written into a work tree.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::error::GitResult;
use super::program::Git;

pub const LINK_MODE: &str = "160000";
pub const ABSENT_MODE: &str = "000000";

/// Each map gives an object's id by its path.
#[derive(Default)]
pub struct Listing {
    pub commit: Option<String>,
    /// The files, without the submodules.
    pub top: Folder,
    pub links: BTreeMap<PathBuf, String>,
    pub attribute_files: BTreeMap<PathBuf, String>,
    pub gitmodules: Option<String>,
}

#[derive(Default)]
pub struct Folder {
    pub files: HashSet<OsString>,
    pub folders: HashMap<OsString, Folder>,
}

impl Listing {
    /// Only the index knows what a sparse checkout holds.
    pub fn of_index(git: &Git) -> GitResult<Self> {
        let mut listing = Self::default();
        for entry in git.run(["ls-files", "--stage", "-t", "-z"])?.split(|&byte| byte == 0) {
            let mut fields = entry.splitn(2, |&byte| byte == b'\t');
            if let (Some(facts), Some(path)) = (fields.next(), fields.next())
                && let [tag, mode, id, _] = words(facts)[..]
            {
                listing.note(path, mode, id, tag != "S");
            }
        }
        Ok(listing)
    }

    /// For [`apply`](Self::apply). In a large tree, that is much quicker than a new listing.
    pub fn changes(git: &Git, old: &str, new: &str) -> GitResult<Vec<u8>> {
        git.run(["diff-tree", "-r", "-z", "--ignore-submodules=none", old, new])
    }

    /// The files and submodules that only `new` has.
    pub fn added(git: &Git, old: &str, new: &str) -> GitResult<Vec<PathBuf>> {
        let flags = ["diff-tree", "-r", "-z", "--ignore-submodules=none", "--diff-filter=A"];
        git.paths(flags.into_iter().chain(["--name-only", old, new]))
    }

    pub fn apply(&mut self, changes: &[u8]) {
        let mut fields = changes.split(|&byte| byte == 0);
        while let (Some(facts), Some(path)) = (fields.next(), fields.next()) {
            if let [_, mode, _, id, _] = words(facts)[..] {
                self.note(path, mode, id, true);
            }
        }
    }

    /// A file outside the sparse patterns is not written, but git still heeds it.
    fn note(&mut self, path: &[u8], mode: &str, id: &str, is_written: bool) {
        let parts: Vec<_> = path.split(|&byte| byte == b'/').map(OsStr::from_bytes).collect();
        let (path, exists) = (Path::new(OsStr::from_bytes(path)), mode != ABSENT_MODE);
        self.top.set(&parts, exists && is_written && mode != LINK_MODE);
        let set = |map: &mut BTreeMap<PathBuf, String>, belongs: bool| match belongs {
            true => map.insert(path.to_owned(), id.to_owned()),
            false => map.remove(path),
        };
        set(&mut self.links, is_written && mode == LINK_MODE);
        if path.ends_with(".gitattributes") {
            set(&mut self.attribute_files, exists);
        } else if path.as_os_str() == ".gitmodules" {
            self.gitmodules = exists.then(|| id.to_owned());
        }
    }

    pub fn has(&self, file: &Path) -> bool {
        let mut way = file.parent().into_iter().flatten();
        let folder = way.try_fold(&self.top, |folder, name| folder.folders.get(name));
        folder.zip(file.file_name()).is_some_and(|(folder, name)| folder.files.contains(name))
    }
}

impl Folder {
    pub fn has_folder(&self, place: &Path) -> bool {
        place.iter().try_fold(self, |folder, name| folder.folders.get(name)).is_some()
    }

    pub fn folders_with(&self, name: &OsStr) -> Vec<PathBuf> {
        let below = self.folders.iter().flat_map(|(step, folder)| {
            folder.folders_with(name).into_iter().map(move |rest| Path::new(step).join(rest))
        });
        below.chain(self.folders.contains_key(name).then(PathBuf::new)).collect()
    }

    fn set(&mut self, path: &[&OsStr], is_there: bool) {
        match path {
            [] => {}
            [name] if is_there => drop(self.files.insert(name.into())),
            [name] => drop(self.files.remove(*name)),
            [name, rest @ ..] => {
                let folder = self.folders.entry(name.into()).or_default();
                folder.set(rest, is_there);
                if folder.files.is_empty() && folder.folders.is_empty() {
                    self.folders.remove(*name);
                }
            }
        }
    }
}

fn words(facts: &[u8]) -> Vec<&str> {
    str::from_utf8(facts).unwrap_or_default().split(' ').collect()
}
