//! What builds, rows and sets share of their proofs: the claim, and which failures can be trusted.

mod claim;
mod runs;

pub use claim::Ruling;
pub(crate) use claim::{Claim, Prove};
pub(crate) use runs::{Due, Run, Runs};
