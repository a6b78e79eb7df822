//! Any text as ASCII, a byte for each code unit, so that one parser serves every encoding.

use std::io::{self, BufReader, Read};
use std::ops::Range;

use crate::cursor::{Cursor, text_of};
use crate::{Encoding, Source};

const BUFFER: u64 = 128 << 10;

/// Its offsets count code units after the BOM. Every other character stands as some letters.
#[derive(Clone)]
pub(crate) struct Ascii<S> {
    pub source: S,
    pub encoding: Encoding,
    bom: u64,
}

impl<S: Source> Ascii<S> {
    pub fn new(source: S) -> io::Result<Self> {
        let (encoding, bom) = Encoding::of(&source.bytes_at(0, 3)?);
        Ok(Self { source, encoding, bom: bom as u64 })
    }

    /// For a stretch of a file, which has no BOM to go by.
    pub fn within(source: S, encoding: Encoding) -> Self {
        Self { source, encoding, bom: 0 }
    }

    /// The byte at which a unit starts.
    pub fn offset(&self, unit: u64) -> u64 {
        self.bom + unit * self.encoding.width()
    }

    pub fn bytes(&self, units: Range<u64>) -> Range<u64> {
        self.offset(units.start)..self.offset(units.end)
    }

    pub fn unit(&self, offset: u64) -> u64 {
        offset.saturating_sub(self.bom) / self.encoding.width()
    }

    /// The bytes that are really there.
    pub fn real(&self, units: Range<u64>) -> io::Result<Vec<u8>> {
        self.source
            .bytes_at(self.offset(units.start), (units.end - units.start) * self.encoding.width())
    }

    /// What is really there, cut to a sane length.
    pub fn text(&self, units: Range<u64>) -> io::Result<String> {
        text_of(&self.source, self.encoding, self.bytes(units))
    }

    /// How `text` would read here.
    pub fn spell(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            Encoding::Bytes => text.bytes().map(|byte| fold(byte.into())).collect(),
            _ => text.encode_utf16().map(fold).collect(),
        }
    }

    pub fn finder(&self, text: &str) -> Finder<'_, S> {
        let needle = memchr::memmem::Finder::new(&self.spell(text)).into_owned();
        let real = Cursor::new(&self.source, self.encoding);
        let bytes = self.encoding.encode(text);
        Finder { text: self, needle, real, bytes, window: Vec::new(), window_start: 0 }
    }

    pub fn holds(&self, text: &str) -> io::Result<bool> {
        Ok(self.finder(text).find(0..self.size())?.is_some())
    }
}

/// Looks for some words. It reads the text once as long as the searches move forward.
pub(crate) struct Finder<'a, S> {
    text: &'a Ascii<S>,
    needle: memchr::memmem::Finder<'static>,
    /// Many characters stand as the same letters, so a match is held against the file's bytes.
    real: Cursor<'a, S>,
    bytes: Vec<u8>,
    window: Vec<u8>,
    window_start: u64,
}

impl<S: Source> Finder<'_, S> {
    /// The first place in `units` where they start, and are no part of a longer word.
    pub fn find(&mut self, Range { mut start, end }: Range<u64>) -> io::Result<Option<u64>> {
        let length = self.needle.needle().len();
        let joins = |pair: &[u8]| pair.iter().all(u8::is_ascii_alphanumeric);
        while length > 0 && start < end.min(self.text.size()) {
            // The window holds a unit before a match, and one after it.
            let (before, margin) = (start.saturating_sub(1), length as u64 + 1);
            if before < self.window_start || start + margin > self.window_end() {
                self.window = self.text.bytes_at(before, BUFFER.min(end - before) + margin)?;
                self.window_start = before;
            }
            let is_last = self.window_end() == self.text.size();
            let usable = &self.window[..self.window.len() - usize::from(!is_last)];
            let from = (start - self.window_start) as usize;
            let Some(at) = self.needle.find(&usable[from..]).map(|at| from + at) else {
                start = if is_last { end } else { self.window_end() - length as u64 };
                continue;
            };
            let unit = self.window_start + at as u64;
            if unit < end
                && (at == 0 || !joins(&self.window[at - 1..=at]))
                && !self.window.get(at + length - 1..=at + length).is_some_and(joins)
                && self.real.has(self.text.offset(unit), &self.bytes)?
            {
                return Ok(Some(unit));
            }
            start = unit + 1;
        }
        Ok(None)
    }

    fn window_end(&self) -> u64 {
        self.window_start + self.window.len() as u64
    }
}

fn fold(unit: u16) -> u8 {
    if unit < 0x80 { unit as u8 } else { b'a' + (unit % 16) as u8 }
}

impl<S: Source> Source for Ascii<S> {
    fn size(&self) -> u64 {
        self.unit(self.source.size())
    }

    fn read_at(&self, buffer: &mut [u8], unit: u64) -> io::Result<usize> {
        let order = match self.encoding {
            Encoding::Bytes => {
                let length = self.source.read_at(buffer, self.offset(unit))?;
                if !buffer[..length].is_ascii() {
                    buffer[..length].iter_mut().for_each(|byte| *byte = fold((*byte).into()));
                }
                return Ok(length);
            }
            Encoding::Utf16Le => u16::from_le_bytes,
            Encoding::Utf16Be => u16::from_be_bytes,
        };
        let wide = self.source.bytes_at(self.offset(unit), 2 * buffer.len() as u64)?;
        for (byte, pair) in buffer.iter_mut().zip(wide.chunks_exact(2)) {
            *byte = fold(order([pair[0], pair[1]]));
        }
        Ok(wide.len() / 2)
    }
}

/// Reads a part of a source.
pub(crate) struct RangeReader<'a, S>(&'a S, Range<u64>);

impl<'a, S: Source> RangeReader<'a, S> {
    pub fn reader(source: &'a S, units: Range<u64>) -> BufReader<Self> {
        let size = (units.end - units.start).clamp(1, BUFFER);
        BufReader::with_capacity(size as usize, Self(source, units))
    }
}

impl<S: Source> Read for RangeReader<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(source, left) = self;
        let most = (left.end - left.start).min(buffer.len() as u64) as usize;
        let length = source.read_at(&mut buffer[..most], left.start)?;
        left.start += length as u64;
        Ok(length)
    }
}
