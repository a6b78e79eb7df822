//! Where a selection goes: stretches of the file, and a few bytes of our own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::mem::take;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::data::Data;

/// How much is copied between two looks for a signal.
const LONGEST_COPY: u64 = 32 << 20;
const BUFFER: usize = 64 << 10;

pub(crate) enum Chunk<'a> {
    /// These bytes of the file. They come in the file's order.
    Old(Range<u64>),
    New(&'a [u8]),
}

pub(crate) type Sink<'a> = &'a mut dyn FnMut(Chunk) -> io::Result<()>;

/// Some bytes of the file, and what takes their place.
pub(crate) type Patch = (Range<u64>, Vec<u8>);
/// In the file's order.
pub(crate) type Patches<'a> = Box<dyn Iterator<Item = io::Result<Patch>> + 'a>;

/// Passes on what `select` gives, with the `patches` applied.
pub(crate) fn patched(
    mut patches: Patches,
    to: Sink,
    select: impl FnOnce(Sink) -> io::Result<()>,
) -> io::Result<()> {
    let (mut next, mut is_within) = (patches.next().transpose()?, false);
    select(&mut |chunk| {
        let Chunk::Old(mut bytes) = chunk else {
            return if is_within { Ok(()) } else { to(chunk) };
        };
        while let Some((old, new)) = next.as_ref().filter(|it| it.0.start < bytes.end) {
            if !is_within && bytes.start < old.end {
                to(Chunk::Old(bytes.start..old.start.max(bytes.start)))?;
                to(Chunk::New(new))?;
            }
            is_within = bytes.end < old.end;
            if is_within {
                return Ok(());
            }
            bytes.start = bytes.start.max(old.end);
            next = patches.next().transpose()?;
        }
        to(Chunk::Old(bytes))
    })
}

/// All these in the file's order.
pub(crate) fn merged(all: Vec<Patches>) -> Patches {
    let mut all = Vec::from_iter(all.into_iter().map(Iterator::peekable));
    // Each source, by a place before which it has nothing.
    let mut due = BinaryHeap::from_iter((0..all.len()).map(|source| Reverse((0, source))));
    Box::new(std::iter::from_fn(move || {
        loop {
            let Reverse((place, source)) = due.pop()?;
            let Some(next) = all[source].peek() else { continue };
            let start = next.as_ref().map_or(place, |patch| patch.0.start);
            due.push(Reverse((start, source)));
            if start <= place {
                return all[source].next();
            }
        }
    }))
}

/// The patches that make what `select` gives of a file of this `size`.
pub(crate) fn holes(
    size: u64,
    select: impl FnOnce(Sink) -> io::Result<()>,
) -> io::Result<Patches<'static>> {
    let (mut holes, mut at, mut new) = (Vec::new(), 0, Vec::new());
    select(&mut |chunk| {
        match chunk {
            Chunk::Old(bytes) if bytes.is_empty() => {}
            Chunk::Old(bytes) => {
                holes.extend((at < bytes.start).then(|| (at..bytes.start, take(&mut new))));
                at = bytes.end;
            }
            Chunk::New(bytes) => new.extend(bytes),
        }
        Ok(())
    })?;
    holes.extend((at < size).then_some((at..size, new)));
    Ok(Box::new(holes.into_iter().map(Ok)))
}

impl Chunk<'_> {
    pub fn size(&self) -> u64 {
        match self {
            Self::Old(bytes) => bytes.end - bytes.start,
            Self::New(bytes) => bytes.len() as u64,
        }
    }
}

/// Writes to `W`.
pub(crate) struct Copier<'a, W: Write> {
    data: &'a Data,
    file: File,
    to: BufWriter<W>,
    /// Stretches that touch are copied as one.
    pending: Range<u64>,
}

impl<'a, W: Write> Copier<'a, W> {
    /// Has `fill` make a file of the parts of `data`, and gives its size.
    pub fn write(
        data: &'a Data,
        to: W,
        fill: impl FnOnce(Sink) -> io::Result<()>,
    ) -> io::Result<u64> {
        let (file, to) = (File::open(&data.path)?, BufWriter::with_capacity(BUFFER, to));
        let (mut copier, mut size) = (Self { data, file, to, pending: 0..0 }, 0);
        fill(&mut |chunk| {
            size += chunk.size();
            copier.take(chunk)
        })?;
        copier.copy_pending()?;
        copier.to.into_inner()?;
        Ok(size)
    }

    fn take(&mut self, chunk: Chunk) -> io::Result<()> {
        match chunk {
            Chunk::Old(bytes) if bytes.start == self.pending.end => self.pending.end = bytes.end,
            Chunk::Old(bytes) if bytes.is_empty() => {}
            Chunk::Old(bytes) => self.pending = self.copy_pending().and(Ok(bytes))?,
            Chunk::New(bytes) => self.copy_pending().and_then(|()| self.to.write_all(bytes))?,
        }
        Ok(())
    }

    fn copy_pending(&mut self) -> io::Result<()> {
        let Range { start, end } = take(&mut self.pending);
        let mut left = end - start;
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
