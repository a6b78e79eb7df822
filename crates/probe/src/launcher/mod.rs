//! Sends a task through `--launcher`.
//!
//! A launcher's exit code mixes its own failures with the job's, so it is never read as a verdict.
//! The node runs this same executable, which leaves its report in a shared directory.

mod caller;
mod mailbox;
mod main;
mod node;

pub(crate) use caller::Launcher;
pub use main::serve;
