//! The command: what was written, and the answers on one line.

use firstbad_cli::console;
use firstbad_verdict::{Exit, Result};

use crate::Options;

pub fn run(options: &Options) -> Result<Exit> {
    let outcome = crate::run(options, &console::events())?;
    let written: Vec<_> = outcome.written.iter().map(|path| path.to_string_lossy()).collect();
    console::note(format!("Wrote {}", written.join(", ")));
    console::answer(outcome.headline);
    Ok(Exit::Yes)
}
