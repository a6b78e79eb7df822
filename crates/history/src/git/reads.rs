//! Which files of a checkout a probe has read, going by their access times.
//!
//! Even under `relatime`, the first read after a write moves that time. So nothing need be set back,
//! which would make every file look changed to git and to build tools. A file that an earlier probe
//! read in the same checkout may not show again, so the caller joins what several probes have read.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

use super::listing::Folder;
use super::residue::{Moment, last_change, times};

const NOFOLLOW: AtFlags = AtFlags::SYMLINK_NOFOLLOW;
/// The file system's clock may stand still for this long.
const TICK: Duration = Duration::from_millis(11);
/// With a smaller share of the files unread, this probe or an earlier one has copied the tree, or
/// asked git about it. What still shows is then only what the last checkout wrote.
const LEAST_UNREAD: f64 = 0.05;
/// The list must fit on a line of the journal.
const MOST_BYTES: usize = 2 << 20;

/// The moment from which reads count.
#[derive(Clone, Copy, Debug)]
pub struct ReadWatch(Moment);

#[derive(Default)]
pub struct Reads {
    pub files: Vec<String>,
    /// How many files nobody has read since they were written.
    unread: usize,
    all: usize,
}

impl ReadWatch {
    /// `folder` is one of our own, on the checkout's file system.
    pub(super) fn start(folder: &Path) -> std::io::Result<Self> {
        let now = last_change(&tempfile::tempfile_in(folder)?.metadata()?);
        std::thread::sleep(TICK);
        Ok(Self(now))
    }

    /// Adds what was read of the `listed` files in `folder`, whose path in the tree is `prefix`.
    pub(super) fn look(self, folder: &Path, prefix: &str, listed: &Folder, reads: &mut Reads) {
        // The probe may have left anything there, and to open a pipe would wait for ever.
        let opened = File::open(folder.join(".")).ok();
        for name in &listed.files {
            let times = opened.as_ref().and_then(|folder| times(folder, name));
            let is_unread = times.is_some_and(|[read, written, _]| read <= written);
            // A file that is gone may have been read first, as by `gzip`.
            if !is_unread && times.is_none_or(|[read, ..]| read > self.0) {
                reads.files.push(format!("{prefix}{}", name.display()));
            }
            reads.unread += usize::from(is_unread);
            reads.all += 1;
        }
        for (name, listed) in &listed.folders {
            self.look(&folder.join(name), &format!("{prefix}{}/", name.display()), listed, reads);
        }
    }
}

/// Makes `file` one that nobody has read. Its time of writing stays.
pub fn mark_unread(file: &Path) {
    let [last_access, last_modification] =
        [0, UTIME_OMIT].map(|tv_nsec| Timespec { tv_sec: 0, tv_nsec });
    // A file that is gone has no reads to hide.
    let _ = utimensat(CWD, file, &Timestamps { last_access, last_modification }, NOFOLLOW);
}

pub(super) fn mark_all_unread(folder: &Path, listed: &Folder) {
    listed.files.iter().for_each(|name| mark_unread(&folder.join(name)));
    listed.folders.iter().for_each(|(name, it)| mark_all_unread(&folder.join(name), it));
}

impl Reads {
    /// In order; none if they tell nothing.
    pub(super) fn telling(mut self) -> Vec<String> {
        let is_read_through = (self.unread as f64) < LEAST_UNREAD * self.all as f64;
        if is_read_through || self.files.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            return Vec::new();
        }
        self.files.sort_unstable();
        self.files
    }
}
