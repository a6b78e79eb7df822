//! A request to end one probe, which can be waited for beside the probe's pipes.

use std::io::{PipeReader, PipeWriter};
use std::sync::Arc;

use firstbad_verdict::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::messages::ProcessError;

/// Dropping this cancels the probe that holds the matching [`Cancel`].
pub struct CancelGuard {
    _open_end: PipeWriter,
}

/// Becomes readable when its [`CancelGuard`] is dropped.
#[derive(Clone, Debug)]
pub struct Cancel(pub Arc<PipeReader>);

impl Cancel {
    pub fn is_requested(&self) -> bool {
        let mut pipe = [PollFd::new(&self.0, PollFlags::IN)];
        poll(&mut pipe, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
    }
}

pub fn pair() -> Result<(CancelGuard, Cancel)> {
    let (reader, writer) = std::io::pipe().map_err(ProcessError::NoPipe)?;
    Ok((CancelGuard { _open_end: writer }, Cancel(reader.into())))
}
