//! The user's work tree as a tree, made without a write to their repository.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use firstbad_verdict::{Events, Result};

use super::super::objects::entries_of;
use super::super::{Repository, places};
use super::store::Store;
use crate::error::{HistoryError, HistoryWarning};

/// What `git add --all` would stage, of the paths that are wanted.
pub fn snapshot(
    repository: &Repository,
    store: &Store,
    is_wanted: &dyn Fn(&Path) -> bool,
    events: &Events,
) -> Result<String> {
    let top = repository.work_tree().ok_or(HistoryError::NoWorkTree)?;
    let mut paths = BTreeSet::from_iter(repository.changed_paths("--untracked-files=all")?);
    paths.retain(|path| is_wanted(path));
    let is_there =
        |path: &Path| places::is_inside(top, path) && top.join(path).symlink_metadata().is_ok();
    for inner in paths.iter().filter(|it| is_there(it) && top.join(it).join(".git").exists()) {
        events.warn(HistoryWarning::InnerRepository(inner.clone()));
    }
    if !repository.git.run(["ls-files", "--unmerged", ":/"])?.is_empty() {
        events.warn(HistoryWarning::Unmerged);
    }
    let older = Vec::from_iter(entries_of(&store.listing).filter(|it| paths.contains(&it.path)));
    let (kept, gone): (Vec<_>, Vec<_>) = older.iter().partition(|file| is_there(&file.path));

    // Git keeps the line ends of a file that was committed with CRLF, if it can see that one.
    let blobs = kept.iter().filter(|file| file.is_plain());
    let blobs: String = blobs.map(|file| format!("{}\n", file.id)).collect();
    let pack = store.objects.folder.join("pack/older");
    let copy = ["pack-objects".as_ref(), "-q".as_ref(), "--window=0".as_ref(), pack.as_os_str()];
    store.objects.reader.fed(copy, blobs.as_bytes())?;

    let draft = store.draft(&store.objects.folder.with_file_name("work-tree"))?;
    draft.remove(gone.into_iter())?;
    let trusts_modes = repository.git.ask(["config", "--bool", "core.filemode"])?;
    let modes = format!("core.filemode={}", trusts_modes.as_deref().map_or("true", str::trim));
    let stage = ["-c", &modes, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    let present = paths.iter().filter(|path| is_there(path));
    let present =
        Vec::from_iter(present.flat_map(|it| [it.as_os_str().as_bytes(), b"\0"].concat()));
    draft.git.clone().in_work_tree(top).fed(stage, &present)?;
    draft.tree()
}
