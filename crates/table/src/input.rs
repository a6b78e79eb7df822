//! The user's file as plain bytes on a disk, and new files made of its parts.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use firstbad_cli::system::PatientPipe;
use firstbad_cli::{Error, IoContext, Result, signals};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use crate::{Overrides, Source, Table, Unfit, foreign_format};

const MOST_GIB: u64 = 128;
const PIPE_NAME: &str = "stdin.csv";
const CHUNK: usize = 256 << 10;
/// How much is copied between two looks for a signal.
const LONGEST_COPY: u64 = 32 << 20;
const SIGNATURE_BYTES: u64 = 4096;

/// The file or pipe of `--csv`, open and not yet read.
pub struct Input {
    file: File,
    path: PathBuf,
    is_pipe: bool,
}

impl Input {
    /// A named pipe blocks here, so call this before signals are caught.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            let stdin = io::stdin().as_fd().try_clone_to_owned().cannot("read", "stdin")?;
            return Ok(Self { file: stdin.into(), path: "stdin".into(), is_pipe: true });
        }
        let file = File::open(path).cannot("read", path)?;
        let kind = file.metadata().cannot("read", path)?;
        if kind.is_dir() {
            return Err(ErrorKind::IsADirectory).cannot("read", path);
        }
        let is_pipe =
            !kind.is_file() || path.starts_with("/dev/fd") || path == Path::new("/dev/stdin");
        Ok(Self { file, path: path.to_owned(), is_pipe })
    }

    /// Finds the rows. A pipe and a gzip file are first laid out in `scratch`.
    pub fn into_table(self, scratch: &Path, overrides: Overrides) -> Result<Table<Data>> {
        let Self { file, path, is_pipe } = self;
        let name = path.file_name().filter(|_| !is_pipe).unwrap_or(PIPE_NAME.as_ref());
        let refuse = |why: String| Error::Input(format!("{} {why}", path.display()));
        let start_of = |data: &Data| data.bytes_at(0, SIGNATURE_BYTES).or_signal("read", &path);

        let plain = if is_pipe { scratch.join("piped") } else { path.clone() };
        if is_pipe {
            let pipe = PatientPipe::new(file, stop_at_signal).cannot("read", &path)?;
            spool(pipe, &plain, |error| refuse(format!("cannot be read: {error}")))?;
        }
        let mut data = Data::open(plain, name.into(), false)?;
        if start_of(&data)?.starts_with(b"\x1f\x8b") {
            let unpacked = scratch.join("unpacked");
            spool(Members(Some(GzDecoder::new(BufReader::new(&data.file)))), &unpacked, |error| {
                refuse(format!("is a cut-off or damaged gzip file ({error}); get a whole copy"))
            })?;
            data = Data::open(unpacked, name.into(), true)?;
        }
        if let Some((what, advice)) = foreign_format(&start_of(&data)?) {
            return Err(refuse(format!("is {what}, which cannot be cut into rows; {advice}")));
        }
        check_size(data.size())?;
        let table = Table::read(data, &name.to_string_lossy(), overrides);
        let mut table = table.or_else(|unfit| match unfit {
            Unfit::Io(error) => Err(error).or_signal("read", &path),
            Unfit::Because(why) => Err(refuse(why)),
        })?;
        table.source.is_being_scanned = false;
        Ok(table)
    }
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes <= MOST_GIB << 30 {
        return Ok(());
    }
    Err(Error::Input(format!("the file is over the limit of {MOST_GIB} GiB; search a part of it")))
}

fn spool(mut from: impl Read, to: &Path, unreadable: impl Fn(io::Error) -> Error) -> Result<()> {
    const ACTION: &str = "keep a copy of the input in the scratch directory (see --work-dir) at";
    let mut file = File::create(to).cannot(ACTION, to)?;
    let (mut buffer, mut size) = (vec![0; CHUNK], 0);
    loop {
        let read = from.read(&mut buffer);
        signals::check()?;
        match read.map_err(&unreadable)? {
            0 => return Ok(()),
            length => {
                size += length as u64;
                check_size(size)?;
                file.write_all(&buffer[..length]).cannot(ACTION, to)?;
            }
        }
    }
}

