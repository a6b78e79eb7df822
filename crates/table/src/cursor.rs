//! Finds ASCII marks in bytes or UTF-16, through one small window on a source of any size.

use std::io::{self, ErrorKind};
use std::ops::Range;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use firstbad_verdict::text::clipped;

pub(crate) const LONGEST_TEXT: usize = 1000;
const WINDOW: u64 = 128 << 10;

/// Bytes that can be read at any offset.
pub trait Source {
    fn size(&self) -> u64;

    /// Reads at least one byte, unless `offset` is the end.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;

    /// Up to `most` bytes from `offset`.
    fn bytes_at(&self, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; most.min(self.size().saturating_sub(offset)) as usize];
        let mut filled = 0;
        while filled < bytes.len() {
            match self.read_at(&mut bytes[filled..], offset + filled as u64)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                read => filled += read,
            }
        }
        Ok(bytes)
    }
}

impl Source for &[u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        io::Read::read(&mut self.get(offset as usize..).unwrap_or_default(), buffer)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8, or any other in which ASCII stands for itself.
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding that a file's start declares, and the length of its BOM.
    pub fn of(start: &[u8]) -> (Self, usize) {
        match encoding_rs::Encoding::for_bom(start) {
            Some((found, length)) if found == UTF_16LE => (Self::Utf16Le, length),
            Some((found, length)) if found == UTF_16BE => (Self::Utf16Be, length),
            found => (Self::Bytes, found.map_or(0, |(_, length)| length)),
        }
    }

    /// The bytes in one code unit.
    pub(crate) fn width(self) -> u64 {
        if self == Self::Bytes { 1 } else { 2 }
    }

    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Bytes => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        let encoding = match self {
            Self::Bytes => UTF_8,
            Self::Utf16Le => UTF_16LE,
            Self::Utf16Be => UTF_16BE,
        };
        encoding.decode_without_bom_handling(bytes).0.into_owned()
    }
}

/// The text of `bytes` without its line end, cut to a sane length.
pub(crate) fn text_of(
    source: &impl Source,
    encoding: Encoding,
    bytes: Range<u64>,
) -> io::Result<String> {
    let most = (bytes.end - bytes.start).min(4 * (LONGEST_TEXT as u64 + 1));
    let text = encoding.decode(&source.bytes_at(bytes.start, most)?);
    Ok(clipped(text.trim_end_matches(['\r', '\n']), LONGEST_TEXT))
}

pub(crate) struct Cursor<'a, S> {
    source: &'a S,
    encoding: Encoding,
    /// The bytes in one code unit.
    pub width: u64,
    pub size: u64,
    window: Vec<u8>,
    window_start: u64,
    filled: usize,
}

impl<'a, S: Source> Cursor<'a, S> {
    pub fn new(source: &'a S, encoding: Encoding) -> Self {
        let (width, size) = (encoding.width(), source.size());
        let window = vec![0; size.min(WINDOW) as usize];
        Self { source, encoding, width, size, window, window_start: 0, filled: 0 }
    }

    /// At least one byte, from an `offset` before the end.
    #[inline]
    fn ahead(&mut self, offset: u64) -> io::Result<&[u8]> {
        if offset.wrapping_sub(self.window_start) >= self.filled as u64 {
            self.move_to(offset)?;
        }
        Ok(&self.window[(offset - self.window_start) as usize..self.filled])
    }

    #[cold]
    fn move_to(&mut self, offset: u64) -> io::Result<()> {
        let wanted = (self.size - offset).min(WINDOW) as usize;
        self.filled = self.source.read_at(&mut self.window[..wanted], offset)?;
        self.window_start = offset;
        if self.filled == 0 { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    /// The code unit at `offset`, if there is one and it fits in a byte.
    #[inline]
    pub fn at(&mut self, offset: u64) -> io::Result<Option<u8>> {
        if offset + self.width > self.size {
            return Ok(None);
        }
        let first = self.ahead(offset)?[0];
        let [low, high] = match self.encoding {
            Encoding::Bytes => [first, 0],
            Encoding::Utf16Le => [first, self.ahead(offset + 1)?[0]],
            Encoding::Utf16Be => [self.ahead(offset + 1)?[0], first],
        };
        Ok((high == 0).then_some(low))
    }

    /// The first offset from `from` on whose byte `is_wanted`, or the end. Not for UTF-16.
    #[inline]
    pub fn until(&mut self, mut from: u64, is_wanted: impl Fn(u8) -> bool) -> io::Result<u64> {
        while from < self.size {
            let bytes = self.ahead(from)?;
            match bytes.iter().position(|byte| is_wanted(*byte)) {
                Some(found) => return Ok(from + found as u64),
                None => from += bytes.len() as u64,
            }
        }
        Ok(self.size)
    }

    /// A short stretch.
    pub fn bytes(&mut self, Range { start, end }: Range<u64>) -> io::Result<Vec<u8>> {
        let (mut bytes, length) = (Vec::new(), end.min(self.size).saturating_sub(start) as usize);
        while bytes.len() < length {
            let ahead = self.ahead(start + bytes.len() as u64)?;
            bytes.extend(&ahead[..ahead.len().min(length - bytes.len())]);
        }
        Ok(bytes)
    }

    /// Whether these bytes stand at `offset`.
    pub fn has(&mut self, mut offset: u64, mut bytes: &[u8]) -> io::Result<bool> {
        while !bytes.is_empty() && offset < self.size {
            let ahead = self.ahead(offset)?;
            let (first, rest) = bytes.split_at(bytes.len().min(ahead.len()));
            if !ahead.starts_with(first) {
                return Ok(false);
            }
            (offset, bytes) = (offset + first.len() as u64, rest);
        }
        Ok(bytes.is_empty())
    }

    /// The first of `marks` at or after `from`, and its offset.
    #[inline]
    pub fn find(&mut self, mut from: u64, marks: &[u8]) -> io::Result<Option<(u64, u8)>> {
        while from < self.size {
            let bytes = self.ahead(from)?;
            let found = match *marks {
                [a] => memchr::memchr(a, bytes),
                [a, b] => memchr::memchr2(a, b, bytes),
                [a, b, c] => memchr::memchr3(a, b, c, bytes),
                _ => bytes.iter().position(|byte| marks.contains(byte)),
            };
            let Some(found) = found else {
                from += bytes.len() as u64;
                continue;
            };
            // In UTF-16 the byte may be half of another character.
            let mark = bytes[found];
            let unit = (from + found as u64) & !(self.width - 1);
            if self.at(unit)? == Some(mark) {
                return Ok(Some((unit, mark)));
            }
            from += found as u64 + 1;
        }
        Ok(None)
    }
}
