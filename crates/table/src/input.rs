//! The file, folder or pipe of `--csv`, from its opening to its rows.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use firstbad_process::system::PatientPipe;
use firstbad_verdict::text::{count, some_of};
use firstbad_verdict::{IoContext, Result};

use crate::data::{Store, stop_at_signal};
use crate::dataset::Dataset;
use crate::folder::Listing;
use crate::part::Part;
use crate::{About, Reading, TableWarning, Unfit, Unread};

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
            let unreadable = |error: io::Error| Unfit::BrokenPipe(error.to_string()).of(&path);
            store.spool(pipe, unreadable, |_| Ok(()))?
        } else {
            store.open(path.clone())?
        };
        let part = Part::read(data, &path, &store, reading, false)?;
        let part = part.ok_or_else(|| Unfit::Empty.of(&path))?;
        Ok(Dataset::of_file(name, path, part, store))
    }
}

fn folder(
    path: PathBuf,
    store: Store,
    reading: &Reading,
    has_others: bool,
) -> Result<Dataset, Unread> {
    let Listing { parts: files, mut kept_whole, aside } = Listing::of(&path, reading.recognises)?;
    let (mut parts, mut rows_before) = (Vec::new(), 0);
    let mut about = About::default();
    for within in files {
        let file = path.join(&within);
        let data = store.open(file.clone())?;
        let Some(mut part) = Part::read(data, &file, &store, reading, has_others)? else {
            kept_whole.push(within);
            continue;
        };
        let (own, name) = (&part.about, within.to_string_lossy());
        // Parts are mostly alike, and so are their warnings.
        if about.warnings.is_empty() {
            let in_part = |it| TableWarning::InPart(name.to_string(), Box::new(it));
            about.warnings.extend(own.warnings.iter().cloned().map(in_part));
        }
        let after_blank = own.first_after_blank.map(|row| rows_before + row);
        about.first_after_blank = about.first_after_blank.or(after_blank);
        about.title_lines = about.title_lines.max(own.title_lines);
        about.is_dump |= own.is_dump;
        about.is_rewritten |= own.is_rewritten;
        about.flaw = about.flaw.or(own.flaw.clone());
        (part.path, part.rows_before) = (Some(within), rows_before);
        rows_before = part.last_row();
        parts.push(part);
    }
    if parts.is_empty() {
        return Err(Unfit::EmptyFolder.of(&path).into());
    }
    about.rows_are = format!(" in {}", count(parts.len(), "file"));
    let names = Vec::from_iter(aside.iter().map(|it| it.display().to_string()));
    let left_out = format!("No fragment holds {}.", some_of(&names, 3));
    about.notes.extend(Some(left_out).filter(|_| !aside.is_empty()));
    let whole_path = path.canonicalize().cannot("read", &path)?;
    let name = path.file_name().or(whole_path.file_name()).unwrap_or("root".as_ref()).to_owned();
    Ok(Dataset { name, about, path, parts, kept_whole, aside, store })
}
