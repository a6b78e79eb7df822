//! Which fragments of a file to feed a loader, and what their verdicts mean.

mod blanks;
mod cells;
mod dump;
mod findings;
mod fragment;
mod heard;
mod leads;
mod loader;
mod many;
mod minimize;
mod neighbours;
mod options;
pub mod pieces;
mod procedure;
mod proof;

mod stages;

pub use findings::{Blame, Cells, Doubt, Findings, Minimized, Stop};
pub use fragment::{Fragment, Probe, SetId, Sets, Swap};
pub use loader::Loader;
pub use options::Options;
pub use procedure::search;
