//! Where a selection goes: stretches of the file, and a few bytes of our own.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::data::Data;

/// How much is copied between two looks for a signal.
const LONGEST_COPY: u64 = 32 << 20;
const BUFFER: usize = 64 << 10;

pub(crate) trait Sink {
    /// Takes these bytes of the file. They come in the file's order.
    fn copy(&mut self, bytes: Range<u64>) -> io::Result<()>;

    fn put(&mut self, bytes: &[u8]) -> io::Result<()>;
}

/// Only adds up the size.
impl Sink for u64 {
    fn copy(&mut self, bytes: Range<u64>) -> io::Result<()> {
        *self += bytes.end - bytes.start;
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        *self += bytes.len() as u64;
        Ok(())
    }
}

/// Puts other bytes in the place of one stretch.
pub(crate) struct Patched<'a> {
    pub old: Range<u64>,
    pub new: &'a [u8],
    pub to: &'a mut dyn Sink,
}

impl Sink for Patched<'_> {
    fn copy(&mut self, bytes: Range<u64>) -> io::Result<()> {
        if !bytes.contains(&self.old.start) {
            return self.to.copy(bytes);
        }
        self.to.copy(bytes.start..self.old.start)?;
        self.to.put(self.new)?;
        self.to.copy(self.old.end.min(bytes.end)..bytes.end)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.to.put(bytes)
    }
}

/// Writes to `W`.
pub(crate) struct Copier<'a, W: Write> {
    data: &'a Data,
    file: File,
    to: BufWriter<W>,
    /// Stretches that touch are copied as one.
    pending: Range<u64>,
    size: u64,
}

impl<'a, W: Write> Copier<'a, W> {
    /// Has `fill` make a file of the parts of `data`, and gives its size.
    pub fn write(
        data: &'a Data,
        to: W,
        fill: impl FnOnce(&mut dyn Sink) -> io::Result<()>,
    ) -> io::Result<u64> {
        let (file, to) = (File::open(&data.path)?, BufWriter::with_capacity(BUFFER, to));
        let mut copier = Self { data, file, to, pending: 0..0, size: 0 };
        fill(&mut copier)?;
        copier.copy_pending()?;
        copier.to.into_inner()?;
        Ok(copier.size)
    }

    fn copy_pending(&mut self) -> io::Result<()> {
        let Range { start, end } = std::mem::take(&mut self.pending);
        let mut left = end - start;
        self.size += left;
        if left < BUFFER as u64 {
            self.data.stop_at_signal()?;
            let mut bytes = vec![0; left as usize];
            self.file.read_exact_at(&mut bytes, start)?;
            return self.to.write_all(&bytes);
        }
        // With a position of its own, a file can be copied to another inside the kernel.
        self.file.seek(SeekFrom::Start(start))?;
        while left > 0 {
            self.data.stop_at_signal()?;
            match io::copy(&mut (&self.file).take(left.min(LONGEST_COPY)), &mut self.to)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                copied => left -= copied,
            }
        }
        Ok(())
    }
}

impl<W: Write> Sink for Copier<'_, W> {
    fn copy(&mut self, bytes: Range<u64>) -> io::Result<()> {
        if bytes.start == self.pending.end {
            self.pending.end = bytes.end;
        } else if !bytes.is_empty() {
            self.copy_pending()?;
            self.pending = bytes;
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.copy_pending()?;
        self.size += bytes.len() as u64;
        self.to.write_all(bytes)
    }
}
