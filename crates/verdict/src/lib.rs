//! What every crate shares: verdicts, exit codes, errors, events, and the care of secrets.

mod error;
mod events;
mod lock;
pub mod secrets;
pub mod text;
mod verdicts;

pub use error::{Error, IoContext, Refusal, Result};
pub use events::{Event, Events, Warning};
pub use lock::lock;
pub use verdicts::{Code, Direction, Exit, RunVerdict, Verdict};
