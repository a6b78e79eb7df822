//! Everything that goes to stderr. Only a tool's `terminal.rs` and `main.rs` write there.

mod lines;
mod progress;
mod prompt;

pub(crate) use lines::set_quiet;
pub use lines::{answer, error, is_quiet, note};
pub use progress::events;
pub use prompt::ask;
