//! Everything that goes to stderr. Only a tool's `terminal.rs` and `main.rs` write there.

mod lines;
mod progress;
mod prompt;

pub(crate) use lines::set_quiet;
pub use lines::{
    answer, clear_status, echo, error, is_live, is_quiet, note, probe_line, set_status,
};
pub use progress::events;
pub use prompt::ask;
