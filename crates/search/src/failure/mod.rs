//! What a run said, and how it ended. Every question about a failure is answered here.

mod abridge;
mod cause;
mod kind;
mod likeness;
mod lines;
mod statement;

pub use abridge::abridge;
pub use likeness::{Ending, Failure, Likeness, OUT_OF_SPACE, Passes};
pub use lines::{missing_files, quoted, without_scratch};
pub use statement::Echoes;
