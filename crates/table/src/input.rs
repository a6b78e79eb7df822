//! The file, folder or pipe of `--csv`, from its opening to its tables.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firstbad_process::system::PatientPipe;
use firstbad_verdict::{IoContext, Result};

use crate::data::{Data, Store, stop_at_signal};
use crate::dataset::{Dataset, count_only};
use crate::package::{Holder, Member, Package};
use crate::reader::{Reader, Unpacked, unpack};
use crate::tarball::Tarball;
use crate::{Reading, Source, Unfit, Unread, folder, sorting};

const PIPE_NAME: &str = "stdin.csv";

/// Open, and not yet read.
pub struct Input {
    file: File,
    pub(crate) path: PathBuf,
    is_pipe: bool,
    pub is_folder: bool,
}

impl Input {
    /// A named pipe blocks here, so call this before signals are caught.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            let file = io::stdin().as_fd().try_clone_to_owned().cannot("read", "stdin")?.into();
            return Ok(Self { file, path: "stdin".into(), is_pipe: true, is_folder: false });
        }
        let file = File::open(path).cannot("read", path)?;
        let kind = file.metadata().cannot("read", path)?;
        let is_pipe =
            !kind.is_file() || path.starts_with("/dev/fd") || path == Path::new("/dev/stdin");
        Ok(Self { file, path: path.to_owned(), is_pipe, is_folder: kind.is_dir() })
    }

    /// The ways to cut it into tables that do not overlap, the likeliest first. None is empty.
    /// What is piped or packed is first laid out in `scratch`.
    pub fn read(self, scratch: &Path, reading: &Reading) -> Result<Vec<Vec<Dataset>>, Unread> {
        let (path, store) = (self.path.clone(), Store::new(scratch));
        let package = |name, size, holder, files: Vec<(PathBuf, Data)>| {
            let member = |(within, data)| Member { within, data, is_aside: false };
            let (path, store, members) =
                (path.clone(), store.clone(), files.into_iter().map(member).collect());
            Package { name, path, size, holder, members, store }
        };
        if self.is_folder {
            let whole_path = path.canonicalize().cannot("read", &path)?;
            let name = path.file_name().or(whole_path.file_name()).unwrap_or("root".as_ref());
            let open = |within: PathBuf| store.open(path.join(&within)).map(|data| (within, data));
            let files = folder::files(&path)?.into_iter().map(open).collect::<Result<Vec<_>>>()?;
            let size = files.iter().map(|it| it.1.size()).sum();
            return sorting::tables(package(name.into(), size, Holder::Folder, files), reading);
        }
        let name = path.file_name().filter(|_| !self.is_pipe).unwrap_or(PIPE_NAME.as_ref()).into();
        let data = self.data(&store)?;
        let size = data.size();
        let (holder, files) = match unpack(data.clone(), &path)? {
            Unpacked::Zip(archive) => {
                let entries = archive.files()?;
                let names = entries.iter().map(|it| PathBuf::from(&archive.entries[*it]));
                let files = names.zip(archive.unpack_all(&entries)?).collect();
                (Holder::Zip(archive, entries), files)
            }
            Unpacked::Tar(plain, codec) => {
                Tarball::open(plain, codec, &path).map(|(tar, files)| (Holder::Tar(tar), files))?
            }
            file => {
                let all = Reader { path: &path, reading, has_others: false }.read(file)?;
                let package =
                    Arc::new(package(name, size, Holder::None, vec![(PathBuf::new(), data)]));
                let tables = |parts: Vec<_>| {
                    let mut all =
                        Vec::from_iter(parts.into_iter().map(|it| Dataset::of_file(&package, it)));
                    // The first sheet, or else the longest table.
                    let size =
                        |it: &usize| if all[*it].about.is_rewritten { 0 } else { all[*it].rows() };
                    let main = (0..all.len()).rev().max_by_key(size);
                    count_only(&mut all, |place, _| Some(place) == main);
                    all
                };
                let all = Vec::from_iter(all.into_iter().map(tables));
                return if all.is_empty() { Err(Unfit::Empty.of(&path).into()) } else { Ok(all) };
            }
        };
        sorting::tables(package(name, size, holder, files), reading)
    }

    pub(crate) fn data(self, store: &Store) -> Result<Data> {
        let Self { file, path, is_pipe, .. } = self;
        if !is_pipe {
            return store.open(path);
        }
        let pipe = PatientPipe::new(file, stop_at_signal).cannot("read", &path)?;
        let unreadable = |error: io::Error| Unfit::BrokenPipe(error.to_string()).of(&path);
        store.spool(pipe, unreadable, |_| Ok(()))
    }
}
