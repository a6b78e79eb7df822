//! `row-bisect`: finds the row of a file that breaks a loader.

mod compat;
mod files;
pub mod flags;
mod options;
mod prober;
mod result;
mod run;
mod runs;
pub mod terminal;
mod warnings;

pub use compat::{search, table};
pub use options::Options;
pub use run::{Outcome, run};
