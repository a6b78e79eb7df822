//! Which builds are likelier than others. That orders the probes, and never counts as proof.
//!
//! The files that the test reads show by their access times or, failing that, by their paths. A
//! commit that changes none of them gets no weight. The others are scored by BM25 against the
//! identifiers in the command, its scripts and the failure, over their messages, paths and diffs.
//!
//! An eighth of the probability or more is spread evenly. A rehearsal with each commit as the
//! culprit sets that share, so that a search takes at most one probe more than halving on average,
//! and three more than halving's worst.

mod changes;
mod focus;
mod ranking;
mod rehearsal;
mod weights;
mod words;

pub use changes::{Changes, Ranking};
pub use focus::Focus;
pub(crate) use ranking::weights as fits;
pub use weights::{Guided, Prior};
pub use words::Words;
