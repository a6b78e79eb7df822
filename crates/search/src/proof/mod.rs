//! The checks that builds, rows and sets share: that it is the same failure, and that nothing around the
//! test broke down.

mod abridge;
mod account;
mod failure;
mod runs;
mod statement;

pub use abridge::abridge;
pub use account::{Account, Timing};
pub use failure::{Banners, Failure, Likeness, OUT_OF_SPACE};
pub(crate) use runs::{Due, Run, Runs};
pub use statement::Echoes;
