//! The flags of every search. A stored command is read by them too.

pub mod builds;
pub mod rows;
pub mod sets;
mod shared;
pub mod upgrades;

pub use shared::*;
