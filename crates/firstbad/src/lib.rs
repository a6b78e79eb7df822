//! `firstbad`: the tools as subcommands, with defaults for a person at a terminal, and a memory.

mod anchors;
mod flags;
mod messages;
mod state;
mod subcommands;
pub mod terminal;
mod uvx;
mod work_tree;
