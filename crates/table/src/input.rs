//! The file, folder or pipe of `--csv`, from its opening to its rows.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use firstbad_process::system::PatientPipe;
use firstbad_verdict::text::{count, inline, some_of};
use firstbad_verdict::{Error, IoContext, Result};

use crate::data::{Store, stop_at_signal};
use crate::dataset::{Dataset, Member};
use crate::folder::Listing;
use crate::part::{Part, refusal};
use crate::records::EMPTY;
use crate::{Reading, Unread};

const PIPE_NAME: &str = "stdin.csv";

/// Open, and not yet read.
pub struct Input {
    file: File,
    path: PathBuf,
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

    /// Finds the rows. What is piped or packed is first laid out in `scratch`.
    pub fn read(self, scratch: &Path, reading: &Reading) -> Result<Dataset, Unread> {
        let (Self { file, path, is_pipe, is_folder }, store) = (self, Store::new(scratch));
        if is_folder {
            let read = |has_others| folder(path.clone(), store.clone(), reading, has_others);
            // If no part has records, each fares as it would alone.
            return read(true).and_then(|it| if it.rows() > 0 { Ok(it) } else { read(false) });
        }
        let name = path.file_name().filter(|_| !is_pipe).unwrap_or(PIPE_NAME.as_ref()).to_owned();
        let data = if is_pipe {
            let pipe = PatientPipe::new(file, stop_at_signal).cannot("read", &path)?;
            let unreadable =
                |error| Error::Input(format!("{} cannot be read: {error}", path.display()));
            store.spool(pipe, unreadable, |_| Ok(()))?
        } else {
            store.open(path.clone())?
        };
        let part = Part::read(data, &path, &store, reading, false)?;
        let part = part.ok_or_else(|| refusal(&path, EMPTY.into()))?;
        Ok(Dataset::of_file(name, path, part, store))
    }
}

fn folder(
    path: PathBuf,
    store: Store,
    reading: &Reading,
    has_others: bool,
) -> Result<Dataset, Unread> {
    let Listing { parts, markers: mut bystanders, aside } = Listing::of(&path)?;
    let (mut members, mut rows_before) = (Vec::new(), 0);
    let mut about = crate::About::default();
    for within in parts {
        let file = path.join(&within);
        let data = store.open(file.clone())?;
        let Some(part) = Part::read(data, &file, &store, reading, has_others)? else {
            bystanders.push(within);
            continue;
        };
        let (own, name) = (&part.about, inline(&within.to_string_lossy()));
        // Parts are mostly alike, and so are their warnings.
        if about.warnings.is_empty() {
            about.warnings.extend(own.warnings.iter().map(|it| format!("in {name}, {it}")));
        }
        let after_blank = own.first_after_blank.map(|row| rows_before + row);
        about.first_after_blank = about.first_after_blank.or(after_blank);
        about.title_lines = about.title_lines.max(own.title_lines);
        about.checks_keys_last |= own.checks_keys_last;
        about.flaw = about.flaw.or(own.flaw.clone());
        about.caveat = about.caveat.or(own.caveat);
        let rows = part.records.rows();
        members.push(Member { part, path: Some(within), rows_before });
        rows_before += rows;
    }
    if members.is_empty() {
        return Err(refusal(&path, "is a folder with no rows in any file; check the path".into()));
    }
    about.rows_are = format!(" in {}", count(members.len(), "file"));
    let left_out = format!("No fragment holds {}.", some_of(&aside, 3));
    about.notes.extend(Some(left_out).filter(|_| !aside.is_empty()));
    let whole_path = path.canonicalize().cannot("read", &path)?;
    let name = path.file_name().or(whole_path.file_name()).unwrap_or("root".as_ref()).to_owned();
    Ok(Dataset { name, about, path, members, bystanders, store })
}