/// The members of a gzip file, with any zeros that pad them, as on a tape or a block device.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                self.0 = Some(member);
                return Ok(length);
            }
            let mut rest = member.into_inner();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|byte| **byte == 0).count() {
                stop_at_signal()?;
                rest.consume(zeros);
            }
            self.0 = (!rest.fill_buf()?.is_empty()).then(|| GzDecoder::new(rest));
        }
        Ok(0)
    }
}

fn stop_at_signal() -> io::Result<()> {
    signals::check().map_err(io::Error::other)
}

/// [`IoContext`] for work that a signal stops.
pub trait OrSignal<T> {
    fn or_signal(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> OrSignal<T> for io::Result<T> {
    fn or_signal(self, action: &str, path: &Path) -> Result<T> {
        self.or_else(|error| signals::check().and(Err(error).cannot(action, path)))
    }
}

/// The input's bytes, after decompression.
pub struct Data {
    pub path: PathBuf,
    /// What fragments are called.
    pub name: OsString,
    pub is_gzip: bool,
    /// A signal stops the long first pass. The rows found so far must still be read after one.
    is_being_scanned: bool,
    file: File,
    as_opened: Metadata,
}

impl Source for Data {
    fn size(&self) -> u64 {
        self.as_opened.len()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if self.is_being_scanned {
            stop_at_signal()?;
        }
        self.file.read_at(buffer, offset)
    }
}

impl Data {
    fn open(path: PathBuf, name: OsString, is_gzip: bool) -> Result<Self> {
        let file = File::open(&path).cannot("read", &path)?;
        let as_opened = file.metadata().cannot("read", &path)?;
        Ok(Self { path, name, is_gzip, is_being_scanned: true, file, as_opened })
    }

    /// The offsets of rows mean nothing in a file that has changed.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        let stamp = |file: &Metadata| (file.len(), file.modified().ok());
        if self.path.metadata().is_ok_and(|now| stamp(&now) == stamp(&self.as_opened)) {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{} was changed or removed during the search; search a copy of it",
            self.path.display()
        )))
    }

    /// Writes `parts` of the file, compressed as it was.
    pub(crate) fn write<W: Write + ?Sized>(
        &self,
        parts: &[Range<u64>],
        level: Compression,
        to: &mut W,
    ) -> io::Result<()> {
        if !self.is_gzip {
            return self.copy(parts, to);
        }
        let mut encoder = GzEncoder::new(to, level);
        self.copy(parts, &mut encoder)?;
        encoder.try_finish()
    }

    fn copy<W: Write + ?Sized>(&self, parts: &[Range<u64>], to: &mut W) -> io::Result<()> {
        // With a position of its own, a file can be copied to another inside the kernel.
        let mut file = File::open(&self.path)?;
        for part in parts {
            file.seek(SeekFrom::Start(part.start))?;
            let mut left = part.end - part.start;
            while left > 0 {
                stop_at_signal()?;
                match io::copy(&mut (&file).take(left.min(LONGEST_COPY)), to)? {
                    0 => return Err(ErrorKind::UnexpectedEof.into()),
                    copied => left -= copied,
                }
            }
        }
        Ok(())
    }

    /// Whether `text` occurs anywhere in the file.
    pub fn holds(&self, text: &str) -> Result<bool> {
        for offset in (0..self.size()).step_by(CHUNK) {
            signals::check()?;
            let bytes = self.bytes_at(offset, (CHUNK + 2 * text.len()) as u64);
            let mut bytes = bytes.or_signal("read", &self.path)?;
            // Without its NULs, ASCII reads the same in UTF-16.
            bytes.retain(|byte| *byte != 0);
            if memchr::memmem::find(&bytes, text.as_bytes()).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
