//! What a probe has left in a work tree, and a checkout would not undo.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use firstbad_process::{remove_tree, signals};
use firstbad_verdict::{IoContext, Result, lock};
use rustix::fs::{AtFlags, statat};

use super::listing::Folder;

const ACTION: &str = "clean the checkout at";
/// Fewer folders are not worth a thread.
const LEAST_SHARE: usize = 8;
const MOST_THREADS: usize = 8;
const MOST_WAITS: usize = 20;

/// When a file's contents, name or permissions last changed, by the file system's own clock.
pub type Moment = (i64, i64);

pub fn last_change(file: &Metadata) -> Moment {
    (file.ctime(), file.ctime_nsec())
}

/// The first moment after `moment` on the clock of `folder`, or `moment` itself if that is too slow.
pub fn tick_after(moment: Moment, folder: &Path) -> Moment {
    let now = || Some(last_change(&tempfile::tempfile_in(folder).ok()?.metadata().ok()?));
    let wait = |_: &Moment| std::thread::sleep(Duration::from_millis(1));
    let mut moments = std::iter::from_fn(now).take(MOST_WAITS).inspect(wait);
    moments.find(|&now| now > moment).unwrap_or(moment)
}

/// When the file `name` in `folder` was last read, written, and changed in any way.
#[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
pub fn times(folder: &File, name: &OsStr) -> Option<[Moment; 3]> {
    let file = statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
    let read = (file.st_atime as i64, file.st_atime_nsec as i64);
    let written = (file.st_mtime as i64, file.st_mtime_nsec as i64);
    Some([read, written, (file.st_ctime as i64, file.st_ctime_nsec as i64)])
}

/// A folder, what belongs in it, and whether it may have been moved here with one above it.
type Place<'a> = (PathBuf, &'a Folder, bool);

struct Sweep<'a> {
    root: &'a Path,
    since: Moment,
    /// The mode of a new folder.
    usual: u32,
    /// What is not listed, if that stays.
    strays: Option<Mutex<Vec<PathBuf>>>,
}

/// Removes each `listed` file that has changed `since`, for git to write again, and all that is not
/// listed. If it `keeps_strays`, it gives those instead, of the folders that have changed.
/// `fresh` is an untouched directory, whose mode shows the umask.
pub fn sweep(
    root: &Path,
    listed: &Folder,
    since: Moment,
    fresh: &Path,
    keeps_strays: bool,
) -> Result<Vec<PathBuf>> {
    let usual = mode_of(&fresh.metadata().cannot(ACTION, fresh)?);
    let sweep = Sweep { root, since, usual, strays: keeps_strays.then(Mutex::default) };
    let threads = std::thread::available_parallelism().map_or(1, |it| it.get().min(MOST_THREADS));
    // Level by level, so that no folder is entered before it is known to be no link.
    let mut level = vec![(root.to_owned(), listed, false)];
    while !level.is_empty() {
        let mut shares = level.chunks(level.len().div_ceil(threads).max(LEAST_SHARE));
        level = std::thread::scope(|scope| -> Result<_> {
            let own = shares.next().unwrap_or_default();
            let others = Vec::from_iter(shares.map(|share| scope.spawn(|| sweep.through(share))));
            let mut below = sweep.through(own)?;
            for other in others {
                below.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic))?);
            }
            Ok(below)
        })?;
    }
    Ok(sweep.strays.and_then(|strays| strays.into_inner().ok()).unwrap_or_default())
}

impl Sweep<'_> {
    /// Cleans each of `places`, and gives the folders that stay in them.
    fn through<'a>(&self, places: &[Place<'a>]) -> Result<Vec<Place<'a>>> {
        let mut below = Vec::new();
        for (folder, listed, may_be_moved) in places {
            signals::check()?;
            let found = folder.symlink_metadata().ok().filter(Metadata::is_dir);
            let Some(found) = found else { continue };
            // A folder's own time moves whenever a name comes into it.
            let is_touched = *may_be_moved || last_change(&found) >= self.since;
            if is_touched {
                if mode_of(&found) != self.usual {
                    let usual = Permissions::from_mode(self.usual);
                    fs::set_permissions(folder, usual).cannot(ACTION, folder)?;
                }
                self.remove_strays(folder, listed)?;
            }
            let opened = File::open(folder).cannot(ACTION, folder)?;
            for name in &listed.files {
                if times(&opened, name).is_some_and(|[.., changed]| changed >= self.since) {
                    remove_tree(&folder.join(name))?;
                }
            }
            let may_be_moved = is_touched && folder != self.root;
            let folders = listed.folders.iter();
            below.extend(folders.map(|(name, it)| (folder.join(name), it, may_be_moved)));
        }
        Ok(below)
    }

    fn remove_strays(&self, folder: &Path, listed: &Folder) -> Result<()> {
        for entry in fs::read_dir(folder).cannot(ACTION, folder)? {
            let entry = entry.cannot(ACTION, folder)?;
            let name = entry.file_name();
            let belongs = match entry.file_type().cannot(ACTION, folder)?.is_dir() {
                true => listed.folders.contains_key(&name) || name == ".git" && folder == self.root,
                false => listed.files.contains(&name),
            };
            match &self.strays {
                _ if belongs => {}
                Some(strays) => lock(strays).push(entry.path()),
                None => remove_tree(&entry.path())?,
            }
        }
        Ok(())
    }
}

fn mode_of(found: &Metadata) -> u32 {
    found.permissions().mode() & 0o777
}
