//! A request to end one probe, which can be waited for beside the probe's pipes.

use std::io::{PipeReader, PipeWriter};

use firstbad_cli::{Error, Result};

/// Dropping this cancels the probe that holds the matching [`Cancel`].
pub struct Leash {
    _open_end: PipeWriter,
}

/// Becomes readable when its [`Leash`] is dropped.
pub struct Cancel(pub PipeReader);

pub fn pair() -> Result<(Leash, Cancel)> {
    let (reader, writer) = std::io::pipe()
        .map_err(|e| Error::Input(format!("cannot start a probe: {e}; try a lower --jobs")))?;
    Ok((Leash { _open_end: writer }, Cancel(reader)))
}
