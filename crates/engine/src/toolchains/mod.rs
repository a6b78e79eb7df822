//! All that we know of shells, Python, node and cargo.

pub(crate) mod cargo;
pub mod commands;
pub mod node;
pub mod python;
pub mod shell;
