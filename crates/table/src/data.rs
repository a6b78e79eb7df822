//! A file's plain bytes on a disk: the user's own, or a copy of what was piped or packed.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::SystemTime;

use firstbad_process::signals;
use firstbad_verdict::{Error, IoContext, Result};

use crate::Source;
use crate::error::{MOST_GIB, TableError, Unfit};

const CHUNK: usize = 256 << 10;

/// It holds no descriptor, since a folder may have more parts than a process may have open.
#[derive(Clone)]
pub(crate) struct Data {
    pub path: PathBuf,
    stamp: (u64, Option<SystemTime>),
    pub store: Store,
}

impl Source for Data {
    fn size(&self) -> u64 {
        self.stamp.0
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.stop_at_signal()?;
        File::open(&self.path)?.read_at(buffer, offset)
    }
}

impl Data {
    /// The offsets of rows mean nothing in a file that has changed.
    pub fn check_unchanged(&self) -> Result<()> {
        let is_unchanged = self.path.metadata().is_ok_and(|now| stamp(&now) == self.stamp);
        if is_unchanged { Ok(()) } else { Err(Unfit::Changed.of(&self.path)) }
    }

    pub fn stop_at_signal(&self) -> io::Result<()> {
        if outlasts_signal(&self.store.is_finishing) { Ok(()) } else { stop_at_signal() }
    }
}

fn outlasts_signal(is_finishing: &AtomicBool) -> bool {
    is_finishing.load(Ordering::Relaxed) && !signals::insisted()
}

fn stamp(file: &Metadata) -> (u64, Option<SystemTime>) {
    (file.len(), file.modified().ok())
}

/// Makes the [`Data`] of one input.
#[derive(Clone, Default)]
pub(crate) struct Store {
    scratch: Arc<PathBuf>,
    copies: Arc<AtomicUsize>,
    spooled: Arc<AtomicU64>,
    is_finishing: Arc<AtomicBool>,
}

impl Store {
    pub fn new(scratch: &Path) -> Self {
        Self { scratch: Arc::new(scratch.to_owned()), ..Self::default() }
    }

    /// From now on, only a second signal stops a read or a write.
    pub fn finish(&self) {
        self.is_finishing.store(true, Ordering::Relaxed);
    }

    pub fn open(&self, path: PathBuf) -> Result<Data> {
        let stamp = stamp(&path.metadata().cannot("read", &path)?);
        check_size(stamp.0)?;
        Ok(Data { path, stamp, store: self.clone() })
    }

    /// The bytes that have been unpacked or piped so far.
    pub fn spooled(&self) -> u64 {
        self.spooled.load(Ordering::Relaxed)
    }

    fn new_path(&self) -> PathBuf {
        self.scratch.join(format!("input-{}", self.copies.fetch_add(1, Ordering::Relaxed)))
    }

    /// Keeps what `fill` writes.
    pub fn keep(&self, fill: impl FnOnce(File) -> io::Result<u64>) -> io::Result<Data> {
        let path = self.new_path();
        fill(File::create(&path)?).and_then(|_| self.open(path).map_err(io::Error::other))
    }

    /// A file without a name that holds what `fill` writes, ready to be read.
    pub fn draft<T>(&self, fill: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<(File, T)> {
        let mut file = tempfile::tempfile_in(&*self.scratch)?;
        let filled = fill(&mut file)?;
        file.rewind().and(Ok((file, filled)))
    }

    /// Keeps all of `from`, as long as `check` accepts the size so far.
    pub fn spool(
        &self,
        mut from: impl Read,
        unreadable: impl Fn(io::Error) -> Error,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<Data> {
        const ACTION: &str =
            "keep a copy of the input in the scratch directory (see --work-dir) at";
        let path = self.new_path();
        let mut file = File::create(&path).cannot(ACTION, &path)?;
        let (mut buffer, mut size) = (vec![0; CHUNK], 0);
        loop {
            let read = from.read(&mut buffer);
            if !outlasts_signal(&self.is_finishing) {
                signals::check()?;
            }
            let bytes @ [_, ..] = &buffer[..read.map_err(&unreadable)?] else {
                self.spooled.fetch_add(size, Ordering::Relaxed);
                return self.open(path);
            };
            size += bytes.len() as u64;
            check_size(size).and_then(|()| check(size))?;
            file.write_all(bytes).cannot(ACTION, &path)?;
        }
    }
}

pub(crate) fn check_size(bytes: u64) -> Result<()> {
    if bytes <= MOST_GIB << 30 { Ok(()) } else { Err(TableError::TooLarge.into()) }
}

pub(crate) fn stop_at_signal() -> io::Result<()> {
    signals::check().map_err(io::Error::other)
}

/// [`IoContext`] for work that a signal stops.
pub(crate) trait OrSignal<T> {
    fn or_signal(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> OrSignal<T> for io::Result<T> {
    fn or_signal(self, action: &str, path: &Path) -> Result<T> {
        self.or_else(|error| signals::check().and(Err(error).cannot(action, path)))
    }
}
