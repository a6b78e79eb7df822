//! `gen-history`: writes a lab to practise on.

mod data;
mod error;
pub mod flags;
mod folder;
mod git;
mod lab;
mod pipeline;
mod seal;
pub mod terminal;
