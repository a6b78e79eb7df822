//! What the results mean when they are put together.

mod all;
mod check;

pub use all::Findings;
pub use check::{Check, Relation};
