//! The user's work tree, of which each checkout starts as a copy. So a command that works at the
//! prompt works there, as fast, and leaves the user's files alone.

mod contents;
mod copy;
mod files;
mod filling;
mod inventory;
mod mirror;
mod old_output;
mod outside;
mod paths;
mod samples;
mod tasks;
mod work_tree;

pub use copy::TreeCopy;
pub use files::LONG_AGO;
pub use inventory::Wishes;
pub use work_tree::{Site, TreeUse, WorkTree};
