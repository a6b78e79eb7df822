//! Compression: taken off once, and put on every file that is written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use bzip2::bufread::MultiBzDecoder;
use bzip2::write::BzEncoder;
use firstbad_verdict::{IoContext, Result};
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use liblzma::bufread::XzDecoder;
use liblzma::write::XzEncoder;

use crate::data::{Data, Store, stop_at_signal};
use crate::error::{HIGHEST_RATIO, Unfit, damaged};

/// Past this size, no table is [`HIGHEST_RATIO`] times what was read of its archive.
const SMALLEST_BOMB: u64 = 1 << 30;
/// So many bytes still fit a block of 64 KiB if they cannot be compressed.
const BGZF_BLOCK: usize = 0xff00;
/// The empty block, by which readers know that the file is not cut off.
const BGZF_END: &[u8] = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    /// Gzip in small blocks, which readers of genomes seek in.
    Bgzf,
}

/// How hard to compress, as a level of gzip.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    ForProbe = 1,
    ForUser = 6,
}

impl Codec {
    /// A file's name without the extension of its packing, if it has one.
    pub fn plain_name(name: &str) -> Option<&str> {
        let endings = [".gz", ".bgz", ".zst", ".zstd", ".xz", ".bz2", ".zip"];
        endings.iter().find_map(|end| name.strip_suffix(end))
    }

    /// What journals know it by.
    pub fn number(self) -> u8 {
        1 + if self == Self::Bgzf { Self::Gzip } else { self } as u8
    }

    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, 8, 4, _, _, _, _, _, _, _, _, b'B', b'C', ..] => Some(Self::Bgzf),
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // `pzstd` starts with a frame that is to be skipped.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [b'B', b'Z', b'h', _, rest @ ..] => (rest.starts_with(b"1AY&SY")
                || rest.starts_with(b"\x17rE8P"))
            .then_some(Self::Bzip2),
            _ => None,
        }
    }

    /// `name` is the user's for `packed`.
    pub fn unpack(self, packed: &Data, name: &Path) -> Result<Data> {
        let file = File::open(&packed.path).cannot("read", name)?;
        let reader = BufReader::new(&file);
        let (codec, plain): (_, Box<dyn Read>) = match self {
            Self::Gzip | Self::Bgzf => {
                ("gzip", Box::new(GzipMembers(Some(GzDecoder::new(reader)))))
            }
            Self::Zstd => {
                ("zstd", Box::new(zstd::Decoder::with_buffer(reader).cannot("read", name)?))
            }
            Self::Xz => ("xz", Box::new(XzDecoder::new_multi_decoder(reader))),
            Self::Bzip2 => ("bzip2", Box::new(MultiBzDecoder::new(reader))),
        };
        let read = || (&file).stream_position().unwrap_or(u64::MAX);
        packed.store.spool(
            plain,
            |error| damaged(name, codec, error),
            |it| check_ratio(name, it, read()),
        )
    }

    pub fn pack<T>(
        self,
        effort: Effort,
        store: &Store,
        to: &mut dyn Write,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        let level = effort as u32;
        match self {
            Self::Gzip => {
                let mut packer = GzEncoder::new(to, flate2::Compression::new(level));
                fill(&mut packer).and_then(|it| packer.finish().and(Ok(it)))
            }
            Self::Bgzf => {
                let mut packer = BufWriter::with_capacity(BGZF_BLOCK, Blocks(to, level));
                let filled = fill(&mut packer)?;
                packer
                    .into_inner()
                    .map_err(io::IntoInnerError::into_error)?
                    .0
                    .write_all(BGZF_END)?;
                Ok(filled)
            }
            Self::Zstd => {
                // Readers that unpack in one call need the size before the contents.
                let (mut plain, filled) = store.draft(|file| fill(file))?;
                let mut packer = zstd::Encoder::new(to, effort as i32)?;
                packer.set_pledged_src_size(Some(plain.metadata()?.len()))?;
                io::copy(&mut plain, &mut packer).and_then(|_| packer.finish().and(Ok(filled)))
            }
            Self::Xz => {
                // From level 4 on, it is many times slower and takes 50 MB or more.
                let mut packer = XzEncoder::new(to, level / 2);
                fill(&mut packer).and_then(|it| packer.finish().and(Ok(it)))
            }
            Self::Bzip2 => {
                let mut packer = BzEncoder::new(to, bzip2::Compression::new(level));
                fill(&mut packer).and_then(|it| packer.finish().and(Ok(it)))
            }
        }
    }
}

/// Refuses an archive that would fill the disk long before it reached the limit on sizes.
pub(crate) fn check_ratio(name: &Path, plain: u64, packed: u64) -> Result<()> {
    let most = SMALLEST_BOMB.max(packed.saturating_mul(HIGHEST_RATIO));
    if plain <= most { Ok(()) } else { Err(Unfit::Bomb.of(name)) }
}

/// Writes each piece as a gzip member of this level that states its own length.
struct Blocks<'a>(&'a mut dyn Write, u32);

impl Write for Blocks<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(BGZF_BLOCK)];
        let header = flate2::GzBuilder::new().extra(*b"BC\x02\0\0\0");
        let mut packer = header.write(Vec::new(), flate2::Compression::new(self.1));
        let mut block = packer.write_all(bytes).and_then(|()| packer.finish())?;
        let last = u16::try_from(block.len() - 1).map_err(io::Error::other)?;
        block[16..18].copy_from_slice(&last.to_le_bytes());
        self.0.write_all(&block).and(Ok(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The members of a gzip file, with any zeros that pad them, as on a tape or a block device.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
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
