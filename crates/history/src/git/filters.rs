//! The user's files that filters need: keys and stores in `.git`, and scripts in the work tree.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use firstbad_cli::{Events, IoContext, Result, signals};
use firstbad_probe::remove_tree;

use super::listing::Listing;
use super::settings::{Setting, Settings};

/// What git and LFS keep in a git directory, each name up to its first dot. Git also has files in
/// capitals, such as `HEAD`.
const GITS_OWN: &str = "branches commondir config fsmonitor--daemon gc gitdir hooks index info lfs \
    locked logs lost-found modules objects packed-refs rebase-apply rebase-merge refs reftable \
    remotes rr-cache sequencer shallow sharedindex svn worktrees";
/// From this size, a read-only file in a store is linked to and not copied.
const LARGE: u64 = 1 << 20;

#[derive(Clone, Default)]
pub struct FilterFiles {
    /// By their names in the git directory.
    stores: BTreeMap<OsString, PathBuf>,
    /// The files of the user's work tree that settings name, by their places there.
    named: BTreeMap<PathBuf, PathBuf>,
}

impl FilterFiles {
    pub fn find(settings: &Settings, git_dirs: [&Path; 2], work_tree: Option<&Path>) -> Self {
        let is_filter = |setting: &&Setting| {
            let name = ["smudge", "process", "clean"].map(|it| setting.name_in("filter", it));
            name.into_iter().flatten().any(|name| name != "lfs")
        };
        let filters: Vec<&OsStr> =
            settings.0.iter().filter(is_filter).map(|it| &*it.value).collect();
        let folders = git_dirs.into_iter().filter(|_| !filters.is_empty());
        let entries = folders.flat_map(fs::read_dir).flatten().flatten();
        let stores = entries.map(|entry| (entry.file_name(), entry.path()));
        let stores = stores.filter(|(name, path)| is_store(name, path)).collect();

        let commands: Vec<_> = filters.iter().map(|command| command.to_string_lossy()).collect();
        let words = commands.iter().flat_map(|it| it.split(|c| " \t\"'`=:<>|&;()".contains(c)));
        // A variable or a `$(…)` before a path most likely gives the top of the work tree.
        let words = words.map(|word| match word.split_once('/') {
            Some((start, rest)) if start.is_empty() || start.starts_with('$') => rest,
            _ => word,
        });
        let places = words.map(Path::new).chain(settings.get("core.attributesfile").map(Path::new));
        let named = places.filter_map(|place| {
            let place = place.strip_prefix(".").unwrap_or(place);
            let stays_below = |part| matches!(part, Component::Normal(name) if name != ".git");
            let file = work_tree?.join(place);
            (place.components().all(stays_below) && file.is_file()).then(|| (place.into(), file))
        });
        Self { stores, named: named.collect() }
    }

    pub fn has_store(&self, name: &OsStr) -> bool {
        self.stores.contains_key(name)
    }

    /// Copies what `git_dir` lacks. Filters write to their stores, so they never get the user's.
    pub fn copy_stores(&self, git_dir: &Path) -> Result<()> {
        self.stores.iter().try_for_each(|(name, store)| mirror(store, &git_dir.join(name)))
    }

    /// Lends the named files that `root` lacks, while git writes there. Even a tracked script may
    /// be needed before its own turn comes. Gives the places that were filled.
    pub fn lend(&self, root: &Path) -> Result<Vec<&Path>> {
        let mut lent = Vec::new();
        for (place, file) in &self.named {
            let target = root.join(place);
            let is_blocked = |part: &Path| part.symlink_metadata().is_ok_and(|it| !it.is_dir());
            if target.is_dir() || place.ancestors().any(|part| is_blocked(&root.join(part))) {
                continue;
            }
            fs::create_dir_all(target.with_file_name("")).cannot("copy", file)?;
            // A program may need what lies beside it. Any other file may get written to.
            match file.metadata().cannot("copy", file)?.permissions().mode() & 0o100 {
                0 => fs::copy(file, target).map(drop),
                _ => symlink(file, target),
            }
            .cannot("copy", file)?;
            lent.push(&**place);
        }
        Ok(lent)
    }
}

/// Removes a lent file, and the folders that were made for it.
pub fn take_back(root: &Path, place: &Path) -> Result<()> {
    let mut folders = place.ancestors().skip(1).filter(|it| *it != Path::new(""));
    // The commit may have put a link or a file in the place of one.
    if folders.clone().all(|it| root.join(it).symlink_metadata().is_ok_and(|it| it.is_dir())) {
        remove_tree(&root.join(place))?;
        let _ = folders.try_for_each(|folder| fs::remove_dir(root.join(folder)));
    }
    Ok(())
}

/// Git writes LFS pointers without a word where LFS is off, and a test may fail on them.
pub fn warn_of_pointers(settings: &Settings, root: &Path, listing: &Listing, events: &Events) {
    let filter = settings.get("filter.lfs.process").or(settings.get("filter.lfs.smudge"));
    let skips = std::env::var_os("GIT_LFS_SKIP_SMUDGE");
    let is_off = filter.is_none_or(|command| command.to_string_lossy().contains("--skip"))
        || skips.is_some_and(|skips| ["1", "true", "yes", "on"].iter().any(|yes| skips == *yes));
    let names_lfs = |path: PathBuf| {
        !path.is_symlink() && fs::read_to_string(path).is_ok_and(|it| it.contains("filter=lfs"))
    };
    if is_off && listing.attribute_files.keys().any(|file| names_lfs(root.join(file))) {
        events.warn(
            "LFS is off in this repository, so its files are only pointers; if the test needs \
             them, run `git lfs install` and unset GIT_LFS_SKIP_SMUDGE",
        );
    }
}

fn is_store(name: &OsStr, path: &Path) -> bool {
    let name = name.to_string_lossy();
    let stem = name.split('.').next().unwrap_or_default();
    let is_state = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        && (name.contains('_') || name == "HEAD");
    let is_gits = GITS_OWN.split(' ').any(|own| own == stem) || name.ends_with(".lock");
    // A bare repository may hold its linked work trees.
    !is_state && !is_gits && !path.join(".git").exists()
}

fn mirror(source: &Path, target: &Path) -> Result<()> {
    const ACTION: &str = "copy, for a filter,";
    signals::check()?;
    // The user's own tools may be at work in there.
    let Ok(found) = source.symlink_metadata() else { return Ok(()) };
    let copy = target.symlink_metadata().ok();
    if found.is_dir() {
        if !copy.is_some_and(|copy| copy.is_dir()) {
            remove_tree(target)?;
            fs::create_dir(target).cannot(ACTION, source)?;
        }
        let mut entries = fs::read_dir(source).cannot(ACTION, source)?.flatten();
        return entries
            .try_for_each(|entry| mirror(&entry.path(), &target.join(entry.file_name())));
    }
    let stamp = |file: &fs::Metadata| (file.len(), file.modified().ok());
    if copy.is_some_and(|copy| stamp(&copy) == stamp(&found)) {
        return Ok(());
    }
    remove_tree(target)?;
    if found.is_symlink() || found.permissions().readonly() && found.len() >= LARGE {
        symlink(source, target).cannot(ACTION, source)?;
    } else if found.is_file() {
        let copied = fs::copy(source, target).and_then(|_| File::open(target));
        copied.and_then(|copy| copy.set_modified(found.modified()?)).cannot(ACTION, source)?;
    }
    Ok(())
}
