//! Files that we write for the user: checked before the work, and replaced in one step after it.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use firstbad_verdict::{IoContext, Result};
use rustix::fs::Access;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::messages::ProcessError;
use crate::signals;

/// How long a pipe's reader has to take the result, once we have been told to stop.
const READER_PATIENCE: Duration = Duration::from_secs(2);

/// Writes to stdout. A reader that has gone away is no error.
pub fn print(text: &str) -> Result<()> {
    OutputFile::Stdout.write(|out| out.write_all(text.as_bytes()))
}

/// The absolute path without links, of a file that need not exist yet.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            match path.read_link() {
                Ok(target) => resolved(&parent.join(target)),
                Err(_) => Ok(resolved(parent)?.join(name)),
            }
        }
        (result, ..) => result,
    }
}

#[derive(Clone, Debug)]
pub enum OutputFile {
    Stdout,
    /// A pipe, a device or an open descriptor, which cannot be replaced.
    Stream(PathBuf),
    Regular(PathBuf),
}

impl OutputFile {
    /// Refuses a path that cannot be written, or that is one of `inputs` or lies inside one.
    /// `what` is the flag, or another name for the file. `-` is stdout.
    pub fn check(what: &str, path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stdout);
        }
        let action = format!("write {what}");
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(Metadata::is_dir)
            || path.as_os_str().as_encoded_bytes().ends_with(b"/")
        {
            return Err(io::ErrorKind::IsADirectory).cannot(&action, path);
        }
        if existing.as_ref().is_none_or(Metadata::is_file) {
            Self::keep_apart(what, path, inputs)?;
        }
        if let Some(existing) = existing {
            let stdout = io::stdout().as_fd().try_clone_to_owned().map(fs::File::from);
            if stdout.and_then(|file| file.metadata()).is_ok_and(|out| same_file(&out, &existing)) {
                return Ok(Self::Stdout);
            }
            rustix::fs::access(path, Access::WRITE_OK).cannot(&action, path)?;
            if !existing.is_file() || path.starts_with("/dev/fd") || path == "/dev/stderr" {
                return Ok(Self::Stream(path.to_owned()));
            }
        }
        let target = resolved(path).cannot(&action, path)?;
        let folder = target.parent().unwrap_or(&target);
        rustix::fs::access(folder, Access::WRITE_OK).cannot(&action, path)?;
        draft_beside(&target, 0o600).cannot(&action, path)?;
        Ok(Self::Regular(target))
    }

    /// Refuses to write at a `path` that is one of `inputs`, or lies inside one.
    pub fn keep_apart(what: &str, path: &Path, inputs: &[PathBuf]) -> Result<()> {
        let target = resolved(path).cannot(&format!("write {what}"), path)?;
        let enclosing: Vec<_> = target.ancestors().filter_map(|p| fs::metadata(p).ok()).collect();
        let overlaps = |input: &&PathBuf| match fs::metadata(input) {
            Ok(input) => enclosing.iter().any(|ours| same_file(ours, &input)),
            Err(_) => resolved(input).is_ok_and(|input| input == target),
        };
        let Some(input) = inputs.iter().find(overlaps).cloned() else { return Ok(()) };
        Err(ProcessError::WouldChangeInput { what: what.into(), path: path.into(), input }.into())
    }

    /// A signal ends the wait for a reader.
    pub fn write_json(&self, value: &impl Serialize) -> Result<()> {
        let mut bytes = serde_json::to_vec_pretty(value).cannot("write", "the result")?;
        bytes.push(b'\n');
        if let Self::Regular(_) = self {
            return self.write(|out| out.write_all(&bytes));
        }
        let (file, (sender, written)) = (self.clone(), mpsc::channel());
        std::thread::spawn(move || sender.send(file.write(|out| out.write_all(&bytes))));
        loop {
            match written.recv_timeout(READER_PATIENCE) {
                Ok(result) => return result,
                Err(_) => signals::check()?,
            }
        }
    }

    /// Writes the whole file. A regular one keeps its old contents unless all goes well.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.write_from(&[], fill)
    }

    /// The same for a file that is made from `sources`, and so may be no more readable than they are.
    pub fn write_from(
        &self,
        sources: &[PathBuf],
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        match self {
            Self::Stdout => stream(io::stdout().lock(), fill).cannot("write to", "stdout"),
            Self::Stream(path) => {
                let file = fs::File::options().append(true).open(path);
                file.and_then(|file| stream(file, fill)).cannot("write", path)
            }
            Self::Regular(path) => replace(path, sources, fill).cannot("write", path),
        }
    }
}

fn same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

fn stream(to: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(to);
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Gives a private file or folder those bits of `mode` that all its `sources` have.
pub fn no_wider_than(file: &File, mut mode: u32, sources: &[Metadata]) -> io::Result<()> {
    // Only a member of that group may do this, and the bits of another group are dropped below.
    let _ = fchown(file, None, sources.first().map(|source| source.gid()));
    let own = file.metadata()?;
    for source in sources {
        let others = source.mode() & 0o7;
        let group = if source.gid() == own.gid() { 0o70 } else { others << 3 };
        mode &= 0o700 | source.mode() & (group | others);
    }
    file.set_permissions(Permissions::from_mode(mode))
}

fn draft_beside(target: &Path, mode: u32) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".firstbad-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(target.parent().unwrap_or(target))
}

fn replace(
    target: &Path,
    sources: &[PathBuf],
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let stdin = |path: &PathBuf| if path == "-" { "/dev/stdin".into() } else { path.clone() };
    let sources =
        Vec::from_iter(sources.iter().map(stdin).flat_map(fs::metadata).filter(Metadata::is_file));
    // An empty draft shows what a new file gets here. The real one is private until it has its mode.
    let usual =
        fs::metadata(target).or_else(|_| draft_beside(target, 0o666)?.as_file().metadata())?;
    let draft = draft_beside(target, 0o600)?;
    no_wider_than(draft.as_file(), usual.mode() & 0o7777, &sources)?;
    let mut out = BufWriter::new(draft.as_file());
    fill(&mut out)?;
    out.into_inner()?.sync_all()?;
    draft.persist(target)?;
    Ok(())
}
