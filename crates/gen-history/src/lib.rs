//! `gen-history`: writes a lab to practise on.

mod data;
pub mod flags;
mod folder;
mod git;
mod lab;
mod options;
mod pipeline;
mod seal;
pub mod terminal;

use firstbad_verdict::Result;

use crate::lab::Lab;
pub use options::{Options, Puzzle};

/// Gives the right total of the reference file. The git lab has none.
pub fn run(options: &Options) -> Result<Option<u64>> {
    match options.git {
        Some(first_bad) => git::write(&options.dir, first_bad).map(|()| None),
        None => folder::write(&options.dir, &Lab::new(&options.puzzle)?, options.force).map(Some),
    }
}
