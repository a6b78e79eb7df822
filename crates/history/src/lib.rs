//! Directories, lists and git as one graph of builds; private checkouts.

mod compat;
pub mod flags;
pub mod git;
mod history;
mod line;
mod options;
mod order;

pub use history::{History, Source};
pub use options::{Builds, GitOptions, MOST_BUILDS, Options};
