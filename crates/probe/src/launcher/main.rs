//! The `main` of a searcher that a launcher has started on a node.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use firstbad_cli::{console, signals};
use firstbad_verdict::Exit;

use super::mailbox::NODE_FLAG;
use super::node::work;

/// Does a node's work, if that is what this process was started for. Call it first in `main`.
pub fn serve() -> Option<ExitCode> {
    let [_, mailbox] = <[OsString; 2]>::try_from(Vec::from_iter(std::env::args_os().skip(1)))
        .ok()
        .filter(|[flag, _]| flag == NODE_FLAG)?;
    let exit = match work(Path::new(&mailbox), &console::events()) {
        Ok(()) => Exit::Yes,
        Err(error) => {
            match signals::received() {
                Some(signal) => console::error(format!("the job got {}", signals::name(signal))),
                None => console::error(error),
            }
            Exit::Abort
        }
    };
    Some(ExitCode::from(exit.code()))
}
