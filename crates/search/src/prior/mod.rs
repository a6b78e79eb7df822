//! Which builds are likelier than others. That orders the probes, and never counts as proof.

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
