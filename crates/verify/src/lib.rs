//! `verify`: runs every build once, and holds a boundary against what it saw.

pub mod flags;
mod options;
mod run;
pub mod terminal;

pub use options::Options;
pub use run::{Outcome, run};
