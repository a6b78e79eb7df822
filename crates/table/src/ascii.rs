//! Any text as ASCII, a byte for each code unit, so that one parser serves every encoding.

use std::io::{self, BufReader, Read};
use std::ops::Range;

use crate::records::text_of;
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

    /// The first place in `units` where `text` stands, and is no part of a longer word.
    pub fn find(&self, text: &str, units: Range<u64>) -> io::Result<Option<u64>> {
        let needle = self.spell(text);
        let (finder, length) = (memchr::memmem::Finder::new(&needle), needle.len());
        let joins = |pair: &[u8]| pair.iter().all(u8::is_ascii_alphanumeric);
        for start in units.clone().step_by(BUFFER as usize).filter(|_| length > 0) {
            let from = start.saturating_sub(1);
            let bytes = self.bytes_at(from, BUFFER.min(units.end - start) + length as u64 + 2)?;
            let stands_alone = |&at: &usize| {
                (start..units.end.min(start + BUFFER)).contains(&(from + at as u64))
                    && (at == 0 || !joins(&bytes[at - 1..=at]))
                    && !bytes.get(at + length - 1..=at + length).is_some_and(joins)
            };
            if let Some(at) = finder.find_iter(&bytes).find(stands_alone) {
                return Ok(Some(from + at as u64));
            }
        }
        Ok(None)
    }

    pub fn reader(&self, units: Range<u64>) -> BufReader<Stretch<'_, Self>> {
        let size = (units.end - units.start).clamp(1, BUFFER);
        BufReader::with_capacity(size as usize, Stretch(self, units))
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
pub(crate) struct Stretch<'a, S>(&'a S, Range<u64>);

impl<S: Source> Read for Stretch<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(source, left) = self;
        let most = (left.end - left.start).min(buffer.len() as u64) as usize;
        let length = source.read_at(&mut buffer[..most], left.start)?;
        left.start += length as u64;
        Ok(length)
    }
}
