//! Compression: taken off once, and put on every file that is written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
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
        let endings = [".gz", ".zst", ".zstd", ".xz", ".bz2", ".zip"];
        endings.iter().find_map(|end| name.strip_suffix(end))
    }

    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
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
    pub fn unpack(self, packed: &Data, name: &Path, store: &Store) -> Result<Data> {
        let file = File::open(&packed.path).cannot("read", name)?;
        let reader = BufReader::new(&file);
        let (codec, plain): (_, Box<dyn Read>) = match self {
            Self::Gzip => ("gzip", Box::new(GzipMembers(Some(GzDecoder::new(reader))))),
            Self::Zstd => {
                ("zstd", Box::new(zstd::Decoder::with_buffer(reader).cannot("read", name)?))
            }
            Self::Xz => ("xz", Box::new(XzDecoder::new_multi_decoder(reader))),
            Self::Bzip2 => ("bzip2", Box::new(MultiBzDecoder::new(reader))),
        };
        let read = || (&file).stream_position().unwrap_or(u64::MAX);
        store.spool(plain, |error| damaged(name, codec, error), |it| check_ratio(name, it, read()))
    }

    pub fn pack<T>(
        self,
        effort: Effort,
        to: &mut dyn Write,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        let level = effort as u32;
        match self {
            Self::Gzip => {
                let mut packer = GzEncoder::new(to, flate2::Compression::new(level));
                fill(&mut packer).and_then(|it| packer.finish().and(Ok(it)))
            }
            Self::Zstd => {
                let mut packer = zstd::Encoder::new(to, effort as i32)?;
                fill(&mut packer).and_then(|it| packer.finish().and(Ok(it)))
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
