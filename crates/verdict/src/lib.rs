//! What every crate shares: verdicts, exit codes, errors, events, and the care of secrets.

mod error;
mod events;
pub mod secrets;
pub mod text;
mod verdicts;

pub use error::{Error, IoContext, Refusal, Result};
pub use events::{Event, Events, Warning};
pub use verdicts::{Code, Direction, Exit, RunVerdict, Verdict};
