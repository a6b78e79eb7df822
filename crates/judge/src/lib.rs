//! `judge`: one build, one word.

mod case;
pub mod flags;
mod run;
pub mod terminal;

pub use case::Case;
pub use run::{Options, run};
