//! `gen-history`: writes a lab to practise on.

mod data;
pub mod flags;
mod folder;
mod git;
mod lab;
mod options;
mod pipeline;
mod run;
mod seal;
pub mod terminal;

pub use options::{Kind, Options, Puzzle};
pub use run::run;
