//! The one proof: a claim, the experiments that convict it, and which failures can be trusted.

mod claim;
mod runs;
mod spare_time;

pub(crate) use claim::{Claim, Evidence, State};
pub use claim::{MOST_REPEATS, Ruling};
pub(crate) use runs::{Due, Run, Runs};
pub use spare_time::SpareTime;
