//! Compression: taken off once, and put on every file that is written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use bzip2::bufread::MultiBzDecoder;
use bzip2::write::BzEncoder;
use firstbad_verdict::{Error, IoContext, Result};
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use liblzma::bufread::XzDecoder;
use liblzma::write::XzEncoder;

use crate::data::{Data, Store, stop_at_signal};

/// Past this size, no table is [`HIGHEST_RATIO`] times what was read of its archive.
const SMALLEST_BOMB: u64 = 1 << 30;
const HIGHEST_RATIO: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

/// How hard to compress.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    ForProbe,
    ForUser,
}

impl Effort {
    pub fn level(self) -> u8 {
        match self {
            Self::ForProbe => 1,
            Self::ForUser => 6,
        }
    }
}

impl Codec {
    /// A file's name without the extension of its packing, if it has one.
    pub fn plain_name(name: &str) -> Option<&str> {
        [".gz", ".zst", ".zstd", ".xz", ".bz2", ".zip"]
            .iter()
            .find_map(|end| name.strip_suffix(end))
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
            Self::Gzip => ("gzip", Box::new(Members(Some(GzDecoder::new(reader))))),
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
        let level = u32::from(effort.level());
        match self {
            Self::Gzip => {
                let mut packer = GzEncoder::new(to, flate2::Compression::new(level));
                fill(&mut packer).and_then(|it| packer.finish().and(Ok(it)))
            }
            Self::Zstd => {
                let mut packer = zstd::Encoder::new(to, effort.level().into())?;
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

pub(crate) fn damaged(name: &Path, codec: &str, error: impl std::fmt::Display) -> Error {
    let name = name.display();
    Error::Input(format!("{name} is a cut-off or damaged {codec} file ({error}); get a whole copy"))
}

/// Refuses an archive that would fill the disk long before it reached the limit on sizes.
pub(crate) fn check_ratio(name: &Path, plain: u64, packed: u64) -> Result<()> {
    if plain <= SMALLEST_BOMB.max(packed.saturating_mul(HIGHEST_RATIO)) {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{} unpacks to over 1 GiB and over {HIGHEST_RATIO} times its size, which is the limit; if \
         it really is a table, unpack it yourself",
        name.display()
    )))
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
