//! Copies the user's files with their times, and with the copy's paths in the text of untracked ones.

use std::fs::{self, File, FileTimes, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, UNIX_EPOCH};

use firstbad_process::signals;
use firstbad_verdict::{IoContext, Result};

use super::inventory::{Entry, Kind};
use super::paths::Relocation;
use crate::toolchains::{cargo, compiled, pickle};

const ACTION: &str = "make the private copy of";
/// A file with no zero byte among its first is text.
const HEAD_BYTES: u64 = 16 << 10;
/// A larger one is taken for data.
const MOST_TEXT_BYTES: u64 = 64 << 20;
const MOST_THREADS: usize = 8;
/// Any build takes a file of this age for out of date.
pub const LONG_AGO: Duration = Duration::from_secs(1);

/// An entry, and where each copy gets it.
pub struct Job<'a> {
    pub entry: &'a Entry,
    pub kind: Kind,
    /// Where it is read, if not at its own path.
    pub source: Option<&'a Path>,
    pub targets: Vec<PathBuf>,
}

/// `paths` has the relocation of each copy. Says whether there was compiled code among the output.
pub fn copy(jobs: &[Job], paths: &[&Relocation]) -> Result<bool> {
    let folders = || jobs.iter().filter(|job| job.entry.shape.is_dir());
    for Job { entry, targets, .. } in folders() {
        targets.iter().try_for_each(fs::create_dir_all).cannot(ACTION, &entry.path)?;
    }
    let next = AtomicUsize::new(0);
    let work = || -> Result<bool> {
        let mut has_compiled = false;
        while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            signals::check()?;
            has_compiled |= job.run(paths).cannot(ACTION, &job.entry.path)?;
        }
        Ok(has_compiled)
    };
    let threads = std::thread::available_parallelism().map_or(1, |it| it.get().min(MOST_THREADS));
    let found = std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..threads).map(|_| scope.spawn(work)));
        let done = threads.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
        done.collect::<Result<Vec<_>>>()
    })?;
    for Job { entry, targets, .. } in folders() {
        let finish = |target: &PathBuf| {
            fs::set_permissions(target, Permissions::from_mode(entry.mode | 0o700))?;
            File::open(target)?.set_modified(entry.written)
        };
        targets.iter().try_for_each(finish).cannot(ACTION, &entry.path)?;
    }
    Ok(found.contains(&true))
}

impl Job<'_> {
    /// What is gone by now, or cannot be read, is passed over.
    fn run(&self, paths: &[&Relocation]) -> io::Result<bool> {
        let (source, shape) = (self.source.unwrap_or(&self.entry.path), self.entry.shape);
        if let Some(to) = shape.is_symlink().then(|| source.read_link().ok()).flatten() {
            let mut copies = self.targets.iter().zip(paths);
            copies.try_for_each(|(target, paths)| symlink(paths.in_word(&to), target))?;
        }
        match shape.is_file().then(|| File::open(source)) {
            Some(Ok(file)) => self.copy_file(source, file, paths),
            _ => Ok(false),
        }
    }

    fn copy_file(&self, source: &Path, file: File, paths: &[&Relocation]) -> io::Result<bool> {
        // From the open file, since a build of the user's may have written it meanwhile.
        let (found, mut bytes) = (file.metadata()?, Vec::new());
        (&file).take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let is_pickle = self.kind < Kind::Installed && pickle::is_one(&bytes);
        let is_text = self.kind != Kind::Tracked && !bytes.contains(&0) && !is_pickle;
        let has_paths = (is_text || is_pickle) && found.len() <= MOST_TEXT_BYTES;
        let is_read = has_paths || (bytes.len() as u64) < HEAD_BYTES;
        if has_paths {
            (&file).read_to_end(&mut bytes)?;
        }
        let is_output = !has_paths && self.kind < Kind::Installed;
        let has_path = |data: &[u8]| paths[0].is_built_into(data);
        // It would read and write in the user's tree, so the build must make it again.
        let is_tied = is_output.then(|| compiled::has_data(&file, has_path)).flatten();
        let written = match is_tied {
            Some(true) if cargo::is_output(source) => return Ok(true),
            Some(true) => UNIX_EPOCH + LONG_AGO,
            _ => found.modified()?,
        };
        for (target, paths) in self.targets.iter().zip(paths) {
            let copy = if is_read {
                let replaced = match is_pickle {
                    true => pickle::replaced(&bytes, |text| paths.in_text(text)),
                    false => has_paths.then(|| paths.in_text(&bytes)).flatten(),
                };
                let mut copy =
                    File::options().write(true).create_new(true).mode(0o600).open(target)?;
                copy.write_all(replaced.as_ref().unwrap_or(&bytes))?;
                copy.set_permissions(Permissions::from_mode(self.entry.mode))?;
                copy
            } else {
                // This clones where the file system can.
                fs::copy(source, target)?;
                File::open(target)?
            };
            copy.set_times(FileTimes::new().set_modified(written).set_accessed(UNIX_EPOCH))?;
        }
        Ok(is_tied.is_some())
    }
}

/// Replaces the paths in a text file of the copy's own.
pub fn relocate(file: &Path, paths: &Relocation) -> Result<()> {
    let is_small =
        file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_TEXT_BYTES);
    let text = is_small.then(|| fs::read(file).ok()).flatten().filter(|it| !it.contains(&0));
    let Some(replaced) = text.and_then(|text| paths.in_text(&text)) else { return Ok(()) };
    // It may be read-only.
    let permissions = file.metadata().cannot("read", file)?.permissions();
    let written = fs::remove_file(file).and_then(|()| fs::write(file, replaced));
    written.and_then(|()| fs::set_permissions(file, permissions)).cannot("write", file)
}
