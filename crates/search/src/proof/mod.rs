//! The one proof: a claim, the experiments that convict it, and which failures can be trusted.

mod claim;
mod runs;
mod spare_time;

pub use claim::Ruling;
pub(crate) use claim::{Claim, Evidence, MOST_REPEATS, State};
pub(crate) use runs::{Due, Run, Runs};
pub use spare_time::SpareTime;
