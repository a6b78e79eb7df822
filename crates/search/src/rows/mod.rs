//! Which fragments of a file to feed a loader, and what their verdicts mean.

mod blanks;
mod cells;
pub mod differences;
mod experiments;
mod findings;
mod fragment;
mod heard;
mod leads;
mod limits;
mod loader;
mod many;
mod minimize;
mod options;
pub mod pieces;
mod premise;
mod procedure;
mod proof;
mod put_back;
mod rivals;
mod stages;
mod suspect;
pub mod tables;

pub use findings::{Blame, Cells, Doubt, Findings, Minimized, Stop};
pub use fragment::{Contents, Fragment, Probe, SetId, Sets, StandIn, Swap};
pub use loader::{Load, Loader};
pub use options::Options;
pub use procedure::search;
pub use stages::Once;
