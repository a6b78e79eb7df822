//! The user's files that filters need: keys and stores in `.git`, and scripts in the work tree.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use firstbad_process::{looks_like_script, remove_tree, signals};
use firstbad_verdict::text::shell_line;
use firstbad_verdict::{Events, IoContext, Result};

use super::listing::Listing;
use super::places::is_folder;
use super::settings::{Setting, Settings};
use crate::error::HistoryWarning;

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
    /// Rewrites those of the filters' commands that would not run in another place.
    pub fn find(settings: &mut Settings, git_dirs: [&Path; 2], work_tree: Option<&Path>) -> Self {
        let is_filter = |setting: &Setting| {
            let name = ["smudge", "process", "clean"].map(|it| setting.name_in("filter", it));
            name.into_iter().flatten().any(|name| name != "lfs")
        };
        let mut filters = Vec::new();
        for filter in settings.0.iter_mut().filter(|setting| is_filter(setting)) {
            if let Some((command, top)) = filter.value.to_str().zip(work_tree) {
                filter.value = anchor_programs(command, top).into();
            }
            filters.push(filter.value.clone());
        }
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
            let file = work_tree?.join(place);
            (stays_below(place) && file.is_file()).then(|| (place.into(), file))
        });
        Self { stores, named: named.collect() }
    }

    pub fn has_store(&self, name: &OsStr) -> bool {
        self.stores.contains_key(name)
    }

    /// Makes the stores in `git_dir` match the user's. They are copies, as filters write to them.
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
            match is_program(file) {
                false => fs::copy(file, target).map(drop),
                true => symlink(file, target),
            }
            .cannot("copy", file)?;
            lent.push(&**place);
        }
        Ok(lent)
    }
}

fn stays_below(place: &Path) -> bool {
    place.components().all(|part| matches!(part, Component::Normal(name) if name != ".git"))
}

fn is_program(file: &Path) -> bool {
    let is_executable = |found: fs::Metadata| found.permissions().mode() & 0o100 != 0;
    file.is_file() && (looks_like_script(file) || file.metadata().is_ok_and(is_executable))
}

/// Gives its full path to each program in `command` that cannot be lent: one outside the work tree
/// or among git's own files, or a binary, which may go by its path as a virtual Python does.
fn anchor_programs(command: &str, work_tree: &Path) -> String {
    let anchored = |word: &str| {
        let typed = Path::new(word.trim_matches(['"', '\'']));
        let (place, file) = (typed.strip_prefix(".").unwrap_or(typed), work_tree.join(typed));
        let store = place.strip_prefix(".git").ok().and_then(|inside| inside.iter().next());
        let is_copied =
            store.is_some_and(|name| is_store(name, &work_tree.join(".git").join(name)));
        let is_lent = stays_below(place) && looks_like_script(&file);
        let is_path = typed.is_relative() && word.contains('/');
        (is_path && !is_copied && !is_lent && is_program(&file))
            .then(|| shell_line([file.to_string_lossy()]))
    };
    let words = command.split(' ').map(|word| anchored(word).unwrap_or_else(|| word.to_owned()));
    words.collect::<Vec<_>>().join(" ")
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
        events.warn(HistoryWarning::LfsPointers);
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
    let Ok(found) = source.metadata() else { return remove_tree(target) };
    let leads_back = || {
        let [to, from] = [source, &source.with_file_name("")].map(|it| it.canonicalize().ok());
        to.zip(from).is_none_or(|(to, from)| from.starts_with(to))
    };
    if source.is_symlink() && leads_back() {
        return remove_tree(target);
    }
    if found.is_dir() {
        if !is_folder(target) {
            remove_tree(target)?;
            fs::create_dir(target).cannot(ACTION, source)?;
        }
        let mut added = fs::read_dir(target).cannot(ACTION, source)?.flatten();
        added.try_for_each(|entry| match source.join(entry.file_name()).exists() {
            true => Ok(()),
            false => remove_tree(&entry.path()),
        })?;
        let mut entries = fs::read_dir(source).cannot(ACTION, source)?.flatten();
        return entries
            .try_for_each(|entry| mirror(&entry.path(), &target.join(entry.file_name())));
    }
    let stamp = |file: &fs::Metadata| (file.len(), file.modified().ok());
    if target.symlink_metadata().is_ok_and(|copy| stamp(&copy) == stamp(&found)) {
        return Ok(());
    }
    remove_tree(target)?;
    if found.permissions().readonly() && found.len() >= LARGE {
        symlink(source, target).cannot(ACTION, source)?;
    } else if found.is_file() {
        let copied = fs::copy(source, target).and_then(|_| File::open(target));
        copied.and_then(|copy| copy.set_modified(found.modified()?)).cannot(ACTION, source)?;
    }
    Ok(())
}
