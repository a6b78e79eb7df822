//! Which fragments of a file to feed a loader, and what their verdicts mean.

mod findings;
mod fragment;
mod minimize;
mod neighbours;
pub mod pieces;
mod procedure;
mod proof;
mod script;
mod search;
mod stages;

pub use findings::{Blame, Doubt, Findings, Minimized, Stop};
pub use fragment::{Fragment, Probe, SetId, Sets};
pub use procedure::Options;
pub use script::Question;
pub use search::RowSearch;
